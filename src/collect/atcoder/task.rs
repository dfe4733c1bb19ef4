//! Parses a task page, or just its English statement, into [`Content`].

use anyhow::{Context, Result, bail, ensure};
use scraper::{ElementRef, Html, Selector};

use crate::collect::limits;
use crate::collect::site::Heading;
use crate::problem::{Case, Content, Flag, Platform, Rating};
use crate::statement::html::{css, has_class, is_hidden, line_text, own_text, sample_text};
use crate::statement::{Markup, read_prose};
use crate::text::regex;

const MARKUP: Markup = Markup {
    base: Platform::Atcoder.site(),
    tex_delimiter: None,
};

pub fn parse(page: &Html) -> Result<Content> {
    // This holds the statement in every language. A bare statement lacks it, and the title and limits around it.
    let all_languages = page.select(css!("#task-statement")).next();
    let body = first_with_text(page, css!("span.lang-en"))
        .or_else(|| first_with_text(page, css!("span.lang-ja")))
        .or(all_languages);
    let Some(body) = body else {
        match page.select(css!(".alert-danger")).next() {
            Some(alert) => bail!(
                "the page has no task statement (it says: {})",
                own_text(alert)
            ),
            None => bail!("the page has no task statement"),
        }
    };

    let mut content = Content {
        statement: MARKUP.markdown(body),
        ..Content::default()
    };
    move_score_to_rating(&mut content);
    ensure!(!content.statement.is_empty(), "the task statement is empty");
    if let Some(all_languages) = all_languages {
        content.title = heading(page).context("the page has no task title")?.title;
        read_limits(all_languages, &mut content)?;
    }

    // Samples that cannot be read are an error only if the task needs them, which the prose has yet to tell.
    let samples = samples(body);
    if let Ok(samples) = &samples {
        content.examples = samples.clone();
    }
    read_prose(&mut content);
    if !content.flags.contains(&Flag::Interactive) && !content.flags.contains(&Flag::OutputOnly) {
        let has_samples = !samples?.is_empty();
        ensure!(
            has_samples || content.flags.contains(&Flag::NoEnglish),
            "found no samples, though the task is not interactive"
        );
    }
    Ok(content)
}

fn first_with_text<'a>(page: &'a Html, selector: &Selector) -> Option<ElementRef<'a>> {
    page.select(selector)
        .find(|element| element.text().any(|text| !text.trim().is_empty()))
}

fn move_score_to_rating(content: &mut Content) {
    // A statement opens with a line such as `Score : $300$ points` or `配点 : 300 点`, which may be in bold.
    let score_line = regex!(
        r"^\**(?i:(?:max )?score|配点)\s*[:：]\s*\$?([0-9][0-9,]*)\$?\s*(?i:points?|pts|点)?\**"
    );
    if let Some(found) = score_line.captures(&content.statement) {
        content.rating = found[1].replace(',', "").parse().ok().map(Rating::Number);
        content.statement = content.statement[found[0].len()..].trim_start().to_owned();
    }
}

/// Takes the limits from the nearest line above the statement that gives both.
fn read_limits(statement: ElementRef, content: &mut Content) -> Result<()> {
    for element in statement.prev_siblings().filter_map(ElementRef::wrap) {
        let line = line_text(element);
        if let Some(time_ms) = limits::time_ms(&line)
            && let Some(memory_mb) = limits::memory_mb(&line)
        {
            content.time_limit_ms = Some(time_ms);
            content.memory_limit_mb = Some(memory_mb);
            return Ok(());
        }
    }
    bail!("the page has no time and memory limit")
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
pub fn heading(page: &Html) -> Option<Heading> {
    let text = own_text(page.select(css!("span.h2")).next()?);
    let (label, title) = text.split_once(" - ").unwrap_or(("", &text));
    if title.is_empty() {
        return None;
    }
    Some(Heading {
        label: label.to_owned(),
        title: title.to_owned(),
    })
}

/// A heading such as `Sample Input 1`.
struct SampleHeading {
    text: String,
    is_input: bool,
}

/// A sample is the first `pre` after its heading, however the two are nested: the heading is outside the section in
/// arc001_1, and explanations hold further `pre` blocks in abc003_4. Numbers are not trusted: kupc2014_l repeats one.
fn samples(body: ElementRef) -> Result<Vec<Case>> {
    let mut examples = Vec::new();
    // The heading whose `pre` has not come yet, and the input whose output has not.
    let mut open_heading: Option<SampleHeading> = None;
    let mut open_input: Option<String> = None;
    for element in body.descendent_elements() {
        if is_hidden(element) {
            continue;
        }
        if let Some(heading) = sample_heading(element) {
            if let Some(earlier) = &open_heading {
                bail!("{:?} has no text", earlier.text);
            }
            open_heading = Some(heading);
        } else if element.value().name() == "pre"
            && let Some(heading) = open_heading.take()
        {
            let text = sample_text(element);
            match open_input.take() {
                None if heading.is_input => open_input = Some(text),
                Some(input) if !heading.is_input => examples.push(Case {
                    input,
                    output: text,
                }),
                _ => bail!("the samples do not pair up at {:?}", heading.text),
            }
        }
    }
    ensure!(
        open_input.is_none() && open_heading.is_none(),
        "the last sample has no output"
    );
    Ok(examples)
}

fn sample_heading(element: ElementRef) -> Option<SampleHeading> {
    if !matches!(element.value().name(), "h2" | "h3" | "h4" | "p") {
        return None;
    }
    // Each wording has one group, which says whether it is an input. A number and a Copy button may follow.
    let wordings = regex!(
        r"(?ix) ^
          (?: (?:sample|example) \s* (in|out)put
            | (in|out)put \s* (?:sample|example)
            | (入|出)力例
            | サンプル(入|出)力
          )
          \s* \#? \s* \d* \s* [:：]? \s* (?:copy)? $"
    );
    let text = line_text(element);
    let found = wordings.captures(&text)?;
    let side = found.iter().skip(1).flatten().next()?;
    let is_input = matches!(side.as_str().to_lowercase().as_str(), "in" | "入");
    Some(SampleHeading { text, is_input })
}
