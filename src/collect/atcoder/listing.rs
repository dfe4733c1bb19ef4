//! Parses the archive and a contest's task list. Cells are found by what they hold, because columns come and go.

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Duration};
use scraper::Html;

use crate::problem::{Contest, ContestEntry};
use crate::statement::html::{css, line_text};
use crate::text::regex;

pub struct Archive {
    /// Newest first.
    pub contests: Vec<Contest>,
    pub last_page: u32,
}

pub fn archive(page: &Html) -> Result<Archive> {
    ensure!(
        page.select(css!("table")).next().is_some(),
        "the page has no table of contests"
    );
    let mut contests = Vec::new();
    for row in page.select(css!("table tbody tr")) {
        let link = row.select(css!("a[href]")).find_map(|link| {
            let found = regex!(r"/contests/([A-Za-z0-9_-]+)/?$").captures(link.attr("href")?)?;
            Some((found[1].to_owned(), line_text(link)))
        });
        let (id, name) =
            link.with_context(|| format!("the row {:?} has no link to a contest", line_text(row)))?;
        // A browser rewrites the shown time in its own zone and wording. The link beside it keeps Japan time.
        let shown = row
            .select(css!("time"))
            .next()
            .map(line_text)
            .unwrap_or_default();
        let linked = regex!(r"iso=([0-9]{8}T[0-9]{4})")
            .captures(&row.html())
            .map(|found| format!("{}+0900", &found[1]));
        let start = DateTime::parse_from_str(&shown, "%Y-%m-%d %H:%M:%S%z")
            .or_else(|_| DateTime::parse_from_str(&linked.unwrap_or_default(), "%Y%m%dT%H%M%z"))
            .with_context(|| format!("cannot read the start of {id}, {shown:?}"))?
            .to_utc();
        let minutes = row.select(css!("td")).find_map(|cell| {
            let text = line_text(cell);
            let (hours, minutes) = text.split_once(':')?;
            Some(
                i64::from(hours.parse::<u16>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?),
            )
        });
        // The archive holds only finished contests, so a length that cannot be read does no harm.
        let end = start.checked_add_signed(Duration::minutes(minutes.unwrap_or(0)));
        contests.push(Contest {
            id,
            name,
            start,
            end,
        });
    }
    let last_page = page
        .select(css!(".pagination a"))
        .filter_map(|link| line_text(link).parse().ok())
        .max();
    Ok(Archive {
        contests,
        last_page: last_page.unwrap_or(1),
    })
}

/// Every page inside a contest gives its times in a script.
pub fn contest(body: &str, id: &str) -> Option<Contest> {
    let time = |name: &str| {
        let mut variables =
            regex!(r#"var (startTime|endTime) = moment\(\s*["']([^"']+)"#).captures_iter(body);
        Some(
            DateTime::parse_from_rfc3339(&variables.find(|found| &found[1] == name)?[2])
                .ok()?
                .to_utc(),
        )
    };
    Some(Contest {
        id: id.to_owned(),
        name: id.to_owned(),
        start: time("startTime")?,
        end: time("endTime"),
    })
}

pub fn tasks(page: &Html, contest: &str) -> Result<Vec<ContestEntry>> {
    let mut entries = Vec::new();
    // A list of submissions links to tasks too, but not from a row's first link.
    for link in page
        .select(css!("table tbody tr"))
        .filter_map(|row| row.select(css!("a[href]")).next())
    {
        if let Some((_, Some(id))) = link.attr("href").and_then(path_parts)
            && !line_text(link).contains(" - ")
        {
            entries.push(entry(contest, &id, &line_text(link)));
        }
    }
    ensure!(!entries.is_empty(), "the page has no table of tasks");
    Ok(entries)
}

pub fn entry(contest: &str, id: &str, label: &str) -> ContestEntry {
    // A task's id starts with that of the contest that it was written for, with `_` for `-`.
    let own = id
        .rsplit_once('_')
        .map(|(start, _)| start.replace('_', "-"));
    ContestEntry {
        contest: contest.to_owned(),
        problem: id.into(),
        label: label.to_owned(),
        path: format!("/contests/{contest}/tasks/{id}"),
        rating: None,
        borrowed_from: own.filter(|own| !own.eq_ignore_ascii_case(&contest.replace('_', "-"))),
    }
}

/// The contest, and the task if any, that a page says it is about. Failing that, those in `url`.
pub fn address(page: &Html, url: &str) -> Option<(String, Option<String>)> {
    let stated = page
        .select(css!("meta[property='og:url']"))
        .next()
        .and_then(|meta| meta.attr("content"));
    stated.and_then(path_parts).or_else(|| path_parts(url))
}

fn path_parts(url: &str) -> Option<(String, Option<String>)> {
    let found = regex!(r"/contests/([A-Za-z0-9_-]+)(?:/tasks/([A-Za-z0-9_-]+))?").captures(url)?;
    Some((
        found[1].to_owned(),
        found.get(2).map(|task| task.as_str().to_owned()),
    ))
}
