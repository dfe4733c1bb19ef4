//! Parsing HTML, and reading it the way a person sees it.
//!
//! [`parse`] builds the tree, and [`is_hidden`] says which of its elements a reader would not see. [`raw_text`],
//! [`line_text`] and [`sample_text`] give the text of an element without those.

use ego_tree::NodeRef;
use ego_tree::iter::Edge;
use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Node};

use super::bait::{addresses_a_model, is_invisible_colour};
use crate::text::regex;

/// A CSS selector that is compiled on first use.
macro_rules! css {
    ($selector:expr) => {{
        static COMPILED: std::sync::LazyLock<scraper::Selector> = std::sync::LazyLock::new(|| {
            scraper::Selector::parse($selector).expect("a valid selector")
        });
        &*COMPILED
    }};
}
pub(crate) use css;

/// Statements nest a few dozen elements deep. The limit keeps recursion off the end of the stack.
const DEPTH_LIMIT: usize = 200;
/// How many bytes the parser reads between two checks of the depth.
const PIECE_BYTES: usize = 4096;

/// Parses a page or a fragment of one.
pub fn parse(text: &str) -> anyhow::Result<scraper::Html> {
    let sink = scraper::HtmlTreeSink::new(scraper::Html::new_document());
    let mut parser = html5ever::parse_document(sink, Default::default());
    // The parser's time grows with the square of the depth, so the depth is checked while it works.
    let mut rest = text;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        let page_so_far = parser.tokenizer.sink.sink.0.borrow();
        if let Some(newest) = page_so_far.tree.nodes().next_back() {
            check_depth(newest.ancestors().count())?;
        }
        rest = after;
    }

    let page = parser.finish();
    let mut depth = 0;
    for edge in page.tree.root().traverse() {
        match edge {
            Edge::Open(_) => depth += 1,
            Edge::Close(_) => depth -= 1,
        }
        check_depth(depth)?;
    }
    Ok(page)
}

fn check_depth(depth: usize) -> anyhow::Result<()> {
    anyhow::ensure!(
        depth <= DEPTH_LIMIT,
        "the markup nests more than {DEPTH_LIMIT} elements deep"
    );
    Ok(())
}

pub fn has_class(element: ElementRef, class: &str) -> bool {
    element.value().classes().any(|name| name == class)
}

/// Whether a reader would not take the element for part of the statement: scripts, buttons, and text that is
/// styled out of sight as bait for language models.
pub fn is_hidden(element: ElementRef) -> bool {
    let tag = element.value();
    matches!(
        tag.name(),
        "script" | "style" | "noscript" | "template" | "button" | "svg" | "head"
    ) || tag.attr("hidden").is_some()
        || tag.attr("style").is_some_and(style_hides)
        || tag.classes().any(class_hides)
        || is_white_on_white(element)
        || is_note_to_a_model(element)
}

/// Whether an inline style makes its element invisible, too small to read, or puts it off the page.
pub(super) fn style_hides(style: &str) -> bool {
    regex!(
        r"(?ix) (?:^|;) \s* (?:
            display \s*:\s* none | visibility \s*:\s* (?:hidden|collapse) | color \s*:\s* transparent
          | (?:opacity|font-size) \s*:\s* (?:0+|0*\.0+[0-4]?) (?:px|pt|r?em|%)?
          | font-size \s*:\s* (?:[0-2](?:\.[0-9]+)?|\.[0-9]+) (?:px|pt|%)
          | (?:left|right|top|text-indent|margin-left) \s*:\s* -[0-9]{3,} [a-z]*
          | clip \s*:\s* rect\([01px,\s]*\)
        ) \s* (?:!important)? \s* (?:;|$)"
    )
    .is_match(style)
}

/// Whether a class marks its element as hidden, or as no part of the statement.
pub(super) fn class_hides(class: &str) -> bool {
    // MathJax draws beside a script that holds the TeX.
    let is_drawn_formula = class.starts_with("MathJax");
    let is_copy_button = matches!(class, "btn-copy" | "div-btn-copy" | "input-output-copier");
    let hiding_name =
        regex!(r"^(?:[a-z-]+-)?(?:hidden|hide|invisible)(?:-text)?$|^(?:d-none|sr-only)$");
    // "overflow-hidden" only clips its element.
    let says_hidden = hiding_name.is_match(class) && !class.starts_with("overflow");
    is_drawn_formula || is_copy_button || says_hidden
}

fn is_white_on_white(element: ElementRef) -> bool {
    let Some(colour) = declared_colour(element, &["color"], "color") else {
        return false;
    };
    if !is_invisible_colour(&colour) {
        return false;
    }
    let ancestors = element.ancestors().filter_map(ElementRef::wrap);
    for enclosing in std::iter::once(element).chain(ancestors) {
        let background = declared_colour(enclosing, &["background", "background-color"], "bgcolor");
        if let Some(background) = background {
            return is_invisible_colour(&background);
        }
    }
    // The page itself is white.
    true
}

