//! Constraints on what a string or a list is made of.

use super::{formula, group, places, query_types};
use crate::testgen::spec::format_block::QUERY_TYPE;
use crate::testgen::spec::formula::{condition, expr, index};
use crate::testgen::spec::{Expr, Kind, Op, Place, Rule, Spec, alphabet};
use crate::util::regex;

/// How often something occurs: "S contains at least one 1", "exactly one (i, j) satisfies A_{i,j} = S".
pub fn count(spec: &mut Spec, text: &str) -> Option<()> {
    if let Some(found) = regex!(r"^(?:Each of )?(.+) (?:exists|appears|occurs) (exactly|at least|at most) once in ([A-Za-z]+)(?:_\{[a-z], ?[a-z]\})?$").captures(text) {
        return alphabet::members(&found[1])?.iter().try_for_each(|member| count(spec, &format!("{} contains {} one {member}", &found[3], &found[2])));
    }
    let text = regex!(r"^[Tt]here (?:exists|is) (?:an? |some )?([a-z]) ")
        .replace(text, "There is at least one $1 ");
    let text = regex!(r"^[Tt]here is (at least one|exactly one) (.+) in ([^ ]+)$")
        .replace(&text, "$3 contains $1 $2");
    let amount = regex!(
        r"(?i)^(?<before>.*?)\b(?<how>at least|at most|exactly) (?<count>one|two|three|[0-9]+|[A-Z]) (?<after>.+)$"
    );
    if let Some(found) = regex!(r"^(.+) contains (?:all of|(one) [^ ],) ").captures(&text) {
        let members = alphabet::members(&text[found.get(1)?.end()..].replace(" contains ", " "))?;
        let how = if found.get(2).is_some() {
            "exactly"
        } else {
            "at least"
        };
        return members.iter().try_for_each(|member| {
            count(spec, &format!("{} contains {how} one {member}", &found[1]))
        });
    }
    let found = amount.captures(&text)?;
    let word = ["one", "two", "three"]
        .iter()
        .position(|word| *word == &found["count"]);
    let wanted = word
        .map(|at| Expr::Num(at as i128 + 1))
        .or_else(|| expr(spec, &found["count"]))?;
    let (before, after) = (found["before"].trim(), &found["after"]);
    let mut counted = Vec::new();
    if let Some(owner) = regex!(r"^(.+?) (?:each )?(?:contains?|has|have)$").captures(before) {
        let value = regex!(r#"^(?:occurrences? of |character |letter )?['"]?([^ ])['"]?s?$"#)
            .captures(after)?[1]
            .to_owned();
        for place in places(spec, &owner[1])? {
            let code = if spec.vars[place.var].kind == Kind::Text {
                alphabet::codes(&value)[0]
            } else {
                value.parse().ok()?
            };
            // The guard is always true. It binds the row, so that each string is counted apart.
            let row = (!spec.is_leaf(&place) && owner[1].contains(['_', '[']))
                .then(|| Expr::op(Op::Le, Expr::Num(0), Expr::Len(place.clone())));
            counted.push((row, Expr::op(Op::Eq, spec.leaves(place), Expr::Num(code))));
        }
    } else {
        regex!(r"^(?:[Tt]here (?:is|are|exists?))?$")
            .is_match(before)
            .then_some(())?;
        let such = regex!(
            r"^(?:(?:pairs?|index|indices|elements?|integers?|cells?) )?([a-z]|\([a-z], ?[a-z]\)) (?:such that|where|with|satisf(?:y|ies|ying)) (.+)$"
        );
        let by_subscripts = || {
            let found = such.captures(after)?;
            let (named, holds) = (
                found[1]
                    .split(|c: char| !c.is_alphabetic())
                    .filter_map(index)
                    .collect::<Vec<_>>(),
                condition(spec, &found[2])?,
            );
            // Any other subscript would be quantified outside the count.
            holds
                .parts(true)
                .into_iter()
                .all(|part| !matches!(part, Expr::Index(_)) || named.contains(part))
                .then_some(holds)
        };
        let by_type = || {
            Some(Expr::In(
                expr(spec, QUERY_TYPE)?.into(),
                query_types(after)?,
            ))
        };
        counted.push((None, by_type().or_else(by_subscripts)?));
    }
    for (guard, condition) in counted {
        let (found_count, wanted) = (Expr::Sum(condition.into()), wanted.clone());
        let holds = match &*found["how"].to_lowercase() {
            "at least" => Expr::op(Op::Le, wanted, found_count),
            "at most" => Expr::op(Op::Le, found_count, wanted),
            _ => Expr::op(Op::Eq, found_count, wanted),
        };
        spec.rules.push(Rule {
            guard,
            holds,
            is_hint: false,
        });
    }
    Some(())
}

/// What a string starts or ends with.
pub fn position(spec: &mut Spec, text: &str) -> Option<()> {
    let phrase = regex!(
        r#"(?x) ^ (?: (?<number>.+?)\s(?:(?:does|do)\s?n(?:ot|'t)\s(?:have|contain)(?:\sany)?|(?:has|have|contains?)\sno)\sleading\szero(?:e?s)?
          | The\s(?<which>first|last)\scharacter\sof\s(?<of>.+?)\sis\s(?<not>not\s)?(?<class>.+)
          | (?<string>.+?)\s(?<never>does\snot\s)?(?<side>start|begin|end)s?\swith\s['"]?(?<part>[^\s'"]+)['"]? ) $"#
    );
    let found = phrase.captures(text)?;
    let (at_end, denied) = (
        matches!(group(&found, &["which", "side"]), Some("last" | "end")),
        group(&found, &["number", "not", "never"]).is_some(),
    );
    let sets: Vec<_> = match (group(&found, &["part"]), group(&found, &["class"])) {
        (Some(part), _) => part
            .chars()
            .map(|c| alphabet::codes(&c.to_string()))
            .collect(),
        (_, class) => vec![alphabet::codes(
            &alphabet::members(class.unwrap_or("0"))?.concat(),
        )],
    };
    for place in places(spec, group(&found, &["number", "of", "string"])?)? {
        let var = &spec.vars[place.var];
        (var.kind == Kind::Text
            && place.subs.len() + 1 == var.dims.len()
            && (!denied || sets.len() == 1))
            .then_some(())?;
        let first = var.dims.last()?.first;
        let start = if at_end {
            Expr::Len(place.clone()).plus(first - sets.len() as i128)
        } else {
            Expr::Num(first)
        };
        spec.add(Expr::op(
            Op::Le,
            Expr::Num(sets.len() as i128),
            Expr::Len(place.clone()),
        ));
        for (offset, set) in sets.iter().enumerate() {
            let character = Expr::At(Place {
                var: place.var,
                subs: [&place.subs[..], &[start.clone().plus(offset as i128)]].concat(),
            });
            let is_in = Expr::In(character.into(), set.clone());
            spec.add(if denied {
                Expr::op(Op::Eq, is_in, Expr::Num(0))
            } else {
                is_in
            });
        }
    }
    Some(())
}

