use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::{self, say};
use super::{Done, flags};
use crate::home::Home;
use crate::judge::{Judge, Verdict};
use crate::problem::Language;
use crate::progress::warn;
use crate::release::Release;
use crate::run::{self, Answers, Evaluation, Summary};
use crate::util::{counted, digest, regex, some_of, to_json};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench eval --release latest --answers answers.jsonl
  contestbench eval --release test6.jsonl --answers Scenario.codegeneration_10_0.2_eval_all.json --since 2025-01-01")]
pub struct Args {
    /// latest, v3, v2..v3, a release folder, or a LiveCodeBench JSON Lines file
    #[arg(long, value_name = "R")]
    release: String,
    /// A JSON array or JSON Lines of question_id and code_list
    #[arg(long, value_name = "FILE")]
    answers: PathBuf,
    /// The model's name in the run [default: from the file's name]
    #[arg(long)]
    name: Option<String>,
    /// The programs' language. Function problems take only Python
    #[arg(long, default_value = "python", ignore_case = true)]
    language: Language,
    /// The run's folder [default: a folder under runs/ in the home]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print summary.json
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: flags::Graded,
    #[command(flatten)]
    judging: flags::Judging,
    #[command(flatten)]
    caching: flags::Caching,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let selection = self.selection.selection()?;
        let secrets: Vec<&Path> =
            [Path::new(&self.release), &self.answers].into_iter().chain(self.out.as_deref()).collect();
        let settings = self.caching.apply(self.judging.settings(home, &secrets));
        let (judge, inputs) = std::thread::scope(|scope| {
            let judge = scope.spawn(|| Judge::ready_for(settings, self.language));
            let inputs =
                Release::open(home, &self.release).and_then(|release| Ok((release, Answers::read(&self.answers)?)));
            (judge.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), inputs)
        });
        let ((release, answers), judge) = (inputs?, judge?);
        let model = self.name.unwrap_or_else(|| Answers::model_name(&self.answers));
        let out = self.out.unwrap_or_else(|| {
            let settings =
                to_json(&(&release.digest, &selection, answers.digest(), self.language, judge.settings.limits));
            home.runs().join(format!(
                "{}-{}",
                regex!(r"[^A-Za-z0-9_-]+").replace_all(&model, "-"),
                &digest([settings])[..8]
            ))
        });
        let evaluation = Evaluation {
            release: &release,
            selection: &selection,
            answers: &answers,
            model,
            language: self.language,
            out: out.clone(),
        };
        let summary = run::evaluate(evaluation, &judge)?;
        for (package, count) in &summary.missing_packages {
            warn(format_args!(
                "{} failed because {} has no package {package}",
                counted(*count, "program"),
                summary.interpreter
            ));
        }
        let faults = summary.verdicts.get(&Verdict::Fault).copied().unwrap_or(0);
        if faults > 0 {
            warn(format_args!(
                "{} could not be judged and are not scored: {}",
                counted(faults, "sample"),
                some_of(&summary.faults)
            ));
        }
        if self.json {
            output::json(&summary)?;
        } else {
            print(&summary, &out)?;
        }
        anyhow::ensure!(summary.pass_at_1.is_some(), "no sample could be judged");
        Ok(Done::with_failures(faults))
    }
}

fn print(summary: &Summary, out: &Path) -> Result<()> {
    let (problems, samples) = (counted(summary.problems, "problem"), counted(summary.samples, "sample"));
    say!("{} on {}", summary.identity.model, summary.release);
    say!("pass@1 {} over {problems}", output::or_dash(summary.pass_at_1.map(|score| format!("{score:.1}"))));
    say!("{samples}: {}", output::counts(&summary.verdicts));
    let left = &summary.not_graded;
    for (ids, noun, what) in [
        (&left.answers_without_problem, "answer", "had no problem in the release"),
        (&left.answers_outside_selection, "answer", "had a problem that is not selected"),
        (&left.problems_without_answer, "problem", "had no answer"),
        (&left.examples_only, "problem", "with no hidden tests left out (see --include-examples-only)"),
        (&left.other_language, "function problem", "left out, because they take only Python"),
    ] {
        if !ids.is_empty() {
            say!("{} {what}: {}", counted(ids.len(), noun), some_of(ids));
        }
    }
    if let Some(count) = summary.verdicts_differing {
        say!("{count} of the verdicts differ from the file's own; differences.jsonl lists them");
    }
    say!("run: {}", out.display());
    Ok(())
}
