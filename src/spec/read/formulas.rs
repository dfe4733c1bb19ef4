//! Comparisons as statements write them: `1 <= n, m <= 100`, `A_1 < ... < A_N`, `(x, y) != (0, 0)`, `t in {1, 2}`.
//!
//! This is part of the grammar that reads a statement's constraint sentences into a specification, and starts at
//! [`Cursor::formula`].
//!
//! - A *chain* is terms with comparison *signs* between them. A *group* is the terms that share one place in it. The
//!   chain `1 <= n, m <= 100` has the group `n, m`, and gives the rules `1 <= n <= 100` and `1 <= m <= 100`.
//! - Each term is a [`Tuple`], which has one member unless it is written like `(x, y)`.
//! - A *run* is items of one list with dots between them, and its *general item* stands for any of them. So `1 <= A_1
//!   < ... < A_N <= 9` gives the facts that `A` is increasing and that `1 <= A[i] <= 9`.
//! - A *place* is a variable or an item of one. A *free index* is a subscript, like that `i`, that has no range yet.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::descriptions::{Property, among};
use super::facts::{Fact, condition_of};
use super::terms::Tuple;
use super::tokens::Class;
use crate::spec::syntax::{Comparison, Expr, Function, Kind, Member, Span, Structure};

/// A chain with lists in it stands for one chain for each choice of their members. More than this is no constraint.
const MOST_CHAINS: usize = 64;

/// A chain of comparisons, where each term may be a list of terms that it holds for alike.
struct Chain {
    groups: Vec<Vec<Tuple>>,
    signs: Vec<Comparison>,
}

