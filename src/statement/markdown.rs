//! HTML to Markdown for a language model to read.
//!
//! A [`Markup`] describes one site's conventions. Its `markdown` method lets a [`Writer`] walk the element and append
//! to one string. The writer's [`Mode`] says whether it is in prose, code or a formula.
//!
//! Text is not escaped, so `a[i] * b_j` and TeX arrive as their author wrote them. Italics and underlines are
//! dropped: the sites nest them around single words, which Markdown cannot express without noise.

use ego_tree::NodeRef;
use scraper::{ElementRef, Node};

use super::bait::{visible_tex, without_instructions};
use super::html::{css, has_class, is_hidden, plain_characters, raw_text, squeeze};
use super::table::Table;
use crate::text::regex;

/// Markdown needs this many backticks to open a code block.
const SHORTEST_FENCE: usize = 3;

/// How one site writes its statements.
#[derive(Clone, Copy)]
pub struct Markup {
    /// Relative links start from this address.
    pub base: &'static str,
    /// What the site puts on both sides of TeX in running text. Twice that marks a displayed formula.
    pub tex_delimiter: Option<&'static str>,
}

impl Markup {
    /// The element as Markdown, without hidden text or instructions to a language model.
    pub fn markdown(self, element: ElementRef) -> String {
        let mut writer = Writer::new(self, Mode::Prose);
        writer.element(element);
        without_instructions(&writer.out).trim().to_owned()
    }
}

/// A code block whose fence is longer than any in the text.
pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(SHORTEST_FENCE.max(longest_backtick_run(text) + 1));
    let code = text.trim_end().trim_start_matches('\n');
    format!("{fence}\n{code}\n{fence}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn leading_space(text: &str) -> &str {
    &text[..text.len() - text.trim_start().len()]
}

