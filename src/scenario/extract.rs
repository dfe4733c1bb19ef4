//! Finds the answer in a model's reply.

use crate::language::Language;
use crate::text::regex;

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

struct Block {
    label: String,
    text: String,
    is_closed: bool,
}

fn blocks(reply: &str) -> Vec<Block> {
    let (mut blocks, mut open) = (Vec::new(), None::<(usize, String, Vec<&str>)>);
    let mut finish = |(indent, label, lines): (usize, String, Vec<&str>), is_closed| {
        // A block inside a list is indented with its fence.
        let shared = lines
            .iter()
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.len() - line.trim_start_matches(' ').len())
            .min()
            .unwrap_or(0);
        let text = lines
            .iter()
            .map(|line| line.get(shared.min(indent)..).unwrap_or_default())
            .collect::<Vec<_>>()
            .join("\n");
        blocks.push(Block {
            label,
            text,
            is_closed,
        });
    };
    for line in reply.split('\n') {
        let opening = regex!(r"^([^`]*?)`{3,} ?([A-Za-z0-9+#_-]*)[^`]*$")
            .captures(line)
            .map(|found| (found[1].len(), found[2].to_lowercase()));
        let is_fence = line.trim_start().starts_with("```");
        match (open.take(), opening) {
            (None, opening) => open = opening.map(|(indent, label)| (indent, label, Vec::new())),
            // A fence with a label opens a block, although the last one was never closed.
            (Some(block), Some((indent, label)))
                if is_fence && !label.is_empty() && line.trim().len() <= label.len() + 4 =>
            {
                finish(block, false);
                open = Some((indent, label, Vec::new()));
            }
            (Some(block), _) if is_fence => finish(block, true),
            (Some(mut block), _) => match line.trim_end().strip_suffix("```") {
                Some(last) => {
                    block.2.push(last);
                    finish(block, true);
                }
                None => {
                    block.2.push(line);
                    open = Some(block);
                }
            },
        }
    }
    open.into_iter().for_each(|block| finish(block, false));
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

fn tagged(reply: &str) -> Option<&str> {
    let (_, after) = reply.rsplit_once("[ANSWER]")?;
    after.split("[/ANSWER]").next()
}

/// What a program would print: the last block, or else the whole reply.
pub fn output(reply: &str) -> String {
    let reply = tagged(reply).unwrap_or(reply);
    blocks(reply)
        .pop()
        .map_or_else(|| reply.trim().to_owned(), |block| block.text)
}

/// The right side of the last assertion; or with none, the last block or line.
pub fn value(reply: &str) -> String {
    let reply = tagged(reply)
        .unwrap_or(reply)
        .split("[/ANSWER]")
        .next()
        .unwrap_or_default();
    let asserted = regex!(r"\bassert\s")
        .find_iter(reply)
        .filter_map(|start| right_side(&reply[start.end()..]))
        .filter(|side| *side != "??")
        .last();
    let last_line = || {
        reply
            .trim()
            .lines()
            .last()
            .unwrap_or_default()
            .trim_matches('`')
            .to_owned()
    };
    let bare = || {
        blocks(reply)
            .pop()
            .map(|block| block.text)
            .or_else(|| {
                reply
                    .trim()
                    .starts_with(['[', '(', '{'])
                    .then(|| reply.to_owned())
            })
            .unwrap_or_else(last_line)
    };
    asserted.map_or_else(bare, str::to_owned).trim().to_owned()
}

/// What follows the first `==` outside brackets and quotes, up to the end of the statement.
fn right_side(assertion: &str) -> Option<&str> {
    let (mut depth, mut start) = (0usize, None);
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
