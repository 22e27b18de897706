//! Takes an image from the system's clipboard.

use agent_protocol::Part;

pub(crate) async fn image() -> Result<Part, String> {
    Err("The clipboard cannot be read yet.".to_owned())
}
