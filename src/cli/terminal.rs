//! Everything that goes to standard error: the library's log, and its progress.
//!
//! The library logs through `tracing` and reports progress to an observer. [`start_logging`] and [`show_progress`] are
//! the two receivers. A terminal gets progress bars, and a file gets a plain line now and then.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::io::{IsTerminal, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber, info};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use super::output::harmless;
use crate::io::progress::Progress;
use crate::text::{excerpt, some_of};

/// How often a long step logs its count when standard error is a file.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// A message may quote any part of a user's file, and is cut to this many characters.
const LONGEST_MESSAGE: usize = 4000;

static DISPLAY: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// The steps that are under way, by name.
static STEPS: Mutex<BTreeMap<String, ShownStep>> = Mutex::new(BTreeMap::new());

struct ShownStep {
    bar: ProgressBar,
    last_logged: Instant,
}

/// Prints this crate's log from now on, down to `level`. If that leaves out notes, progress bars are hidden too.
pub fn start_logging(level: Level) {
    if level < Level::INFO {
        DISPLAY.set_draw_target(ProgressDrawTarget::hidden());
    }
    // The logs of the HTTP libraries are left out, because they may quote a key or a cookie.
    let only_this_crate = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let subscriber = tracing_subscriber::registry()
        .with(only_this_crate)
        .with(LogPrinter);
    // A program that embeds the command line may have its own subscriber, which then gets the log.
    drop(tracing::subscriber::set_global_default(subscriber));
}

/// Prints one line above the progress bars. A closed standard error is no reason to stop the work.
pub fn print_line(line: &str) {
    let line = harmless(&excerpt(line, LONGEST_MESSAGE));
    DISPLAY.suspend(|| drop(writeln!(std::io::stderr(), "{line}")));
}

struct LogPrinter;

impl<S: Subscriber> Layer<S> for LogPrinter {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let prefix = match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            Level::INFO => "",
            _ => "debug: ",
        };
        // The library's events have one field, which is their message.
        event.record(&mut |_: &Field, message: &dyn Debug| {
            print_line(&format!("{prefix}{message:?}"));
        });
    }
}

/// The observer that every command passes to the library.
pub fn show_progress(progress: Progress<'_>) {
    let mut steps = STEPS.lock();
    if progress.is_finished {
        if let Some(step) = steps.remove(progress.step) {
            step.bar.finish_and_clear();
        }
        return;
    }

    let step = steps
        .entry(progress.step.to_owned())
        .or_insert_with(|| ShownStep {
            bar: new_bar(progress),
            last_logged: Instant::now(),
        });
    let current = match progress.current {
        [] => String::new(),
        items => harmless(&format!(" ({})", some_of(items))).to_string(),
    };
    step.bar.set_message(current.clone());
    step.bar.set_position(progress.done as u64);
    if step.last_logged.elapsed() >= LOG_INTERVAL && !std::io::stderr().is_terminal() {
        step.last_logged = Instant::now();
        match progress.total {
            Some(total) => info!("{}: {} of {total}{current}", progress.step, progress.done),
            None => info!("{}: {}", progress.step, progress.done),
        }
    }
}

fn new_bar(progress: Progress<'_>) -> ProgressBar {
    let (bar, template) = match progress.total {
        Some(total) => (
            ProgressBar::new(total as u64),
            "{prefix:<12} [{bar:30}] {pos}/{len}, {eta} left{wide_msg}",
        ),
        None => (ProgressBar::no_length(), "{prefix:<12} {spinner} {pos}"),
    };
    let style = ProgressStyle::with_template(template)
        .expect("a valid template")
        .progress_chars("=> ");
    DISPLAY.add(bar.with_style(style).with_prefix(progress.step.to_owned()))
}
