//! The `tests` commands, which add, build, harden and audit hidden tests, and survey the specifications that they come from.

use std::path::PathBuf;

use anyhow::Result;
use tracing::{info, warn};

use super::model::Modelling;
use super::output::{self, say};
use super::slurm::Slurm;
use super::terminal::show_progress;
use super::{Done, flags, harden, solutions, summary};
use crate::catalog::Catalog;
use crate::collect::official;
use crate::config::Home;
use crate::judge::Judge;
use crate::language::Language;
use crate::llm::{Client, Sampling};
use crate::problem::{ProblemId, Shard};
use crate::store::Added;
use crate::testgen::audit::{self, Audit, Finding};
use crate::testgen::survey::{self, Survey};
use crate::testgen::{self, Assistant, BuildSummary, Scope};
use crate::text::{counted, some_of};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Attach official tests, or an input for the references to answer
    #[command(after_help = "Examples:
  contestbench tests add ABC170/
  contestbench tests add data.zip --problem 1873_A
  contestbench tests add hack.txt --problem abc321_d --input-only")]
    Add(Box<AddArgs>),
    /// Generate inputs from each statement, and outputs from its reference solutions
    #[command(after_help = "Example:\n  contestbench tests build --since 2025-01-01")]
    Build(Box<BuildArgs>),
    /// Search for inputs on which the programs that passed in runs are wrong, and add them to the tests
    #[command(after_help = "Example:\n  contestbench tests harden datasets/runs/*")]
    Harden(Box<harden::Args>),
    /// Measure the store's tests against programs with known verdicts
    #[command(after_help = "Example:\n  contestbench tests audit graded.jsonl --json")]
    Audit {
        /// JSON Lines of question_id, code_list and graded_list
        file: PathBuf,
        /// Print JSON, with each failing test
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        judging: flags::Judging,
        #[command(flatten)]
        caching: flags::Caching,
    },
    /// Which statements yield a full specification of their input, and what stops the others
    Specs {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        selection: flags::Problems,
    },
}

#[derive(clap::Args)]
#[command(mut_args(only_for_an_input))]
pub struct AddArgs {
    /// A folder or zip with in/ and out/, or N.in with N.out or N.ans; or JSON Lines of question_id, input and output
    path: PathBuf,
    /// The problem that they belong to [default: from the folders' names]
    #[arg(long, value_name = "ID")]
    problem: Option<String>,
    /// The file is one input, or - for standard input. It becomes a test once the references agree on its answer
    #[arg(long, requires = "problem")]
    input_only: bool,
    #[command(flatten)]
    judging: flags::Judging,
    #[command(flatten)]
    references: flags::References,
}

/// Official tests are stored without running anything. A setting that the environment may give cannot be refused.
fn only_for_an_input(flag: clap::Arg) -> clap::Arg {
    if flag.get_help_heading() == Some("Judge") && flag.get_env().is_none() {
        return flag.requires("input_only");
    }
    flag
}

#[derive(clap::Args)]
#[command(mut_arg("parts", |flag| flag.conflicts_with("Modelling")))]
pub struct BuildArgs {
    /// Only this problem; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',', conflicts_with_all = ["since", "until", "platform", "difficulty", "contest", "Slurm"])]
    problem: Vec<ProblemId>,
    /// Build again although nothing has changed
    #[arg(long)]
    force: bool,
    /// Only the Kth of N parts, split by problem; `merge` takes the parts into one store
    #[arg(long, value_name = "K/N", conflicts_with_all = ["problem", "Modelling"])]
    shard: Option<Shard>,
    /// The part's folder [default: parts/K-of-N in the home]
    #[arg(long, value_name = "DIR", requires = "shard", conflicts_with_all = ["problem", "Modelling", "Slurm"])]
    out: Option<PathBuf>,
    /// Build the part in this copy of the store, as the jobs of --slurm do
    #[arg(long, value_name = "FILE", requires = "shard", conflicts_with_all = ["problem", "Modelling", "Slurm"])]
    store: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: flags::Effort,
    #[command(flatten)]
    selection: flags::Problems,
    #[command(flatten)]
    judging: flags::Judging,
    #[command(flatten)]
    references: flags::References,
    #[command(flatten)]
    modelling: Modelling,
    #[command(flatten)]
    slurm: Slurm,
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        match self {
            Self::Add(args) => args.run(home),
            Self::Harden(args) => args.run(home),
            Self::Build(args) => args.run(home),
            Self::Audit {
                file,
                json,
                judging,
                caching,
            } => {
                let settings = caching.apply(judging.settings(home, &[&file]));
                let audit = audit::audit(home, settings, &file, &show_progress)?;
                warn_of_ungraded(&audit);
                if json {
                    output::json(&audit)?;
                } else {
                    print_audit(&audit)?;
                }
                Ok(Done::with_failures(audit.ungraded.len()))
            }
            Self::Specs { json, selection } => {
                let survey = survey::survey(home, &selection.selection()?, &show_progress)?;
                if json {
                    output::json(&survey)?;
                } else {
                    print_survey(&survey)?;
                }
                Ok(Done::Fully)
            }
        }
    }
}

