//! Picks out the clauses of a story that state plain facts.
//!
//! "There are n cards, and no two have the same number" gives two. "Choose cards so that no two have the same number"
//! gives none, and neither does a definition, a rule of a game, or a list of conditions that one of those leads into.

use crate::spec::read::phrases::{contains, find, match_at};
use crate::spec::read::sentences::{closing_bracket, sentences};
use crate::spec::read::tokens::{Backticks, Token};
use crate::text::regex;

pub struct Clause {
    pub tokens: Vec<Token>,
    /// Its whole sentence, as it is shown to people.
    pub text: String,
    /// It is surely no rule of the task. It could be one if it says "can" or "will", or follows the words that set the
    /// task.
    pub is_firm: bool,
}

/// No fact takes more tokens than this, and the time to search a clause grows with the square of its length.
const LONGEST_FACT: usize = 200;
/// Words before a clause that change nothing in it.
const OPENER: &str = "(here|also|moreover|furthermore|additionally|in addition|besides|however|and|but|initially \
    |at first|at the (start|beginning)|originally|currently|now|luckily|fortunately|of course|since|because \
    |when the game (starts|begins)|surely|obviously|right now|thus|curiously|interestingly|surprisingly \
    |naturally|as it happens|as usual|as always \
    |[please] (note|notice|assume|remember) [that]|it (is|was) [also|well] known that|it (turns|turned) out that \
    |it [so] (happens|happened) that|(we|you|he|she|they) [also] (know|knows|noticed) that|note :|>) [,|:]";
/// The sentence says the one before it again.
const RESTATES: &str = "(that is|in other words|i . e|[more] (formally|precisely|specifically)|in particular \
    |(this|that|it) means|thus|hence|therefore|so)";
/// The first words of an order to the solver, or of a step of a procedure.
const COMMAND: &str = "(return|count|sort|list|remove|replace|make|construct|build|help|perform|repeat|move|take|add \
    |delete|swap|split|partition|divide|let|suppose|arrange|rearrange|assign|paint|place|put|append|insert|answer \
    |process|report|check|minimize|maximize|increase|decrease|apply|continue|recall|then|for instance|extract|merge \
    |tell|consider (all|each|every)|for (each|every) [unique] (character|element|index|query)|first ,|next , \
    |finally)";
/// Words that set the task, define a term, or make what follows conditional. No later clause is a fact.
const GOVERNS: &str = "(if|iff|whether|when|whenever|unless|until|otherwise|as long as|after|afterwards|in the end \
    |must|should|need|needs|(has|have) to|required|goal|task|objective|ask|asks|asked|find|determine|print|output \
    |return (the|a|an|true|any)|calculate|compute|how many|?|let|perform|performs|(is|are) (created|obtained|formed \
    |made) by|choose|chooses|chosen|select|selects|selected|pick|picks|picked|operation|operations|resulting \
    |is (called|said)|are said|call|we say|define|defined|definition|considered|refers|example|e . g|function|means \
    |(a|an) (good|valid|nice|beautiful|correct)|shown|proved|proven|prove|guarantee|guarantees|guaranteed|(under \
    |from|by) the [given] constraints)";
/// Words that keep only their own clause from being a fact.
const OPEN_MATTER: &str = "(may|might|possibly|necessarily|allowed|want|wants|wanted|would|wishes|plans|decided \
    |decides|tries|(not|never|cannot|can't) (use|visit|take|see)|like|likes|wins|winner|takes|sorts|looks|moves \
    |visits|removes|plays|eats|uses|buys|makes|puts|writes|yields|(is|are|be) (used|taken|visited|counted) at most \
    |becomes|become|it is possible (that|for))";
/// These do too, unless they are denied.
const LEAVES_OPEN: &str = "can [also] (be|have|contain) (multiple|several|equal|the same)";
/// A part of a sentence that is only these words introduces a rule of the game.
const EACH_STEP: &str = "[on|in|at] (each|every|one|a) (second|minute|day|turn|move|step|round)";
const MODAL: &str = "(can|cannot|can't|could|will|won't)";
/// "Can" that speaks of the ways through a graph.
const CAN_TRAVEL: &str =
    "(can|cannot|can't) [always|never] [be] (reach|reached|travel|get|go|walk|drive|return)";
/// After these words comes a purpose, unless the clause before them describes how things are.
const PURPOSE: &str = "([,] (such that|so that|in [such] a way that)|where|in which)";
const DESCRIBES: &str = "(given|there (is|are)|has|have|holds|contains|consists|(is|are|was|were) [all] \
    (connected|built|assembled|made|linked|joined|laid|placed|arranged|numbered|designed|such))";
