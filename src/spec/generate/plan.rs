//! Says what kind of input to aim for, whatever the problem is.
//!
//! The generator makes test inputs from a specification, which describes a contest problem's input in a small language.
//! A [`Plan`] is a wish such as "lists as long as possible, of high values that are all equal". It knows nothing of the
//! rules, which win wherever the two disagree.
//!
//! The [`Class`] is the rough size, [`Values`] says where numbers fall between their bounds, and a [`Pattern`] relates
//! each item of a list to those before it. A *lone number*, or *scalar*, is a variable that is not a list. Small plans
//! are random and look for wrong answers. The large plans of `worst_cases` are fixed and look for slow programs. A *mixed* plan has
//! a wish for each variable, and can be tried at any size. An option that is listed twice in a call of [`pick`] is twice
//! as likely.

use fastrand::Rng;

use super::mix::Mix;
use crate::spec::number::{is_prime, power_at_most};
use crate::spec::syntax::VariableId;
use crate::spec::value::TestCase;

/// The classes of input, from the smallest to the largest.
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

impl Class {
    /// The most numbers and characters in one input.
    pub fn most_cells(self) -> usize {
        match self {
            Self::Largest => 1_300_000,
            Self::Large => 12_000,
            _ => 1500,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub class: Class,
    /// No list is longer, unless it must be.
    pub size: i128,
    pub proportions: Proportions,
    /// For the items of lists.
    pub values: Values,
    /// For lone numbers in a large input, which are often the budget or the window that decides a program's time.
    pub scalars: Values,
    /// With none, each variable picks its own.
    pub pattern: Option<Pattern>,
    /// Most values are copied from here.
    pub example: Option<&'a TestCase>,
    /// If this is set, it takes the place of `values` and `scalars`, and of any `pattern` but a chain.
    pub mix: Option<Mix>,
    /// This size stays below what it could be.
    pub short: Option<(VariableId, Shortness)>,
}

/// What becomes of the largest value that a size could have.
#[derive(Clone, Copy, PartialEq)]
pub enum Shortness {
    Least,
    /// Twice its square root.
    Root,
    Half,
    OneLess,
}

impl Shortness {
    pub fn of(self, least: i128, most: i128) -> i128 {
        let size = match self {
            Self::Least => 1,
            Self::Root => 2 * most.max(0).isqrt(),
            Self::Half => most / 2,
            Self::OneLess => most - 1,
        };
        size.max(least).max(1).min(most)
    }
}

/// How sizes that limit each other, as in `h * w <= 10^5`, share their room.
#[derive(Clone, Copy, PartialEq)]
pub enum Proportions {
    /// The first takes all that it can.
    Tall,
    /// The first is small, and leaves the room to the rows.
    Wide,
    Square,
    /// Rows differ in length, up to twice their share.
    Ragged,
}

/// Where numbers fall between their lower and upper bound.
#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    /// Within this distance of zero, or of the bound nearest to it.
    Low(i128),
    Any,
    /// Every order of magnitude is as likely.
    Scaled,
    High,
    /// Within this distance of the upper bound, where ratios differ by less than floating point can tell.
    Top(i128),
    /// About halfway between the bounds.
    Middle,
    /// At either bound.
    Edge,
    /// Next to a power, where digits carry and floating point goes wrong.
    Round,
    /// The start of an interval is low and its end is high, so that every query covers nearly everything.
    Spanning,
    /// Primes, products of two large ones, and numbers with very many divisors.
    Factors,
    /// Nine in ten are the lowest, or one letter.
    Skewed,
}

/// How each item of a list relates to those before it. For a graph, it selects the shape.
#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Random,
    Equal,
    Ascending,
    Descending,
    Alternating,
    Runs,
    /// Stretches of what came before, in this variable or another.
    Echo,
    /// The same from both ends.
    Mirror,
    /// In equal steps from the lower bound, as in `1 2 3`.
    CountingUp,
    CountingDown,
    /// The first few values, or a word of the story, over and over. Each row of a grid starts one further on.
    Periodic,
    /// The first few values in any order.
    Pooled,
    /// A few long stretches of one value.
    Blocks,
    /// A copy of the list before.
    Parallel,
    /// The list before, in another order.
    Rearranged,
    /// The lowest values, once each and in any order.
    Shuffled,
    /// Close to the value before, in this variable or another. Intervals are then short, and edges join near vertices.
    Beside,
    /// Rows that look like edges form a path, and all other values are random.
    Chained,
}

