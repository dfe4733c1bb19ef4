//! Turns Codeforces' prose about an input into a picture like AtCoder's, and a list of constraints.

use super::tex::{plain, without_runs};
use crate::util::regex;

#[derive(Default)]
pub struct Described {
    /// The name of the number of test cases.
    pub count: Option<String>,
    pub lines: Vec<String>,
    pub constraints: Vec<String>,
}

pub fn read(section: &str) -> Described {
    let mut described = Described::default();
    let chatter = regex!(
        r"(?ix) ^ each\s(?:test|input)\s(?:contains|consists\sof)\s(?:multiple|several)\stest\s?cases | description\sof\s(?:the\s|each\s)?(?:\S+\s)?(?:test\s?)?cases?(?:\s(?:is\sas\s)?follows)?[.:]?$
        | ^ (?:each\stest\s?case|the\sinput)\s(?:consists\sof|contains|is\sdescribed\s(?:by|in))\s\S+\slines[.:]?$ | ^ then\s\S+\stest\s?cases\sfollow
        | ^ each\stest\s?case\sis\sdescribed\sas\sfollows[.:]?$ | ^ (?:the\s)?(?:numbers|integers)\sare\sseparated\sby\s(?:a\s|single\s)*spaces?\.?$
        | ^ this\sis\sfollowed\sby\stheir\sdescriptions?\.?$"
    );
    let gives = regex!(
        r"\b(?:contains?|consists? of|there (?:is|are)|you are given|follows? containing|is given as a line of)\b"
    );
    for sentence in section.lines().flat_map(split) {
        let sentence = sentence.trim_start_matches("- ").trim();
        let verb = gives.find(sentence).filter(|verb| {
            regex!(r"(?i)\blines?\b|^(?:each test ?case|the input) $")
                .is_match(&sentence[..verb.start()])
        });
        match verb {
            _ if chatter.is_match(sentence) || sentence.is_empty() => {}
            Some(verb)
                if line(
                    &mut described,
                    &sentence[..verb.start()],
                    &sentence[verb.end()..],
                )
                .is_some() => {}
            _ => described.constraints.push(plain(sentence)),
        }
    }
    described
}

/// At full stops outside maths.
fn split(paragraph: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for end in regex!(r"\.(?:\*\*)? [A-Z*]")
        .find_iter(paragraph)
        .map(|stop| stop.end() - 2)
    {
        if paragraph[start..end].matches('$').count().is_multiple_of(2) {
            sentences.push(&paragraph[start..end]);
            start = end + 1;
        }
    }
    sentences.push(&paragraph[start..]);
    sentences
}

