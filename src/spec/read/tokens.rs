//! Splits a line of a statement into tokens, from which its constraints are then read.
//!
//! The line may be Markdown with TeX, or plain text. This is the only place that knows markup: every spelling of a
//! symbol becomes the same token, and fonts and colours are dropped. For example, `$1 \leq N$` gives the number `1`,
//! the symbol `<=` and the word `N`, each marked as part of a formula.

use std::ops::Range;

use crate::text::regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Word,
    Number,
    Symbol,
    /// Text that stands for itself, because it is quoted or set as code.
    Literal,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub class: Class,
    pub text: String,
    /// It is set as a formula.
    pub is_math: bool,
    /// White space comes before it.
    pub is_spaced: bool,
    /// Where it is in the line.
    pub source: Range<usize>,
}

/// What a site puts between backticks.
#[derive(Clone, Copy, PartialEq)]
pub enum Backticks {
    Formulas,
    Literals,
}

impl Token {
    /// Whether it is this word or symbol. Letter case counts only for a single letter in a formula, which is a name.
    pub fn is(&self, text: &str) -> bool {
        let is_name = self.is_math && self.class == Class::Word && self.text.len() == 1;
        self.class != Class::Literal && !is_name && self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn is_comparison(&self) -> bool {
        self.class == Class::Symbol && self.is_any(&["<", "<=", "=", "!=", ">=", ">", "∈", "∉"])
    }

    /// Whether it is a word of the text, and no name in a formula.
    pub fn is_prose(&self) -> bool {
        self.class == Class::Word && !self.is_math && self.text.len() > 1
    }

    /// By how much it changes the depth of brackets.
    pub fn depth_change(&self) -> i32 {
        i32::from(self.is_any(&["(", "[", "{"])) - i32::from(self.is_any(&[")", "]", "}"]))
    }
}

/// Each symbol with its other spellings. A spelling that starts with another comes before it.
const SYMBOLS: [(&str, &[&str]); 27] = [
    (
        "...",
        &[
            "\\ldots", "\\cdots", "\\vdots", "\\dotsc", "\\dotsb", "\\dots", "…", "⋯", "⋮", "...",
        ],
    ),
    (
        "",
        &[
            "\\left",
            "\\bigl",
            "\\bigr",
            "\\big",
            "\\Big",
            "\\displaystyle",
            "\\limits",
            "\\!",
            "**",
            "\u{200b}",
        ],
    ),
    (
        "=>",
        &["\\Longrightarrow", "\\Rightarrow", "\\implies", "⇒"],
    ),
    (
        "<=",
        &["\\leqslant", "\\leqq", "\\leq", "\\le", "≤", "≦", "⩽", "<="],
    ),
    (
        ">=",
        &["\\geqslant", "\\geqq", "\\geq", "\\ge", "≥", "≧", "⩾", ">="],
    ),
    ("!=", &["\\not=", "\\not =", "\\neq", "\\ne", "≠", "!="]),
    ("<", &["\\lt", "\\<"]),
    (">", &["\\gt", "\\>"]),
    ("=", &["=="]),
    ("*", &["\\times", "\\cdot", "\\ast", "×", "·", "⋅", "\\*"]),
    ("-", &["−", "\\-"]),
    ("—", &["–", "---"]),
    ("%", &["\\bmod", "\\mod", "\\%"]),
    ("{", &["\\lbrace", "\\{"]),
    ("}", &["\\rbrace", "\\}"]),
    ("[", &["\\lbrack", "\\["]),
    ("]", &["\\rbrack", "\\]"]),
    ("|", &["\\lvert", "\\rvert", "\\vert", "\\|"]),
    ("⌊", &["\\lfloor"]),
    ("⌋", &["\\rfloor"]),
    ("⌈", &["\\lceil"]),
    ("⌉", &["\\rceil"]),
    ("∉", &["\\notin", "\\not\\in", "\\not \\in"]),
    ("∈", &["\\in"]),
    ("∑", &["\\sum"]),
    ("#", &["\\#"]),
    ("_", &["\\_"]),
];
const SPACES: [&str; 8] = ["\\qquad", "\\quad", "\\,", "\\;", "\\:", "\\ ", "\\\\", "~"];

pub fn tokenise(line: &str, backticks: Backticks) -> Vec<Token> {
    let mut scanner = Scanner {
        line,
        at: 0,
        backticks,
        tokens: Vec::new(),
        is_math: false,
        is_spaced: true,
        braces: Vec::new(),
    };
    while scanner.at < line.len() {
        scanner.step();
    }
    scanner.tokens
}

struct Scanner<'a> {
    line: &'a str,
    at: usize,
    backticks: Backticks,
    tokens: Vec<Token>,
    is_math: bool,
    is_spaced: bool,
    /// For each open brace, whether it only belongs to a font or a colour.
    braces: Vec<bool>,
}

