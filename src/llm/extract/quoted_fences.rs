//! Keeps a fence that stands inside a docstring or a comment from ending the block of code around it.

use crate::text::regex;

/// Unicode keeps this for a program's own use, so no text has it.
const STAND_IN: &str = "\u{fdd0}";

/// The reply with a stand-in for each such fence, which [`restored`] takes out again.
pub fn hidden(reply: &str) -> String {
    // Short strings and comments are matched too, so that no quotation mark inside them opens a long one.
    let tokens = regex!(
        r#"(?s:"""(?:\\.|.)*?(?:"""|\z)|\x27{3}(?:\\.|.)*?(?:\x27{3}|\z)|/\*.*?(?:\*/|\z)|R"\(.*?(?:\)"|\z))|"(?:\\.|[^"\\\n`])*"|'(?:\\.|[^'\\\n`])*'|(?:#|//)[^\n`]*|(?<fence>`{3,})"#
    );
    let mut result = String::new();
    let mut copied = 0;
    let mut position = 0;
    while let Some(opening) = regex!(r"`{3,}[\w+# -]*\n").find_at(reply, position) {
        position = reply.len();
        for token in tokens.captures_iter(&reply[opening.end()..]) {
            let span = token.get_match().range();
            let (start, end) = (opening.end() + span.start, opening.end() + span.end);
            if token.name("fence").is_some() {
                position = end;
                break;
            }
            let text = &reply[start..end];
            let Some((_, after_last_fence)) = text.rsplit_once("```") else {
                continue;
            };
            // A string that is never closed runs to the end of the reply, or into a later block, which has a label.
            if end == reply.len() {
                break;
            }
            if after_last_fence.starts_with(char::is_alphabetic) {
                position = end;
                break;
            }
            result += &reply[copied..start];
            result += &text.replace("```", STAND_IN);
            copied = end;
        }
    }
    result + &reply[copied..]
}

pub fn restored(code: &str) -> String {
    code.replace(STAND_IN, "```")
}
