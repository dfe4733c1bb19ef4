//! Flags that several commands share. A command takes only the groups that can apply to it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use chrono::NaiveDate;

use crate::config::Home;
use crate::io::input::parse_day;
use crate::judge::{GivenLimits, Settings};
use crate::problem::{Difficulty, Platform, Scenario, Selection};
use crate::sandbox::{Isolation, Limits};
use crate::text::UsageError;

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct Window {
    /// The first day, in UTC
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    since: Option<NaiveDate>,
    /// The last day, in UTC
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    until: Option<NaiveDate>,
    /// Only this platform; may be repeated
    #[arg(long, value_name = "P", value_delimiter = ',', ignore_case = true)]
    platform: Vec<Platform>,
}

#[derive(clap::Args)]
pub struct Problems {
    #[command(flatten)]
    window: Window,
    /// Only this difficulty; may be repeated
    #[arg(long, value_name = "D", value_delimiter = ',', ignore_case = true)]
    difficulty: Vec<Difficulty>,
    /// Only this contest, such as abc321 or 2051; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    contest: Vec<String>,
}

#[derive(clap::Args)]
pub struct Graded {
    #[command(flatten)]
    problems: Problems,
    /// Also take problems that have no hidden tests, or weak ones
    #[arg(long)]
    include_examples_only: bool,
    /// Also take problems whose generated tests are graded as weak
    #[arg(long, conflicts_with = "exclude_weak_tests")]
    include_weak_tests: bool,
    /// Leave out problems whose tests rest on model-written references alone
    #[arg(long)]
    exclude_model_tests: bool,
    /// Leave out problems whose generated tests are graded as weak, even with --include-examples-only
    #[arg(long, visible_alias = "exclude-weak")]
    exclude_weak_tests: bool,
}

/// In order and without repeats, so that the order of the flags does not change a run's identity.
fn distinct<T: Ord + Clone>(values: &[T]) -> Vec<T> {
    let mut values = values.to_vec();
    values.sort();
    values.dedup();
    values
}

impl Window {
    pub fn selection(&self) -> Result<Selection> {
        if let (Some(since), Some(until)) = (self.since, self.until)
            && since > until
        {
            bail!(UsageError(format!(
                "--since {since} is after --until {until}"
            )));
        }
        Ok(Selection {
            since: self.since,
            until: self.until,
            platforms: distinct(&self.platform),
            ..Selection::default()
        })
    }
}

impl Problems {
    pub fn selection(&self) -> Result<Selection> {
        let contests = Vec::from_iter(self.contest.iter().map(|id| id.trim().to_lowercase()));
        Ok(Selection {
            difficulties: distinct(&self.difficulty),
            contests: distinct(&contests),
            ..self.window.selection()?
        })
    }
}

impl Graded {
    pub fn selection(&self, scenario: Scenario) -> Result<Selection> {
        // Derived items are all taken anyway, so only the flags that would narrow them are refused.
        let narrowing = [
            ("--exclude-model-tests", self.exclude_model_tests),
            ("--exclude-weak-tests", self.exclude_weak_tests),
        ];
        for (flag, is_given) in narrowing {
            if is_given && !scenario.asks_for_programs() {
                bail!(UsageError(format!(
                    "{flag} cannot apply to {scenario}, which uses no hidden tests"
                )));
            }
        }
        let takes_weak =
            self.include_weak_tests || self.include_examples_only || !scenario.asks_for_programs();
        Ok(Selection {
            include_examples_only: self.include_examples_only,
            exclude_model_tests: self.exclude_model_tests,
            exclude_weak_tests: self.exclude_weak_tests || !takes_weak,
            ..self.problems.selection()?
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Judge")]
pub struct JudgeHost {
    /// The Python interpreter: CPython 3.8 or later, or PyPy [default: that of the environment which contestbench is
    /// installed in, or else python3]
    #[arg(
        long,
        env = "CONTESTBENCH_PYTHON",
        default_value_os_t = default_python(),
        hide_default_value = true,
        value_name = "PATH"
    )]
    python: PathBuf,
    /// The C++ compiler
    #[arg(
        long,
        env = "CONTESTBENCH_CXX",
        default_value = "g++",
        value_name = "PATH"
    )]
    cxx: PathBuf,
    /// A folder of C++ headers, such as the AtCoder Library; may be repeated, or list several with colons
    #[arg(
        long,
        visible_alias = "include",
        env = "CONTESTBENCH_CXX_INCLUDE",
        value_name = "DIR",
        value_delimiter = ':'
    )]
    cxx_include: Vec<PathBuf>,
    /// The `java` of a JDK
    #[arg(
        long,
        env = "CONTESTBENCH_JAVA",
        default_value = "java",
        value_name = "PATH"
    )]
    java: PathBuf,
    /// The Rust compiler
    #[arg(
        long,
        env = "CONTESTBENCH_RUSTC",
        default_value = "rustc",
        value_name = "PATH"
    )]
    rustc: PathBuf,
    /// The `go` command
    #[arg(
        long,
        env = "CONTESTBENCH_GO",
        default_value = "go",
        value_name = "PATH"
    )]
    go: PathBuf,
    /// Node.js, for JavaScript
    #[arg(
        long,
        env = "CONTESTBENCH_NODE",
        default_value = "node",
        value_name = "PATH"
    )]
    node: PathBuf,
    /// Programs that run at once [default: what the cores and free memory allow]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Use this sandbox or fail [default: the strongest that works]
    #[arg(long, value_name = "KIND")]
    sandbox: Option<Isolation>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Judge")]
