//! Splits one line of a specification into tokens for the parser.
//!
//! A specification describes a contest problem's input in a small language, so that inputs can be checked against it
//! and generated from it. The line `n <= 2.5 # small` becomes the word `n`, the symbol `<=`, a number with the digits
//! 25 and one decimal place, and the comment `small`. Each token keeps its column, so that an error can point at it.

use super::SyntaxError;

/// Longer ones come first, so that `<=` is not taken for `<`.
const SYMBOLS: [&str; 23] = [
    "..", "<=", ">=", "==", "!=", "<", ">", "=", "+", "-", "*", "/", "%", "^", "(", ")", "[", "]",
    "{", "}", ",", ";", ":",
];
/// The most decimal places of a number. A real is stored as an integer, multiplied by ten for each place, and more
/// places could overflow it.
pub const MOST_PLACES: u32 = 18;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    Number { digits: i128, places: u32 },
    Character(char),
    Text(String),
    Symbol(&'static str),
}

pub struct Line {
    /// From 1.
    pub number: usize,
    pub text: String,
    /// Each with its column, from 1.
    pub tokens: Vec<(Token, usize)>,
    /// The column after its last token.
    pub end: usize,
    pub comment: Option<String>,
}

impl Line {
    pub fn error(&self, column: usize, message: impl Into<String>) -> SyntaxError {
        SyntaxError {
            line: self.number,
            column,
            message: message.into(),
            text: self.text.clone(),
        }
    }
}

pub fn lex(number: usize, text: &str) -> Result<Line, SyntaxError> {
    let mut line = Line {
        number,
        text: text.to_owned(),
        tokens: Vec::new(),
        end: 1,
        comment: None,
    };
    let column_of = |rest: &str| text[..text.len() - rest.len()].chars().count() + 1;
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if let Some(comment) = rest.strip_prefix('#') {
            line.comment = Some(comment.trim().to_owned());
            break;
        }
        let column = column_of(rest);
        let (token, length) = first_token(rest).map_err(|message| line.error(column, message))?;
        line.tokens.push((token, column));
        line.end = column_of(&rest[length..]);
        rest = rest[length..].trim_start();
    }
    Ok(line)
}

/// The token that the text starts with, and its length in bytes.
fn first_token(text: &str) -> Result<(Token, usize), String> {
    if let Some(symbol) = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        return Ok((Token::Symbol(symbol), symbol.len()));
    }
    let first = text.chars().next().unwrap_or_default();
    if first.is_ascii_digit() {
        return number(text);
    }
    if first.is_ascii_alphabetic() || first == '_' {
        let length = length_of(text, |next| next.is_ascii_alphanumeric() || next == '_');
        return Ok((Token::Word(text[..length].to_owned()), length));
    }
    match first {
        '"' | '\'' => quoted(text, first),
        '≤' => Ok((Token::Symbol("<="), first.len_utf8())),
        '≥' => Ok((Token::Symbol(">="), first.len_utf8())),
        '≠' => Ok((Token::Symbol("!="), first.len_utf8())),
        '‘' | '’' | '“' | '”' => {
            Err(format!("{first} is a typographic quote; write ' or \""))
        }
        _ => Err(format!("{first:?} has no meaning here")),
    }
}

fn length_of(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|next| !belongs(next)).unwrap_or(text.len())
}

fn number(text: &str) -> Result<(Token, usize), String> {
    let whole = length_of(text, |next| next.is_ascii_digit());
    let places = match text[whole..].strip_prefix('.') {
        Some(fraction) => length_of(fraction, |next| next.is_ascii_digit()),
        None => 0,
    };
    let length = if places > 0 {
        whole + 1 + places
    } else {
        whole
    };
    if text[length..].starts_with(|next: char| next.is_ascii_alphabetic() || next == '_') {
        return Err(
            "a letter follows this number; write 2 * n for 2n, and 10^5 for 1e5".to_owned(),
        );
    }
    match text[..length].replace('.', "").parse() {
        Ok(digits) if places <= MOST_PLACES as usize => Ok((
            Token::Number {
                digits,
                places: places as u32,
            },
            length,
        )),
        _ => Err("this number has too many digits".to_owned()),
    }
}

fn quoted(text: &str, quote: char) -> Result<(Token, usize), String> {
    let mut content = Vec::new();
    let mut characters = text.char_indices().skip(1);
    while let Some((position, character)) = characters.next() {
        if character == '\\' {
            content.extend(characters.next().map(|(_, escaped)| escaped));
        } else if character != quote {
            content.push(character);
        } else if quote == '"' {
            return Ok((Token::Text(content.into_iter().collect()), position + 1));
        } else if let [only] = content[..] {
            return Ok((Token::Character(only), position + 1));
        } else {
            return Err(
                "single quotes hold one character; a string takes double quotes".to_owned(),
            );
        }
    }
    Err(format!("the closing {quote} is missing"))
}
