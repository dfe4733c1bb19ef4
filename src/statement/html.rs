//! Reading parsed HTML the way a person sees it.

use ego_tree::NodeRef;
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

/// Parses a page or a fragment of one.
pub fn parse(text: &str) -> anyhow::Result<scraper::Html> {
    let check = |depth: usize| {
        anyhow::ensure!(
            depth <= DEPTH_LIMIT,
            "the markup nests more than {DEPTH_LIMIT} elements deep"
        );
        Ok(())
    };
    let sink = scraper::HtmlTreeSink::new(scraper::Html::new_document());
    let (mut parser, mut rest) = (html5ever::parse_document(sink, Default::default()), text);
    // The parser's time grows with the square of the depth, so it is stopped as it goes.
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(4096));
        parser.process(piece.into());
        check(
            parser
                .tokenizer
                .sink
                .sink
                .0
                .borrow()
                .tree
                .nodes()
                .next_back()
                .map_or(0, |last| last.ancestors().count()),
        )?;
    }
    let (page, mut depth) = (parser.finish(), 0);
    for edge in page.tree.root().traverse() {
        depth = if matches!(edge, ego_tree::iter::Edge::Open(_)) {
            depth + 1
        } else {
            depth - 1
        };
        check(depth)?;
    }
    Ok(page)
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

pub(super) fn class_hides(class: &str) -> bool {
    let is_copy_button = matches!(class, "btn-copy" | "div-btn-copy" | "input-output-copier");
    // MathJax draws beside a script that holds the TeX.
    class.starts_with("MathJax")
        || is_copy_button
        || regex!(r"^(?:[a-z-]+-)?(?:hidden|hide|invisible)(?:-text)?$|^(?:d-none|sr-only)$")
            .is_match(class)
            && !class.starts_with("overflow")
}

fn is_white_on_white(element: ElementRef) -> bool {
    let declared = |element: ElementRef, names: &[&str]| {
        let style = element.attr("style")?;
        let mut declarations = style.split(';').filter_map(|part| part.split_once(':'));
        let (_, value) =
            declarations.rfind(|(name, _)| names.contains(&&*name.trim().to_lowercase()))?;
        Some(value.replace("!important", ""))
    };
    let colour = declared(element, &["color"]).or_else(|| element.attr("color").map(str::to_owned));
    if !colour.is_some_and(|colour| is_invisible_colour(&colour)) {
        return false;
    }
    let mut outwards =
        std::iter::once(element).chain(element.ancestors().filter_map(ElementRef::wrap));
    let background = outwards.find_map(|around| {
        declared(around, &["background", "background-color"])
            .or_else(|| around.attr("bgcolor").map(str::to_owned))
    });
    background.is_none_or(|background| is_invisible_colour(&background))
}

/// A style sheet that we do not have may hide it, so it is known by what it says.
fn is_note_to_a_model(element: ElementRef) -> bool {
    matches!(
        element.value().name(),
        "span" | "font" | "small" | "sub" | "sup"
    ) && element.select(css!("p, div, pre")).next().is_none()
        && addresses_a_model(&element.text().collect::<String>())
}

/// Drops zero-width characters and makes every kind of space an ordinary one.
pub fn plain_characters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter_map(|c| match c {
        '\r'
        | '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2064}' => None,
        '\u{feff}' | '\u{e0000}'..='\u{e007f}' => None,
        '\n' | '\t' => Some(c),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    })
}

/// The visible text with its spacing kept. A `br` ends a line, and a block stands on lines of its own.
pub fn raw_text(element: ElementRef) -> String {
    let mut text = String::new();
    element
        .children()
        .for_each(|child| push_raw(child, &mut text));
    text
}

fn push_raw(node: NodeRef<Node>, text: &mut String) {
    if let Node::Text(words) = node.value() {
        // Formatters indent between the divs that make a sample's lines.
        let is_div = |near: Option<NodeRef<Node>>| {
            near.and_then(ElementRef::wrap)
                .is_some_and(|e| e.value().name() == "div")
        };
        if !(words.trim().is_empty()
            && (is_div(node.prev_sibling()) || is_div(node.next_sibling())))
        {
            text.extend(plain_characters(words));
        }
    }
    let Some(element) = ElementRef::wrap(node).filter(|element| !is_hidden(*element)) else {
        return;
    };
    let name = element.value().name();
    let block = matches!(
        name,
        "div" | "p" | "li" | "pre" | "ul" | "ol" | "table" | "tr"
    );
    if name == "br" || block && !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    let start = text.len();
    node.children().for_each(|child| push_raw(child, text));
    if block && (text.len() == start || !text.ends_with('\n')) {
        text.push('\n');
    }
}

/// The visible text on one line.
pub fn line_text(element: ElementRef) -> String {
    squeeze(&raw_text(element))
}

/// The element's own text on one line, without that of its children.
pub fn own_text(element: ElementRef) -> String {
    let parts = element
        .children()
        .filter_map(|child| child.value().as_text().map(|text| &**text));
    squeeze(&parts.flat_map(plain_characters).collect::<String>())
}

pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text of a sample's `pre`. Unless it is empty, it ends with a newline.
pub fn sample_text(pre: ElementRef) -> String {
    let mut text = raw_text(pre);
    // What follows the last newline is the indentation of the closing tag.
    if text.trim_end_matches([' ', '\t']).ends_with('\n') || text.trim().is_empty() {
        text.truncate(text.trim_end_matches([' ', '\t']).len());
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
