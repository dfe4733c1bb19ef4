use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use chrono::NaiveDate;
use serde_json::json;

use super::model::Modelling;
use super::slurm::Slurm;
use super::terminal::show_progress;
use super::{Done, flags, output, summary};
use crate::config::Home;
use crate::judge::Judge;
use crate::language::Language;
use crate::llm::Style;
use crate::problem::{Scenario, Shard};
use crate::release::Release;
use crate::release::answers::Answers;
use crate::run::{self, Asking, Evaluation, FORMAT, Identity, Run, Source};
use crate::scenario::repair::Feedback;
use crate::text::{UsageError, digest, regex, to_json};

/// As in LiveCodeBench's paper.
const SAMPLES: u16 = 10;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["model", "answers"]).required(true), after_help = "Examples:
  contestbench eval --release latest --model openai/gpt-4o --since 2025-01-01 --dry-run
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
    /// Rows of ids with code_list, pred_list or raw replies in output_list
    #[arg(long, value_name = "FILE", conflicts_with = "Modelling")]
    answers: Option<PathBuf>,
    /// Find the answers in the file's output_list, although it has them extracted too
    #[arg(long, conflicts_with = "model")]
    extract: bool,
    /// The generation run to repair, or a file of its answers
    #[arg(long, value_name = "DIR")]
    from_run: Option<PathBuf>,
    /// Samples for each item [default: 10]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..), conflicts_with = "answers")]
    n: Option<u16>,
    /// A Jinja template in the place of the built-in prompt
    #[arg(long, value_name = "FILE", conflicts_with = "answers")]
    prompt: Option<PathBuf>,
    /// The model is a base model: use the completions endpoint, and a worked example
    #[arg(long, visible_alias = "base-model")]
    completions: bool,
    /// In execution, let the model reason before it answers
    #[arg(long)]
    cot: bool,
    /// In repair, which failing tests are shown [default: all]
    #[arg(long, conflicts_with = "answers")]
    feedback: Option<Feedback>,
    /// The programs' language
    #[arg(long, default_value_t = Language::DEFAULT, ignore_case = true)]
    language: Language,
    /// Only the first N items, in order of id
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Print the number of requests and the first of them, and send none
    #[arg(long, conflicts_with = "answers")]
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

impl Args {
    fn check(&self) -> Result<()> {
        let (scenario, is_repair) = (self.scenario, self.scenario == Scenario::Repair);
        for (flag, is_given, applies) in [
            ("--from-run", self.from_run.is_some(), is_repair),
            ("--feedback", self.feedback.is_some(), is_repair),
            ("--n", self.n.is_some(), !is_repair),
            ("--cot", self.cot, scenario == Scenario::Execution),
            (
                "--language",
                self.language != Language::DEFAULT,
                scenario.asks_for_programs(),
            ),
        ] {
            ensure!(
                !is_given || applies,
                UsageError(format!("{flag} cannot apply to {scenario}"))
            );
        }
        ensure!(
            !is_repair || self.from_run.is_some() || self.answers.is_some(),
            UsageError("repair needs --from-run".to_owned())
        );
        Ok(())
    }

    fn earlier(&self, path: &Path) -> Result<Answers> {
        if !path.is_dir() {
            return Answers::read(path, Scenario::Generation, false);
        }
        let run = Run::open(path)?;
        match &run.summary.identity {
            Identity {
                scenario: Scenario::Generation,
                language,
                ..
            } if *language == self.language => Ok(run.answers()),
            Identity {
                scenario, language, ..
            } => {
                bail!(
                    "{} is a run of {scenario} in {language}, not of generation in {}",
                    path.display(),
                    self.language
                )
            }
        }
    }

