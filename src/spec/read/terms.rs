//! Parses the arithmetic in constraint sentences into the expressions of which rules are made.
//!
//! For example, `2 \times 10^5` becomes a product, `|S|` the length of `S`, and `A_1 + ... + A_N` the sum of `A[i]`.
//! From the loosest binding to the tightest, the levels are `term`, `product`, `power` and `atom`.
//!
//! A run is a list written with dots, such as `A_1, ..., A_N`. It is read as its general item `A[i]`, with a new index
//! whose ends are added to the scope. The scope is the list of conditions that the sentence puts on its indices, such
//! as `1 <= i < n`. A free index has no range yet. A place is a variable with some subscripts, and a cell is a single
//! number or character of it.
//!
//! An alias is a name for an expression, such as a table's column, and its guard says which rows have that column. The
//! row index is a placeholder for the current row of a table or of a repeated input line. A family is a set of separate
//! variables `a_1`, `a_2` and so on, which `a_i` stands for together.
//!
//! The methods belong to [`Cursor`], a position in a sentence's tokens. Its `eat`, `expect` and `sees` take a phrase,
//! in which `(a|b)` is a choice and `[a]` is optional. [`Mismatch`] means that the words are not of the form tried, and
//! `attempt` and `first_of` then go back.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::indices::row_index;
use super::tokens::Class;
use crate::spec::syntax::{
    Aggregate, Comparison, Expr, Function, Kind, Operator, Place, VariableId,
};

/// One value, or the parts of a tuple such as `(x_i, y_i)`.
pub type Tuple = Vec<Expr>;

const NUMBER_WORDS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];

