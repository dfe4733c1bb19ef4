//! Whether a statement can be understood without its pictures, which a model does not see.
//!
//! Most pictures illustrate what the words have said. A picture is needed where it stands in for words.

use crate::text::regex;

/// With fewer words than this before its input section, a statement that has a picture says nothing without it.
const FEWEST_WORDS: usize = 8;

/// Whether any picture stands in for words. `proper` is a statement in Markdown, without its examples.
pub fn has_needed_picture(proper: &str) -> bool {
    let picture = regex!(r"!\[[^\]\n]*\]\((?:https?://[^)\s]*)?\)");
    let lines: Vec<&str> = proper
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let format_heading = regex!(r"(?i)^#*\s*(?:input|output)(?: format)?$");
    let story_end = lines
        .iter()
        .position(|line| format_heading.is_match(line))
        .unwrap_or(lines.len());
    let story = picture
        .replace_all(&lines[..story_end].join(" "), "")
        .into_owned();

    for (place, line) in lines.iter().enumerate() {
        let Some(found) = picture.find(line) else {
            continue;
        };
        let before = &line[..found.start()];
        let after = &line[found.end()..];
        let previous = place.checked_sub(1).map_or("", |previous| lines[previous]);
        let next = lines.get(place + 1).copied().unwrap_or_default();
        if is_inside_a_sentence(before, after) {
            return true;
        }
        if names_an_example(after) {
            continue;
        }
        if story.split_whitespace().count() < FEWEST_WORDS {
            return true;
        }
        let introduction = format!("{previous} {before}");
        if names_an_example(&introduction) {
            continue;
        }
        if place > story_end || leaves_it_to_the_picture(&introduction) || points_back(next) {
            return true;
        }
    }
    false
}

/// Old Codeforces pages draw their formulas as pictures.
fn is_inside_a_sentence(before: &str, after: &str) -> bool {
    let before = before.trim_end_matches([' ', '*']);
    let is_unfinished =
        before.contains(char::is_alphanumeric) && !before.ends_with(['.', ':', '!', '?']);
    is_unfinished || after.trim_start().starts_with([',', '.', ')'])
}

/// Whether the text speaks of an example, as in "for instance", "the first test case" or "for n = 3".
fn names_an_example(text: &str) -> bool {
    regex!(r"(?i-u)\b(?:examples?|instance|samples?|illustrat[a-z]+|e\.g|(?:first|second|third) test case)\b|\bfor \$?[a-z] ?= ?[0-9]")
        .is_match(text)
}

/// Whether the text before a picture refers the reader to it, or ends with a colon.
fn leaves_it_to_the_picture(introduction: &str) -> bool {
    regex!(
        r"(?ix-u) \b(?:figure|picture|image|diagram|drawing)s? \s below\b
        | \b(?:following|see\sthe|in\sthe|on\sthe|by\sthe) \s (?:figure|picture|image|diagram|drawing)
        | \b(?:shown|depicted|pictured|drawn) \s (?:below|here)\b | \bas \s (?:shown|pictured)\b
        | : \**\s*$"
    )
    .is_match(introduction)
}

/// Whether the line after a picture refers to it, as in "the figure above", and not as an example.
fn points_back(next: &str) -> bool {
    regex!(r"(?i-u)\b(?:figure|picture|image|diagram|drawing|shown|pictured) above\b|\babove (?:figure|picture|image|diagram)")
        .is_match(next)
        && !names_an_example(next)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORY: &str =
        "A robot walks on a board with many rows and columns, and never turns back.";

    fn is_needed(rest: &str) -> bool {
        has_needed_picture(
            &format!("{STORY}\n\n{rest}").replace("PICTURE", "![](https://a.example/1.png)"),
        )
    }

    #[test]
    fn a_picture_that_stands_in_for_words_is_needed() {
        for rest in [
            "Its cost is PICTURE, where k is odd.",
            "It moves as shown in the figure below.\n\nPICTURE",
            "The board has this shape:\n\nPICTURE",
            "PICTURE\n\nUse the walls of the figure above.",
            "### Output\n\nPrint the cost.\n\nPICTURE",
        ] {
            assert!(is_needed(rest), "{rest}");
        }
        assert!(has_needed_picture(
            "![](https://a.example/1.png)\n\n### Output\n\nPrint the answer."
        ));
    }

    #[test]
    fn a_picture_that_illustrates_is_not() {
        for rest in [
            "PICTURE\n\n### Input\n\nOne integer.",
            "PICTURE The robot is marked in red.",
            "For example, it can walk as follows:\n\nPICTURE",
            "The figure below illustrates a walk.\n\nPICTURE",
            "### Output\n\nPrint the cost.\n\nPICTURE The first test case.",
        ] {
            assert!(!is_needed(rest), "{rest}");
        }
    }
}
