//! Fuzzes the division of a reply into messages.

use super::markdown::render;

#[test]
fn any_reply_becomes_messages_that_telegram_takes() {
    let samples = [
        "# A\n\n1. b ***c*** `d` [e](f) ![g](h)\n   - [x] 😀 <b>i</b>\n\n> j\n> ---\n",
        "|a|語|\n|-|-|\n|b|~~*c*~~|\n\n```rust\nd\n```\n**a**_b_",
    ];
    let solid = |text: &str| text.replace(char::is_whitespace, "");
    agent_fuzz::text(&samples, |input| {
        let text = render(input);
        let pieces = text.pieces();
        for piece in &pieces {
            let units = piece.text.encode_utf16().count() as u64;
            assert!(units <= 4096 && piece.entities.len() <= 100 && !piece.text.trim().is_empty());
            for entity in &piece.entities {
                let entity = serde_json::to_value(entity).unwrap();
                let [offset, length] =
                    ["offset", "length"].map(|key| entity[key].as_u64().unwrap());
                assert!(length > 0 && offset + length <= units);
            }
        }
        let sent = String::from_iter(pieces.iter().map(|piece| piece.text.as_str()));
        assert_eq!(solid(&sent), solid(text.as_str()));
    });
}
