//! Reads one constraint. A sentence is understood in full, or not at all.

mod contents;
mod numbers;
mod order;

use regex::Captures;

pub use contents::described;
use contents::{count, description, position};
use numbers::{length, number};
use order::{distinct, permutation, sorted};

use super::format_block::QUERY_TYPE;
use super::formula::{condition, expr, joined, list};
use super::{Distinct, Expr, Op, Place, Rule, Spec, tex};
use crate::util::regex;

type Reader = fn(&mut Spec, &str) -> Option<()>;

const READERS: &[Reader] = &[
    nothing_new,
    total,
    formula,
    conditional,
    distinct,
    permutation,
    sorted,
    number,
    length,
    count,
    position,
    description,
    both,
];

/// The sentence without its lead-in and its full stop.
pub fn core(sentence: &str) -> String {
    let lead = regex!(
        r"(?ix) ^ (?: (?:the\s)?(?:input|test\s?cases|tests)\s(?:is|are)\sgenerated\s(?:such\sthat|so\sthat|in\sa\sway\sthat|such)
          | it(?:\sis|'s)\s(?:also\s)?guarr?anteed(?:\sthat)? | in\sother\swords, | note(?::|\sthat) | here, | additionally,
          | (?:for|in)\s(?:each|every|all)\s(?:query|queries|test\s?case), | additional\s(?:input\s)?constraints?(?:\son\sthe\sinput)? ) :? \s*"
    );
    let mut text = sentence.trim().trim_end_matches([';', ',']);
    while let Some(found) = lead.find(text) {
        text = &text[found.end()..];
    }
    // In "S consists of # and ." the last character is a value.
    let text = text
        .strip_suffix('.')
        .filter(|rest| !rest.ends_with(' '))
        .unwrap_or(text);
    let text = regex!(r"the ([a-z])-th character of ([A-Z])_([a-z]) is ")
        .replace_all(text, "${2}_{$3,$1} = ");
    tex::without_runs(&text)
}

pub fn read(spec: &mut Spec, sentence: &str) -> Option<()> {
    // Quantifying over every subscript is never weaker than over a stated range.
    let range = regex!(
        r"(?x) \.? ,? \s? (?: \( (?:[0-9]+\s?<=?\s?[a-z](?:,\s?[a-z]|\s?<=?\s?[a-z])*\s?<=?\s?[^,()<]+,?\s?|\s)+ \)
          | \( \s? [a-z]\s?=\s?[01],[^()]*\.\.\.[^()]* \) | \sfor\s(?:all\s|each\s|every\s)?[a-z]\s?=\s?[01],[^()]*\.\.\.,?\s?[^\s]+
          | \sfor\s(?:all\s|each\s|every\s|any\s)?[0-9]+(?:\s?<=?\s?[a-z])+\s?<=?\s?[^\s<]+(?:\s-\s1)?$ | \swhere\s[a-z]\slies\sin\sthe\srange\s\[[^\]]*\]
          | \((?:For\sa\sreal|\|[A-Z]\|\s(?:is|denotes)\sthe\slength)[^()]*(?:\([^()]*\)[^()]*)*\) )
        | ^For\s(?:all|each|every)\s(?:[a-z](?:,\s[a-z])?\b(?:\s\([^()]*\)|\s?=\s?[01],[^()]*\.\.\.,?\s?[^\s,]+)?,?|integer\s[01]\s<=\s[a-z]\s<=\s[^\s,]+,)\s"
    );
    let bare = range.replace_all(sentence, "");
    let understood = [&*bare, sentence]
        .iter()
        .find_map(|text| first_reading(spec, READERS, text.trim()));
    understood.map(|changed| *spec = changed)
}

/// Each reader works on a copy, because one that fails halfway may have changed it.
fn first_reading(spec: &Spec, readers: &[Reader], text: &str) -> Option<Spec> {
    readers.iter().find_map(|reader| {
        let mut changed = spec.clone();
        reader(&mut changed, text).map(|()| changed)
    })
}

fn group<'a>(found: &Captures<'a>, names: &[&str]) -> Option<&'a str> {
    names
        .iter()
        .find_map(|name| found.name(name))
        .map(|text| text.as_str())
}

/// What a sentence is about, past words such as "each of" and "all elements in".
pub fn subjects(spec: &Spec, text: &str) -> Option<Vec<Expr>> {
    let lead = regex!(
        r"(?ix) ^ (?: (?:each|every|all|both|the|given|of|in|strings?|characters?|elements?|values?|integers?|numbers?|entries|letters?|pairs?|array|sequence) \s )*"
    );
    let whole =
        list(spec, text).filter(|items| !items.iter().any(|item| matches!(item, Expr::Index(_))));
    let items = whole.or_else(|| list(spec, &lead.replace(text, "")))?;
    let of_characters = regex!(r"(?i)\b(?:characters?|letters?) (?:of|in)\b").is_match(text);
    Some(
        items
            .into_iter()
            .map(|item| {
                if let (Expr::At(place), true) = (&item, of_characters) {
                    spec.leaves(place.clone())
                } else {
                    item
                }
            })
            .collect(),
    )
}

