//! Goes through the passages of a draft, and accounts for each: it gives rules, or is harmless, or is left unread.
//!
//! This is the second stage of reading a statement into a specification. The *draft* holds the declared variables and
//! the *passages*, which are the sentences or parts of sentences that may constrain them. An [`Account`] collects
//! what comes of each:
//!
//! - "1 <= a_i <= 9" gives the rule `for i in 1..n: 1 <= a[i] <= 9`.
//! - "The next line describes the array" is *harmless*: it promises nothing, and is dropped.
//! - "The answer always exists" is *unread*: no rule says it, so its text is kept in the specification.
//!
//! A rule *fits* if it is valid in the specification's language and every example meets it. It is *assumed* if the
//! statement only suggests it. The *story* is the part of the statement that sets the task. A *covering* is a promise
//! that every integer of a *span*, such as 1 to M, occurs in a list that the sentence does not name.

use super::cursor::{Cursor, Mismatch, Parsed, require};
use super::draft::{Draft, Passage, Role};
use super::edge_lists::{EdgeList, edge_lists};
use super::facts::Findings;
use super::graphs::{GraphClaim, Trait};
use super::hints::loosened;
use super::indices::letters;
use super::pairs::in_either_direction;
use super::phrases::find;
use super::remarks::{announces_layout, is_explanation, is_plain_description};
use super::sentences::{Sentence, shown};
use super::tokens::Token;
use crate::spec::parse::parse;
use crate::spec::syntax::{
    Block, Claim, Dimension, Expr, Items, Range, Rule, Span, Spec, Structure,
};
use crate::spec::value::TestCase;
use crate::text::excerpt;

/// An unread passage is cut to this length.
const LONGEST_SHOWN: usize = 400;

/// The rules and the unread passages that have been collected so far.
pub struct Account<'a> {
    pub draft: &'a Draft,
    /// The declarations, with a letter for the index of their loops.
    declarations: Spec,
    /// The test cases of each example.
    pub examples: &'a [Vec<TestCase>],
    /// Whether the story's graph has one-way edges.
    is_directed: bool,
    pub rules: Vec<Rule>,
    /// Promises that wait for [`Account::place_graphs`], each with its text in case it must be reported as unread.
    graphs: Vec<(GraphClaim, String)>,
    /// Promises that wait for [`Account::place_coverings`], each with its text likewise.
    coverings: Vec<(Span, String)>,
    /// Promises that wait for [`Account::place_reversals`], each with its text likewise.
    never_reversed: Vec<(Rule, String)>,
    unread: Vec<String>,
}

/// What a passage says, as far as the grammar reads it. The error is the position at which it stopped.
pub fn findings_in(draft: &Draft, passage: &Passage) -> Result<Findings, usize> {
    let mut cursor = Cursor::new(&draft.names, &passage.tokens);
    cursor.visible = passage.visible;
    let findings: Parsed<Findings> = match &passage.role {
        Role::Declaration(variables, properties) => {
            let subjects: Vec<_> = variables
                .iter()
                .map(|variable| vec![Expr::Place(draft.names.in_row(*variable))])
                .collect();
            cursor.position = passage.tokens.len();
            cursor
                .apply(&subjects, properties)
                .and_then(|facts| cursor.finish(facts))
        }
        Role::Layout => return Err(0),
        Role::Description(_) => {
            cursor.eat("(,|;|:|—) [where]");
            cursor
                .attempt(Cursor::constraint)
                .map_or_else(|| constraint_after_description(&mut cursor), Ok)
        }
        Role::Constraint | Role::Remark => cursor.constraint(),
    };
    findings.map_err(|_| cursor.furthest)
}

/// The constraint of "the elements of the array, where 1 <= a_i <= 9".
fn constraint_after_description(cursor: &mut Cursor) -> Parsed<Findings> {
    let start = find("(where|such that|satisfying)", cursor.rest()).ok_or(Mismatch)?;
    require(is_plain_description(&cursor.rest()[..start]))?;
    cursor.move_to(cursor.position + start);
    cursor.expect("(where|such that|satisfying)")?;
    cursor.constraint()
}

impl<'a> Account<'a> {
    pub fn new(draft: &'a Draft, examples: &'a [Vec<TestCase>], is_directed: bool) -> Self {
        let declarations = with_loop_letter(&draft.names.spec);
        Self {
            draft,
            declarations,
            examples,
            is_directed,
            rules: draft.layout_rules(),
            graphs: Vec::new(),
            coverings: Vec::new(),
            never_reversed: Vec::new(),
            unread: Vec::new(),
        }
    }

