//! Parses the rules, which follow the declarations of a specification.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. A rule is a condition such as `for i in 1..n: a[i] <= 100`, a *total* over all test cases
//! such as `total(n) <= 10^5`, or a *structure* of whole lists such as `permutation(1..n; a[i] for i in 1..n)`. With
//! `assume` before it, only generated inputs must meet it.
//!
//! `1..n` is a *span*, and includes both ends. `i in 1..n` is a *range*, which *binds* the *index* `i` so that it may
//! be used. `a[i] for i in 1..n` is a *comprehension*, and is parsed into [`Items`].

use super::{MOST_INDICES, Parsed, Parser};
use crate::spec::syntax::{Claim, Expr, Items, Range, Rule, Span, Structure};

impl Parser {
    pub(super) fn rule(&mut self) -> Parsed<Rule> {
        if matches!(self.spelling(), "cases" | "line" | "repeat" | "argument") {
            return Err(
                self.error("declarations come before all rules, and are either arguments or lines")
            );
        }
        let is_assumed = self.eat("assume");
        let mut ranges = Vec::new();
        while self.eat("for") {
            ranges.extend(self.ranges()?);
            self.expect(":")?;
        }
        let claim = match Structure::named(self.spelling()) {
            Some(structure) if self.is_at_call() => self.structure(structure)?,
            _ if self.spelling() == "total" && self.is_at_call() => self.total()?,
            _ => Claim::Condition(self.condition()?),
        };
        self.indices.clear();
        Ok(Rule {
            is_assumed,
            ranges,
            claim,
        })
    }

    fn total(&mut self) -> Parsed<Claim> {
        if self.spec.case_count.is_none() || !self.indices.is_empty() {
            return Err(self
                .error("`total` adds up over test cases, so it needs `cases` and takes no `for`"));
        }
        self.skip_call_opening();
        let quantity = self.number()?;
        self.expect(")")?;
        self.expect("<=")?;
        let start = self.position;
        let most = self.number()?;
        if most.has_place() {
            return Err(self.error_at(start, "the bound of a total is a constant"));
        }
        Ok(Claim::Total { quantity, most })
    }

    fn structure(&mut self, structure: Structure) -> Parsed<Claim> {
        let start = self.position;
        self.skip_call_opening();
        let mut span = None;
        if structure.takes_span() {
            if self.find_outside_brackets(self.position, ";").is_none() {
                let name = structure.name();
                return Err(self.error(format!(
                    "`{name}` starts with a span, as in {name}(1..n; ...)"
                )));
            }
            span = Some(self.span()?);
            self.expect(";")?;
        }
        let mut lists = vec![self.items()?];
        while self.eat(";") {
            lists.push(self.items()?);
        }
        self.expect(")")?;
        if let Err(wanted) = self.check_arguments(structure, &lists) {
            return Err(self.error_at(start, format!("`{}` takes {wanted}", structure.name())));
        }
        Ok(Claim::structure(structure, span, lists))
    }

    /// Checks that the lists suit the structure. The error describes the arguments that it takes.
    fn check_arguments(&self, structure: Structure, lists: &[Items]) -> Result<(), &'static str> {
        let width = lists[0].tuple.len();
        let mut parts = lists.iter().flat_map(|items| &items.tuple);
        let takes_pairs = structure.is_graph() || structure == Structure::NoThreeCollinear;
        if lists.iter().any(|items| items.tuple.len() != width) {
            return Err("tuples of one length");
        }
        match structure {
            // One item alone always differs from all others, so the rule would say nothing.
            Structure::Distinct if lists.len() == 1 && lists[0].ranges.is_empty() => {
                Err("the items that differ, as in distinct(a[i] for i in 1..n) or distinct(x; y)")
            }
            Structure::Distinct => Ok(()),
            Structure::Grid if parts.all(|part| self.is_list(part)) && width == 1 => Ok(()),
            Structure::Grid => Err("rows, as in grid(s[i] for i in 1..n)"),
            Structure::Rearrangement | Structure::Subsequence if lists.len() != 2 => {
                Err("two lists")
            }
            _ if parts.any(|part| self.is_list(part)) => {
                Err("numbers or characters, as in a[i] for i in 1..n")
            }
            _ if takes_pairs && width != 2 => Err("pairs, as in (u[i], v[i]) for i in 1..m"),
            _ if !takes_pairs && width != 1 => Err("single values, and no tuples"),
            _ => Ok(()),
        }
    }

    pub(super) fn span(&mut self) -> Parsed<Span> {
        let first = self.number()?;
        self.expect("..")?;
        Ok(Span {
            first,
            last: self.number()?,
        })
    }

    /// Reads a range, and leaves its index bound.
    pub(super) fn range(&mut self) -> Parsed<Range> {
        let name = self.spelling().to_owned();
        let index = match name.parse::<char>() {
            Ok(letter) if letter.is_ascii_alphabetic() => letter,
            _ => return Err(self.expected("an index, which is one letter")),
        };
        if self.indices.contains(&index) || self.spec.variable_named(&name).is_some() {
            return Err(self.error(format!("`{name}` is in use already; take another letter")));
        }
        if self.indices.len() == MOST_INDICES {
            return Err(self.error(format!(
                "at most {MOST_INDICES} indices can be bound at once"
            )));
        }
        self.position += 1;
        self.expect("in")?;
        let span = self.span()?;
        self.indices.push(index);
        Ok(Range { index, span })
    }

    fn ranges(&mut self) -> Parsed<Vec<Range>> {
        let mut ranges = vec![self.range()?];
        while self.eat(",") || self.eat("for") {
            ranges.push(self.range()?);
        }
        Ok(ranges)
    }

    /// Parses a comprehension. In `a[i] for i in 1..n`, `i` is used before the `for` that binds it. So the parser jumps
    /// ahead to read the ranges, goes back for the item, and then continues after the ranges.
    pub(super) fn items(&mut self) -> Parsed<Items> {
        let start = self.position;
        let outer_indices = self.indices.len();
        let keyword = self.find_outside_brackets(start, "for");
        let mut ranges = Vec::new();
        if let Some(keyword) = keyword {
            self.position = keyword + 1;
            ranges = self.ranges()?;
        }
        let after_ranges = self.position;

        self.position = start;
        let tuple = self.tuple()?;
        if let Some(keyword) = keyword {
            if self.position != keyword {
                return Err(self.expected("`for`"));
            }
            self.position = after_ranges;
        }
        let mut filter = None;
        if self.eat("if") {
            filter = Some(self.condition()?);
        }
        self.indices.truncate(outer_indices);
        Ok(Items {
            tuple,
            ranges,
            filter,
        })
    }

    fn tuple(&mut self) -> Parsed<Vec<Expr>> {
        let is_tuple =
            self.spelling() == "(" && self.find_outside_brackets(self.position + 1, ",").is_some();
        if !is_tuple {
            return Ok(vec![self.expression()?]);
        }
        self.position += 1;
        let mut parts = vec![self.expression()?];
        while self.eat(",") {
            parts.push(self.expression()?);
        }
        self.expect(")")?;
        Ok(parts)
    }

    /// Looks for a word or symbol up to the end of the present argument.
    fn find_outside_brackets(&self, start: usize, wanted: &str) -> Option<usize> {
        let mut depth = 0;
        for position in start..self.lines[self.line].tokens.len() {
            match self.spelling_at(position) {
                found if found == wanted && depth == 0 => return Some(position),
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" | ";" if depth == 0 => return None,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
        }
        None
    }
}