fn trailing_space(text: &str) -> &str {
    &text[text.trim_end().len()..]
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
    /// Whether an enclosing element is bold already. Markdown cannot nest bold text.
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
        let mut writer = Self::new(self.markup, mode);
        writer.bold = self.bold;
        writer.children(element);
        self.pictures.append(&mut writer.pictures);
        writer.out
    }

    fn children(&mut self, element: ElementRef) {
        for child in element.children() {
            self.node(child);
        }
    }

    fn node(&mut self, node: NodeRef<Node>) {
        if let Node::Text(text) = node.value() {
            self.text(&plain_characters(text).collect::<String>());
        } else if let Some(element) = ElementRef::wrap(node) {
            self.element(element);
        }
    }

    /// Writes a text node, in which the site may have put formulas between its delimiters.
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

    /// Writes plain text. Outside a code block, a run of white space becomes one space.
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
            self.out.push_str(&tex);
            return;
        }
        // Two formulas that touch would read as the start of a displayed one.
        if self.out.ends_with('$') {
            self.out.push(' ');
        }
        let mark = if display { "$$" } else { "$" };
        self.out.extend([mark, &tex, mark]);
    }

    fn end_line(&mut self) {
        self.end_with_newlines(1);
    }

    /// Ends the current line and leaves an empty one.
    fn end_paragraph(&mut self) {
        self.end_with_newlines(2);
    }

    fn end_with_newlines(&mut self, wanted: usize) {
        if self.mode != Mode::Verbatim {
            self.out.truncate(self.out.trim_end_matches(' ').len());
        }
        let present = self.out.len() - self.out.trim_end_matches('\n').len();
        for _ in present..wanted {
            self.out.push('\n');
        }
    }

    /// Writes the text as a paragraph of its own.
    fn block(&mut self, text: &str) {
        self.end_paragraph();
        self.out.push_str(text.trim());
        self.end_paragraph();
    }

    /// Puts marks around the text, and its outer spaces outside them.
    fn wrap(&mut self, open: &str, text: &str, close: &str) {
        self.words(leading_space(text));
        let core = text.trim();
        if core.is_empty() {
            return;
        }
        // Marks cannot span paragraphs.
        if core.contains("\n\n") {
            self.block(core);
            return;
        }
        // `**a****b**` is not valid Markdown, and one span says the same.
        if open == close && self.out.ends_with(close) {
            self.out.truncate(self.out.len() - close.len());
        } else {
            self.out.push_str(open);
        }
        self.out.push_str(core);
        self.out.push_str(close);
        if text.trim_end_matches(' ').ends_with('\n') {
            self.end_line();
        }
        self.words(trailing_space(text));
    }

    fn element(&mut self, element: ElementRef) {
        // MathJax keeps a formula's TeX in a script, which would otherwise count as hidden.
        if element.value().name() == "script"
            && let Some(script_type) = element.attr("type")
            && script_type.starts_with("math/tex")
        {
            let tex: String = element.text().collect();
            self.formula(&tex, script_type.contains("display"));
            return;
        }
        if is_hidden(element) {
            return;
        }
        if has_class(element, "katex")
            && let Some(tex) = element.select(css!("annotation")).next()
        {
            self.formula(&raw_text(tex), false);
            return;
        }
        let in_prose = self.mode == Mode::Prose;
        match role(element) {
            "sup" => self.raised_or_lowered('^', element),
            "sub" => self.raised_or_lowered('_', element),
            "img" => self.picture(element),
            "br" => self.line_break(),
            "div" | "p" | "li" | "tr" if self.mode == Mode::Verbatim => {
                self.end_line();
                self.children(element);
                self.end_line();
            }
            role if in_prose => self.prose_element(role, element),
            _ => self.children(element),
        }
        if in_prose {
            self.out.extend(self.pictures.drain(..));
        }
    }

    fn line_break(&mut self) {
        match self.mode {
            Mode::Verbatim => self.out.push('\n'),
            Mode::Prose if self.out.ends_with('\n') => self.end_paragraph(),
            Mode::Prose => self.end_line(),
            Mode::Code | Mode::Tex => self.words(" "),
        }
    }

    fn prose_element(&mut self, role: &str, element: ElementRef) {
        match role {
            "var" => {
                let tex = self.inner(element, Mode::Tex);
                self.words(leading_space(&tex));
                self.formula(&tex, false);
                self.words(trailing_space(&tex));
            }
            "code" | "tt" | "kbd" | "samp" => self.inline_code(element),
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
            "a" => self.link(element),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.heading(element),
            "ul" | "ol" => self.list(element),
            "table" => self.table(element),
            "blockquote" => self.quotation(element),
            "p" | "div" | "section" | "center" | "details" | "summary" | "hr" | "li" | "dl"
            | "dt" | "dd" | "figure" | "figcaption" | "caption" => {
                self.end_paragraph();
                self.children(element);
                self.end_paragraph();
            }
            _ => self.children(element),
        }
    }

    fn inline_code(&mut self, element: ElementRef) {
        // Spaces in code can be the very thing that is quoted.
        let code = self.inner(element, Mode::Verbatim).replace('\n', " ");
        let is_only_spaces = !code.is_empty() && code.trim().is_empty();
        if is_only_spaces {
            self.out.extend(["`", &code, "`"]);
        } else if code.contains('`') {
            let ticks = "`".repeat(longest_backtick_run(&code) + 1);
            self.wrap(&format!("{ticks} "), &code, &format!(" {ticks}"));
        } else {
            self.wrap("`", &code, "`");
        }
    }

    fn link(&mut self, element: ElementRef) {
        let text = self.inner(element, Mode::Prose);
        match element.attr("href").and_then(|link| self.address(link)) {
            Some(address) => self.wrap("[", &text, &format!("]({address})")),
            None => self.wrap("", &text, ""),
        }
    }

    fn heading(&mut self, element: ElementRef) {
        let title = squeeze(&self.inner(element, Mode::Prose));
        if !title.is_empty() {
            self.block(&format!("### {title}"));
        }
    }

    fn quotation(&mut self, element: ElementRef) {
        let text = self.inner(element, Mode::Prose);
        let mut lines = Vec::new();
        for line in text.trim().lines() {
            lines.push(format!("> {line}").trim_end().to_owned());
        }
        self.block(&lines.join("\n"));
    }

    /// Writes a superscript or a subscript: `10^5` and `a_i` where that is unambiguous, and with braces otherwise.
    fn raised_or_lowered(&mut self, mark: char, element: ElementRef) {
        let in_tex = self.mode == Mode::Tex;
        let inner_mode = if in_tex { Mode::Tex } else { Mode::Code };
        let text = self.inner(element, inner_mode);
        let core = text.trim();
        if !core.is_empty() {
            let touches_next_word = !text.ends_with(' ') && is_followed_by_a_word(element);
            // Without braces, TeX raises or lowers one character only.
            let is_one_token =
                core.chars().all(char::is_alphanumeric) && (!in_tex || core.len() == 1);
            if in_tex {
                self.out.truncate(self.out.trim_end().len());
            }
            self.out.push(mark);
            if is_one_token && !touches_next_word {
                self.out.push_str(core);
            } else {
                self.out.extend(["{", core, "}"]);
            }
        }
        self.words(trailing_space(&text));
    }

    fn picture(&mut self, image: ElementRef) {
        let source = image.attr("src").unwrap_or_default();
        let address = self.address(source).unwrap_or_default();
        let description = image.attr("alt").unwrap_or_default();
        // A bracket would end the label early, and some descriptions hold HTML tags.
        let label = squeeze(&regex!(r"</?[a-z]+>|[\[\]]").replace_all(description, ""));
        self.pictures.push(format!("![{label}]({address})"));
    }

    /// The full address of a link, or `None` if it does not lead to another web page.
    fn address(&self, link: &str) -> Option<String> {
        if link.trim().is_empty() || link.starts_with('#') {
            return None;
        }
        let base = url::Url::parse(self.markup.base).ok()?;
        let url = base.join(link.trim()).ok()?;
        if !matches!(url.scheme(), "http" | "https") {
            return None;
        }
        // Markdown puts the address itself in round brackets.
        Some(url.as_str().replace('(', "%28").replace(')', "%29"))
    }

    fn list(&mut self, list: ElementRef) {
        let is_numbered = list.value().name() == "ol";
        let start: Option<i32> = list.attr("start").and_then(|start| start.parse().ok());
        let mut number = i64::from(start.unwrap_or(1));
        let mut lines = Vec::new();
        for child in list.children() {
            let mut writer = Self::new(self.markup, Mode::Prose);
            writer.node(child);
            let text = writer.out.trim();
            let bullet = if is_numbered {
                format!("{number}. ")
            } else {
                "- ".to_owned()
            };
            let is_item = ElementRef::wrap(child).is_some_and(|child| child.value().name() == "li");
            if is_item {
                lines.extend(item_lines(&bullet, text));
                if !text.is_empty() {
                    number += 1;
                }
            } else {
                // Anything else in a list, such as a nested list, belongs to the item before it.
                lines.extend(item_lines(&" ".repeat(bullet.len()), text));
            }
        }
        self.block(&lines.join("\n"));
    }

    fn table(&mut self, element: ElementRef) {
        let mut table = Table::default();
        // The parser puts every row inside a `thead`, `tbody` or `tfoot`.
        for part in visible_children(element) {
            if part.value().name() == "caption" {
                self.element(part);
            }
            for row in visible_children(part) {
                if row.value().name() != "tr" {
                    continue;
                }
                for cell in visible_children(row) {
                    table.add_cell(cell, &self.inner(cell, Mode::Prose));
                }
                table.end_row();
            }
        }
        if let Some(markdown) = table.into_markdown() {
            self.block(&markdown);
        }
    }
}