impl<'a> Plan<'a> {
    /// The size of a plan that only the rules limit.
    pub const UNLIMITED: i128 = u32::MAX as i128;

    pub fn of_size(class: Class, size: i128, values: Values) -> Self {
        Self {
            class,
            size,
            proportions: Proportions::Tall,
            values,
            scalars: values,
            pattern: None,
            example: None,
            mix: None,
            short: None,
        }
    }

    /// Whether its sizes are planned, and not drawn at random.
    pub fn is_full(&self) -> bool {
        self.class >= Class::Large || self.mix.is_some()
    }

    /// How many cells its input may have. A small input has as many as its rules demand.
    pub fn room(&self) -> usize {
        if self.is_full() {
            self.class.most_cells()
        } else {
            Class::Largest.most_cells()
        }
    }

    /// A random mixed plan for the largest inputs. In one out of five, rows that look like edges form a path.
    pub fn mixed(rng: &mut Rng) -> Self {
        Self {
            pattern: (rng.u8(..5) == 0).then_some(Pattern::Chained),
            mix: Some(Mix::random(rng)),
            proportions: pick(
                &[Proportions::Square, Proportions::Square, Proportions::Tall],
                rng,
            ),
            ..Self::of_size(Class::Largest, Self::UNLIMITED, Values::Any)
        }
    }

    /// The same mixed plan with a new wish for one of so many variables.
    pub fn changed(self, variables: usize, rng: &mut Rng) -> Self {
        let mix = self.mix.map(|mix| mix.changed(variables, rng));
        Self { mix, ..self }
    }

    /// The same for lists of at most this size.
    pub fn limited_to(self, class: Class, size: i128) -> Self {
        Self {
            class,
            size,
            ..self
        }
    }

    /// What to try, in turn, when a validator refuses this plan's input: other lone numbers, and then smaller sizes.
    pub fn fallbacks(self) -> [Self; 6] {
        let fallbacks = [
            (Self::UNLIMITED, Values::Low(2)),
            (Self::UNLIMITED, Values::Scaled),
            (20_000, Values::Low(4)),
            (2000, Values::Scaled),
            (2000, Values::Low(2)),
            (300, Values::Low(4)),
        ];
        fallbacks.map(|(size, scalars)| Self {
            size: size.min(self.size),
            scalars,
            ..self
        })
    }

    /// A random plan for one of the classes between the exhaustive and the large ones.
    pub fn small(class: Class, examples: &'a [TestCase], rng: &mut Rng) -> Self {
        use Values::{Any, Edge, Factors, High, Low, Round, Scaled};
        let (size, values) = match class {
            Class::Tiny => (rng.i128(2..=6), Low(rng.i128(1..=5))),
            Class::Boundary => (
                rng.i128(1..=6),
                pick(&[Edge, Edge, High, Round, Round, Any, Scaled, Factors], rng),
            ),
            Class::Medium => (
                rng.i128(20..=120),
                pick(&[Low(2), Low(12), Low(100), Any, Scaled], rng),
            ),
            _ => (rng.i128(5..=14), Low(pick(&[1, 2, 3, 5, 10, 30, 100], rng))),
        };
        let mut plan = Self::of_size(class, size, values);
        if class == Class::Varied {
            plan.example = rng.choice(examples);
        }
        plan
    }
}

/// Whether a [`Values::Skewed`] value is the usual one.
pub fn is_usual(rng: &mut Rng) -> bool {
    rng.u8(..10) > 0
}

/// One of the options, of which there must be some.
pub fn pick<T: Copy>(options: &[T], rng: &mut Rng) -> T {
    options[rng.usize(..options.len())]
}