/// A sentence's subject, and what it says that the subject is made of.
pub fn described(text: &str) -> Option<(&str, &str, bool)> {
    let found = regex!(
        r"^(.+?) (?:only |each |all |both )?(is|are|consists?|contains?|will be|can be) (.+)$"
    )
    .captures(text)?;
    Some((
        found.get(1)?.as_str(),
        found.get(3)?.as_str(),
        !found[2].starts_with("con"),
    ))
}

pub fn description(spec: &mut Spec, text: &str) -> Option<()> {
    if let Some(found) = regex!(r"^([^ ]+) ?= ?([^ ]+ or [^ =]+)$").captures(text) {
        return alphabet::describe(spec, &places(spec, &found[1])?, &found[2], true);
    }
    if let Some(found) = regex!(r"^([^ ]+(?: [^ ]+\})?) is not ([^ ])$").captures(text) {
        return formula(spec, &format!("{} != {}", &found[1], &found[2]));
    }
    let (subject, description, whole) = described(text)?;
    if let Some(found) =
        regex!(r"^(.+) and ((?:exactly|at least|at most) [a-z0-9]+ (.+))$").captures(description)
    {
        alphabet::describe(
            spec,
            &places(spec, subject)?,
            &format!("{} and {}", &found[1], &found[3]),
            whole,
        )?;
        return count(spec, &format!("{subject} contains {}", &found[2]));
    }
    // "S contains A and B" may mean that both occur, and "S contains one A" is a count.
    let is_vague =
        regex!(r" contains? ").is_match(text) && (!text.contains("only") || text.contains(" one "));
    alphabet::describe(
        spec,
        &places(spec, subject).filter(|_| !is_vague)?,
        description,
        whole,
    )
}