/// The lines of a list item: the first after `bullet`, and the others indented as far.
fn item_lines(bullet: &str, text: &str) -> Vec<String> {
    let indent = " ".repeat(bullet.len());
    // Empty lines are dropped to keep the list compact, unless they may be part of a code block.
    let has_code_block = text.contains("```");
    let mut lines = Vec::new();
    for line in text.lines() {
        if line.is_empty() && !has_code_block {
            continue;
        }
        let prefix = if lines.is_empty() { bullet } else { &indent };
        lines.push(format!("{prefix}{line}").trim_end().to_owned());
    }
    lines
}

fn visible_children<'a>(element: ElementRef<'a>) -> impl Iterator<Item = ElementRef<'a>> {
    element.child_elements().filter(|child| !is_hidden(*child))
}

/// Whether a letter or a digit comes directly after the element.
fn is_followed_by_a_word(element: ElementRef) -> bool {
    let Some(next) = element.next_sibling() else {
        return false;
    };
    let first_text = next.descendants().find_map(|node| node.value().as_text());
    first_text.is_some_and(|text| text.starts_with(char::is_alphanumeric))
}

/// The tag that the element stands for. Codeforces styles spans and divs where others use tags.
fn role<'a>(element: ElementRef<'a>) -> &'a str {
    for class in element.value().classes() {
        match class {
            "tex-span" => return "var",
            "tex-font-style-bf" => return "b",
            "tex-font-style-tt" => return "code",
            "tex-font-style-striked" => return "s",
            "section-title" => return "h3",
            _ => {}
        }
    }
    let style = element.attr("style").unwrap_or_default();
    if style.contains("line-through") {
        return "s";
    }
    element.value().name()
}

#[cfg(test)]
#[path = "markdown_tests.rs"]
mod tests;
