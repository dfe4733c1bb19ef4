use anyhow::{Context, Result};
use serde_json::json;

use super::Done;
use super::output::{self, say};
use crate::catalog::Catalog;
use crate::home::Home;
use crate::problem::Content;
use crate::sources::Sources;
use crate::store::Store;
use crate::util::{excerpt, to_json};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  contestbench show abc321_d --tests")]
pub struct Args {
    /// The problem's id, such as abc301_a or 1873_A
    id: String,
    /// List its tests, with the digests that errata name them by
    #[arg(long)]
    tests: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, home: &Home) -> Result<Done> {
        let (store, sources) = (Store::open(home)?, Sources::load(home)?);
        let catalog = Catalog::new(&store, &sources)?;
        let failure = store
            .failures()?
            .into_iter()
            .find(|failure| failure.subject.eq_ignore_ascii_case(&self.id));
        let item = catalog.find(&self.id)?.with_context(|| match failure {
            Some(failure) => format!("{} could not be collected: {}", self.id, failure.cause),
            None => format!("the store has no problem {}", self.id),
        })?;
        let tests = item
            .read_tests(&store)
            .take(if self.tests { usize::MAX } else { 0 });
        if self.json {
            let mut record = item
                .problem()
                .map_or_else(|| json!(item.content), |problem| json!(problem));
            record["id"] = json!(item.id);
            record["build"] = json!(item.build);
            record["left_out"] = json!(item.left_out);
            if self.tests {
                record["test_cases"] = json!(tests.collect::<Result<Vec<_>>>()?);
            }
            output::json(&record)?;
            return Ok(Done::Fully);
        }
        let mut facts = vec![("id", item.id.clone())];
        if let Some(place) = &item.place {
            facts.push((
                "contest",
                format!("{} {}, {}", item.platform, place.contest, place.date),
            ));
            facts.push(("link", place.link.clone()));
            facts.push((
                "difficulty",
                format!(
                    "{}{}",
                    place.difficulty,
                    if place.provisional {
                        " (provisional)"
                    } else {
                        ""
                    }
                ),
            ));
        }
        facts.push(("tests", output::counts(&item.test_summary().origins)));
        facts.push(("solutions", store.solutions(&item.id)?.len().to_string()));
        facts.extend(
            item.build
                .iter()
                .filter_map(|build| Some(("generated", build.lack.as_ref()?.to_string()))),
        );
        facts.extend(item.left_out.iter().map(|left_out| {
            (
                "left out",
                format!("{}: {}", left_out.reason, left_out.detail),
            )
        }));
        print(&item.content, facts)?;
        let shown = |text: &str| to_json(&excerpt(text, 40));
        let rows = tests.map(|test| {
            test.map(|test| {
                vec![
                    test.case.digest()[..12].to_owned(),
                    test.origin.to_string(),
                    shown(&test.case.input),
                    shown(&test.case.output),
                ]
            })
        });
        if self.tests {
            output::table(
                &["digest", "origin", "input", "output"],
                &rows.collect::<Result<Vec<_>>>()?,
            )?;
        }
        Ok(Done::Fully)
    }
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
