//! The grammar of a whole constraint: clauses, the words that join them, and the words that say where they hold.
//!
//! A sentence is read only if this grammar accounts for every one of its tokens. Most clauses are a formula or a
//! subject with predicates, which `formulas` and `predicates` read. A few fixed wordings are read here.
//!
//! [`Cursor::constraint`] is where a statement's constraint sentence enters the grammar on its way to the
//! specification. For example, "It is guaranteed that if t_i = 1, then x_i > 0" has a lead-in that is skipped, a
//! guard and one clause. It becomes the rule that, for each `i`, `t[i] == 1` implies `x[i] > 0`.
//!
//! - A *clause* is one assertion, and gives [`Fact`]s, which become rules when the sentence ends.
//! - A *subject* is the value that a clause is about, and a *predicate* is what it says of it.
//! - A *guard* is a condition that limits where the facts hold.
//! - An *index* is a letter for a position in a list. The *scope* collects conditions on indices, like `1 <= i < n`.
//! - A *form* is one shape of a query's line, such as `1 x y`, and its *tag* is the value that it starts with.
//!
//! The grammar is written as methods of [`Cursor`], a position in the sentence. In the phrases that it matches,
//! `(a|b)` is a choice and `[a]` is optional.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::descriptions::Property;
use super::facts::{Fact, Findings, condition_of};
use super::indices::is_about_indices;
use super::phrases::find;
use super::properties::negation_of;
use super::remarks::is_about_notation;
use super::sentences::closing_bracket;
use super::tokens::Class;
use crate::spec::syntax::{Claim, Comparison, Expr, Function, Member, Operator, Structure};

/// Words before a clause that change nothing in it.
const LEAD_IN: &str = "(\
    (it is|it's|you are|we) [also|additionally|further] (guaranteed|guarranteed|guarantee) [that] \
    | [the] (input|inputs|test cases|testcases|tests) (is|are) [guaranteed to be] \
    (generated|given|chosen) (such [that]|so that|in [such] a way that) \
    | [the] [given] input guarantees that | you (may|can) assume [that] \
    | [an] (additional|further) [input] (constraint|constraints) [on [the] input [data]] \
    | (in|for) the given graph | note [that] | also | additionally | in addition | moreover \
    | furthermore | here | in other words | that is | i . e . \
    | (for|in|over|across) (all [the]|the) test cases [[contained] in (a single|one|each|an) input [file]] \
    | (for|in) (each|every|all|a single|one|any) (test case|test cases|testcase|input|input file|test|query|queries) \
    | (all|each) (query|queries|test case) (satisfy|satisfies) the following [constraints|conditions]\
    ) [,|:]";
/// Clauses that are true of every input that has the layout.
const ALWAYS_TRUE: &str = "(\
    [all] [of] [the] [given] [numerical|numeric] [input] [numerical|numeric] \
    (value|values|number|numbers|inputs|input) [given] [(in|of) [the] input] [given] \
        (is|are) [all] [an] (integer|integers) \
    | [the] (input|inputs) (consists|consist) [only] of integers\
    )";
/// Clauses that only say what is not promised.
const NO_PROMISE: &str = "(\
    there (is|are) no [additional|further|other] (constraint|constraints|limit|limits|bound|bounds \
    |restriction|restrictions) on \
    | it is not [necessarily] guaranteed | there (may|can|might) be \
    | [the] [given] graph (may|can|might|is not necessarily)\
    )";
/// Words that end such a clause, or that make it a promise, as in "the graph may not contain loops".
const PROMISE_AFTER_ALL: &str = "([,] (but|however|although|though|yet)|; \
    | [,] and (there|it|the graph|no|has no|contains no|is|does not) \
    | not (contain|have) | no (self|loops|cycles|multiple|more) | at most | only | exactly)";

