//! Prints scores as CSV: for each model a record whose group is `all`, and then one for each of its groups.

use anyhow::Result;

use super::{Args, Group, groups, token_counts};
use crate::cli::output;
use crate::score::Score;

/// For values from 0 to 100.
const SCORE_DECIMALS: i32 = 2;
/// For shares from 0 to 1, and for dollars.
const FINE_DECIMALS: i32 = 4;

/// In the order that [`record`] fills them. A column for each pass@k follows.
const COLUMNS: [&str; 17] = [
    "model",
    "scenario",
    "cot",
    "group",
    "problems",
    "pass_at_1",
    "low",
    "high",
    "rank",
    "across_origins",
    "coverage",
    "model_tests",
    "cutoff",
    "overlaps_cutoff",
    "origin",
    "source",
    "repair_rate",
];

/// These follow the columns for pass@k, in the order that [`standing_cells`] fills them.
const STANDING_COLUMNS: [&str; 8] = [
    "faults",
    "range_low",
    "range_high",
    "unranked_because",
    "generator",
    "conditions",
    "differs_in",
    "notes",
];

/// These come next, in the order that [`usage_cells`] fills them.
const USAGE_COLUMNS: [&str; 5] = [
    "input_tokens",
    "cached_tokens",
    "output_tokens",
    "reasoning_tokens",
    "cost",
];

const MARK_COLUMNS: [&str; 3] = ["verified", "cutoff_self_declared", "cutoff_placeholder"];

pub fn print(scores: &[Score], args: &Args) -> Result<()> {
    let mut header = Vec::from(COLUMNS.map(str::to_owned));
    header.extend(args.k.iter().map(|k| format!("pass_at_{k}")));
    header.extend(STANDING_COLUMNS.map(str::to_owned));
    header.extend(USAGE_COLUMNS.map(str::to_owned));
    header.extend(MARK_COLUMNS.map(str::to_owned));

    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header)?;
    for score in scores {
        writer.write_record(record(score, None, &args.k))?;
        for group in groups(score, &args.by) {
            writer.write_record(record(score, Some(&group), &args.k))?;
        }
    }
    let text = String::from_utf8(writer.into_inner()?)?;
    output::line(text.trim_end_matches('\n'))
}

/// The record of one group, or without a group that of the whole score.
fn record(score: &Score, group: Option<&Group>, ks: &[usize]) -> Vec<String> {
    let group_name = group.map_or("all", |group| &group.name);
    let estimate = group.map_or(&score.estimate, |group| group.estimate);
    // The rank, the repair rate, pass@k and the faults are known only for the whole score.
    let unless_group = |cell: String| if group.is_none() { cell } else { String::new() };
    let mut cells = vec![
        escape_formula(&score.model),
        score.scenario.to_string(),
        score.cot.to_string(),
        group_name.to_owned(),
        estimate.problems.to_string(),
        rounded(estimate.pass_at_1, SCORE_DECIMALS),
        rounded(estimate.interval.map(|[low, _]| low), SCORE_DECIMALS),
        rounded(estimate.interval.map(|[_, high]| high), SCORE_DECIMALS),
        unless_group(or_empty(score.rank)),
        score.across_origins.to_string(),
        rounded(Some(score.coverage), FINE_DECIMALS),
        rounded(Some(score.model_tests), FINE_DECIMALS),
        or_empty(score.cutoff),
        or_empty(score.overlaps_cutoff),
        score.origin.to_string(),
        escape_formula(&score.source),
        unless_group(rounded(score.repair_rate, SCORE_DECIMALS)),
    ];
    for k in ks {
        cells.push(unless_group(rounded(
            score.pass_at_k.get(k).copied(),
            SCORE_DECIMALS,
        )));
    }
    cells.extend(standing_cells(score).map(|cell| unless_group(escape_formula(&cell))));
    cells.extend(usage_cells(score).into_iter().map(unless_group));
    cells.push(score.verified.to_string());
    cells.push(score.cutoff_self_declared.to_string());
    cells.push(score.cutoff_placeholder.to_string());
    cells
}

fn usage_cells(score: &Score) -> Vec<String> {
    let mut cells = Vec::from(token_counts(score).map(or_empty));
    cells.push(rounded(score.cost, FINE_DECIMALS));
    cells
}

/// What says how far the score can be trusted and compared.
fn standing_cells(score: &Score) -> [String; STANDING_COLUMNS.len()] {
    let conditions: Vec<String> = score
        .conditions
        .iter()
        .map(|(name, value)| format!("{name}: {value}"))
        .collect();
    [
        score.faults.to_string(),
        rounded(score.range.map(|[low, _]| low), SCORE_DECIMALS),
        rounded(score.range.map(|[_, high]| high), SCORE_DECIMALS),
        score.unranked_because.join("; "),
        or_empty(score.generator.as_ref()),
        conditions.join("; "),
        score.differs_in.join("; "),
        score.notes.join("; "),
    ]
}

fn rounded(value: Option<f64>, decimals: i32) -> String {
    let scale = 10_f64.powi(decimals);
    or_empty(value.map(|value| (value * scale).round() / scale))
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Puts an apostrophe before a name that a spreadsheet would otherwise run as a formula.
fn escape_formula(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}
