//! Generates test inputs from a specification.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. Given `1 <= n <= 100` and a list of `n` numbers, a [`Generator`] makes inputs from the
//! shortest lists up to `n = 100`. Each input is checked against the rules before it is returned.
//!
//! A [`Plan`] says what kind of input is wanted, and its [`Class`] says roughly how large. The [`Model`] holds the
//! rules as plain conditions. A [`fill::Filler`] meets them one *cell* at a time, where a cell is one number, character or
//! list length. Structures such as trees are written beforehand, and sums are repaired afterwards. When a plan cannot
//! be met, it is made easier and tried again.
//!
//! A *lone number* is a variable that is not a list. A *total* is a rule that bounds a sum over all test cases of an
//! input, such as the sum of `n`. `room` is the number of cells that an input may still have.
//!
//! The same seed must give the same inputs on any machine. So work is limited by counting evaluation *steps*, never by
//! time, and a change to the order of random draws changes the inputs.

mod arrange;
mod attempt;
mod choose;
mod exhaustive;
mod fill;
mod generator;
mod graphs;
mod limits;
mod lower;
mod mending;
mod mix;
mod model;
mod odometer;
mod packing;
mod plan;
mod reach;
mod repair;
mod style;
mod uniform;
mod used;
mod worst_cases;

pub use generator::Generator;
pub(super) use mending::{allowed_near, mended};
pub(super) use model::Model;
pub use plan::{Class, Plan};
pub(super) use plan::{Values, pick};
pub(super) use reach::bounds_of;
pub use reach::size_reached;

/// An input of this size or more, whose plan is not known, is taken to be large.
const LARGE_BYTES: usize = 2000;

/// The text of one generated input, and the size class that it was planned for.
#[derive(Clone)]
pub struct Input {
    pub class: Class,
    pub text: String,
}

impl Input {
    /// The longest text of one input.
    pub const MOST_BYTES: usize = 6 << 20;

    pub fn of_text(text: String) -> Self {
        let class = if text.len() < LARGE_BYTES {
            Class::Small
        } else {
            Class::Large
        };
        Self { class, text }
    }
}

/// Values that a problem's story or its solutions name, and that are therefore worth trying.
#[derive(Clone, Default)]
pub struct Constants {
    pub numbers: Vec<i128>,
    /// Each is the codes of its characters, and none is empty.
    pub words: Vec<Vec<i128>>,
    /// The story is about divisors or primes.
    pub has_divisors: bool,
}