impl Cursor<'_> {
    /// Reads all the tokens as one constraint.
    pub fn constraint(&mut self) -> Parsed<Findings> {
        let facts = self.clauses()?;
        self.eat("(,|;|:|.)");
        require(self.is_at_end())?;
        self.finish(facts)
    }

    /// Reads any guards, the clauses, and any guards after them, and then does the same for the rest of the sentence.
    fn clauses(&mut self) -> Parsed<Vec<Fact>> {
        while self.eat(LEAD_IN) {}
        let mut guards = Vec::new();
        while let Some(guard) = self.attempt(Self::where_it_holds) {
            guards.extend(guard);
            self.eat("[(satisfy|satisfies) the following [constraints|conditions]] [,|:] [then]");
            while self.eat(LEAD_IN) {}
        }
        if self.is_at_end() && self.position > 0 {
            return Ok(Vec::new());
        }
        let is_denied =
            !self.sees("it is not the case that all") && self.eat("it is not the case that");
        let mut facts = self.disjunction()?;
        if is_denied || self.eat("does not hold") {
            let condition = condition_of(&facts)?;
            // With an index in it, it is not clear whether it never holds or does not always hold.
            require(condition.free_indices().is_empty() || self.sees("for any"))?;
            facts = vec![Fact::condition(negation_of(condition))];
        }
        while let Some(guard) = self.attempt(Self::afterword) {
            guards.extend(guard);
        }
        for guard in guards.iter().rev() {
            let guarded = facts.into_iter().map(|fact| self.under(guard, fact));
            facts = guarded.collect::<Parsed<_>>()?;
        }
        let more = self.attempt(|cursor| {
            cursor
                .expect("(; [and]|, [and|but]|and|but)")
                .and_then(|()| cursor.clauses())
        });
        Ok([facts, more.unwrap_or_default()].concat())
    }

    /// The fact, limited to where `guard` holds.
    ///
    /// A guard such as "for queries of type 1" is left out if the fact uses fields that only those forms of query
    /// have, since such a rule cannot apply to the other forms anyway.
    pub fn under(&self, guard: &Expr, fact: Fact) -> Parsed<Fact> {
        if let (Expr::In(tag, members), Fact::Claim(claim)) = (guard, &fact) {
            for (_, forms) in self
                .names
                .spec
                .queries()
                .into_iter()
                .filter(|(variable, _)| tag.mentions(*variable))
            {
                let is_in_claim =
                    |field: &usize| claim.expressions().iter().any(|expr| expr.mentions(*field));
                let all_fields: Vec<usize> = forms
                    .iter()
                    .flat_map(|form| form.fields.clone())
                    .filter(is_in_claim)
                    .collect();
                let mut others = forms
                    .iter()
                    .filter(|form| !members.contains(&Member::One(form.tag.clone())));
                if !all_fields.is_empty() && others.all(|form| !form.fields.iter().any(is_in_claim))
                {
                    return Ok(fact);
                }
            }
        }
        fact.guarded(guard)
    }

    /// Reads what may follow the clauses. It gives a guard, or `None` for ranges of indices and for a remark that
    /// changes nothing.
    fn afterword(&mut self) -> Parsed<Option<Expr>> {
        if self.eat(
            "[,] (holds|hold|respectively|inclusive|initially \
            |(for|in) (each|every|all) (test case|test cases|query|queries))",
        ) {
            return Ok(None);
        }
        if !self.sees_symbol("(") {
            self.eat(",");
            return self.where_it_holds();
        }
        let start = self.position;
        if self
            .attempt(|cursor| cursor.bracketed("(", ")", Self::ranges_of_indices))
            .is_some()
        {
            return Ok(None);
        }
        if let Some(guard) = self.attempt(|cursor| cursor.bracketed("(", ")", Self::where_it_holds))
        {
            return Ok(guard);
        }
        let end = closing_bracket(self.tokens, start).ok_or(Mismatch)?;
        require(is_about_notation(&self.tokens[start + 1..end]))?;
        self.move_to(end + 1);
        Ok(None)
    }

    /// Reads "for queries of type 1" or "if t_i = 2" as a guard. A range such as "for all 1 <= i < n" is added to the
    /// scope instead, and gives `None`.
    fn where_it_holds(&mut self) -> Parsed<Option<Expr>> {
        if let Some(types) = self.attempt(|cursor| {
            if cursor.eat("(for|in) [the|a|each|all|every]") {
                // As in "for v given in queries of type 1".
                cursor.attempt(|cursor| {
                    cursor.named()?;
                    cursor.expect("[given] in [the]")
                });
            }
            cursor.query_types()
        }) {
            return Ok(Some(types));
        }
        if let Some(guard) = self.attempt(Self::case_before_colon) {
            return Ok(Some(guard));
        }
        if !self.eat("(if|when|whenever)") {
            self.expect("(for|over|where) [all|each|every|any] [valid] [integer|integers|index|indices|pair|pairs]")?;
            self.ranges_of_indices()?;
            if self.eat("that :") || !self.eat("(such that|that|with|where|satisfying)") {
                return Ok(None);
            }
        }
        let mut guards = Vec::new();
        // A comma ends the condition, so that "if i != j, a_i != a_j" has a clause left.
        for fact in self.separated("and", Self::clause)?.concat() {
            match condition_of(&[fact])? {
                condition if is_about_indices(&condition) && condition.free_indices().len() > 1 => {
                    self.scope.push(condition)
                }
                condition => guards.push(condition),
            }
        }
        Ok((!guards.is_empty()).then(|| Expr::all(guards)))
    }

    /// The `queries[i][0] == 1` of `queries[i][0] == 1: 0 <= queries[i][1] < n`.
    fn case_before_colon(&mut self) -> Parsed<Expr> {
        let condition = self.condition()?;
        require(self.sees(":") && self.rest().len() > 1 && !is_about_indices(&condition))?;
        Ok(condition)
    }

    /// Reads ranges such as "1 <= i <= n, 1 <= j <= m" into the scope.
    pub fn ranges_of_indices(&mut self) -> Parsed<()> {
        self.separated("(, [and]|and|;)", |cursor| {
            cursor.first_of(&[Self::range_as_formula, Self::range_in_words])
        })?;
        Ok(())
    }

    fn range_as_formula(&mut self) -> Parsed<()> {
        let condition = self.condition()?;
        require(is_about_indices(&condition))?;
        for part in condition.conjuncts() {
            self.scope.push(match part {
                Expr::In(index, members) if let [Member::Span(span)] = &members[..] => {
                    Expr::between(span.first.clone(), (**index).clone(), span.last.clone())
                }
                other => other.clone(),
            });
        }
        Ok(())
    }

    /// "i", "i from 1 to n", "i (1 <= i <= n)" or "i lies in the range [0, n - 2]".
    fn range_in_words(&mut self) -> Parsed<()> {
        require(
            self.peek()
                .is_some_and(|next| !self.names.is_known(&next.text)),
        )?;
        let index = self.index()?;
        require(!self.is_in_formula())?;
        let span = self.attempt(|cursor| {
            cursor.eat("[lies|is] in [the] [range]");
            cursor.span_of_values()
        });
        match span {
            Some(span) => self.scope.push(Expr::between(span.first, index, span.last)),
            None => drop(self.attempt(|cursor| cursor.bracketed("(", ")", Self::range_as_formula))),
        }
        Ok(())
    }

    /// "queries of the first type" or "type 2, 3 queries", as a condition on the tag of a row.
    pub fn query_types(&mut self) -> Parsed<Expr> {
        const QUERY: &str = "(query|queries|operation|operations|event|events)";
        let number = |cursor: &mut Self| match cursor.attempt(Self::ordinal) {
            Some(number) => Ok(number),
            None => cursor
                .take(Class::Number)?
                .text
                .parse()
                .map_err(|_| Mismatch),
        };
        let is_noun_first = self.eat(QUERY) && self.eat("of [the]");
        let is_type_first = self.eat("(type|types) [-]");
        let numbers = self.separated("(, [and|or]|and|or)", |cursor| {
            let found = number(cursor)?;
            require(!cursor.is_in_formula())?;
            Ok(found)
        })?;
        require(is_type_first || self.eat("(type|types|kind|kinds) [of]"))?;
        require(is_noun_first || self.eat(QUERY))?;

        let [(tag, forms)] = self.names.spec.queries()[..] else {
            return Err(Mismatch);
        };
        let mut members = Vec::new();
        for number in numbers {
            let by_value = forms.iter().find(|form| form.tag == Expr::Integer(number));
            let form = by_value
                .or_else(|| forms.get(usize::try_from(number - 1).ok()?))
                .ok_or(Mismatch)?;
            members.push(Member::One(form.tag.clone()));
        }
        Ok(Expr::In(
            Box::new(Expr::Place(self.names.in_row(tag))),
            members,
        ))
    }

    /// Reads clauses that are joined by "or", or an implication that is written with `=>`.
    fn disjunction(&mut self) -> Parsed<Vec<Fact>> {
        self.eat("either");
        let mut alternatives = self.separated("[,] or [,]", Self::conjunction)?;
        if self.eat_symbol("=>") {
            let premise = condition_of(&alternatives.concat())
                .and_then(|premise| require(alternatives.len() == 1).map(|()| premise))?;
            return self
                .conjunction()?
                .into_iter()
                .map(|fact| fact.guarded(&premise))
                .collect();
        }
        if alternatives.len() == 1 {
            return Ok(alternatives.remove(0));
        }
        // After a comma, "or" binds more tightly than the comma: `1 <= n, a_i = 0 or a_i = 1`.
        let mut facts = Vec::new();
        let second = condition_of(&alternatives[1])?;
        let shares_a_variable = |fact: &Fact| {
            let places = |claim: &Claim| {
                claim
                    .expressions()
                    .into_iter()
                    .flat_map(Expr::parts)
                    .filter_map(Expr::place)
                    .any(|place| second.mentions(place.variable))
            };
            matches!(fact, Fact::Claim(claim) if places(claim))
        };
        if let Some(start) = alternatives[0].iter().position(shares_a_variable) {
            facts.extend(alternatives[0].drain(..start));
        }
        let conditions: Parsed<Vec<Expr>> = alternatives
            .iter()
            .map(|facts| condition_of(facts))
            .collect();
        facts.push(Fact::condition(Expr::Or(conditions?)));
        Ok(facts)
    }

    pub fn conjunction(&mut self) -> Parsed<Vec<Fact>> {
        Ok(self.separated("(, [and]|and)", Self::clause)?.concat())
    }

    /// Reads one clause. The order matters, because the first reading that succeeds is taken.
    fn clause(&mut self) -> Parsed<Vec<Fact>> {
        self.first_of(&[
            Self::without_effect,
            Self::totals,
            Self::graph_clause,
            Self::counting_clause,
            Self::triangle,
            Self::same_multisets,
            Self::single_spaces,
            Self::power_for_some_exponent,
            Self::subject_and_predicates,
            Self::formula,
        ])
    }

    /// Skips a clause that gives no rule, such as "all values are integers" or "there may be multiple edges".
    fn without_effect(&mut self) -> Parsed<Vec<Fact>> {
        if self.eat(ALWAYS_TRUE) {
            self.attempt(|cursor| {
                cursor
                    .expect("[,] except [for]")
                    .and_then(|()| cursor.named_subjects())
            });
            return Ok(Vec::new());
        }
        self.expect(NO_PROMISE)?;
        // What follows is about the same thing, up to a word that starts a promise after all.
        let length = find(PROMISE_AFTER_ALL, self.rest());
        require(length != Some(0))?;
        self.move_to(self.position + length.unwrap_or(self.rest().len()));
        Ok(Vec::new())
    }

    /// "Words in s are separated by a single space", or "s has no leading or trailing spaces".
    fn single_spaces(&mut self) -> Parsed<Vec<Fact>> {
        let is_about_words = self.eat("[all] [the] words (in|of)");
        let string = self.named()?;
        let string = self.names.list_in(&string).ok_or(Mismatch)?.clone();
        let is_not_space = |subscript: Expr| {
            Expr::compare(
                Expr::Place(string.item(subscript)),
                Comparison::Unequal,
                Expr::Character(' '),
            )
        };
        if is_about_words {
            self.expect("are separated by (a single|exactly one|one|single) (space|spaces)")?;
            let index = Expr::Index(self.new_index());
            return Ok(vec![Fact::condition(Expr::Or(vec![
                is_not_space(index.clone()),
                is_not_space(index.plus(1)),
            ]))]);
        }
        self.expect(
            "((has|contains) no|does not (have|contain) [any]) leading (or|and) trailing spaces",
        )?;
        let span = self.names.spec.span_of(&string);
        Ok(vec![
            Fact::condition(is_not_space(span.first)),
            Fact::condition(is_not_space(span.last)),
        ])
    }

    /// "A triangle with side lengths a, b, c exists, and its area is positive".
    fn triangle(&mut self) -> Parsed<Vec<Fact>> {
        let is_triangle_first =
            self.eat("[there (is|exists)] a [non - degenerate] triangle with (sides|side lengths)");
        let sides = self.named_subjects()?.concat();
        self.expect(if is_triangle_first {
            "[exists] [, and its area is positive]"
        } else {
            "(form|are the sides of) a [valid|non - degenerate] triangle"
        })?;
        self.sides_of_triangle(&sides)
    }

    pub fn sides_of_triangle(&self, sides: &[Expr]) -> Parsed<Vec<Fact>> {
        require(sides.len() == 3)?;
        let is_shorter_than_the_others = |side: usize| {
            let others = Expr::binary(
                Operator::Add,
                sides[(side + 1) % 3].clone(),
                sides[(side + 2) % 3].clone(),
            );
            Fact::condition(Expr::compare(sides[side].clone(), Comparison::Less, others))
        };
        Ok((0..3).map(is_shorter_than_the_others).collect())
    }

    /// "A and B are equal as multisets".
    fn same_multisets(&mut self) -> Parsed<Vec<Fact>> {
        let lists = self.separated("and", |cursor| {
            let in_braces =
                cursor.attempt(|cursor| cursor.bracketed("{", "}", |cursor| cursor.listed(",")));
            in_braces.map_or_else(|| cursor.entry(), Ok)
        })?;
        self.expect("(match|coincide|are (equal|the same|identical)) as multisets")?;
        let [source, copy] = &lists.concat().concat()[..] else {
            return Err(Mismatch);
        };
        self.apply(
            &[vec![copy.clone()]],
            &[Property::CopyOf(Structure::Rearrangement, source.clone())],
        )
    }

    /// "n = 2^d for some non-negative integer d".
    fn power_for_some_exponent(&mut self) -> Parsed<Vec<Fact>> {
        let value = self.term()?;
        self.expect("=")?;
        let Expr::Binary(Operator::Power, base, exponent) = self.term()? else {
            return Err(Mismatch);
        };
        self.expect("(for some|where) [non - negative] [integer]")?;
        require(self.index()? == *exponent)?;
        self.eat("is [a] [non - negative] integer");
        Ok(vec![Fact::condition(Expr::Call(
            Function::IsPower,
            vec![value, *base],
        ))])
    }
}
