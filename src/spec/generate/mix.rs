//! Gives each variable a wish of its own, so that a search can combine what no fixed plan does.
//!
//! A [`Mix`] is one seed for each variable, and each seed stands for a [`Wish`] such as "counting up from the lowest
//! value, with a few exceptions". No wish depends on the size of the input. So a mix that gives a rare answer on a
//! hundred items is likely to give it on the largest input too.

use fastrand::Rng;

use super::model::Column;
use super::plan::{Pattern, Values, pick};
use crate::spec::syntax::VariableId;

/// Further variables share the seeds of the first ones.
const SEEDS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub struct Mix([u64; SEEDS]);

pub struct Wish {
    pub values: Values,
    pub pattern: Pattern,
    pub noise: Noise,
    /// The length of what a pattern repeats, or how far it steps.
    pub period: usize,
    /// Makes the choices that must come out alike at every size, such as the first value.
    pub rng: Rng,
}

/// How many items of a list break its pattern.
#[derive(Clone, Copy)]
pub enum Noise {
    Share(f32),
    /// About this many, however long the list is.
    Items(u8),
}

impl Mix {
    /// In one mix out of four, all variables have the same wish.
    pub fn random(rng: &mut Rng) -> Self {
        if rng.u8(..4) == 0 {
            return Self([rng.u64(..); SEEDS]);
        }
        Self([(); SEEDS].map(|()| rng.u64(..)))
    }

    /// The same with a new wish for one of so many variables.
    pub fn changed(mut self, variables: usize, rng: &mut Rng) -> Self {
        self.0[rng.usize(..variables.clamp(1, SEEDS))] = rng.u64(..);
        self
    }

    /// Under half of the seeds, the columns of a table have one wish.
    pub fn wish(&self, (variable, column): Column, is_scalar: bool, size: i128) -> Wish {
        let seed = self.0[variable % SEEDS];
        let mut rng = Rng::with_seed(seed.wrapping_add(seed % 2 * column as u64));
        let values = any_values(is_scalar, size, &mut rng);
        Wish {
            values,
            pattern: any_pattern(&mut rng),
            noise: match rng.u8(..8) {
                0..4 => Noise::Share(0.0),
                4 | 5 => Noise::Items(rng.u8(1..=4)),
                _ => Noise::Share(pick(&[0.03, 0.1, 0.3], &mut rng)),
            },
            period: pick(&[1, 1, 1, 2, 2, 3, 4, 5, 8], &mut rng),
            rng,
        }
    }

    /// A size from `low` to `most`, for the lists that lie `depth` subscripts deep in the variable.
    pub fn size(&self, variable: VariableId, depth: usize, low: i128, most: i128) -> i128 {
        let mut rng = Rng::with_seed(!self.0[variable % SEEDS].wrapping_add(depth as u64));
        let size = match rng.u8(..16) {
            0 | 1 => low + rng.i128(0..=2),
            2 | 3 => most.max(0).isqrt() * rng.i128(1..=3),
            4 | 5 => low + (most - low) * rng.i128(1..=9) / 10,
            6 => most - rng.i128(1..=2),
            7 => with_many_divisors(most),
            _ => most,
        };
        size.clamp(low, most)
    }

    /// An offset into sets of allowed values.
    pub fn salt(&self) -> usize {
        (self.0[0] >> 54) as usize
    }
}

/// Values are often of the order of the size, as vertices and positions are.
fn any_values(is_scalar: bool, size: i128, rng: &mut Rng) -> Values {
    use Values::{Any, Edge, Factors, High, Low, Middle, Round, Scaled, Skewed, Spanning, Top};
    let narrow = pick(&[1, 2, 3, 5, 10, 30, 100], rng);
    let wide = 1 << rng.u32(7..30);
    let of_size = Low(size >> rng.u32(..3));
    if is_scalar {
        let options = [
            of_size,
            of_size,
            of_size,
            of_size,
            Low(1),
            Low(narrow),
            Low(narrow),
            Low(wide),
            Any,
            Scaled,
            High,
            High,
            Top(narrow),
            Middle,
            Round,
            Factors,
        ];
        return pick(&options, rng);
    }
    let options = [
        Low(1),
        Low(narrow),
        Low(narrow),
        Low(wide),
        of_size,
        Any,
        Any,
        Any,
        Any,
        Edge,
        Scaled,
        High,
        Top(narrow),
        Edge,
        Round,
        Spanning,
        Factors,
        Skewed,
    ];
    pick(&options, rng)
}

fn any_pattern(rng: &mut Rng) -> Pattern {
    use Pattern::*;
    if rng.u8(..5) < 2 {
        return Random;
    }
    let options = [
        Ascending,
        Descending,
        Runs,
        Echo,
        Mirror,
        CountingUp,
        CountingUp,
        CountingDown,
        Periodic,
        Periodic,
        Periodic,
        Pooled,
        Blocks,
        Parallel,
        Parallel,
        Beside,
        Beside,
        Rearranged,
        Shuffled,
        Shuffled,
    ];
    pick(&options, rng)
}

/// The greatest multiple, up to `most`, of the greatest number of this list that is not above it.
fn with_many_divisors(most: i128) -> i128 {
    const COMPOSITES: [i128; 9] = [6, 12, 30, 60, 120, 840, 2520, 27_720, 720_720];
    let fitting = COMPOSITES.into_iter().rfind(|number| *number <= most);
    fitting.map_or(most, |number| most - most % number)
}
