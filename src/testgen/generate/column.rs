//! The style of one variable's values within one input.

use fastrand::Rng;

use super::style::{Pattern, Plan, Values};

pub struct Style {
    pub values: Values,
    pub pattern: Pattern,
    /// How often a value breaks the pattern.
    noise: f32,
    /// The last two values.
    before: [Option<i128>; 2],
    /// Where an echo has got to.
    cursor: usize,
    /// Values that were settled in advance, by row.
    pub fixed: Vec<i128>,
}

/// Where a cell lies.
pub struct Spot<'a> {
    pub low: i128,
    pub high: i128,
    /// The cell's place in its list, and that list's length.
    pub position: i128,
    pub length: i128,
    /// The cell as far from the list's end as this one is from its start.
    pub opposite: Option<i128>,
    /// Earlier values of the same kind, in any variable.
    pub earlier: &'a [i128],
}

impl Style {
    pub fn new(plan: &Plan, is_scalar: bool, rng: &mut Rng) -> Self {
        use Values::*;
        let values = match plan.values {
            // A lone number is often a count, a target or a budget, and matters at the scale of a sum.
            Low(width) if is_scalar && !plan.full => {
                Low([width, width, plan.size, 2 * width + 2, width * plan.size][rng.usize(..5)])
            }
            Low(_) | Edge if is_scalar && plan.full => Scaled,
            values if plan.full || rng.u8(..4) > 0 => values,
            Low(width) => Low(rng.i128(1..=3 * width)),
            _ => [Low(4), Any, Scaled, Edge][rng.usize(..4)],
        };
        let (pattern, noise) = plan.pattern.map_or_else(
            || (Pattern::pick(rng), [0.0, 0.1, 0.25][rng.usize(..3)]),
            |pattern| (pattern, 0.0),
        );
        Self {
            values,
            pattern,
            noise,
            before: [None; 2],
            cursor: usize::MAX,
            fixed: Vec::new(),
        }
    }

    pub fn record(&mut self, value: i128) {
        self.before = [Some(value), self.before[0]];
    }

    /// What the pattern asks for next, if it asks for anything. It may be out of bounds.
    pub fn follow(&mut self, spot: &Spot, rng: &mut Rng) -> Option<i128> {
        let [last, second_last] = self.before;
        let step = |rng: &mut Rng| {
            rng.i128(
                0..=if let Values::Low(_) = self.values {
                    2
                } else {
                    1 + 3 * (spot.high - spot.low) / (2 * spot.length.max(1))
                },
            )
        };
        let is_wide = !matches!(self.values, Values::Low(_)) && spot.length > 1;
        let wanted = match self.pattern {
            Pattern::Random => None,
            Pattern::Equal => last,
            Pattern::Ascending => last
                .or(is_wide.then_some(spot.low))
                .map(|last| (last + step(rng)).min(spot.high)),
            Pattern::Descending => last
                .or(is_wide.then_some(spot.high))
                .map(|last| (last - step(rng)).max(spot.low)),
            Pattern::Alternating => second_last,
            Pattern::Runs => last.filter(|_| rng.u8(..10) < 7),
            Pattern::Mirror => spot.opposite,
            Pattern::Echo => {
                if self.cursor >= spot.earlier.len() || rng.u8(..6) == 0 {
                    self.cursor = if spot.position == 0 && rng.bool() {
                        0
                    } else {
                        rng.usize(..spot.earlier.len().max(1))
                    };
                }
                self.cursor += 1;
                spot.earlier.get(self.cursor - 1).copied()
            }
        };
        wanted.filter(|_| rng.f32() >= self.noise)
    }

    /// The next item of a list in order, with room left for those after it.
    pub fn in_order(&self, spot: &Spot, (rising, least): (bool, i128), rng: &mut Rng) -> i128 {
        let left = spot.length - spot.position;
        let slack = (spot.high - spot.low - least * (left - 1)).max(0);
        let mut reach = slack.min(2 * slack / (left * least.max(1) + 1) + 1);
        let mut start = 0;
        if let Values::Low(width) = self.values {
            reach = reach.min(width);
            // Small values lie around zero, wherever the bounds are.
            let to_zero = if rising {
                -width * left / 4 - spot.low
            } else {
                spot.high - width * left
            };
            start = if spot.position == 0 {
                to_zero.clamp(0, slack - reach)
            } else {
                0
            };
        }
        let offset = start + rng.i128(0..=reach);
        if rising {
            spot.low + offset
        } else {
            spot.high - offset
        }
    }
}
