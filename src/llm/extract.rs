//! Finds the answer in a model's reply: a program, a program's output, or a value. Each is empty if there is none.

use crate::language::Language;
use crate::text::regex;

/// The reply without its `<think>` sections and their like.
///
/// Some servers put the opening tag in the prompt, and a reply that is cut off never closes it.
pub fn without_reasoning(reply: &str) -> String {
    let after = regex!(r"</(?:think|thinking|thought|reasoning)>")
        .find_iter(reply)
        .last()
        .map_or(reply, |end| &reply[end.end()..]);
    let before = regex!(r"(?m)^\s*<(?:think|thinking|thought|reasoning)>")
        .find(after)
        .map_or(after, |start| &after[..start.start()]);
    before.replace("\r\n", "\n")
}

/// A fenced block of code.
struct Block {
    /// The word after the opening fence, in lower case.
    label: String,
    text: String,
    is_closed: bool,
}

/// A block whose opening fence has been read, with its lines so far.
struct OpenBlock<'a> {
    /// How far the opening fence is from the start of its line.
    indent: usize,
    label: String,
    lines: Vec<&'a str>,
}

impl OpenBlock<'_> {
    /// The block that this line would open. Models often write a fence at the end of a sentence.
    fn opened_by(line: &str) -> Option<Self> {
        let fence =
            regex!(r"^(?<before>[^`]*?)`{3,} ?(?<label>[A-Za-z0-9+#_-]*)[^`]*$").captures(line)?;
        Some(Self {
            indent: fence["before"].len(),
            label: fence["label"].to_lowercase(),
            lines: Vec::new(),
        })
    }

    /// A block inside a list is indented with its fence, and that much indentation is taken off.
    fn finish(self, is_closed: bool) -> Block {
        let indent_of = |line: &&str| line.len() - line.trim_start_matches(' ').len();
        let shared_indent = self
            .lines
            .iter()
            .filter(|line| !line.trim().is_empty())
            .map(indent_of)
            .min();
        let removed = shared_indent.unwrap_or(0).min(self.indent);
        let lines: Vec<&str> = self
            .lines
            .iter()
            .map(|line| line.get(removed..).unwrap_or_default())
            .collect();
        Block {
            label: self.label,
            text: lines.join("\n"),
            is_closed,
        }
    }
}

/// The blocks that are not empty. This is more lenient than Markdown, because models often break their fences.
fn blocks(reply: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut open: Option<OpenBlock> = None;
    for line in reply.split('\n') {
        let Some(mut block) = open.take() else {
            open = OpenBlock::opened_by(line);
            continue;
        };
        if line.trim_start().starts_with("```") {
            // A fence with only a label after it opens a new block, although the last one was never closed.
            open = OpenBlock::opened_by(line).filter(|next| {
                !next.label.is_empty() && line.trim().len() <= "``` ".len() + next.label.len()
            });
            blocks.push(block.finish(open.is_none()));
        } else if let Some(last_line) = line.trim_end().strip_suffix("```") {
            block.lines.push(last_line);
            blocks.push(block.finish(true));
        } else {
            block.lines.push(line);
            open = Some(block);
        }
    }
    if let Some(block) = open {
        blocks.push(block.finish(false));
    }
    blocks.retain(|block| !block.text.trim().is_empty());
    blocks
}

/// The last block in the language that is a whole program, and so not a line of usage or a sample's output.
/// `function` is the name of the function that the program must define, if the problem has one.
pub fn program(reply: &str, language: Language, function: Option<&str>) -> String {
    let wanted = WantedProgram { language, function };
    let blocks = blocks(reply);
    // Of equally good blocks, `max_by_key` gives the last.
    let best = blocks
        .iter()
        .filter(|block| wanted.is_in_language(block))
        .max_by_key(|block| (wanted.completeness(&block.text), block.is_closed));
    if let Some(block) = best {
        return block.text.clone();
    }

    // A reply may be a bare program, which starts with an import, a definition, an assignment, a call or a loop.
    let code_start = regex!(
        r"^(?:(?:import|from|def|class) [A-Za-z_]|#|[A-Za-z_][A-Za-z0-9_, ]* = |[a-z_]+\(|for [a-z_]+ in )"
    );
    let unfenced = reply.split("```").next().unwrap_or_default();
    if code_start.is_match(reply.trim_start())
        && wanted.completeness(unfenced) > Completeness::Fragment
    {
        return unfenced.to_owned();
    }
    String::new()
}

struct WantedProgram<'a> {
    language: Language,
    function: Option<&'a str>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Completeness {
    Fragment,
    /// It reads the input or defines the function, but lacks its output or its class. It may be a quotation.
    Partial,
    Whole,
}

impl WantedProgram<'_> {
    fn is_in_language(&self, block: &Block) -> bool {
        if !block.label.is_empty() {
            return self.language.has_fence_label(&block.label);
        }
        let looks_like_code = self.language.descriptor().syntax.looks_like_code;
        looks_like_code(&block.text) && Language::of_source(&block.text) == self.language
    }

    fn completeness(&self, code: &str) -> Completeness {
        let descriptor = self.language.descriptor();
        let is_whole = match (self.function, &descriptor.functions) {
            (None, _) if self.language.is_script(code) => (descriptor.syntax.writes_output)(code),
            (Some(name), Some(functions)) if (functions.defines)(code, name) => {
                (functions.is_self_contained)(code)
            }
            _ => return Completeness::Fragment,
        };
        if is_whole {
            Completeness::Whole
        } else {
            Completeness::Partial
        }
    }
}

