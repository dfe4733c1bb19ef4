//! The words of restrictions for which no rule can be guessed.

use super::{Restriction, Words};
use crate::spec::read::phrases::{contains, find};
use crate::spec::read::tokens::Class;

pub const OVERLAP: &str = "(overlap|overlaps|overlapping|intersect|intersects|intersecting|disjoint|cross|crosses \
    |touch|touches|nested|common point|point in common)";
const COLLINEAR: &str = "(collinear|(same|one|a) [straight] line)";
const PROPERTIES: [&str; 9] = [
    "(palindrome|palindromes|palindromic)",
    "(coprime|co - prime|relatively prime)",
    "progression",
    "convex",
    "symmetric",
    "bipartite",
    "(planar|cactus)",
    "strongly connected",
    "perfect matching",
];
/// How many words before a property may hold the verb that says it of something.
const REACH_OF_VERB: usize = 4;

impl Words<'_> {
    /// Properties that the language cannot state, and whose words would be mistaken for a restriction that it can.
    pub(super) fn beyond_rules(self) -> Option<Restriction> {
        const SOME_CYCLES: &str = "((negative|odd|even) [- weight|- length] (cycle|cycles) \
            |(one|two) [simple] (cycle|cycles)|cycles of)";
        let words = if self.bans_overlaps() {
            OVERLAP
        } else if self.has_in_order(&["no three", COLLINEAR]) {
            COLLINEAR
        } else if self.has_in_order(&["(no|not|has|have|contains|there (is|are))", SOME_CYCLES]) {
            "(cycle|cycles)"
        } else {
            PROPERTIES
                .into_iter()
                .find(|property| self.ascribes(property))?
        };
        Some(Restriction::Other(words))
    }

    /// "The segments are disjoint", or "no two intervals share a point".
    fn bans_overlaps(self) -> bool {
        const SHAPES: &str =
            "(segment|segments|interval|intervals|rectangle|rectangles|circle|circles|meetings)";
        let has_shapes =
            self.has(SHAPES) && !self.has("(endpoint|endpoints|end|ends|same (length|start|size))");
        let are_apart = self.denies("(share|common|contains|contained|inside|same time)")
            || self.has("at most one");
        self.denies(OVERLAP) && !self.has("without")
            || self.has("(disjoint|non - (overlapping|intersecting))")
            || has_shapes && are_apart
    }

    /// Whether the clause says that something has the property, and is no illustration such as "414 is a palindrome".
    fn ascribes(self, property: &'static str) -> bool {
        let Some(start) = find(property, self.tokens) else {
            return false;
        };
        let before = &self.tokens[..start];
        contains(
            "(is|are|form|forms|given|has)",
            &before[start.saturating_sub(REACH_OF_VERB)..],
        ) && !contains("(which|that|empty)", before)
            && !self.has_any(Class::Number)
            && !self.has_any(Class::Literal)
    }

    fn has_any(self, class: Class) -> bool {
        self.tokens.iter().any(|token| token.class == class)
    }

    /// Words that nearly always restrict something, in a clause of no known kind.
    pub(super) fn unknown_restriction(self) -> Option<Restriction> {
        const SOLVABLE: &str =
            "(always (possible|exists)|there is always (a|an) [valid] (answer|solution|way))";
        const GRID_PLACE: &str =
            "((top|bottom|upper|lower) [-] (left|right)|corner|corners|border|perimeter)";
        const COMPARES: &str = "((greater|larger|bigger|higher|taller|heavier|longer|later|more|less|smaller|lower \
            |shorter|lighter|earlier|fewer) than|exceed|exceeds|divides|divisible)";
        let is_of_all = self.starts_with("(no|none|each|every|all)") || self.has("(always|never)");
        let words = if self.starts_with("[there are] no (two|three|pair)") {
            "no (two|three|pair)"
        } else if self.starts_with("(no|none)") && self.has("(another|any other)") {
            "(another|other)"
        } else if self.starts_with("(at (most|least)|exactly|(more|fewer|less) than) half") {
            "half"
        } else if self.starts_with("(no|none)") && self.has("the origin") {
            "(origin|not)"
        } else if self.starts_with("the (smallest|largest|minimum|maximum)")
            && self.has("(is|equals) [always] (0|1)")
        {
            "(smallest|largest|minimum|maximum|min|max)"
        } else if self.starts_with("(all|the)") && self.has("have the same parity") {
            "parity"
        } else if self.starts_with("not all") {
            "(not all|at least one)"
        } else if self.has("(even|odd) number of times") {
            "number of times"
        } else if self.has(GRID_PLACE)
            && self.has("(wall|walls|empty|free|blocked|open|obstacle|obstacles)")
        {
            "(border|boundary|perimeter|cell|square|grid)"
        } else if self.has(SOLVABLE) {
            "(always|exists|possible)"
        } else if is_of_all && self.has(COMPARES) && !self.has_any(Class::Number) {
            "(than|divides|divisible)"
        } else {
            return None;
        };
        Some(Restriction::Other(words))
    }
}
