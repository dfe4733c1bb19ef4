//! Finds the subjects of a constraint sentence, which are the values that its rule will be about.
//!
//! In "each element of a is positive", the subject is `a[i]`, with a newly invented index `i`. `predicates` reads the
//! rest, and the rule says that every `a[i]` is positive. A subject is a [`Tuple`] of expressions, which has one member
//! except for the likes of `(x_i, y_i)`.
//!
//! A place is a variable with some subscripts, and a cell is a single number or character of it. A span is the first
//! and last value of an index. The scope is the list of conditions that the sentence puts on its indices, such as `1 <=
//! i < n`. The visible variables are those declared before the sentence.
//!
//! The methods belong to [`Cursor`], a position in a sentence's tokens. Its `eat`, `expect` and `sees` take a phrase,
//! in which `(a|b)` is a choice and `[a]` is optional. [`Mismatch`] means that the words are not of the form tried, and
//! `attempt` and `first_of` then go back.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::terms::Tuple;
use crate::spec::syntax::{Dimension, Expr, Function, Kind, Place, Span, VariableId};

const QUANTIFIER: &str = "[all [of]|each [of]|every|both|any] [the|these] [given|provided]";
const PARTS: &str = "(element|elements|value|values|integer|integers|number|numbers|entry|entries|item \
    |items|string|strings|word|words|pair|pairs|point|points)";
const CHARACTERS: &str = "(character|characters|letter|letters|symbol|symbols|digit|digits)";

