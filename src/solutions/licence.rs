//! Recognises the licence file at the root of a repository.
//!
//! The licence decides whether a repository's programs may be shown in a release, as the code of an execution item. Only
//! the common licences are known, by their title or their opening grant. A file that is not recognised gives no licence,
//! and the repository's programs are then not shown.

use crate::text::regex;

/// How much of a file's start is searched. Long licences mention others further down.
const OPENING_CHARACTERS: usize = 600;

/// Phrases in lower case without punctuation, with their SPDX identifiers. The first that is found decides.
const KNOWN_PHRASES: [(&str, &str); 19] = [
    (
        "attribution noncommercial sharealike 4 0",
        "CC-BY-NC-SA-4.0",
    ),
    (
        "attribution noncommercial noderivatives 4 0",
        "CC-BY-NC-ND-4.0",
    ),
    ("attribution noncommercial 4 0", "CC-BY-NC-4.0"),
    ("attribution noderivatives 4 0", "CC-BY-ND-4.0"),
    ("attribution sharealike 4 0", "CC-BY-SA-4.0"),
    ("attribution 4 0 international", "CC-BY-4.0"),
    ("cc0 1 0 universal", "CC0-1.0"),
    (
        "gnu affero general public license version 3",
        "AGPL-3.0-only",
    ),
    (
        "gnu lesser general public license version 3",
        "LGPL-3.0-only",
    ),
    ("gnu general public license version 3", "GPL-3.0-only"),
    ("gnu general public license version 2", "GPL-2.0-only"),
    ("mozilla public license version 2 0", "MPL-2.0"),
    ("apache license version 2 0", "Apache-2.0"),
    ("boost software license version 1 0", "BSL-1.0"),
    (
        "free and unencumbered software released into the public domain",
        "Unlicense",
    ),
    ("bsd 3 clause license", "BSD-3-Clause"),
    ("bsd 2 clause license", "BSD-2-Clause"),
    (
        "permission to use copy modify and or distribute this software for any purpose",
        "ISC",
    ),
    (
        "permission is hereby granted free of charge to any person obtaining a copy",
        "MIT",
    ),
];

#[derive(Debug, Default, PartialEq)]
pub struct Licence {
    pub identifier: Option<String>,
    pub copyright: Option<String>,
}

/// Whether a path from the root is a licence file, such as `LICENSE`, `MIT-LICENCE.txt` or `COPYING.md`.
pub fn is_licence_file(path: &str) -> bool {
    regex!(r"(?i)^(?:(?:mit-)?licen[cs]e|unlicense|copying)(?:-[a-z0-9]+)?(?:\.(?:md|txt|rst))?$")
        .is_match(path)
}

pub fn recognise(text: &str) -> Licence {
    // A line that starts with "Copyright" and then a year or a copyright sign, perhaps after Markdown's marks.
    let copyright = regex!(
        r"(?im)^[ \t#*>]*(copyright +(?:\(c\)|©)? *[0-9]{4}.{0,200}|copyright +(?:\(c\)|©).{0,200})"
    )
    .captures(text)
    .map(|found| found[1].trim().to_owned());
    Licence {
        identifier: identifier(text).map(str::to_owned),
        copyright,
    }
}

fn identifier(text: &str) -> Option<&'static str> {
    let words = regex!(r"[^a-z0-9]+")
        .replace_all(&text.to_lowercase(), " ")
        .into_owned();
    let words = words.trim();
    let opening = &words[..words.len().min(OPENING_CHARACTERS)];
    let titled = KNOWN_PHRASES
        .iter()
        .find(|(title, _)| opening.contains(title));
    let identifier = match titled {
        Some((_, identifier)) => identifier,
        None if regex!(r"^(?:the )?mit(?: licen[cs]e\b|$)").is_match(words) => "MIT",
        None => return None,
    };

    // People add conditions of their own to a permissive text.
    let restriction = regex!(
        r"(?x) commons\ clause
          | non\ ?commercial\ (?:use|purposes)\ only
          | only\ for\ non\ ?commercial
          | not\ (?:be\ used\ )?for\ commercial
          | (?:educational|personal)\ (?:use|purposes)\ only
          | (?:may|must)\ not\ be\ (?:redistributed|republished)"
    );
    let has_restriction = restriction.is_match(words);
    let allows_republishing = crate::problem::licence_to_republish(identifier).is_some();
    // A permissive text with a restriction added is no longer that licence. A licence that is restrictive anyway, such as
    // CC-BY-NC, has such words in its standard text, so they do not count against recognising it.
    if has_restriction && allows_republishing {
        return None;
    }
    Some(identifier)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_licence_is_known_by_its_title_or_its_grant() {
        let own = recognise(include_str!("../../LICENSE"));
        assert_eq!(own.identifier.as_deref(), Some("MIT"));
        assert!(own.copyright.unwrap().starts_with("Copyright (c) "));
        for (text, expected) in [
            ("The MIT License (MIT)\r\n", Some("MIT")),
            (
                "  Apache License\n   Version 2.0, January 2004",
                Some("Apache-2.0"),
            ),
            (
                "Attribution-ShareAlike 4.0 International\n",
                Some("CC-BY-SA-4.0"),
            ),
            (
                "Attribution-NonCommercial-ShareAlike 4.0 International",
                Some("CC-BY-NC-SA-4.0"),
            ),
            (
                "Creative Commons Legal Code\n\nCC0 1.0 Universal",
                Some("CC0-1.0"),
            ),
            (
                "All rights reserved. This is not under the MIT License.",
                None,
            ),
            ("MIT License\n\nThe code is for educational use only.", None),
        ] {
            assert_eq!(recognise(text).identifier.as_deref(), expected, "{text}");
        }
    }
}
