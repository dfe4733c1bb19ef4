//! The leaderboard: one HTML file that needs nothing else. `data.js` describes the data that it embeds.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::NaiveDate;
use serde_json::{Value, json};

use crate::judge::Verdict;
use crate::problem::{Difficulty, ItemId, Platform, Selection};
use crate::release::Release;
use crate::score::contamination::{self, Finding, Threshold};
use crate::score::{Entry, Row};
use crate::text::{regex, to_json};

/// In the order that they depend on each other.
const SCRIPTS: [&str; 8] = [
    include_str!("data.js"),
    include_str!("dom.js"),
    include_str!("stats.js"),
    include_str!("state.js"),
    include_str!("chart.js"),
    include_str!("table.js"),
    include_str!("model.js"),
    include_str!("app.js"),
];

/// Sources may date one problem differently, and each is then scored by its own date.
type Key = (NaiveDate, ItemId, Platform, Option<Difficulty>);

fn key(row: &Row) -> Key {
    (row.day, row.id.clone(), row.platform, row.difficulty)
}

pub fn page(
    entries: &[Entry],
    selection: &Selection,
    release: Option<&Release>,
    details: bool,
) -> Result<String> {
    let findings = contamination::test(entries, selection, Threshold::default(), None)?;
    let fields = entries
        .chunk_by(|a, b| a.field() == b.field())
        .filter_map(|entries| field(entries, selection, release, &findings, details));
    // With no `<` in it, no name or program can end the script element.
    let data = to_json(&fields.collect::<Vec<_>>()).replace('<', "\\u003c");
    // A page that is opened from disk cannot load modules, so they become one.
    let script = regex!(r"(?m)^import .*\n|^export ")
        .replace_all(&SCRIPTS.concat(), "")
        .into_owned();
    let parts = |slot: &regex::Captures| match &slot[1] {
        "style" => include_str!("style.css"),
        "data" => &data,
        _ => &script,
    };
    Ok(regex!(r"/\* (style|data|script) \*/")
        .replace_all(include_str!("page.html"), parts)
        .into_owned())
}

fn field(
    entries: &[Entry],
    selection: &Selection,
    release: Option<&Release>,
    findings: &[Finding],
    details: bool,
) -> Option<Value> {
    let mut items: BTreeMap<Key, (&ItemId, String, &str)> = BTreeMap::new();
    for row in entries
        .iter()
        .flat_map(|entry| &entry.rows)
        .filter(|row| row.is_in(selection))
    {
        let item = items
            .entry(key(row))
            .or_insert((&row.id, row.problem.to_lowercase(), ""));
        item.2 = item.2.max(&row.title);
    }
    let (scenario, cot) = entries.first().filter(|_| !items.is_empty())?.field();
    // What nobody answered still counts against coverage.
    let released = release
        .map(|release| release.items(scenario, selection))
        .unwrap_or_default();
    for item in &released {
        let key = (
            item.date.date_naive(),
            item.id.clone(),
            item.platform,
            Some(item.difficulty),
        );
        items
            .entry(key)
            .or_insert((&item.id, item.problem.to_lowercase(), &item.title));
    }
    let entry = |entry: &Entry| {
        let own: BTreeMap<_, _> = entry
            .rows
            .iter()
            .filter(|row| row.is_in(selection))
            .map(|row| (key(row), row))
            .collect();
        let each = |value: &dyn Fn(&Row) -> Value| {
            items
                .keys()
                .map(|key| own.get(key).map(|row| value(row)))
                .collect::<Vec<_>>()
        };
        let any = |has: fn(&Row) -> bool| own.values().any(|row| has(row));
        let is_own = |finding: &&Finding| {
            (
                &finding.model,
                &finding.source,
                finding.scenario,
                finding.cot,
            ) == (&entry.model, &entry.source, scenario, cot)
        };
        let flags = findings
            .iter()
            .filter(|finding| finding.flagged)
            .filter(is_own);
        json!({
            "model": entry.model, "origin": entry.origin, "footing": entry.footing(), "source": entry.source, "cutoff": entry.cutoff, "released": entry.released,
            "flags": flags.map(|flag| json!({ "platform": flag.platform, "day": flag.change_at, "drop": flag.drop })).collect::<Vec<_>>(),
            "scores": each(&|row| json!((row.score * 1e12).round() / 1e12)),
            "verdicts": any(|row| !row.passes.is_empty()).then(|| each(&|row| json!(letters(row)))),
            "modelTests": any(|row| row.model_tests).then(|| each(&|row| json!(u8::from(row.model_tests)))),
            "details": (details && any(|row| !row.samples.is_empty())).then(|| each(&samples)),
        })
    };
    let item = |((day, _, platform, difficulty), (id, problem, title)): (
        &Key,
        &(&ItemId, String, &str),
    )| json!({ "id": id, "problem": problem, "title": title, "platform": platform, "difficulty": difficulty, "day": day });
    Some(
        json!({ "scenario": scenario, "cot": cot, "items": items.iter().map(item).collect::<Vec<_>>(), "entries": entries.iter().map(entry).collect::<Vec<_>>() }),
    )
}

fn samples(row: &Row) -> Value {
    row.samples
        .iter()
        .map(|(outcome, answer)| json!({ "answer": answer, "error": outcome.error, "test": outcome.failing_test }))
        .collect()
}

/// One for each sample. `data.js` has their meanings.
fn letters(row: &Row) -> String {
    let letter = |verdict| match verdict {
        Verdict::Accepted => 'A',
        Verdict::WrongAnswer => 'W',
        Verdict::TimeLimit => 'T',
        Verdict::MemoryLimit => 'M',
        Verdict::OutputLimit => 'O',
        Verdict::RuntimeError => 'R',
        Verdict::CompileError => 'C',
        Verdict::NoAnswer => 'N',
        Verdict::Fault => 'F',
    };
    match &row.samples[..] {
        [] => row
            .passes
            .iter()
            .map(|passed| if *passed { 'A' } else { 'X' })
            .collect(),
        samples => samples
            .iter()
            .map(|(outcome, _)| letter(outcome.verdict))
            .collect(),
    }
}