impl Cursor<'_> {
    /// A term, or a number that is spelled out.
    pub fn amount(&mut self) -> Parsed<Expr> {
        if let Some(number) = NUMBER_WORDS.iter().position(|word| self.sees_symbol(word)) {
            self.move_to(self.position + 1);
            return Ok(Expr::Integer(number as i128));
        }
        if let Some(length) = self.attempt(Self::length_in_words) {
            return Ok(length);
        }
        let term = self.term()?;
        require(!matches!(term, Expr::Text(_)) && self.names.list_in(&term).is_none())?;
        Ok(term)
    }

    fn length_in_words(&mut self) -> Parsed<Expr> {
        self.expect("the (length|size) of")?;
        let list = self.named()?;
        self.length_of(list)
    }

    pub fn term(&mut self) -> Parsed<Expr> {
        let first = self.product()?;
        let mut sum = first.clone();
        loop {
            if let Some(last) =
                self.attempt(|cursor| cursor.expect("+ ... +").and_then(|()| cursor.product()))
            {
                let item = self.run(&first, &last)?;
                sum = Expr::aggregate(Aggregate::Sum, self.items(vec![item])?);
            } else if let Some((operator, right)) = self.attempt(Self::addend) {
                sum = Expr::binary(operator, sum, right);
            } else {
                return Ok(sum);
            }
        }
    }

    fn addend(&mut self) -> Parsed<(Operator, Expr)> {
        let operator = if self.eat("+") {
            Operator::Add
        } else {
            self.expect("-").map(|()| Operator::Subtract)?
        };
        Ok((operator, self.product()?))
    }

    pub fn product(&mut self) -> Parsed<Expr> {
        let mut product = self.power()?;
        while let Some((operator, right)) = self.attempt(|cursor| cursor.factor(&product)) {
            product = Expr::binary(operator, product, right);
        }
        Ok(product)
    }

    fn factor(&mut self, left: &Expr) -> Parsed<(Operator, Expr)> {
        require(!matches!(left, Expr::Text(_)))?;
        for (sign, operator) in [
            ("*", Operator::Multiply),
            ("/", Operator::Divide),
            ("%", Operator::Remainder),
        ] {
            if self.eat_symbol(sign) {
                return Ok((operator, self.power()?));
            }
        }
        // Factors also stand side by side, as in 2N and N(N-1).
        let next = self.peek().ok_or(Mismatch)?;
        let is_in_one_formula = next.is_math
            && self.tokens[self.position - 1].is_math
            && (matches!(left, Expr::Integer(_)) || self.ends_bounded_term(self.position + 1));
        require(
            next.class == Class::Word && (!next.is_spaced || is_in_one_formula)
                || next.is("(") && !next.is_spaced,
        )?;
        let right = self.power()?;
        require(
            right.has_place()
                && self.names.list_in(&right).is_none()
                && self.names.list_in(left).is_none(),
        )?;
        Ok((Operator::Multiply, right))
    }

    /// Whether a term that is bounded ends here, as in `H W <= 9` or "the sum of `H W` over all test cases".
    fn ends_bounded_term(&self, position: usize) -> bool {
        self.tokens
            .get(position)
            .is_some_and(|token| token.is_math && token.is_comparison() || token.is("over"))
    }

    fn power(&mut self) -> Parsed<Expr> {
        if self.eat("-") {
            return Ok(match self.attempt(Self::power).ok_or(Mismatch)? {
                Expr::Integer(number) => Expr::Integer(-number),
                other => Expr::Negative(Box::new(other)),
            });
        }
        let base = self.atom()?;
        match self.attempt(|cursor| cursor.expect("^").and_then(|()| cursor.atom())) {
            Some(exponent) => Ok(Expr::binary(Operator::Power, base, exponent)),
            None => Ok(base),
        }
    }

    pub fn atom(&mut self) -> Parsed<Expr> {
        self.first_of(&[
            Self::number,
            |cursor| Ok(Expr::Text(cursor.take(Class::Literal)?.text.clone())),
            |cursor| cursor.bracketed("(", ")", Self::term),
            |cursor| cursor.bracketed("{", "}", Self::term),
            |cursor| {
                Ok(Expr::Call(
                    Function::Floor,
                    vec![cursor.bracketed("⌊", "⌋", Self::term)?],
                ))
            },
            |cursor| {
                Ok(Expr::Call(
                    Function::Ceil,
                    vec![cursor.bracketed("⌈", "⌉", Self::term)?],
                ))
            },
            Self::between_bars,
            Self::fraction,
            Self::sigma,
            Self::call,
            Self::named,
            Self::letters_side_by_side,
            Self::index,
        ])
    }

    fn number(&mut self) -> Parsed<Expr> {
        let text = &self.take(Class::Number)?.text;
        let places = text
            .split_once('.')
            .map_or(0, |(_, fraction)| fraction.len() as u32);
        let digits = text.replace('.', "").parse().map_err(|_| Mismatch)?;
        let number = if places == 0 {
            Expr::Integer(digits)
        } else {
            Expr::Decimal { digits, places }
        };
        // As in 2e5.
        let exponent = self
            .peek()
            .filter(|next| !next.is_spaced)
            .and_then(|next| next.text.strip_prefix('e')?.parse().ok());
        let Some(exponent) = exponent else {
            return Ok(number);
        };
        self.move_to(self.position + 1);
        let power = Expr::binary(Operator::Power, Expr::Integer(10), Expr::Integer(exponent));
        Ok(Expr::binary(Operator::Multiply, number, power))
    }

    fn between_bars(&mut self) -> Parsed<Expr> {
        let inner = self.bracketed("|", "|", Self::term)?;
        Ok(match self.names.list_in(&inner) {
            Some(list) => Expr::Length(list.clone()),
            None => Expr::Call(Function::Abs, vec![inner]),
        })
    }

    fn fraction(&mut self) -> Parsed<Expr> {
        let is_binomial = self.eat("[binomial coefficient] binom");
        require(is_binomial || self.eat("frac"))?;
        let (upper, lower) = match self.atom()? {
            // Single letters need no braces, as in \frac AB.
            Expr::Binary(Operator::Multiply, upper, lower)
                if !self.tokens[self.position - 1].is("}") =>
            {
                (*upper, *lower)
            }
            upper => (upper, self.atom()?),
        };
        if is_binomial {
            return Ok(Expr::Call(Function::Binomial, vec![upper, lower]));
        }
        Ok(Expr::binary(Operator::Divide, upper, lower))
    }

    /// Reads a sum sign with its term. Its limits are in the scope only until the sum's index has been given its range.
    fn sigma(&mut self) -> Parsed<Expr> {
        self.expect("∑")?;
        let outer_scope = self.scope.len();
        let mut indices = Vec::new();
        if self.eat("_") {
            let limits = self.first_of(&[
                Self::limits_of_sum,
                |cursor| cursor.bracketed("{", "}", Self::condition),
                Self::atom,
            ])?;
            indices = limits.free_indices();
            if matches!(limits, Expr::Compare(..)) {
                self.scope.push(limits);
            }
        }
        let term = self.product()?;
        let term = self.cells_of(term);
        let sum = match term.free_indices() {
            free if free.is_empty() => Err(Mismatch),
            free if indices.is_empty() => self.items_over(vec![term], &free),
            _ => self.items_over(vec![term], &indices[..1]),
        };
        self.scope.truncate(outer_scope);
        Ok(Expr::aggregate(Aggregate::Sum, sum?))
    }

    fn limits_of_sum(&mut self) -> Parsed<Expr> {
        let (index, first) = self.bracketed("{", "}", |cursor| {
            let index = cursor.index()?;
            cursor.expect("=")?;
            Ok((index, cursor.term()?))
        })?;
        self.expect("^")?;
        Ok(Expr::between(first, index, self.atom()?))
    }

    fn call(&mut self) -> Parsed<Expr> {
        let name = self.take(Class::Word)?.text.to_lowercase();
        let (open, close) = if self.sees_symbol("{") {
            ("{", "}")
        } else {
            ("(", ")")
        };
        let arguments = self.bracketed(open, close, |cursor| cursor.listed(","))?;
        require(arguments.iter().all(|tuple| tuple.len() == 1))?;
        let mut arguments = arguments.concat();
        let aggregate = match (name.as_str(), &arguments[..]) {
            ("len" | "length", [list]) => {
                return Ok(Expr::Length(
                    self.names.list_in(list).ok_or(Mismatch)?.clone(),
                ));
            }
            ("sum", [_]) => Aggregate::Sum,
            ("max", [_]) => Aggregate::Greatest,
            ("min", [_]) => Aggregate::Least,
            ("min" | "max" | "gcd" | "abs" | "floor" | "ceil", _) => {
                return Ok(Expr::Call(
                    Function::named(&name).ok_or(Mismatch)?,
                    arguments,
                ));
            }
            _ => return Err(Mismatch),
        };
        let term = self.cells_of(arguments.remove(0));
        Ok(Expr::aggregate(aggregate, self.items(vec![term])?))
    }

    /// A letter that names nothing else.
    pub fn index(&mut self) -> Parsed<Expr> {
        let token = self.take(Class::Word)?;
        require(!self.sees("_") && !self.sees_symbol("[") && !self.is_article(self.position - 1))?;
        match token.text.as_bytes() {
            [letter @ b'a'..=b'z'] => Ok(Expr::Index(char::from(*letter))),
            // An index is one character, so `i'` is stored as `I`. Nothing clashes with that, because only lowercase
            // letters are read as indices.
            [letter @ b'a'..=b'z', b'\''] => {
                Ok(Expr::Index(char::from(*letter).to_ascii_uppercase()))
            }
            _ => Err(Mismatch),
        }
    }

    fn is_article(&self, position: usize) -> bool {
        const AFTER_A_NAME: [&str; 12] = [
            "is", "are", "and", "or", "consists", "contains", "has", "does", "consist", "contain",
            "of", "in",
        ];
        let next = self.tokens.get(position + 1);
        self.tokens[position].is("a")
            && next.is_some_and(|next| next.is_prose() && !next.is_any(&AFTER_A_NAME))
    }

    /// `NK`, where `N` and `K` are variables.
    fn letters_side_by_side(&mut self) -> Parsed<Expr> {
        let token = self.take(Class::Word)?;
        let is_formula =
            token.is_math || token.text.chars().all(|letter| letter.is_ascii_uppercase());
        require(is_formula && (2..=3).contains(&token.text.len()) && !self.sees("_"))?;
        let mut factors = Vec::new();
        for letter in token.text.chars() {
            let variable = self
                .names
                .variable(&letter.to_string(), self.visible)
                .ok_or(Mismatch)?;
            factors.push(Expr::Place(self.place_of(variable, Vec::new())?));
        }
        require(
            factors
                .iter()
                .all(|factor| self.names.list_in(factor).is_none()),
        )?;
        factors
            .into_iter()
            .reduce(|left, right| Expr::binary(Operator::Multiply, left, right))
            .ok_or(Mismatch)
    }

    /// A variable or an alias, with its subscripts.
    pub fn named(&mut self) -> Parsed<Expr> {
        require(self.peek().is_some() && !self.is_article(self.position))?;
        let mut name = self.take(Class::Word)?.text.clone();
        // A subscript may be part of the name, as in `S_x` or `a_1`.
        if let Some(longer) = self.attempt(|cursor| cursor.name_with_suffix(&name)) {
            name = longer;
        }
        require(self.names.is_known(&name))?;
        let mut subscripts = self.attempt(Self::subscripts).unwrap_or_default();
        while let Some(more) = self.attempt(|cursor| {
            cursor.bracketed("[", "]", |cursor| cursor.separated(",", Self::subscript))
        }) {
            subscripts.extend(more);
        }
        let value = match self.names.variable(&name, self.visible) {
            Some(variable) => Expr::Place(self.place_of(variable, subscripts)?),
            None => self.aliased(&name, subscripts)?,
        };
        if self.eat(". (length|size)") {
            self.attempt(|cursor| cursor.bracketed("(", ")", |_| Ok(())));
            return Ok(Expr::Length(
                self.names.list_in(&value).ok_or(Mismatch)?.clone(),
            ));
        }
        self.eat(". val");
        Ok(value)
    }

    fn name_with_suffix(&mut self, name: &str) -> Parsed<String> {
        self.expect("(_|.)")?;
        let is_braced = self.eat_symbol("{");
        let suffix = self.first_of(&[
            |cursor| cursor.take(Class::Word),
            |cursor| cursor.take(Class::Number),
        ])?;
        require(!is_braced || self.eat_symbol("}"))?;
        let longer = format!("{name}_{}", suffix.text);
        require(self.names.is_known(&longer))?;
        Ok(longer)
    }

    fn subscripts(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("_")?;
        if !self.eat_symbol("{") {
            return Ok(vec![self.first_of(&[Self::index_of_lists, Self::atom])?]);
        }
        let subscripts = self.first_of(&[
            |cursor| {
                cursor
                    .separated(",", Self::subscript)
                    .and_then(|all| require(cursor.sees_symbol("}")).map(|()| all))
            },
            // Some write a_{i_j} or a_{ij} for a_{i,j}.
            |cursor| {
                let row = cursor
                    .take(Class::Word)?
                    .text
                    .chars()
                    .map(Expr::Index)
                    .collect::<Vec<_>>();
                require(
                    row.iter()
                        .all(|index| matches!(index, Expr::Index('i'..='k'))),
                )?;
                Ok([row, cursor.attempt(Self::subscripts).unwrap_or_default()].concat())
            },
        ])?;
        self.expect_symbol("}")?;
        Ok(subscripts)
    }

    fn subscript(&mut self) -> Parsed<Expr> {
        let alone = self.attempt(|cursor| {
            let index = cursor.index_of_lists()?;
            require(
                cursor
                    .peek()
                    .is_some_and(|next| next.is_any(&[",", "}", "]"])),
            )?;
            Ok(index)
        });
        alone.map_or_else(|| self.term(), Ok)
    }

    /// A letter that is a subscript here, although it is also the name of a list, or of a column, elsewhere.
    /// A query's value may be a subscript, as in `A_x`, but `A_i` is every item even where the queries have an `i`.
    fn index_of_lists(&mut self) -> Parsed<Expr> {
        let name = &self.peek().ok_or(Mismatch)?.text;
        let is_list = |variable: VariableId| {
            self.names.spec.variables[variable].depth() > 0
                && (!self.names.symbols[variable].hides_row || name == "i" || name == "j")
        };
        require(self.names.variable(name, self.visible).is_some_and(is_list))?;
        self.index()
    }

    fn place_of(&self, variable: VariableId, mut subscripts: Vec<Expr>) -> Parsed<Place> {
        let declared = &self.names.spec.variables[variable];
        let is_row_written = subscripts.len() == declared.depth()
            || subscripts.len() == declared.dimensions.len() && declared.kind != Kind::String;
        if self.names.symbols[variable].hides_row && !is_row_written {
            subscripts.insert(0, Expr::Index(row_index()));
        }
        require(subscripts.len() <= declared.depth())?;
        Ok(Place {
            variable,
            subscripts,
        })
    }

    fn aliased(&mut self, name: &str, subscripts: Vec<Expr>) -> Parsed<Expr> {
        let alias = self
            .names
            .alias_with(name, subscripts.first())
            .ok_or(Mismatch)?;
        let mut subscripts = subscripts.into_iter();
        let mut row = Expr::Index(row_index());
        if alias.meaning.free_indices().contains(&row_index()) {
            row = subscripts.next().unwrap_or(row);
        }
        self.scope.extend(
            alias
                .guard
                .iter()
                .map(|guard| guard.with_index(row_index(), &row)),
        );
        let mut meaning = alias.meaning.with_index(row_index(), &row);
        for subscript in subscripts {
            meaning = Expr::Place(
                self.names
                    .list_in(&meaning)
                    .ok_or(Mismatch)?
                    .item(subscript),
            );
        }
        Ok(meaning)
    }

    /// The items of a list, down to its numbers or characters. Anything else stays as it is.
    pub fn cells_of(&mut self, mut expr: Expr) -> Expr {
        while let Some(list) = self.names.list_in(&expr) {
            expr = Expr::Place(list.item(Expr::Index(self.new_index())));
        }
        expr
    }

    /// The items of a list, down to its numbers or whole strings.
    pub fn values_of(&mut self, mut expr: Expr) -> Expr {
        while let Some(list) = self.names.list_in(&expr)
            && (list.subscripts.len() < self.names.spec.variables[list.variable].dimensions.len()
                || self.names.kind_of(&expr) != Some(Kind::String))
        {
            expr = Expr::Place(list.item(Expr::Index(self.new_index())));
        }
        expr
    }

    /// The general item of a run from `first` to `last`, which differ in one subscript. Its ends join the scope.
    pub fn run(&mut self, first: &Expr, last: &Expr) -> Parsed<Expr> {
        let index = Expr::Index(self.new_index());
        if let (Expr::Call(Function::Abs, first), Expr::Call(Function::Abs, last)) = (first, last) {
            return Ok(Expr::Call(
                Function::Abs,
                vec![self.run(&first[0], &last[0])?],
            ));
        }
        let (Some(from), Some(to)) = (first.place(), last.place()) else {
            // A run of plain numbers, as in (1, 2, ..., N).
            require(!first.has_place() && first.free_indices().is_empty())?;
            self.scope
                .push(Expr::between(first.clone(), index.clone(), last.clone()));
            return Ok(index);
        };
        require(from.variable == to.variable && from.subscripts.len() == to.subscripts.len())?;
        let mut item = from.clone();
        let differing: Vec<usize> = (0..from.subscripts.len())
            .filter(|depth| from.subscripts[*depth] != to.subscripts[*depth])
            .collect();
        let [depth] = differing[..] else {
            return Err(Mismatch);
        };
        item.subscripts[depth] = index.clone();
        self.scope.push(Expr::between(
            from.subscripts[depth].clone(),
            index,
            to.subscripts[depth].clone(),
        ));
        Ok(if matches!(first, Expr::Length(_)) {
            Expr::Length(item)
        } else {
            Expr::Place(item)
        })
    }

    /// The ends of a run of plain numbers that [`Self::run`] has made.
    pub fn ends_of_run(&self, item: &Expr) -> Option<(Expr, Expr)> {
        self.scope.iter().find_map(|condition| match condition {
            Expr::Compare(terms, signs)
                if signs[..] == [Comparison::AtMost; 2] && terms[1] == *item =>
            {
                Some((terms[0].clone(), terms[2].clone()))
            }
            _ => None,
        })
    }

    /// Terms and tuples with a separator between them. A run with dots counts as its general item.
    pub fn listed(&mut self, separator: &'static str) -> Parsed<Vec<Tuple>> {
        let mut listed = self.entry()?;
        loop {
            if let Some(tuple) = self.attempt(|cursor| cursor.run_of_tuples(&listed)) {
                listed = vec![tuple];
            } else if let Some(last) = self.attempt(|cursor| {
                cursor
                    .expect("[,] ... [,] [and]")
                    .and_then(|()| cursor.term())
            }) {
                let is_in_run = |tuple: &Tuple| {
                    tuple[0].place().map(|place| place.variable)
                        == last.place().map(|place| place.variable)
                        || !tuple[0].has_place()
                };
                let start = listed
                    .iter()
                    .rposition(|tuple| !is_in_run(tuple))
                    .map_or(0, |before| before + 1);
                let first = listed.get(start).ok_or(Mismatch)?[0].clone();
                listed.truncate(start);
                listed.push(vec![self.run(&first, &last)?]);
            } else if let Some(more) =
                self.attempt(|cursor| cursor.expect(separator).and_then(|()| cursor.entry()))
            {
                listed.extend(more);
            } else {
                return Ok(listed);
            }
        }
    }

    /// The general tuple of `(x_1, y_1), ..., (x_n, y_n)`, from the dots on.
    fn run_of_tuples(&mut self, before: &[Tuple]) -> Parsed<Tuple> {
        self.expect("[,] ... [,] [and]")?;
        let first = &before[0];
        let last = self.entry()?.concat();
        require(first.len() > 1 && first.len() == last.len())?;
        let item = self.run(&first[0], &last[0])?;
        let row = item.place().ok_or(Mismatch)?.subscripts.clone();
        let in_row = |part: &Expr| match part {
            Expr::Place(place) if place.subscripts.len() == row.len() => Ok(Expr::Place(Place {
                variable: place.variable,
                subscripts: row.clone(),
            })),
            _ => Err(Mismatch),
        };
        first.iter().map(in_row).collect()
    }

    /// One term or tuple, or all members of a family of variables.
    pub fn entry(&mut self) -> Parsed<Vec<Tuple>> {
        self.first_of(&[
            |cursor| Ok(vec![vec![cursor.term()?]]),
            |cursor| {
                Ok(vec![
                    cursor
                        .bracketed("(", ")", |cursor| cursor.listed(","))?
                        .concat(),
                ])
            },
            |cursor| {
                Ok(vec![
                    cursor
                        .bracketed("[", "]", |cursor| cursor.listed(","))?
                        .concat(),
                ])
            },
            Self::unordered_pair,
            Self::family,
        ])
    }

    /// `{u_i, v_i}`, as the pair of its lesser and its greater member.
    fn unordered_pair(&mut self) -> Parsed<Vec<Tuple>> {
        let members = self
            .bracketed("{", "}", |cursor| cursor.listed(","))?
            .concat();
        require(members.len() == 2 && members.iter().all(Expr::has_place))?;
        let ends = [Function::Min, Function::Max].map(|end| Expr::Call(end, members.clone()));
        Ok(vec![ends.to_vec()])
    }

    fn family(&mut self) -> Parsed<Vec<Tuple>> {
        let members = self.names.family(&self.take(Class::Word)?.text);
        require(!members.is_empty())?;
        let subscripts = self.subscripts()?;
        require(matches!(subscripts[..], [Expr::Index(_)]))?;
        Ok(members
            .into_iter()
            .map(|member| vec![Expr::Place(self.names.in_row(member))])
            .collect())
    }
}
