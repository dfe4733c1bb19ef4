//! What a path says of a program's verdict, as in `abc466_c_77484292_WA.cpp` or `wrong_answer/slow.py`.

use super::index::compact;
use crate::problem::Claim;
use crate::text::regex;

const ACCEPTED_WORDS: [&str; 3] = ["ac", "accepted", "ok"];
const NEGATIONS: [&str; 3] = ["not", "no", "non"];
const WRONG_WORDS: [&str; 11] = [
    "wa",
    "tle",
    "mle",
    "ole",
    "re",
    "rte",
    "ce",
    "wrong",
    "incorrect",
    "failed",
    "rejected",
];
/// As [`compact`] writes them.
const WRONG_PHRASES: [&str; 8] = [
    "wronganswer",
    "timelimitexceeded",
    "memorylimitexceeded",
    "outputlimitexceeded",
    "runtimeerror",
    "compileerror",
    "compilationerror",
    "notaccepted",
];

/// Whether the whole of a folder's name is a verdict.
pub fn is_verdict(folder: &str) -> bool {
    claim_of_word(&compact(folder)) != Claim::None
}

fn claim_of_word(word: &str) -> Claim {
    if WRONG_WORDS.contains(&word) || WRONG_PHRASES.contains(&word) {
        Claim::Wrong
    } else if ACCEPTED_WORDS.contains(&word) {
        Claim::Accepted
    } else {
        Claim::None
    }
}

fn words(text: &str) -> Vec<String> {
    let runs = regex!(r"[A-Za-z]+").find_iter(text);
    runs.map(|word| word.as_str().to_lowercase()).collect()
}

/// The words of the problem's `id` and `title` are no verdict: one problem is called "Wrong Answer".
pub fn of_path(path: &str, id: &str, title: &str) -> Claim {
    let (folders, file_name) = path.rsplit_once('/').unwrap_or(("", path));
    let mut claims: Vec<Claim> = folders
        .split('/')
        .map(compact)
        .filter(|folder| *folder != compact(title))
        .map(|folder| claim_of_word(&folder))
        .collect();

    let mut name_words = words(file_name);
    let mut own_words = words(&format!("{id} {title}"));
    own_words.push(compact(title));
    for own_word in own_words {
        if let Some(position) = name_words.iter().position(|word| *word == own_word) {
            name_words.remove(position);
        }
    }
    claims.extend(name_words.iter().map(|word| claim_of_word(word)));

    for pair in name_words.windows(2) {
        if NEGATIONS.contains(&pair[0].as_str()) && claim_of_word(&pair[1]) == Claim::Accepted {
            claims.push(Claim::Wrong);
        }
    }

    let joined = name_words.concat().replace(&compact(title), "");
    if claims.contains(&Claim::Wrong) || WRONG_PHRASES.iter().any(|phrase| joined.contains(phrase))
    {
        Claim::Wrong
    } else if claims.contains(&Claim::Accepted) {
        Claim::Accepted
    } else {
        Claim::None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_counts_unless_it_is_part_of_the_title() {
        for (path, title, claim) in [
            ("abc466/abc466_c_77484292_WA.cpp", "Race", Claim::Wrong),
            ("abc466/c-tle2.py", "Race", Claim::Wrong),
            ("abc466_c (Time Limit Exceeded).py", "Race", Claim::Wrong),
            ("abc466_c/wrong_answer/ann.py", "Race", Claim::Wrong),
            ("abc466_c_1_AC.cpp", "Race", Claim::Accepted),
            ("abc466/c_not_AC.cpp", "Race", Claim::Wrong),
            ("abc466/c-no-ok.py", "Race", Claim::Wrong),
            ("abc466/c_rewrite.cpp", "Race", Claim::None),
            ("1129B-WrongAnswer.cpp", "Wrong Answer", Claim::None),
            ("re-space.py", "Re-Space", Claim::None),
            ("re-space-RE.py", "Re-Space", Claim::Wrong),
        ] {
            assert_eq!(of_path(path, "abc466_c", title), claim, "{path}");
        }
    }
}
