//! Reads constraints that call a grid's cells by the story's words, as in "there is at least one empty cell".
//!
//! This is the last resort for a constraint sentence that the main grammar cannot turn into rules. The *story* is the
//! part of the statement that sets the task, and a *kind* is its name for some cells, such as "empty". It explains
//! the kind in free prose, such as "`.` is an empty cell and `#` is a wall", so all that is known is that the word
//! belongs to one of the characters in that sentence.
//!
//! The examples are valid inputs, and settle the rest: every candidate rule that they all meet is kept. Here the
//! candidates include "at least one cell is `.`" and "at least one cell is not `#`". That may ask more than the
//! statement does, so the rules are marked as *assumed*: generated inputs keep to them, and other inputs need not.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use std::collections::BTreeSet;

use super::accounting::Account;
use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::facts::Fact;
use super::indices::subject_hole;
use super::sentences::Sentence;
use super::tokens::{Class, Token};
use crate::spec::syntax::{Comparison, Expr, Member, Place, Rule, VariableId};

/// The words around the name of a kind, which say nothing of which kind it is.
const FILLERS: &[&str] = &[
    "a", "an", "the", "cell", "cells", "square", "squares", "that", "which", "is", "are", "with",
    "without", "not", "no", "already", "in", "on", "grid",
];
/// A longer name describes more than a character can say.
const MOST_WORDS: usize = 2;

/// What a constraint says of a kind of cell.
enum Demand {
    /// The grid has at least so many.
    AtLeast(Expr),
    /// These cells are of the kind.
    At(Vec<Expr>),
}

impl Account<'_> {
    /// Whether the words are such a constraint, and have given rules. `prose` is where the kinds are explained.
    pub fn take_cell_kind(&mut self, tokens: &[Token], prose: &[Sentence]) -> bool {
        match self.rules_for_cell_kind(tokens, prose) {
            Ok(rules) if !rules.is_empty() => {
                for rule in rules {
                    self.keep(Rule {
                        is_assumed: true,
                        ..rule
                    });
                }
                true
            }
            _ => false,
        }
    }

    fn rules_for_cell_kind(&self, tokens: &[Token], prose: &[Sentence]) -> Parsed<Vec<Rule>> {
        require(!self.examples.is_empty())?;
        let grid = self.only_grid().ok_or(Mismatch)?;
        let mut cursor = Cursor::new(&self.draft.names, tokens);
        cursor.eat("it is guaranteed that");
        let demand = cursor.demand_on_cells(grid)?;
        let characters = characters_named(cursor.rest(), prose)?;

        let mut rules = Vec::new();
        match demand {
            Demand::AtLeast(least) => {
                // The word may mean a character, or all but that character.
                for character in characters {
                    for sign in [Comparison::Equal, Comparison::Unequal] {
                        // `count_in` puts each cell in the place of the placeholder `subject_hole()`.
                        let counted =
                            Expr::compare(subject_hole(), sign, Expr::Character(character));
                        let count = cursor.count_in(&vec![Expr::variable(grid)], &counted)?;
                        let enough = Expr::compare(count, Comparison::AtLeast, least.clone());
                        rules.extend(self.fitting_rule(&mut cursor, enough));
                    }
                }
            }
            Demand::At(cells) => {
                for cell in cells {
                    rules.push(
                        self.rule_for_cell(&mut cursor, grid, &cell)
                            .ok_or(Mismatch)?,
                    );
                }
            }
        }
        Ok(rules)
    }

    /// A rule that limits the cell to the characters that the examples have there, which must be of its kind. It
    /// starts from all the grid's characters and drops each one that the examples can do without.
    fn rule_for_cell(&self, cursor: &mut Cursor, grid: VariableId, cell: &Expr) -> Option<Rule> {
        let among = |characters: &BTreeSet<char>| {
            let members = characters.iter().map(|one| Expr::Character(*one));
            Expr::In(Box::new(cell.clone()), members.map(Member::One).collect())
        };
        let mut needed = self.characters_in_examples(grid);
        for character in needed.clone() {
            needed.remove(&character);
            if needed.is_empty() || self.fitting_rule(cursor, among(&needed)).is_none() {
                needed.insert(character);
            }
        }
        self.fitting_rule(cursor, among(&needed))
    }

    /// The condition as a rule, if every example meets it.
    fn fitting_rule(&self, cursor: &mut Cursor, condition: Expr) -> Option<Rule> {
        let mut findings = cursor.finish(vec![Fact::condition(condition)]).ok()?;
        findings.rules.pop().filter(|rule| self.fits(rule))
    }

    /// The variable that is a table of characters, if there is exactly one.
    fn only_grid(&self) -> Option<VariableId> {
        let variables = &self.draft.names.spec.variables;
        let mut grids = (0..variables.len()).filter(|variable| {
            let declared = &variables[*variable];
            declared.kind.is_text() && declared.depth() == 2
        });
        let first = grids.next()?;
        if grids.next().is_some() {
            return None;
        }
        Some(first)
    }

    fn characters_in_examples(&self, grid: VariableId) -> BTreeSet<char> {
        let mut characters = BTreeSet::new();
        for case in self.examples.iter().flatten() {
            for row in case.get(grid, &[]).map_or(&[][..], |rows| rows.items()) {
                characters.extend(row.to_text().chars());
            }
        }
        characters
    }
}

