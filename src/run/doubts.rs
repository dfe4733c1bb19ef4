//! Looks through a run's results for signs that the set-up, and not the model, decided the score.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::GradedSample;
use super::summary::Summary;
use crate::judge::Verdict;
use crate::language::Language;
use crate::scenario::NOT_A_LITERAL;
use crate::text::{Setting, counted, excerpt, regex, some_of};

/// A model seldom causes one of these signs in more than this share of its samples.
const SELDOM: f64 = 0.05;
/// A weak model may answer in prose now and then, but not in more than this share of its samples.
const MOST: f64 = 0.5;
/// More than this share of the samples is nearly all of them, if there are at least [`FEWEST_FOR_A_PATTERN`]. It is
/// just under nine in ten, so that nine in ten count.
const NEARLY_ALL: f64 = 0.89;
const FEWEST_FOR_A_PATTERN: usize = 5;
/// How many characters of an error a finding quotes.
const QUOTED_ERROR: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Doubt {
    /// What was seen. It goes with the score wherever that is shown.
    pub finding: String,
    /// What the operator can do about it.
    pub advice: String,
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}; {}", self.finding, self.advice)
    }
}

impl Doubt {
    /// `missing` has the number of programs that failed for each header.
    pub fn of_missing_headers(missing: &BTreeMap<String, usize>) -> Option<Self> {
        if missing.is_empty() {
            return None;
        }
        let mut headers: Vec<&String> = missing.keys().collect();
        headers.sort_by_key(|header| std::cmp::Reverse(missing[*header]));
        Some(Self {
            finding: format!(
                "{} failed for a missing header: {}",
                counted(missing.values().sum(), "program"),
                some_of(&headers)
            ),
            advice: format!(
                "name its folder with {}; `doctor` says how to get the AtCoder Library",
                Setting("cxx_include")
            ),
        })
    }
}

/// The samples that have a verdict, and what has been found in them so far.
struct Search<'a> {
    samples: Vec<&'a GradedSample>,
    doubts: Vec<Doubt>,
}

pub fn find(summary: &Summary, results: &[GradedSample]) -> Vec<Doubt> {
    let mut search = Search {
        samples: results
            .iter()
            .filter(|sample| sample.passed().is_some())
            .collect(),
        doubts: Vec::new(),
    };
    search.missing_tools(summary);
    search.missing_answers();
    if summary.identity.scenario.asks_for_programs() {
        search.unfit_programs(summary.identity.language);
    } else {
        search.unfit_values(summary.identity.asking.is_none());
    }
    // Any finding so far says more about the cause than this one does.
    if search.doubts.is_empty() {
        search.same_failure();
    }
    let totals = &summary.totals;
    if totals.examples_only > 0 {
        search.doubts.push(Doubt {
            finding: format!(
                "{} of {} problems have no hidden tests",
                totals.examples_only, totals.items
            ),
            advice: "a program can pass them by repeating the examples".to_owned(),
        });
    }
    search.doubts
}

