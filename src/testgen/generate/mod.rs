//! Inputs from a specification. All are validated, and the same seed gives the same inputs.

mod column;
mod edges;
mod fill;
mod limits;
mod style;

use std::collections::HashSet;

use anyhow::{Result, bail};
use fastrand::Rng;

use super::spec::{Data, Expr, Op, Rule, Spec};
use fill::{Failure, Filler};
use limits::Sites;
use style::{Odometer, Pattern, Plan, Values};

/// In order of size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Every input of the least sizes and values.
    Exhaustive,
    Tiny,
    /// An example with a few values changed.
    Varied,
    Small,
    /// Few values, at or near their bounds.
    Boundary,
    Medium,
    Large,
    Largest,
}

pub struct Input {
    pub class: Class,
    pub text: String,
}

const MOST_EXHAUSTIVE: usize = 130;
const MOST_BYTES: usize = 6 << 20;

/// How many inputs of each small class are tried.
const SMALL: [(Class, usize); 5] = [
    (Class::Tiny, 100),
    (Class::Varied, 60),
    (Class::Small, 110),
    (Class::Boundary, 60),
    (Class::Medium, 24),
];

/// Inputs below [`Class::Large`].
pub fn small(spec: &Spec, seed: u64) -> Result<Vec<Input>> {
    let mut generator = Generator {
        spec,
        rng: Rng::with_seed(seed),
        seen: spec
            .examples
            .iter()
            .map(|cases| spec.encode(cases))
            .collect(),
        inputs: Vec::new(),
        unbounded: None,
    };
    generator.exhaust();
    for (class, count) in SMALL {
        for _ in 0..count {
            let plan = generator.plan(class);
            generator.add(class, plan);
        }
    }
    match generator.unbounded {
        Some(var) if generator.inputs.is_empty() => {
            bail!("no constraint that was read bounds {}", spec.vars[var].name)
        }
        _ if generator.inputs.is_empty() => bail!("no input that meets every constraint was found"),
        _ => Ok(generator.inputs),
    }
}

pub fn large(spec: &Spec, seed: u64) -> Vec<Input> {
    use {Pattern::*, Values::*};
    let mut generator = Generator {
        spec,
        rng: Rng::with_seed(!seed),
        seen: HashSet::new(),
        inputs: Vec::new(),
        unbounded: None,
    };
    let (most, square) = (i128::from(u32::MAX), 1000);
    for (class, size, values, pattern) in [
        (Class::Large, square, Any, Random),
        (Class::Large, square, Low(3), Runs),
        (Class::Large, 3 * square, Scaled, Descending),
        (Class::Largest, most, Any, Random),
        (Class::Largest, most, High, Equal),
        (Class::Largest, most, Low(2), Random),
        (Class::Largest, most, Any, Ascending),
        (Class::Largest, most, Edge, Alternating),
    ] {
        generator.add(
            class,
            Plan {
                size,
                full: true,
                values,
                pattern: Some(pattern),
                example: None,
            },
        );
    }
    generator.inputs
}

struct Generator<'a> {
    spec: &'a Spec,
    rng: Rng,
    seen: HashSet<String>,
    inputs: Vec<Input>,
    unbounded: Option<usize>,
}