pub struct Judging {
    #[command(flatten)]
    host: JudgeHost,
    /// CPU time for each test [default: each problem's own, or else 6]
    #[arg(long, value_name = "SECONDS", value_parser = millis)]
    time_limit: Option<u64>,
    /// Time that a test may spend asleep or blocked [default: the time limit]
    #[arg(long, value_name = "SECONDS", value_parser = millis)]
    wall_limit: Option<u64>,
    /// Peak memory for each test
    #[arg(long, default_value_t = Limits::default().memory_mb, value_name = "MIB", value_parser = clap::value_parser!(u64).range(Limits::MEMORY_MB))]
    memory_limit: u64,
    /// Output for each test
    #[arg(long, default_value_t = Limits::default().output_mb, value_name = "MIB", value_parser = clap::value_parser!(u64).range(Limits::OUTPUT_MB))]
    output_limit: u64,
}

/// Reads a number of seconds as milliseconds.
pub fn millis(text: &str) -> Result<u64> {
    let seconds: f64 = text.parse()?;
    anyhow::ensure!(
        (0.01..=3600.0).contains(&seconds),
        "it must be from 0.01 to 3600"
    );
    Ok((seconds * 1000.0).round() as u64)
}

impl Judging {
    /// Like [`JudgeHost::settings`], with the limits.
    pub fn settings(&self, home: &Home, secrets: &[&Path]) -> Settings {
        let cpu_ms = self.time_limit.unwrap_or(Limits::default().cpu_ms);
        let limits = Limits {
            cpu_ms,
            wall_ms: self.wall_limit.unwrap_or(cpu_ms),
            memory_mb: self.memory_limit,
            output_mb: self.output_limit,
        };
        Settings {
            limits,
            given: GivenLimits {
                cpu: self.time_limit.is_some(),
                wall: self.wall_limit.is_some(),
            },
            ..self.host.settings(home, secrets)
        }
    }
}

impl JudgeHost {
    /// No program will see the home, the user's own folder, or any of `secrets`.
    pub fn settings(&self, home: &Home, secrets: &[&Path]) -> Settings {
        let mut settings = Settings::for_home(home);
        let commands = [
            ("python", &self.python),
            ("cxx", &self.cxx),
            ("java", &self.java),
            ("rustc", &self.rustc),
            ("go", &self.go),
            ("node", &self.node),
        ];
        for (setting, command) in commands {
            settings.tools.commands.insert(setting, command.clone());
        }
        settings.tools.include_folders = self.cxx_include.clone();
        settings.jobs = self.jobs.map(usize::from);
        settings.isolation = self.sandbox;
        settings
            .secrets
            .extend(secrets.iter().map(|path| path.to_path_buf()));
        settings
    }
}

/// For the commands that search for inputs.
#[derive(clap::Args)]
pub struct Effort {
    /// Search this many times as long as usual, from 1 to 100
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100))]
    pub effort: Option<u32>,
}

/// For the commands that run reference solutions.
#[derive(clap::Args)]
#[command(next_help_heading = "Judge")]
pub struct References {
    /// The PyPy for reference solutions that fail or are too slow under --python [default: pypy3, if it is installed]
    #[arg(long, env = "CONTESTBENCH_PYPY", value_name = "PATH")]
    pypy: Option<PathBuf>,
    /// Run no reference solution under PyPy
    #[arg(long)]
    no_pypy: bool,
}

impl References {
    pub fn apply(&self, mut settings: Settings) -> Result<Settings> {
        settings.tools.allow_faster = !self.no_pypy;
        if let Some(named) = &self.pypy
            && !self.no_pypy
        {
            let found = which::which(named)
                .ok()
                .with_context(|| format!("there is no PyPy {}", named.display()))?;
            settings.tools.commands.insert("pypy", found);
        }
        Ok(settings)
    }
}

#[derive(clap::Args)]
pub struct Caching {
    /// Neither read nor write the cache of verdicts
    #[arg(long)]
    no_cache: bool,
}

impl Caching {
    pub fn apply(&self, settings: Settings) -> Settings {
        Settings {
            cache_verdicts: !self.no_cache,
            ..settings
        }
    }
}

/// The wheel brings the packages that programs import into its own environment, which need not be activated.
fn default_python() -> PathBuf {
    let binary = std::env::current_exe().unwrap_or_default();
    let python = binary.with_file_name("python3");
    let environment = binary.ancestors().nth(2).unwrap_or(&binary);
    let is_in_environment = ["pyvenv.cfg", "conda-meta"]
        .iter()
        .any(|sign| environment.join(sign).exists());
    if is_in_environment && python.exists() {
        python
    } else {
        "python3".into()
    }
}
