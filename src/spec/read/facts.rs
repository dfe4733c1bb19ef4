//! What a sentence says, and the rules that come of it.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::graphs::GraphClaim;
use super::indices::{
    free_in, is_about_indices, is_implicit, quantify, row_index, with_plain_indices,
};
use crate::spec::syntax::{
    Aggregate, Claim, Comparison, Expr, Function, Items, Kind, Rule, Span, Structure, VariableId,
};

#[derive(Clone)]
pub enum Fact {
    /// It may have free indices.
    Claim(Claim),
    /// A layout shows a string as it shows a number, and only a sentence or an example tells them apart.
    Type(VariableId, Kind),
    /// Which variables hold the edges is settled once all bounds are known.
    Graph(GraphClaim),
    /// The one list whose bounds are this span has each of its values.
    Covering(Span),
}

/// What has been read of some sentences.
#[derive(Default)]
pub struct Findings {
    pub rules: Vec<Rule>,
    pub types: Vec<(VariableId, Kind)>,
    pub graphs: Vec<GraphClaim>,
    pub coverings: Vec<Span>,
}

impl Fact {
    pub fn condition(condition: Expr) -> Self {
        Self::Claim(Claim::Condition(condition))
    }

    pub fn structure(structure: Structure, span: Option<Span>, lists: Vec<Items>) -> Self {
        Self::Claim(Claim::structure(structure, span, lists))
    }

    /// The fact, held to be true only where the guard is.
    pub fn guarded(self, guard: &Expr) -> Parsed<Self> {
        match self {
            Self::Claim(Claim::Condition(condition)) => {
                Ok(Self::condition(guard.clone().implies(condition)))
            }
            Self::Claim(Claim::Structure {
                structure: Structure::Distinct,
                mut lists,
                ..
            }) if lists.len() == 1 => {
                require(
                    guard
                        .free_indices()
                        .iter()
                        .all(|index| lists[0].binds(*index)),
                )?;
                lists[0].filter = Some(Expr::all(
                    lists[0].filter.iter().chain([guard]).cloned().collect(),
                ));
                Ok(Self::structure(Structure::Distinct, None, lists))
            }
            Self::Type(..) => Ok(self),
            _ => Err(Mismatch),
        }
    }
}

/// The facts as one condition, if they are all conditions.
pub fn condition_of(facts: &[Fact]) -> Parsed<Expr> {
    let mut conditions = Vec::new();
    for fact in facts {
        match fact {
            Fact::Claim(Claim::Condition(condition)) => conditions.push(condition.clone()),
            Fact::Type(..) => {}
            _ => return Err(Mismatch),
        }
    }
    require(!conditions.is_empty())?;
    Ok(Expr::all(conditions))
}

