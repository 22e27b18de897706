//! Fits colours to what the terminal can show.

use std::env;

use agent_protocol as protocol;
use ratatui::style::Color;

/// Of each channel in the colour cube, which is 16 to 231 of the 256.
const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Depth {
    Monochrome,
    Indexed,
    True,
}

impl Depth {
    pub(crate) fn from_environment() -> Self {
        if env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            return Self::Monochrome;
        }
        match env::var("COLORTERM")
            .map(|value| value.to_lowercase())
            .as_deref()
        {
            Ok("truecolor" | "24bit") => Self::True,
            _ => Self::Indexed,
        }
    }

    pub(crate) fn color(self, color: protocol::Color) -> Option<Color> {
        use protocol::Color::{Rgb, Terminal};
        match (self, color) {
            (Self::Monochrome, _) => None,
            (_, Terminal(index)) => Some(Color::Indexed(index)),
            (Self::Indexed, Rgb(red, green, blue)) => {
                nearest([red, green, blue]).map(Color::Indexed)
            }
            (Self::True, Rgb(red, green, blue)) => Some(Color::Rgb(red, green, blue)),
        }
    }

    /// `base` with a little of `hue` in it. The 256 colours have none so faint.
    pub(crate) fn tint(
        self,
        base: protocol::Color,
        hue: protocol::Color,
        percent: u8,
    ) -> Option<Color> {
        use protocol::Color::Rgb;
        let (Self::True, Rgb(red, green, blue), Rgb(to_red, to_green, to_blue)) = (self, base, hue)
        else {
            return None;
        };
        let mix = |from: u8, to: u8| {
            let step = (i16::from(to) - i16::from(from)) * i16::from(percent) / 100;
            (i16::from(from) + step) as u8
        };
        Some(Color::Rgb(
            mix(red, to_red),
            mix(green, to_green),
            mix(blue, to_blue),
        ))
    }
}

/// Leaves out the first sixteen, which users set as they like.
fn nearest(wanted: [u8; 3]) -> Option<u8> {
    let levels = wanted.map(|channel| {
        let steps = (0..).zip(LEVELS);
        steps
            .min_by_key(|(_, level)| level.abs_diff(channel))
            .unwrap_or_default()
    });
    let cube = levels.iter().fold(0, |index, (step, _)| index * 6 + step);
    let in_cube = (16 + cube, levels.map(|(_, level)| level));
    let greys = (0..24).map(|step| (232 + step, [8 + 10 * step; 3]));
    let distance = |(_, color): &(u8, [u8; 3])| -> u32 {
        let channels = color.iter().zip(wanted);
        channels
            .map(|(have, want)| u32::from(have.abs_diff(want)).pow(2))
            .sum()
    };
    greys
        .chain([in_cube])
        .min_by_key(distance)
        .map(|(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_becomes_the_nearest_of_the_256() {
        for (color, index) in [
            ([0, 0, 0], 16),
            ([255, 255, 255], 231),
            ([255, 128, 0], 208),
            ([0x1e, 0x1e, 0x24], 234),
            ([0xee, 0xee, 0xee], 255),
        ] {
            assert_eq!(nearest(color), Some(index), "{color:?}");
        }
    }
}
