//! Splits a statement into sections and sentences, from which its specification is then read.
//!
//! [`Sections::of`] cuts the text at the headings Constraints, Input and Output. The text before them is called the
//! story. [`sentences`] then splits a section into [`Sentence`]s of tokens, so that "- N is even. S has length N."
//! gives two. A lead-in is a list item such as "For queries of type 1:", which is put before each sentence nested under
//! it.

use super::tokens::{Backticks, Class, Token, tokenise};
use crate::text::regex;

#[derive(Clone)]
pub struct Sentence {
    /// Without its full stop.
    pub tokens: Vec<Token>,
    /// As it is shown to people.
    pub text: String,
    /// It starts an item of a list.
    pub is_item: bool,
}

/// The parts of a statement that can say something about its input.
pub struct Sections<'a> {
    pub story: &'a str,
    pub constraints: Option<&'a str>,
    pub input: Option<&'a str>,
    pub output: Option<&'a str>,
}

impl<'a> Sections<'a> {
    pub fn of(statement: &'a str) -> Self {
        let heading =
            regex!(r"(?m)^(?:#+ (.+?)|\**(Input|Output|Constraints|Notes?) ?:?\**:?)[ \u{a0}]*$");
        let headings: Vec<_> = heading.captures_iter(statement).collect();
        let mut sections = Self {
            story: statement,
            constraints: None,
            input: None,
            output: None,
        };
        for (position, found) in headings.iter().enumerate().rev() {
            let whole = found.get_match();
            let end = headings
                .get(position + 1)
                .map_or(statement.len(), |next| next.get_match().start());
            let section = match found.get(1).or(found.get(2)).map(|title| title.as_str()) {
                Some("Constraints") => &mut sections.constraints,
                Some("Input") => &mut sections.input,
                Some("Output") => &mut sections.output,
                _ => continue,
            };
            *section = Some(&statement[whole.end()..end]);
            sections.story = &statement[..whole.start()];
        }
        sections
    }
}

/// An item of a nested list is read with the words that lead into its list, such as "For queries of type 1:".
pub fn sentences(section: &str, backticks: Backticks) -> Vec<Sentence> {
    let lines: Vec<&str> = section
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .collect();
    let indent_of = |line: &str| line.len() - line.trim_start().len();
    let mut all: Vec<Sentence> = Vec::new();
    let mut lead_in: Option<(usize, Sentence)> = None;
    for (position, line) in lines.iter().enumerate() {
        let marker = regex!(r"^\s*(?:[-*•]|[0-9]\.)(?:\s+|$)").find(line);
        let mut own = split(&line[marker.map_or(0, |marker| marker.len())..], backticks);
        if let Some(first) = own.first_mut() {
            first.is_item = marker.is_some();
        }
        lead_in = lead_in.filter(|(indent, _)| *indent < indent_of(line));
        if let Some((_, lead_in)) = &lead_in {
            own = own
                .into_iter()
                .map(|sentence| lead_in.followed_by(&sentence))
                .collect();
        }
        let has_nested_list = lines
            .get(position + 1)
            .is_some_and(|next| indent_of(next) > indent_of(line));
        if has_nested_list
            && marker.is_some()
            && own.last().is_some_and(|last| last.ends_with(&[":", ","]))
        {
            lead_in = own.pop().map(|sentence| (indent_of(line), sentence));
        }
        // Alternatives may stand on lines of their own.
        if !own.is_empty()
            && let Some(open) = all.pop_if(|last| last.is_left_open())
        {
            own[0] = open.followed_by(&own[0]);
        }
        all.extend(own);
    }
    all
}

impl Sentence {
    fn ends_with(&self, symbols: &[&str]) -> bool {
        self.tokens.last().is_some_and(|last| last.is_any(symbols))
    }

    fn is_left_open(&self) -> bool {
        self.tokens
            .iter()
            .rev()
            .find(|token| !token.is(","))
            .is_some_and(|last| last.is("or"))
    }

    fn followed_by(&self, next: &Self) -> Self {
        Self {
            tokens: [&self.tokens[..], &next.tokens].concat(),
            text: format!("{} {}", self.text, next.text),
            is_item: next.is_item,
        }
    }
}

fn split(line: &str, backticks: Backticks) -> Vec<Sentence> {
    let tokens = tokenise(line, backticks);
    let mut sentences = Vec::new();
    let mut current: Vec<Token> = Vec::new();
    let mut depth = 0;
    for (position, token) in tokens.iter().enumerate() {
        // In plain text a bracket may be a character of an alphabet, and then nothing closes it.
        depth = (depth + token.depth_change()).max(0);
        let next = tokens.get(position + 1);
        let is_stop =
            token.class == Class::Symbol && token.is(".") && next.is_none_or(|next| next.is_spaced);
        let starts_anew = next.is_none_or(|next| {
            next.is_math || next.text.starts_with(|first: char| first.is_uppercase())
        });
        if is_stop
            && next.is_some_and(|next| next.is("("))
            && is_one_bracket(&tokens[position + 1..])
        {
            // A range in parentheses belongs to the sentence before it, as in "B_i is 1 or 2. (1 <= i <= N)".
            continue;
        }
        if is_stop && starts_anew && (depth == 0 || next.is_none()) {
            sentences.extend(sentence_of(line, std::mem::take(&mut current)));
        } else {
            current.push(token.clone());
        }
    }
    sentences.extend(sentence_of(line, current));
    sentences
}

fn is_one_bracket(tokens: &[Token]) -> bool {
    closing_bracket(tokens, 0)
        .is_some_and(|end| tokens[end + 1..].iter().all(|token| token.is(".")))
}

/// The position of the bracket that closes the one at `open`.
pub fn closing_bracket(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    for (position, token) in tokens.iter().enumerate().skip(open) {
        depth += token.depth_change();
        if depth <= 0 {
            return Some(position);
        }
    }
    None
}

fn sentence_of(line: &str, tokens: Vec<Token>) -> Option<Sentence> {
    let source = &line[tokens.first()?.source.start..tokens.last()?.source.end];
    let text = source.replace(['$', '`'], "").replace("**", "");
    Some(Sentence {
        text: text.split_whitespace().collect::<Vec<_>>().join(" "),
        tokens,
        is_item: false,
    })
}

/// Tokens as they are shown to people.
pub fn shown(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.is_spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}