    pub fn run(self, home: &Home) -> Result<Done> {
        self.check()?;
        let (selection, model) = (
            self.selection.selection(self.scenario)?,
            self.modelling.client(self.completions)?,
        );
        let secrets: Vec<_> = [&self.answers, &self.from_run, &self.out]
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
            .chain([Path::new(&self.release)])
            .collect();
        let settings = self.caching.apply(self.judging.settings(home, &secrets));
        let limits = settings.limits;
        let read = || {
            let answers = self
                .answers
                .as_deref()
                .map(|path| Answers::read(path, self.scenario, self.extract))
                .transpose()?;
            anyhow::Ok((
                Release::open(home, &self.release)?,
                answers,
                self.from_run
                    .as_deref()
                    .map(|path| self.earlier(path))
                    .transpose()?,
            ))
        };
        let (judge, inputs) = std::thread::scope(|scope| {
            let (judge, inputs) = (
                scope.spawn(|| Judge::ready_for(settings, self.language)),
                read(),
            );
            (
                judge
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                inputs,
            )
        });
        let (release, answers, earlier) = inputs?;

        let style = Style {
            language: self.language,
            base: self.completions,
            cot: self.cot,
        };
        let prompt = crate::scenario::prompt(self.scenario, self.prompt.as_deref(), style)?;
        let source = answers.as_ref().map(Source::File).or(model
            .as_ref()
            .map(|(client, _)| Source::Model(client, &prompt)));
        let is_repair = self.scenario == Scenario::Repair;
        let exported = answers
            .as_ref()
            .and_then(|answers| answers.exported.as_ref());
        ensure!(
            exported.is_none_or(|run| run.cot == self.cot),
            UsageError("--cot must be as it was in the exported run".to_owned())
        );
        let name = self
            .name
            .clone()
            .or(self.modelling.model.clone())
            .or(exported.map(|run| run.model.clone()));
        let name = name.or(self.answers.as_deref().map(Answers::model_name));
        let (Some(source), Some(name)) = (source, name) else {
            bail!(UsageError("name --model or --answers".to_owned()))
        };
        let asking = model.as_ref().map(|(_, sampling)| Asking {
            prompt: prompt.digest(),
            n: (!is_repair).then_some(self.n.unwrap_or(SAMPLES).into()),
            feedback: is_repair.then_some(self.feedback.unwrap_or(Feedback::All)),
            sampling: sampling.clone(),
        });
        let identity = Identity {
            format: FORMAT,
            model: name,
            scenario: self.scenario,
            language: self.language,
            cot: self.cot,
            asking,
            shard: self.shard,
        };
        let out = self.out.clone().unwrap_or_else(|| {
            // A model's run keeps its folder from release to release, so that its replies are used again.
            let graded = answers.as_ref().map(|answers| {
                (
                    answers.digest(),
                    &release.digest,
                    &selection,
                    self.limit,
                    limits,
                )
            });
            let earlier_at = self
                .from_run
                .as_ref()
                .and_then(|path| path.canonicalize().ok());
            let name = regex!(r"[^A-Za-z0-9_-]+").replace_all(&identity.model, "-");
            home.runs().join(format!(
                "{name}-{}-{}",
                self.scenario,
                &digest([to_json(&(&identity, graded, earlier_at))])[..8]
            ))
        });
        // A cutoff that was forgotten on resuming would let the model be ranked.
        let cutoff = self
            .cutoff
            .or_else(|| Run::summary_at(&out).ok()?.conditions.cutoff)
            .or(exported.and_then(|run| run.cutoff));
        let limit = self.limit.map(|limit| limit as usize);
        let evaluation = Evaluation {
            release: &release,
            selection,
            limit,
            identity,
            style,
            source,
            earlier: earlier.as_ref(),
            cutoff,
            out,
        };
        // The host that submits need not be able to judge.
        if let Some(parts) = self.slurm.parts {
            let pinned = if self.release.ends_with("latest") && !Path::new(&self.release).exists() {
                &release.name
            } else {
                &self.release
            };
            return self.slurm.submit(parts, &evaluation, pinned, self.json);
        }
        let judge = judge?;
        if self.dry_run {
            let (requests, first) = run::preview(&evaluation, &judge, &show_progress)?;
            return output::json(&json!({ "requests": requests, "first": first }))
                .map(|()| Done::Fully);
        }
        summary::print(
            &run::evaluate(&evaluation, &judge, &show_progress)?,
            &evaluation.out,
            self.json,
        )
    }
}