/// The value of the last of `properties` in the element's inline style, or else that of `attribute`.
fn declared_colour(element: ElementRef, properties: &[&str], attribute: &str) -> Option<String> {
    let style = element.attr("style").unwrap_or_default();
    for declaration in style.rsplit(';') {
        if let Some((name, value)) = declaration.split_once(':')
            && properties.contains(&name.trim().to_lowercase().as_str())
        {
            return Some(value.replace("!important", ""));
        }
    }
    element.attr(attribute).map(str::to_owned)
}

/// Such a note may be hidden by a style sheet that we do not have, so it is recognised by its words.
fn is_note_to_a_model(element: ElementRef) -> bool {
    let is_inline = matches!(
        element.value().name(),
        "span" | "font" | "small" | "sub" | "sup"
    );
    if !is_inline {
        return false;
    }
    let holds_a_block = element.select(css!("p, div, pre")).next().is_some();
    !holds_a_block && addresses_a_model(&element.text().collect::<String>())
}

/// Drops zero-width characters and makes every kind of space an ordinary one.
pub fn plain_characters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter_map(|c| match c {
        // Carriage returns, soft hyphens and byte order marks.
        '\r' | '\u{ad}' | '\u{feff}' => None,
        // Zero-width spaces and joiners, marks of writing direction, and invisible operators.
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2064}' => None,
        // Tag characters, which can spell out a text that nobody sees.
        '\u{e0000}'..='\u{e007f}' => None,
        '\n' | '\t' => Some(c),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    })
}

/// The visible text with its spacing kept. A `br` ends a line, and a block stands on lines of its own.
pub fn raw_text(element: ElementRef) -> String {
    let mut text = String::new();
    for child in element.children() {
        push_raw(child, &mut text);
    }
    text
}

fn push_raw(node: NodeRef<Node>, text: &mut String) {
    if let Node::Text(words) = node.value() {
        // Formatters indent between the divs that make a sample's lines.
        let is_beside_a_div = is_div(node.prev_sibling()) || is_div(node.next_sibling());
        let is_indentation = is_beside_a_div && words.trim().is_empty();
        if !is_indentation {
            text.extend(plain_characters(words));
        }
    }
    let Some(element) = ElementRef::wrap(node) else {
        return;
    };
    if is_hidden(element) {
        return;
    }
    let name = element.value().name();
    let is_block = matches!(
        name,
        "div" | "p" | "li" | "pre" | "ul" | "ol" | "table" | "tr"
    );
    let is_inside_a_line = !text.is_empty() && !text.ends_with('\n');
    if name == "br" || (is_block && is_inside_a_line) {
        text.push('\n');
    }
    let start = text.len();
    for child in node.children() {
        push_raw(child, text);
    }
    // An empty block stands for an empty line.
    if is_block && (text.len() == start || !text.ends_with('\n')) {
        text.push('\n');
    }
}

fn is_div(node: Option<NodeRef<Node>>) -> bool {
    node.and_then(ElementRef::wrap)
        .is_some_and(|element| element.value().name() == "div")
}

/// The visible text on one line.
pub fn line_text(element: ElementRef) -> String {
    squeeze(&raw_text(element))
}

/// The element's own text on one line, without that of its children.
pub fn own_text(element: ElementRef) -> String {
    let mut text = String::new();
    for child in element.children() {
        if let Node::Text(words) = child.value() {
            text.extend(plain_characters(words));
        }
    }
    squeeze(&text)
}

/// Trims the text, and turns each run of white space in it into one space.
pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text of a sample's `pre`. Unless it is empty, it ends with a newline.
pub fn sample_text(pre: ElementRef) -> String {
    let mut text = raw_text(pre);
    // What follows the last newline is the indentation of the closing tag.
    let without_indentation = text.trim_end_matches([' ', '\t']);
    if without_indentation.ends_with('\n') || text.trim().is_empty() {
        text.truncate(without_indentation.len());
    } else {
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(html: &str) -> String {
        sample_text(parse(html).unwrap().select(css!("pre")).next().unwrap())
    }

    #[test]
    fn every_form_of_sample_gives_the_same_lines() {
        for html in [
            "<pre>1 &lt;\n\n2\n</pre>",
            "<pre>\r\n1&nbsp;&lt;\r\n\r\n2</pre>",
            "<pre>1 &lt;<br><br>2<br/></pre>",
            "<pre>1 &lt;\n\n2\n   </pre>",
            "<pre><div>1 &lt;</div><div></div><div>2</div></pre>",
            "<pre>\n<div><div>1 &lt;</div>\n<div><br></div></div> <div>2</div>\n</pre>",
        ] {
            assert_eq!(sample(html), "1 <\n\n2\n", "{html}");
        }
        assert_eq!(sample("<pre></pre>"), "");
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert!(parse(&"<span>".repeat(5000)).is_err());
    }
}
