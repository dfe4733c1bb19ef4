//! The words of restrictions for which no rule can be guessed.

use super::{Restriction, Words};
use crate::spec::read::phrases::{contains, find};
use crate::spec::read::tokens::Class;

pub const OVERLAP: &str = "(overlap|overlaps|overlapping|intersect|intersects|intersecting|disjoint|cross|crosses \
    |touch|touches|nested|common point|point in common)";
const COLLINEAR: &str = "(collinear|(same|one|a) [straight] line)";
const PALINDROME: &str = "(palindrome|palindromes|palindromic)";
const PROPERTIES: [&str; 11] = [
    "(rearrangement|anagram|cyclic shift)",
    "(triangle|non - degenerate)",
    PALINDROME,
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
        } else if self.has("reads the same") {
            PALINDROME
        } else if self.has("(even|odd) number of times") {
            "number of times"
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
        let has_a_verb = contains(
            "(is|are|be|form|forms|given|has)",
            &before[start.saturating_sub(REACH_OF_VERB)..],
        );
        // As in "a palindrome s".
        let next = self.tokens.get(start + 1).filter(|next| next.is_math);
        let is_named = next.is_some_and(|name| self.names.variable(&name.text, 0).is_some());
        (has_a_verb || is_named)
            && !contains("(which|that|empty)", before)
            && !self.has_any(Class::Number)
            && !self.has_any(Class::Literal)
    }
}
