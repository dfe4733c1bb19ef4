//! Records what each name in a statement stands for, so that its constraints can be read as rules.
//!
//! A name is either a variable of the input, whose spelling is kept in a [`Symbol`], or an [`Alias`] for an expression.
//! For example, `edges[i] = [u_i, v_i]` makes `u` an alias, so that `1 <= u_i` bounds `edges[i][0]`.
//!
//! A loop is a group of input lines that repeats, and a row is one repetition of it, or one item of a table. The row
//! index is a placeholder for the current row of a table or of a repeated input line. A place is a variable with some
//! subscripts, and a cell is a single number or character of it. A sentence's visible variables are those declared
//! before it.

use super::indices::row_index;
use crate::spec::parse::is_keyword;
use crate::spec::syntax::{Dimension, Expr, Kind, Place, Spec, Variable, VariableId};

#[derive(Clone, Default)]
pub struct Names {
    /// The declarations so far.
    pub spec: Spec,
    /// One for each variable.
    pub symbols: Vec<Symbol>,
    pub aliases: Vec<Alias>,
}

/// A variable as the statement writes it.
#[derive(Clone)]
pub struct Symbol {
    pub written: String,
    /// It stands in a loop, but is written without that loop's subscript, as the `l` and `r` of a query are.
    pub hides_row: bool,
}

/// A name that is no variable of its own.
#[derive(Clone)]
pub struct Alias {
    pub name: String,
    /// For a column of a table, this has the index [`row_index`], for which the alias's own subscript stands.
    pub meaning: Expr,
    /// The rows that have this column, where not all do.
    pub guard: Option<Expr>,
    /// The subscript that a column is written with. It tells the `u_i` of one table from the `u_j` of another.
    pub subscript: Option<Expr>,
}

impl Names {
    /// A name that is taken, or is a keyword of the language, gets a suffix.
    pub fn declare(
        &mut self,
        written: &str,
        kind: Kind,
        dimensions: Vec<Dimension>,
        hides_row: bool,
    ) -> VariableId {
        let plain: String = written
            .chars()
            .map(|next| {
                if next.is_ascii_alphanumeric() {
                    next
                } else {
                    '_'
                }
            })
            .collect();
        let mut name = plain.clone();
        for suffix in 2.. {
            if !is_keyword(&name) && self.spec.variable_named(&name).is_none() {
                break;
            }
            name = if suffix == 2 && is_keyword(&name) {
                format!("{plain}_")
            } else {
                format!("{plain}{suffix}")
            };
        }
        self.spec.variables.push(Variable {
            name,
            kind,
            dimensions,
        });
        self.symbols.push(Symbol {
            written: written.to_owned(),
            hides_row,
        });
        self.symbols.len() - 1
    }

    /// Of variables that share a name, this gives the last one among the first `visible`.
    pub fn variable(&self, written: &str, visible: usize) -> Option<VariableId> {
        let is_it = |symbol: &Symbol| symbol.written == written;
        let visible = &self.symbols[..visible.min(self.symbols.len())];
        visible
            .iter()
            .rposition(is_it)
            .or_else(|| self.symbols.iter().position(is_it))
    }

    pub fn alias(&self, name: &str) -> Option<&Alias> {
        self.aliases.iter().find(|alias| alias.name == name)
    }

    /// The alias that is written with this subscript, or else the first of its name.
    pub fn alias_with(&self, name: &str, subscript: Option<&Expr>) -> Option<&Alias> {
        let is_it = |alias: &&Alias| alias.name == name && alias.subscript.as_ref() == subscript;
        self.aliases.iter().find(is_it).or_else(|| self.alias(name))
    }

    /// The same names, in which a column that two tables write alike means the later table. `None` if there is none.
    pub fn with_later_columns(&self) -> Option<Self> {
        let has_twin = |(position, alias): (usize, &Alias)| {
            let is_alike =
                |other: &Alias| other.name == alias.name && other.subscript == alias.subscript;
            self.aliases[..position].iter().any(is_alike)
        };
        if !self.aliases.iter().enumerate().any(has_twin) {
            return None;
        }
        let mut names = self.clone();
        names.aliases.reverse();
        Some(names)
    }

    /// The variables that are lists or strings.
    pub fn lists(&self) -> Vec<VariableId> {
        let variables = &self.spec.variables;
        (0..variables.len())
            .filter(|variable| variables[*variable].depth() > 0)
            .collect()
    }

    pub fn is_known(&self, name: &str) -> bool {
        self.variable(name, usize::MAX).is_some() || self.alias(name).is_some()
    }

    /// Does nothing if the name has a meaning already.
    pub fn define(&mut self, name: &str, meaning: Expr) {
        if !self.is_known(name) {
            self.define_column(Alias {
                name: name.to_owned(),
                meaning,
                guard: None,
                subscript: None,
            });
        }
    }

    /// Does nothing if a variable has the name. Of aliases that are written alike, the first counts.
    pub fn define_column(&mut self, alias: Alias) {
        if self.variable(&alias.name, usize::MAX).is_none() {
            self.aliases.push(alias);
        }
    }

    /// The lone variables `a_1`, `a_2` and so on, which `a_i` stands for together.
    pub fn family(&self, name: &str) -> Vec<VariableId> {
        let is_member = |symbol: &Symbol| {
            let suffix = symbol
                .written
                .strip_prefix(name)
                .and_then(|rest| rest.strip_prefix('_'));
            suffix.is_some_and(|suffix| suffix.parse::<u32>().is_ok())
        };
        (0..self.symbols.len())
            .filter(|variable| is_member(&self.symbols[*variable]))
            .collect()
    }

    /// The variable in the present row of its loop, or all of it if it is in no loop.
    pub fn in_row(&self, variable: VariableId) -> Place {
        match self.spec.variables[variable].dimensions.first() {
            Some(Dimension::Loop(_)) => Place::whole(variable).item(Expr::Index(row_index())),
            _ => Place::whole(variable),
        }
    }

    /// Whether the variable's rows are tuples whose columns have names.
    pub fn has_named_columns(&self, variable: VariableId) -> bool {
        let is_column = |alias: &Alias| {
            alias
                .meaning
                .place()
                .is_some_and(|place| place.variable == variable && place.subscripts.len() == 2)
        };
        self.aliases.iter().any(is_column)
    }

    pub fn kind_of(&self, expr: &Expr) -> Option<Kind> {
        let Expr::Place(place) = expr else {
            return None;
        };
        let kind = self.spec.variables[place.variable].kind;
        Some(if kind == Kind::String && self.spec.is_cell(place) {
            Kind::Character
        } else {
            kind
        })
    }

    /// The place, if the expression names a list or a string.
    pub fn list_in<'a>(&self, expr: &'a Expr) -> Option<&'a Place> {
        match expr {
            Expr::Place(place) if !self.spec.is_cell(place) => Some(place),
            _ => None,
        }
    }
}