impl Scanner<'_> {
    fn push(&mut self, class: Class, text: &str, length: usize) {
        let source = self.at..self.at + length;
        self.tokens.push(Token {
            class,
            text: text.to_owned(),
            is_math: self.is_math,
            is_spaced: self.is_spaced,
            source,
        });
        self.at += length;
        self.is_spaced = false;
    }

    fn step(&mut self) {
        let rest = &self.line[self.at..];
        if !(self.space(rest)
            || self.literal(rest)
            || self.markup(rest)
            || self.word_or_number(rest)
            || self.symbol(rest))
        {
            let length = rest.chars().next().map_or(1, char::len_utf8);
            self.push(Class::Symbol, &rest[..length], length);
        }
    }

    fn space(&mut self, rest: &str) -> bool {
        let length = match SPACES.iter().find(|space| rest.starts_with(**space)) {
            Some(space) => space.len(),
            None => rest.len() - rest.trim_start().len(),
        };
        self.at += length;
        self.is_spaced |= length > 0;
        length > 0
    }

    fn literal(&mut self, rest: &str) -> bool {
        let follows_a_word = self.line[..self.at].ends_with(|last: char| last.is_alphanumeric());
        let in_code = if self.backticks == Backticks::Literals {
            regex!(r"^`([^`]+)`").captures(rest)
        } else {
            None
        };
        let in_quotes = || {
            // Directly after a word, the mark is an apostrophe or ends a quotation.
            if follows_a_word {
                return None;
            }
            regex!(r#"^(?:['‘]([^'’]{1,12})['’]\B|["“]([^"”]{1,80})["”])"#).captures(rest)
        };
        let in_font =
            || regex!(r"^(?:\\(?:texttt|mathtt)\s*\{|\{\\tt )((?:\\.|[^{}])+)\}").captures(rest);
        let Some(found) = in_code.or_else(in_quotes).or_else(in_font) else {
            return false;
        };
        let inner = found
            .iter()
            .skip(1)
            .flatten()
            .next()
            .map_or("", |inner| inner.as_str());
        // The plural, as in "`0`s and `1`s", says nothing more.
        let plural = regex!(r"^['’]?s\b").find(&rest[found[0].len()..]);
        let length = found[0].len() + plural.map_or(0, |plural| plural.len());
        self.push(Class::Literal, &bare(inner), length);
        true
    }

    fn markup(&mut self, rest: &str) -> bool {
        let footnote = regex!(r"^\^\{?(?:\\text\{[∗*†‡§¶]\}|\\d?dagger)\}?");
        let font = regex!(
            r"^(?:\\(?:text)?color\{\w+\}|\\(?:text|math|operator|bold)[a-z]*|\\(?:rm|bf|it|underline)\b)\s*(\{)?"
        );
        if let Some(found) = regex!(r"^(?:\$+|`|\\[()])").find(rest) {
            // A dollar sign with no partner is a character of some alphabet.
            if !self.is_math && !rest[found.len()..].contains(['$', '`', '\\']) {
                return false;
            }
            self.is_math = !self.is_math;
            self.at += found.len();
        } else if let Some(found) = footnote
            .find(rest)
            .or(regex!(r"^(?:\\right\b|\\hspace\{[^}]*\}|</?[biu]>)").find(rest))
        {
            self.at += found.len();
        } else if let Some(found) = font.captures(rest) {
            self.braces.extend(found.get(1).map(|_| true));
            self.at += found[0].len();
        } else if let Some(inside) = rest.strip_prefix('{') {
            let is_for_font = font.is_match(inside)
                && !self
                    .tokens
                    .last()
                    .is_some_and(|last| last.is_any(&["_", "^"]));
            self.braces.push(is_for_font);
            if !is_for_font {
                return false;
            }
            self.at += 1;
        } else if rest.starts_with('}') && self.braces.pop() == Some(true) {
            self.at += 1;
        } else {
            return false;
        }
        true
    }

    fn word_or_number(&mut self, rest: &str) -> bool {
        if let Some(found) = regex!(
            r"^([0-9]+(?:(?:\\,|\{,\}|\u{2009})[0-9]{3}|(?:,| ?\\ )000)*(?:\.[0-9]+)?)(?:['’]s\b)?"
        )
        .captures(rest)
        {
            let digits: String = found[1]
                .chars()
                .filter(|next| next.is_ascii_digit() || *next == '.')
                .collect();
            self.push(Class::Number, &digits, found[0].len());
        } else if let Some(found) =
            regex!(r"^[A-Za-z][A-Za-z0-9]*(?:['’][a-z]{1,2}\b|')?").find(rest)
        {
            self.push(Class::Word, &found.as_str().replace('’', "'"), found.len());
        } else {
            return false;
        }
        true
    }

    fn symbol(&mut self, rest: &str) -> bool {
        for (symbol, spellings) in SYMBOLS {
            // Plain text may have no space after a command, as in `\leqN`, so a spelling is matched as a prefix.
            let Some(spelling) = spellings
                .iter()
                .find(|spelling| rest.starts_with(**spelling))
            else {
                continue;
            };
            if symbol.is_empty() {
                self.at += spelling.len();
            } else {
                self.push(Class::Symbol, symbol, spelling.len());
            }
            return true;
        }
        let Some(command) = regex!(r"^\\(?:[dt]?(frac|binom)|([A-Za-z]+))").captures(rest) else {
            return false;
        };
        let name = command
            .get(1)
            .or(command.get(2))
            .map_or("", |name| name.as_str());
        self.push(
            Class::Word,
            if name == "ell" { "l" } else { name },
            command[0].len(),
        );
        true
    }
}

/// A literal without the further quotes, fonts and escapes that it is often wrapped in.
fn bare(literal: &str) -> String {
    let wrapped = regex!(
        r#"^\s*(?:`(.+)`|\$(.+)\$|'(.+)'|"(.+)"|\*\*(.+)\*\*|\\(?:text|math)[a-z]*\{(.+)\})\s*$"#
    );
    match wrapped
        .captures(literal)
        .and_then(|found| found.iter().skip(1).flatten().next())
    {
        Some(inner) => bare(inner.as_str()),
        None => regex!(r"\\([#_%&$*{}])")
            .replace_all(literal, "$1")
            .into_owned(),
    }
}
