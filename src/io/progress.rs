//! Progress and log lines on stderr: bars on a terminal, plain lines otherwise.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// How often a long step reports when stderr is a file.
const LOG_EVERY: Duration = Duration::from_secs(30);

static QUIET: AtomicBool = AtomicBool::new(false);

/// When quiet, only warnings and errors are printed.
pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
    if quiet {
        BARS.set_draw_target(ProgressDrawTarget::hidden());
    }
}

pub fn note(message: impl Display) {
    if !QUIET.load(Ordering::Relaxed) {
        print(message);
    }
}

fn print(message: impl Display) {
    // A closed stderr is no reason to stop the work.
    BARS.suspend(|| drop(writeln!(std::io::stderr(), "{message}")));
}

pub fn warn(message: impl Display) {
    print(format_args!("warning: {message}"));
}

pub fn error(message: impl Display) {
    print(format_args!("error: {message}"));
}

pub struct Progress {
    label: String,
    bar: ProgressBar,
    logged: Mutex<Instant>,
}

impl Progress {
    /// `total` is `None` for a stream of unknown length.
    pub fn new(label: impl Display, total: Option<usize>) -> Self {
        let (bar, template) = match total {
            Some(total) => (
                ProgressBar::new(total as u64),
                "{prefix:<12} [{bar:30}] {pos}/{len}, {eta} left",
            ),
            None => (ProgressBar::no_length(), "{prefix:<12} {spinner} {pos}"),
        };
        let style = ProgressStyle::with_template(template)
            .expect("a valid template")
            .progress_chars("=> ");
        let bar = BARS.add(bar.with_style(style).with_prefix(label.to_string()));
        Self {
            label: label.to_string(),
            bar,
            logged: Mutex::new(Instant::now()),
        }
    }

    pub fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
        if let Ok(mut logged) = self.logged.try_lock()
            && logged.elapsed() >= LOG_EVERY
            && !std::io::stderr().is_terminal()
        {
            *logged = Instant::now();
            let total = self
                .bar
                .length()
                .map(|total| format!(" of {total}"))
                .unwrap_or_default();
            note(format_args!(
                "{}: {}{total}",
                self.label,
                self.bar.position()
            ));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
