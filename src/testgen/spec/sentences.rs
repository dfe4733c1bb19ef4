//! Reads one constraint. A sentence is understood in full, or not at all.

use regex::Captures;

use super::format_block::QUERY_TYPE;
use super::formula::{condition, expr, index, joined, list};
use super::{Distinct, Expr, Kind, Op, Place, Rule, Spec, alphabet, tex};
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
    let text = text.strip_suffix('.').filter(|rest| !rest.ends_with(' ')).unwrap_or(text);
    let text = regex!(r"the ([a-z])-th character of ([A-Z])_([a-z]) is ").replace_all(text, "${2}_{$3,$1} = ");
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
    let attempt = |text: &str, reader: &Reader| {
        let mut changed = spec.clone();
        reader(&mut changed, text.trim()).map(|()| changed)
    };
    let understood = [&*bare, sentence].iter().find_map(|text| READERS.iter().find_map(|reader| attempt(text, reader)));
    understood.map(|changed| *spec = changed)
}

fn group<'a>(found: &Captures<'a>, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| found.name(name)).map(|text| text.as_str())
}

/// What a sentence is about, past words such as "each of" and "all elements in".
pub fn subjects(spec: &Spec, text: &str) -> Option<Vec<Expr>> {
    let lead = regex!(
        r"(?ix) ^ (?: (?:each|every|all|both|the|given|of|in|strings?|characters?|elements?|values?|integers?|numbers?|entries|letters?|pairs?|array|sequence) \s )*"
    );
    let whole = list(spec, text).filter(|items| !items.iter().any(|item| matches!(item, Expr::Index(_))));
    let items = whole.or_else(|| list(spec, &lead.replace(text, "")))?;
    let of_characters = regex!(r"(?i)\b(?:characters?|letters?) (?:of|in)\b").is_match(text);
    Some(
        items
            .into_iter()
            .map(
                |item| {
                    if let (Expr::At(place), true) = (&item, of_characters) { spec.leaves(place.clone()) } else { item }
                },
            )
            .collect(),
    )
}

pub fn places(spec: &Spec, text: &str) -> Option<Vec<Place>> {
    subjects(spec, text)?.into_iter().map(|item| if let Expr::At(place) = item { Some(place) } else { None }).collect()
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
        if let Some(distinct) = as_distinct(part)
            .filter(|_| guard.is_none_or(|guard| guard.parts(true).iter().all(|part| part.place().is_none())))
        {
            spec.distinct.push(distinct);
        } else if *part != Expr::Num(1) {
            let rule = Rule { guard: guard.cloned(), holds: part.clone(), is_hint: false };
            let parts: Vec<_> = rule.exprs().iter().flat_map(|expr| expr.parts(false)).collect();
            let subscripts: Vec<_> = parts
                .iter()
                .filter_map(|part| part.place())
                .flat_map(|place| &place.subs)
                .filter_map(Expr::shifted_index)
                .collect();
            let is_bound =
                |part: &&Expr| !matches!(part, Expr::Index(index) if !subscripts.iter().any(|sub| sub.0 == *index));
            parts.iter().all(is_bound).then_some(())?;
            spec.rules.push(rule);
        }
    }
    Some(())
}

/// `(X_i, Y_i) != (X_j, Y_j)`, or the same with the right side swapped.
fn as_distinct(holds: &Expr) -> Option<Distinct> {
    let sides = |part: &Expr| {
        if let Expr::Op(Op::Ne, left, right) = part { Some(((**left).clone(), (**right).clone())) } else { None }
    };
    let (left, right): (Vec<_>, Vec<_>) = holds.split(Op::Or).into_iter().map(sides).collect::<Option<_>>()?;
    let (one, other) = (&left[0].place()?.subs, &right[0].place()?.subs);
    let (depth, (from, to)) = one.iter().zip(other).enumerate().find(|(_, (a, b))| a != b)?;
    matches!((from, to), (Expr::Index(_), Expr::Index(_))).then_some(())?;
    let renamed = |side: &[Expr], index: &Expr| {
        side.iter().map(|item| item.map(&|part| (part == index).then_some(Expr::Index(depth)))).collect::<Vec<_>>()
    };
    (one[depth + 1..].iter().all(|sub| !sub.has_index())).then_some(())?;
    let (left, mut right) = (renamed(&left, from), renamed(&right, to));
    let unordered = left != right;
    right.reverse();
    (!unordered || left == right).then(|| Distinct { unordered, per_row: depth > 0, ..Distinct::of(left) })
}

