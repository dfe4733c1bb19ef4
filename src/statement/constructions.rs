//! Whether a statement asks for an object of the solver's own choice, without saying that any will do.
//!
//! The sign is nearly always an indefinite object. "Print the permutation" has one answer, and "print a permutation
//! such that" may have many. All texts here are in lower case, without markup. The constants are parts of patterns that
//! ignore white space.

use regex::Regex;

use super::prose::sentences_of;
use crate::text::regex;

const ASK: &str = r"(?:print|output|return|find|show|demonstrate|give|provide|present|report|produce|describe|suggest
    |restore|recover|build|create|generate|construct|design|propose|invent|devise|guess)";
/// What may stand before a verb that sets the task.
const TASK_STARTS: &str = r"(?: ^(?:-\s)? | [,:;]\s | \b(?:should|must|please|and|then|also|help\s[a-z]+)\s
    | \b(?:is|need|have|required|asked|wants|you|him|her|them|help\s[a-z]+)\sto\s )";
const STRUCTURE: &str =
    r"(?:permutation|sequence|array|subset|subsequence|grid|matrix|tree|graph|path|route|cycle)";
const OTHER_OBJECT: &str = r"(?:list|string|word|set|pair|triple|triplet|table|walk|way|assignment|(?:re)?arrangement
    |placement|colou?ring|labell?ing|order|ordering|partition|matching|schedule|plan|tiling|configuration|point|divisor
    |integer|number|index|indices|vertices|value)";
/// How many sentences after the one that asks for an object may belong to its conditions.
const MOST_CONDITIONS: usize = 4;

/// `output` is the text of the section on the output. A function's statement often calls a fixed procedure a
/// construction, and nearly always says "any" where it means it, so fewer wordings count there.
pub fn asks_for_a_construction(sentences: &[&str], output: &str, is_function: bool) -> bool {
    let any_sentence =
        |says_it: fn(&str) -> bool| sentences.iter().any(|sentence| says_it(sentence));
    if any_sentence(asks_for_one_of_many) {
        return true;
    }
    if is_function {
        return leaves_open(sentences, asks_to_return_a_choice);
    }
    leaves_open(sentences, asks_to_build)
        || leaves_open(sentences, asks_for_an_object_with_a_property)
        || any_sentence(asks_for_a_witness)
        || asks_to_reach_a_goal(sentences)
        || sentences_of(output)
            .into_iter()
            .any(|sentence| bounds_what_is_printed(sentence) || prints_a_choice(sentence))
}

/// Whether some sentence `asks` for an object that its conditions do not spell out.
fn leaves_open(sentences: &[&str], asks: fn(&str) -> bool) -> bool {
    sentences.iter().enumerate().any(|(position, request)| {
        let rest = sentences[position..]
            .iter()
            .filter(|sentence| !sentence.is_empty());
        let mut conditions = rest.take(1 + MOST_CONDITIONS);
        asks(request) && !conditions.any(|condition| spells_out(request, condition))
    })
}

/// "Find any", "show one such way" or "print a valid order".
fn asks_for_one_of_many(sentence: &str) -> bool {
    regex!(&format!(
        r"(?x-u)
          (?: ^ | \b(?:(?:task\sis|allowed|need|have)\sto | help\s[a-z]+ (?u:[^a-z]+) (?:and\s)?) ) \s? find \s any\b
        | \bconstruct(?:ing)? \s (?:any|an\sarbitrary)\b
        | \b{ASK} \s (?:(?:one|any|some) \s (?:such|example|way|solution|of\s(?:them|those|these|such)) | an\sexample)\b
        | \b(?:print|output|return|show|give|provide) \s (?:an?|one|some) \s
            (?:valid|possible|suitable|optimal|feasible|winning)\b
        | \b(?:print|output|show|give) \s (?:a|your) \s counter-?example\b"
    ))
    .is_match(sentence)
}

