//! Parses a task page, or just its English statement.

use anyhow::{Context, Result, bail, ensure};
use scraper::{ElementRef, Html};

use crate::collect::limits;
use crate::problem::{Case, Content, Flag, Platform, Rating};
use crate::statement::html::{css, has_class, is_hidden, line_text, own_text, sample_text};
use crate::statement::{Markup, read_prose};
use crate::text::regex;

const MARKUP: Markup = Markup {
    base: Platform::Atcoder.site(),
    tex_delimiter: None,
};

pub fn parse(page: &Html) -> Result<Content> {
    let whole = page.select(css!("#task-statement")).next();
    let language = |selector| {
        page.select(selector)
            .find(|part: &ElementRef| part.text().any(|t| !t.trim().is_empty()))
    };
    let Some(body) = language(css!("span.lang-en"))
        .or_else(|| language(css!("span.lang-ja")))
        .or(whole)
    else {
        let alert = page
            .select(css!(".alert-danger"))
            .next()
            .map(|alert| format!(" (it says: {})", own_text(alert)));
        bail!(
            "the page has no task statement{}",
            alert.unwrap_or_default()
        );
    };

    let mut content = Content {
        statement: MARKUP.markdown(body),
        ..Content::default()
    };
    let score = regex!(
        r"^\**(?i:(?:max )?score|配点)\s*[:：]\s*\$?([0-9][0-9,]*)\$?\s*(?i:points?|pts|点)?\**"
    );
    if let Some(found) = score.captures(&content.statement) {
        content.rating = found[1].replace(',', "").parse().ok().map(Rating::Number);
        content.statement = content.statement[found[0].len()..].trim_start().to_owned();
    }
    ensure!(!content.statement.is_empty(), "the task statement is empty");
    if let Some(whole) = whole {
        content.title = heading(page).context("the page has no task title")?.1;
        let before = whole
            .prev_siblings()
            .filter_map(ElementRef::wrap)
            .map(line_text);
        let found = before
            .filter_map(|line| Some((limits::time_ms(&line)?, limits::memory_mb(&line)?)))
            .next();
        (content.time_limit_ms, content.memory_limit_mb) =
            Some(found.context("the page has no time and memory limit")?).unzip();
    }

    let samples = samples(body);
    content.examples = samples.as_ref().cloned().unwrap_or_default();
    read_prose(&mut content);
    if !content.flags.contains(&Flag::Interactive) && !content.flags.contains(&Flag::OutputOnly) {
        let no_english = content.flags.contains(&Flag::NoEnglish);
        ensure!(
            !samples?.is_empty() || no_english,
            "found no samples, though the task is not interactive"
        );
    }
    Ok(content)
}

/// The statement of each task on the page. One statement may be wrapped in a second `#task-statement`, and that is no
/// task of its own. On some print pages a task lies inside the one before it, and has its own title there.
pub fn statements(page: &Html) -> Vec<ElementRef<'_>> {
    let is_a_task = |statement: &ElementRef| {
        let mut around = statement.ancestors().filter_map(ElementRef::wrap);
        let is_nested = around.any(|outer| outer.value().id() == Some("task-statement"));
        let mut before = statement.prev_siblings().filter_map(ElementRef::wrap);
        !is_nested || before.any(|sibling| has_class(sibling, "h2"))
    };
    page.select(css!("#task-statement"))
        .filter(is_a_task)
        .collect()
}

/// The task's label and title. The Editorial button sits inside the same element.
pub fn heading(page: &Html) -> Option<(String, String)> {
    let text = own_text(page.select(css!("span.h2")).next()?);
    let (label, title) = text.split_once(" - ").unwrap_or(("", &text));
    (!title.is_empty()).then(|| (label.to_owned(), title.to_owned()))
}

/// A sample is the first `pre` after its heading, however the two are nested: the heading is outside the section in
/// arc001_1, and explanations hold further `pre` blocks in abc003_4. Numbers are not trusted: kupc2014_l repeats one.
fn samples(body: ElementRef) -> Result<Vec<Case>> {
    let heading = regex!(
        r"(?ix) ^ (?: (?:sample|example) \s* (in|out)put | (in|out)put \s* (?:sample|example) | (入|出)力例 | サンプル(入|出)力 )
          \s* \#? \s* \d* \s* [:：]? \s* (?:copy)? $"
    );
    let (mut examples, mut input, mut awaited) = (Vec::new(), None, None::<(bool, String)>);
    for element in body
        .descendent_elements()
        .filter(|element| !is_hidden(*element))
    {
        let name = element.value().name();
        if name == "pre" {
            match (awaited.take(), input.take()) {
                (Some((true, _)), None) => input = Some(sample_text(element)),
                (Some((false, _)), Some(input)) => examples.push(Case {
                    input,
                    output: sample_text(element),
                }),
                (Some((_, title)), _) => bail!("the samples do not pair up at {title:?}"),
                (None, held) => input = held,
            }
        } else if matches!(name, "h2" | "h3" | "h4" | "p") {
            let title = line_text(element);
            let Some(found) = heading.captures(&title) else {
                continue;
            };
            let side = found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|side| side.as_str().to_lowercase());
            if let Some((_, earlier)) =
                awaited.replace((matches!(side.as_deref(), Some("in" | "入")), title))
            {
                bail!("{earlier:?} has no text");
            }
        }
    }
    ensure!(
        input.is_none() && awaited.is_none(),
        "the last sample has no output"
    );
    Ok(examples)
}