/// The words at which a new clause starts.
const JOINT: &str = "(;|—|but|(noticed|knows|know|found|saw|sees|told|realized|learned) that \
    |, (and|but|where|while|yet|so|in which|possibly|not necessarily|which (may|might)|though|although) \
    |, (find|return|determine|print|output|count|compute|remove) \
    |(,|:|and) (no|none|any|every|each|all|exactly|at least|at most|only|there|it is|one can|you can|they|the \
    |is called))";
/// The part of a joint that belongs to neither clause.
const JOINING_WORDS: &str = "(;|—|:|(noticed|knows|know|found|saw|sees|told|realized|learned) that \
    |, [and|but|where|while|yet|so|in which]|and|but)";

pub fn facts_in(story: &str, backticks: Backticks) -> Vec<Clause> {
    // A footnote defines a term, and a line such as "`1 x`: add x" describes a query.
    let footnote_or_query = regex!(r"^\W*(?:\^\{?\\|[0-9](?: \S{1,6}){0,4} ?:)");
    let mut facts = Vec::new();
    for lines in paragraphs(story) {
        for (position, line) in lines.iter().enumerate() {
            if footnote_or_query.is_match(line) {
                continue;
            }
            let ends_as_fact = take_line(line, backticks, &mut facts);
            if leads_into_rules(line, ends_as_fact, lines.get(position + 1).copied()) {
                break;
            }
        }
    }
    facts
}

/// Adds the line's facts, and says whether it ends as a fact.
fn take_line(line: &str, backticks: Backticks, facts: &mut Vec<Clause>) -> bool {
    let mut follows_the_task = false;
    let mut is_fact = true;
    for sentence in sentences(line, backticks) {
        let restates = match_at(RESTATES, &sentence.tokens, 0).is_some();
        if restates && !is_fact {
            continue;
        }
        let is_firm = !follows_the_task && !restates;
        is_fact = take_clauses(&sentence.tokens, &sentence.text, is_firm, facts);
        follows_the_task |= !is_fact && !only_sets_the_scene(&sentence.tokens);
    }
    is_fact
}

/// "Vasya likes cards" and "after dinner he laid them out" are no facts about the input, but what follows them is no
/// condition of the task either.
fn only_sets_the_scene(tokens: &[Token]) -> bool {
    const INTENDS: &str =
        "(may|might|allowed|can|want|wants|wanted|would|wishes|plans|decided|decides|tries)";
    let past_opening = &tokens[match_at("after", tokens, 0).unwrap_or(0)..];
    let is_narrative = contains(OPEN_MATTER, tokens) || past_opening.len() < tokens.len();
    is_narrative && !contains(INTENDS, tokens) && !contains(GOVERNS, past_opening)
}

/// Whether the rest of the paragraph lists conditions, steps or queries. After "the following is known:" it lists facts.
fn leads_into_rules(line: &str, ends_as_fact: bool, next: Option<&str>) -> bool {
    let leads_in = regex!(r"(?i):[\s*]*$|\bfollow(?:s|ing)\b").is_match(line);
    if !ends_as_fact {
        return leads_in || !is_listed(line) && next.is_some_and(is_listed);
    }
    let lists_facts =
        regex!(r"(?i)\b(?:given|where|known|know|satisf[a-z]+|holds?|true|properties)\b");
    leads_in && !lists_facts.is_match(line)
}

/// The facts that follow what a value means, as in "— the numbers on the cards, exactly one of which is 1".
pub fn facts_after_description(tokens: &[Token], text: &str) -> Vec<Clause> {
    let mut facts = Vec::new();
    let meaning = &tokens[match_at("[,|:|—|-]", tokens, 0).unwrap_or(0)..];
    let after = &meaning[end_of_clause(meaning)..];
    if let Some(start) = match_at(JOINING_WORDS, after, 0) {
        take_clauses(&after[start..], text, true, &mut facts);
    }
    facts
}

/// The part of a sentence before any words that set the task, a goal or a condition.
pub fn before_the_task(tokens: &[Token]) -> &[Token] {
    let starts = [GOVERNS, PURPOSE, "(make|makes|become|becomes|get|obtain)"];
    let end = starts.iter().filter_map(|words| find(words, tokens)).min();
    &tokens[..end.unwrap_or(tokens.len())]
}

fn is_listed(line: &str) -> bool {
    regex!(r"^(?:\s|[-*•>]\s|[0-9]\.)").is_match(line)
}

