//! Applies what a constraint sentence says to the values that it is about, on the way from a sentence to a rule.
//!
//! In "the elements of a are at most 10", the subject is `a[i]` and the [`Property`] is "at most 10". Together they
//! give the [`Fact`] `a[i] <= 10`, which becomes a rule once `i` has a range. A subject is a [`Tuple`], since it may be
//! a pair such as `(x_i, y_i)`.
//!
//! The subject hole is a placeholder in a condition, which is later replaced by the value that the sentence is about. A
//! place is a variable with some subscripts, and a cell is a single number or character of it. A span is the first and
//! last value of an index. A free index has no range yet. A structure is a named claim about a whole list, such as
//! being sorted. [`Mismatch`] means that the property cannot be said of this subject.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::descriptions::Property;
use super::facts::{Fact, condition_of};
use super::indices::subject_hole;
use super::terms::Tuple;
use crate::spec::syntax::{
    Claim, Comparison, Expr, Function, Items, Kind, Member, Span, Structure,
};

impl Cursor<'_> {
    /// The facts that follow if the subjects have all the properties.
    pub fn apply(&mut self, subjects: &[Tuple], properties: &[Property]) -> Parsed<Vec<Fact>> {
        // Nothing else can be read about a variable whose type is wrong, so only the corrections are returned. The
        // caller applies them and reads the sentence again.
        let corrections = self.type_corrections(subjects, properties);
        if !corrections.is_empty() {
            return Ok(corrections);
        }
        let mut facts = Vec::new();
        for property in properties {
            match property {
                Property::Type(_) => {}
                Property::Stated(stated) => facts.extend(stated.iter().cloned()),
                Property::Distinct => facts.push(self.distinct(subjects)?),
                Property::EqualLengths => {
                    let mut lengths = Vec::new();
                    for list in subjects.concat() {
                        lengths.push(vec![self.length_of(list)?]);
                    }
                    facts.push(Fact::condition(relation_of(&lengths, &Property::Equal)?));
                }
                Property::Lengths(lengths) => {
                    require(lengths.len() == subjects.len())?;
                    for (subject, length) in subjects.concat().into_iter().zip(lengths) {
                        let own = self.length_of(subject)?;
                        facts.push(Fact::condition(Expr::compare(
                            own,
                            Comparison::Equal,
                            length.clone(),
                        )));
                    }
                }
                Property::Equal | Property::Coprime => {
                    facts.push(Fact::condition(relation_of(subjects, property)?))
                }
                _ => {
                    for tuple in subjects {
                        require(tuple.len() == 1)?;
                        facts.extend(self.apply_to_one(tuple[0].clone(), property)?);
                    }
                }
            }
        }
        Ok(facts)
    }

    /// A new type for each subject whose present type the properties contradict.
    fn type_corrections(&self, subjects: &[Tuple], properties: &[Property]) -> Vec<Fact> {
        let spec = &self.names.spec;
        let mut corrections = Vec::new();
        for property in properties {
            for place in subjects.iter().flatten().filter_map(Expr::place) {
                let declared = &spec.variables[place.variable];
                match property {
                    Property::Type(wanted) if declared.kind != *wanted && !spec.is_function() => {
                        corrections.push(Fact::Type(place.variable, *wanted));
                    }
                    Property::Content(_) | Property::Length(_) if declared.depth() == 0 => {
                        corrections.push(Fact::Type(place.variable, Kind::String));
                    }
                    _ => {}
                }
            }
        }
        corrections
    }

    fn distinct(&mut self, subjects: &[Tuple]) -> Parsed<Fact> {
        // Several columns of one row differ within that row, as in "u_i and v_i are distinct".
        let indices: Vec<Vec<char>> = subjects
            .iter()
            .map(|tuple| Expr::And(tuple.clone()).free_indices())
            .collect();
        let is_within_row = subjects.len() > 1
            && indices.iter().all(|own| *own == indices[0])
            && !self.tokens.iter().any(|token| token.is("all"));
        let mut lists = Vec::new();
        for tuple in subjects {
            lists.push(match self.names.list_in(&tuple[0]) {
                Some(list) if list.subscripts.is_empty() && !self.is_string(list) => {
                    let item = Expr::Place(list.item(Expr::Index(self.new_index())));
                    self.items(vec![item])?
                }
                _ if is_within_row => self.items_over(tuple.clone(), &[])?,
                _ => self.items(tuple.clone())?,
            });
        }
        require(lists.len() > 1 || !lists[0].ranges.is_empty())?;
        Ok(Fact::structure(Structure::Distinct, None, lists))
    }

    /// The subject as a list of single values.
    pub fn cells_as_items(&mut self, subject: Expr) -> Parsed<Items> {
        let cell = self.cells_of(subject);
        let items = self.items(vec![cell])?;
        require(!items.ranges.is_empty())?;
        Ok(items)
    }

    fn apply_to_one(&mut self, subject: Expr, property: &Property) -> Parsed<Vec<Fact>> {
        let fact = match property {
            Property::Value(condition) => {
                let value = self.values_of(subject);
                return self.filled_in(condition, &value);
            }
            Property::Content(condition) => {
                let cell = self.cells_of(subject);
                return self.filled_in(condition, &cell);
            }
            Property::Length(condition) => {
                let length = self.length_of(self.whole_of(subject))?;
                return self.filled_in(condition, &length);
            }
            Property::DistinctContent => self.distinct_content(subject)?,
            Property::NoLeadingZeros if self.names.kind_of(&subject) == Some(Kind::String) => {
                self.no_leading_zeros(subject)?
            }
            Property::NoLeadingZeros => return Ok(Vec::new()),
            Property::Structure(structure, span) => {
                let items = self.cells_as_items(subject)?;
                let from_one = || Span {
                    first: Expr::Integer(1),
                    last: items.ranges[0].span.count(),
                };
                let span = structure
                    .takes_span()
                    .then(|| span.clone().unwrap_or_else(from_one));
                Fact::structure(*structure, span, vec![items])
            }
            Property::CopyOf(structure, source) => Fact::structure(
                *structure,
                None,
                vec![
                    self.cells_as_items(source.clone())?,
                    self.cells_as_items(subject)?,
                ],
            ),
            _ => return Err(Mismatch),
        };
        Ok(vec![fact])
    }

    /// The fact that the subject's rows, items or characters all differ.
    fn distinct_content(&mut self, subject: Expr) -> Parsed<Fact> {
        let part = match self.names.list_in(&subject) {
            Some(table)
                if table.subscripts.is_empty() && self.names.has_named_columns(table.variable) =>
            {
                Expr::Place(table.item(Expr::Index(self.new_index())))
            }
            Some(list) if !self.is_string(list) => self.values_of(subject),
            _ => self.cells_of(subject),
        };
        let items = self.items(vec![part])?;
        Ok(Fact::structure(Structure::Distinct, None, vec![items]))
    }

    /// The fact that a string of more than one digit does not start with 0.
    fn no_leading_zeros(&mut self, subject: Expr) -> Parsed<Fact> {
        let subject = self.values_of(subject);
        let string = subject.place().ok_or(Mismatch)?;
        let first = Expr::Place(string.item(Expr::Integer(self.names.spec.origin())));
        let is_long = Expr::compare(
            Expr::Length(string.clone()),
            Comparison::Greater,
            Expr::Integer(1),
        );
        let starts_otherwise = Expr::compare(first, Comparison::Unequal, Expr::Character('0'));
        Ok(Fact::condition(is_long.implies(starts_otherwise)))
    }

    /// The list that a run such as `s_1 s_2 ... s_n` spells out. Anything else stays as it is.
    fn whole_of(&self, subject: Expr) -> Expr {
        match &subject {
            Expr::Place(place)
                if self.names.spec.is_cell(place)
                    && place
                        .subscripts
                        .last()
                        .is_some_and(|last| self.ends_of_run(last).is_some()) =>
            {
                Expr::Place(place.prefix(place.subscripts.len() - 1))
            }
            _ => subject,
        }
    }

    /// A condition with a value in the place of its subject.
    pub fn filled_in(&mut self, condition: &Expr, value: &Expr) -> Parsed<Vec<Fact>> {
        let parts = match condition {
            Expr::And(parts) | Expr::Or(parts) => &parts[..],
            Expr::Not(inner) => std::slice::from_ref(&**inner),
            _ => {
                let facts = self.typed(
                    condition.map(&|part| (*part == subject_hole()).then(|| value.clone())),
                )?;
                return Ok(facts.into_iter().map(with_plain_equality).collect());
            }
        };
        let mut filled = Vec::new();
        for part in parts {
            let facts = self.filled_in(part, value)?;
            match condition_of(&facts) {
                Ok(condition) => filled.push(condition),
                // These facts hold no condition, only a correction of the type, so they are passed on unchanged.
                Err(Mismatch) => return Ok(facts),
            }
        }
        Ok(vec![Fact::condition(match condition {
            Expr::And(_) => Expr::And(filled),
            Expr::Or(_) => Expr::Or(filled),
            _ => negation_of(filled.remove(0)),
        })])
    }
}