/// `which` says which lines, and `content` what they hold.
fn line(described: &mut Described, which: &str, content: &str) -> Option<()> {
    let mut constraints = Vec::new();
    // Brackets that hold a comparison are constraints, whether they stand inside the maths or outside it.
    let brackets = regex!(
        r"(?:\\,\s*)?\(((?:[^()]|\([^()]*\))*(?:\\le|\\ge|\\lt|\\ne|[<>=≤≥])(?:[^()]|\([^()]*\))*)\)"
    );
    let content = brackets.replace_all(content, |found: &regex::Captures| {
        constraints.push(plain(&found[1]));
        "$".repeat(found[0].matches('$').count() % 2)
    });
    let gloss = regex!(
        r"[\s\u{a0}](?:—|–|-{1,3})[\s\u{a0}]|,? (?:denoting|describing|representing|indicating|where|which|meaning) (?:that|the|an?|\$[^$]*\$ (?:is|means|denotes))\b|, the "
    );
    let (given, gloss) = gloss
        .find(&content)
        .map_or((&*content, ""), |found| content.split_at(found.start()));
    let (given, about) = regex!(r",? (?:of length|consisting|that |which |composed)")
        .find(given)
        .map_or((given, ""), |found| given.split_at(found.start()));

    let (mut fields, mut count) = (Vec::new(), None);
    for found in
        regex!(r"\$([^$]*)\$((?:[ *]|distinct|positive|non-negative|space-separated)*(?:integers|numbers|characters))?")
            .captures_iter(given)
    {
        let written = without_runs(&plain(&found[1]));
        if found.get(2).is_some() && (!fields.is_empty() || given[found.get_match().end()..].contains('$')) {
            count = Some(written);
            continue;
        }
        let first = regex!(r"_\{?(?:[a-z], ?)?([0-9])")
            .captures(&found[1])
            .filter(|_| found[1].contains("dots") || found[1].contains("..."));
        if let Some(first) = &first {
            let last = regex!(r"_(?:\{(?:[a-z], ?)?(.*)\}|(.))[ ,.]*$")
                .captures(found[1].rsplit_once('_').map(|(before, _)| &found[1][before.len()..])?)?;
            count = Some(format!("{}:{}", &first[1], plain(last.get(1).or(last.get(2))?.as_str())));
        }
        for name in regex!(r"[A-Za-z]+(?:_(?:\{[^{}]*\}|[A-Za-z0-9]))?").find_iter(&written) {
            fields.push((
                name.as_str().to_owned(),
                count.take_if(|_| name.as_str().contains(['i', 'j']) && name.as_str().contains('_')),
            ));
        }
    }
    let names: Vec<_> = fields.iter().map(|field| field.0.as_str()).collect();
    (!names.is_empty() && count.is_none()).then_some(())?;
    let (subject, words) = (names.join(", "), plain(given));
    if regex!(r"number of (?:the )?(?:test ?cases|tests|sets of input)").is_match(&content)
        && described.lines.is_empty()
        && described.count.is_none()
    {
        described.count = Some(subject);
        described.constraints.extend(constraints);
        return Some(());
    }
    if let Some(found) = regex!(r"((?:non-empty |binary )*)strings?\b").captures(&words) {
        let string = names.last()?;
        let (about, starts) = plain(about)
            .split_once("that starts with")
            .map_or((plain(about), None), |(about, start)| {
                (about.to_owned(), Some(start.to_owned()))
            });
        constraints.insert(
            0,
            format!(
                "{string} is a {}string {}",
                &found[1],
                about.trim_start_matches(',').trim()
            ),
        );
        constraints.extend(starts.map(|start| format!("{string} starts with{start}")));
    } else if !about.is_empty() {
        constraints.push(format!("{subject} {}", plain(about)));
    }
    let qualities = regex!(r"\b(?:distinct|different|odd|even|positive|non-negative|prime)\b")
        .find_iter(&words);
    constraints.extend(qualities.map(|quality| format!("{subject} are {}", quality.as_str())));
    // A gloss may promise more than the brackets do.
    for promise in regex!(r"\b(?:permutation|distinct|sorted|increasing|decreasing|guaranteed)\b")
        .find_iter(&plain(&format!("{given} {gloss}")))
    {
        match promise.as_str() {
            "permutation" if fields.iter().any(|field| field.1.is_some()) => {
                constraints.push(format!("{subject} is a permutation"))
            }
            "permutation" => {}
            "distinct" if words.contains("distinct") => {}
            _ => constraints.push(plain(&content)),
        }
    }

    let rows = regex!(r"\$([^$]+)\$ (?:following |subsequent )?lines")
        .captures(which)
        .map(|found| plain(&found[1]));
    let rows = rows.filter(|rows| Some(rows) != described.count.as_ref());
    let picture = |row: Option<&str>| {
        let field = |(name, run): &(String, Option<String>)| {
            let (base, sub) = name.split_once('_').unwrap_or((name, ""));
            let outer = row.map(|row| format!("{row},")).unwrap_or_default();
            match (
                run.as_ref()
                    .map(|run| run.split_once(':').unwrap_or(("1", run))),
                row,
            ) {
                (Some((first, last)), _) => format!(
                    "{base}_{{{outer}{first}}} ... {base}_{{{outer}{}}}",
                    last.replace("_i", &format!("_{}", row.unwrap_or("i")))
                ),
                (None, Some(row)) => format!(
                    "{base}_{{{}}}",
                    sub.trim_matches(['{', '}'])
                        .split_once(',')
                        .map_or(row.to_owned(), |(_, column)| format!("{row},{column}"))
                ),
                (None, None) => name.clone(),
            }
        };
        fields.iter().map(field).collect::<Vec<_>>().join(" ")
    };
    match &rows {
        Some(last) => {
            described
                .lines
                .extend([picture(Some("1")), "...".to_owned(), picture(Some(last))])
        }
        None => described.lines.push(picture(None)),
    }
    described.constraints.extend(constraints);
    Some(())
}