/// What follows the last `[ANSWER]` tag, up to its closing tag. With no opening tag it is `None`.
fn tagged(reply: &str) -> Option<&str> {
    let (_, after) = reply.rsplit_once("[ANSWER]")?;
    after.split("[/ANSWER]").next()
}

/// What a program would print: the last block, or else the whole reply.
pub fn output(reply: &str) -> String {
    let reply = tagged(reply).unwrap_or(reply);
    match blocks(reply).pop() {
        Some(block) => block.text,
        None => reply.trim().to_owned(),
    }
}

/// The right side of the last assertion. With none, it is the last block, a bare collection, or the last line.
pub fn value(reply: &str) -> String {
    // The opening tag may have been the end of the prompt.
    let reply = tagged(reply)
        .unwrap_or(reply)
        .split("[/ANSWER]")
        .next()
        .unwrap_or_default();
    // A model may repeat the question, whose right side is `??`.
    let asserted = regex!(r"\bassert\s")
        .find_iter(reply)
        .filter_map(|start| right_side(&reply[start.end()..]))
        .filter(|side| *side != "??")
        .last();
    if let Some(side) = asserted {
        return side.to_owned();
    }
    if let Some(block) = blocks(reply).pop() {
        return block.text.trim().to_owned();
    }
    let reply = reply.trim();
    if reply.starts_with(['[', '(', '{']) {
        return reply.to_owned();
    }
    let last_line = reply.lines().last().unwrap_or_default();
    last_line.trim_matches('`').trim().to_owned()
}

/// What follows the first `==` outside brackets and quotes, up to the end of the statement.
fn right_side(assertion: &str) -> Option<&str> {
    let mut depth = 0usize;
    let mut start = None;
    // A whole quoted string is one token, so that no bracket or `==` inside it counts.
    for token in
        regex!(r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|==|[\[\](){}\n`#]"#).find_iter(assertion)
    {
        match token.as_str() {
            "[" | "(" | "{" => depth += 1,
            "]" | ")" | "}" => depth = depth.saturating_sub(1),
            "==" if depth == 0 && start.is_none() => start = Some(token.end()),
            "\n" | "#" if depth > 0 => {}
            "\n" | "#" | "`" => return Some(assertion[start?..token.start()].trim()),
            _ => {}
        }
    }
    Some(assertion[start?..].trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_program_is_found_past_reasoning_output_and_usage() {
        let right = "print(input())";
        for reply in [
            "<think>```python\nprint(input(), 1)\n```</think>```python\nprint(input())\n```",
            "```python\nprint(input(), 1)\n```\n</think>\n```py\nprint(input())\n```\n<think>\n```python\ninput()\n```",
            "```python\nprint(input(), 1)\n```\nBetter:\n```Python3\nprint(input())\n```\nIt prints:\n```\n5\n```\n```python\nprint(5)\n```",
            "1. So:\r\n   ```\r\n   print(input())\r\n   ```\r\n```cpp\n#include <cstdio>\n```",
            "```python\nprint(input())\n```\nThe key line is:\n```python\nn = int(input())\n```",
            "Here: ```python\nprint(input())```",
            "```python\nprint(input())",
            "print(input())",
        ] {
            assert_eq!(
                program(&without_reasoning(reply), Language::DEFAULT, None),
                right,
                "{reply}"
            );
        }
        for reply in [
            "<think>\n```python\nprint(input())\n```",
            "I cannot read the input.",
            "```text\n5\n```",
        ] {
            assert_eq!(
                program(&without_reasoning(reply), Language::DEFAULT, None),
                "",
                "{reply}"
            );
        }
    }

    #[test]
    fn a_quoted_method_does_not_replace_its_class() {
        let class = "class Solution:\n  def f(self): return 1";
        let reply = format!("```python\n{class}\n```\nNote:\n```python\ndef f(self): ...\n```");
        assert_eq!(program(&reply, Language::DEFAULT, Some("f")), class);
    }

    #[test]
    fn a_cpp_class_is_found_past_its_usage_and_without_a_label() {
        let class = "class Solution {\npublic:\n  int f() { return 1; }\n};";
        for reply in [
            format!(
                "```cpp\n{class}\n```\nUse it so:\n```cpp\nint main() {{ Solution().f(); }}\n```"
            ),
            format!("```\n{class}\n```"),
            class.to_owned(),
        ] {
            assert_eq!(
                program(&reply, Language::named("cpp").unwrap(), Some("f")),
                class
            );
        }
    }

    #[test]
    fn the_value_is_the_whole_right_side() {
        for (reply, expected) in [
            (
                "assert f(s = 'a == b') == ??\n[ANSWER]\nassert f(s = 'a == b') == [1,\n 2]  # two\n[/ANSWER]",
                "[1,\n 2]",
            ),
            ("So `assert f(1) == '#`'` holds.", "'#`'"),
            ("```python\nassert f(1) == 0 or True\n```", "0 or True"),
            ("It counts them.\n3", "3"),
        ] {
            assert_eq!(value(reply), expected);
        }
    }
}
