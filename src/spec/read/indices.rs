//! Gives ranges to the indices of a constraint, as the last step in turning a sentence into a rule.
//!
//! For example, `1 <= a_i` becomes `for i in 1..n: 1 <= a[i]`. These words are used here:
//!
//! A free index is one that has no range yet, like the `i` of `1 <= a_i`. An implicit index is one that the reader
//! invents, as for "the elements of a". The row index is a placeholder for the current row of a table or of a repeated
//! input line. The subject hole is a placeholder in a condition, which is later replaced by the value that the sentence
//! is about. These three placeholders are characters of Unicode's private use area, so they cannot clash with the
//! statement's letters.
//!
//! A span is the first and last value of an index. The scope is the list of conditions that the sentence puts on its
//! indices, such as `1 <= i < n`. A link is one comparison of such a chain. A link that gives no end of a range, such
//! as `i != j`, becomes a guard: the rule applies only where the guard holds.

use super::cursor::{Mismatch, Parsed, require};
use crate::spec::syntax::{Claim, Comparison, Expr, Range, Rule, Span, Spec};

const FIRST_IMPLICIT: u32 = 0xE000;
const MOST_IMPLICIT: u32 = 0x1000;

pub fn own_index(number: u32) -> char {
    char::from_u32(FIRST_IMPLICIT + number % MOST_IMPLICIT).unwrap_or_default()
}

pub fn is_implicit(index: char) -> bool {
    (FIRST_IMPLICIT..FIRST_IMPLICIT + MOST_IMPLICIT).contains(&u32::from(index))
}

/// The row of a variable that is written without its subscript.
pub fn row_index() -> char {
    '\u{F000}'
}

/// Stands for the subject in a description, until the description is applied.
pub fn subject_hole() -> Expr {
    Expr::Index('\u{F001}')
}

/// Whether a condition only says which values indices take.
pub fn is_about_indices(condition: &Expr) -> bool {
    let is_index = |term: &Expr| term.shifted_index().is_some();
    let has_no_row = |term: &Expr| term.free_indices().is_empty() || is_index(term);
    match condition {
        // The last term may be a row's own length, as in `1 <= j <= k_i`.
        Expr::Compare(terms, signs) => {
            let is_range = terms.len() > 2
                && terms[..terms.len() - 1].iter().all(has_no_row)
                && !signs.contains(&Comparison::Equal);
            terms.iter().any(is_index) && (is_range || terms.iter().all(has_no_row))
        }
        Expr::In(value, _) => is_index(value),
        Expr::And(parts) | Expr::Or(parts) => parts.iter().all(is_about_indices),
        _ => false,
    }
}

/// The ranges of some indices, and the conditions of the scope that no range stands for.
pub struct Quantified {
    pub ranges: Vec<Range>,
    pub guards: Vec<Expr>,
}

/// Each index runs over the list that it is a subscript of in `exprs`, unless the scope gives it other ends.
pub fn quantify(
    spec: &Spec,
    indices: &[char],
    exprs: &[&Expr],
    scope: &[Expr],
) -> Parsed<Quantified> {
    let links = links_in(scope);
    let mut is_used = vec![false; links.len()];
    let mut found = Vec::new();
    for &index in indices {
        let (depth, natural) = natural_span(spec, index, exprs).unzip();
        let mut first = None;
        let mut last = None;
        for (link, is_used) in links.iter().zip(&mut is_used) {
            let (known, end) = match end_of(index, link) {
                Some(End::First(end)) => (&mut first, end),
                Some(End::Last(end)) => (&mut last, end),
                None => continue,
            };
            // Of two different ends, both may hold, or each may belong to another part of the sentence.
            require(known.as_ref().is_none_or(|known| *known == end))?;
            *known = Some(end);
            *is_used = true;
        }
        let (natural_first, natural_last) = natural.map(|span| (span.first, span.last)).unzip();
        let span = Span {
            first: first.or(natural_first).ok_or(Mismatch)?,
            last: last.or(natural_last).ok_or(Mismatch)?,
        };
        found.push((depth, Range { index, span }));
    }
    // A row's index comes before the index within the row, whose range may depend on it.
    found.sort_by_key(|(depth, _)| *depth);

    let mut guards = Vec::new();
    for (link, is_used) in links.into_iter().zip(is_used) {
        let free = link.free_indices();
        if !is_used
            && !free.is_empty()
            && free.iter().all(|index| indices.contains(index))
            && !guards.contains(&link)
        {
            guards.push(link);
        }
    }
    Ok(Quantified {
        ranges: found.into_iter().map(|(_, range)| range).collect(),
        guards,
    })
}

/// Writes `i + 1` for `j` in a claim and in its scope, if the scope says that `j = i + 1`. The rule then needs one
/// index only.
pub fn without_tied_index(claim: Claim, scope: &[Expr]) -> (Claim, Vec<Expr>) {
    let mut links = links_in(scope);
    let Some((position, (index, value))) = links
        .iter()
        .enumerate()
        .find_map(|(position, link)| Some((position, tie_in(link)?)))
    else {
        return (claim, links);
    };
    links.remove(position);
    let replace = |part: &Expr| match part.shifted_index() {
        Some((found, shift)) if found == index => Some(value.clone().plus(shift)),
        _ => None,
    };
    let links = links.iter().map(|link| link.map(&replace)).collect();
    (claim.map(&replace), links)
}

