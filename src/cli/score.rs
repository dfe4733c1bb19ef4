//! The `score` command. It prints scores as JSON, or through `table`, `csv` or `paper`.

mod csv;
mod paper;
mod table;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;

use super::results::ResultFlags;
use super::{Done, output};
use crate::config::Home;
use crate::score::{self, Estimate, Request, Score};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench score datasets/runs --since 2025-01-01 --by difficulty
  contestbench score my-run performances_generation_v6.json --after-cutoff --models models.toml")]
pub struct Args {
    /// Runs, bundles, *_eval_all.json and performances_*.json files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only this model; may be repeated
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// Score each model only on problems after its cutoff
    #[arg(long)]
    after_cutoff: bool,
    /// Add a row for each of these, or in Markdown and LaTeX a column. JSON always has them all
    #[arg(long, value_delimiter = ',')]
    by: Vec<Grouping>,
    /// Also pass@k, where every problem has k samples
    #[arg(long, default_value = "5,10", value_delimiter = ',', value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    k: Vec<usize>,
    /// How to print the scores
    #[arg(long, value_name = "F", default_value = "table", ignore_case = true, conflicts_with_all = ["json", "csv"])]
    format: Format,
    /// The same as --format json
    #[arg(long)]
    json: bool,
    /// The same as --format csv
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    results: ResultFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    /// With the difficulties side by side
    Markdown,
    /// The same, as a tabular that needs no package
    Latex,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Grouping {
    Difficulty,
    Platform,
    Month,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let request = Request {
            paths: &self.paths,
            models: &self.model,
            after_cutoff: self.after_cutoff,
            ks: &self.k,
            options: self.results.options()?,
        };
        let scores = score::score(home, &request)?;
        match self.format {
            _ if self.json => output::json(&scores)?,
            _ if self.csv => csv::print(&scores, &self)?,
            Format::Json => output::json(&scores)?,
            Format::Csv => csv::print(&scores, &self)?,
            Format::Table => table::print(&scores, &self)?,
            Format::Markdown => paper::print(&scores, &self, paper::markdown)?,
            Format::Latex => paper::print(&scores, &self, paper::latex)?,
        }
        Ok(Done::Fully)
    }
}

/// The input, cached, output and reasoning tokens.
fn token_counts(score: &Score) -> [Option<u64>; 4] {
    match score.tokens {
        Some(tokens) => [tokens.input, tokens.cached, tokens.output, tokens.reasoning].map(Some),
        None => [None; 4],
    }
}

/// A model's score on a part of its problems, such as the easy ones.
struct Group<'a> {
    name: String,
    estimate: &'a Estimate,
}

/// The groups that `--by` asks for, in its order.
fn groups<'a>(score: &'a Score, groupings: &[Grouping]) -> Vec<Group<'a>> {
    let mut groups = Vec::new();
    for grouping in groupings {
        groups.extend(match grouping {
            Grouping::Difficulty => named_groups(&score.by_difficulty),
            Grouping::Platform => named_groups(&score.by_platform),
            Grouping::Month => named_groups(&score.by_month),
        });
    }
    groups
}

fn named_groups<K: Display>(estimates: &BTreeMap<K, Estimate>) -> Vec<Group<'_>> {
    estimates
        .iter()
        .map(|(key, estimate)| Group {
            name: key.to_string(),
            estimate,
        })
        .collect()
}
