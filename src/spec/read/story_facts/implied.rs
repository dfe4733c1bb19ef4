//! Tells whether a comparison says no more than the known rules do, as `n > 0` beside `1 <= n <= 100`.
//!
//! Stories repeat their constraints, and a specification is easier to read without the repetitions.

use crate::spec::read::indices::links_in;
use crate::spec::syntax::{Claim, Comparison, Expr, Rule};

/// A comparison that is written with `<`, `<=`, `==` or `!=`.
#[derive(PartialEq)]
struct Link(Expr, Comparison, Expr);

pub fn is_implied(rule: &Rule, known: &[Rule]) -> bool {
    let alike = known.iter().filter(|other| other.ranges == rule.ranges);
    let known: Vec<Link> = alike.flat_map(links_of).flatten().collect();
    links_of(rule).iter().all(|link| {
        link.as_ref().is_some_and(|link @ Link(left, _, right)| {
            left == right || known.iter().any(|other| implies(other, link))
        })
    })
}

/// The parts of a rule, with `None` for each that is no comparison.
fn links_of(rule: &Rule) -> Vec<Option<Link>> {
    let Claim::Condition(condition) = &rule.claim else {
        return vec![None];
    };
    let link_of = |link: Expr| {
        let Expr::Compare(terms, signs) = link else {
            return None;
        };
        let [left, right] = <[Expr; 2]>::try_from(terms).ok()?;
        Some(match signs[0] {
            sign @ (Comparison::Greater | Comparison::AtLeast) => {
                Link(right, sign.reversed(), left)
            }
            sign => Link(left, sign, right),
        })
    };
    let links = links_in(std::slice::from_ref(condition));
    links.into_iter().map(link_of).collect()
}

fn implies(known: &Link, wanted: &Link) -> bool {
    use Comparison::{AtMost, Less, Unequal};
    let least = |bound: i128, sign| bound.saturating_add(i128::from(sign == Less));
    match (known, wanted) {
        (
            Link(Expr::Integer(stated), sign @ (Less | AtMost), value),
            Link(Expr::Integer(asked), other_sign @ (Less | AtMost), other),
        ) => value == other && least(*stated, *sign) >= least(*asked, *other_sign),
        (Link(left, Less, right), Link(one, AtMost | Unequal, other)) => {
            (left, right) == (one, other)
        }
        _ => known == wanted,
    }
}