impl AddArgs {
    fn run(self, home: &Home) -> Result<Done> {
        let catalog = Catalog::open(home)?;
        let Some(id) = self.problem.as_deref().filter(|_| self.input_only) else {
            let added = official::add(&catalog, &self.path, self.problem.as_deref())?;
            return solutions::print(&added, "test");
        };
        let id = ProblemId::from(id);
        let settings = self.references.apply(self.judging.settings(home, &[]))?;
        let judge = Judge::ready_for(settings, Language::DEFAULT)?;
        let is_new = testgen::add_input(&catalog, &judge, &id, &self.path, &show_progress)?;
        let mut added = Added::default();
        added.count(&id, usize::from(is_new), 1);
        solutions::print(&added, "test")
    }
}

impl BuildArgs {
    fn run(self, home: &Home) -> Result<Done> {
        let model = self.modelling.client(false)?;
        let scope = Scope {
            selection: self.selection.selection()?,
            ids: self.problem,
            shard: self.shard,
            force: self.force,
            effort: self.effort.effort,
        };
        let settings = self.references.apply(self.judging.settings(home, &[]))?;
        if let Some(parts) = self.slurm.parts {
            let prepared = testgen::slurm::prepare(home, &scope, settings.limits, parts)?;
            return self.slurm.submit_build(home, &prepared, parts, self.json);
        }

        let built = testgen::build_in_home(
            &self
                .store
                .map_or(home.clone(), |copy| home.with_store(copy)),
            settings,
            &scope,
            assistant(&model),
            self.out,
            &show_progress,
        )?;

        summary::warn_of_missing_headers(&built.summary.missing_headers);
        if let Some(folder) = &built.part_folder {
            info!("wrote the part {}", folder.display());
        }
        if self.json {
            output::json(&built.summary)?;
        } else {
            print_built(&built.summary)?;
        }
        Ok(Done::with_failures(built.summary.failures.len()))
    }
}

/// The model that helps with a build, if the flags named one.
pub fn assistant(model: &Option<(Client, Sampling)>) -> Option<Assistant<'_>> {
    let (client, sampling) = model.as_ref()?;
    Some(Assistant {
        client,
        model: &sampling.model,
    })
}

pub fn print_built(built: &BuildSummary) -> Result<()> {
    let mut line = format!(
        "generated {} for {}",
        counted(built.tests, "test"),
        counted(built.problems, "problem")
    );
    if let Some(seconds) = built.median_seconds {
        line += &format!(" (median {seconds:.1} s each)");
    }
    line += &format!(", {} unchanged", built.unchanged);
    if built.confirmed > 0 {
        line += &format!(", {} confirmed and kept", built.confirmed);
    }
    for (what, count) in &built.lacking {
        line += &format!(", {count} with no {what}");
    }
    say!("{line}");
    Ok(())
}

fn print_survey(survey: &Survey) -> Result<()> {
    for (id, causes) in &survey.lacking {
        for cause in causes {
            say!("{id}: {cause}");
        }
    }
    let header = [
        "platform",
        "statements",
        "full",
        "percent",
        "gradable",
        "full",
        "percent",
    ];
    let mut rows = Vec::new();
    for (platform, share) in &survey.platforms {
        rows.push(vec![
            platform.to_string(),
            share.statements.to_string(),
            share.full.to_string(),
            percent(share.full, share.statements),
            share.gradable.to_string(),
            share.gradable_full.to_string(),
            percent(share.gradable_full, share.gradable),
        ]);
    }
    output::table(&header, &rows)
}

fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}", 100.0 * part as f64 / whole.max(1) as f64)
}

fn warn_of_ungraded(audit: &Audit) {
    if !audit.ungraded.is_empty() {
        warn!(
            "{} could not be judged: {}",
            counted(audit.ungraded.len(), "program"),
            name_some(&audit.ungraded)
        );
    }
}

fn print_audit(audit: &Audit) -> Result<()> {
    say!(
        "caught {} of {}; missed: {}",
        audit.wrong_caught,
        counted(audit.wrong, "wrong program"),
        name_some(&audit.missed)
    );
    say!(
        "rejected {} of {}: {}",
        audit.right_rejected,
        counted(audit.right, "right program"),
        name_some(&audit.rejected)
    );
    Ok(())
}

/// Names the first few programs, as in `abc301_a #0`.
fn name_some(findings: &[Finding]) -> String {
    let mut names = Vec::new();
    for finding in findings {
        names.push(format!("{} #{}", finding.id, finding.sample));
    }
    some_of(&names)
}
