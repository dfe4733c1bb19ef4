//! `eval`: asks a model or reads its answers, and grades them against a release.

use std::path::PathBuf;

use anyhow::{Context, Result};
use chrono::NaiveDate;
use tracing::info;

use super::model::Modelling;
use super::slurm::Slurm;
use super::terminal::show_progress;
use super::{Done, flags, output, summary};
use crate::config::Home;
use crate::language::Language;
use crate::llm::Style;
use crate::problem::{Delivery, Scenario, Shard};
use crate::run::{self, AnswerSource, ModelRequest, Preview, Request};
use crate::scenario::repair::Feedback;
use crate::text::{counted, dollars, some_of};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["model", "answers"]).required(true), after_help = "Examples:
  contestbench eval --release latest --model openai/gpt-6.1-sol --since 2025-01-01 --dry-run
  contestbench eval --release v3 --model local/Qwen/Qwen3-8B --base-url http://127.0.0.1:8000/v1 --out qwen
  contestbench eval --release v3 --scenario repair --from-run qwen --model local/Qwen/Qwen3-8B --base-url http://127.0.0.1:8000/v1
  contestbench eval --release test6.jsonl --answers Scenario.codegeneration_10_0.2_eval_all.json")]
pub struct Args {
    /// latest, v3, v2..v3, a release folder or archive, or a LiveCodeBench JSON Lines file
    #[arg(long, value_name = "R")]
    release: String,
    /// What the model is asked to do
    #[arg(
        long,
        default_value = "generation",
        value_name = "S",
        ignore_case = true
    )]
    scenario: Scenario,
    /// Answers made elsewhere: a file from LiveCodeBench, NeMo-Skills or OpenCompass, a run's folder, or - for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "Modelling")]
    answers: Option<PathBuf>,
    /// Find the answers in the file's whole replies, although it has them extracted too
    #[arg(long, conflicts_with = "model")]
    extract: bool,
    /// The generation run to repair, or a file of its answers
    #[arg(long, value_name = "DIR")]
    from_run: Option<PathBuf>,
    /// Samples for each item; a run that is continued asks only for the new ones [default: as in --out, or 10]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..), conflicts_with = "answers")]
    n: Option<u16>,
    /// Take the replies of this run or bundle, which must have been asked in the same way, and ask only for the rest
    #[arg(long, value_name = "RUN", conflicts_with = "answers")]
    reuse: Option<PathBuf>,
    /// A Jinja template in the place of the built-in prompt
    #[arg(long, value_name = "FILE", conflicts_with = "answers")]
    prompt: Option<PathBuf>,
    /// A system message to send before each prompt
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new(), conflicts_with_all = ["answers", "completions"])]
    system: Option<String>,
    /// Prompts made elsewhere, to send as they are: JSON Lines of `id` and `messages`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["answers", "prompt", "system"])]
    messages: Option<PathBuf>,
    /// The model is a base model: use its server's completions endpoint, and a worked example
    #[arg(long, visible_alias = "base-model")]
    completions: bool,
    /// In execution, let the model reason before it answers
    #[arg(long)]
    cot: bool,
    /// In repair, which failing tests are shown [default: all]
    #[arg(long, conflicts_with = "answers")]
    feedback: Option<Feedback>,
    /// The programs' language, unless a row of --answers names its own
    #[arg(long, default_value_t = Language::DEFAULT, ignore_case = true)]
    language: Language,
    /// Go on after a test that fails, and record `passed` and `total` for each sample
    #[arg(long)]
    all_tests: bool,
    /// Only the first N items, in order of id
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Only this problem or item; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    problem: Vec<String>,
    /// Ask through the provider's batch API, for about half the price; the replies may take a day or two
    #[arg(long, conflicts_with = "answers")]
    batch: bool,
    /// Stop asking before the run has cost this many US dollars in all; a higher limit resumes it
    #[arg(long, value_name = "DOLLARS", value_parser = amount, conflicts_with_all = ["answers", "parts"])]
    max_cost: Option<f64>,
    /// The file with the model's price [default: models.toml in the home, if it is there]
    #[arg(long, value_name = "FILE", conflicts_with = "answers")]
    models: Option<PathBuf>,
    /// Send nothing, and print the number of requests, the first of them, what is left out, and the likely cost
    #[arg(long, conflicts_with_all = ["answers", "Slurm"])]
    dry_run: bool,
    /// The model's name in the run [default: from --model, or from the file's name]
    #[arg(long)]
    name: Option<String>,
    /// The last day of the model's training data, for `score --after-cutoff`
    #[arg(long, value_name = "DAY", value_parser = crate::io::input::parse_day)]
    cutoff: Option<NaiveDate>,
    /// Only the Kth of N parts, split by problem; `merge` joins them
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// The run's folder [default: a folder under runs/ in the home]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print summary.json
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    modelling: Modelling,
    #[command(flatten)]
    selection: flags::Graded,
    #[command(flatten)]
    judging: flags::Judging,
    #[command(flatten)]
    caching: flags::Caching,
    #[command(flatten)]
    slurm: Slurm,
}