/// The lines of each paragraph. A list belongs to the paragraph before it, and so does whatever follows a colon.
fn paragraphs(story: &str) -> Vec<Vec<&str>> {
    let mut paragraphs: Vec<Vec<&str>> = Vec::new();
    let mut is_after_gap = true;
    for line in story.lines() {
        if line.trim().is_empty() {
            is_after_gap = true;
            continue;
        }
        let ends_in_colon = |lines: &[&str]| {
            lines
                .last()
                .is_some_and(|last| last.trim_end().ends_with(':'))
        };
        match paragraphs.last_mut() {
            Some(lines) if !is_after_gap || is_listed(line) || ends_in_colon(lines) => {
                lines.push(line)
            }
            _ => paragraphs.push(vec![line]),
        }
        is_after_gap = false;
    }
    paragraphs
}

/// Adds the sentence's facts, and says whether it ends as a fact.
fn take_clauses(tokens: &[Token], text: &str, mut is_firm: bool, facts: &mut Vec<Clause>) -> bool {
    let mut rest = without_opener(tokens);
    let mut is_fact = true;
    while !rest.is_empty() {
        let (clause, after) = rest.split_at(end_of_clause(rest));
        let mut parts = clause.split(|token| token.is(","));
        let is_a_command = parts.any(|part| {
            match_at(COMMAND, part, 0).is_some() || match_at(EACH_STEP, part, 0) == Some(part.len())
        });
        if is_a_command || contains(GOVERNS, clause) || is_definition(clause) {
            return false;
        }
        is_fact = !contains(OPEN_MATTER, clause)
            && (!contains(LEAVES_OPEN, clause) || contains("no two", clause));
        if is_fact && clause.len() <= LONGEST_FACT {
            let before_than = &clause[..find("than", clause).unwrap_or(clause.len())];
            is_firm &= !contains(MODAL, before_than) || contains(CAN_TRAVEL, clause);
            let (main, asides) = without_asides(clause);
            facts.extend([main].into_iter().chain(asides).map(|tokens| Clause {
                tokens,
                text: text.to_owned(),
                is_firm,
            }));
        }
        let purpose = match_at(PURPOSE, after, 0);
        if purpose.is_some() && !(is_fact && contains(DESCRIBES, clause)) {
            return false;
        }
        let joint = purpose.or(match_at(JOINING_WORDS, after, 0));
        rest = without_opener(&after[joint.unwrap_or(0)..]);
    }
    is_fact
}

fn without_opener(mut tokens: &[Token]) -> &[Token] {
    while let Some(end) = match_at(OPENER, tokens, 0) {
        tokens = &tokens[end..];
    }
    tokens
}

/// "A tree is a connected graph" and "a median of a list is its middle item" speak of no particular one.
fn is_definition(tokens: &[Token]) -> bool {
    let Some(verb) = find("(is|are|has|have|consists)", tokens) else {
        return false;
    };
    let is_general = verb > 1 && tokens[0].is_any(&["a", "an"]) && tokens[1].is_prose()
        || tokens[0].is("the") && contains("(of (a|an)|between two)", &tokens[..verb]);
    is_general && match_at("is (a|an|the|any|one|both|such)", tokens, verb).is_some()
}

/// Where the next clause starts. Commas in brackets and in formulas start none.
fn end_of_clause(tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (position, token) in tokens.iter().enumerate() {
        let is_joint = || match_at(JOINT, tokens, position).or(match_at(PURPOSE, tokens, position));
        // "From each city, every other can be reached" is one clause.
        let is_past_opening = || {
            match_at("(for|from|between|in|of|among|starting|using)", tokens, 0).is_none()
                || tokens[..position].iter().any(|before| before.is(","))
        };
        if position > 0
            && depth <= 0
            && !token.is_math
            && is_joint().is_some()
            && (!token.is(",") || is_past_opening())
        {
            return position;
        }
        depth += token.depth_change();
    }
    tokens.len()
}

/// The clause without its remarks in parentheses, and those remarks.
fn without_asides(clause: &[Token]) -> (Vec<Token>, Vec<Vec<Token>>) {
    let mut main = Vec::new();
    let mut asides = Vec::new();
    let mut position = 0;
    while let Some(token) = clause.get(position) {
        let end = (token.is("(") && !token.is_math)
            .then(|| closing_bracket(clause, position))
            .flatten()
            .filter(|end| clause[position..*end].iter().any(Token::is_prose));
        match end {
            Some(end) => {
                let aside = &clause[position + 1..end];
                let start = match_at("[where]", aside, 0).unwrap_or(0);
                asides.push(without_opener(&aside[start..]).to_vec());
            }
            None => main.push(token.clone()),
        }
        position = end.unwrap_or(position) + 1;
    }
    (main, asides)
}