    /// Keeps the passage's rules, or else reports it as unread unless it is harmless.
    pub fn take_passage(&mut self, passage: &Passage, story: &[Sentence]) {
        let tokens = &passage.tokens[..];
        let stop = match findings_in(self.draft, passage) {
            // The types were settled earlier. A sentence that still asks for another type contradicts them, so it
            // counts as not read.
            Ok(findings) if findings.types.is_empty() => {
                self.keep_findings(findings, &passage.text);
                return self.take_for_later_columns(passage);
            }
            Ok(_) => tokens.len(),
            Err(stop) => stop,
        };
        let is_harmless = match passage.role {
            Role::Remark => announces_layout(tokens) || is_explanation(tokens),
            Role::Description(_) => is_plain_description(tokens),
            _ => false,
        };
        if !is_harmless && !self.take_cell_kind(tokens, story) {
            self.leave_unread(with_place_of_failure(
                passage,
                &tokens[stop.min(tokens.len())..],
            ));
        }
    }

    /// Where two tables both have the rows `[u_i, v_i]`, a bound on `u_i` may be meant for either. This reads the
    /// passage again with the names standing for the later table, and keeps the rules that fit as assumed.
    fn take_for_later_columns(&mut self, passage: &Passage) {
        let Some(names) = self.draft.names.with_later_columns() else {
            return;
        };
        let findings = Cursor::new(&names, &passage.tokens).constraint();
        for rule in findings.unwrap_or_default().rules {
            if self.fits(&rule) {
                self.keep(Rule {
                    is_assumed: true,
                    ..rule
                });
            }
        }
    }

    /// Keeps each rule that fits. One that does not is replaced by a looser form that fits, or else `text` is
    /// reported as unread with the reason. Promises about graphs and coverings are put aside for later.
    pub fn keep_findings(&mut self, findings: Findings, text: &str) {
        self.coverings.extend(
            findings
                .coverings
                .into_iter()
                .map(|span| (span, text.to_owned())),
        );
        for rule in findings.never_reversed {
            self.never_reversed.push((rule, text.to_owned()));
        }
        for rule in findings.rules {
            match self.objection_to(&rule) {
                None => self.keep(rule),
                Some(objection) => match loosened(&rule).filter(|other| self.fits(other)) {
                    Some(other) => self.keep(other),
                    None => self.leave_unread(format!("{text} [{objection}]")),
                },
            }
        }
        self.graphs.extend(
            findings
                .graphs
                .into_iter()
                .map(|claim| (claim, text.to_owned())),
        );
    }

    /// Finds the edges for each promise about a graph. It needs the bounds, so it comes after the other passages.
    pub fn place_graphs(&mut self) {
        let mut claims = std::mem::take(&mut self.graphs);
        // A ban on loops goes first, so that a ban on repeats in another sentence makes the graph simple.
        claims.sort_by_key(|(claim, _)| claim.traits != [Trait::NoLoops]);
        for (claim, text) in claims {
            let lists = edge_lists(&self.draft.names, &self.rules);
            let mut candidates = lists
                .iter()
                .filter(|list| claim.edges.is_none_or(|variable| variable == list.variable));
            match candidates.find_map(|list| self.rules_of_graph(list, &claim.traits)) {
                Some(rules) => {
                    for rule in rules {
                        self.keep(rule);
                    }
                }
                None => self.leave_unread(format!(
                    "{text} [no rule on a list of edges says this and fits every example]"
                )),
            }
        }
    }

    /// The rules that give these edges the traits, if there are such rules and they all fit.
    pub fn rules_of_graph(&self, edges: &EdgeList, traits: &[Trait]) -> Option<Vec<Rule>> {
        edges
            .rules(&self.draft.names, traits, self.is_directed, &self.rules)
            .filter(|rules| rules.iter().all(|rule| self.fits(rule)))
    }

    /// Where no pair is the reverse of another, and some passage says that the pairs are distinct too, they differ in
    /// either direction. No structure says the first alone.
    pub fn place_reversals(&mut self) {
        for (distinct, text) in std::mem::take(&mut self.never_reversed) {
            let unordered = in_either_direction(&distinct);
            if self.rules.contains(&distinct) && self.fits(&unordered) {
                self.keep(unordered);
            } else {
                self.leave_unread(text);
            }
        }
    }