/// "Return n distinct integers that add up to 0", or "return a permutation of nums such that".
fn asks_to_return_a_choice(sentence: &str) -> bool {
    regex!(&format!(
        r"(?x-u)
          {TASK_STARTS} {ASK} \s
            (?: (?:an?\s(?:array|list)\s(?:of|containing|with)\s)? (?:[a-z]|two|three) \s (?:distinct|different|unique)
                \s (?:[a-z-]+\s)? (?:integers|numbers|strings)
              | an? \s (?:permutation|rearrangement|arrangement|colou?ring|assignment|ordering) )
            \b (?u:.*) \b(?:that|whose|which)\b
        | {TASK_STARTS} {ASK} \s an? \s (?u:.*) \b(?:that|which|where) \s no \s two\b
        | \breturn \s an? \s (?:[a-z]+\s){{1,2}} (?:of\sat\smost|with\s(?:at\smost|no\smore))\b
        | \breturn\b (?u:.*) \bof \s such \s an?\b (?:\s[a-z]+)? \.?$
        | \breturn \s an? \s (?:[a-z]+\s)? (?:array|string|sequence|grid|matrix) \s of \s (?:length|size) \s [a-z]+ \s
            (?:whose\ssum|that|in\swhich)\b"
    ))
    .is_match(sentence)
}

/// "Construct an array", "find a shortest path" or "output a sequence of moves".
fn asks_to_build(sentence: &str) -> bool {
    let asks = regex!(&format!(
        r"(?x-u)
          {TASK_STARTS} (?:construct|exhibit|design|invent|devise|come\sup\swith) \s (?:an?|one|some|such|two|[a-z])\b
        | {TASK_STARTS} (?:find|show|give|print|output) \s a \s way \s to\b
        | \b(?:print|output) \s an? \s (?:sequence|list|series) \s of \s (?:at\smost\s(?u:\S+)\s)?
            (?:moves|operations|swaps|steps|commands)\b
        | (?:^|\b(?:task\sis|need|have)\sto\s) (?:find|build|make|create|construct) \s (?:an?|the\s(?:required|desired))
            \s (?:[a-z]+\s)? {STRUCTURE}\b (?<rest>(?u:.*))"
    ));
    // As in "make an array b by reversing a".
    let gives_a_recipe =
        regex!(r"\b(?:by|from|as follows|where|following (?:procedure|steps|way))\b.*(?:ing|:|=)");
    matches_unless(sentence, asks, "rest", gives_a_recipe)
}

/// "Find a permutation such that", or "output n distinct numbers whose sum is a square".
fn asks_for_an_object_with_a_property(sentence: &str) -> bool {
    let asks = regex!(&format!(
        r"(?x-u)
          {TASK_STARTS} {ASK} \s (?:an?|one|some|two|three|four|[a-z]|[0-9][a-z]?) \s (?:[a-z0-9\\-]+\s){{0,3}}?
          (?:{STRUCTURE}|{OTHER_OBJECT})s?\b (?<between>(?u:.*?))
          \b(?: (?:such|so)\sthat | satisf[a-z]+ | meets? | meeting | consistent | other\sthan | whose | (?:in|for|under)\swhich
              | (?:with|where)\sno | without\s(?:any|fixed|repeat[a-z]+|equal|two) | where\s(?:all|every)
              | (?:that|which) \s (?:m[a-z]{{2}}imi[sz]es?|adds?\sup|sums?|makes?|has|have|contains?|do(?:es)?\snot
                                    |sorts|turns|visits|fits) )\b"
    ));
    // In "print n integers — the least x such that", the condition belongs to a definite value.
    let is_definite = regex!(
        r"(?x) [—–:] | \s-\s | \bthe \s (?:[a-z]-th|number|m[a-z]{2}imum|smallest|largest|answer|count|length)\b
        | \b(?:where|denoting|representing|containing\sthe|equal\sto)\b"
    );
    // "Print n strings that satisfy the following" lays out a picture.
    let is_a_layout = regex!(r"\bprint [a-z] strings\b").is_match(sentence);
    !is_a_layout && matches_unless(sentence, asks, "between", is_definite)
}

