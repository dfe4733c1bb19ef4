//! How a finished run is shown.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use tracing::warn;

use super::Done;
use super::output::{self, say};
use crate::judge::Verdict;
use crate::run::Summary;
use crate::text::{counted, some_of};

/// More than one reply in this many that is cut off, or holds no answer, points to the set-up and not the model.
const SUSPICIOUS: usize = 20;

pub fn print(summary: &Summary, out: &Path, json: bool) -> Result<Done> {
    let totals = &summary.totals;
    let count = |verdict| totals.verdicts.get(&verdict).copied().unwrap_or(0);
    for (package, count) in &totals.missing_packages {
        warn!(
            "{} failed because {} has no package {package}",
            counted(*count, "program"),
            summary.conditions.interpreter
        );
    }
    warn_of_missing_headers(&totals.missing_headers);
    if totals.cut_off * SUSPICIOUS > totals.samples {
        warn!(
            "{} of {} replies were cut off, which lowers the score; raise --max-tokens or the server's limit",
            totals.cut_off, totals.samples
        );
    }
    if count(Verdict::NoAnswer) * SUSPICIOUS > totals.samples {
        warn!(
            "{} of {} samples hold no code or answer; look at the replies before you trust the score",
            count(Verdict::NoAnswer),
            totals.samples
        );
    }
    if count(Verdict::Fault) > 0 {
        warn!(
            "{} not scored, and tried again by the same command: {}",
            counted(count(Verdict::Fault), "fault"),
            some_of(&totals.faults)
        );
    }
    if json {
        output::json(summary)
    } else {
        print_text(summary, out)
    }?;
    anyhow::ensure!(
        totals.pass_at_1.is_some() || totals.samples == 0,
        "no sample could be judged"
    );
    Ok(Done::with_failures(count(Verdict::Fault)))
}

/// `missing` has the number of programs that failed for each header.
pub fn warn_of_missing_headers(missing: &BTreeMap<String, usize>) {
    if missing.is_empty() {
        return;
    }
    let mut headers: Vec<&String> = missing.keys().collect();
    headers.sort_by_key(|header| std::cmp::Reverse(missing[*header]));
    warn!(
        "{} failed for a missing header: {}. Name its folder with --cxx-include; `doctor` says how to get the AtCoder Library",
        counted(missing.values().sum(), "program"),
        some_of(&headers)
    );
}

fn print_text(
    Summary {
        identity,
        conditions,
        totals,
        not_graded: left,
        ..
    }: &Summary,
    out: &Path,
) -> Result<()> {
    let noun = if identity.scenario.asks_for_programs() {
        "problem"
    } else {
        "item"
    };
    say!(
        "{}, {} on {}",
        identity.model,
        identity.scenario,
        conditions.release
    );
    let repaired = totals
        .repair_rate
        .map(|rate| format!("; repair rate {rate:.1}"))
        .unwrap_or_default();
    say!(
        "pass@1 {} over {}{repaired}",
        output::or_dash(totals.pass_at_1.map(|score| format!("{score:.1}"))),
        counted(totals.items, noun)
    );
    say!(
        "{}: {}",
        counted(totals.samples, "sample"),
        output::counts(&totals.verdicts)
    );
    if identity.asking.is_some() {
        say!(
            "{} cut off; {} input and {} output tokens",
            totals.cut_off,
            totals.tokens.input,
            totals.tokens.output
        );
    }
    if totals.weak_tests > 0 {
        say!(
            "{} with weak tests (see --exclude-weak-tests)",
            counted(totals.weak_tests, noun)
        );
    }
    if totals.model_tests > 0 {
        say!(
            "{} with tests from model-written references alone (see --exclude-model-tests)",
            counted(totals.model_tests, noun)
        );
    }
    for (ids, noun, what) in [
        (
            &left.answers_without_problem,
            "answer",
            "had no problem in the release",
        ),
        (
            &left.answers_outside_selection,
            "answer",
            "had a problem that is not selected",
        ),
        (&left.problems_without_answer, noun, "had no answer"),
        (
            &left.examples_only,
            noun,
            "with no hidden tests left out (see --include-examples-only)",
        ),
        (
            &left.other_language,
            "function problem",
            "left out, because C++ needs types that the signature does not give",
        ),
    ] {
        if !ids.is_empty() {
            say!("{} {what}: {}", counted(ids.len(), noun), some_of(ids));
        }
    }
    if let Some(count) = totals.verdicts_differing {
        say!("{count} of the verdicts differ from the file's own; differences.jsonl lists them");
    }
    say!("run: {}", out.display());
    Ok(())
}