fn amount(text: &str) -> Result<f64> {
    let dollars: f64 = text.trim_start_matches('$').parse()?;
    anyhow::ensure!(dollars.is_finite() && dollars > 0.0, "it must be above 0");
    Ok(dollars)
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let request = self.request(home)?;
        if let Some(parts) = self.slurm.parts {
            return self.slurm.submit_run(home, &request, parts, self.json);
        }
        if self.dry_run {
            let preview = run::preview(home, &request, &show_progress)?;
            output::json(&preview)?;
            describe(&preview);
            return Ok(Done::Fully);
        }
        summary::print(&run::evaluate(home, &request, &show_progress)?, self.json)
    }

    fn request(&self, home: &Home) -> Result<Request> {
        Ok(Request {
            release: self.release.clone(),
            scenario: self.scenario,
            source: self.source()?,
            from_run: self.from_run.clone(),
            style: Style {
                language: self.language,
                base: self.completions,
                cot: self.cot,
            },
            selection: self.selection.selection(self.scenario)?,
            all_tests: self.all_tests,
            limit: self.limit.map(|limit| limit as usize),
            only_problems: self.problem.iter().map(|id| id.as_str().into()).collect(),
            shard: self.shard,
            name: self.name.clone(),
            cutoff: self.cutoff,
            out: self.out.clone(),
            judging: self.caching.apply(self.judging.settings(home, &[])),
        })
    }

    fn source(&self) -> Result<AnswerSource> {
        if let Some(path) = &self.answers {
            return Ok(AnswerSource::File {
                path: path.clone(),
                extract: self.extract,
            });
        }
        Ok(AnswerSource::Model(Box::new(ModelRequest {
            sampling: self
                .modelling
                .sampling(self.completions)
                .context("name --model or --answers")?,
            defaulted: self.modelling.defaulted(),
            transport: self.modelling.transport()?,
            samples: self.n.map(usize::from),
            prompt: self.prompt.clone(),
            system: self.system.clone(),
            messages: self.messages.clone(),
            feedback: self.feedback,
            reuse: self.reuse.clone(),
            models_file: self.models.clone(),
            max_cost: self.max_cost,
            delivery: if self.batch {
                Delivery::Batch
            } else {
                Delivery::Ordinary
            },
        })))
    }
}

/// Logs the gist of a preview, which a long prompt would push off the screen.
fn describe(preview: &Preview) {
    info!(
        "{} to make, for a run of {}",
        counted(preview.requests, "request"),
        counted(preview.items, "item")
    );
    for group in &preview.left_out {
        info!(
            "{} left out, {}: {}",
            group.count,
            group.reason,
            some_of(&group.ids)
        );
    }
    let estimate = &preview.estimate;
    match estimate.cost {
        Some(cost) => info!("about {}, going by {}", dollars(cost), estimate.basis),
        None => info!("the cost is not estimated, because models.toml has no price for the model"),
    }
}