    /// Finds the list for each covering of a span such as 1 to M. It is the list that has the rule `1 <= a[i] <= M`
    /// and holds all those values in every example. Unless there is exactly one, the sentence is left unread.
    pub fn place_coverings(&mut self) {
        for (span, text) in std::mem::take(&mut self.coverings) {
            let covering_of = |rule: &Rule| match &rule.claim {
                Claim::Condition(Expr::Compare(terms, _))
                    if rule.ranges.len() == 1
                        && terms.len() == 3
                        && terms[0] == span.first
                        && terms[2] == span.last =>
                {
                    let items = Items::of(terms[1].clone(), rule.ranges.clone());
                    Some(Rule::new(
                        Vec::new(),
                        Claim::structure(Structure::Covers, Some(span.clone()), vec![items]),
                    ))
                }
                _ => None,
            };
            let mut candidates: Vec<Rule> = self
                .rules
                .iter()
                .filter_map(covering_of)
                .filter(|rule| self.fits(rule))
                .collect();
            match candidates.pop() {
                Some(rule) if candidates.is_empty() => self.keep(rule),
                _ => {
                    self.leave_unread(format!("{text} [it is not clear which list this is about]"))
                }
            }
        }
    }

    pub fn fits(&self, rule: &Rule) -> bool {
        self.objection_to(rule).is_none()
    }

    /// Why the rule cannot be what the statement means.
    fn objection_to(&self, rule: &Rule) -> Option<String> {
        let alone = Spec {
            rules: vec![rule.clone()],
            ..self.declarations.clone()
        };
        if let Err(error) = parse(&alone.to_string()) {
            return Some(format!(
                "read as `{}`, where {}",
                alone.rule_text(rule),
                error.message
            ));
        }
        for (cases, number) in self.examples.iter().zip(1..) {
            if let Err(error) = alone.check_rules(&[rule], cases) {
                return Some(format!("example {number}: {error}"));
            }
        }
        None
    }

    /// Adds a rule, unless it is already known or mentions no variable. A rule that is both stated and assumed counts
    /// as stated.
    pub fn keep(&mut self, rule: Rule) {
        let says_the_same = |known: &Rule| known.ranges == rule.ranges && known.claim == rule.claim;
        match self.rules.iter_mut().find(|known| says_the_same(known)) {
            Some(known) => known.is_assumed &= rule.is_assumed,
            None if mentions_no_variable(&rule) => {}
            None => self.rules.push(rule),
        }
    }

    pub fn leave_unread(&mut self, text: String) {
        let text = excerpt(text.trim(), LONGEST_SHOWN)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        if !self.unread.contains(&text) {
            self.unread.push(text);
        }
    }

    pub fn into_spec(self) -> Spec {
        Spec {
            rules: self.rules,
            unread: self.unread,
            ..self.declarations
        }
    }
}

fn mentions_no_variable(rule: &Rule) -> bool {
    matches!(&rule.claim, Claim::Condition(condition) if !condition.has_place())
}

/// The passage's text, with the first words of `rest` added where they help to show at which point reading stopped.
fn with_place_of_failure(passage: &Passage, rest: &[Token]) -> String {
    const WORDS_SHOWN: usize = 3;
    if rest.is_empty()
        || rest.len() == passage.tokens.len()
        || !matches!(passage.role, Role::Constraint | Role::Remark)
    {
        return passage.text.clone();
    }
    format!(
        "{} [stopped at \"{}\"]",
        passage.text,
        shown(&rest[..rest.len().min(WORDS_SHOWN)])
    )
}

/// The declarations, with the first free letter as the index of every loop.
fn with_loop_letter(spec: &Spec) -> Spec {
    let letter = letters(spec).next().unwrap_or('i');
    let rename = |part: &Expr| matches!(part, Expr::Index(_)).then_some(Expr::Index(letter));
    let renamed = |range: &Range| Range {
        index: letter,
        span: range.span.map(&rename),
    };
    let mut spec = spec.clone();
    for dimension in spec
        .variables
        .iter_mut()
        .flat_map(|variable| &mut variable.dimensions)
    {
        match dimension {
            Dimension::Loop(range) => *range = renamed(range),
            Dimension::Line(span) => *span = span.map(&rename),
            Dimension::Array => {}
        }
    }
    for block in &mut spec.layout {
        if let Block::Loop { range, .. } = block {
            *range = renamed(range);
        }
    }
    spec
}
