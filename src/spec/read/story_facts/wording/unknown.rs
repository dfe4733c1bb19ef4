//! The signs of a restriction whose kind is not known. Such a fact is left unread, so each sign must be rare in the
//! sentences that only set the scene.

use super::{Restriction, Words};
use crate::spec::read::phrases::match_at;
use crate::spec::read::tokens::Class;

/// The words that limit something, in a fact that is about all things of a kind.
const LIMITS: &str = "(than|at (most|least)|exactly|exceed|exceeds|divides|divisible|multiple of|own|differ \
    |(any|some) other)";
const PLACE: &str = "((top|bottom|upper|lower) [-] (left|right)|corner|corners|border|boundary|perimeter|outermost \
    |diagonal)";

impl Words<'_> {
    pub(super) fn unknown_restriction(self) -> Option<Restriction> {
        const SOLVABLE: &str = "((always|certainly|surely) (possible|exists|able)|can always \
            |there is always (a|an) [valid] (answer|solution|way))";
        let words = if self.has("no (two|three|pair)") {
            "no (two|three|pair)"
        } else if self.starts_with("(no|none)") && self.has("(another|any other)") {
            "(another|other)"
        } else if self.has("(at (most|least)|exactly|(more|fewer|less) than) half") {
            "half"
        } else if self.starts_with("(no|none)") && self.has("the origin") {
            "(origin|not)"
        } else if self.places_an_extreme() {
            "(smallest|largest|minimum|maximum|min|max)"
        } else if self.starts_with("(all|the)") && self.has("have the same parity") {
            "parity"
        } else if self.starts_with("not all") {
            "(not all|at least one)"
        } else if self.fills_a_place() {
            "(border|boundary|perimeter|cell|square|grid|first|last|leading)"
        } else if self.has(SOLVABLE) {
            "(always|exists|possible)"
        } else if self.limits_all() {
            "(than|divides|divisible|exactly|at (most|least)|distinct)"
        } else {
            return None;
        };
        Some(Restriction::Other(words))
    }

    /// "Nobody scored more often than they shot", or "every researcher took part in at least one exchange".
    fn limits_all(self) -> bool {
        let is_of_all = self
            .starts_with("(no|none|nobody|each|every|all|any two|everyone|everybody)")
            || self.has("(always|never|no more than)");
        let bans_a_second = self.starts_with("(no|nobody)") && self.has("two");
        let makes_one_exception = self.has_in_order(&["(all|every)", "except [for] one"]);
        (is_of_all && self.has(LIMITS) || bans_a_second || makes_one_exception)
            && !self.has("other than")
            && !self.has_any(Class::Number)
    }

    /// "The smallest number is 1", or "the tallest soldier stands last".
    fn places_an_extreme(self) -> bool {
        const EXTREME: &str =
            "(smallest|largest|minimum|maximum|tallest|shortest|heaviest|lightest|highest|lowest)";
        const AT_AN_END: &str =
            "(is|stands|lies|comes) [always] (first|last|at the (front|back|end|beginning))";
        let has_a_value = self.has_second(EXTREME) && self.has("(is|equals) [always] (0|1)");
        let is_at_an_end = self.has_in_order(&[EXTREME, AT_AN_END])
            || self.has_second("(first|last)") && self.has_in_order(&["is [always] the", EXTREME]);
        self.starts_with("the") && (has_a_value || is_at_an_end)
    }

    /// "The corners are free", or "the last place is always a stone". A sentence with numbers only names the place.
    fn fills_a_place(self) -> bool {
        const CONTENT: &str = "(wall|walls|empty|free|blocked|open|obstacle|obstacles)";
        let says_what = self.starts_with("(the|all|both)")
            && self.has_in_order(&[PLACE, "(are|is filled)"])
            && !self.has("called")
            && self
                .tokens
                .iter()
                .all(|token| token.class != Class::Number && !token.is_math);
        let is_an_end =
            self.starts_with("(the|its) (first|last)") && self.has("(is|are) (always|never|not)");
        says_what || is_an_end || self.has(PLACE) && self.has(CONTENT)
    }

    fn has_second(self, phrase: &'static str) -> bool {
        match_at(phrase, self.tokens, 1).is_some()
    }
}
