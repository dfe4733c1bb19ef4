//! Constraints on how items stand to each other: distinct, a permutation, sorted.

use super::{group, places, require, subjects};
use crate::testgen::spec::formula::{expr, list};
use crate::testgen::spec::{Distinct, Expr, Kind, Op, Place, Rule, Spec, alphabet};
use crate::util::regex;

/// `A_{i+1}` for `A_i`.
fn successor(item: &Expr) -> Expr {
    item.map(&|part| (*part == Expr::Index(0)).then(|| Expr::Index(0).plus(1)))
}

pub fn distinct(spec: &mut Spec, text: &str) -> Option<()> {
    if let Some(found) = regex!(
        r"^(?:i != j implies )?\{ ?([^{}]+?) ?\} != \{[^{}]+\}(?: ?\(i != j\)| (?:if|for) i != j)?$"
    )
    .captures(text)
    {
        spec.distinct.push(Distinct {
            unordered: true,
            ..Distinct::of(list(spec, &found[1])?)
        });
        return Some(());
    }
    let phrase = regex!(
        r"(?x) ^ (?: (?<are>.+?)\s(?:are|is)\s(?:all\s|pairwise\s|mutually\s)*(?:distinct|different|unique)(?:\sfrom\s(?:each\sother|one\sanother))?
          | (?<has>.+?)\s(?:contains|consists\sof|has)\s(?:only\s|pairwise\s)*(?:distinct|unique)\s(?:integers|elements|values|words|strings|numbers)
          | Each\s(?<letters>character)\s(?:occurs|appears)\sat\smost\sonce\sin\s(?<once>.+)
          | Each\s(?:number|element|integer|value)\sin\s(?<twice>.+)\sappears\s(?:either\sonce\sor|at\smost)\stwice ) $"
    );
    if let Some(found) =
        regex!(r"^(?:It is not the case that all|Not all) (.+) are (?:equal|the same)$")
            .captures(text)
    {
        let item = expr(spec, &found[1]).filter(Expr::has_index)?;
        let next = successor(&item);
        return require(
            spec,
            None,
            &Expr::op(
                Op::Le,
                Expr::Num(1),
                Expr::Sum(Expr::op(Op::Ne, item, next).into()),
            ),
        );
    }
    let found = phrase.captures(text)?;
    let named = group(&found, &["are", "has", "once", "twice"])?;
    let tuple = regex!(r"(?i)^(?:(?:all|the|pairs|tuples|points|cells) )*\((.+)\)$")
        .captures(named)
        .and_then(|inside| list(spec, &inside[1]));
    let mut tuples = match tuple {
        Some(tuple) => vec![tuple],
        None => subjects(spec, named)?
            .into_iter()
            .map(|item| vec![item])
            .collect(),
    };
    let mut per_row = false;
    for item in tuples.iter_mut().flatten() {
        let place = item.place()?.clone();
        let (var, is_bare) = (&spec.vars[place.var], !named.contains(['[', '_']));
        if found.name("letters").is_some() {
            *item = spec.leaves(place);
        } else if is_bare
            && var.kind != Kind::Text
            && var.dims.len() == 2
            && !regex!(r"(?i)values|integers|numbers").is_match(named)
        {
            // "All points are distinct" is about the rows.
            *item = Expr::At(Place {
                var: place.var,
                subs: vec![Expr::Index(0)],
            });
        } else {
            per_row |= spec.layout.is_some()
                && place.subs.len() == 2
                && var.dims[1].length.as_ref().is_some_and(Expr::has_index);
        }
    }
    (tuples.len() > 1 || tuples[0].iter().any(Expr::has_index)).then_some(())?;
    spec.distinct.push(Distinct {
        tuples,
        times: if found.name("twice").is_some() { 2 } else { 1 },
        unordered: false,
        per_row,
    });
    Some(())
}

