//! Constraints that describe a number or a length in words.

use super::{group, places, require, subjects};
use crate::testgen::spec::formula::{condition, expr, joined};
use crate::testgen::spec::{Distinct, Expr, Kind, Op, Spec};
use crate::util::regex;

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
            "odd" | "even" => Some(item().has_parity(kind == "even")),
            "prime" => Some(Expr::Prime(item().into())),
            _ => None,
        });
    }
    let pair = group(&found, &["pair"]).and_then(|pair| pair.split_once(','));
    (pair.is_some() == found.name("pair").is_some()).then_some(())?;
    let bound = |text: Option<&str>| text.map_or(Some(None), |text| expr(spec, text).map(Some));
    all.extend(
        bound(group(&found, &["low", "least"]).or(pair.map(|pair| pair.0)))?
            .map(|low| Expr::op(Op::Le, low, item())),
    );
    all.extend(
        bound(group(&found, &["high", "most"]).or(pair.map(|pair| pair.1)))?
            .map(|high| Expr::op(Op::Le, item(), high)),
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

pub fn number(spec: &mut Spec, text: &str) -> Option<()> {
    if let Some(found) = regex!(r"^(.+) divides (.+)$").captures(text) {
        return number(
            spec,
            &format!("{} is divisible by {}", &found[2], &found[1]),
        );
    }
    let found =
        regex!(r"^(.+?) (?:is|are) ((?:different|distinct) )?(?:either )?(?:(-?[0-9]+) or )?(.+)$")
            .captures(text)?;
    // The number of test cases is no variable of a case.
    let count = spec.cases.as_ref().map(|cases| cases.name.as_str());
    let named: Vec<_> = regex!(r",? and |, ?")
        .split(&found[1])
        .filter(|name| Some(*name) != count)
        .collect();
    let plain = regex!(r"^(?:all |an )?integers?$").is_match(&found[4]) && found.get(2).is_none();
    let items = match subjects(spec, &found[1]) {
        None if plain => return named.iter().all(|name| !name.contains(' ')).then_some(()),
        items => items?,
    };
    for item in &items {
        let is_text = matches!(item, Expr::At(place) if spec.vars[place.var].kind == Kind::Text || !spec.is_leaf(place));
        let holds = qualities(spec, item, &found[4]).filter(|_| !is_text)?;
        let special = found.get(3).and_then(|value| {
            Some(Expr::op(
                Op::Eq,
                item.clone(),
                Expr::Num(value.as_str().parse().ok()?),
            ))
        });
        require(
            spec,
            None,
            &joined(Op::Or, special.into_iter().chain([holds]))?,
        )?;
    }
    spec.distinct.extend(found.get(2).map(|_| Distinct {
        tuples: items.into_iter().map(|item| vec![item]).collect(),
        ..Distinct::of(Vec::new())
    }));
    Some(())
}

pub fn length(spec: &mut Spec, text: &str) -> Option<()> {
    let phrase = regex!(
        r"(?x) ^ (?: The\slengths?\sof\s(?<of>.+?)\s(?:is|are|does\snot\s(?<exceed>exceed))\s(?<equal>equal(?:\sand\s|$)|the\ssame$)?(?<quality>.*?)(?:\scharacters)?
          | (?<has>.+?)\s(?:has|have)\s(?:an?\s)?(?:(?<parity>even|odd)|the\s(?<same>same)|(?<alike>equal))\slengths? ) $"
    );
    let found = phrase.captures(text)?;
    let lists = places(spec, group(&found, &["of", "has"])?)?
        .into_iter()
        .map(|mut place| {
            place
                .subs
                .truncate(spec.vars[place.var].dims.len().checked_sub(1)?);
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
        require(
            spec,
            None,
            &qualities(spec, length, &quality).or_else(exact)?,
        )?;
    }
    if group(&found, &["equal", "same", "alike"]).is_some() {
        (lengths.len() > 1).then(|| {
            lengths
                .windows(2)
                .for_each(|pair| spec.add(Expr::op(Op::Eq, pair[0].clone(), pair[1].clone())))
        })?;
    }
    Some(())
}
