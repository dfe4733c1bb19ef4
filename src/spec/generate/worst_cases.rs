//! The fixed plans for large inputs. Each is the worst case of a common kind of slow program.

use super::model::Model;
use super::plan::{Class, Pattern, Plan, Proportions, Shortness, Values};
use super::{Constants, Generator};
use crate::spec::syntax::{Claim, Dimension, Spec, Structure, VariableId};

/// How many sizes are made small in turn.
const MOST_LOPSIDED: usize = 2;

/// The plans that suit one problem. Each list has the most useful first.
pub struct WorstCases {
    /// No suite should lack these, at the largest size.
    pub first: Vec<Plan<'static>>,
    /// Fewer programs need these, so a lesser size may have to do.
    pub further: Vec<Plan<'static>>,
    /// These are wanted at a size that a slow reference can answer too.
    pub middling: Vec<Plan<'static>>,
}

impl Generator<'_> {
    pub fn worst_cases(&self) -> WorstCases {
        WorstCases::of(self.spec, &self.constants)
    }
}

impl WorstCases {
    fn of(spec: &Spec, constants: &Constants) -> Self {
        use Pattern::*;
        use Proportions::{Ragged, Square, Tall, Wide};
        use Values::{Any, Edge, Factors, High, Low, Middle, Scaled, Skewed, Spanning, Top};
        let model = Model::new(spec, 1);
        let lists = spec
            .variables
            .iter()
            .filter(|variable| variable.depth() > 0);
        let ids = (0..spec.variables.len()).filter(|id| Some(*id) != spec.case_count);
        let has_text = lists.clone().any(|list| list.kind.is_text());
        let has_numbers = lists.clone().any(|list| !list.kind.is_text());

        // Nearly all values differ, and a tree is bushy.
        let random = largest(Square, Any, Any, Random);
        // Values repeat often, and a window is half of the list.
        let few_values = largest(Wide, Low(2), Middle, Random);
        let first = vec![
            random,
            // Sums overflow, every pair matches, each query asks for the commonest value, and a tree is a star.
            largest(Square, High, High, Equal),
            // A monotone stack never empties, and a tree is a path.
            largest(Tall, Any, High, Ascending),
        ];

        let mut further = Vec::new();
        if let Some([(end, _), _]) = model.edge_ends {
            // With one edge fewer than vertices, nothing but the path is left.
            let path = largest(Tall, Any, High, Chained);
            further.push(with_short(path, counter_of(spec, end), Shortness::OneLess));
        }
        if let Some(vertices) = vertex_count(spec) {
            // The graph is deep, and has many ways between any two vertices.
            let deep = largest(Square, Any, Any, Runs);
            further.push(with_short(deep, vertices, Shortness::Half));
        }
        if let Some(rows) = ids.clone().find(|id| has_rows_under_budget(&model, *id)) {
            // There are as many different lengths as their sum allows.
            let ragged = largest(Ragged, Any, High, Random);
            further.push(with_short(ragged, counter_of(spec, rows), Shortness::Root));
        }
        if has_text {
            // Grids are nearly open or nearly closed, and strings that must differ still begin and end alike.
            further.push(largest(Square, Skewed, High, Random));
        }
        // Trial division takes longest. A story need not say that divisors matter, and without lists this costs little.
        if constants.has_divisors || !(has_numbers || has_text) {
            further.push(largest(Square, Factors, Factors, Random));
        }
        if has_numbers && ids.clone().any(|id| !model.is_size(id, 0)) {
            // The lone number may be a budget. With the usual bounds of 10^9 and 2 * 10^5 items, these values use it up
            // only far into the list.
            further.push(largest(Square, Low(10_000), High, Random));
        }
        further.extend([
            few_values,
            // Queries are long, and a tree is deep with short branches.
            largest(Square, Spanning, Low(3), Runs),
            // Each new item goes to the front, and a search from the front goes to the end.
            largest(Square, Any, Scaled, Descending),
            // Whatever one step does, the next undoes.
            largest(Square, Edge, High, Alternating),
        ]);

        // A program may mix up two sizes, or be quick only when both are large.
        let sizes = Vec::from_iter(ids.clone().filter(|id| is_outer_size(&model, *id)));
        let count = if sizes.len() > 1 { MOST_LOPSIDED } else { 0 };
        let lopsided = sizes.into_iter().rev().take(count);
        let lopsided =
            Vec::from_iter(lopsided.map(|size| with_short(random, size, Shortness::Least)));
        // No value repeats, and none is missing.
        further.extend(has_numbers.then(|| largest(Square, Any, Middle, Shuffled)));
        further.extend(&lopsided);
        // Each value comes up many times, and a graph is dense.
        let extent = ids.clone().find(|id| model.is_extent(*id));
        further.extend(extent.map(|extent| with_short(random, extent, Shortness::Root)));
        let mut middling = vec![random, few_values];
        middling.extend(lopsided);
        // Many ratios differ by less than floating point can tell.
        middling.extend(has_numbers.then(|| largest(Square, Top(100), High, Random)));
        Self {
            first,
            further,
            middling,
        }
    }
}

fn largest(
    proportions: Proportions,
    values: Values,
    scalars: Values,
    pattern: Pattern,
) -> Plan<'static> {
    Plan {
        proportions,
        scalars,
        pattern: Some(pattern),
        ..Plan::of_size(Class::Largest, Plan::UNLIMITED, values)
    }
}

fn with_short(plan: Plan<'static>, size: VariableId, shortness: Shortness) -> Plan<'static> {
    Plan {
        short: Some((size, shortness)),
        ..plan
    }
}

/// The lone number that gives the length of a list, or else the list itself.
fn counter_of(spec: &Spec, list: VariableId) -> VariableId {
    let dimension = spec.variables[list].dimensions.first();
    let last = dimension.and_then(Dimension::span).map(|span| &span.last);
    let counter = last.and_then(|last| last.without_offset().0.place());
    counter.map_or(list, |place| place.variable)
}

/// The lone number that counts the vertices of a graph which may have cycles.
fn vertex_count(spec: &Spec) -> Option<VariableId> {
    spec.rules.iter().find_map(|rule| match &rule.claim {
        Claim::Structure {
            structure: Structure::Connected | Structure::Simple | Structure::Dag | Structure::Path,
            span: Some(span),
            ..
        } => Some(span.last.without_offset().0.place()?.variable),
        _ => None,
    })
}

/// Whether the variable holds rows whose lengths have a bound on their sum.
fn has_rows_under_budget(model: &Model, id: VariableId) -> bool {
    model.spec.variables[id].depth() > 0
        && model.is_size(id, 1)
        && !model.level(id, 1).budgets.is_empty()
}

/// Whether the variable is a lone number that is a size, or a list whose length no lone number gives.
fn is_outer_size(model: &Model, id: VariableId) -> bool {
    let dimension = model.spec.variables[id].dimensions.first();
    model.is_size(id, 0) && dimension.and_then(Dimension::span).is_none()
}
