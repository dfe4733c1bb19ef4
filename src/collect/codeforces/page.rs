//! Parses a problem page. Parts are found by class, which stays the same in every language and wording.

use anyhow::{Context, Result, bail, ensure};
use scraper::{ElementRef, Html, Selector};

use crate::collect::limits;
use crate::collect::site::Heading;
use crate::problem::{Case, Content, Flag, Platform};
use crate::statement::html::{css, has_class, line_text, sample_text};
use crate::statement::{Markup, fenced, read_prose};
use crate::text::regex;

const MARKUP: Markup = Markup {
    base: Platform::Codeforces.site(),
    tex_delimiter: Some("$$$"),
};

pub fn parse(page: &Html) -> Result<Content> {
    let Some(root) = page.select(css!(".problem-statement")).next() else {
        let mut pdfs = page.select(css!("embed[type='application/pdf'], a[href$='.pdf']"));
        ensure!(
            pdfs.next().is_none(),
            "the page has no problem statement, only a PDF"
        );
        bail!("the page has no problem statement");
    };
    let mut content = Content {
        title: heading(page).context("the statement has no title")?.title,
        ..Content::default()
    };
    read_header(root, &mut content)?;
    read_sections(root, &mut content)?;
    ensure!(!content.statement.is_empty(), "the statement is empty");
    read_prose(&mut content);
    // An April Fools problem such as 2214A has neither an input section nor samples.
    let expects_samples = root
        .select(css!(".input-specification, .sample-tests"))
        .next()
        .is_some();
    ensure!(
        !content.examples.is_empty()
            || !expects_samples
            || content.flags.contains(&Flag::Interactive),
        "found no samples, though the problem has input"
    );
    Ok(content)
}

/// Reads the limits, and whether the problem uses files for its input or output.
fn read_header(root: ElementRef, content: &mut Content) -> Result<()> {
    let property = |selector: &Selector| {
        root.select(selector)
            .next()
            .map(line_text)
            .unwrap_or_default()
    };
    let time_limit = limits::time_ms(&property(css!(".time-limit")));
    content.time_limit_ms = Some(time_limit.context("the statement has no time limit")?);
    let memory_limit = limits::memory_mb(&property(css!(".memory-limit")));
    content.memory_limit_mb = Some(memory_limit.context("the statement has no memory limit")?);

    if requires_file(&property(css!(".input-file")))
        || requires_file(&property(css!(".output-file")))
    {
        content.flags.insert(Flag::FileIo);
    }
    Ok(())
}

/// 253A names input.txt. Some rounds allow either a file or the standard streams, which is fine.
fn requires_file(property: &str) -> bool {
    property.contains('.') && !regex!(r"(?i)standard|std(in|out)|стандарт").is_match(property)
}

/// Reads the statement and its examples from everything below the header.
fn read_sections(root: ElementRef, content: &mut Content) -> Result<()> {
    let mut parts = Vec::new();
    for section in root.child_elements() {
        if has_class(section, "header") {
            continue;
        }
        if has_class(section, "sample-tests") {
            for example in samples(section)? {
                parts.push(format!(
                    "### Example {}\n\nInput:\n\n{}\n\nOutput:\n\n{}",
                    content.examples.len() + 1,
                    fenced(&example.input),
                    fenced(&example.output)
                ));
                content.examples.push(example);
            }
        } else {
            parts.push(MARKUP.markdown(section));
        }
    }
    parts.retain(|part| !part.is_empty());
    content.statement = parts.join("\n\n");
    Ok(())
}

/// The problem's index and title.
pub fn heading(page: &Html) -> Option<Heading> {
    let element = page
        .select(css!(".problem-statement .header .title"))
        .next()?;
    let text = line_text(element);
    if text.is_empty() {
        return None;
    }
    match regex!(r"^(?<label>[A-Z0-9][A-Za-z0-9]{0,2})\. *(?<title>.+)").captures(&text) {
        Some(found) => Some(Heading {
            label: found["label"].to_owned(),
            title: found["title"].to_owned(),
        }),
        None => Some(Heading {
            label: String::new(),
            title: text,
        }),
    }
}

/// The rating among the tags in the sidebar.
pub fn rating(page: &Html) -> Option<u32> {
    page.select(css!(".tag-box"))
        .find_map(|tag| line_text(tag).strip_prefix('*')?.parse().ok())
}

fn samples(section: ElementRef) -> Result<Vec<Case>> {
    let sides: Vec<ElementRef> = section.select(css!(".input, .output")).collect();
    let mut samples = Vec::new();
    for pair in sides.chunks(2) {
        match *pair {
            [input, output] if has_class(input, "input") && has_class(output, "output") => {
                samples.push(Case {
                    input: text_of_side(input)?,
                    output: text_of_side(output)?,
                });
            }
            _ => bail!("the sample inputs and outputs do not pair up"),
        }
    }
    Ok(samples)
}

fn text_of_side(side: ElementRef) -> Result<String> {
    let block = side
        .select(css!("pre"))
        .next()
        .context("a sample has no text")?;
    Ok(sample_text(block))
}
