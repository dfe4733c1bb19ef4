//! Proposes the next value of a list so that the list follows a pattern.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! Uniformly random lists miss many bugs, so within one test case each variable has a [`Style`]: a kind of values, and
//! a pattern such as ascending (`1 3 4 8`), runs (`5 5 5 2 2`) or mirrored (`1 7 7 1`). An *echo* repeats a stretch of
//! earlier values.
//!
//! A *cell* is the number or character that is being chosen, and its [`Spot`] gives its bounds and its place in the
//! list. A style only proposes. The caller checks the value against the rules, and records the one that it takes.

use fastrand::Rng;

use super::Constants;
use super::mix::Noise;
use super::model::{Column, Order};
use super::plan::{Pattern, Plan, Values, pick};
use crate::spec::syntax::Variable;

/// A range of low values stops doubling at this width, so that it cannot overflow.
const MOST_WIDTH: i128 = 1 << 40;
/// Distinct items count as crowded when their range has fewer than this many values for each.
const CROWDED_VALUES_PER_ITEM: i128 = 4;
/// In a pattern of runs, this many items out of ten repeat the one before.
const RUN_CONTINUES_IN_TEN: u8 = 7;
/// An echo jumps to another place once in this many items, on average.
const MEAN_ECHO_LENGTH: u8 = 6;

pub struct Style {
    pub values: Values,
    pub pattern: Pattern,
    noise: Noise,
    /// The length of what the pattern repeats, or how far it steps.
    period: usize,
    /// The values that it repeats. These are the first so many, unless they are a word of the story.
    repeated: Vec<i128>,
    /// Draws the first value, so that it is alike at every size.
    first_rng: Option<Rng>,
    last: Option<i128>,
    second_last: Option<i128>,
    /// Where an echo has got to.
    cursor: usize,
    /// The positions of the present list, in a random order.
    shuffled: Vec<usize>,
}

/// Where a cell lies.
pub struct Spot<'a> {
    pub low: i128,
    pub high: i128,
    /// The cell's place in its list, and that list's length.
    pub position: i128,
    pub length: i128,
    /// The sum of its positions in all the lists around it.
    pub diagonal: usize,
    /// Its value may not be one that another cell has.
    pub must_differ: bool,
    /// The cell as far from the list's end as this one is from its start.
    pub opposite: Option<i128>,
    /// Earlier values of the same kind, in any variable.
    pub earlier: &'a [i128],
}

impl Spot<'_> {
    /// How far a count in steps of this size has come. It starts again where it would pass the bound.
    fn counted(&self, step: i128) -> i128 {
        self.position * step % (self.high - self.low + 1)
    }
}

impl Style {
    pub fn new(
        plan: &Plan,
        column: Column,
        variable: &Variable,
        constants: &Constants,
        rng: &mut Rng,
    ) -> Self {
        let is_scalar = variable.depth() == 0;
        let Some(mix) = plan.mix else {
            return Self::of_plan(plan, is_scalar, rng);
        };
        let mut wish = mix.wish(column, is_scalar, plan.size);
        let takes_word = variable.kind.is_text() && wish.rng.bool();
        let word = wish.rng.choice(&constants.words).filter(|_| takes_word);
        Self {
            period: word.map_or(wish.period, Vec::len),
            repeated: word.cloned().unwrap_or_default(),
            first_rng: Some(wish.rng),
            ..Self::plain(wish.values, wish.pattern, wish.noise)
        }
    }

    fn of_plan(plan: &Plan, is_scalar: bool, rng: &mut Rng) -> Self {
        use Values::{Any, Edge, Low, Scaled};
        let values = match plan.values {
            _ if plan.is_full() && is_scalar => plan.scalars,
            // A lone number is often a count, a target or a budget, and matters at the scale of a sum.
            Low(width) if is_scalar => Low(pick(
                &[width, width, plan.size, 2 * width + 2, width * plan.size],
                rng,
            )),
            values if plan.is_full() || rng.u8(..4) > 0 => values,
            Low(width) => Low(rng.i128(1..=3 * width)),
            _ => pick(&[Low(4), Any, Scaled, Edge], rng),
        };
        let (pattern, noise) = match plan.pattern {
            Some(pattern) => (pattern, 0.0),
            None => (Pattern::pick(rng), pick(&[0.0, 0.1, 0.25], rng)),
        };
        Self::plain(values, pattern, Noise::Share(noise))
    }

    fn plain(values: Values, pattern: Pattern, noise: Noise) -> Self {
        Self {
            values,
            pattern,
            noise,
            period: 1,
            repeated: Vec::new(),
            first_rng: None,
            last: None,
            second_last: None,
            cursor: usize::MAX,
            shuffled: Vec::new(),
        }
    }

    pub fn record(&mut self, value: i128) {
        self.second_last = self.last.replace(value);
        if self.repeated.len() < self.period + usize::from(self.pattern == Pattern::Pooled) {
            self.repeated.push(value);
        }
    }

    pub fn rng_for_first_value(&mut self) -> Option<Rng> {
        self.first_rng.take()
    }

    /// Gives up the pattern and widens the values, either of which may be what keeps a row from fitting.
    pub fn loosen(&mut self) {
        self.pattern = Pattern::Random;
        self.values = match self.values {
            Values::Low(width) => Values::Low((2 * width).min(MOST_WIDTH)),
            _ => Values::Any,
        };
    }

