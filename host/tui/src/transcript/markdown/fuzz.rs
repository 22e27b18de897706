//! Fuzzes the cutting and the layout of Markdown.

use super::{pieces, tests::show};

#[test]
fn any_reply_is_cut_without_loss_and_shows_without_escapes() {
    let samples = [
        "# A\n\n1. b *c* `d` [e](f \"g\") ![h](i)\n   - [x] j &#27; <b>k</b>\n\n> l\n> ---\n",
        "|a|語|\n|:-|-:|\n|b\\|c|~~d~~ e f|\n\n- ````\n  g\th\n  ````\n\n    i\n[^j]: <k:l>",
    ];
    agent_fuzz::text(&samples, |input| {
        let input = agent_protocol::text::printable(input);
        let mut pieces = Vec::new();
        pieces::extend(&mut pieces, &input);
        let own = pieces.iter().map(|piece| &piece.text[piece.reopening..]);
        assert_eq!(String::from_iter(own), input);
        for width in [1, 30] {
            assert!(
                !show(&pieces, width).contains(|c: char| c.is_control() && c != '\n' && c != '\t')
            );
        }
    });
}
