//! The gateway's state, as release 0.1 wrote it.

use super::{Gateway, SECOND, recounting};
use crate::frozen::restore;

#[test]
fn a_chat_goes_on_in_its_session() {
    let mut gateway = Gateway::new(recounting());
    restore(&gateway.project, &gateway.model);
    gateway.start(&[]);
    gateway.write(SECOND, "<<after>>");
    gateway.hear(SECOND, "Heard before after.");
}
