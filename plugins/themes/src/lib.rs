//! The themes that come with `agent`.

mod palettes;

use agent_plugin::{Plugin, theme::Theme};

use palettes::PALETTES;

fn plugin() -> Plugin {
    PALETTES.iter().fold(Plugin::new(), |plugin, palette| {
        let mut theme = Theme::new().logo(palette.logo);
        for (role, color) in palette.colors {
            theme = theme.color(role, color);
        }
        plugin.theme(palette.name, palette.description, theme)
    })
}

agent_plugin::export!(plugin);

#[cfg(test)]
mod tests {
    use super::plugin;

    /// Relative luminance, as WCAG 2 defines it.
    fn luminance(color: &str) -> f64 {
        let channel = |at: usize| {
            let value = f64::from(u8::from_str_radix(&color[at..at + 2], 16).unwrap()) / 255.0;
            match value {
                ..=0.04045 => value / 12.92,
                _ => ((value + 0.055) / 1.055).powf(2.4),
            }
        };
        0.2126 * channel(1) + 0.7152 * channel(3) + 0.0722 * channel(5)
    }

    #[test]
    fn every_role_can_be_read_against_the_background() {
        for (name, theme) in plugin().listing()["themes"].as_object().unwrap() {
            let colors = theme["colors"].as_object().unwrap();
            assert_eq!(colors.len(), 12, "{name}");
            let light = |role: &str| luminance(colors[role].as_str().unwrap()) + 0.05;
            for role in colors.keys().filter(|role| *role != "background") {
                let ratio = light(role) / light("background");
                let least = match role.as_str() {
                    "text" => 7.0,
                    "border" => 1.5,
                    _ => 4.5,
                };
                assert!(ratio.max(1.0 / ratio) >= least, "{role} in {name}: {ratio}");
            }
        }
    }

    #[test]
    fn dark_is_dark_and_light_is_light() {
        let themes = &plugin().listing()["themes"];
        let background = |name| luminance(themes[name]["colors"]["background"].as_str().unwrap());
        assert!(background("dark") < 0.05 && background("light") > 0.9);
    }

    #[test]
    fn every_logo_fits_a_narrow_header() {
        for (name, theme) in plugin().listing()["themes"].as_object().unwrap() {
            let logo = theme["logo"].as_array().unwrap();
            assert!((1..=3).contains(&logo.len()), "{name}");
            assert!(
                logo.iter()
                    .all(|line| line.as_str().unwrap().chars().count() <= 30),
                "{name}"
            );
        }
    }
}
