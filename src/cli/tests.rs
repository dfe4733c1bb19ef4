use std::path::PathBuf;

use anyhow::Result;
use tracing::{info, warn};

use super::model::Modelling;
use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, flags, solutions, summary};
use crate::catalog::Catalog;
use crate::collect::official;
use crate::config::Home;
use crate::judge::Judge;
use crate::language::Language;
use crate::llm::{Client, Sampling};
use crate::problem::{ProblemId, Shard};
use crate::testgen::audit::{self, Audit};
use crate::testgen::survey::{self, Share, Survey};
use crate::testgen::{self, Assistant, Built, Scope, part};
use crate::text::{counted, some_of};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Attach official tests
    #[command(
        after_help = "Examples:\n  contestbench tests add ABC170/\n  contestbench tests add data.zip --problem 1873_A"
    )]
    Add {
        /// A folder or zip with in/ and out/, or N.in with N.out or N.ans; or JSON Lines of question_id, input and output
        path: PathBuf,
        /// The problem that they belong to [default: from the folders' names]
        #[arg(long, value_name = "ID")]
        problem: Option<String>,
    },
    /// Generate inputs from each statement, and outputs from its reference solutions
    #[command(after_help = "Example:\n  contestbench tests build --since 2025-01-01")]
    Build {
        /// Only this problem; may be repeated
        #[arg(long, value_name = "ID", value_delimiter = ',', conflicts_with_all = ["since", "until", "platform", "difficulty"])]
        problem: Vec<ProblemId>,
        /// Build again although nothing has changed
        #[arg(long)]
        force: bool,
        /// Only the Kth of N parts, split by problem; `merge` takes the parts into one store
        #[arg(long, value_name = "K/N", conflicts_with_all = ["problem", "Modelling"])]
        shard: Option<Shard>,
        /// The part's folder [default: parts/K-of-N in the home]
        #[arg(long, value_name = "DIR", requires = "shard", conflicts_with_all = ["problem", "Modelling"])]
        out: Option<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        selection: flags::Problems,
        #[command(flatten)]
        judging: flags::Judging,
        #[command(flatten)]
        references: flags::References,
        #[command(flatten)]
        modelling: Box<Modelling>,
    },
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

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        let catalog = || Catalog::open(home);
        match self {
            Self::Build {
                problem,
                force,
                shard,
                out,
                json,
                selection,
                judging,
                references,
                modelling,
            } => {
                let model = modelling.client(false)?;
                let (selection, judge) = (
                    selection.selection()?,
                    Judge::ready_for(
                        references.apply(judging.settings(home, &[]))?,
                        Language::DEFAULT,
                    )?,
                );
                let (catalog, scope) = (
                    catalog()?,
                    Scope {
                        selection,
                        ids: problem,
                        shard,
                        force,
                    },
                );
                let built =
                    testgen::build(&catalog, &judge, &scope, assistant(&model), &show_progress)?;
                summary::warn_of_missing_headers(&built.missing_headers);
                if let Some(shard) = shard {
                    let (out, interpreter) = (
                        out.unwrap_or_else(|| home.part(shard.part, shard.of)),
                        judge.runtime_name(Language::DEFAULT)?.to_owned(),
                    );
                    part::write(
                        &catalog,
                        shard,
                        part::Settings {
                            selection: scope.selection,
                            limits: judge.settings().limits,
                            interpreter,
                            include_folders: judge.include_digests()?,
                        },
                        &out,
                    )?;
                    info!("wrote the part {}", out.display());
                }
                if json {
                    output::json(&built)
                } else {
                    print_built(&built)
                }?;
                Ok(Done::with_failures(built.failures.len()))
            }
            Self::Audit {
                file,
                json,
                judging,
                caching,
            } => {
                let judge = Judge::new(caching.apply(judging.settings(home, &[&file])))?;
                print_audit(&audit::audit(home, &judge, &file, &show_progress)?, json)
            }
            Self::Specs { json, selection } => print_survey(
                &survey::survey(&catalog()?, &selection.selection()?, &show_progress)?,
                json,
            ),
            Self::Add { path, problem } => solutions::print(
                &official::add(&catalog()?, &path, problem.as_deref())?,
                "test",
            ),
        }
    }
}

fn print_survey(survey: &Survey, json: bool) -> Result<Done> {
    if json {
        return output::json(survey).map(|()| Done::Fully);
    }
    for (id, cause) in survey
        .lacking
        .iter()
        .flat_map(|(id, causes)| causes.iter().map(move |cause| (id, cause)))
    {
        say!("{id}: {cause}");
    }
    let percent =
        |part: usize, whole: usize| format!("{:.1}", 100.0 * part as f64 / whole.max(1) as f64);
    let row = |(platform, share): (_, &Share)| {
        vec![
            format!("{platform}"),
            share.statements.to_string(),
            share.full.to_string(),
            percent(share.full, share.statements),
            share.gradable.to_string(),
            share.gradable_full.to_string(),
            percent(share.gradable_full, share.gradable),
        ]
    };
    output::table(
        &[
            "platform",
            "statements",
            "full",
            "percent",
            "gradable",
            "full",
            "percent",
        ],
        &survey.platforms.iter().map(row).collect::<Vec<_>>(),
    )?;
    Ok(Done::Fully)
}

pub fn print_built(built: &Built) -> Result<()> {
    let time = built
        .median_seconds
        .map(|seconds| format!(" (median {seconds:.1} s each)"))
        .unwrap_or_default();
    let lacking: String = built
        .lacking
        .iter()
        .map(|(what, count)| format!(", {count} with no {what}"))
        .collect();
    let confirmed = match built.confirmed {
        0 => String::new(),
        count => format!(", {count} confirmed and kept"),
    };
    say!(
        "generated {} for {}{time}, {} unchanged{confirmed}{lacking}",
        counted(built.tests, "test"),
        counted(built.problems, "problem"),
        built.unchanged
    );
    Ok(())
}

fn print_audit(audit: &Audit, json: bool) -> Result<Done> {
    let ids = |findings: &[audit::Finding]| {
        findings
            .iter()
            .map(|finding| format!("{} #{}", finding.id, finding.sample))
            .collect::<Vec<_>>()
    };
    if !audit.ungraded.is_empty() {
        warn!(
            "{} could not be judged: {}",
            counted(audit.ungraded.len(), "program"),
            some_of(&ids(&audit.ungraded))
        );
    }
    if json {
        output::json(audit)?;
    } else {
        say!(
            "caught {} of {}; missed: {}",
            audit.wrong_caught,
            counted(audit.wrong, "wrong program"),
            some_of(&ids(&audit.missed))
        );
        say!(
            "rejected {} of {}: {}",
            audit.right_rejected,
            counted(audit.right, "right program"),
            some_of(&ids(&audit.rejected))
        );
    }
    Ok(Done::with_failures(audit.ungraded.len()))
}

pub fn assistant(model: &Option<(Client, Sampling)>) -> Option<Assistant<'_>> {
    model.as_ref().map(|(client, sampling)| Assistant {
        client,
        model: &sampling.model,
    })
}
