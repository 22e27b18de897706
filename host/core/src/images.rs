//! Keeps images from a model that reads only text. The history keeps them for one that sees.

use std::sync::Arc;

use agent_protocol::{Level, Message, Part, ToolResult};

use crate::{Provider, Session, Setup, history::Messages};

const PLACEHOLDER: &str = "[An image is left out here, since this model reads only text.]";

/// Tells the user if the model will not see some of `parts`.
pub(crate) fn warn_if_unseen(parts: &[Part], setup: &Setup, session: &Session) {
    if let Ok(provider) = &setup.provider
        && !provider.sees_images()
        && parts.iter().any(is_image)
    {
        let warning = format!(
            "{} reads only text, so it is not sent the image. Change to a model that sees images, \
             with /model or -m.",
            provider.origin()
        );
        session.notify(Level::Warning, warning);
    }
}

pub(crate) fn hide_unseen(messages: &mut Messages, provider: &dyn Provider) {
    if provider.sees_images() {
        return;
    }
    for message in Arc::make_mut(messages) {
        if message.parts().iter().any(is_image)
            && let Message::User { content } | Message::Tool(ToolResult { content, .. }) =
                Arc::make_mut(message)
        {
            for image in content.iter_mut().filter(|part| is_image(part)) {
                *image = Part::text(PLACEHOLDER);
            }
        }
    }
}

fn is_image(part: &Part) -> bool {
    matches!(part, Part::Image { .. })
}
