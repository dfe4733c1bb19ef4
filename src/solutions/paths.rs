//! Which problem a program's path names.
//!
//! There are two steps. [`candidates`] reads the path alone, so that only files which may matter are fetched. The
//! file's name and the two folders above it may each hold an id, a contest with a position, a position in the contest
//! that a folder names, a title, or a number. [`choose`] then looks at the code: a number can be LeetCode's id, its
//! displayed number or another site's, and only the method that the program defines can tell which.

use super::index::{Index, KnownProblem, ProblemKey, compact};
use crate::problem::Platform;
use crate::text::regex;

/// How many of a path's last parts may name the problem, as in `d/src/main.cpp`.
const NAMING_PARTS: usize = 3;

/// How much a path alone says for a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// It counts only if the code defines the problem's method.
    Weak,
    /// It counts unless the code is plainly for another problem.
    Likely,
    Strong,
}

/// A problem that a path may name.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    problem: &'a KnownProblem,
    strength: Strength,
}

pub enum Match<'a> {
    One(&'a KnownProblem),
    None,
    /// The ids of the problems that it may be for.
    Ambiguous(Vec<&'a str>),
}

/// One way of understanding a part of a path.
#[derive(Clone, Copy)]
struct Guess {
    key: ProblemKey,
    strength: Strength,
}

/// `path` has `/` between its parts. With a `platform`, only that platform's problems are candidates.
pub fn candidates<'a>(
    index: &'a Index,
    path: &str,
    platform: Option<Platform>,
) -> Vec<Candidate<'a>> {
    let without_extension = path.rsplit_once('.').map_or(path, |(start, _)| start);
    let parts: Vec<&str> = without_extension.split('/').collect();
    let Some((file_name, folders)) = parts.split_last() else {
        return Vec::new();
    };
    let platform = platform.or_else(|| {
        folders
            .iter()
            .rev()
            .find_map(|folder| platform_named(folder))
    });
    // In `1873/B.py` the number is a contest's, and in `Binary Search/koko.py` the title is a topic's.
    let folder_may_be_the_problem = is_generic_file_name(file_name);

    let mut guesses = Vec::new();
    for (depth, name) in parts.iter().rev().enumerate().take(NAMING_PARTS) {
        let above = &parts[..parts.len() - 1 - depth];
        match by_id(index, name) {
            Some(key) => guesses.push(Guess {
                key,
                strength: Strength::Strong,
            }),
            None => guesses.extend(by_contest_and_position(index, name)),
        }
        guesses.extend(by_position(index, name, above, platform));

        let is_doubtful = depth > 1 || (depth == 1 && !folder_may_be_the_problem);
        for mut guess in by_title_or_number(index, name) {
            if is_doubtful {
                guess.strength = Strength::Weak;
            }
            guesses.push(guess);
        }
    }
    add_labelled_titles(index, &parts, &mut guesses);

    let mut candidates = Vec::new();
    for Guess { key, strength } in guesses {
        let problem = &index.problems[key];
        if platform.is_none_or(|platform| problem.platform == platform) {
            candidates.push(Candidate { problem, strength });
        }
    }
    candidates
}

/// Adds what the titles in the file's name and in its folder's name say.
///
/// Many problems share a title, so it adds nothing once one of them has been found. A title that contradicts the
/// rest of the path makes it ambiguous: in `800/B_Good_Kid.cpp` the folder may be a contest or a rating.
fn add_labelled_titles(index: &Index, parts: &[&str], guesses: &mut Vec<Guess>) {
    for name in parts.iter().rev().take(2) {
        let titled = by_labelled_title(index, name);
        let is_found = guesses.iter().any(|guess| {
            guess.strength > Strength::Weak && titled.iter().any(|other| other.key == guess.key)
        });
        if !is_found {
            guesses.extend(titled);
        }
    }
}

/// Decides among a path's candidates by what the program's code shows.
pub fn choose<'a>(candidates: &[Candidate<'a>], code: &str) -> Match<'a> {
    let mut problems: Vec<&KnownProblem> = Vec::new();
    for Candidate { problem, strength } in candidates {
        let counts = match strength {
            Strength::Strong => true,
            Strength::Likely => !is_for_another_problem(problem, code),
            Strength::Weak => defines_method(problem, code),
        };
        if counts && !problems.iter().any(|known| known.id == problem.id) {
            problems.push(problem);
        }
    }
    let possible: Vec<&KnownProblem> = problems
        .iter()
        .copied()
        .filter(|problem| !is_for_another_problem(problem, code))
        .collect();
    match (&problems[..], &possible[..]) {
        ([], _) => Match::None,
        ([only], _) | (_, [only]) => Match::One(only),
        _ => Match::Ambiguous(problems.iter().map(|problem| problem.id.as_str()).collect()),
    }
}

