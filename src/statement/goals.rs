//! Whether a statement asks for a way to reach some goal, whatever it calls that way.
//!
//! "The boss wants no boring pairs. Print who works with whom" has no word for a choice. But its story sets a goal, its
//! output is more than a number, and nothing in it singles out one result. Such a problem is taken to have several
//! answers. A few have one for a reason that takes a proof, and an erratum brings those back.

use std::collections::HashSet;

use super::sections::story;
use crate::problem::Case;
use crate::text::regex;

/// `text` is the statement and `output` its section on the output, in lower case and without markup.
pub fn prints_a_way_to_a_goal(text: &str, output: &str, examples: &[Case]) -> bool {
    let task = format!("{}\n{output}", story(text));
    prints_an_object(output, examples)
        && (may_be_impossible(&task) || sets_a_goal(story(text)))
        && !asks_for_a_result(&task)
        && !fixes_an_order(&task)
}

/// Whether some line of an example's output is more than a number, or a word that the statement prescribes.
fn prints_an_object(output: &str, examples: &[Case]) -> bool {
    let prescribed: HashSet<&str> = output.split(|next: char| !next.is_alphanumeric()).collect();
    let may_be_digits =
        regex!(r"\ba (?:binary )?string\b|\bof \S+ (?:digits|characters)\b").is_match(output);
    let mut lines = examples.iter().flat_map(|example| example.output.lines());
    lines.any(|line| {
        let line = line.trim().to_lowercase();
        let is_a_number = line.parse::<f64>().is_ok() && !may_be_digits;
        !line.is_empty() && !is_a_number && !prescribed.contains(line.as_str())
    })
}

/// Only a search can fail, so "print the pairs, or -1" asks for whichever pairs it finds.
fn may_be_impossible(task: &str) -> bool {
    regex!(
        r#"(?x-u) \b(?:or|print|output|otherwise),? \s (?:just\s | an?\s | (?:a\s)?single\s[a-z]+\s)? (?u:["“«]?)
          (?:-1|no|impossible)\b | \band\s-1\sotherwise"#
    )
    .is_match(task)
}

/// Whether somebody wants something done, and not just known.
fn sets_a_goal(story: &str) -> bool {
    let wish = regex!(
        r"(?x-u) \b(?: wants? | wishes | would\slike | must | ha(?:s|ve)\sto | needs? | (?:required|going|asked)\sto
            | (?:so|in\s(?:such\s)?a\sway)\sthat ) \s (?:to\s)? (?<verb>[a-z]+)"
    );
    let asks_to_know = regex!(
        r"^(?:know|see|find|learn|count|compute|calculate|determine|answer|process|solve|print|output)$"
    );
    let leaves_a_choice = regex!(
        r"(?x-u) \b(?:represent|express|write|present|split|decompose) \s [a-z]+ \s
            (?: as\s(?:an?|the)\s(?:[a-z]+\s)?(?:sum|product|composition|difference) | into\s(?:k|two|three|at)\b )
        | \bno \s (?:two|three) \s (?:[a-z]+\s){1,2} may\b
        | \b(?:in|of|using|with) \s (?:at\smost|no\smore\sthan) \s (?u:[^.]{1,20}) \s
            (?:operations|moves|steps|commands|swaps)\b
        | \bhelp \s [a-z]+ \s (?:to\s)? (?:place|arrange|put|build|make|assign|colou?r|paint|split|divide|choose)\b"
    );
    let mut wishes = wish.captures_iter(story);
    wishes.any(|found| !asks_to_know.is_match(&found["verb"])) || leaves_a_choice.is_match(story)
}

/// Whether the task is to work something out: a definite value, one for each of many things, or where a process ends.
fn asks_for_a_result(task: &str) -> bool {
    let of_one_case = regex!(r"for (?:each|every) (?:test|case)").replace_all(task, "");
    regex!(
        r"(?x-u) \b(?:find|determine|compute|calculate) \s (?:the|their|its|all|every|what|when)\b
        | \b(?:list|print|output|know) \s (?:all|every)\b
        | \bmodulo\s(?:998|10) | \bquer(?:y|ies)\b | \boptimally\b | \blexicograph | \bdictionary\b | \balphabetical
        | (?:^|[.,\n]\s?) for \s (?:each|every)\b | \bfor \s [a-z] \s? =
        | \b(?:final|resulting)\b | \bin\sthe\send\b | \bends?\sup\b
        | \bafter \s (?:all|each|every|performing|applying|processing|the\s(?:process|procedure|operations))\b"
    )
    .is_match(&of_one_case)
}

/// A setter fixes the order of the items so that outputs can be compared, which needs one right answer.
fn fixes_an_order(task: &str) -> bool {
    regex!(
        r"(?-u)\bin (?:non-)?(?:increasing|decreasing|ascending|descending) order\b|\bsorted by\b"
    )
    .is_match(task)
}
