//! HTML to Markdown for a language model to read.
//!
//! Text is not escaped, so `a[i] * b_j` and TeX arrive as their author wrote them. Italics and underlines are
//! dropped: the sites nest them around single words, which Markdown cannot express without noise.

use ego_tree::NodeRef;
use scraper::{ElementRef, Node};

use super::bait::{visible_tex, without_instructions};
use super::html::{css, has_class, is_hidden, plain_characters, raw_text, squeeze};
use crate::text::regex;

/// How one site writes its statements.
#[derive(Clone, Copy)]
pub struct Markup {
    /// Relative links start from this address.
    pub base: &'static str,
    /// What the site puts on both sides of TeX in running text. Twice that marks a displayed formula.
    pub tex_delimiter: Option<&'static str>,
}

impl Markup {
    pub fn markdown(self, element: ElementRef) -> String {
        let mut writer = Writer::new(self, Mode::Prose);
        writer.element(element);
        without_instructions(&writer.out).trim().to_owned()
    }
}

/// A code block whose fence is longer than any in the text.
pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(3.max(longest_backtick_run(text) + 1));
    format!(
        "{fence}\n{}\n{fence}",
        text.trim_end().trim_start_matches('\n')
    )
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Prose,
    /// Inside backticks, where no Markdown applies.
    Code,
    /// Inside a formula.
    Tex,
    /// Inside a code block, where spacing is kept too.
    Verbatim,
}

struct Writer {
    markup: Markup,
    mode: Mode,
    out: String,
    bold: bool,
    /// Pictures met where Markdown cannot show one. They follow the enclosing code or formula.
    pictures: Vec<String>,
}

impl Writer {
    fn new(markup: Markup, mode: Mode) -> Self {
        Self {
            markup,
            mode,
            out: String::new(),
            bold: false,
            pictures: Vec::new(),
        }
    }

    /// The element's children, written apart from the output so far.
    fn inner(&mut self, element: ElementRef, mode: Mode) -> String {
        let mut writer = Self {
            bold: self.bold,
            ..Self::new(self.markup, mode)
        };
        writer.children(element);
        self.pictures.append(&mut writer.pictures);
        writer.out
    }

    fn children(&mut self, element: ElementRef) {
        element.children().for_each(|child| self.node(child));
    }

    fn node(&mut self, node: NodeRef<Node>) {
        if let Node::Text(text) = node.value() {
            self.text(&plain_characters(text).collect::<String>());
        } else if let Some(element) = ElementRef::wrap(node) {
            self.element(element);
        }
    }

    fn text(&mut self, mut text: &str) {
        // Reading from the left settles whether a doubled delimiter is a display or two formulas that touch.
        while let Some(single) = self.markup.tex_delimiter
            && let Some(start) = text.find(single)
        {
            let double = single.repeat(2);
            let delimiter = if text[start..].starts_with(&double) {
                &double
            } else {
                single
            };
            let Some((tex, rest)) = text[start + delimiter.len()..].split_once(delimiter) else {
                break;
            };
            self.words(&text[..start]);
            self.formula(tex, delimiter != single);
            text = rest;
        }
        self.words(text);
    }

    fn words(&mut self, text: &str) {
        for c in text.chars() {
            if self.mode == Mode::Verbatim || !c.is_whitespace() {
                self.out.push(c);
            } else if !self.out.ends_with([' ', '\n']) {
                self.out.push(' ');
            }
        }
    }

    fn formula(&mut self, tex: &str, display: bool) {
        let mut tex = visible_tex(tex);
        if self.mode != Mode::Verbatim {
            tex = squeeze(&tex);
        }
        if self.mode != Mode::Prose || tex.is_empty() {
            return self.out.push_str(&tex);
        }
        if self.out.ends_with('$') {
            self.out.push(' ');
        }
        let mark = if display { "$$" } else { "$" };
        self.out.extend([mark, &tex, mark]);
    }

    /// Ends the current line, and with `lines` of 2 leaves an empty one.
    fn end_line(&mut self, lines: usize) {
        if self.mode != Mode::Verbatim {
            self.out.truncate(self.out.trim_end_matches(' ').len());
        }
        let present = self.out.len() - self.out.trim_end_matches('\n').len();
        self.out
            .push_str(&"\n".repeat(lines.saturating_sub(present)));
    }

    fn block(&mut self, text: &str) {
        self.end_line(2);
        self.out.push_str(text.trim());
        self.end_line(2);
    }

    /// Puts marks around the text, and its outer spaces outside them.
    fn wrap(&mut self, open: &str, text: &str, close: &str) {
        let core = text.trim();
        self.words(&text[..text.len() - text.trim_start().len()]);
        if core.contains("\n\n") {
            self.block(core);
        } else if !core.is_empty() {
            // `**a****b**` is not valid Markdown, and one span says the same.
            if open == close && self.out.ends_with(close) {
                self.out.truncate(self.out.len() - close.len());
            } else {
                self.out.push_str(open);
            }
            self.out.extend([core, close]);
            if text.trim_end_matches(' ').ends_with('\n') {
                self.end_line(1);
            }
            self.words(&text[text.trim_end().len()..]);
        }
    }

