//! Finds the fenced blocks of code in a reply.
//!
//! A CommonMark parser reads the reply for as long as its fences are sound. Models often break theirs, and after one
//! broken fence Markdown takes prose for code and code for prose. From there on, `broken_fences` reads the rest.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::broken_fences;
use crate::text::regex;

/// A block of code.
pub struct Block {
    /// The word after the opening fence, in lower case.
    pub label: String,
    /// The last line of prose before the block.
    pub lead_in: String,
    pub text: String,
    pub is_closed: bool,
    /// Where in the reply it ends, with its closing fence.
    pub end: usize,
}

/// A fenced block as CommonMark reads it.
struct Parsed {
    info: String,
    text: String,
    /// From the opening fence to the end of the closing one.
    span: Range<usize>,
}

/// The blocks that are not empty.
pub fn blocks(reply: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut position = 0;
    for parsed in parse(reply) {
        let prose = &reply[position..parsed.span.start];
        if prose.contains("```") || !parsed.is_sound(reply) {
            break;
        }
        let label = regex!(r"[A-Za-z0-9+#_-]+").find(&parsed.info);
        blocks.push(Block {
            label: label.map_or("", |label| label.as_str()).to_lowercase(),
            lead_in: last_line(prose),
            text: parsed
                .text
                .strip_suffix('\n')
                .unwrap_or(&parsed.text)
                .to_owned(),
            is_closed: true,
            end: parsed.span.end,
        });
        position = parsed.span.end;
    }
    blocks.extend(broken_fences::blocks(reply, position));
    blocks.retain(|block| !block.text.trim().is_empty());
    blocks
}

/// The last line of the prose that is not blank. Only the end of a very long one is kept.
pub fn last_line(prose: &str) -> String {
    const MOST_BYTES: usize = 2000;
    let prose = prose.trim_end();
    let tail = &prose[prose.floor_char_boundary(prose.len().saturating_sub(MOST_BYTES))..];
    tail.rsplit('\n').next().unwrap_or_default().to_owned()
}

/// The lines as one text, without the indentation that they share, up to `most` spaces of it.
pub fn unindented(lines: &[&str], most: usize) -> String {
    let indent_of = |line: &&str| line.len() - line.trim_start_matches(' ').len();
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let removed = written.map(indent_of).min().unwrap_or(0).min(most);
    let lines: Vec<&str> = lines
        .iter()
        .map(|line| line.get(removed..).unwrap_or_default())
        .collect();
    lines.join("\n")
}

fn parse(reply: &str) -> Vec<Parsed> {
    let mut found = Vec::new();
    let mut open = None;
    for (event, span) in Parser::new(reply).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                open = Some(Parsed {
                    info: info.to_string(),
                    text: String::new(),
                    span,
                });
            }
            (Event::Text(text), Some(block)) => block.text.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => found.extend(open.take()),
            _ => {}
        }
    }
    found
}

impl Parsed {
    /// Whether the model meant the block as CommonMark reads it.
    fn is_sound(&self, reply: &str) -> bool {
        let source = reply[self.span.clone()].trim_end();
        let Some(fence) = regex!(r"^(?:`{3,}|~{3,})").find(source) else {
            return false;
        };
        let fence = fence.as_str();
        // A block that the end of the reply or of a list has closed has only one line that is not its text.
        let is_closed =
            source.ends_with(fence) && source.lines().count() == self.text.lines().count() + 2;
        is_closed && !self.holds_stray_fence(fence) && !self.loses_indentation(reply)
    }

    /// A pair of indented fences is an example in a docstring. Any other fence was meant to end the block.
    fn holds_stray_fence(&self, fence: &str) -> bool {
        let mut indented = 0;
        for line in self.text.lines() {
            if line.starts_with(' ') && line.trim_start().starts_with(fence) {
                indented += 1;
            } else if line.starts_with(fence) || line.trim_end().ends_with(fence) {
                return true;
            }
        }
        indented % 2 == 1
    }

    /// CommonMark takes the fence's indentation off every line that has it. If the code starts further left than the
    /// fence, that would shift its lines against each other.
    fn loses_indentation(&self, reply: &str) -> bool {
        let before = reply[..self.span.start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let mut lines = reply[self.span.clone()].lines().skip(1);
        before.trim().is_empty()
            && lines.any(|line| !line.trim().is_empty() && !line.starts_with(before))
    }
}
