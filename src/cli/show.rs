use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::Done;
use super::output::{self, say};
use crate::catalog::{Catalog, StoredProblem};
use crate::config::Home;
use crate::problem::{Content, Problem, ProblemId, Test, TestSummary};
use crate::release::Release;
use crate::store::Store;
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
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let mut shown = match &self.release {
            Some(name) => self.in_release(&Release::open(home, name)?)?,
            None => self.in_store(home)?,
        };
        if self.json {
            if self.tests {
                shown.record["test_cases"] = test_records(&shown.tests);
            }
            output::json(&shown.record)?;
        } else {
            print(&shown.content, shown.facts)?;
            if self.tests {
                print_tests(&shown.tests)?;
            }
        }
        Ok(Done::Fully)
    }

    fn in_store(&self, home: &Home) -> Result<Shown> {
        let store = Store::open(home)?;

        let catalog = Catalog::open(home)?;
        let failure = store
            .failures()?
            .into_iter()
            .find(|failure| failure.subject.eq_ignore_ascii_case(self.id.as_str()));
        let item = catalog.find(&self.id)?.with_context(|| match failure {
            Some(failure) => format!("{} could not be collected: {}", self.id, failure.cause),
            None => format!("the store has no problem {}", self.id),
        })?;

        let mut facts = vec![("id", item.id.to_string())];
        let mut record = json!(item.content);
        if let Some(problem) = item.as_released() {
            facts.extend(contest_facts(&problem));
            record = json!(problem);
        }
        facts.push(("tests", output::counts(&item.test_summary().origins)));
        facts.extend(
            item.evidence()
                .and_then(|evidence| evidence.grade_in_words())
                .map(|grade| ("grade", grade)),
        );
        facts.push(("solutions", store.solutions(&item.id)?.len().to_string()));
        facts.extend(trouble_facts(&item));
        record["id"] = json!(item.id);
        record["build"] = json!(item.build);
        record["left_out"] = json!(item.left_out);

        let mut tests = Vec::new();
        if self.tests {
            tests = item.read_tests(&store).collect::<Result<_>>()?;
        }
        Ok(Shown {
            content: item.content,
            facts,
            record,
            tests,
        })
    }

    fn in_release(&self, release: &Release) -> Result<Shown> {
        let is_named = |id: &ProblemId| *id == self.id;
        let Some(problem) = release.problems.iter().find(|held| is_named(&held.id)) else {
            match release.left_out()?.iter().find(|left| is_named(&left.id)) {
                Some(left) => bail!(
                    "{} leaves {} out ({}: {})",
                    release.name,
                    left.id,
                    left.reason,
                    left.detail
                ),
                None => bail!("{} has no problem {}", release.name, self.id),
            }
        };

        // A LiveCodeBench file does not say how many tests it has until they are read.
        release.check_tests([problem])?;
        let mut tests = Vec::new();
        let mut digests = Vec::new();
        release.read_tests(problem, &mut |test| {
            digests.push((test.origin, test.case.digest()));
            if self.tests {
                tests.push(test);
            }
            Ok(())
        })?;
        let summary = TestSummary::of(
            digests
                .iter()
                .map(|(origin, digest)| (*origin, digest.as_str())),
        );

        let mut facts = vec![
            ("id", problem.id.to_string()),
            ("release", release.name.clone()),
        ];
        facts.extend(contest_facts(problem));
        facts.push(("tests", output::counts(&summary.origins)));
        let mut record = json!(problem);
        record["tests"] = json!(summary);
        record["release"] = json!(release.name);
        Ok(Shown {
            content: problem.content.clone(),
            facts,
            record,
            tests,
        })
    }
}

fn contest_facts(problem: &Problem) -> [(&'static str, String); 3] {
    let mut difficulty = problem.difficulty.to_string();
    if problem.provisional {
        difficulty.push_str(" (provisional)");
    }
    let contest = format!("{} {}, {}", problem.platform, problem.contest, problem.date);
    [
        ("contest", contest),
        ("link", problem.link.clone()),
        ("difficulty", difficulty),
    ]
}

fn trouble_facts(item: &StoredProblem) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let Some(build) = &item.build {
        if let Some(missing_reason) = &build.missing_reason {
            facts.push(("generated", missing_reason.to_string()));
        }
        if let Some(tripped) = build.tripped {
            facts.push(("inputs", tripped.to_string()));
        }
    }
    if let Some(left_out) = &item.left_out {
        let reason = format!("{}: {}", left_out.reason, left_out.detail);
        facts.push(("left out", reason));
    }
    facts
}

fn test_records(tests: &[Test]) -> Value {
    let mut records = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        let mut record = json!(test);
        record["index"] = json!(index);
        record["digest"] = json!(test.case.digest());
        records.push(record);
    }
    Value::Array(records)
}

fn print_tests(tests: &[Test]) -> Result<()> {
    let shortened = |text: &str| to_json(&excerpt(text, 40));
    let mut rows = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        rows.push(vec![
            test.case.digest()[..12].to_owned(),
            test.origin.to_string(),
            shortened(&test.case.input),
            shortened(&test.case.output),
            index.to_string(),
        ]);
    }
    output::table(&["digest", "origin", "input", "output", "index"], &rows)
}

/// The title, the given facts and the content's own, and the statement.
pub fn print(content: &Content, mut facts: Vec<(&str, String)>) -> Result<()> {
    facts.extend(
        content
            .time_limit_ms
            .zip(content.memory_limit_mb)
            .map(|(time, memory)| ("limits", format!("{time} ms, {memory} MiB"))),
    );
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
