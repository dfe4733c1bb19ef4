//! The words in which a story says that values differ.

use super::{Restriction, SAME, Words};
use crate::spec::read::phrases::{find, tokens_after};

const DIFFERENT: &str = "(distinct|different|unique)";

impl Words<'_> {
    pub(super) fn difference(self) -> Option<Restriction> {
        const NEIGHBOURS: &str = "(adjacent|consecutive|neighboring|neighbouring|neighbors|neighbours|successive \
            |in a row|next to each other|side by side|previous|preceding)";
        // Values that all differ have one greatest, and are the nearest thing that the generator can aim for.
        if self.has_one_extreme() {
            return Some(Restriction::Distinct { in_passing: false });
        }
        if self.has_in_order(&[NEIGHBOURS, "((have|are) [of] different|differ in)"]) {
            return Some(Restriction::UnlikeNeighbours);
        }
        if !self.bans_sameness() && !self.says_each_differs() && !self.says_all_differ() {
            let is_mentioned =
                self.has(DIFFERENT) && !self.has_in_order(&["(number|count) of", DIFFERENT]);
            return is_mentioned.then_some(Restriction::Distinct { in_passing: true });
        }
        Some(if self.compares_something_else() {
            Restriction::Other("(distinct|different|differ|unique|same|exactly)")
        } else if self.has(NEIGHBOURS) && !self.has("(stand|are|lie|sit|arranged|placed) in a row")
        {
            Restriction::UnlikeNeighbours
        } else {
            Restriction::Distinct { in_passing: false }
        })
    }

    /// "The tallest tower is unique", or "there is a single winner with the highest score".
    fn has_one_extreme(self) -> bool {
        const EXTREME: &str = "(largest|smallest|maximum|minimum|greatest|highest|lowest|tallest|shortest|heaviest \
            |lightest|oldest|youngest|strongest|weakest|biggest|cheapest|fastest|slowest)";
        const IS_ONE: &str = "(is [always] unique|(occurs|appears) (only|exactly) once)";
        let is_of_the_answer = self.has("(path|paths|route|way|answer|tree|sum|total)");
        let says_it = self.has_in_order(&[EXTREME, IS_ONE])
            || self.has_in_order(&["there is a (unique|single)", EXTREME])
            || self.has("than (anybody|anyone|everybody|everyone) else");
        says_it && !is_of_the_answer
    }

    /// "No two are alike", or "each cell holds at most one coin".
    fn bans_sameness(self) -> bool {
        const PLACE: &str = "(each|every|any|a single|per|the same) \
            (cell|square|point|position|coordinate|place|row|column|day|moment)";
        // "You cannot take the same card" and "not visiting the same city" are about what is done with the input.
        let verb = tokens_after("(not|without)", self.tokens).and_then(<[_]>::first);
        let is_about_moves = self.has("(can|cannot|can't|will)") && !self.has("no two")
            || verb.is_some_and(|verb| verb.text.ends_with("ing"));
        self.denies(SAME) && !is_about_moves
            || self.starts_with("two")
                && self.denies("(in|at|on) (one|the same) (cell|square|point|position|place)")
            || self.has("(at most|(no|not) more than) one") && self.has(PLACE)
    }

    /// "Every card has a different number", but not "each has n different parts".
    fn says_each_differs(self) -> bool {
        const SUBJECT: &str = "(each|every|all|any two|everyone|everybody|they|different)";
        let before = find(DIFFERENT, self.tokens).and_then(|start| self.tokens[..start].last());
        let is_counted = self.has("(two|three|pair of|number of) (distinct|different|unique)")
            || before.is_some_and(|word| !word.is_prose() && !word.is("a"));
        self.has_in_order(&[SUBJECT, "(distinct|different|unique|differs)"]) && !is_counted
            || self.has_in_order(&["own", "((no|any) other|nobody else)"])
            || self.denies("(somebody|someone|anybody|anyone) else")
    }

    fn says_all_differ(self) -> bool {
        const ARE_DIFFERENT: &str = "((are|were) [all|always|also] [at|in|on|of] (distinct|different|unique|unequal) \
            |(pairwise|mutually|all|always have) (distinct|different|unique) \
            |(all|always|numbers|values|grids|strings) differ|differ by)";
        let ends_in_differ = self.tokens.last().is_some_and(|last| last.is("differ"));
        self.has(ARE_DIFFERENT) || ends_in_differ && !self.has("(only|constraints)")
    }

    /// Whether what differs is worked out from the input's values, or is only some of them.
    fn compares_something_else(self) -> bool {
        const DERIVED: &str = "(sum|sums|total|difference|differences|product|products|absolute|distance|distances \
            |parity|remainder|remainders|digit|digits|prefix|suffix|ratio|slope|area|diagonal|set|average|first|last)";
        const SOME: &str = "(not all|differ (in|by)|except|three|largest|smallest|maximum|minimum)";
        self.has(DERIVED) || self.has("(same|different|distinct) (line|lines)") || self.has(SOME)
    }
}
