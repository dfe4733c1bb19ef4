//! Turns what a constraint sentence says into rules of the specification.
//!
//! The grammar reads a sentence of a contest statement into [`Fact`]s, and [`Cursor::finish`] turns them into
//! [`Findings`]. For example, "1 <= a_i <= 9 (1 <= i < n)" gives two facts. The second only says which values `i`
//! takes, so together they become the one rule `for i in 1..n - 1: 1 <= a[i] <= 9`. An `Err(Mismatch)` means that
//! this reading of the sentence is rejected.
//!
//! The words used here:
//!
//! - An *index* is a letter that stands for a position in a list, like the `i` of `a_i`. It is *free* as long as no
//!   range, such as `for i in 1..n`, says which values it takes. To *quantify* it is to give it that range.
//! - An *implicit index* is one that the reader makes up, such as the one that runs through `a_1, ..., a_n`.
//! - The *row index* is a made-up index for the repeated lines of the input. It is the subscript of a variable that
//!   is written without one, like the `l` of each query. Both kinds of made-up index are non-ASCII characters.
//! - The *scope* is the list of conditions that the sentence puts on its indices, such as `1 <= i < n`.
//! - A *guard* is a condition that limits where a fact holds, like the `t_i = 1` of "if t_i = 1, then x_i > 0".
//! - A *span* is the integers from a first to a last, both included.
//! - A *structure* is a named property of a whole list, such as being distinct or a permutation.
//! - The *layout* says which variables stand on which lines of the input.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::graphs::GraphClaim;
use super::indices::{
    free_in, is_about_indices, is_implicit, quantify, row_index, with_plain_indices,
    without_tied_index,
};
use super::pairs::Difference;
use crate::spec::syntax::{
    Aggregate, Claim, Comparison, Expr, Items, Kind, Rule, Span, Structure, VariableId,
};

/// One thing that a sentence says.
#[derive(Clone)]
pub enum Fact {
    /// The body of a rule, such as `1 <= a[i]`. Its free indices get their ranges in [`Cursor::finish`].
    Claim(Claim),
    /// The variable has this type, as in "S is a string". The layout gives only names, so a variable is taken for an
    /// integer until a sentence or an example shows otherwise.
    Type(VariableId, Kind),
    /// A promise such as "the graph is connected". Which variables hold the edges is settled once all bounds are
    /// known.
    Graph(GraphClaim),
    /// Every integer of the span occurs in some list that the sentence does not name, as in "there is at least one
    /// bird of type k (1 <= k <= M)". Once all bounds are known, `Account::place_coverings` looks for the one list
    /// whose items are bounded by this span, and makes a [`Structure::Covers`] rule on it. A sentence that names the
    /// list gives that rule directly.
    Covering(Span),
}

/// The facts of a sentence, sorted by kind. The rules are complete, and the caller still has to act on the rest.
#[derive(Default)]
pub struct Findings {
    pub rules: Vec<Rule>,
    pub types: Vec<(VariableId, Kind)>,
    pub graphs: Vec<GraphClaim>,
    pub coverings: Vec<Span>,
    /// Lists of pairs of which none is the reverse of another. Each is given as the rule that its pairs are distinct.
    pub never_reversed: Vec<Rule>,
}

impl Fact {
    pub fn condition(condition: Expr) -> Self {
        Self::Claim(Claim::Condition(condition))
    }

    pub fn structure(structure: Structure, span: Option<Span>, lists: Vec<Items>) -> Self {
        Self::Claim(Claim::structure(structure, span, lists))
    }

    /// Limits the fact to where `guard` holds, or fails if no rule could say that.
    ///
    /// A condition becomes "if guard, then condition". Distinctness of one list becomes distinctness of the items
    /// that meet the guard, which needs the guard to use only that list's indices. It is the only structure that is
    /// treated so: leaving items out of a distinct list keeps its meaning, whereas part of a permutation or of a tree
    /// is a different claim. A type ignores the guard, because a variable has one type in the whole input.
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

/// Joins the facts' conditions with "and". Types are passed over. It fails on any other fact, or if there is no
/// condition.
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

/// The free indices of several expressions together. The `And` only holds them, and is never evaluated.
pub fn free_indices_of(exprs: &[Expr]) -> Vec<char> {
    Expr::And(exprs.to_vec()).free_indices()
}

impl Cursor<'_> {
    /// The list that a tuple with free indices stands for, as `(x_i, y_i)` stands for all the points.
    ///
    /// The list runs over the first of these groups of indices that is not empty. Any other index stays free, so that
    /// the rule holds for each of its values separately.
    ///
    /// 1. The implicit indices: `a_{i,1}, ..., a_{i,k}` is one list for each `i`.
    /// 2. The indices that the statement writes: `a_j` within a query is one list for each query.
    /// 3. The row index: a query's bare `x` is the list of the `x` of all queries.
    pub fn items(&self, tuple: Vec<Expr>) -> Parsed<Items> {
        let free = free_indices_of(&tuple);
        let implicit: Vec<char> = free
            .iter()
            .copied()
            .filter(|index| is_implicit(*index))
            .collect();
        let written: Vec<char> = free
            .iter()
            .copied()
            .filter(|index| *index != row_index())
            .collect();
        let indices = if !implicit.is_empty() {
            implicit
        } else if !written.is_empty() {
            written
        } else {
            free
        };
        self.items_over(tuple, &indices)
    }