    fn element(&mut self, element: ElementRef) {
        let tag = element.value();
        if let Some(kind) = tag
            .attr("type")
            .filter(|kind| tag.name() == "script" && kind.starts_with("math/tex"))
        {
            return self.formula(
                &element.text().collect::<String>(),
                kind.contains("display"),
            );
        }
        if is_hidden(element) {
            return;
        }
        if has_class(element, "katex")
            && let Some(tex) = element.select(css!("annotation")).next()
        {
            return self.formula(&raw_text(tex), false);
        }
        let prose = self.mode == Mode::Prose;
        match role(element) {
            "sup" => self.script('^', element),
            "sub" => self.script('_', element),
            "img" => self.picture(element),
            "br" if self.mode == Mode::Verbatim => self.out.push('\n'),
            "br" if prose => self.end_line(if self.out.ends_with('\n') { 2 } else { 1 }),
            "br" => self.words(" "),
            "div" | "p" | "li" | "tr" if self.mode == Mode::Verbatim => {
                self.end_line(1);
                self.children(element);
                self.end_line(1);
            }
            role if prose => self.prose_element(role, element),
            _ => self.children(element),
        }
        if prose {
            self.out.extend(self.pictures.drain(..));
        }
    }

    fn prose_element(&mut self, role: &str, element: ElementRef) {
        match role {
            "var" => {
                let tex = self.inner(element, Mode::Tex);
                self.words(&tex[..tex.len() - tex.trim_start().len()]);
                self.formula(&tex, false);
                self.words(&tex[tex.trim_end().len()..]);
            }
            "code" | "tt" | "kbd" | "samp" => {
                // Spaces in code can be the very thing that is quoted.
                let code = self.inner(element, Mode::Verbatim).replace('\n', " ");
                if !code.is_empty() && code.trim().is_empty() {
                    self.out.extend(["`", &code, "`"]);
                } else if code.contains('`') {
                    let ticks = "`".repeat(longest_backtick_run(&code) + 1);
                    self.wrap(&format!("{ticks} "), &code, &format!(" {ticks}"));
                } else {
                    self.wrap("`", &code, "`");
                }
            }
            "pre" => {
                let text = self.inner(element, Mode::Verbatim);
                self.block(&fenced(&text));
            }
            "b" | "strong" if !self.bold => {
                self.bold = true;
                let text = self.inner(element, Mode::Prose);
                self.bold = false;
                self.wrap("**", &text, "**");
            }
            "s" | "del" | "strike" => {
                let text = self.inner(element, Mode::Prose);
                self.wrap("~~", &text, "~~");
            }
            "a" => {
                let text = self.inner(element, Mode::Prose);
                match element.attr("href").and_then(|link| self.address(link)) {
                    Some(address) => self.wrap("[", &text, &format!("]({address})")),
                    None => self.wrap("", &text, ""),
                }
            }
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let title = squeeze(&self.inner(element, Mode::Prose));
                if !title.is_empty() {
                    self.block(&format!("### {title}"));
                }
            }
            "ul" | "ol" => self.list(element),
            "table" => self.table(element),
            "blockquote" => {
                let text = self.inner(element, Mode::Prose);
                let lines: Vec<_> = text
                    .trim()
                    .lines()
                    .map(|line| format!("> {line}").trim_end().to_owned())
                    .collect();
                self.block(&lines.join("\n"));
            }
            "p" | "div" | "section" | "center" | "details" | "summary" | "hr" | "li" | "dl"
            | "dt" | "dd" | "figure" | "figcaption" | "caption" => {
                self.end_line(2);
                self.children(element);
                self.end_line(2);
            }
            _ => self.children(element),
        }
    }

    /// `10^5` and `a_i` where that is unambiguous, and braces otherwise.
    fn script(&mut self, mark: char, element: ElementRef) {
        let text = self.inner(
            element,
            if self.mode == Mode::Tex {
                Mode::Tex
            } else {
                Mode::Code
            },
        );
        let core = text.trim();
        if !core.is_empty() {
            let next = element
                .next_sibling()
                .and_then(|next| next.descendants().find_map(|n| n.value().as_text()));
            let runs_on = !text.ends_with(' ')
                && next.is_some_and(|next| next.starts_with(char::is_alphanumeric));
            let one_token = core.chars().all(char::is_alphanumeric)
                && (self.mode != Mode::Tex || core.len() == 1);
            if self.mode == Mode::Tex {
                self.out.truncate(self.out.trim_end().len());
            }
            self.out.push(mark);
            self.out.extend(if one_token && !runs_on {
                ["", core, ""]
            } else {
                ["{", core, "}"]
            });
        }
        self.words(&text[text.trim_end().len()..]);
    }

    fn picture(&mut self, image: ElementRef) {
        let source = image.attr("src").unwrap_or_default();
        let address = self.address(source).unwrap_or_default();
        let label = squeeze(
            &regex!(r"</?[a-z]+>|[\[\]]").replace_all(image.attr("alt").unwrap_or_default(), ""),
        );
        self.pictures.push(format!("![{label}]({address})"));
    }

    fn address(&self, link: &str) -> Option<String> {
        let url = url::Url::parse(self.markup.base)
            .ok()?
            .join(link.trim())
            .ok()?;
        let usable = matches!(url.scheme(), "http" | "https")
            && !link.trim().is_empty()
            && !link.starts_with('#');
        usable.then(|| url.as_str().replace('(', "%28").replace(')', "%29"))
    }

    fn list(&mut self, list: ElementRef) {
        let mut number: i64 = list
            .attr("start")
            .and_then(|start| start.parse::<i32>().ok())
            .unwrap_or(1)
            .into();
        let mut lines = Vec::new();
        for child in list.children() {
            let mut writer = Self::new(self.markup, Mode::Prose);
            writer.node(child);
            let text = writer.out.trim();
            // Anything else in a list, such as a nested list, belongs to the item before it.
            let is_item = ElementRef::wrap(child).is_some_and(|child| child.value().name() == "li");
            let bullet = if list.value().name() == "ol" {
                format!("{number}. ")
            } else {
                "- ".to_owned()
            };
            let indent = " ".repeat(bullet.len());
            let tight = !text.contains("```");
            for (row, line) in text
                .lines()
                .filter(|line| !(tight && line.is_empty()))
                .enumerate()
            {
                let lead = if is_item && row == 0 {
                    &bullet
                } else {
                    &indent
                };
                lines.push(format!("{lead}{line}").trim_end().to_owned());
            }
            number += i64::from(is_item && !text.is_empty());
        }
        self.block(&lines.join("\n"));
    }

    fn table(&mut self, table: ElementRef) {
        let mut rows: Vec<Vec<String>> = Vec::new();
        // For each column, the text of a cell that spans rows and how many rows it still covers.
        let mut spanning: Vec<(String, usize)> = Vec::new();
        for part in table.child_elements().filter(|part| !is_hidden(*part)) {
            if part.value().name() == "caption" {
                self.element(part);
            }
            for row in part
                .child_elements()
                .filter(|row| row.value().name() == "tr" && !is_hidden(*row))
            {
                let mut column = 0;
                for cell in row.child_elements().filter(|cell| !is_hidden(*cell)) {
                    let span = |name| {
                        cell.attr(name)
                            .and_then(|n| n.parse().ok())
                            .unwrap_or(1usize)
                            .clamp(1, 100)
                    };
                    let text = self.inner(cell, Mode::Prose);
                    let lines: Vec<_> = text
                        .lines()
                        .map(str::trim)
                        .filter(|l| !matches!(*l, "" | "```"))
                        .collect();
                    for _ in 0..span("colspan") {
                        column += spanning
                            .iter()
                            .skip(column)
                            .take_while(|(_, left)| *left > 0)
                            .count();
                        spanning.resize(spanning.len().max(column + 1), Default::default());
                        spanning[column] =
                            (lines.join("<br>").replace('|', "\\|"), span("rowspan"));
                    }
                }
                let cell = |(text, left): &mut (String, usize)| {
                    let shown = if *left > 0 {
                        text.clone()
                    } else {
                        String::new()
                    };
                    *left = left.saturating_sub(1);
                    shown
                };
                rows.push(spanning.iter_mut().map(cell).collect());
            }
        }
        if !spanning.is_empty() {
            rows.insert(1, vec!["---".to_owned(); spanning.len()]);
            rows.iter_mut()
                .for_each(|row| row.resize(spanning.len(), String::new()));
            self.block(
                &rows
                    .iter()
                    .map(|row| format!("| {} |", row.join(" | ")))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    }
}

/// The tag that the element stands for. Codeforces styles spans and divs where others use tags.
fn role<'a>(element: ElementRef<'a>) -> &'a str {
    let by_class = element.value().classes().find_map(|class| match class {
        "tex-span" => Some("var"),
        "tex-font-style-bf" => Some("b"),
        "tex-font-style-tt" => Some("code"),
        "tex-font-style-striked" => Some("s"),
        "section-title" => Some("h3"),
        _ => None,
    });
    let struck = element
        .attr("style")
        .is_some_and(|style| style.contains("line-through"));
    by_class
        .or(struck.then_some("s"))
        .unwrap_or(element.value().name())
}

#[cfg(test)]
#[path = "markdown_tests.rs"]
mod tests;