impl Cursor<'_> {
    pub fn subjects(&mut self) -> Parsed<Vec<Tuple>> {
        self.eat(QUANTIFIER);
        self.first_of(&[
            Self::lengths,
            Self::sum_as_subject,
            Self::count_as_subject,
            Self::absolute_values,
            Self::character_at,
            Self::stretch_of_characters,
            Self::parts_of_lists,
            Self::named_subjects,
            Self::unnamed_subject,
        ])
    }

    pub fn named_subjects(&mut self) -> Parsed<Vec<Tuple>> {
        self.attempt(Self::noun_before_names);
        // As in `P = (P_1, ..., P_N)`.
        self.attempt(|cursor| {
            let list = cursor.named()?;
            cursor.expect("=")?;
            require(cursor.names.list_in(&list).is_some() && cursor.sees_symbol("("))
        });
        let subjects = self.listed("(, [and]|and)")?;
        require(subjects.iter().flatten().all(Expr::has_place))?;
        // As in "all (r_i, c_i) in sources".
        self.attempt(|cursor| {
            cursor.expect("in")?;
            let list = cursor.named()?;
            require(
                list.place()
                    .is_some_and(|place| subjects[0][0].mentions(place.variable)),
            )
        });
        Ok(subjects)
    }

    /// The count and the noun of "the 2N values A_1, ..., A_N".
    fn noun_before_names(&mut self) -> Parsed<()> {
        const WHOLES: &str = "(array|arrays|sequence|sequences|list|grid|matrix|permutation|vertices \
            |cells|[initial] set of)";
        let first = self.peek().ok_or(Mismatch)?;
        require(!first.is_prose() && first.text.len() == 1 || !self.names.is_known(&first.text))?;
        self.attempt(|cursor| cursor.amount().and_then(|_| require(cursor.sees(PARTS))));
        require(self.eat(PARTS) || self.eat(WHOLES))?;
        let next = self.peek().ok_or(Mismatch)?;
        require(!next.is_prose() || self.names.is_known(&next.text))
    }

    fn lengths(&mut self) -> Parsed<Vec<Tuple>> {
        let lists = if self.eat("number of [the] nodes in") {
            self.eat(QUANTIFIER);
            self.first_of(&[Self::named_subjects, Self::unnamed_subject])?
        } else {
            self.expect("(length|lengths|size|sizes) of")?;
            self.subjects()?
        };
        let mut lengths = Vec::new();
        for list in lists.concat() {
            lengths.push(vec![self.length_of(list)?]);
        }
        Ok(lengths)
    }

    fn absolute_values(&mut self) -> Parsed<Vec<Tuple>> {
        self.expect("absolute (value|values) of")?;
        let subjects = self.subjects()?.concat();
        let absolute = |subject| vec![Expr::Call(Function::Abs, vec![self.cells_of(subject)])];
        Ok(subjects.into_iter().map(absolute).collect())
    }

    pub fn length_of(&self, list: Expr) -> Parsed<Expr> {
        match self.names.list_in(&list) {
            Some(list) => Ok(Expr::Length(list.clone())),
            None => Err(Mismatch),
        }
    }

    /// "the first character of S" or "the j-th character of S_i".
    fn character_at(&mut self) -> Parsed<Vec<Tuple>> {
        let ordinal = self.attempt(Self::ordinal);
        let is_last = ordinal.is_none() && self.eat("last");
        let has_last_too = ordinal.is_some() && self.eat("and [the] last");
        let index = if ordinal.is_none() && !is_last {
            Some(self.atom()?)
        } else {
            None
        };
        require(index.is_none() || self.eat("- th"))?;
        self.expect("(character|characters|letter|letters|element|elements|digit)")?;
        let mut items = Vec::new();
        for list in self.owners()? {
            let list = self.names.list_in(&list).ok_or(Mismatch)?;
            let span = self.names.spec.span_of(list);
            if has_last_too {
                items.push(vec![Expr::Place(list.item(span.last.clone()))]);
            }
            let subscript = match (ordinal, &index) {
                (Some(number), _) => span.first.plus(number - 1),
                (None, Some(index)) => index.clone(),
                (None, None) => span.last,
            };
            items.push(vec![Expr::Place(list.item(subscript))]);
        }
        Ok(items)
    }

    /// The lists after "of". Where the input has one string, a sentence need not name it.
    fn owners(&mut self) -> Parsed<Vec<Expr>> {
        if self.eat("(of|in)") {
            return Ok(self.subjects()?.concat());
        }
        match self.names.lists()[..] {
            [only] if self.is_string(&Place::whole(only)) => Ok(vec![Expr::variable(only)]),
            _ => Err(Mismatch),
        }
    }

    /// "the last three characters of S", or "the second and subsequent characters".
    fn stretch_of_characters(&mut self) -> Parsed<Vec<Tuple>> {
        let is_last = self.sees("last");
        let skipped = self.attempt(|cursor| {
            let ordinal = cursor.ordinal()?;
            cursor.expect("and (subsequent|later|following)")?;
            Ok(ordinal - 1)
        });
        let mut count = 0;
        if skipped.is_none() {
            self.expect("(first|last)")?;
            let Expr::Integer(number @ 1..) = self.amount()? else {
                return Err(Mismatch);
            };
            count = number;
        }
        self.expect("(characters|letters|elements)")?;
        let mut items = Vec::new();
        for list in self.owners()? {
            let list = self.names.list_in(&list).ok_or(Mismatch)?;
            let Span { first, last } = self.names.spec.span_of(list);
            let (first, last) = match skipped {
                Some(skipped) => (first.plus(skipped), last),
                None if is_last => (last.clone().plus(1 - count), last),
                None => (first.clone(), first.plus(count - 1)),
            };
            let index = Expr::Index(self.new_index());
            self.scope.push(Expr::between(first, index.clone(), last));
            items.push(vec![Expr::Place(list.item(index))]);
        }
        Ok(items)
    }

    /// "the elements of a and b" or "each character in words[i]".
    fn parts_of_lists(&mut self) -> Parsed<Vec<Tuple>> {
        self.attempt(|cursor| cursor.amount().and_then(|_| require(cursor.sees(PARTS))));
        let is_of_characters = self.eat(CHARACTERS);
        let is_of_rows = self.sees("(element|elements|pair|pairs|point|points|item|items)");
        require(is_of_characters || self.eat(PARTS))?;
        self.expect("(of|in)")?;
        let mut parts = Vec::new();
        for tuple in self.subjects()? {
            let list = match &tuple[..] {
                [only] => self.names.list_in(only).cloned(),
                _ => None,
            };
            parts.push(match list {
                Some(list)
                    if is_of_rows
                        && list.subscripts.is_empty()
                        && self.names.has_named_columns(list.variable) =>
                {
                    vec![Expr::Place(list.item(Expr::Index(self.new_index())))]
                }
                Some(list) if is_of_characters || self.is_string(&list) => {
                    vec![self.cells_of(Expr::Place(list))]
                }
                Some(list) => vec![self.values_of(Expr::Place(list))],
                None => tuple,
            });
        }
        Ok(parts)
    }

    pub fn is_string(&self, list: &Place) -> bool {
        let declared = &self.names.spec.variables[list.variable];
        declared.kind == Kind::String && list.subscripts.len() == declared.dimensions.len()
    }

    /// "the string", "this sequence" or "the elements", where it is clear which variable that is.
    pub fn unnamed_subject(&mut self) -> Parsed<Vec<Tuple>> {
        self.eat("(this|input|linked)");
        let variables = &self.names.spec.variables;
        let is_text = |variable: VariableId| variables[variable].kind == Kind::String;
        let is_array = |variable: VariableId| {
            !is_text(variable) && variables[variable].depth() > 0 && !self.is_column(variable)
        };
        let all = 0..variables.len().min(self.visible);
        let is_plural = self.sees("(strings|words)");
        let is_part = self.sees("(characters|character|elements|element|integers|numbers|values)");
        let candidates: Vec<VariableId> =
            if self.sees("(string|strings|word|words|character|characters)") {
                all.filter(|variable| is_text(*variable)).collect()
            } else if self.sees("(grid|matrix|board|table)") {
                all.filter(|variable| variables[*variable].depth() == 2)
                    .collect()
            } else if self
                .sees("(array|sequence|list|elements|element|integers|numbers|values|permutation)")
            {
                all.filter(|variable| is_array(*variable)).collect()
            } else if self.sees("tree") {
                all.filter(|variable| variables[*variable].kind == Kind::TreeNode)
                    .collect()
            } else {
                return self.points();
            };
        self.move_to(self.position + 1);
        // In a section that describes the lines one by one, a sentence is about the last line before it.
        let chosen = match &candidates[..] {
            [_] => &candidates[..],
            [_, ..] if is_plural => &candidates[..],
            [.., last] if *last + 1 == self.visible => std::slice::from_ref(last),
            _ => return Err(Mismatch),
        };
        let mut subjects = Vec::new();
        for variable in chosen {
            let whole = Expr::variable(*variable);
            let is_list_of_strings =
                variables[*variable].kind == Kind::String && variables[*variable].depth() > 1;
            let is_grid =
                self.tokens[self.position - 1].is_any(&["grid", "matrix", "board", "table"]);
            subjects.push(vec![match whole {
                whole if is_part => self.cells_of(whole),
                whole if is_list_of_strings && !is_grid => self.values_of(whole),
                whole => whole,
            }]);
        }
        Ok(subjects)
    }

    /// Whether the variable is one of several numbers on each line of a loop.
    fn is_column(&self, variable: VariableId) -> bool {
        matches!(
            self.names.spec.variables[variable].dimensions[..],
            [Dimension::Loop(_)]
        )
    }

    /// "the points", if there is one pair of variables that are coordinates by their names.
    pub fn points(&mut self) -> Parsed<Vec<Tuple>> {
        self.attempt(Self::amount);
        self.expect("(points|coordinates|positions|locations)")?;
        self.coordinates().map(|tuple| vec![tuple])
    }

    pub fn coordinates(&mut self) -> Parsed<Tuple> {
        let row = Expr::Index(self.new_index());
        if self.names.spec.is_function()
            && let Some(points) = self.names.variable("points", self.visible)
        {
            let point = Place::whole(points).item(row);
            return Ok([0, 1]
                .map(|column| Expr::Place(point.item(Expr::Integer(column))))
                .to_vec());
        }
        let mut tuple = Vec::new();
        for letter in ["x", "y", "z"] {
            let is_it = |variable: &VariableId| {
                self.names.symbols[*variable]
                    .written
                    .eq_ignore_ascii_case(letter)
                    && self.is_column(*variable)
            };
            match (0..self.names.symbols.len())
                .filter(is_it)
                .collect::<Vec<_>>()[..]
            {
                [variable] => tuple.push(Expr::Place(Place::whole(variable).item(row.clone()))),
                [] if letter == "z" => {}
                _ => return Err(Mismatch),
            }
        }
        Ok(tuple)
    }
}
