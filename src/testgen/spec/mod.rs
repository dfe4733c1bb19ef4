//! An input's shape and constraints, read from its statement into one specification.
//!
//! Every variable is a number or nested lists of numbers; a string is a list of character codes. The specification
//! is the validator. The generator in `../generate` only proposes inputs, and the validator has the last word.

mod alphabet;
mod expr;
mod format_block;
mod formula;
mod graph;
mod input_prose;
mod known_sums;
mod leetcode;
mod read;
mod sentences;
#[cfg(test)]
mod tests;
mod tex;
mod validate;
mod wire;

pub use expr::{Env, Expr, Miss, Op, Place, Val};
pub use graph::{Graph, Reach};
pub use known_sums::KnownSums;
pub use read::read;

/// One test case's values, by variable.
pub type Data = Vec<Val>;

#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub vars: Vec<Var>,
    /// `None` for a function, whose arguments are the variables.
    layout: Option<Vec<Block>>,
    /// Set when an input holds several test cases.
    pub cases: Option<Cases>,
    pub rules: Vec<Rule>,
    pub distinct: Vec<Distinct>,
    pub graphs: Vec<Graph>,
    /// The sentences that were not understood. With any, a valid input cannot be told from an invalid one.
    pub unread: Vec<String>,
    /// The statement's examples, each as its test cases.
    pub examples: Vec<Vec<Data>>,
}

#[derive(Clone, Debug, Default)]
pub struct Var {
    pub name: String,
    pub kind: Kind,
    /// One for each level of list. A string's characters are the last.
    pub dims: Vec<Dim>,
    /// The only strings that it may be, if the statement lists them.
    pub words: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Number,
    Text,
    Boolean,
}

#[derive(Clone, Debug, Default)]
pub struct Dim {
    /// The subscript of the first item.
    pub first: i128,
    /// What the layout says the length is.
    length: Option<Expr>,
}

/// Lines of standard input, each a list of variables.
#[derive(Clone, Debug)]
enum Block {
    Line(Vec<usize>),
    /// These lines come once for each row of their variables.
    Rows(Vec<Vec<usize>>),
    /// Each row is one line that starts with the variable `tag`, whose value picks the rest.
    Queries {
        tag: usize,
        forms: Vec<(i128, Vec<usize>)>,
    },
}

#[derive(Clone, Debug)]
pub struct Cases {
    name: String,
    pub fewest: i128,
    pub most: i128,
    /// Quantities whose sum over the cases is bounded.
    pub totals: Vec<(Expr, i128)>,
}

/// A condition that holds for every value of its free subscripts at which the guard holds.
#[derive(Clone, Debug)]
pub struct Rule {
    pub guard: Option<Expr>,
    pub holds: Expr,
    /// It only steers the generator towards valid inputs.
    pub is_hint: bool,
}

/// No tuple occurs more than `times` times among all of the lists.
#[derive(Clone, Debug)]
pub struct Distinct {
    pub tuples: Vec<Vec<Expr>>,
    pub times: usize,
    /// `(a, b)` is the same as `(b, a)`.
    pub unordered: bool,
    /// Each row is counted apart.
    pub per_row: bool,
}

impl Distinct {
    fn of(tuple: Vec<Expr>) -> Self {
        Self {
            tuples: vec![tuple],
            times: 1,
            unordered: false,
            per_row: false,
        }
    }
}

impl Spec {
    fn var(&self, name: &str) -> Option<usize> {
        self.vars.iter().position(|var| var.name == name)
    }

    fn add(&mut self, holds: Expr) {
        self.rules.push(Rule {
            guard: None,
            holds,
            is_hint: false,
        });
    }

    /// Whether the place is one number or character, and not a list.
    pub fn is_leaf(&self, place: &Place) -> bool {
        place.subs.len() == self.vars[place.var].dims.len()
    }

    /// The place with free subscripts added, up to `depth` of them.
    fn deepened(&self, mut place: Place, depth: usize) -> Place {
        place
            .subs
            .extend((place.subs.len()..depth).map(Expr::Index));
        place
    }

    /// Every number or character under the place.
    fn leaves(&self, place: Place) -> Expr {
        let depth = self.vars[place.var].dims.len();
        Expr::At(self.deepened(place, depth))
    }
}
