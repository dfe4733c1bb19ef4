//! Reads what a story says right beside the name of a list.
//!
//! "A frog wants to cross on stones at x_1 < x_2 < ... < x_n" is no plain fact, but its formula can only be about `x`.
//! So can the adjective in "n planks with odd lengths l_1, ..., l_n".

use super::clauses::before_the_task;
use super::series::Series;
use super::wording::{Measure, kind_of_number};
use crate::spec::read::accounting::Account;
use crate::spec::read::cursor::Cursor;
use crate::spec::read::phrases::match_at;
use crate::spec::read::tokens::Token;
use crate::spec::syntax::{Expr, Rule, Structure};

/// The middle of a chain of comparisons, with the order that it gives.
const CHAINS: [(&str, Structure); 4] = [
    ("< ... <", Structure::Increasing),
    ("<= ... <=", Structure::NonDecreasing),
    ("> ... >", Structure::Decreasing),
    (">= ... >=", Structure::NonIncreasing),
];

impl Account<'_> {
    pub(super) fn rules_beside_names(&self, sentence: &[Token]) -> Vec<Rule> {
        let tokens = before_the_task(sentence);
        (0..tokens.len())
            .filter_map(|start| {
                let rest = &tokens[start..];
                self.chain_at(rest).or_else(|| self.adjective_at(rest))
            })
            .flatten()
            .collect()
    }

    fn chain_at(&self, tokens: &[Token]) -> Option<Vec<Rule>> {
        let (end, order) = CHAINS
            .into_iter()
            .find_map(|(chain, order)| Some((match_at(chain, tokens, 0)?, order)))?;
        Some(self.order_rules(&self.list_at(&tokens[end..])?, &[order]))
    }

    fn adjective_at(&self, tokens: &[Token]) -> Option<Vec<Rule>> {
        let mut cursor = Cursor::new(self.names(), tokens);
        let condition = kind_of_number(&mut cursor).ok()?;
        let (noun, rest) = tokens[cursor.position..].split_first()?;
        let list = self.list_at(rest).filter(|_| noun.is_prose())?;
        Some(self.measure_rules(&list, Measure::Values, &condition))
    }

    /// The flat list that the tokens start by naming.
    fn list_at(&self, tokens: &[Token]) -> Option<Series> {
        let Ok(Expr::Place(place)) = Cursor::new(self.names(), tokens).named() else {
            return None;
        };
        Some(Series::of(&place)).filter(|series| series.depth(self.names()) == 1)
    }
}
