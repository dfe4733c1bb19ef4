//! Parses a problem page. Parts are found by class, which stays the same in every language and wording.

use anyhow::{Context, Result, bail, ensure};
use scraper::{ElementRef, Html, Selector};

use crate::collect::limits;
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
        let pdf = page
            .select(css!("embed[type='application/pdf'], a[href$='.pdf']"))
            .next()
            .is_some();
        bail!(
            "the page has no problem statement{}",
            if pdf { ", only a PDF" } else { "" }
        );
    };
    let property = |selector: &Selector| {
        root.select(selector)
            .next()
            .map(line_text)
            .unwrap_or_default()
    };
    let mut content = Content {
        title: heading(page).context("the statement has no title")?.1,
        time_limit_ms: Some(
            limits::time_ms(&property(css!(".time-limit")))
                .context("the statement has no time limit")?,
        ),
        memory_limit_mb: Some(
            limits::memory_mb(&property(css!(".memory-limit")))
                .context("the statement has no memory limit")?,
        ),
        ..Content::default()
    };
    // 253A names input.txt. Some rounds allow a file or the standard streams, which is fine.
    let names_file = |text: String| {
        text.contains('.') && !regex!(r"(?i)standard|std(in|out)|стандарт").is_match(&text)
    };
    if names_file(property(css!(".input-file"))) || names_file(property(css!(".output-file"))) {
        content.flags.insert(Flag::FileIo);
    }

    let mut parts = Vec::new();
    for section in root
        .child_elements()
        .filter(|section| !has_class(*section, "header"))
    {
        if has_class(section, "sample-tests") {
            for example in samples(section)? {
                let (input, output) = (fenced(&example.input), fenced(&example.output));
                parts.push(format!(
                    "### Example {}\n\nInput:\n\n{input}\n\nOutput:\n\n{output}",
                    content.examples.len() + 1
                ));
                content.examples.push(example);
            }
        } else {
            parts.push(MARKUP.markdown(section));
        }
    }
    parts.retain(|part| !part.is_empty());
    content.statement = parts.join("\n\n");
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

/// The problem's index and title.
pub fn heading(page: &Html) -> Option<(String, String)> {
    let text = line_text(
        page.select(css!(".problem-statement .header .title"))
            .next()?,
    );
    match regex!(r"^([A-Z0-9][A-Za-z0-9]{0,2})\. *(.+)").captures(&text) {
        Some(found) => Some((found[1].to_owned(), found[2].to_owned())),
        None => (!text.is_empty()).then(|| (String::new(), text)),
    }
}

/// The rating among the tags in the sidebar.
pub fn rating(page: &Html) -> Option<u32> {
    page.select(css!(".tag-box"))
        .find_map(|tag| line_text(tag).strip_prefix('*')?.parse().ok())
}

fn samples(section: ElementRef) -> Result<Vec<Case>> {
    let sides: Vec<_> = section.select(css!(".input, .output")).collect();
    let text = |side: &ElementRef| {
        side.select(css!("pre"))
            .next()
            .map(sample_text)
            .context("a sample has no text")
    };
    let pair = |pair: &[ElementRef]| match pair {
        [input, output] if has_class(*input, "input") && has_class(*output, "output") => Ok(Case {
            input: text(input)?,
            output: text(output)?,
        }),
        _ => bail!("the sample inputs and outputs do not pair up"),
    };
    sides.chunks(2).map(pair).collect()
}
