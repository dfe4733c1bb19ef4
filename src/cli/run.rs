//! `run`: shows, verifies, bundles and exports a finished run.

mod show;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use tracing::info;

use super::output::{self, say};
use super::terminal::show_progress;
use super::{Done, flags};
use crate::config::Home;
use crate::run::{self, ExportRequest, FaultCounting, Verification, VerifyRequest};
use crate::score;
use crate::text::{UsageError, counted};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List a run's failures by kind, or print one item's prompt, replies and failing tests
    #[command(
        after_help = "Examples:\n  contestbench run show my-run\n  contestbench run show my-run abc390_d --sample 3"
    )]
    Show(show::Args),
    /// Extract and grade a run's replies again, and exit 1 if any verdict differs
    #[command(
        after_help = "Example:\n  contestbench run verify submitted.tar.zst --release v3 --out accepted/their-model"
    )]
    Verify {
        /// The run's folder, or its bundle
        #[arg(value_name = "RUN")]
        run: PathBuf,
        /// Where its release is now [default: by the name or the path in the run]
        #[arg(long, value_name = "R")]
        release: Option<String>,
        /// If it is verified, copy it into this new folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        host: flags::JudgeHost,
    },
    /// Pack a run into one compressed file, for someone else to verify
    #[command(after_help = "Example:\n  contestbench run bundle my-run --out my-model.tar.zst")]
    Bundle {
        /// The run's folder
        #[arg(value_name = "DIR")]
        run: PathBuf,
        /// The file to write, whose name ends in .tar.zst or .tar.gz
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Keep the hidden tests that programs fail on, and not only their numbers
        #[arg(long)]
        with_hidden_tests: bool,
    },
    /// Write a run as LiveCodeBench's *_eval_all.json
    #[command(
        after_help = "Example:\n  contestbench run export my-run --out my-model_eval_all.json"
    )]
    Export {
        /// The run's folder
        #[arg(value_name = "DIR")]
        run: PathBuf,
        /// Where its release is now [default: by the name or the path in the run]
        #[arg(long, value_name = "R")]
        release: Option<String>,
        /// The file to write, which is compressed if its name ends in .gz or .zst
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// How to count the run's faults, which the format has no word for [default: refuse a run that has any]
        #[arg(long, value_name = "HOW", ignore_case = true)]
        faults: Option<FaultCounting>,
        /// Keep the hidden tests that programs fail on, and not only their numbers
        #[arg(long)]
        with_hidden_tests: bool,
    },
}

impl Command {
    pub fn run(self, home: &Home) -> Result<Done> {
        match self {
            Self::Show(args) => args.run(home)?,
            Self::Verify {
                run,
                release,
                out,
                json,
                host,
            } => {
                let request = VerifyRequest {
                    run: &run,
                    release: release.as_deref(),
                    out: out.as_deref(),
                    judging: host.settings(home, &[]),
                };
                print_verification(&run::verify(home, &request, &show_progress)?, json)?;
            }
            Self::Bundle {
                run,
                out,
                with_hidden_tests,
            } => {
                let name = out.to_string_lossy();
                ensure!(
                    name.ends_with(".tar.zst") || name.ends_with(".tar.gz"),
                    UsageError("the name after --out must end in .tar.zst or .tar.gz".to_owned())
                );
                run::write_bundle(home, &run, &out, with_hidden_tests)?;
                info!("wrote {name}");
            }
            Self::Export {
                run,
                release,
                out,
                faults,
                with_hidden_tests,
            } => {
                let request = ExportRequest {
                    run: &run,
                    release: release.as_deref(),
                    faults,
                    with_hidden_tests,
                    out: &out,
                };
                let rows = run::export(home, &request)?;
                info!("wrote {} to {}", counted(rows, "row"), out.display());
                if !score::is_published_file(&out) {
                    info!("in a folder, `score` finds only files that are named *_eval_all.json");
                }
            }
        }
        Ok(Done::Fully)
    }
}

/// Fails if the run is not verified.
fn print_verification(verification: &Verification, json: bool) -> Result<()> {
    let Verification {
        model,
        verified,
        samples,
        differences,
        objections,
    } = verification;
    if json {
        output::json(verification)?;
    } else if *verified {
        output::text(&format!(
            "{model} is verified: the same verdicts for {}",
            counted(*samples, "sample")
        ))?;
    } else {
        for difference in differences {
            say!(
                "{} sample {}: the run says {}, and it is {} here",
                difference.id,
                difference.sample,
                difference.recorded,
                difference.found
            );
        }
        for objection in objections {
            output::text(objection)?;
        }
    }
    if !verified {
        bail!(
            "the run is not verified: {} and {}",
            counted(differences.len(), "differing verdict"),
            counted(objections.len(), "other objection")
        );
    }
    Ok(())
}
