//! Parses the archive and a contest's task list. Cells are found by what they hold, because columns come and go.

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Duration, Utc};
use scraper::{ElementRef, Html};

use crate::problem::{Contest, ContestEntry};
use crate::statement::html::{css, line_text};
use crate::text::regex;

/// One page of the archive of finished contests.
pub struct Archive {
    /// Newest first.
    pub contests: Vec<Contest>,
    pub last_page: u32,
}

/// What the path of a page inside a contest names.
pub struct Address {
    pub contest: String,
    pub task: Option<String>,
}

pub fn archive(page: &Html) -> Result<Archive> {
    ensure!(
        page.select(css!("table")).next().is_some(),
        "the page has no table of contests"
    );
    let mut contests = Vec::new();
    for row in page.select(css!("table tbody tr")) {
        contests.push(archived_contest(row)?);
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

fn archived_contest(row: ElementRef) -> Result<Contest> {
    let contest_path = regex!(r"/contests/([A-Za-z0-9_-]+)/?$");
    let link = row.select(css!("a[href]")).find_map(|link| {
        let found = contest_path.captures(link.attr("href")?)?;
        Some((found[1].to_owned(), line_text(link)))
    });
    let (id, name) =
        link.with_context(|| format!("the row {:?} has no link to a contest", line_text(row)))?;
    let start = start_in_row(row, &id)?;
    // The archive holds only finished contests, so a length that cannot be read does no harm.
    let minutes = row.select(css!("td")).find_map(length_in_minutes);
    let end = start.checked_add_signed(Duration::minutes(minutes.unwrap_or(0)));
    Ok(Contest {
        id,
        name,
        start,
        end,
    })
}

fn start_in_row(row: ElementRef, id: &str) -> Result<DateTime<Utc>> {
    let shown = row
        .select(css!("time"))
        .next()
        .map(line_text)
        .unwrap_or_default();
    if let Ok(start) = DateTime::parse_from_str(&shown, "%Y-%m-%d %H:%M:%S%z") {
        return Ok(start.to_utc());
    }
    // A browser rewrites the shown time in its own zone and wording. The link beside it keeps Japan time.
    let linked = match regex!(r"iso=([0-9]{8}T[0-9]{4})").captures(&row.html()) {
        Some(found) => format!("{}+0900", &found[1]),
        None => String::new(),
    };
    let start = DateTime::parse_from_str(&linked, "%Y%m%dT%H%M%z")
        .with_context(|| format!("cannot read the start of {id}, {shown:?}"))?;
    Ok(start.to_utc())
}

/// Reads a cell such as `01:40`.
fn length_in_minutes(cell: ElementRef) -> Option<i64> {
    let text = line_text(cell);
    let (hours, minutes) = text.split_once(':')?;
    let hours: u16 = hours.parse().ok()?;
    let minutes: u8 = minutes.parse().ok()?;
    Some(i64::from(hours) * 60 + i64::from(minutes))
}

/// Every page inside a contest gives its times in a script.
pub fn contest(body: &str, id: &str) -> Option<Contest> {
    Some(Contest {
        id: id.to_owned(),
        name: id.to_owned(),
        start: time_in_script(body, "startTime")?,
        end: time_in_script(body, "endTime"),
    })
}

fn time_in_script(body: &str, variable: &str) -> Option<DateTime<Utc>> {
    let assignment =
        regex!(r#"var (?<variable>startTime|endTime) = moment\(\s*["'](?<time>[^"']+)"#);
    let found = assignment
        .captures_iter(body)
        .find(|found| &found["variable"] == variable)?;
    let time = DateTime::parse_from_rfc3339(&found["time"]).ok()?;
    Some(time.to_utc())
}

/// Parses a contest's task list.
pub fn tasks(page: &Html, contest: &str) -> Result<Vec<ContestEntry>> {
    let mut entries = Vec::new();
    for row in page.select(css!("table tbody tr")) {
        // A list of submissions links to tasks too, but not from a row's first link.
        let Some(link) = row.select(css!("a[href]")).next() else {
            continue;
        };
        let label = line_text(link);
        if let Some(address) = link.attr("href").and_then(parse_address)
            && let Some(id) = address.task
            && !label.contains(" - ")
        {
            entries.push(entry(contest, &id, &label));
        }
    }
    ensure!(!entries.is_empty(), "the page has no table of tasks");
    Ok(entries)
}

pub fn entry(contest: &str, id: &str, label: &str) -> ContestEntry {
    // A task's id starts with that of the contest that it was written for, with `_` for `-`.
    let written_for = id
        .rsplit_once('_')
        .map(|(start, _)| start.replace('_', "-"));
    let is_another_contest =
        |other: &String| !other.eq_ignore_ascii_case(&contest.replace('_', "-"));
    ContestEntry {
        contest: contest.to_owned(),
        problem: id.into(),
        label: label.to_owned(),
        path: format!("/contests/{contest}/tasks/{id}"),
        rating: None,
        borrowed_from: written_for.filter(is_another_contest),
    }
}

/// The contest, and the task if any, that a page says it is about. Failing that, those in `url`.
pub fn address(page: &Html, url: &str) -> Option<Address> {
    let stated = page
        .select(css!("meta[property='og:url']"))
        .next()
        .and_then(|meta| meta.attr("content"));
    stated
        .and_then(parse_address)
        .or_else(|| parse_address(url))
}

fn parse_address(url: &str) -> Option<Address> {
    let found = regex!(r"/contests/([A-Za-z0-9_-]+)(?:/tasks/([A-Za-z0-9_-]+))?").captures(url)?;
    Some(Address {
        contest: found[1].to_owned(),
        task: found.get(2).map(|task| task.as_str().to_owned()),
    })
}