/// The index that a link such as `j = i + 1` ties to another, and its value.
fn tie_in(link: &Expr) -> Option<(char, Expr)> {
    let Expr::Compare(terms, signs) = link else {
        return None;
    };
    let ([Expr::Index(index), value] | [value, Expr::Index(index)]) = &terms[..] else {
        return None;
    };
    let (other, _) = value.shifted_index()?;
    (signs[0] == Comparison::Equal && other != *index).then(|| (*index, value.clone()))
}

/// The single comparisons of some conditions.
pub fn links_in(conditions: &[Expr]) -> Vec<Expr> {
    let parts = conditions.iter().flat_map(Expr::conjuncts);
    parts.flat_map(links_of).collect()
}

/// A chain as its single comparisons.
fn links_of(condition: &Expr) -> Vec<Expr> {
    let Expr::Compare(terms, signs) = condition else {
        return vec![condition.clone()];
    };
    terms
        .windows(2)
        .zip(signs)
        .map(|(pair, sign)| Expr::compare(pair[0].clone(), *sign, pair[1].clone()))
        .collect()
}

enum End {
    First(Expr),
    Last(Expr),
}

fn end_of(index: char, link: &Expr) -> Option<End> {
    let Expr::Compare(terms, signs) = link else {
        return None;
    };
    let (sign, other) = match &terms[..] {
        [own, other] if *own == Expr::Index(index) => (signs[0], other),
        [other, own] if *own == Expr::Index(index) => (signs[0].reversed(), other),
        _ => return None,
    };
    if other.shifted_index().is_some() || other.free_indices().contains(&index) {
        return None;
    }
    match sign {
        Comparison::AtLeast => Some(End::First(other.clone())),
        Comparison::Greater => Some(End::First(other.clone().plus(1))),
        Comparison::AtMost => Some(End::Last(other.clone())),
        Comparison::Less => Some(End::Last(other.clone().plus(-1))),
        Comparison::Equal | Comparison::Unequal => None,
    }
}

/// The values of an index at which every item that it names exists, and how deep in its variable the index is.
fn natural_span(spec: &Spec, index: char, exprs: &[&Expr]) -> Option<(usize, Span)> {
    let mut uses = Vec::new();
    for place in exprs
        .iter()
        .flat_map(|expr| expr.parts())
        .filter_map(Expr::place)
    {
        for (depth, subscript) in place.subscripts.iter().enumerate() {
            if let Some((_, shift)) = subscript
                .shifted_index()
                .filter(|(found, _)| *found == index)
            {
                uses.push((depth, spec.span_of(&place.prefix(depth)), shift));
            }
        }
    }
    let (depth, span, _) = uses.iter().min_by_key(|(depth, ..)| *depth)?.clone();
    let shifts = || uses.iter().map(|(.., shift)| *shift);
    let first = span.first.plus(shifts().min()?.saturating_neg());
    let last = span.last.plus(shifts().max()?.saturating_neg());
    Some((depth, Span { first, last }))
}

/// The indices that a claim leaves free.
pub fn free_in(claim: &Claim) -> Vec<char> {
    let mut free = Vec::new();
    for index in claim.expressions().into_iter().flat_map(Expr::free_indices) {
        let is_bound = matches!(claim, Claim::Structure { lists, .. } if lists.iter().any(|items| items.binds(index)));
        if !is_bound && !free.contains(&index) {
            free.push(index);
        }
    }
    free
}

/// The letters that can be indices, in the order in which they are given out.
pub fn letters(spec: &Spec) -> impl Iterator<Item = char> {
    "ijkpqrstuvwxyzabcdefgh"
        .chars()
        .filter(|letter| spec.variable_named(&letter.to_string()).is_none())
}

/// Names a rule's indices `i`, `j` and so on, in the order of their ranges.
pub fn with_plain_indices(spec: &Spec, rule: &Rule) -> Rule {
    let mut ranges: Vec<&Range> = rule.ranges.iter().collect();
    if let Claim::Structure { lists, .. } = &rule.claim {
        ranges.extend(lists.iter().flat_map(|items| &items.ranges));
    }
    for part in rule.claim.expressions().into_iter().flat_map(Expr::parts) {
        if let Expr::Aggregate(_, items) = part {
            ranges.extend(&items.ranges);
        }
    }
    let mut renamed: Vec<(char, char)> = Vec::new();
    let mut unused = letters(spec);
    for range in ranges {
        if !renamed.iter().any(|(old, _)| *old == range.index) {
            renamed.extend(unused.next().map(|new| (range.index, new)));
        }
    }
    rule.map(&|part| {
        let (_, new) = renamed.iter().find(|(old, _)| *part == Expr::Index(*old))?;
        Some(Expr::Index(*new))
    })
}