pub fn permutation(spec: &mut Spec, text: &str) -> Option<()> {
    let phrase = regex!(
        r"(?x) ^ \(? (?<lists>.+?) \)? \s (?: (?:is|are|forms?)\s(?:an?\s|both\s|each\s)?permutations?
              (?: \sof\s(?:the\s)?(?:integers\s|numbers\s)?(?:from\s|in\sthe\srange\s)? [(\[]? (?<first>[01]) (?:,[0-9,\s]*\.\.\.\s?,?|\sto|\sthrough|,)\s?(?<last>[^()\[\]]+?) [)\]]? | \sof\s(?<letters>[A-Za-z]{5,}) )?
            | contains?\seach\sof\s(?<first2>[01]),[0-9,\s]*\.\.\.\s?,\s?(?<last2>\S+)\sexactly\s(?<times2>once|twice) ) $
        | ^ Each\s(?:of|integer\sfrom)\s(?<first3>[01])(?:,[0-9,\s]*\.\.\.\s?,|\sthrough|\sto)\s?(?<last3>\S+)\s(?:appears|occurs)\sexactly\s(?<times3>once|twice|three\stimes)\sin\s(?<lists3>.+) $"
    );
    let found = phrase.captures(text)?;
    let times = ["once", "twice", "three times"]
        .iter()
        .position(|word| Some(*word) == group(&found, &["times2", "times3"]))
        .map_or(1, |at| at + 1);
    for place in places(spec, group(&found, &["lists", "lists3"])?)? {
        let items = spec.leaves(place);
        let (_, outer) = items.place()?.subs.split_last()?;
        let length = Expr::Len(Place {
            var: items.place()?.var,
            subs: outer.to_vec(),
        });
        let mut count = length.clone();
        if let Some(letters) = group(&found, &["letters"]) {
            (expr(spec, letters).is_none() && alphabet::codes(letters).len() == letters.len())
                .then_some(())?;
            spec.add(Expr::In(items.clone().into(), alphabet::codes(letters)));
            count = Expr::Num(letters.len() as i128);
        } else if let Some((first, last)) = group(&found, &["first", "first2", "first3"])
            .zip(group(&found, &["last", "last2", "last3"]))
        {
            let (first, last): (i128, _) = (first.parse().ok()?, expr(spec, last)?);
            spec.add(Expr::op(Op::Le, Expr::Num(first), items.clone()));
            spec.add(Expr::op(Op::Le, items.clone(), last.clone()));
            count = Expr::op(Op::Mul, last.plus(1 - first), Expr::Num(times as i128));
        } else {
            // With no range given, it is from 1 unless the other constraints allow 0.
            let first = i128::from(
                !spec
                    .rules
                    .iter()
                    .any(|rule| rule.holds == Expr::op(Op::Le, Expr::Num(0), items.clone())),
            );
            spec.add(Expr::op(Op::Le, Expr::Num(first), items.clone()));
            spec.add(Expr::op(
                Op::Le,
                items.clone(),
                length.clone().plus(first - 1),
            ));
        }
        if count != length {
            spec.add(Expr::op(Op::Eq, length, count));
        }
        spec.distinct.push(Distinct {
            times,
            per_row: !outer.is_empty(),
            ..Distinct::of(vec![items])
        });
    }
    Some(())
}

pub fn sorted(spec: &mut Spec, text: &str) -> Option<()> {
    let phrase = regex!(
        r"^(.+?) (?:is|are) (?:sorted in |given in |in )?(?:an? )?(strictly )?(non-?decreasing|non-?increasing|increasing|ascending|decreasing|descending)(?: order)?(?: (?:of|by) (.+))?$"
    );
    let found = phrase.captures(text)?;
    let weak = found[3].starts_with("non");
    let rising = regex!(r"increasing|ascending").is_match(&found[3]) != weak;
    for item in subjects(spec, found.get(4).unwrap_or(found.get(1)?).as_str())? {
        item.place()
            .filter(|place| spec.is_leaf(place) && item.has_index())?;
        let next = successor(&item);
        let (low, high) = if rising { (item, next) } else { (next, item) };
        // "Increasing" may or may not allow ties, so none are generated, and they are accepted.
        spec.rules.push(Rule {
            guard: None,
            holds: Expr::op(
                if weak { Op::Le } else { Op::Lt },
                low.clone(),
                high.clone(),
            ),
            is_hint: true,
        });
        spec.add(Expr::op(
            if found.get(2).is_some() {
                Op::Lt
            } else {
                Op::Le
            },
            low,
            high,
        ));
    }
    Some(())
}