impl<'a> Generator<'a> {
    fn plan(&mut self, class: Class) -> Plan<'a> {
        use Values::*;
        let rng = &mut self.rng;
        let (size, values) = match class {
            Class::Tiny => (rng.i128(2..=6), Low(rng.i128(1..=5))),
            Class::Boundary => (
                rng.i128(1..=6),
                [Edge, Edge, High, Round, Round, Any, Scaled][rng.usize(..7)],
            ),
            Class::Medium => (
                rng.i128(20..=120),
                [Low(2), Low(12), Low(100), Any, Scaled][rng.usize(..5)],
            ),
            _ => (
                rng.i128(5..=14),
                Low([1, 2, 3, 5, 10, 30, 100][rng.usize(..7)]),
            ),
        };
        let example = rng
            .choice(&self.spec.examples)
            .and_then(|cases| rng.choice(cases))
            .filter(|_| class == Class::Varied);
        Plan {
            size,
            full: false,
            values,
            pattern: None,
            example,
        }
    }

    fn keep(&mut self, class: Class, cases: &[Data]) {
        let text = self.spec.encode(cases);
        // What programs get is the text, so that is what is validated.
        if text.len() <= MOST_BYTES
            && !self.seen.contains(&text)
            && self.spec.check_text(&text).is_ok()
        {
            self.seen.insert(text.clone());
            self.inputs.push(Input { class, text });
        }
    }

    fn add(&mut self, class: Class, plan: Plan<'a>) {
        let count = self.spec.cases.as_ref().map_or(1, |cases| {
            let wanted = match class {
                Class::Largest
                    if plan.pattern == Some(Pattern::Alternating) || cases.totals.is_empty() =>
                {
                    100_000
                }
                _ if class >= Class::Large => 1,
                _ => self.rng.i128(1..=12),
            };
            // Each case needs some share of each total.
            let room = cases
                .totals
                .iter()
                .map(|total| total.1 / 20)
                .min()
                .unwrap_or(wanted);
            wanted.min(room).min(cases.most).max(cases.fewest).max(1)
        });
        let shared = with_share_of_totals(self.spec, count);
        let sites = Sites::of(&shared);
        let (mut cases, mut room, mut plan) = (Vec::new(), fill::MOST_CELLS, plan);
        while (cases.len() as i128) < count {
            let Some((data, cells)) = self.case(&shared, &sites, &mut plan, room) else {
                break;
            };
            cases.push(data);
            room -= cells;
            if class < Class::Large {
                plan = self.plan(class);
            }
        }
        if !cases.is_empty() {
            self.keep(class, &cases);
        }
    }

    /// One valid case, and how many cells it has. Sizes that cannot be met shrink.
    fn case(
        &mut self,
        spec: &Spec,
        sites: &Sites,
        plan: &mut Plan,
        room: usize,
    ) -> Option<(Data, usize)> {
        // A failure among the sizes costs next to nothing, so many are allowed.
        let mut patience: usize = 400;
        while patience > 0 {
            let mut filler = Filler::new(spec, sites, plan, &mut self.rng, None, room);
            let (outcome, cells) = (filler.fill(), filler.cells);
            match outcome {
                Ok(data) if spec.check_case(&data).is_ok() => return Some((data, cells)),
                Err(Failure::Unbounded(var)) => return self.unbounded.replace(var).and(None),
                _ => patience = patience.saturating_sub(if cells > 8 { 16 } else { 2 }),
            }
            if cells > 300 {
                plan.size = ((plan.size.min(cells as i128) as f64).powf(0.85) as i128).max(2);
            }
            // Full sizes in one variable can leave no room for the next.
            plan.full &= patience > 360 || cells > 8;
        }
        None
    }

    /// Takes the widest range of values whose inputs can all be listed.
    fn exhaust(&mut self) {
        let (sites, mut listed) = (Sites::of(self.spec), Vec::new());
        for width in [1, 2, 3, 4, 5, 7, 10, 30, MOST_EXHAUSTIVE as i128] {
            let plan = Plan {
                size: width.min(3),
                full: false,
                values: Values::Low(width),
                pattern: None,
                example: None,
            };
            let (mut odometer, mut found, mut is_complete) =
                (Odometer::new(width), Vec::new(), false);
            for _ in 0..MOST_EXHAUSTIVE {
                let filled = Filler::new(
                    self.spec,
                    &sites,
                    &plan,
                    &mut self.rng,
                    Some(&mut odometer),
                    2000,
                )
                .fill();
                found.extend(
                    filled
                        .ok()
                        .filter(|data| self.spec.check_case(data).is_ok()),
                );
                is_complete = !odometer.advance();
                if is_complete {
                    break;
                }
            }
            if is_complete || listed.len() < 10 {
                listed = found;
            }
            if !is_complete {
                break;
            }
        }
        let each = self
            .spec
            .cases
            .as_ref()
            .map_or(1, |cases| cases.most.clamp(1, 20) as usize);
        listed
            .chunks(each)
            .for_each(|cases| self.keep(Class::Exhaustive, cases));
    }
}

fn with_share_of_totals(spec: &Spec, count: i128) -> Spec {
    let mut shared = spec.clone();
    for (quantity, most) in spec.cases.iter().flat_map(|cases| &cases.totals) {
        shared.rules.push(Rule {
            guard: None,
            holds: Expr::op(Op::Le, quantity.clone(), Expr::Num(most / count)),
            is_hint: false,
        });
    }
    shared
}