impl Cursor<'_> {
    /// The list that a tuple with free indices stands for. It runs over the indices that the statement does not write
    /// if there are any, so that `a_{i,1}, ..., a_{i,k}` is one row, and otherwise over those that it writes.
    pub fn items(&self, tuple: Vec<Expr>) -> Parsed<Items> {
        let free = Expr::And(tuple.clone()).free_indices();
        let own: Vec<char> = free
            .iter()
            .copied()
            .filter(|index| is_implicit(*index))
            .collect();
        let written: Vec<char> = free
            .iter()
            .copied()
            .filter(|index| *index != row_index())
            .collect();
        let indices = [own, written, free]
            .into_iter()
            .find(|indices| !indices.is_empty());
        self.items_over(tuple, &indices.unwrap_or_default())
    }

    pub fn items_over(&self, tuple: Vec<Expr>, indices: &[char]) -> Parsed<Items> {
        let quantified = quantify(
            &self.names.spec,
            indices,
            &tuple.iter().collect::<Vec<_>>(),
            &self.scope,
        )?;
        let filter = (!quantified.guards.is_empty()).then(|| Expr::all(quantified.guards));
        Ok(Items {
            tuple,
            ranges: quantified.ranges,
            filter,
        })
    }

    /// The sum, count, least or greatest of a term over all of its free indices.
    pub fn aggregate_of_all(&self, aggregate: Aggregate, term: Expr) -> Parsed<Expr> {
        let indices = term.free_indices();
        require(!indices.is_empty())?;
        Ok(Expr::aggregate(
            aggregate,
            self.items_over(vec![term], &indices)?,
        ))
    }

    /// Turns a sentence's facts into rules.
    pub fn finish(&mut self, facts: Vec<Fact>) -> Parsed<Findings> {
        let mut findings = Findings::default();
        let mut claims = Vec::new();
        for fact in facts {
            match fact {
                Fact::Claim(Claim::Condition(condition)) if is_about_indices(&condition) => {
                    self.scope.push(condition)
                }
                Fact::Claim(Claim::Condition(condition)) => {
                    claims.extend(
                        condition
                            .conjuncts()
                            .into_iter()
                            .cloned()
                            .map(Claim::Condition),
                    );
                }
                Fact::Claim(claim) => claims.push(claim),
                Fact::Type(variable, kind) => findings.types.push((variable, kind)),
                Fact::Covering(span) => findings.coverings.push(span),
                Fact::Graph(claim) => findings.graphs.push(claim),
            }
        }
        // A bound on a letter that is no subscript anywhere is about a variable that was not found.
        let used: Vec<&Expr> = claims
            .iter()
            .flat_map(Claim::expressions)
            .flat_map(Expr::parts)
            .collect();
        for index in self.scope.iter().flat_map(Expr::free_indices) {
            let is_usual = matches!(index, 'i' | 'j') || !index.is_ascii();
            require(is_usual || used.contains(&&Expr::Index(index)))?;
        }
        for claim in claims {
            findings.rules.push(self.rule_of(claim)?);
        }
        Ok(findings)
    }

    fn rule_of(&self, claim: Claim) -> Parsed<Rule> {
        let spec = &self.names.spec;
        let claim = match &claim {
            Claim::Condition(condition) => self.as_structure(condition).unwrap_or(claim),
            _ => claim,
        };
        let quantified = quantify(spec, &free_in(&claim), &claim.expressions(), &self.scope)?;
        let claim = match claim {
            _ if quantified.guards.is_empty() => claim,
            Claim::Condition(condition) => {
                Claim::Condition(Expr::all(quantified.guards).implies(condition))
            }
            _ => return Err(Mismatch),
        };
        Ok(with_plain_indices(
            spec,
            &Rule::new(quantified.ranges, claim),
        ))
    }

    /// Some conditions are better known by a name, and are much quicker to check under it.
    fn as_structure(&self, condition: &Expr) -> Option<Claim> {
        self.as_distinct(condition)
            .or_else(|| self.as_covering(condition))
    }

    /// `a_i != a_j` for `i != j` says that the `a_i` are distinct.
    fn as_distinct(&self, condition: &Expr) -> Option<Claim> {
        let mut guards = Vec::new();
        let mut inner = condition;
        while let Expr::If(guard, consequence) = inner {
            guards.extend(guard.conjuncts());
            inner = consequence;
        }
        let alternatives = match inner {
            Expr::Or(parts) => parts.iter().collect(),
            single => vec![single],
        };
        let mut left = Vec::new();
        let mut right = Vec::new();
        for alternative in alternatives {
            match alternative {
                Expr::Compare(terms, signs) if signs[..] == [Comparison::Unequal] => {
                    left.push(terms[0].clone());
                    right.push(terms[1].clone());
                }
                _ => return None,
            }
        }
        let on_left = Expr::And(left.clone()).free_indices();
        let on_right = Expr::And(right.clone()).free_indices();
        let only_in = |own: &[char], other: &[char]| match own
            .iter()
            .filter(|index| !other.contains(index))
            .collect::<Vec<_>>()[..]
        {
            [index] => Some(*index),
            _ => None,
        };
        let first = only_in(&on_left, &on_right)?;
        let second = only_in(&on_right, &on_left)?;
        let as_first = |expr: &Expr| expr.with_index(second, &Expr::Index(first));
        let renamed: Vec<Expr> = right.iter().map(as_first).collect();

        let mut filters = Vec::new();
        for guard in guards.into_iter().filter(|guard| !is_about_indices(guard)) {
            if guard.free_indices().contains(&first) && guard.free_indices().contains(&second) {
                return None;
            }
            if !filters.contains(&as_first(guard)) {
                filters.push(as_first(guard));
            }
        }
        let is_swapped = left.len() == 2 && renamed.iter().rev().eq(&left);
        let tuple = if renamed == left {
            left
        } else if is_swapped {
            vec![
                Expr::Call(Function::Min, left.clone()),
                Expr::Call(Function::Max, left),
            ]
        } else {
            return None;
        };
        // Whatever ends the two indices are given, together they cover the whole list.
        let ranges = quantify(
            &self.names.spec,
            &[first],
            &tuple.iter().collect::<Vec<_>>(),
            &[],
        )
        .ok()?
        .ranges;
        let filter = (!filters.is_empty()).then(|| Expr::all(filters));
        Some(Claim::structure(
            Structure::Distinct,
            None,
            vec![Items {
                tuple,
                ranges,
                filter,
            }],
        ))
    }

    /// "For each x there is an i with a_i = x" says that the list covers the range of x.
    fn as_covering(&self, condition: &Expr) -> Option<Claim> {
        let Expr::Compare(terms, signs) = condition else {
            return None;
        };
        let ([Expr::Aggregate(Aggregate::Count, items), Expr::Integer(1)], [Comparison::AtLeast]) =
            (&terms[..], &signs[..])
        else {
            return None;
        };
        let Expr::Compare(sides, equality) = &items.tuple[0] else {
            return None;
        };
        let ([item, Expr::Index(value)], [Comparison::Equal]) = (&sides[..], &equality[..]) else {
            return None;
        };
        let span = quantify(&self.names.spec, &[*value], &[], &self.scope)
            .ok()?
            .ranges
            .pop()?
            .span;
        Some(Claim::structure(
            Structure::Covers,
            Some(span),
            vec![Items::of(item.clone(), items.ranges.clone())],
        ))
    }
}