pub fn places(spec: &Spec, text: &str) -> Option<Vec<Place>> {
    subjects(spec, text)?
        .into_iter()
        .map(|item| {
            if let Expr::At(place) = item {
                Some(place)
            } else {
                None
            }
        })
        .collect()
}

fn nothing_new(_: &mut Spec, text: &str) -> Option<()> {
    let harmless = regex!(
        r"(?ix) ^ (?:for\sall\s[a-z]\sthat)? :? $ | ^ follow[-\s]?up\b | ^ note:?\sthis\s(?:question|problem)\sis\sthe\ssame
        | ^ (?: (?:all|the|every|each|given|input|inputs|values?|numbers?|numeric|numerical|in|of|other) \s )+ (?:are|is) \s (?:all\s|an\s)? integers? (?:,?\sexcept\b.*)? $
        | ^ there\s(?:may|can|might)\sbe\s(?:multiple|repeated|duplicate|parallel)\s(?:edges|roads)(?:\sbetween\s[a-z\s]+)? $
        | ^ the\ssame\spair\sof\s[a-z]+\s(?:can|may)\sbe\s | ^ there\s(?:are|is)\sno\s(?:additional\s)?(?:constraints?|limits?|bounds?)\son\b"
    );
    harmless.is_match(text).then_some(())
}

/// Adds a condition, one comparison to a rule.
fn require(spec: &mut Spec, guard: Option<&Expr>, holds: &Expr) -> Option<()> {
    for part in holds.split(Op::And) {
        if let Some(distinct) = as_distinct(part).filter(|_| {
            guard.is_none_or(|guard| guard.parts(true).iter().all(|part| part.place().is_none()))
        }) {
            spec.distinct.push(distinct);
        } else if *part != Expr::Num(1) {
            let rule = Rule {
                guard: guard.cloned(),
                holds: part.clone(),
                is_hint: false,
            };
            let parts: Vec<_> = rule
                .exprs()
                .iter()
                .flat_map(|expr| expr.parts(false))
                .collect();
            let subscripts: Vec<_> = parts
                .iter()
                .filter_map(|part| part.place())
                .flat_map(|place| &place.subs)
                .filter_map(Expr::shifted_index)
                .collect();
            let is_bound = |part: &&Expr| !matches!(part, Expr::Index(index) if !subscripts.iter().any(|sub| sub.0 == *index));
            parts.iter().all(is_bound).then_some(())?;
            spec.rules.push(rule);
        }
    }
    Some(())
}

/// `(X_i, Y_i) != (X_j, Y_j)`, or the same with the right side swapped.
fn as_distinct(holds: &Expr) -> Option<Distinct> {
    let sides = |part: &Expr| {
        if let Expr::Op(Op::Ne, left, right) = part {
            Some(((**left).clone(), (**right).clone()))
        } else {
            None
        }
    };
    let (left, right): (Vec<_>, Vec<_>) = holds
        .split(Op::Or)
        .into_iter()
        .map(sides)
        .collect::<Option<_>>()?;
    let (one, other) = (&left[0].place()?.subs, &right[0].place()?.subs);
    let (depth, (from, to)) = one
        .iter()
        .zip(other)
        .enumerate()
        .find(|(_, (a, b))| a != b)?;
    matches!((from, to), (Expr::Index(_), Expr::Index(_))).then_some(())?;
    let renamed = |side: &[Expr], index: &Expr| {
        side.iter()
            .map(|item| item.map(&|part| (part == index).then_some(Expr::Index(depth))))
            .collect::<Vec<_>>()
    };
    (one[depth + 1..].iter().all(|sub| !sub.has_index())).then_some(())?;
    let (left, mut right) = (renamed(&left, from), renamed(&right, to));
    let unordered = left != right;
    right.reverse();
    (!unordered || left == right).then(|| Distinct {
        unordered,
        per_row: depth > 0,
        ..Distinct::of(left)
    })
}

fn formula(spec: &mut Spec, text: &str) -> Option<()> {
    let denied = regex!(r"^(.+) does not hold$|^It is not the case that (.+)$").captures(text);
    let holds = condition(
        spec,
        denied
            .as_ref()
            .and_then(|found| found.get(1).or(found.get(2)))
            .map_or(text, |inner| inner.as_str()),
    )?;
    require(
        spec,
        None,
        &if denied.is_some() {
            Expr::op(Op::Eq, holds, Expr::Num(0))
        } else {
            holds
        },
    )
}