/// A set of one member reads better as an equality.
fn with_plain_equality(fact: Fact) -> Fact {
    if let Fact::Claim(Claim::Condition(Expr::In(value, members))) = &fact
        && let [Member::One(only)] = &members[..]
    {
        return Fact::condition(Expr::compare(
            (**value).clone(),
            Comparison::Equal,
            only.clone(),
        ));
    }
    fact
}

/// The opposite of a condition. That of `a = b` is written `a != b`.
pub fn negation_of(condition: Expr) -> Expr {
    match condition {
        Expr::Compare(terms, signs) if signs[..] == [Comparison::Equal] => {
            Expr::Compare(terms, vec![Comparison::Unequal])
        }
        other => Expr::Not(Box::new(other)),
    }
}

/// The condition that the subjects are all equal, or that two of them are coprime.
fn relation_of(subjects: &[Tuple], property: &Property) -> Parsed<Expr> {
    let terms = subjects.concat();
    require(terms.len() > 1 && terms.len() == subjects.len())?;
    if matches!(property, Property::Equal) {
        let signs = vec![Comparison::Equal; terms.len() - 1];
        return Ok(Expr::Compare(terms, signs));
    }
    require(terms.len() == 2)?;
    Ok(Expr::compare(
        Expr::Call(Function::Gcd, terms),
        Comparison::Equal,
        Expr::Integer(1),
    ))
}
