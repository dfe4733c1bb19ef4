//! The command line: one file for each command, with flags in, one library call, and output out.

mod collect;
mod compare;
mod completions;
mod contamination;
mod derive;
mod doctor;
mod eval;
mod flags;
mod harden;
mod import;
mod judge;
mod merge;
mod model;
mod output;
mod parse;
mod refresh;
mod release;
mod report;
mod results;
mod run;
mod score;
mod serve;
mod show;
mod signals;
mod slurm;
mod solutions;
mod spec;
mod status;
mod summary;
mod terminal;
mod tests;
mod values;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use tracing::Level;

use crate::config::Home;

use crate::text::{Setting, UsageError};

/// Keeps a contamination-free coding benchmark alive: collects dated contest problems, freezes releases, and
/// grades language models on them.
#[derive(Parser)]
#[command(name = "contestbench", version, max_term_width = 120, after_help = EXAMPLES)]
struct Cli {
    /// The folder that holds the store, releases and runs [default: ./datasets]
    #[arg(
        long,
        global = true,
        env = "CONTESTBENCH_HOME",
        value_name = "DIR",
        help_heading = "Global options"
    )]
    home: Option<PathBuf>,
    /// Also log each request, each jail and each problem as it is taken up
    #[arg(short, long, global = true, help_heading = "Global options")]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  contestbench refresh --sample
  contestbench refresh --platform atcoder --since 2025-01-01
  contestbench eval --release latest --model openai/gpt-6.1-sol --since 2025-01-01
  contestbench score datasets/runs --by difficulty

Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some items failed.";

#[derive(Subcommand)]
enum Command {
    /// Collect, build tests, derive items, and make a release if anything changed
    Refresh(Box<refresh::Args>),
    /// Fetch and normalise problems
    Collect(collect::Args),
    /// Normalise one saved page or reply, with no store
    Parse(parse::Args),
    /// Read LiveCodeBench dataset files into the store
    Import(import::Args),
    /// Add, follow, list and remove reference solutions
    #[command(subcommand)]
    Solutions(solutions::Command),
    /// Build, attach and measure hidden tests
    #[command(subcommand)]
    Tests(tests::Command),
    /// Show a problem's input specification, sample inputs from it, and check one against it
    #[command(subcommand)]
    Spec(spec::Command),
    /// Derive execution and output-prediction items
    Derive(derive::Args),
    /// Create, list, verify, compare and export releases
    #[command(subcommand)]
    Release(release::Command),
    /// Ask a model or read its answers, and grade them against a release
    Eval(Box<eval::Args>),
    /// Grade one source file on one problem
    Judge(Box<judge::Args>),
    /// Join the parts of a run, or of a build of tests
    Merge(merge::Args),
    /// Show, verify, bundle and export runs
    #[command(subcommand)]
    Run(run::Command),
    /// Scores over a window of dates, with intervals
    Score(score::Args),
    /// The paired difference between two results
    Compare(compare::Args),
    /// Test each model and platform for a drop over time
    Contamination(contamination::Args),
    /// Write the leaderboard as one HTML file
    Report(report::Args),
    /// What the store holds and lacks
    Status(status::Args),
    /// One problem of the store
    Show(show::Args),
    /// Run the judge as an HTTP service
    Serve(Box<serve::Args>),
    /// Whether this host can judge
    Doctor(doctor::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// How a command that did not fail ended.
#[derive(Clone, Copy, PartialEq)]
enum Done {
    Fully,
    /// Some items failed, and have been named.
    Partly,
    /// The program that was graded is not accepted.
    Rejected,
}

impl Done {
    fn with_failures(count: usize) -> Self {
        if count == 0 {
            Self::Fully
        } else {
            Self::Partly
        }
    }
}

/// Runs the command line on the process's arguments, and gives its exit status.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // An error may quote an argument, and a script may have taken that from anywhere.
        Err(error) if error.context().next().is_some() => {
            terminal::print_line(error.to_string().trim_end());
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    terminal::start_logging(cli.log_level());
    Setting::spell_with(flag_of_setting);
    match run(cli) {
        Ok(Done::Fully) => ExitCode::SUCCESS,
        Ok(Done::Rejected) => ExitCode::FAILURE,
        Ok(Done::Partly) => ExitCode::from(3),
        Err(error) if error.is::<output::Closed>() => ExitCode::SUCCESS,
        Err(error) => {
            terminal::print_line(&format!("error: {error:#}"));
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}

/// The library's messages name a setting, such as `base_url`, and each setting has a flag of the same name.
fn flag_of_setting(setting: &str) -> String {
    format!("--{}", setting.replace('_', "-"))
}

/// The long name of every flag of every command, without its dashes.
#[cfg(test)]
pub fn flag_names() -> std::collections::BTreeSet<String> {
    let mut names = std::collections::BTreeSet::new();
    let mut commands = vec![<Cli as clap::CommandFactory>::command()];
    while let Some(command) = commands.pop() {
        names.extend(
            command
                .get_arguments()
                .filter_map(|flag| flag.get_long())
                .map(str::to_owned),
        );
        commands.extend(command.get_subcommands().cloned());
    }
    names
}

impl Cli {
    fn log_level(&self) -> Level {
        match &self.command {
            _ if self.verbose => Level::DEBUG,
            Command::Refresh(args) if args.quiet => Level::WARN,
            _ => Level::INFO,
        }
    }

    fn home(&self) -> Home {
        match (&self.home, &self.command) {
            (Some(folder), _) => Home::at(folder),
            (None, Command::Refresh(args)) if args.sample => Home::at(Home::DEFAULT_FOR_SAMPLE),
            (None, _) => Home::at(Home::DEFAULT),
        }
    }
}

fn run(cli: Cli) -> Result<Done> {
    signals::start_watching()?;
    let home = &cli.home();
    match cli.command {
        Command::Refresh(args) => args.run(home),
        Command::Collect(args) => args.run(home),
        Command::Parse(args) => args.run(),
        Command::Import(args) => args.run(home),
        Command::Solutions(command) => command.run(home),
        Command::Tests(command) => command.run(home),
        Command::Spec(command) => command.run(home),
        Command::Derive(args) => args.run(home),
        Command::Release(command) => command.run(home),
        Command::Eval(args) => args.run(home),
        Command::Judge(args) => args.run(home),
        Command::Merge(args) => args.run(home),
        Command::Run(command) => command.run(home),
        Command::Completions(args) => args.run(),
        Command::Score(args) => args.run(home),
        Command::Compare(args) => args.run(home),
        Command::Contamination(args) => args.run(home),
        Command::Report(args) => args.run(home),
        Command::Status(args) => args.run(home),
        Command::Show(args) => args.run(home),
        Command::Serve(args) => args.run(home),
        Command::Doctor(args) => args.run(home),
    }
}