impl Cursor<'_> {
    /// Reads up to the name of the kind.
    fn demand_on_cells(&mut self, grid: VariableId) -> Parsed<Demand> {
        if self.eat("(there (is|are|exists|exist)|the grid (has|contains)) at least") {
            return Ok(Demand::AtLeast(self.amount()?));
        }
        let whole = Place::whole(grid);
        let cells = if self.eat(
            "[all] [the] (cells|squares) on the [outer] (perimeter|border|boundary|edge|edges) [of the grid]",
        ) {
            self.border_of(&whole)
        } else if self.eat("[the] (cell|cells|square|squares)") {
            self.separated("(, [and]|and) [cell|square]", |cursor| {
                match &cursor.entry()?.concat()[..] {
                    [row, column] => Ok(Expr::Place(whole.item(row.clone()).item(column.clone()))),
                    _ => Err(Mismatch),
                }
            })?
        } else {
            let cells = self.listed("(, [and]|and)")?.concat();
            let is_of_grid = |place: &Place| place.variable == grid && place.subscripts.len() == 2;
            require(cells.iter().all(|cell| cell.place().is_some_and(is_of_grid)))?;
            cells
        };
        self.expect("(is|are) [both|all]")?;
        Ok(Demand::At(cells))
    }

    /// The cells of the top row, the bottom row, the left column and the right column, each with an index that runs
    /// along that side.
    fn border_of(&mut self, grid: &Place) -> Vec<Expr> {
        let spec = &self.names.spec;
        let any = Expr::Index(self.new_index());
        let rows = spec.span_of(grid);
        let columns = spec.span_of(&grid.item(any.clone()));
        let cell =
            |row: &Expr, column: &Expr| Expr::Place(grid.item(row.clone()).item(column.clone()));
        vec![
            cell(&rows.first, &any),
            cell(&rows.last, &any),
            cell(&any, &columns.first),
            cell(&any, &columns.last),
        ]
    }
}

/// The characters of the sentences that use the kind's name.
fn characters_named(name: &[Token], prose: &[Sentence]) -> Parsed<BTreeSet<char>> {
    let singular = |token: &Token| token.text.to_lowercase().trim_end_matches('s').to_owned();
    let key_words: Vec<&Token> = name.iter().filter(|token| !token.is_any(FILLERS)).collect();
    require(
        (1..=MOST_WORDS).contains(&key_words.len())
            && key_words.iter().all(|token| token.is_prose()),
    )?;

    let mut characters = BTreeSet::new();
    for sentence in prose {
        let words: Vec<String> = sentence.tokens.iter().map(singular).collect();
        if !key_words
            .iter()
            .all(|token| words.contains(&singular(token)))
        {
            continue;
        }
        // A character is normally marked as a literal. Plain text has no such marks, and there only `#` cannot be
        // mistaken for punctuation or a word.
        let literals = sentence
            .tokens
            .iter()
            .filter(|token| token.class == Class::Literal || token.is("#"));
        characters.extend(literals.filter_map(|token| token.text.parse::<char>().ok()));
    }
    require(!characters.is_empty())?;
    Ok(characters)
}
