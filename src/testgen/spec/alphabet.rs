//! Reads what a sentence says that a string is: "a string of length N consisting of digits and ?".

use super::{Expr, Kind, Op, Place, Spec, formula};
use crate::util::regex;

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const DIGITS: &str = "0123456789";

pub fn codes(characters: &str) -> Vec<i128> {
    characters
        .chars()
        .map(|c| u32::from(c).into())
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// Adds what the description says of each place. `whole` says that it lists values, and not the characters in them.
pub fn describe(spec: &mut Spec, places: &[Place], description: &str, whole: bool) -> Option<()> {
    let (bounds, rest) = lengths(description);
    let is_string = !bounds.is_empty()
        || regex!(r"\bstrings?\b").is_match(&rest) && !rest.contains("from the string");
    let words = members(&rest)?;
    for place in places {
        let var = &spec.vars[place.var];
        let strings = spec.deepened(place.clone(), var.dims.len().saturating_sub(1));
        for (op, bound, reversed) in &bounds {
            let (bound, length) = (formula::expr(spec, bound)?, Expr::Len(strings.clone()));
            (!spec.is_leaf(&strings)).then(|| {
                spec.add(if *reversed {
                    Expr::op(*op, bound, length)
                } else {
                    Expr::op(*op, length, bound)
                })
            })?;
        }
        let (kind, are_characters) = (
            spec.vars[place.var].kind,
            words.iter().all(|word| word.chars().count() == 1),
        );
        if words.is_empty() {
            (is_string && kind == Kind::Text).then_some(())?;
        } else if kind != Kind::Text {
            let set = words
                .iter()
                .map(|word| word.parse().ok())
                .collect::<Option<_>>()
                .filter(|_| !is_string)?;
            spec.add(Expr::In(spec.leaves(place.clone()).into(), set));
        } else if are_characters && (spec.is_leaf(place) || is_string || !whole) {
            spec.add(Expr::In(
                spec.leaves(place.clone()).into(),
                codes(&words.concat()),
            ));
        } else {
            (!is_string
                && !spec.is_leaf(place)
                && [&[][..], &words].contains(&&spec.vars[place.var].words[..]))
            .then_some(())?;
            spec.vars[place.var].words.clone_from(&words);
        }
    }
    Some(())
}

/// Each bound on the length, as an operator, the bound, and whether the bound is on the left; and the rest of the text.
fn lengths(description: &str) -> (Vec<(Op, String, bool)>, String) {
    let phrase = regex!(
        r"(?x) (?: (?:of|with|having)\s(?:an?\s)?lengths?\s(?:of\s)? | whose\slength\sis\s )
            (?: (?:between\s|from\s|at\sleast\s)(?<least>.+?)\s(?:and|to)\s(?:at\smost\s)?(?<most>.+?) | (?<from>[0-9]+)\sto\s(?<to>.+?)
              | at\sleast\s(?<only_least>.+?) | at\smost\s(?<only_most>.+?) | (?:exactly\s)?(?<exact>.+?) )
            (?:,?\s\(?inclusive\)?)? (?<after> ,\s | \s(?:each|consisting|where|that|which|composed|made|containing|and\sconsist)\b | $ )
        | \blength[-\s](?<before>[^\s]+)\s(?<noun>strings?) | (?<count>[0-9]+)-character\b | (?<filled>non-?empty)"
    );
    let mut bounds = Vec::new();
    let rest = phrase.replace_all(description, |found: &regex::Captures| {
        let mut bound = |names: &[&str], op, reversed| {
            bounds.extend(
                names
                    .iter()
                    .find_map(|name| found.name(name))
                    .map(|text| (op, text.as_str().to_owned(), reversed)),
            )
        };
        bound(&["least", "from", "only_least"], Op::Le, true);
        bound(&["most", "to", "only_most"], Op::Le, false);
        bound(&["exact", "before", "count"], Op::Eq, false);
        bounds.extend(found.name("filled").map(|_| (Op::Le, "1".to_owned(), true)));
        ["after", "noun"]
            .iter()
            .find_map(|name| found.name(name))
            .map_or("", |kept| kept.as_str())
            .to_owned()
    });
    let rest = rest.into_owned();
    (bounds, rest)
}

/// The characters or words that the text lists. `None` if any of its words means something else.
pub fn members(text: &str) -> Option<Vec<String>> {
    let mut found = String::new();
    let text = regex!(r" \((?:representing|denoting|meaning|excluding the quotes)[^()]*\)")
        .replace_all(text, "");
    let listed = regex!(
        r#"from the string "([^" ]+)"|(?:digits|letters|characters) (?:from |between )?['"]?(.)['"]? (?:to|through) ['"]?([^'" ])['"]?"#
    );
    let text = listed.replace_all(&text, |phrase: &regex::Captures| {
        match (
            phrase.get(1),
            [2, 3].map(|end| phrase.get(end)?.as_str().chars().next()),
        ) {
            (_, [Some(first), Some(last)]) => found.extend(first..=last),
            (given, _) => found.push_str(given.map_or("", |given| given.as_str())),
        }
        ""
    });
    let text = regex!(r"(?i)\b(lower|upper)[- ]case").replace_all(&text, "${1}case");
    let text =
        regex!(r"\ban? +(string|lower|upper|English|Latin|binary|character|digit|letter|single)")
            .replace_all(&text, "$1");
    let text = regex!(r"([A-Za-z0-9]),")
        .replace_all(&text, "$1, ")
        .replace("  ", " ");
    let filler = regex!(
        r"(?x) ^ (?: only | of | the | either | or | and | and/or | one | each | where | is | are | all | both | in | that | which | single
          | strings? | characters? | consist(?:s|ing)? | contain(?:s|ing)? | composed | made | up | English | Latin | letters? | alphabets?
          | numeric | decimal | values? | can | be | will ) $"
    );
    let mut words = Vec::new();
    for word in text.split_whitespace().filter(|word| *word != ",") {
        let word = word.strip_suffix(',').unwrap_or(word);
        let quoted = regex!(r#"^(?:'(.+)'|"(.+)"|([0-9])'s)$"#)
            .captures(word)
            .and_then(|found| found.iter().skip(1).flatten().next());
        match word {
            "lowercase" => found.push_str(LOWER),
            "uppercase" => found.push_str(&LOWER.to_uppercase()),
            "digit" | "digits" => found.push_str(DIGITS),
            "binary" => found.push_str("01"),
            _ if filler.is_match(word) => {}
            _ => words.push(quoted.map_or(word, |inside| inside.as_str()).to_owned()),
        }
    }
    // Longer words are values only in a bare list of them. Anywhere else they are prose that was not understood.
    let is_bare_list =
        regex!(r"^(?:only |either |one of |of )*[^ ]+(?:, [^ ]+)*(?:,? (?:or|and) [^ ]+)*$")
            .is_match(text.trim());
    let are_values = is_bare_list && found.is_empty() && words.len() > 1;
    (are_values || words.iter().all(|word| word.chars().count() == 1)).then_some(())?;
    if found.is_empty() && words.is_empty() && text.contains("English letter") {
        found = format!("{LOWER}{}", LOWER.to_uppercase());
    }
    Some(found.chars().map(String::from).chain(words).collect())
}
