//! What a reference reports of one run, when it is made to count its steps.
//!
//! A *site* is a branch, a loop or a comparison, and a *step* is one entry into a branch or a loop's body. The report is
//! the last line of standard error: `SITE:COUNT:OUTCOMES` for each site that was reached, then `reached=MUTANTS` and
//! `steps=STEPS`, all in hexadecimal. A run that takes too many steps reports and ends at once. None of this depends on
//! the host's speed.

use super::{Function, ToolchainDescriptor};

/// How a language's references are made to report.
pub struct Tracing {
    /// The program that runs the source and reports.
    pub source: fn(source: &str, function: Option<&Function>) -> String,
    /// Set if that needs a toolchain of its own.
    pub toolchain: Option<ToolchainDescriptor>,
    /// A run ends after this many steps. The tracer's own source has the same number.
    pub most_steps: u64,
    /// About how many nanoseconds a step takes while it is traced.
    pub step_ns: u64,
}

impl Tracing {
    /// Each tracer holds this text. With another last digit, it halves its most steps so many times.
    pub const HALVINGS_MARKER: &[u8] = b"contestbench halvings 0";
}

#[derive(Default)]
pub struct Trace {
    pub sites: Vec<Site>,
    /// One bit for each mutant that might answer otherwise.
    pub reached_mutants: u32,
    pub steps: u64,
}

pub struct Site {
    pub number: u32,
    pub count: u32,
    /// One bit for each way in which a comparison came out: less, just less, equal, just greater and greater, and whether
    /// both sides were beyond 32 bits or negative.
    pub outcomes: u32,
}

impl Trace {
    /// `None` if the text has no report. Of a report whose start is cut off, the rest is read.
    pub fn read(stderr: &str) -> Option<Self> {
        let line = stderr.lines().rfind(|line| line.contains(" steps="))?;
        let number = |text: &str| u32::from_str_radix(text, 16).ok();
        let mut words = line.rsplit(' ');
        let steps = number(words.next()?.strip_prefix("steps=")?)?.into();
        let reached_mutants = number(words.next()?.strip_prefix("reached=")?)?;
        let site_of = |word: &str| {
            let mut parts = word.split(':').map(number);
            Some(Site {
                number: parts.next()??,
                count: parts.next()??,
                outcomes: parts.next()??,
            })
        };
        Some(Self {
            sites: words.map_while(site_of).collect(),
            reached_mutants,
            steps,
        })
    }
}