impl Pattern {
    pub fn pick(rng: &mut Rng) -> Self {
        use Pattern::*;
        if rng.bool() {
            return Self::Random;
        }
        pick(
            &[
                Equal,
                Ascending,
                Descending,
                Alternating,
                Runs,
                Runs,
                Echo,
                Echo,
                Echo,
                Mirror,
                Rearranged,
                Shuffled,
            ],
            rng,
        )
    }
}

impl Values {
    /// A random number of this kind from `low` to `high`, both included.
    pub fn draw(self, low: i128, high: i128, rng: &mut Rng) -> i128 {
        let nearest_to_zero = 0.clamp(low, high);
        let value = match self {
            Self::Low(width) => {
                rng.i128((nearest_to_zero - width).max(low)..=(nearest_to_zero + width).min(high))
            }
            Self::Any | Self::Spanning => rng.i128(low..=high),
            Self::Scaled => {
                let bits = 128 - low.abs().max(high.abs()).leading_zeros();
                Self::Low(1 << rng.u32(..=bits)).draw(low, high, rng)
            }
            Self::High => high - rng.i128(-2..=2).max(0),
            Self::Top(width) => high - rng.i128(0..=width.min(high - low)),
            Self::Middle => low.midpoint(high) + rng.i128(-1..=1),
            Self::Edge => pick(
                &[low, low, low + 1, high - 1, high, high, nearest_to_zero],
                rng,
            ),
            Self::Round => near_a_power(Self::Scaled.draw(low, high, rng), rng),
            Self::Skewed if is_usual(rng) => low,
            Self::Skewed => rng.i128(low..=high),
            Self::Factors => with_extreme_factors(high, rng),
        };
        value.clamp(low, high)
    }
}

/// Rounds towards zero to a power of a small base, a square or a number that ends in zeros, and then moves by at
/// most one. For example, 1500 may become 1023 or 1001.
fn near_a_power(size: i128, rng: &mut Rng) -> i128 {
    let magnitude = size.abs().max(1);
    let power = match rng.u8(..5) {
        0 => 1 << magnitude.ilog2(),
        1 => 10i128.pow(magnitude.ilog10()),
        2 => magnitude.isqrt().pow(2),
        3 => power_at_most(magnitude, rng.i128(3..=9)).unwrap_or(1),
        _ => magnitude - magnitude % 10i128.pow(rng.u32(..=magnitude.ilog10())),
    };
    size.signum() * power + rng.i128(-1..=1)
}

/// A number up to `high` that is a prime, a product of two large primes or of many small ones, or a prime's square.
fn with_extreme_factors(high: i128, rng: &mut Rng) -> i128 {
    match rng.u8(..6) {
        0 | 1 => prime_at_most(high - rng.i128(0..=high.max(0) / 8)),
        2 => {
            let root = prime_at_most(high.max(1).isqrt());
            root * pick(&[root, prime_at_most(root - 1)], rng)
        }
        _ => product_of_small_primes(high, rng),
    }
}

/// 2 where there is none. No number beyond 64 bits is taken for a prime.
fn prime_at_most(most: i128) -> i128 {
    let mut numbers = 2..=most.min(u64::MAX.into());
    numbers.rfind(|number| is_prime(*number)).unwrap_or(2)
}

fn product_of_small_primes(high: i128, rng: &mut Rng) -> i128 {
    let mut product = 1;
    loop {
        let factor = i128::from(pick(&[2, 2, 2, 3, 3, 5, 7, 11, 13], rng));
        if product * factor > high {
            return product;
        }
        product *= factor;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_numbers_include_large_primes_their_squares_and_odd_powers() {
        let mut rng = Rng::with_seed(1);
        let mut draws = |values: Values, high| {
            Vec::from_iter((0..2000).map(|_| values.draw(1, high, &mut rng)))
        };
        let factors = draws(Values::Factors, 10_000);
        assert!(
            [9973, 97 * 97, 97 * 89]
                .iter()
                .all(|number| factors.contains(number))
        );
        assert!(draws(Values::Round, 1000).contains(&125));
    }
}
