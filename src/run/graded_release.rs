//! Finds the release that a finished run was graded on.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::folder::Run;
use crate::config::Home;
use crate::llm::Style;
use crate::problem::{ItemId, Selection};
use crate::release::Release;
use crate::scenario::Item;
use crate::text::Setting;

impl Run {
    /// Goes by the name or the path in the run, unless `name` says where the release is now.
    pub(super) fn open_release(&self, home: &Home, name: Option<&str>) -> Result<Release> {
        let conditions = &self.summary.conditions;
        let recorded_path = self.release_path.as_deref().filter(|path| path.exists());
        let name = name
            .or(recorded_path.and_then(Path::to_str))
            .unwrap_or(&conditions.release);
        let release = Release::open_as_graded(home, name, &conditions.release_digest)
            .with_context(|| {
                format!(
                    "this needs the run's release, which {} can name",
                    Setting("release")
                )
            })?;
        ensure!(
            release.digest == conditions.release_digest,
            "{} is not the release that the run was graded on, {}: name that with {}",
            release.name,
            conditions.release,
            Setting("release")
        );
        Ok(release)
    }

    /// All that the release has for the run's scenario, whatever the run selected.
    pub(super) fn items_of<'a>(&self, release: &'a Release) -> HashMap<&'a ItemId, Item<'a>> {
        let scenario = self.summary.identity.scenario;
        let mut items = HashMap::new();
        if scenario.asks_for_programs() {
            for problem in &release.problems {
                items.insert(&problem.id, Item::Problem(problem));
            }
        } else {
            for question in release.select_questions(scenario, &Selection::default()) {
                items.insert(&question.info.id, Item::Question(question));
            }
        }
        items
    }

    /// How its answers were asked for.
    pub(super) fn style(&self) -> Style {
        let identity = &self.summary.identity;
        let asking = identity.asking.as_ref();
        Style {
            language: identity.language,
            base: asking.is_some_and(|asking| asking.sampling.completions),
            cot: identity.cot,
        }
    }
}