impl Search<'_> {
    /// Adds a doubt if `is_sign` holds for more than `share` of the samples.
    fn check(
        &mut self,
        share: f64,
        is_sign: impl Fn(&GradedSample) -> bool,
        finding: &str,
        advice: &str,
    ) {
        let total = self.samples.len();
        let count = self.samples.iter().filter(|sample| is_sign(sample)).count();
        if count as f64 > share * total as f64 {
            self.doubts.push(Doubt {
                finding: format!("{count} of {total} {finding}"),
                advice: advice.to_owned(),
            });
        }
    }

    fn missing_tools(&mut self, summary: &Summary) {
        let totals = &summary.totals;
        for (package, count) in &totals.missing_packages {
            self.doubts.push(Doubt {
                finding: format!(
                    "{} failed because {} has no package {package}",
                    counted(*count, "program"),
                    summary.conditions.interpreter
                ),
                advice: "if programs may use it, install it and grade again".to_owned(),
            });
        }
        self.doubts
            .extend(Doubt::of_missing_headers(&totals.missing_headers));
    }

    fn missing_answers(&mut self) {
        self.check(
            SELDOM,
            |sample| sample.answer.cut_off,
            "replies were cut off, which lowers the score",
            &format!(
                "make a new run with a higher {}, or raise the server's limit",
                Setting("max_tokens")
            ),
        );
        self.check(
            SELDOM,
            |sample| sample.outcome.verdict == Verdict::NoAnswer,
            "samples hold no code or answer",
            "look at the replies before you trust the score",
        );
    }

    fn unfit_programs(&mut self, language: Language) {
        let does_not_compile =
            |sample: &GradedSample| sample.outcome.verdict == Verdict::CompileError;
        let is_fenced = |text: &str| regex!(r"(?m)^\s*(```|~~~)").is_match(text);
        self.check(
            SELDOM,
            |sample| does_not_compile(sample) && is_fenced(&sample.answer.text),
            "programs fail to compile and hold a code fence",
            &format!(
                "if they are whole replies, {} finds the programs in them",
                Setting("extract")
            ),
        );
        for other in Language::all().filter(|other| *other != language) {
            self.check(
                SELDOM,
                |sample| {
                    does_not_compile(sample)
                        && sample.answer.language.is_none()
                        && is_in(other, &sample.answer.text)
                },
                &format!(
                    "programs look like {}, and were graded as {}",
                    other.descriptor().title,
                    language.descriptor().title
                ),
                &format!(
                    "if that is what they are, add {} {other}",
                    Setting("language")
                ),
            );
        }
    }

    fn unfit_values(&mut self, is_from_a_file: bool) {
        let advice = if is_from_a_file {
            format!(
                "if they are whole replies or prose, {} finds the values in them",
                Setting("extract")
            )
        } else {
            "`run show` prints the replies".to_owned()
        };
        self.check(
            MOST,
            |sample| sample.outcome.error.as_deref() == Some(NOT_A_LITERAL),
            "answers are not values",
            &advice,
        );
    }

    fn same_failure(&mut self) {
        if self.samples.len() < FEWEST_FOR_A_PATTERN {
            return;
        }
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for failure in self.samples.iter().filter_map(|sample| failure_of(sample)) {
            *counts.entry(failure).or_default() += 1;
        }
        if let Some((commonest, _)) = counts.into_iter().max_by_key(|(_, count)| *count) {
            self.check(
                NEARLY_ALL,
                |sample| failure_of(sample).as_ref() == Some(&commonest),
                &format!("samples fail the same way ({commonest})"),
                "look at the answers and the settings before you trust the score",
            );
        }
    }
}

/// The default language is what any text is taken for, so only a text that is plainly code counts as being in it.
fn is_in(language: Language, text: &str) -> bool {
    Language::of_source(text) == language
        && (language != Language::DEFAULT || language.looks_like_code(text))
}

/// How a sample failed, in words that are the same for like failures and may be published. An ordinary wrong answer has none.
pub fn failure_of(sample: &GradedSample) -> Option<String> {
    let outcome = &sample.outcome;
    match outcome.verdict {
        Verdict::Accepted | Verdict::Fault => None,
        Verdict::WrongAnswer => {
            let output = outcome.failing_test.as_ref()?.output.as_ref()?.trim();
            matches!(output, "" | "null" | "None").then(|| "no output".to_owned())
        }
        Verdict::RuntimeError => {
            // The name of an exception stands at the start of its message's last line.
            let last_line = outcome
                .public_error()
                .and_then(|error| error.lines().last());
            let kind = last_line.and_then(|line| line.split(':').next());
            let kind = excerpt(kind.unwrap_or_default(), QUOTED_ERROR);
            Some(format!("{} {kind}", outcome.verdict).trim_end().to_owned())
        }
        verdict => Some(verdict.to_string()),
    }
}
