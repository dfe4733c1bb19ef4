use std::path::PathBuf;

use anyhow::Result;

use super::Done;
use super::output::{self, or_dash, say};
use super::results::{Results, range, scenario_name};
use crate::config::Home;
use crate::score::{self, Estimate, Score};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench score datasets/runs --since 2025-01-01 --by difficulty
  contestbench score my-run performances_generation_v6.json --after-cutoff --models models.toml")]
pub struct Args {
    /// Runs, *_eval_all.json and performances_*.json files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only this model; may be repeated
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// Score each model only on problems after its cutoff
    #[arg(long)]
    after_cutoff: bool,
    /// Add a row for each of these. JSON always has them all
    #[arg(long, value_delimiter = ',')]
    by: Vec<Grouping>,
    /// Also pass@k, where every problem has k samples
    #[arg(long, default_value = "5,10", value_delimiter = ',', value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    k: Vec<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    results: Results,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Grouping {
    Difficulty,
    Platform,
    Month,
}

fn tenths(value: Option<f64>) -> String {
    or_dash(value.map(|value| format!("{value:.1}")))
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let (selection, release) = (self.results.selection()?, self.results.release(home)?);
        let entries = self
            .results
            .load(home, &self.paths, release.as_ref(), &self.model)?;
        let scores = score::table(
            &entries,
            &selection,
            self.after_cutoff,
            &self.k,
            release.as_ref(),
        )?;
        match () {
            _ if self.json => output::json(&scores)?,
            _ if self.csv => self.print_csv(&scores)?,
            _ => scores
                .chunk_by(|a, b| (a.scenario, a.cot) == (b.scenario, b.cot))
                .try_for_each(|field| self.print(field))?,
        }
        Ok(Done::Fully)
    }

    fn groups<'a>(&self, score: &'a Score) -> Vec<(String, &'a Estimate)> {
        let named = |grouping: &Grouping| -> Vec<_> {
            match grouping {
                Grouping::Difficulty => score
                    .by_difficulty
                    .iter()
                    .map(|(key, estimate)| (key.to_string(), estimate))
                    .collect(),
                Grouping::Platform => score
                    .by_platform
                    .iter()
                    .map(|(key, estimate)| (key.to_string(), estimate))
                    .collect(),
                Grouping::Month => score
                    .by_month
                    .iter()
                    .map(|(key, estimate)| (key.clone(), estimate))
                    .collect(),
            }
        };
        self.by.iter().flat_map(named).collect()
    }

    fn print(&self, field: &[Score]) -> Result<()> {
        let ks: Vec<_> = self
            .k
            .iter()
            .filter(|k| field.iter().any(|score| score.pass_at_k.contains_key(k)))
            .collect();
        let figures = |estimate: &Estimate| {
            vec![
                tenths(estimate.pass_at_1),
                or_dash(estimate.interval.map(range)),
                estimate.problems.to_string(),
            ]
        };
        let mut rows = Vec::new();
        for score in field {
            let notes = [
                score
                    .repair_rate
                    .map(|rate| format!("repair rate {rate:.1}")),
                (self.after_cutoff && score.cutoff.is_none())
                    .then(|| "--after-cutoff needs its cutoff".to_owned()),
                (score.overlaps_cutoff == Some(true)).then(|| "overlaps its cutoff".to_owned()),
                (score.coverage < 1.0)
                    .then(|| format!("covers {}%", (100.0 * score.coverage).floor())),
                score
                    .since
                    .filter(|_| self.after_cutoff && score.cutoff.is_some())
                    .map(|since| format!("from {since}")),
                (score.model_tests > 0.0)
                    .then(|| format!("{:.0}% model-written tests", 100.0 * score.model_tests)),
            ];
            let is_shared = field
                .iter()
                .filter(|other| other.model == score.model && other.origin == score.origin)
                .count()
                > 1;
            let from = if is_shared {
                format!("{} ({})", score.origin, score.source)
            } else {
                score.origin.to_string()
            };
            let rank = or_dash(
                score
                    .rank
                    .map(|rank| format!("{rank}{}", if score.across_origins { "*" } else { "" })),
            );
            let rest = [
                score
                    .cutoff
                    .map_or("unknown".to_owned(), |day| day.to_string()),
                from,
                notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
            ];
            rows.push(
                [
                    vec![rank, score.model.clone()],
                    figures(&score.estimate),
                    ks.iter()
                        .map(|k| tenths(score.pass_at_k.get(k).copied()))
                        .collect(),
                    rest.into(),
                ]
                .concat(),
            );
            for (group, estimate) in self.groups(score) {
                rows.push(
                    [
                        vec![String::new(), format!("  {group}")],
                        figures(estimate),
                        vec![String::new(); ks.len() + 3],
                    ]
                    .concat(),
                );
            }
        }
        let names: Vec<_> = ks.iter().map(|k| format!("pass@{k}")).collect();
        let header = ["rank", "model", "pass@1", "95% interval", "problems"]
            .into_iter()
            .chain(names.iter().map(String::as_str))
            .chain(["cutoff", "from", "notes"]);
        say!("{}", scenario_name(field[0].scenario, field[0].cot));
        output::table(&header.collect::<Vec<_>>(), &rows)?;
        if field.iter().any(|score| score.across_origins) {
            say!("* ranked across origins or releases, whose prompts, tests or graders differ");
        }
        say!("");
        Ok(())
    }

    fn print_csv(&self, scores: &[Score]) -> Result<()> {
        // A spreadsheet would take such a name for a formula.
        let text = |text: &str| {
            if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r'])
            {
                format!("'{text}")
            } else {
                text.to_owned()
            }
        };
        fn cell(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let mut csv = csv::Writer::from_writer(Vec::new());
        let header = "model scenario cot group problems pass_at_1 low high rank across_origins coverage model_tests cutoff overlaps_cutoff origin source repair_rate";
        csv.write_record(
            header
                .split(' ')
                .map(str::to_owned)
                .chain(self.k.iter().map(|k| format!("pass_at_{k}"))),
        )?;
        for score in scores {
            for (place, (group, estimate)) in [("all".to_owned(), &score.estimate)]
                .into_iter()
                .chain(self.groups(score))
                .enumerate()
            {
                let end = |end: usize| cell(estimate.interval.map(|interval| interval[end]));
                let own = [
                    text(&score.model),
                    score.scenario.to_string(),
                    score.cot.to_string(),
                    group,
                    estimate.problems.to_string(),
                    cell(estimate.pass_at_1),
                    end(0),
                    end(1),
                ];
                let standing = [
                    cell(score.rank.filter(|_| place == 0)),
                    score.across_origins.to_string(),
                    score.coverage.to_string(),
                    score.model_tests.to_string(),
                ];
                let source = [
                    cell(score.cutoff),
                    cell(score.overlaps_cutoff),
                    score.origin.to_string(),
                    text(&score.source),
                    cell(score.repair_rate.filter(|_| place == 0)),
                ];
                csv.write_record(
                    own.into_iter().chain(standing).chain(source).chain(
                        self.k
                            .iter()
                            .map(|k| cell(score.pass_at_k.get(k).filter(|_| place == 0))),
                    ),
                )?;
            }
        }
        output::line(String::from_utf8(csv.into_inner()?)?.trim_end_matches('\n'))
    }
}