fn formula(spec: &mut Spec, text: &str) -> Option<()> {
    let denied = regex!(r"^(.+) does not hold$|^It is not the case that (.+)$").captures(text);
    let holds = condition(
        spec,
        denied.as_ref().and_then(|found| found.get(1).or(found.get(2))).map_or(text, |inner| inner.as_str()),
    )?;
    require(spec, None, &if denied.is_some() { Expr::op(Op::Eq, holds, Expr::Num(0)) } else { holds })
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
    Some(text.split([' ', ',', '-']).filter_map(number).collect::<Vec<_>>())
        .filter(|types| phrase.is_match(text) && !types.is_empty())
}

fn conditional(spec: &mut Spec, text: &str) -> Option<()> {
    let shapes = [
        regex!(r"^(?:If|When|For|In|(?:that|such that|where)) (?<guard>.+?),(?: then)? (?<holds>.+)$"),
        regex!(r"^(?:If|For|In) (?<guard>.+(?:types?|query|queries|[0-9])),(?: then)? (?<holds>.+)$"),
        regex!(r"^(?<guard>.+?)(?: implies|:) (?<holds>.+)$"),
        regex!(r"^(?<holds>.+?),? (?:if|when|for (?:all|each|every|any)(?: [a-z] such that)?|for|in) (?<guard>.+)$"),
        regex!(r"^(?<holds>.+?) ?\((?<guard>[^()]+)\)$"),
    ];
    let (guard, holds) = shapes.iter().filter_map(|shape| shape.captures(text)).find_map(|found| {
        let by_type = || Some(Expr::In(expr(spec, QUERY_TYPE)?.into(), query_types(&found["guard"])?));
        let guard = by_type().or_else(|| condition(spec, &found["guard"]))?;
        let mut inner = Spec { rules: Vec::new(), distinct: Vec::new(), ..spec.clone() };
        match condition(spec, &found["holds"]) {
            Some(holds) => Some((guard, holds)),
            None => {
                // Anything but plain rules holds with no guard, which is never weaker.
                read(&mut inner, &found["holds"])
                    .filter(|()| inner.distinct.is_empty() && inner.rules.iter().all(|rule| rule.guard.is_none()))?;
                spec.vars = inner.vars;
                Some((guard, joined(Op::And, inner.rules.into_iter().map(|rule| rule.holds)).unwrap_or(Expr::Num(1))))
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
    let mut term = subjects(spec, &found["term"]).filter(|terms| terms.len() == 1)?.pop()?;
    if group(&found, &["lengths", "total"]).is_some() {
        term = Expr::Len(term.place().filter(|place| !spec.is_leaf(place))?.clone());
    }
    let (most, is_list) = (expr(spec, &found["most"])?, term.has_index());
    let quantity = if is_list { Expr::Sum(term.into()) } else { term };
    if found.name("cases").is_some() || !is_list {
        let Expr::Num(most) = most else { return None };
        spec.cases.as_mut()?.totals.push((quantity.clone(), most));
    }
    require(spec, None, &Expr::op(Op::Le, quantity, most))
}

fn distinct(spec: &mut Spec, text: &str) -> Option<()> {
    if let Some(found) =
        regex!(r"^(?:i != j implies )?\{ ?([^{}]+?) ?\} != \{[^{}]+\}(?: ?\(i != j\)| (?:if|for) i != j)?$")
            .captures(text)
    {
        spec.distinct.push(Distinct { unordered: true, ..Distinct::of(list(spec, &found[1])?) });
        return Some(());
    }
    let phrase = regex!(
        r"(?x) ^ (?: (?<are>.+?)\s(?:are|is)\s(?:all\s|pairwise\s|mutually\s)*(?:distinct|different|unique)(?:\sfrom\s(?:each\sother|one\sanother))?
          | (?<has>.+?)\s(?:contains|consists\sof|has)\s(?:only\s|pairwise\s)*(?:distinct|unique)\s(?:integers|elements|values|words|strings|numbers)
          | Each\s(?<letters>character)\s(?:occurs|appears)\sat\smost\sonce\sin\s(?<once>.+)
          | Each\s(?:number|element|integer|value)\sin\s(?<twice>.+)\sappears\s(?:either\sonce\sor|at\smost)\stwice ) $"
    );
    if let Some(found) = regex!(r"^(?:It is not the case that all|Not all) (.+) are (?:equal|the same)$").captures(text)
    {
        let item = expr(spec, &found[1]).filter(Expr::has_index)?;
        let next = item.map(&|part| (*part == Expr::Index(0)).then(|| Expr::Index(0).plus(1)));
        return require(spec, None, &Expr::op(Op::Le, Expr::Num(1), Expr::Sum(Expr::op(Op::Ne, item, next).into())));
    }
    let found = phrase.captures(text)?;
    let named = group(&found, &["are", "has", "once", "twice"])?;
    let tuple = regex!(r"(?i)^(?:(?:all|the|pairs|tuples|points|cells) )*\((.+)\)$")
        .captures(named)
        .and_then(|inside| list(spec, &inside[1]));
    let mut tuples = match tuple {
        Some(tuple) => vec![tuple],
        None => subjects(spec, named)?.into_iter().map(|item| vec![item]).collect(),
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
            *item = Expr::At(Place { var: place.var, subs: vec![Expr::Index(0)] });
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

fn permutation(spec: &mut Spec, text: &str) -> Option<()> {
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
        let length = Expr::Len(Place { var: items.place()?.var, subs: outer.to_vec() });
        let mut count = length.clone();
        if let Some(letters) = group(&found, &["letters"]) {
            (expr(spec, letters).is_none() && alphabet::codes(letters).len() == letters.len()).then_some(())?;
            spec.add(Expr::In(items.clone().into(), alphabet::codes(letters)));
            count = Expr::Num(letters.len() as i128);
        } else if let Some((first, last)) =
            group(&found, &["first", "first2", "first3"]).zip(group(&found, &["last", "last2", "last3"]))
        {
            let (first, last): (i128, _) = (first.parse().ok()?, expr(spec, last)?);
            spec.add(Expr::op(Op::Le, Expr::Num(first), items.clone()));
            spec.add(Expr::op(Op::Le, items.clone(), last.clone()));
            count = Expr::op(Op::Mul, last.plus(1 - first), Expr::Num(times as i128));
        } else {
            // With no range given, it is from 1 unless the other constraints allow 0.
            let first =
                i128::from(!spec.rules.iter().any(|rule| rule.holds == Expr::op(Op::Le, Expr::Num(0), items.clone())));
            spec.add(Expr::op(Op::Le, Expr::Num(first), items.clone()));
            spec.add(Expr::op(Op::Le, items.clone(), length.clone().plus(first - 1)));
        }
        if count != length {
            spec.add(Expr::op(Op::Eq, length, count));
        }
        spec.distinct.push(Distinct { times, per_row: !outer.is_empty(), ..Distinct::of(vec![items]) });
    }
    Some(())
}

fn sorted(spec: &mut Spec, text: &str) -> Option<()> {
    let phrase = regex!(
        r"^(.+?) (?:is|are) (?:sorted in |given in |in )?(?:an? )?(strictly )?(non-?decreasing|non-?increasing|increasing|ascending|decreasing|descending)(?: order)?(?: (?:of|by) (.+))?$"
    );
    let found = phrase.captures(text)?;
    let weak = found[3].starts_with("non");
    let rising = regex!(r"increasing|ascending").is_match(&found[3]) != weak;
    for item in subjects(spec, found.get(4).unwrap_or(found.get(1)?).as_str())? {
        item.place().filter(|place| spec.is_leaf(place) && item.has_index())?;
        let next = item.map(&|part| (*part == Expr::Index(0)).then(|| Expr::Index(0).plus(1)));
        let (low, high) = if rising { (item, next) } else { (next, item) };
        // "Increasing" may or may not allow ties, so none are generated, and they are accepted.
        spec.rules.push(Rule {
            guard: None,
            holds: Expr::op(if weak { Op::Le } else { Op::Lt }, low.clone(), high.clone()),
            is_hint: true,
        });
        spec.add(Expr::op(if found.get(2).is_some() { Op::Lt } else { Op::Le }, low, high));
    }
    Some(())
}

/// What a phrase such as "an odd integer between 1 and 99" says of a number.
fn qualities(spec: &Spec, item: &Expr, phrase: &str) -> Option<Expr> {
    let shape = regex!(
        r"(?x) ^ (?:all\s|both\s|each\s|an?\s)? (?<kinds>(?:(?:positive|non-negative|nonnegative|odd|even|prime|integers?|numbers?)(?:\s|$))*)
          (?: (?:between|from)\s(?<low>.+?)\s(?:and|to|through)\s(?<high>.+?)(?:,?\s\(?inclusive\)?)? | in\sthe\srange\s\[(?<pair>.+)\]
            | (?:not\sgreater\sthan|not\sexceeding|at\smost|less\sthan\sor\sequal\sto)\s(?<most>.+) | (?:at\sleast|not\sless\sthan|greater\sthan\sor\sequal\sto)\s(?<least>.+)
            | (?:satisfying|such\sthat|with)\s(?<formula>.+) | (?:multiples?\sof|divisible\sby)\s(?<factor>.+) | (?:not\sequal\sto|not)\s(?<other>.+) | (?<value>-?[0-9]+) )? $"
    );
    let found = shape.captures(phrase)?;
    let (mut all, item) = (vec![Expr::Num(1)], || item.clone());
    for kind in found["kinds"].split_whitespace() {
        all.extend(match kind {
            "positive" => Some(Expr::op(Op::Le, Expr::Num(1), item())),
            "non-negative" | "nonnegative" => Some(Expr::op(Op::Le, Expr::Num(0), item())),
            "odd" | "even" => Some(item().is_even(kind == "even")),
            "prime" => Some(Expr::Prime(item().into())),
            _ => None,
        });
    }
    let pair = group(&found, &["pair"]).and_then(|pair| pair.split_once(','));
    (pair.is_some() == found.name("pair").is_some()).then_some(())?;
    let bound = |text: Option<&str>| text.map_or(Some(None), |text| expr(spec, text).map(Some));
    all.extend(
        bound(group(&found, &["low", "least"]).or(pair.map(|pair| pair.0)))?.map(|low| Expr::op(Op::Le, low, item())),
    );
    all.extend(
        bound(group(&found, &["high", "most"]).or(pair.map(|pair| pair.1)))?.map(|high| Expr::op(Op::Le, item(), high)),
    );
    all.extend(
        bound(group(&found, &["factor"]))?
            .map(|factor| Expr::op(Op::Eq, Expr::op(Op::Mod, item(), factor), Expr::Num(0))),
    );
    all.extend(bound(group(&found, &["other"]))?.map(|other| Expr::op(Op::Ne, item(), other)));
    all.extend(bound(group(&found, &["value"]))?.map(|value| Expr::op(Op::Eq, item(), value)));
    if let Some(formula) = group(&found, &["formula"]) {
        all.push(condition(spec, formula)?);
    }
    joined(Op::And, all)
}

fn number(spec: &mut Spec, text: &str) -> Option<()> {
    if let Some(found) = regex!(r"^(.+) divides (.+)$").captures(text) {
        return number(spec, &format!("{} is divisible by {}", &found[2], &found[1]));
    }
    let found =
        regex!(r"^(.+?) (?:is|are) ((?:different|distinct) )?(?:either )?(?:(-?[0-9]+) or )?(.+)$").captures(text)?;
    // The number of test cases is no variable of a case.
    let count = spec.cases.as_ref().map(|cases| cases.name.as_str());
    let named: Vec<_> = regex!(r",? and |, ?").split(&found[1]).filter(|name| Some(*name) != count).collect();
    let plain = regex!(r"^(?:all |an )?integers?$").is_match(&found[4]) && found.get(2).is_none();
    let items = match subjects(spec, &found[1]) {
        None if plain => return named.iter().all(|name| !name.contains(' ')).then_some(()),
        items => items?,
    };
    for item in &items {
        let is_text =
            matches!(item, Expr::At(place) if spec.vars[place.var].kind == Kind::Text || !spec.is_leaf(place));
        let holds = qualities(spec, item, &found[4]).filter(|_| !is_text)?;
        let special = found
            .get(3)
            .and_then(|value| Some(Expr::op(Op::Eq, item.clone(), Expr::Num(value.as_str().parse().ok()?))));
        require(spec, None, &joined(Op::Or, special.into_iter().chain([holds]))?)?;
    }
    spec.distinct.extend(
        found.get(2).map(|_| Distinct {
            tuples: items.into_iter().map(|item| vec![item]).collect(),
            ..Distinct::of(Vec::new())
        }),
    );
    Some(())
}

fn length(spec: &mut Spec, text: &str) -> Option<()> {
    let phrase = regex!(
        r"(?x) ^ (?: The\slengths?\sof\s(?<of>.+?)\s(?:is|are|does\snot\s(?<exceed>exceed))\s(?<equal>equal(?:\sand\s|$)|the\ssame$)?(?<quality>.*?)(?:\scharacters)?
          | (?<has>.+?)\s(?:has|have)\s(?:an?\s)?(?:(?<parity>even|odd)|the\s(?<same>same)|(?<alike>equal))\slengths? ) $"
    );
    let found = phrase.captures(text)?;
    let lists = places(spec, group(&found, &["of", "has"])?)?.into_iter().map(|mut place| {
        place.subs.truncate(spec.vars[place.var].dims.len().checked_sub(1)?);
        Some(Expr::Len(place))
    });
    let lengths: Vec<_> = lists.collect::<Option<_>>()?;
    let quality = format!(
        "{}{}",
        found.name("exceed").map_or("", |_| "at most "),
        group(&found, &["quality", "parity"]).unwrap_or_default()
    );
    for length in &lengths {
        let exact = || Some(Expr::op(Op::Eq, length.clone(), expr(spec, &quality)?));
        require(spec, None, &qualities(spec, length, &quality).or_else(exact)?)?;
    }
    if group(&found, &["equal", "same", "alike"]).is_some() {
        (lengths.len() > 1).then(|| {
            lengths.windows(2).for_each(|pair| spec.add(Expr::op(Op::Eq, pair[0].clone(), pair[1].clone())))
        })?;
    }
    Some(())
}

/// How often something occurs: "S contains at least one 1", "exactly one (i, j) satisfies A_{i,j} = S".
fn count(spec: &mut Spec, text: &str) -> Option<()> {
    let text = regex!(r"^[Tt]here (?:exists|is) (?:an? |some )?([a-z]) ").replace(text, "There is at least one $1 ");
    let text = regex!(r"^[Tt]here is (at least one|exactly one) (.+) in ([^ ]+)$").replace(&text, "$3 contains $1 $2");
    let amount = regex!(
        r"(?i)^(?<before>.*?)\b(?<how>at least|at most|exactly) (?<count>one|two|three|[0-9]+|[A-Z]) (?<after>.+)$"
    );
    if let Some(found) = regex!(r"^(.+) contains (?:all of|(one) [^ ],) ").captures(&text) {
        let members = alphabet::members(&text[found.get(1)?.end()..].replace(" contains ", " "))?;
        let how = if found.get(2).is_some() { "exactly" } else { "at least" };
        return members
            .iter()
            .try_for_each(|member| count(spec, &format!("{} contains {how} one {member}", &found[1])));
    }
    let found = amount.captures(&text)?;
    let word = ["one", "two", "three"].iter().position(|word| *word == &found["count"]);
    let wanted = word.map(|at| Expr::Num(at as i128 + 1)).or_else(|| expr(spec, &found["count"]))?;
    let (before, after) = (found["before"].trim(), &found["after"]);
    let mut counted = Vec::new();
    if let Some(owner) = regex!(r"^(.+?) (?:each )?(?:contains?|has|have)$").captures(before) {
        let value =
            regex!(r#"^(?:occurrences? of |character |letter )?['"]?([^ ])['"]?s?$"#).captures(after)?[1].to_owned();
        for place in places(spec, &owner[1])? {
            let code = if spec.vars[place.var].kind == Kind::Text {
                alphabet::codes(&value)[0]
            } else {
                value.parse().ok()?
            };
            // The guard is always true. It binds the row, so that each string is counted apart.
            let row = (!spec.is_leaf(&place) && !place.subs.is_empty())
                .then(|| Expr::op(Op::Le, Expr::Num(0), Expr::Len(place.clone())));
            counted.push((row, Expr::op(Op::Eq, spec.leaves(place), Expr::Num(code))));
        }
    } else {
        regex!(r"^(?:[Tt]here (?:is|are|exists?))?$").is_match(before).then_some(())?;
        let such = regex!(
            r"^(?:(?:pairs?|index|indices|elements?|integers?|cells?) )?([a-z]|\([a-z], ?[a-z]\)) (?:such that|where|with|satisf(?:y|ies|ying)) (.+)$"
        );
        let by_subscripts = || {
            let found = such.captures(after)?;
            let (named, holds) = (
                found[1].split(|c: char| !c.is_alphabetic()).filter_map(index).collect::<Vec<_>>(),
                condition(spec, &found[2])?,
            );
            // Any other subscript would be quantified outside the count.
            holds
                .parts(true)
                .into_iter()
                .all(|part| !matches!(part, Expr::Index(_)) || named.contains(part))
                .then_some(holds)
        };
        let by_type = || Some(Expr::In(expr(spec, QUERY_TYPE)?.into(), query_types(after)?));
        counted.push((None, by_type().or_else(by_subscripts)?));
    }
    for (guard, condition) in counted {
        let (found_count, wanted) = (Expr::Sum(condition.into()), wanted.clone());
        let holds = match &*found["how"].to_lowercase() {
            "at least" => Expr::op(Op::Le, wanted, found_count),
            "at most" => Expr::op(Op::Le, found_count, wanted),
            _ => Expr::op(Op::Eq, found_count, wanted),
        };
        spec.rules.push(Rule { guard, holds, is_hint: false });
    }
    Some(())
}

/// What a string starts or ends with.
fn position(spec: &mut Spec, text: &str) -> Option<()> {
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
        (Some(part), _) => part.chars().map(|c| alphabet::codes(&c.to_string())).collect(),
        (_, class) => vec![alphabet::codes(&alphabet::members(class.unwrap_or("0"))?.concat())],
    };
    for place in places(spec, group(&found, &["number", "of", "string"])?)? {
        let var = &spec.vars[place.var];
        (var.kind == Kind::Text && place.subs.len() + 1 == var.dims.len() && (!denied || sets.len() == 1))
            .then_some(())?;
        let first = var.dims.last()?.first;
        let start = if at_end { Expr::Len(place.clone()).plus(first - sets.len() as i128) } else { Expr::Num(first) };
        spec.add(Expr::op(Op::Le, Expr::Num(sets.len() as i128), Expr::Len(place.clone())));
        for (offset, set) in sets.iter().enumerate() {
            let character = Expr::At(Place {
                var: place.var,
                subs: [&place.subs[..], &[start.clone().plus(offset as i128)]].concat(),
            });
            let is_in = Expr::In(character.into(), set.clone());
            spec.add(if denied { Expr::op(Op::Eq, is_in, Expr::Num(0)) } else { is_in });
        }
    }
    Some(())
}

/// A sentence's subject, and what it says that the subject is made of.
pub fn described(text: &str) -> Option<(&str, &str, bool)> {
    let found = regex!(r"^(.+?) (?:only |each |all |both )?(is|are|consists?|contains?|will be|can be) (.+)$")
        .captures(text)?;
    Some((found.get(1)?.as_str(), found.get(3)?.as_str(), !found[2].starts_with("con")))
}

fn description(spec: &mut Spec, text: &str) -> Option<()> {
    if let Some(found) = regex!(r"^([^ ]+) ?= ?([^ ]+ or [^ =]+)$").captures(text) {
        return alphabet::describe(spec, &places(spec, &found[1])?, &found[2], true);
    }
    let (subject, description, whole) = described(text)?;
    if let Some(found) = regex!(r"^(.+) and ((?:exactly|at least|at most) [a-z0-9]+ (.+))$").captures(description) {
        alphabet::describe(spec, &places(spec, subject)?, &format!("{} and {}", &found[1], &found[3]), whole)?;
        return count(spec, &format!("{subject} contains {}", &found[2]));
    }
    // "S contains A and B" may mean that both occur, and "S contains one A" is a count.
    let is_vague = regex!(r" contains? ").is_match(text) && (!text.contains("only") || text.contains(" one "));
    alphabet::describe(spec, &places(spec, subject).filter(|_| !is_vague)?, description, whole)
}

/// Two constraints in one sentence.
fn both(spec: &mut Spec, text: &str) -> Option<()> {
    let understood = regex!(r",? and |; |, ").find_iter(text).take(8).find_map(|joint| {
        let (left, right, mut changed) = (&text[..joint.start()], &text[joint.end()..], spec.clone());
        let left_only = READERS[..READERS.len() - 1].iter().find_map(|reader| {
            let mut changed = changed.clone();
            reader(&mut changed, left).map(|()| changed)
        });
        changed = left_only?;
        read(&mut changed, right).map(|()| changed)
    });
    understood.map(|changed| *spec = changed)
}
