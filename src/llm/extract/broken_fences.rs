//! Reads blocks whose fences are not Markdown: glued to a sentence or to the code, doubled, or never closed.

use super::blocks::{Block, unindented};
use crate::text::regex;

/// A block whose opening fence has been read, with its lines so far.
struct OpenBlock<'a> {
    /// How far the opening fence is from the start of its line.
    indent: usize,
    label: String,
    lead_in: &'a str,
    lines: Vec<&'a str>,
}

impl<'a> OpenBlock<'a> {
    /// The block that this line would open. Models often write a fence at the end of a sentence.
    fn opened_by(line: &'a str, last_prose: &'a str) -> Option<Self> {
        let fence =
            regex!(r"^(?<before>[^`]*?)`{3,} ?(?<label>[A-Za-z0-9+#_-]*)[^`]*$").captures(line)?;
        let before = fence.name("before")?.as_str();
        Some(Self {
            lead_in: if before.trim().is_empty() {
                last_prose
            } else {
                before
            },
            indent: before.len(),
            label: fence["label"].to_lowercase(),
            lines: Vec::new(),
        })
    }

    /// A block inside a list is indented with its fence, and that much indentation is taken off.
    fn finish(self, is_closed: bool, end: usize) -> Block {
        Block {
            label: self.label,
            lead_in: self.lead_in.to_owned(),
            text: unindented(&self.lines, self.indent),
            is_closed,
            end,
        }
    }
}

/// The blocks of the reply from `start` on.
pub fn blocks(reply: &str, start: usize) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut open: Option<OpenBlock> = None;
    let mut last_prose = "";
    let mut next_line = start;
    for line in reply[start..].split('\n') {
        let (line_start, line_end) = (next_line, next_line + line.len());
        next_line = line_end + 1;
        let Some(mut block) = open.take() else {
            open = OpenBlock::opened_by(line, last_prose);
            if open.is_some() {
                last_prose = "";
            } else if !line.trim().is_empty() {
                last_prose = line;
            }
            continue;
        };
        if line.trim_start().starts_with("```") {
            // A fence with only a label after it opens a new block, although the last one was never closed.
            open = OpenBlock::opened_by(line, "").filter(|next| {
                !next.label.is_empty() && line.trim().len() <= "``` ".len() + next.label.len()
            });
            let end = if open.is_none() { line_end } else { line_start };
            blocks.push(block.finish(open.is_none(), end));
        } else if let Some(last_line) = line.trim_end().strip_suffix("```") {
            block.lines.push(last_line);
            blocks.push(block.finish(true, line_end));
        } else {
            block.lines.push(line);
            open = Some(block);
        }
    }
    if let Some(block) = open {
        blocks.push(block.finish(false, reply.len()));
    }
    blocks
}
