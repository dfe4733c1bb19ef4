//! The wording of messages for people, and the error that marks a request as wrong in itself.

/// How many names [`some_of`] lists.
const NAMES_SHOWN: usize = 5;

/// A request whose settings contradict each other or cannot apply. Trying it again cannot help.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// The text if it has at most `limit` characters, and otherwise its start and its end with `...` between them.
pub fn excerpt(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let head_end = text
        .char_indices()
        .nth(limit / 2)
        .map_or(0, |(offset, _)| offset);
    let tail_start = text
        .char_indices()
        .nth_back(limit / 2)
        .map_or(0, |(offset, character)| offset + character.len_utf8());
    format!("{}...{}", &text[..head_end], &text[tail_start..])
}

/// A count with its noun, such as "1 problem" or "2 problems".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// An amount in US dollars. One below a dollar keeps four decimals, so that a trial run does not seem free.
pub fn dollars(amount: f64) -> String {
    if amount < 1.0 {
        format!("${amount:.4}")
    } else {
        format!("${amount:.2}")
    }
}

/// The first few names, and how many more there are.
pub fn some_of<S: AsRef<str>>(names: &[S]) -> String {
    let first: Vec<&str> = names.iter().take(NAMES_SHOWN).map(AsRef::as_ref).collect();
    let listed = first.join(", ");
    if names.len() > NAMES_SHOWN {
        format!("{listed} and {} more", names.len() - NAMES_SHOWN)
    } else {
        listed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_keeps_both_ends_and_whole_characters() {
        assert_eq!(excerpt("åßçðé", 5), "åßçðé");
        assert_eq!(excerpt("åßçðéƒ", 4), "åß...éƒ");
    }
}