impl Cursor<'_> {
    /// A formula that is one condition.
    pub fn condition(&mut self) -> Parsed<Expr> {
        condition_of(&self.formula()?)
    }

    /// Reads a congruence, a membership of a set, or a chain.
    pub fn formula(&mut self) -> Parsed<Vec<Fact>> {
        let first = self.listed(",")?;
        if self.sees("equiv") {
            return self.congruence(&first.concat());
        }
        if self.eat("∉") {
            let expects_text = self.is_about_text(&first);
            let members = self.bracketed("{", "}", |cursor| cursor.values(expects_text))?;
            let denial = Property::Value(Expr::Not(Box::new(among(members))));
            return self.apply(&first, &[denial]);
        }
        if let Some(members) = self.attempt(|cursor| cursor.members_after(&first)) {
            let mut facts = Vec::new();
            for tuple in first {
                require(tuple.len() == 1)?;
                facts.extend(self.typed(Expr::In(Box::new(tuple[0].clone()), members.clone()))?);
            }
            return Ok(facts);
        }
        let mut chain = Chain {
            groups: vec![first],
            signs: Vec::new(),
        };
        let mut facts = Vec::new();
        while let Some(more) = self.attempt(|cursor| cursor.extend_chain(&mut chain)) {
            facts.extend(more);
        }
        require(!chain.signs.is_empty() || !facts.is_empty())?;
        let choices = choices_of(&chain.groups)?;
        if chain.signs.is_empty() {
            return Ok(facts);
        }
        for terms in choices {
            if let Some(condition) = self.comparison_of(terms, chain.signs.clone())? {
                facts.extend(self.typed(condition)?);
            }
        }
        Ok(facts)
    }

    /// The rest of `n \equiv 1 \pmod 2`.
    fn congruence(&mut self, subjects: &[Expr]) -> Parsed<Vec<Fact>> {
        self.expect("equiv")?;
        let Expr::Integer(remainder) = self.atom()? else {
            return Err(Mismatch);
        };
        let is_bracketed = self.eat_symbol("(");
        self.expect("(pmod|mod|%)")?;
        let divisor = self.atom()?;
        require(!is_bracketed || self.eat_symbol(")"))?;
        let fact_of = |subject: &Expr| {
            Fact::condition(subject.clone().has_remainder(divisor.clone(), remainder))
        };
        Ok(subjects.iter().map(fact_of).collect())
    }

    pub fn sign(&mut self) -> Parsed<Comparison> {
        let text = self.take(Class::Symbol)?.text.as_str();
        Comparison::named(if text == "=" { "==" } else { text }).ok_or(Mismatch)
    }

    /// The set after `∈`, or the alternatives in `x = 0 or 1` and `i = 1, 2, ..., N`.
    fn members_after(&mut self, subjects: &[Tuple]) -> Parsed<Vec<Member>> {
        if self.eat("∈") {
            if let Some(span) = self.attempt(Self::interval) {
                return Ok(vec![Member::Span(span)]);
            }
            return self.bracketed("{", "}", |cursor| {
                cursor.values(cursor.is_about_text(subjects))
            });
        }
        self.expect("=")?;
        let members = self.values(self.is_about_text(subjects))?;
        let is_one_term = matches!(members[..], [Member::One(_)]) && !self.is_about_text(subjects);
        require(!is_one_term && !self.is_in_formula() && !self.sees("(is|are)"))?;
        Ok(members)
    }

    /// Whether a comparison or an operator comes next, so that the term before it is not finished.
    pub fn is_in_formula(&self) -> bool {
        self.peek()
            .is_some_and(|next| next.is_comparison() || next.is_any(&["_", "^", "["]))
    }

    pub fn interval(&mut self) -> Parsed<Span> {
        self.bracketed("[", "]", |cursor| {
            let first = cursor.term()?;
            cursor.expect("(,|;)")?;
            Ok(Span {
                first,
                last: cursor.term()?,
            })
        })
    }

    /// Reads one more sign and term. A run with dots gives the order of its list as a fact.
    fn extend_chain(&mut self, chain: &mut Chain) -> Parsed<Vec<Fact>> {
        let sign = self.sign()?;
        if self.eat("...") {
            self.sign()?;
            let last = self.term()?;
            return self.close_run(chain, sign, &last);
        }
        // A name may be given to a bound in passing, as in `A_i < L = 10^8`.
        self.attempt(|cursor| {
            let name = &cursor.take(Class::Word)?.text;
            require(
                !cursor.names.is_known(name)
                    && name.chars().all(|letter| letter.is_ascii_uppercase()),
            )?;
            cursor.expect("=")
        });
        let is_after_text = chain
            .groups
            .last()
            .is_some_and(|group| self.is_about_text(group));
        let group = match self.attempt(|cursor| cursor.group_in(chain, sign)) {
            Some(group) => group,
            None if is_after_text && let Some(character) = self.attempt(Self::lone_character) => {
                vec![vec![character]]
            }
            None => self.entry()?,
        };
        chain.signs.push(sign);
        chain.groups.push(group);
        Ok(Vec::new())
    }

    fn lone_character(&mut self) -> Parsed<Expr> {
        require(
            self.peek()
                .is_some_and(|next| !self.names.is_known(&next.text)),
        )?;
        self.character()
    }

    /// Reads several terms that share a place in the chain, like the `n, m` of `1 <= n, m <= 100`. A comma more often
    /// ends the chain, as in `1 <= n <= 9, 1 <= m`, so the terms must all be variables or indices that the chain does
    /// not have yet, and the sign before them must be one of order.
    fn group_in(&mut self, chain: &Chain, sign: Comparison) -> Parsed<Vec<Tuple>> {
        let start = self.position;
        let group = self.listed(",")?;
        let is_run = self.tokens[start..self.position]
            .iter()
            .any(|token| token.is("..."));
        require(group.len() > 1 || is_run)?;
        let terms: Vec<&Expr> = group.iter().flatten().collect();
        require(
            terms
                .iter()
                .all(|term| term.has_place() || matches!(term, Expr::Index(_))),
        )?;

        let is_order = |sign: Comparison| !matches!(sign, Comparison::Equal | Comparison::Unequal);
        let position = self.position;
        let next = self.attempt(Self::sign);
        self.position = position;
        let earlier: Vec<&Expr> = chain.groups.iter().flatten().flatten().collect();
        let is_after_lower_bound =
            chain.signs.is_empty() && earlier.iter().all(|term| term.free_indices().is_empty());
        let is_simple_term = |term: &&Expr| {
            term.place().is_some() || matches!(term, Expr::Index(_) | Expr::Call(Function::Abs, _))
        };
        let is_repeated = terms
            .iter()
            .enumerate()
            .any(|(at, term)| earlier.contains(term) || terms[..at].contains(term));
        require(is_order(sign) && !is_repeated)?;
        require(match next {
            Some(next) => {
                is_order(next)
                    && (is_after_lower_bound
                        || !chain.signs.is_empty() && terms.iter().all(is_simple_term))
            }
            None => {
                is_after_lower_bound
                    && !self
                        .peek()
                        .is_some_and(|next| next.is_prose() || next.is("∈"))
            }
        })?;
        Ok(group)
    }

    /// Finishes a run whose `last` item has just been read. In the chain, the general item replaces the items before
    /// the dots. The facts are the order of the list, and any equality at either end.
    fn close_run(&mut self, chain: &mut Chain, sign: Comparison, last: &Expr) -> Parsed<Vec<Fact>> {
        let variable = last.place().ok_or(Mismatch)?.variable;
        let is_in_run = |group: &Vec<Tuple>| match &group[..] {
            [tuple] => tuple[0]
                .place()
                .is_some_and(|place| place.variable == variable),
            _ => false,
        };
        let start = chain
            .groups
            .iter()
            .rposition(|group| !is_in_run(group))
            .map_or(0, |before| before + 1);
        let first = chain.groups.get(start).ok_or(Mismatch)?[0][0].clone();
        let item = self.run(&first, last)?;
        let order = Structure::ALL
            .iter()
            .find(|structure| structure.order() == Some(sign))
            .ok_or(Mismatch)?;
        let mut facts = vec![Fact::structure(
            *order,
            None,
            vec![self.items(vec![item.clone()])?],
        )];
        chain.groups.truncate(start);
        chain.signs.truncate(start);

        // In `0 = A_1 < ... < A_N = L` each equality holds for one end of the run, and only bounds the other items.
        let or_equal = match sign {
            Comparison::Less | Comparison::AtMost => Comparison::AtMost,
            _ => Comparison::AtLeast,
        };
        if let (Some(before @ Comparison::Equal), Some(group)) =
            (chain.signs.last_mut(), chain.groups.last())
        {
            *before = or_equal;
            facts.push(Fact::condition(Expr::compare(
                first,
                Comparison::Equal,
                group[0][0].clone(),
            )));
        }
        chain.groups.push(vec![vec![item]]);
        if self.eat("=") {
            let end = self.term()?;
            facts.push(Fact::condition(Expr::compare(
                last.clone(),
                Comparison::Equal,
                end.clone(),
            )));
            chain.signs.push(or_equal);
            chain.groups.push(vec![vec![end]]);
        }
        Ok(facts)
    }

    /// The condition for a chain with one term chosen from each group. It is `None` if the chain only says that
    /// something equals itself, as a definition of a name does.
    fn comparison_of(
        &mut self,
        tuples: Vec<Tuple>,
        mut signs: Vec<Comparison>,
    ) -> Parsed<Option<Expr>> {
        if tuples.iter().any(|tuple| tuple.len() > 1) {
            return self.comparison_of_tuples(&tuples, &signs).map(Some);
        }
        let mut terms = tuples.concat();
        while let Some(same) = (0..signs.len())
            .find(|link| signs[*link] == Comparison::Equal && terms[*link] == terms[link + 1])
        {
            terms.remove(same);
            signs.remove(same);
        }
        // A bound on a list of numbers is a bound on its items.
        if signs
            .iter()
            .any(|sign| !matches!(sign, Comparison::Equal | Comparison::Unequal))
        {
            for term in &mut terms {
                if self.names.kind_of(term) != Some(Kind::String) {
                    *term = self.cells_of(term.clone());
                }
            }
        }
        // In `a[i].length == b[i].length == 2`, the index runs over each list in its own right.
        let lists: Vec<_> = terms
            .iter()
            .filter(|term| !term.free_indices().is_empty())
            .collect();
        let common = terms.iter().find(|term| term.free_indices().is_empty());
        if let Some(common) = common
            && lists.len() > 1
            && signs.iter().all(|sign| *sign == Comparison::Equal)
            && terms.iter().any(|term| matches!(term, Expr::Length(_)))
        {
            let others = terms.iter().filter(|term| *term != common);
            let links =
                others.map(|term| Expr::compare(term.clone(), Comparison::Equal, common.clone()));
            return Ok(Some(Expr::all(links.collect())));
        }
        Ok((!signs.is_empty()).then_some(Expr::Compare(terms, signs)))
    }

    /// Compares two tuples member by member, for equality or inequality only. A list on one side stands for its first
    /// items.
    fn comparison_of_tuples(&self, tuples: &[Tuple], signs: &[Comparison]) -> Parsed<Expr> {
        let ([left, right], [sign]) = (tuples, signs) else {
            return Err(Mismatch);
        };
        let width = left.len().max(right.len());
        let parts_of = |tuple: &Tuple| match self.names.list_in(&tuple[0]) {
            Some(list) if tuple.len() == 1 => {
                let first = self.names.spec.origin();
                (first..)
                    .take(width)
                    .map(|subscript| Expr::Place(list.item(Expr::Integer(subscript))))
                    .collect()
            }
            _ => tuple.clone(),
        };
        let left = parts_of(left);
        let right = parts_of(right);
        require(left.len() == right.len())?;
        let parts = left
            .into_iter()
            .zip(right)
            .map(|(left, right)| Expr::compare(left, *sign, right))
            .collect();
        match sign {
            Comparison::Equal => Ok(Expr::And(parts)),
            Comparison::Unequal => Ok(Expr::Or(parts)),
            _ => Err(Mismatch),
        }
    }
}

/// Every way to take one member of each group.
fn choices_of(groups: &[Vec<Tuple>]) -> Parsed<Vec<Vec<Tuple>>> {
    let mut choices = vec![Vec::new()];
    for group in groups {
        let mut longer = Vec::new();
        for choice in &choices {
            for member in group {
                longer.push([&choice[..], std::slice::from_ref(member)].concat());
            }
        }
        require(longer.len() <= MOST_CHAINS)?;
        choices = longer;
    }
    Ok(choices)
}