    /// What the pattern asks for next, if it asks for anything. It may be out of bounds.
    pub fn follow(&mut self, spot: &Spot, rng: &mut Rng) -> Option<i128> {
        let is_wide = !matches!(self.values, Values::Low(_)) && spot.length > 1;
        // Distinct values with little room stay in order only if each takes the next one that is free.
        let is_crowded =
            spot.must_differ && spot.high - spot.low < CROWDED_VALUES_PER_ITEM * spot.length;
        let step = if is_crowded {
            0
        } else if is_wide {
            // Steps of this size cross most of the range by the end of the list.
            rng.i128(0..=1 + 3 * (spot.high - spot.low) / (2 * spot.length))
        } else {
            rng.i128(0..=2)
        };
        let period = self.period as i128;
        let wanted = match (self.pattern, self.last) {
            (Pattern::Ascending, Some(last)) => Some((last + step).min(spot.high)),
            (Pattern::Descending, Some(last)) => Some((last - step).max(spot.low)),
            (Pattern::Ascending, None) if is_wide => Some(spot.low),
            (Pattern::Descending, None) if is_wide => Some(spot.high),
            (Pattern::Equal, last) => last,
            (Pattern::Alternating, _) => self.second_last,
            (Pattern::Runs, last) if rng.u8(..10) < RUN_CONTINUES_IN_TEN => last,
            (Pattern::Mirror, _) => spot.opposite,
            (Pattern::Echo, _) => self.echo(spot, rng),
            (Pattern::CountingUp, _) => Some(spot.low + spot.counted(period)),
            (Pattern::CountingDown, _) => Some(spot.high - spot.counted(period)),
            (Pattern::Periodic, _) => self.repeated.get(spot.diagonal % self.period).copied(),
            (Pattern::Pooled, _) if self.repeated.len() > self.period => {
                rng.choice(&self.repeated).copied()
            }
            (Pattern::Blocks, last)
                if (spot.position + 1) * (period + 1) % spot.length.max(1) > period =>
            {
                last
            }
            (Pattern::Parallel, _) => {
                let position = spot.earlier.len().checked_sub(spot.length as usize)?;
                spot.earlier.get(position).copied()
            }
            (Pattern::Rearranged, _) => {
                let behind = (spot.length + spot.position) as usize;
                let start = spot.earlier.len().checked_sub(behind)?;
                let position = start + self.shuffled_position(spot, rng)?;
                spot.earlier.get(position).copied()
            }
            (Pattern::Shuffled, _) => {
                let position = self.shuffled_position(spot, rng)? as i128;
                Some(spot.low + position % (spot.high - spot.low + 1))
            }
            (Pattern::Beside, _) => Some(spot.earlier.last()? + rng.i128(-period..=period)),
            _ => None,
        };
        let value = wanted?;
        let noise = match self.noise {
            Noise::Share(share) => share,
            Noise::Items(items) => f32::from(items) / (spot.length + 2) as f32,
        };
        (rng.f32() >= noise).then_some(value)
    }

    fn shuffled_position(&mut self, spot: &Spot, rng: &mut Rng) -> Option<usize> {
        if spot.position == 0 {
            self.shuffled = Vec::from_iter(0..spot.length as usize);
            rng.shuffle(&mut self.shuffled);
        }
        self.shuffled.get(spot.position as usize).copied()
    }

    fn echo(&mut self, spot: &Spot, rng: &mut Rng) -> Option<i128> {
        if self.cursor >= spot.earlier.len() || rng.u8(..MEAN_ECHO_LENGTH) == 0 {
            let is_from_start = spot.position == 0 && rng.bool();
            self.cursor = if is_from_start {
                0
            } else {
                rng.usize(..spot.earlier.len().max(1))
            };
        }
        self.cursor += 1;
        spot.earlier.get(self.cursor - 1).copied()
    }

    /// Proposes the next item of a list that the rules require to be sorted. The *slack* is the part of the range that
    /// remains after the least step is reserved for each later item, and this item uses about its share of it.
    pub fn in_order(&self, spot: &Spot, order: Order, rng: &mut Rng) -> i128 {
        let left = (spot.length - spot.position).max(1);
        let slack = (spot.high - spot.low - order.least_step * (left - 1)).max(0);
        // A step is drawn from zero up to twice the item's share of the slack. The random addend rounds the division up
        // or down, so that a share below one still moves the list on sometimes.
        let share = 2 * slack + rng.i128(0..left);
        let mut reach = slack.min(share / left / order.least_step.max(1));
        let mut start = 0;
        match self.values {
            Values::Low(width) => {
                reach = reach.max(slack.min(1)).min(width);
                // Low values should be near zero even if the bound is far from it, so the first item jumps there.
                let to_zero = if order.is_rising {
                    -width * left / 4 - spot.low
                } else {
                    spot.high - width * left
                };
                if spot.position == 0 {
                    start = to_zero.clamp(0, slack - reach);
                }
            }
            Values::High if order.is_rising && order.least_step < 2 => return spot.low + slack,
            _ => {}
        }
        let offset = start + rng.i128(0..=reach);
        if order.is_rising {
            spot.low + offset
        } else {
            spot.high - offset
        }
    }
}
