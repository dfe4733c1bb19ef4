//! `run show`: a run's failures by kind, or all that it knows of one item.

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::judge::print_failure;
use crate::cli::output::{self, say, section};
use crate::config::Home;
use crate::run::inspect::{self, FailureKind, ItemReport, SampleReport};
use crate::run::{Run, RunFolder};
use crate::text::counted;

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder, or its bundle
    #[arg(value_name = "RUN")]
    run: PathBuf,
    /// A problem, or an item that is derived from one
    id: Option<String>,
    /// Only this sample, counted from 0
    #[arg(long, value_name = "N", requires = "id")]
    sample: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<()> {
        let folder = RunFolder::open(&self.run)?;
        let run = Run::open(folder.path())?;
        let Some(id) = &self.id else {
            let failures = inspect::failures(&run);
            if self.json {
                return output::json(&failures);
            }
            return print_failures(&run, &failures);
        };
        let reports = inspect::report(home, folder.path(), &run, &id.as_str().into(), self.sample)?;
        if self.json {
            return output::json(&reports);
        }
        for report in &reports {
            print_item(&run, report)?;
        }
        Ok(())
    }
}

fn print_failures(run: &Run, failures: &[FailureKind]) -> Result<()> {
    let summary = &run.summary;
    let failed: usize = failures.iter().map(|kind| kind.samples).sum();
    output::text(&format!(
        "{}, {} on {}: {} of {} passed",
        summary.identity.model,
        summary.identity.scenario,
        summary.conditions.release,
        run.results.len() - failed,
        counted(run.results.len(), "sample")
    ))?;
    for kind in failures {
        output::text(&format!(
            "\n{}: {}",
            kind.kind,
            counted(kind.samples, "sample")
        ))?;
        for (id, samples) in &kind.items {
            let numbers: Vec<String> = samples.iter().map(usize::to_string).collect();
            output::text(&format!("  {id}  sample {}", numbers.join(", ")))?;
        }
    }
    Ok(())
}

fn print_item(run: &Run, report: &ItemReport) -> Result<()> {
    let info = &report.info;
    output::text(&format!(
        "{}: {} ({}, {}, {})\n{}",
        info.id,
        info.title,
        info.platform,
        info.difficulty,
        info.date.date_naive(),
        info.link
    ))?;
    if report.samples.iter().all(|sample| sample.prompt.is_none()) {
        say!("The run has no record of a prompt for it.");
    }
    // The samples mostly share one prompt, which is then printed once.
    let mut last_prompt = None;
    for sample in &report.samples {
        if let Some(prompt) = &sample.prompt
            && last_prompt != Some(prompt)
        {
            for message in prompt.messages() {
                section(&format!("prompt, {}", message.role), &message.text())?;
            }
            last_prompt = Some(prompt);
        }
        print_sample(run, sample)?;
    }
    say!("");
    Ok(())
}

fn print_sample(run: &Run, report: &SampleReport) -> Result<()> {
    let outcome = &report.graded.outcome;
    let answer = &report.graded.answer;
    let mut facts = vec![outcome.verdict.to_string()];
    if let (Some(passed), Some(total)) = (outcome.passed, outcome.total) {
        facts.push(format!("{passed} of {total} tests passed"));
    }
    if let Some(language) = answer.language {
        facts.push(format!("in {}", language.descriptor().title));
    }
    if answer.kept == Some(true) {
        facts.push("kept, since it passed already".to_owned());
    }
    if answer.cut_off {
        facts.push("cut off".to_owned());
    }
    if let Some(reason) = &answer.finish_reason {
        facts.push(format!("finish reason {reason}"));
    }
    if let Some(tokens) = answer.tokens {
        facts.push(format!("{} output tokens", tokens.output));
    }
    output::text(&format!(
        "\n=== sample {}: {}",
        report.graded.sample,
        facts.join(", ")
    ))?;

    if let Some(reply) = &report.reply {
        if !reply.reasoning.is_empty() {
            section("reasoning", &reply.reasoning)?;
        }
        section("reply", &reply.text)?;
    }
    if !answer.text.is_empty() {
        let is_program = run.summary.identity.scenario.asks_for_programs();
        section(if is_program { "program" } else { "answer" }, &answer.text)?;
    }
    print_failure(outcome)
}
