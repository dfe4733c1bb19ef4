//! Prints scores for a paper or a README: one table for each category, with the difficulties side by side.
//!
//! A table that is pasted elsewhere must not lose what qualifies its scores, so each row's notes stand under it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::table::{
    estimate_cells, footnote_on_ranks, notes, one_decimal, origin_cell, rank_cell, shown_ks,
};
use super::{Args, Grouping, groups};
use crate::cli::output::{self, or_dash};
use crate::cli::results::category_name;
use crate::problem::Difficulty;
use crate::score::{Score, model_label};
use crate::text::dollars;

/// The rank and the model come first, and are set to the left. All later columns hold numbers.
const TEXT_COLUMNS: usize = 2;
const DIFFICULTIES: [Difficulty; 3] = [Difficulty::Easy, Difficulty::Medium, Difficulty::Hard];

/// All of it is plain text.
pub struct Table {
    title: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    footnotes: Vec<String>,
}

pub fn print(scores: &[Score], args: &Args, render: fn(&Table) -> String) -> Result<()> {
    let categories = scores.chunk_by(|a, b| a.category() == b.category());
    let tables: Vec<String> = categories
        .map(|rivals| render(&table(rivals, args)))
        .collect();
    output::line(tables.join("\n\n"))
}

fn table(scores: &[Score], args: &Args) -> Table {
    let ks = shown_ks(scores, args);
    let other_groups = other_group_names(scores, args);
    let shows_cost = scores.iter().any(|score| score.cost.is_some());
    let mut header = Vec::from(
        [
            "Rank",
            "Model",
            "Easy",
            "Medium",
            "Hard",
            "Overall",
            "95% interval",
            "Problems",
        ]
        .map(str::to_owned),
    );
    header.extend(other_groups.iter().cloned());
    header.extend(ks.iter().map(|k| format!("pass@{k}")));
    if shows_cost {
        header.push("Cost".to_owned());
    }

    let mut rows = Vec::new();
    let mut footnotes = Vec::from_iter(footnote_on_ranks(scores).map(|text| format!("* {text}")));
    for score in scores {
        let label = label(score, scores);
        let mut row = vec![rank_cell(score), label.clone()];
        for difficulty in DIFFICULTIES {
            let estimate = score.by_difficulty.get(&difficulty);
            row.push(one_decimal(
                estimate.and_then(|estimate| estimate.pass_at_1),
            ));
        }
        row.extend(estimate_cells(&score.estimate));
        let own_groups = groups(score, &args.by);
        for name in &other_groups {
            let group = own_groups.iter().find(|group| group.name == *name);
            row.push(one_decimal(
                group.and_then(|group| group.estimate.pass_at_1),
            ));
        }
        row.extend(
            ks.iter()
                .map(|k| one_decimal(score.pass_at_k.get(k).copied())),
        );
        if shows_cost {
            row.push(or_dash(score.cost.map(dollars)));
        }
        rows.push(row);

        let notes = notes(score, args.after_cutoff);
        if !notes.is_empty() {
            footnotes.push(format!("{label}: {}", notes.join("; ")));
        }
    }
    Table {
        title: format!("pass@1 in {}", category_name(scores[0].category())),
        header,
        rows,
        footnotes,
    }
}

/// The model, with where its results are from if the table has results from several places.
fn label(score: &Score, table: &[Score]) -> String {
    let label = model_label(&score.model, score.generator.as_deref());
    let has_other_origins = table.iter().any(|other| other.origin != score.origin);
    let has_namesake = table
        .iter()
        .filter(|other| other.model == score.model)
        .count()
        > 1;
    if has_other_origins || has_namesake {
        return format!("{label}, {}", origin_cell(score, table));
    }
    label
}

/// The groups that `--by` asks for and any of the models has, apart from the difficulties.
fn other_group_names(scores: &[Score], args: &Args) -> Vec<String> {
    let mut names = Vec::new();
    for grouping in &args.by {
        if *grouping == Grouping::Difficulty {
            continue;
        }
        let mut of_grouping = BTreeSet::new();
        for score in scores {
            of_grouping.extend(
                groups(score, &[*grouping])
                    .into_iter()
                    .map(|group| group.name),
            );
        }
        names.extend(of_grouping);
    }
    names
}

pub fn markdown(table: &Table) -> String {
    let row = |cells: &[String]| {
        let cells: Vec<String> = cells.iter().map(|cell| escape_markdown(cell)).collect();
        format!("| {} |", cells.join(" | "))
    };
    let number_columns = table.header.len() - TEXT_COLUMNS;
    let mut lines = vec![
        format!("**{}**\n", table.title),
        row(&table.header),
        format!(
            "|{}{}",
            "---|".repeat(TEXT_COLUMNS),
            "--:|".repeat(number_columns)
        ),
    ];
    lines.extend(table.rows.iter().map(|cells| row(cells)));
    if !table.footnotes.is_empty() {
        lines.push(String::new());
    }
    for footnote in &table.footnotes {
        lines.push(format!("- {}", escape_markdown(footnote)));
    }
    lines.join("\n")
}

pub fn latex(table: &Table) -> String {
    let row = |cells: &[String]| {
        let cells: Vec<String> = cells.iter().map(|cell| escape_latex(cell)).collect();
        format!(r"{} \\", cells.join(" & "))
    };
    let number_columns = table.header.len() - TEXT_COLUMNS;
    let mut lines = vec![
        format!("% {}", table.title),
        format!(
            r"\begin{{tabular}}{{{}{}}}",
            "l".repeat(TEXT_COLUMNS),
            "r".repeat(number_columns)
        ),
        r"\hline".to_owned(),
        row(&table.header),
        r"\hline".to_owned(),
    ];
    lines.extend(table.rows.iter().map(|cells| row(cells)));
    lines.push(r"\hline".to_owned());
    lines.push(r"\end{tabular}".to_owned());
    for footnote in &table.footnotes {
        lines.push(format!(r"\par{{\footnotesize {}}}", escape_latex(footnote)));
    }
    lines.join("\n")
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.replace(char::is_control, " ").chars() {
        if r"\`*_[]<>|~&$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn escape_latex(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.replace(char::is_control, " ").chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '<' => escaped += r"\textless{}",
            '>' => escaped += r"\textgreater{}",
            '|' => escaped += r"\textbar{}",
            _ => escaped.push(character),
        }
    }
    // Two hyphens would be set as one dash, and a flag's name would be lost.
    escaped.replace("--", "-{}-")
}