/// Whether the pattern matches, without the `exception` in the text of its named `group`.
fn matches_unless(sentence: &str, pattern: &Regex, group: &str, exception: &Regex) -> bool {
    let found = pattern.captures(sentence);
    found.is_some_and(|found| {
        found
            .name(group)
            .is_none_or(|words| !exception.is_match(words.as_str()))
    })
}

/// Whether a condition gives every part of the object that the `request` asks for, as in "its i-th character is o if i
/// is even, and x otherwise".
fn spells_out(request: &str, condition: &str) -> bool {
    let gives_each_item = regex!(
        r"(?x-u)
          (?: ^-?\s? | \b(?:that|whose|its|where|which)\s | [,:]\s ) (?:(?:the|its)\s)?
          [a-z]-?th \s (?:character|letter|element|term|integer|number|digit) (?:\sof\s[a-z]+(?:\s[a-z]+)?)?
          (?:\s?\((?u:[^()]*)\))? \s
          (?: (?:is|should\sbe|must\sbe) \s (?: the\s | equal\sto\s | (?u:\S+\s(?:if|when)\s.*) \b(?:otherwise|and|else)\b )
            | equals\s | should\sbe:$ )"
    );
    let gives_the_whole = regex!(
        r"(?x-u) (?:^-?\s?|:\s|\bthat\s)
          (?: (?:each|every|all) \s (?:of\sits\s)? (?:characters?|letters?|elements?) \s (?:is|are) \s (?u:\S) \.?$
            | (?:it|[a-z]|the\s(?:string|array|sequence)) \s is \s
              (?: [a-z]\s(?:with|reversed|repeated) | the\s(?:reverse|concatenation|result)
                | obtained\sby\s(?:reversing|concatenating|repeating|replacing\s(?:each|every|all)) ) )"
    );
    // A choice may be printed in the same words: "the i-th character is 1 if you take item i, and 0 otherwise".
    let leaves_a_choice =
        regex!(r"\b(?:chosen|selected|taken|used|you|or|some|at least|at most)\b");
    let gives_it = gives_each_item.is_match(condition)
        || gives_the_whole.is_match(condition)
        || has_formula_for_items(request, condition);
    gives_it && !leaves_a_choice.is_match(condition)
}

/// Whether the condition is like `b_i = a_i + 1`, where `b` is what is asked for and is not on the right side too.
fn has_formula_for_items(request: &str, condition: &str) -> bool {
    let name =
        regex!(r"\b(?:array|sequence|string|integers|numbers) ([a-z])(?:\b|_)").captures(request);
    let formula =
        regex!(r"(?:^-? ?|that |where |[,:] )([a-z])_\{?[ij]\}? ?=(.*)").captures(condition);
    name.zip(formula).is_some_and(|(name, formula)| {
        name[1] == formula[1] && !formula[2].contains(&format!("{}_", &name[1]))
    })
}

