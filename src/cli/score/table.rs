//! Prints scores as text: one table for each category, with a row for each model and each of its groups.

use anyhow::Result;

use super::{Args, groups, token_counts};
use crate::cli::output::{self, or_dash, say};
use crate::cli::results::{category_name, interval_text};
use crate::score::{Estimate, Score, as_shown, model_label};
use crate::text::dollars;

pub fn print(scores: &[Score], args: &Args) -> Result<()> {
    for rivals in scores.chunk_by(|a, b| a.category() == b.category()) {
        print_category(rivals, args)?;
    }
    Ok(())
}

fn print_category(scores: &[Score], args: &Args) -> Result<()> {
    let ks = shown_ks(scores, args);
    let k_titles: Vec<String> = ks.iter().map(|k| format!("pass@{k}")).collect();
    let mut header = vec!["rank", "model", "pass@1", "95% interval", "problems"];
    header.extend(k_titles.iter().map(String::as_str));
    let shows_tokens = scores.iter().any(|score| score.tokens.is_some());
    if shows_tokens {
        header.extend(["input", "cached", "output", "reasoning", "cost"]);
    }
    header.extend(["cutoff", "from", "notes"]);

    let mut rows = Vec::new();
    for score in scores {
        let mut row = vec![
            rank_cell(score),
            model_label(&score.model, score.generator.as_deref()),
        ];
        row.extend(estimate_cells(&score.estimate));
        for k in &ks {
            row.push(one_decimal(score.pass_at_k.get(k).copied()));
        }
        if shows_tokens {
            row.extend(token_counts(score).map(or_dash));
            row.push(or_dash(score.cost.map(dollars)));
        }
        row.push(cutoff_cell(score));
        row.push(origin_cell(score, scores));
        row.push(notes(score, args.after_cutoff).join("; "));
        rows.push(row);

        for group in groups(score, &args.by) {
            let mut row = vec![String::new(), format!("  {}", group.name)];
            row.extend(estimate_cells(group.estimate));
            row.resize(header.len(), String::new());
            rows.push(row);
        }
    }

    say!("{}", category_name(scores[0].category()));
    output::table(&header, &rows)?;
    if let Some(footnote) = footnote_on_ranks(scores) {
        say!("* {footnote}");
    }
    say!("");
    Ok(())
}

/// A pass@k that no model has enough samples for gets no column.
pub fn shown_ks(scores: &[Score], args: &Args) -> Vec<usize> {
    let mut ks = args.k.clone();
    ks.retain(|k| scores.iter().any(|score| score.pass_at_k.contains_key(k)));
    ks
}

/// What the star after a rank means, if any rank has one.
pub fn footnote_on_ranks(scores: &[Score]) -> Option<String> {
    let score = scores.iter().find(|score| score.across_origins)?;
    let differs_in = |name: &str| score.differs_in.iter().any(|other| other == name);
    let across = if differs_in("origin") || differs_in("release") {
        "origins or releases, whose prompts, tests or graders differ"
    } else {
        "settings"
    };
    Some(format!(
        "ranked across {across}; these differ in {}",
        score.differs_in.join(", ")
    ))
}

pub fn one_decimal(value: Option<f64>) -> String {
    or_dash(value.map(|value| format!("{:.1}", as_shown(value))))
}

pub fn estimate_cells(estimate: &Estimate) -> [String; 3] {
    [
        one_decimal(estimate.pass_at_1),
        or_dash(estimate.interval.map(interval_text)),
        estimate.problems.to_string(),
    ]
}

pub fn rank_cell(score: &Score) -> String {
    let footnote = if score.across_origins { "*" } else { "" };
    or_dash(score.rank.map(|rank| format!("{rank}{footnote}")))
}

fn cutoff_cell(score: &Score) -> String {
    match score.cutoff {
        Some(day) => day.to_string(),
        None => "unknown".to_owned(),
    }
}

/// The origin, and the source too where two rows would otherwise look the same.
pub fn origin_cell(score: &Score, table: &[Score]) -> String {
    let alike = table
        .iter()
        .filter(|other| other.model == score.model && other.origin == score.origin);
    if alike.count() > 1 {
        format!("{} ({})", score.origin, score.source)
    } else {
        score.origin.to_string()
    }
}

pub fn notes(score: &Score, after_cutoff: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if score.verified {
        notes.push("verified".to_owned());
    }
    if score.cutoff_self_declared {
        notes.push("self-declared cutoff".to_owned());
    }
    if score.cutoff_placeholder {
        notes.push("placeholder cutoff".to_owned());
    }
    if let Some(rate) = score.repair_rate {
        notes.push(format!("repair rate {rate:.1}"));
    }
    if after_cutoff && score.cutoff.is_none() {
        notes.push("--after-cutoff needs its cutoff".to_owned());
    }
    notes.extend(score.unranked_because.iter().cloned());
    if after_cutoff
        && score.cutoff.is_some()
        && let Some(since) = score.since
    {
        notes.push(format!("from {since}"));
    }
    if score.model_tests > 0.0 {
        let percent = 100.0 * score.model_tests;
        notes.push(format!("{percent:.0}% model-written tests"));
    }
    // The origin has a column of its own.
    for name in score.differs_in.iter().filter(|name| *name != "origin") {
        if let Some(value) = score.conditions.get(name) {
            notes.push(format!("{name}: {value}"));
        }
    }
    notes.extend(score.notes.iter().cloned());
    notes
}