fn defines_method(problem: &KnownProblem, code: &str) -> bool {
    let Some(method) = &problem.method else {
        return false;
    };
    code.match_indices(method).any(|(start, _)| {
        let continues_a_word = code[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_');
        !continues_a_word && code[start + method.len()..].trim_start().starts_with('(')
    })
}

/// LeetCode's programs are classes with the problem's method, and those of the other sites read standard input.
fn is_for_another_problem(problem: &KnownProblem, code: &str) -> bool {
    let is_whole_program =
        regex!(r"(?-u)\bmain\s*\(|\binput\s*\(|\bstdin\b|\bopen\(0").is_match(code);
    let has_solution_class = regex!(r"(?-u)\bclass\s+Solution\b").is_match(code);
    if problem.platform == Platform::Leetcode {
        !defines_method(problem, code) && (is_whole_program || has_solution_class)
    } else {
        has_solution_class && !is_whole_program
    }
}

fn with_strength(keys: &[ProblemKey], strength: Strength) -> Vec<Guess> {
    keys.iter().map(|&key| Guess { key, strength }).collect()
}

fn platform_named(folder: &str) -> Option<Platform> {
    match compact(folder).as_str() {
        "leetcode" | "lc" => Some(Platform::Leetcode),
        "atcoder" => Some(Platform::Atcoder),
        "codeforces" | "codeforce" | "cf" => Some(Platform::Codeforces),
        _ => None,
    }
}

fn is_generic_file_name(name: &str) -> bool {
    regex!(r"(?i)^(?:main|sol|solution|solve|answer|code|submission|accepted)(?:$|[^a-z])")
        .is_match(name)
}

/// `abc470_d`, and the same with anything after a separator, such as `abc470_d_77484859_AC`.
fn by_id(index: &Index, name: &str) -> Option<ProblemKey> {
    let separators = name.rmatch_indices(['-', '_', '.', ' ']).map(|(at, _)| at);
    std::iter::once(name.len())
        .chain(separators)
        .find_map(|end| index.with_id(&name[..end]))
}

/// `ABC450G`, `2254c1`, `cf-1873-b` or `2236A-Title`.
fn by_contest_and_position(index: &Index, name: &str) -> Vec<Guess> {
    let Some(found) = regex!(
        r"(?x) ^ (?i: (?:codeforces|cf|atcoder) [-_\ ]? )?
          (?<contest> (?:[A-Za-z][A-Za-z-]*[-_\ ]?)? [0-9]+ ) (?<gap> [-_.\ ]* )
          (?<label> (?i:ex) | [A-Za-z][0-9]? ) (?<rest> $ | [^A-Za-z0-9].* | [A-Z][a-z].* )"
    )
    .captures(name) else {
        return Vec::new();
    };
    // `2119.A Number After a Double Reversal` is a title on LeetCode.
    let may_be_a_title = !found["gap"].is_empty() && !found["rest"].is_empty();
    let strength = if may_be_a_title {
        Strength::Likely
    } else {
        Strength::Strong
    };
    with_strength(
        &index.at_position(&found["contest"], &found["label"]),
        strength,
    )
}

/// `d`, `problem_d`, `D - Title` or `q4`, under a folder that names the contest.
fn by_position(
    index: &Index,
    name: &str,
    above: &[&str],
    platform: Option<Platform>,
) -> Vec<Guess> {
    let Some(found) =
        regex!(r"(?i)^(?:(?:problem|prob|task)[-_ ]?)?(ex|[a-z][0-9]?|[1-9])(?:$|[^a-z0-9])")
            .captures(name)
    else {
        return Vec::new();
    };
    let label = &found[1];
    let mut folders = above
        .iter()
        .rev()
        .skip_while(|folder| is_between_contest_and_position(folder));
    let Some(folder) = folders.next() else {
        return Vec::new();
    };
    // `Codeforces 1873 (Div. 4)` is contest `1873`.
    let id = regex!(r"(?i)^(?:codeforces|cf|contest|atcoder)[-_ ]*|[-_ ]*\(?div\.?[-_ ]?[0-9].*$")
        .replace_all(folder, "");
    // `ABC/470/d.py` spreads the contest's id over two folders.
    let joined = format!("{}{folder}", folders.next().unwrap_or(&""));

    for contest in [*folder, &id, &joined] {
        let keys = index.at_position(contest, label);
        let is_on_platform = |key: &ProblemKey| {
            platform.is_none_or(|platform| index.problems[*key].platform == platform)
        };
        if keys.iter().any(is_on_platform) {
            return with_strength(&keys, Strength::Strong);
        }
    }
    // A bare number may be that of either series of LeetCode's contests.
    let mut guesses = Vec::new();
    if platform == Some(Platform::Leetcode) {
        for series in ["weekly", "biweekly"] {
            let keys = index.at_position(&format!("{series}{folder}"), label);
            guesses.extend(with_strength(&keys, Strength::Weak));
        }
    }
    guesses
}

/// Folders that only sort a contest's files, by problem, role, language or verdict.
/// A single letter is among these, so that `abc400/c/a.cpp` is seen to be ambiguous.
fn is_between_contest_and_position(folder: &str) -> bool {
    regex!(r"(?i)^(?:[a-z]|problems?|tasks?|src|bin|code|solutions?|upsolv(?:e|ing)|cpp|c\+\+|py|python3?|pypy3?)$").is_match(folder)
        || super::claims::is_verdict(folder)
}

/// `B_Good_Kid` or `BGoodKid`, with no contest. The label must stand apart, or `code` would be problem C, "Ode".
fn by_labelled_title(index: &Index, name: &str) -> Vec<Guess> {
    let Some(found) =
        regex!(r"^(?<label>(?i:ex)|[A-Za-z][0-9]?)(?<title>[-_. ].*|[A-Z][a-z].*)").captures(name)
    else {
        return Vec::new();
    };
    let keys = index.with_labelled_title(&found["label"], &found["title"]);
    with_strength(keys, Strength::Likely)
}

/// LeetCode's number at the start of a name, and what follows it.
fn split_number(name: &str) -> Option<(u32, &str)> {
    let found = regex!(r"(?i)^(?:leetcode|lc|problem|no|[psq])?[-_. #]*([0-9]+)").captures(name)?;
    Some((found[1].parse().ok()?, &name[found[0].len()..]))
}

/// LeetCode's problems go by their titles, and failing that by their numbers.
fn by_title_or_number(index: &Index, name: &str) -> Vec<Guess> {
    let guesses = by_title(index, name);
    if guesses.is_empty() {
        by_number(index, name)
    } else {
        guesses
    }
}

/// `jump-game-ix`, `3660.Jump Game IX` or `jump_game_ix_v2`.
fn by_title(index: &Index, name: &str) -> Vec<Guess> {
    // Endings that mark one of several attempts, such as ` 2`, `_v2`, `-old` or `(TLE)`.
    let variant = regex!(
        r"(?i)(?:[-_. ]*[0-9]+|[-_. (]+(?:v[0-9]+|old|new|alt|sol|solution|ac|wa|tle|mle|re|wrong)\)?)+$"
    );
    let shortened = variant.replace(name, "");
    // `two-sum-2` may be a second attempt, or the second problem of a series.
    for (text, strength) in [(name, Strength::Strong), (&shortened, Strength::Likely)] {
        let keys = index.with_title(text);
        if !keys.is_empty() {
            return with_strength(keys, strength);
        }
        let Some((number, title)) = split_number(text) else {
            continue;
        };
        let mut guesses = Vec::new();
        for key in index.with_title(title) {
            // The site gives old titles to new problems.
            let has_other_number = index.problems[*key].displayed_number.is_some()
                && !index.with_number(number).contains(key);
            let strength = if has_other_number {
                Strength::Weak
            } else {
                strength
            };
            guesses.push(Guess {
                key: *key,
                strength,
            });
        }
        if !guesses.is_empty() {
            return guesses;
        }
    }
    Vec::new()
}

/// `3660` or `lc3660`, alone or before words that are not a known title.
fn by_number(index: &Index, name: &str) -> Vec<Guess> {
    match split_number(name) {
        Some((number, "")) => with_strength(index.with_number(number), Strength::Likely),
        Some((number, rest)) if !rest.starts_with(char::is_alphanumeric) => {
            with_strength(index.with_number(number), Strength::Weak)
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
#[path = "paths_tests.rs"]
mod tests;
