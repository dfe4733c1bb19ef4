//! The words in which a story describes its graph.

use super::{EVERY, LINK, NO, Words};
use crate::spec::read::graphs::Trait;

const ANY_TWO: &str = "((any|every|each) (two|pair|other)|all [the] other|each other|one another|another \
    |anywhere|everywhere|the others)";
const AT_MOST_ONE: &str = "(at most one|(no|not) more than one)";
const WAY: &str = "(path|paths|route|routes|way|ways)";

impl Words<'_> {
    pub(super) fn graph_traits(self) -> Vec<Trait> {
        let mut traits = Vec::from_iter(self.connection());
        if self.bans_cycles() {
            traits.push(Trait::Acyclic);
        }
        let is_simple = self.has(
            "((graph|network) is [connected and] simple|simple [,] [and] [connected|undirected|directed] graph)",
        );
        if is_simple || self.bans_loops() {
            traits.push(Trait::NoLoops);
        }
        if self.allows_one_edge_per_pair() {
            traits.push(Trait::OnePerPair);
        } else if is_simple
            || self.has(LINK) && self.denies("(multiple|multi|parallel|duplicate|repeated)")
        {
            traits.push(Trait::NoRepeats);
        }
        traits
    }

    /// What the clause says of the ways between vertices.
    fn connection(self) -> Option<Trait> {
        const IS_TREE: &str =
            "(is|are|form|forms|make|makes|as) [up] (a|an) [rooted|weighted|undirected] tree";
        let counts_ways = self.has(ANY_TWO) && self.has(WAY);
        if self.has(IS_TREE) || counts_ways && self.has("((exactly|only) one|unique|a single)") {
            Some(Trait::Tree)
        } else if counts_ways && self.has(AT_MOST_ONE) {
            Some(Trait::Acyclic)
        } else if (counts_ways || self.says_reachable()) && !self.has(NO) {
            Some(Trait::Reachable)
        } else {
            self.says_connected().then_some(Trait::Connected)
        }
    }

    /// "One can get from any city to any other", or "the roads connect all cities".
    fn says_reachable(self) -> bool {
        const OUTRIGHT: &str = "(((is|are) [always] reachable|can [always] be reached) from \
            |(connect|connects|link|links|join|joins) (all|the whole))";
        const POSSIBLE: &str = "(can|possible|reachable|accessible|able|enough|allow|allows|lets)";
        const TRAVELS: &str =
            "(reach|reached|reachable|accessible|travel|get|go|walk|drive|move|communicate)";
        const ARRIVES: &str =
            "(reach|reached|reachable|accessible|to (any|every|all|each|the capital))";
        let has_both_ends = self.has(ANY_TWO) || self.has("from") && self.has(ARRIVES);
        let goes_everywhere = self.has("(reach|visit) (any|every|each|all)")
            || self.has(TRAVELS) && self.has(EVERY) && has_both_ends;
        self.has(OUTRIGHT)
            || self.has("there is always a (path|route) from")
            || self.has(ANY_TWO) && self.has("(indirectly|(sequence|chain|series) of)")
            || self.has(POSSIBLE) && goes_everywhere
    }

    /// "The network is connected", but not "the cities are connected by m roads".
    fn says_connected(self) -> bool {
        const CONNECTED: &str = "((is|are) [all|always|fully] connected|single [connected] (component|network) \
            |connected [,] [and] [simple|undirected|weighted] (graph|network))";
        let is_one_piece = self.has(CONNECTED)
            && !self.has("connected (by|to|with|via|through|in)")
            || self.has("(all|every|each)")
                && self.has("connected (to|with) (each other|one another)");
        is_one_piece && !self.has("(not|no)")
            || self.denies("(isolated|cut off|unreachable|disconnected)")
    }

    fn bans_cycles(self) -> bool {
        self.denies("(cycle|cycles|cyclic|circular|circle|(form|forms) a loop|(return|back) to)")
            || self.has("(acyclic|(is|form|forms) a forest)")
            || self.denies("(itself|themselves)") && self.has("(indirectly|(chain|sequence) of)")
    }

    /// "No road leads from a city to itself", or "the ends of each road differ".
    fn bans_loops(self) -> bool {
        const ENDS: &str = "(ends|endpoints|(start|origin|source) and)";
        self.denies("(itself|himself|herself|themselves|(its|his|her|their) own|loop|loops)")
            || self.has_in_order(&[LINK, "(two|a pair of) (different|distinct)"])
            || self.has_in_order(&[EVERY, "between two (different|distinct)"])
            || self.denies("(starts|begins) and ends")
            || self.has_in_order(&["always", "from one", "to (another|some other|a different)"])
            || self.has("(connects|joins|links) (different|distinct)")
            || self.has_in_order(&[
                ENDS,
                "of (a|an|each|every|any)",
                "(different|distinct|differ)",
            ])
    }

    fn allows_one_edge_per_pair(self) -> bool {
        let is_limited = self.has(AT_MOST_ONE) && (self.has(ANY_TWO) || self.has("between"))
            || self.denies("(same (pair|two)|more than (one|once)|twice|two or more)");
        self.has(LINK) && !self.has(WAY) && is_limited
    }
}