/// Whether the sentence asks for proof that something exists, as in "if it is possible, construct it".
fn asks_for_a_witness(sentence: &str) -> bool {
    regex!(&format!(
        r"(?x-u)
          {TASK_STARTS} (?:construct|build|exhibit|demonstrate|provide) \s (?:it|one|them)\b
        | {TASK_STARTS} find \s the \s (?:shortest|longest|cheapest) \s (?:possible\s)? (?:route|path|walk|cycle)\b
        | \b{ASK} \s such \s an?\b
        | \b{ASK} \s one (?: \.?$ | , | \s(?:if|or)\b )
        | \b(?:print|output)\b (?u:.*) (?u:[—:-]) \s such \s [a-z]+
        | \b(?:you|it|there)\b (?u:.*) (?:\bnot|n't|\bno) \s (?:have|need|required|necessary) \s to \s
            m[a-z]{{2}}imi[sz]e\b"
    ))
    .is_match(sentence)
}

/// "If there is such an array, print it" or "arrange the cards so that no two are equal". The same words may lead up to
/// an extreme that another sentence asks for.
fn asks_to_reach_a_goal(sentences: &[&str]) -> bool {
    let prints_it = regex!(
        r"(?x-u)
          \bif \s (?: there\s(?:is|exists)\s(?:an?|one|such) | such\san? | an?\s(?u:.*)\sexists
                    | (?:it|one)\s(?:exists|does) | (?:it\sis\s)?possible | so | yes )\b
          (?u:.*) \b(?:print|output|show|find|give|construct) \s (?:it|how)\b (?: \.?$ | [,;] | \s(?:in|on|to|and)\b )"
    );
    let arranges = regex!(
        r"(?x-u) (?:^|\btask\sis\sto\s|\bhelp\s[a-z]+\s(?:to\s)?)
          (?: (?:arrange|rearrange|reorder|permute|assign|colou?r|paint|fill|place|split|partition|divide|label|orient
                |distribute)\b (?u:.*) \b(?:so|such|way)
            | (?:choose|select|pick)\b (?u:.*) \bso ) \s that\b"
    );
    let has_one_end = regex!(
        r"(?x-u) \bthat \s (?:[a-z]+\s){1,3} (?:is|are) \s (?:sorted|in\s[a-z-]+\sorder)
        | \b(?:number|integer|string) \s is \s as \s [a-z]+ \s as \s possible"
    );
    let asks_for_an_extreme = regex!(
        r"(?x-u) \b(?:find|print|output|determine|what\sis) \s the \s (?:least|number|m[a-z]{2}im(?:um|al)|[a-z]+est)\b
        | \bfind \s the \s (?:first|last)\b"
    );
    let has = |pattern: &Regex| sentences.iter().any(|sentence| pattern.is_match(sentence));
    (has(prints_it) || has(arranges) && !has(has_one_end)) && !has(asks_for_an_extreme)
}

/// Whether a sentence on the output asks for what the solver chose, as in "then print the operations that you make".
fn prints_a_choice(sentence: &str) -> bool {
    regex!(&format!(
        r"(?x-u)
          (?:\b(?:print|output|contain|describing)|(?u:[—:-])) \s your \s (?:chosen\s|constructed\s)?
            (?:{STRUCTURE}|string|construction|choice|operations|moves)\b
        | \b(?:indices|list|sequence|descriptions?) \s of \s (?:the\s)? (?:chosen|selected|operations|moves|swaps)\b
        | \b(?:print|output|describing|describe) \s the \s (?:operations|moves|swaps)\b
        | \b(?:{STRUCTURE}|{OTHER_OBJECT})s? \s (?:that\s)? you \s (?:have\s)?
            (?:construct|constructed|built|chose|choose|chosen|found)\b"
    ))
    .is_match(sentence)
}

/// An output such as "an integer k (0 <= k <= 3n)" has bounds because the solver chooses it.
fn bounds_what_is_printed(sentence: &str) -> bool {
    // The word "integer" is followed by brackets that hold two comparisons.
    let bounded =
        regex!(r"\bintegers? [^()]{1,60}\([^()]*(?:\\le|\\lt|≤|<)[^()]*(?:\\le|\\lt|≤|<)");
    let Some(found) = bounded.find(sentence) else {
        return false;
    };
    let is_an_index = regex!(r"\b(?:number of|each|every|all) (?:[a-z]+ )?$")
        .is_match(&sentence[..found.start()])
        || regex!(r"\b(?:line|character|query|case)\b").is_match(found.as_str());
    !is_an_index
}

#[cfg(test)]
#[path = "constructions_tests.rs"]
mod tests;
