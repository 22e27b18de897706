//! `/status`, `/context` and `/settings`.

use agent_protocol::{
    Message,
    text::{count, dollars},
};

use super::{Run, table};
use crate::{Error, settings::Effective};

/// The width of a bar that stands for all that is used.
const BAR_CELLS: u64 = 16;

impl Run<'_> {
    pub(super) fn status(&self) -> String {
        let (session, setup) = (self.session, self.session.setup());
        let place = &self.loader.plugins.place;
        let mut usage = session.subagent_usage();
        for message in session.history().transcript() {
            if let Message::Assistant(reply) = &**message {
                usage += reply.usage;
            }
        }
        let tokens = format!(
            "{} in ({} from the cache), {} out",
            count(usage.input_tokens),
            count(usage.cache_read_tokens),
            count(usage.output_tokens)
        );
        let title = session.history().title().unwrap_or_default().to_owned();
        let mode = session.mode();
        let rows = [
            ("Version", env!("CARGO_PKG_VERSION").to_owned()),
            ("Session", session.id().to_owned()),
            ("Title", title),
            ("Model", setup.model().unwrap_or("none".to_owned())),
            (
                "Effort",
                setup.effort.map(|it| it.to_string()).unwrap_or_default(),
            ),
            ("Mode", format!("{mode}: {}", mode.description())),
            ("Folder", setup.scene.folder.clone()),
            ("Workspace", place.root().display().to_string()),
            ("Branch", place.workspace.branch().unwrap_or_default()),
            ("Context", fullness(session.tokens_used(), setup.window())),
            ("Tokens", tokens),
            ("Cost", usage.cost_usd.map(dollars).unwrap_or_default()),
            ("Plugins", setup.scene.plugins.join(", ")),
            ("Untrusted", setup.scene.untrusted.join(", ")),
            ("Home", place.home.root().display().to_string()),
        ];
        let rows = rows.into_iter().filter(|(_, value)| !value.is_empty());
        table(rows.map(|(name, value)| [name.to_owned(), value]))
    }

    pub(super) fn context(&self) -> String {
        let setup = self.session.setup();
        let contents = self.session.window_contents();
        let estimate = contents
            .iter()
            .map(|(_, tokens)| tokens)
            .sum::<u64>()
            .max(1);
        // The provider's count is the better total, and ours says how to divide it.
        let is_fresh = self.session.history().messages().is_empty();
        let total = if is_fresh {
            estimate
        } else {
            self.session.tokens_used()
        };
        let rows = contents.into_iter().map(|(kind, tokens)| {
            let bar = "█".repeat((tokens * BAR_CELLS).div_ceil(estimate) as usize);
            let share = u128::from(tokens) * u128::from(total) / u128::from(estimate);
            [kind, format!("{:>6}", count(share as u64)), bar]
        });
        let compaction = match setup.compaction.auto {
            true => format!(
                "It is compacted at {:.0}%",
                setup.compaction.threshold * 100.0
            ),
            false => "It is compacted only by /compact".to_owned(),
        };
        let fullness = fullness(total, setup.window());
        format!("{fullness}. {compaction}.\n\n{}", table(rows))
    }

    pub(super) fn effective(&self) -> Result<Effective, Error> {
        Effective::load(&self.loader.plugins.place, &self.loader.plugins.options)
    }

    pub(super) fn setting_keys(&self) -> Vec<String> {
        let settings = self.effective().map(|all| all.list()).unwrap_or_default();
        settings.into_iter().map(|(key, _)| key).collect()
    }

    /// Those whose keys have `part` in them.
    pub(super) fn settings(&self, part: &str) -> Result<String, Error> {
        let effective = self.effective()?;
        let mut settings = effective.list();
        settings.retain(|(key, _)| key.to_lowercase().contains(&part.to_lowercase()));
        if settings.is_empty() {
            return Ok(format!("No setting with `{part}` in its key has a value."));
        }
        let rows = settings.into_iter().map(|(key, value)| {
            [
                effective.layers_of(&key).join(" + "),
                format!("{key} = {value}"),
            ]
        });
        Ok(table(rows) + "\n\nChange one with `agent config set KEY VALUE`; it applies at once.")
    }
}

fn fullness(used: u64, window: u64) -> String {
    match used.saturating_mul(100).checked_div(window) {
        Some(percent) => format!("{} of {} tokens ({percent}%)", count(used), count(window)),
        None => format!("{} tokens", count(used)),
    }
}
