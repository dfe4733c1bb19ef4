//! Spares the generator from working out the same [`Limits`] for every item of a long list.
//!
//! Under `for i in 1..n: 1 <= a[i] <= m`, each `a[i]` has the same limits once `m` is chosen. Such a level is *uniform*,
//! and so is each column of a table whose rules are all of that kind.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use super::limits::Limits;
use super::model::{Mention, Model};
use crate::spec::evaluate::Evaluator;
use crate::spec::syntax::{Expr, VariableId};

/// The limits that are known for one test case, by variable, depth and column. Nothing is kept until its lone numbers
/// and outer lengths are chosen.
#[derive(Default)]
pub struct KnownLimits(Option<BTreeMap<(VariableId, usize, usize), Bounds>>);

type Bounds = (i128, i128, Option<Rc<Vec<(i128, i128)>>>);

/// Whether the mention says the same of every cell of its level, or of every cell of one column.
pub fn is_uniform(model: &Model, mention: &Mention) -> bool {
    let condition = &model.conditions[mention.condition];
    let Some(place) = mention.site.place() else {
        return false;
    };
    let depth_of_cells = model.spec.variables[place.variable].depth();
    let covers_its_list = |(depth, subscript): (usize, &Expr)| match subscript {
        Expr::Integer(_) => model.is_table(place.variable) && depth + 1 == depth_of_cells,
        Expr::Index(index) => {
            let whole = model.spec.span_of(&place.prefix(depth));
            let mut ranges = condition.ranges.iter();
            ranges.any(|range| range.index == *index && range.span == whole)
        }
        _ => false,
    };
    let mut subscripts = place.subscripts.iter().enumerate();
    !mention.is_loose
        && subscripts.all(covers_its_list)
        && is_fixed(&condition.holds, &mention.site)
}

/// Whether, apart from the site, the expression has the same value for every row.
fn is_fixed(expr: &Expr, site: &Expr) -> bool {
    match expr {
        _ if expr == site => true,
        Expr::Place(place) | Expr::Length(place) => place.subscripts.is_empty(),
        Expr::Index(_) | Expr::Aggregate(..) | Expr::Or(_) | Expr::If(..) => false,
        _ => expr.children().iter().all(|child| is_fixed(child, site)),
    }
}

impl KnownLimits {
    pub fn start_keeping(&mut self) {
        self.0 = Some(BTreeMap::new());
    }

    pub fn stop_keeping(&mut self) {
        self.0 = None;
    }

    /// As [`Limits::of`].
    pub fn of<'a>(
        &mut self,
        model: &'a Model,
        evaluator: Evaluator<'a>,
        (variable, path): (VariableId, &[usize]),
        shares_room: bool,
        rng: &mut Rng,
    ) -> Limits<'a> {
        let known = self.0.as_mut();
        let Some(known) = known.filter(|_| model.level(variable, path.len()).is_uniform) else {
            return Limits::of(model, evaluator, variable, path, shares_room, rng);
        };
        let (_, column) = model.column_of(variable, path);
        let key = (variable, path.len(), column);
        if let Some((low, high, choices)) = known.get(&key) {
            return Limits::between(*low, *high, choices.clone(), evaluator, variable, path);
        }
        let limits = Limits::of(model, evaluator, variable, path, shares_room, rng);
        if limits.unsettled.is_empty() {
            known.insert(key, (limits.low, limits.high, limits.choices.clone()));
        }
        limits
    }
}