/// The numbers in "the first and second types" or "type 1 and 2".
fn query_types(text: &str) -> Option<Vec<i128>> {
    let phrase = regex!(
        r"(?i)^(?:(?:a|the|each|every|all|any|query|queries|of|types?|kinds?|and|or|first|second|third|fourth|[1-9])(?:,? |-|$))+$"
    );
    let number = |word: &str| {
        ["first", "second", "third", "fourth"]
            .iter()
            .position(|name| *name == word)
            .map(|at| at as i128 + 1)
            .or(word.parse().ok())
    };
    Some(
        text.split([' ', ',', '-'])
            .filter_map(number)
            .collect::<Vec<_>>(),
    )
    .filter(|types| phrase.is_match(text) && !types.is_empty())
}

fn conditional(spec: &mut Spec, text: &str) -> Option<()> {
    let shapes = [
        regex!(
            r"^(?:If|When|For|In|(?:that|such that|where)) (?<guard>.+?),(?: then)? (?<holds>.+)$"
        ),
        regex!(
            r"^(?:If|For|In) (?<guard>.+(?:types?|query|queries|[0-9])),(?: then)? (?<holds>.+)$"
        ),
        regex!(r"^(?<guard>.+?)(?: implies|:) (?<holds>.+)$"),
        regex!(
            r"^(?<holds>.+?),? (?:if|when|for (?:all|each|every|any)(?: [a-z] such that)?|for|in) (?<guard>.+)$"
        ),
        regex!(r"^(?<holds>.+?) ?\((?<guard>[^()]+)\)$"),
    ];
    let (guard, holds) = shapes
        .iter()
        .filter_map(|shape| shape.captures(text))
        .find_map(|found| {
            let by_type = || {
                Some(Expr::In(
                    expr(spec, QUERY_TYPE)?.into(),
                    query_types(&found["guard"])?,
                ))
            };
            let guard = by_type().or_else(|| condition(spec, &found["guard"]))?;
            let mut inner = Spec {
                rules: Vec::new(),
                distinct: Vec::new(),
                ..spec.clone()
            };
            match condition(spec, &found["holds"]) {
                Some(holds) => Some((guard, holds)),
                None => {
                    // Anything but plain rules holds with no guard, which is never weaker.
                    read(&mut inner, &found["holds"]).filter(|()| {
                        inner.distinct.is_empty()
                            && inner.rules.iter().all(|rule| rule.guard.is_none())
                    })?;
                    spec.vars = inner.vars;
                    Some((
                        guard,
                        joined(Op::And, inner.rules.into_iter().map(|rule| rule.holds))
                            .unwrap_or(Expr::Num(1)),
                    ))
                }
            }
        })?;
    require(spec, Some(&guard), &holds)
}

fn total(spec: &mut Spec, text: &str) -> Option<()> {
    let sum = regex!(
        r"(?ix) ^ (?:the\s)? (?: (?:total\s)?sum\sof\s(?:all\s|the\s|values\s(?:of\s)?|elements\s(?:of|in)\s)*(?<lengths>lengths\sof\s)? | (?<total>total\slength\sof\s) ) (?<term>.+?)
          (?<cases>\s(?:over|across|for|in|among)\s(?:all|the)\s(?:the\s|[a-z]\s)?(?:test\s?)?cases(?:\sin\s(?:a\ssingle|each|an|one|a)\s(?:input|test)(?:\sfile)?)?)?
          \s(?:does\snot\sexceed|doesn't\sexceed|will\snot\sexceed|is\sat\smost|is\s(?:less|smaller)\sthan\sor\sequal(?:\sto)?|is\snot\s(?:greater|more)\sthan|<=)\s(?<most>.+?)(?:\s\(i\.e\..*\))? $"
    );
    let found = sum.captures(text)?;
    let mut term = subjects(spec, &found["term"])
        .filter(|terms| terms.len() == 1)?
        .pop()?;
    if group(&found, &["lengths", "total"]).is_some() {
        term = Expr::Len(term.place().filter(|place| !spec.is_leaf(place))?.clone());
    }
    let (most, is_list) = (expr(spec, &found["most"])?, term.has_index());
    let quantity = if is_list {
        Expr::Sum(term.into())
    } else {
        term
    };
    if found.name("cases").is_some() || !is_list {
        let Expr::Num(most) = most else { return None };
        spec.cases.as_mut()?.totals.push((quantity.clone(), most));
    }
    require(spec, None, &Expr::op(Op::Le, quantity, most))
}

/// Two constraints in one sentence.
fn both(spec: &mut Spec, text: &str) -> Option<()> {
    let understood = regex!(r",? and |; |, ")
        .find_iter(text)
        .take(8)
        .find_map(|joint| {
            let (left, right) = (&text[..joint.start()], &text[joint.end()..]);
            let mut changed = first_reading(spec, &READERS[..READERS.len() - 1], left)?;
            read(&mut changed, right).map(|()| changed)
        });
    understood.map(|changed| *spec = changed)
}