    /// The list of the tuple's values as `indices` run through their ranges. Conditions of the scope on these indices
    /// that are not the end of a range, such as `i != j`, become the list's filter.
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

    /// Turns a sentence's facts into rules. Conditions on indices alone join the scope, and each part of any other
    /// "and" becomes a rule of its own.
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
        // A letter that names no variable is read as an index, so `1 <= k <= 9` lands in the scope if `k` was never
        // declared. If no claim uses the letter, it is probably a variable that was missed, and the whole sentence is
        // rejected so that its bound is not lost silently. The letters `i` and `j` are exempt because they are
        // indices by convention, and non-ASCII ones because the reader made them up itself.
        let used: Vec<&Expr> = claims
            .iter()
            .flat_map(Claim::expressions)
            .flat_map(Expr::parts)
            .collect();
        for index in self.scope.iter().flat_map(Expr::free_indices) {
            let is_surely_an_index = matches!(index, 'i' | 'j') || !index.is_ascii();
            require(is_surely_an_index || used.contains(&&Expr::Index(index)))?;
        }
        for claim in claims {
            let Claim::Condition(condition) = &claim else {
                findings
                    .rules
                    .push(self.rule_of(self.within_scope(claim)?)?);
                continue;
            };
            // A structure is easier to read than the condition that spells it out, and much quicker to check.
            match self.as_difference(condition) {
                Some(Difference::Distinct(claim)) => findings.rules.push(self.rule_of(claim)?),
                Some(Difference::NeverReversed(claim)) => {
                    findings.never_reversed.push(self.rule_of(claim)?)
                }
                None => {
                    let claim = self.as_covering(condition).unwrap_or(claim);
                    findings.rules.push(self.rule_of(claim)?);
                }
            }
        }
        Ok(findings)
    }

    /// Gives a structure's lists the ranges that the sentence states only after it, as in "the a_i are distinct
    /// (1 <= i <= k)".
    fn within_scope(&self, mut claim: Claim) -> Parsed<Claim> {
        let Claim::Structure { lists, .. } = &mut claim else {
            return Ok(claim);
        };
        for items in lists {
            let indices: Vec<char> = items.ranges.iter().map(|range| range.index).collect();
            if indices.iter().any(char::is_ascii) {
                let scoped = self.items_over(items.tuple.clone(), &indices)?;
                require(
                    scoped.filter.is_none()
                        || items.filter.is_none()
                        || scoped.filter == items.filter,
                )?;
                items.ranges = scoped.ranges;
                items.filter = items.filter.take().or(scoped.filter);
            }
        }
        Ok(claim)
    }

    /// Makes a rule of a claim by giving each free index its range. At the end the indices, whether written or made
    /// up, are renamed to `i`, `j` and so on, which is what `with_plain_indices` does.
    fn rule_of(&self, claim: Claim) -> Parsed<Rule> {
        let spec = &self.names.spec;
        let (claim, scope) = without_tied_index(claim, &self.scope);
        let quantified = quantify(spec, &free_in(&claim), &claim.expressions(), &scope)?;
        // Conditions of the scope that are not the end of a range become guards, which only a condition can take
        // here.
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

    /// "For each x there is an i with a_i = x" says that the list covers the range of x.
    fn as_covering(&self, condition: &Expr) -> Option<Claim> {
        // Such a sentence has been read as `count(a[i] == x for i in ...) >= 1`, which is the shape matched here.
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
        let mut values = quantify(&self.names.spec, &[*value], &[], &self.scope).ok()?;
        // The structure has no way to leave out some values or some positions.
        if !values.guards.is_empty() || items.filter.is_some() {
            return None;
        }
        let span = values.ranges.pop()?.span;
        Some(Claim::structure(
            Structure::Covers,
            Some(span),
            vec![Items::of(item.clone(), items.ranges.clone())],
        ))
    }
}
