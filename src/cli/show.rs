//! `show`: prints one problem of the store or of a release.

use anyhow::Result;
use serde_json::{Value, json};

use super::Done;
use super::output::{self, say};
use crate::catalog::StoredProblem;
use crate::config::Home;
use crate::problem::{Content, Evidence, Problem, ProblemId, Test};
use crate::status::details::{self, InRelease, InStore};
use crate::text::{excerpt, to_json};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  contestbench show abc321_d --tests
  contestbench show abc321_d --tests --release v3")]
pub struct Args {
    /// The problem's id, such as abc301_a or 1873_A
    id: ProblemId,
    /// List its tests, numbered as results number them, with the digests that errata name them by
    #[arg(long)]
    tests: bool,
    /// Show it as this release holds it: latest, v3, a folder, an archive or a LiveCodeBench file [default: the store]
    #[arg(long, value_name = "R")]
    release: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A problem of the store or of a release, ready to print in either form.
struct Shown {
    content: Content,
    facts: Vec<(&'static str, String)>,
    record: Value,
    /// Empty unless they are asked for.
    tests: Vec<Test>,
    /// It says what the generated ones are for.
    evidence: Evidence,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let mut shown = match &self.release {
            Some(name) => {
                Shown::of_released(details::in_release(home, name, &self.id, self.tests)?)
            }
            None => Shown::of_stored(details::in_store(home, &self.id, self.tests)?),
        };
        if self.json {
            if self.tests {
                shown.record["test_cases"] = test_records(&shown.tests, &shown.evidence);
            }
            output::json(&shown.record)?;
        } else {
            print(&shown.content, shown.facts)?;
            if self.tests {
                print_tests(&shown.tests, &shown.evidence)?;
            }
        }
        Ok(Done::Fully)
    }
}

impl Shown {
    fn of_stored(found: InStore) -> Self {
        let InStore {
            problem,
            solutions,
            tests,
        } = found;
        let mut facts = vec![("id", problem.id.to_string())];
        // An undated problem has only its content to show.
        let mut record = json!(problem.content);
        if let Some(dated) = problem.as_released() {
            facts.extend(contest_facts(&dated));
            record = json!(dated);
        }
        facts.push(("tests", output::counts(&problem.test_summary().origins)));
        if let Some(grade) = problem
            .evidence()
            .and_then(|evidence| evidence.grade_in_words())
        {
            facts.push(("grade", grade));
        }
        facts.push(("solutions", solutions.to_string()));
        facts.extend(trouble_facts(&problem));
        record["id"] = json!(problem.id);
        record["build"] = json!(problem.build);
        record["left_out"] = json!(problem.left_out);
        Self {
            evidence: problem.evidence().unwrap_or_default(),
            content: problem.content,
            facts,
            record,
            tests,
        }
    }

    fn of_released(found: InRelease) -> Self {
        let InRelease {
            release,
            problem,
            tests,
            ..
        } = found;
        let mut record = json!(problem);
        record["release"] = json!(release);
        let mut facts = vec![("id", problem.id.to_string()), ("release", release)];
        facts.extend(contest_facts(&problem));
        facts.push(("tests", output::counts(&problem.tests.origins)));
        Self {
            evidence: problem.evidence.unwrap_or_default(),
            content: problem.content,
            facts,
            record,
            tests,
        }
    }
}

fn contest_facts(problem: &Problem) -> Vec<(&'static str, String)> {
    let mut difficulty = problem.difficulty.to_string();
    if problem.provisional {
        difficulty.push_str(" (provisional)");
    }
    let contest = format!("{} {}, {}", problem.platform, problem.contest, problem.date);
    let mut facts = vec![
        ("contest", contest),
        ("link", problem.link.clone()),
        ("difficulty", difficulty),
    ];
    if !problem.passable_in.is_empty() {
        let names = Vec::from_iter(problem.passable_in.iter().map(ToString::to_string));
        facts.push(("passable", names.join(", ")));
    }
    facts
}

fn trouble_facts(problem: &StoredProblem) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let Some(build) = &problem.build {
        if let Some(missing_reason) = &build.missing_reason {
            facts.push(("generated", missing_reason.to_string()));
        }
        if let Some(tripped) = build.tripped {
            facts.push(("inputs", tripped.to_string()));
        }
        for refused in &build.refused_inputs {
            facts.push((
                "refused",
                format!("the added input {:.12}: {}", refused.digest, refused.cause),
            ));
        }
    }
    if let Some(left_out) = &problem.left_out {
        let reason = format!("{}: {}", left_out.reason, left_out.detail);
        facts.push(("left out", reason));
    }
    facts
}

fn test_records(tests: &[Test], evidence: &Evidence) -> Value {
    let mut records = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        let mut record = json!(test);
        record["index"] = json!(index);
        record["digest"] = json!(test.case.digest());
        record["purpose"] = json!(evidence.purpose_of(&test.case));
        record["found_in"] = json!(evidence.model_behind(&test.case));
        records.push(record);
    }
    Value::Array(records)
}

fn print_tests(tests: &[Test], evidence: &Evidence) -> Result<()> {
    let shortened = |text: &str| to_json(&excerpt(text, 40));
    let mut rows = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        let purpose = match (
            evidence.purpose_of(&test.case),
            evidence.model_behind(&test.case),
        ) {
            (Some(purpose), Some(model)) => format!("{purpose}, found in {model}"),
            (purpose, _) => purpose
                .map(|purpose| purpose.to_string())
                .unwrap_or_default(),
        };
        rows.push(vec![
            test.case.digest()[..12].to_owned(),
            test.origin.to_string(),
            shortened(&test.case.input),
            shortened(&test.case.output),
            index.to_string(),
            purpose,
        ]);
    }
    output::table(
        &["digest", "origin", "input", "output", "index", "purpose"],
        &rows,
    )
}

/// The title, the given facts and the content's own, and the statement.
pub fn print(content: &Content, mut facts: Vec<(&str, String)>) -> Result<()> {
    if let (Some(time), Some(memory)) = (content.time_limit_ms, content.memory_limit_mb) {
        facts.push(("limits", format!("{time} ms, {memory} MiB")));
    }
    facts.push(("checker", content.checker.kind().to_owned()));
    facts.extend(
        content
            .flags
            .iter()
            .map(|flag| ("flag", format!("{flag}: {}", flag.explanation()))),
    );
    say!("# {}\n", content.title);
    for (name, value) in facts {
        say!("{name:<11}{value}");
    }
    say!(
        "\n{}\n",
        format!("{}\n\n{}", content.statement, content.starter_code).trim_end()
    );
    Ok(())
}
