//! What the store's facts add up to: dated problems with their tests, and the reason why a release leaves one out.
//!
//! [`Catalog::problem`] puts one [`StoredProblem`] together in three steps, each in its own file. `dating` finds its
//! contest, date and difficulty. `corrections` applies its erratum and a model's help. `exclusion` decides whether a
//! release may hold it. None of this is stored, so a change of settings or errata takes effect at once.

mod copies;
mod corrections;
mod dating;
mod derived;
mod exclusion;
mod names;
mod stored_problem;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

pub use corrections::WithdrawnTest;
pub use derived::{derivation_prefix, has_stale_items};
pub use exclusion::LeftOut;
pub use names::Names;
pub use stored_problem::StoredProblem;

use crate::config::{Erratum, Home, Sources};
use crate::io::input;
use crate::problem::{Checker, Content, Flag, Platform, ProblemId, Selection};
use crate::spec::{self, Spec};
use crate::statement::read_prose;
use crate::store::{Imported, Store};

/// A home's store together with its settings. It knows the problems that the store had when it was opened.
pub struct Catalog {
    pub store: Store,
    pub sources: Sources,
    ids: Vec<ProblemId>,
    /// For each problem that is another one under a second id, the id that counts.
    originals: HashMap<ProblemId, ProblemId>,
    /// The specifications that errata name, as they print, so that the way a file was saved rebuilds no tests.
    erratum_specs: HashMap<ProblemId, String>,
}

impl Catalog {
    /// Fails if the home has no store.
    pub fn open(home: &Home) -> Result<Self> {
        Self::of_store(Store::open(home)?, home)
    }

    pub fn of_store(store: Store, home: &Home) -> Result<Self> {
        let sources = Sources::load(home)?;
        let mut erratum_specs = HashMap::new();
        for (id, erratum) in sources.errata.own() {
            if let Some(file) = &erratum.spec_file {
                let spec = read_spec(file)
                    .with_context(|| format!("{}, [{id}]", home.errata().display()))?;
                erratum_specs.insert(id.clone(), spec.to_string());
            }
        }
        let ids = store.ids()?;
        let originals = copies::find_originals(&store, &ids)?;
        Ok(Self {
            store,
            sources,
            ids,
            originals,
            erratum_specs,
        })
    }

    /// The id under which a problem is released: its own, unless it is another one under a second id.
    pub fn original_of<'a>(&'a self, id: &'a ProblemId) -> &'a ProblemId {
        self.originals.get(id).unwrap_or(id)
    }

    /// The selected problems in order of id, read one at a time. An undated problem is in every window of dates.
    pub fn selected(&self, selection: &Selection) -> impl Iterator<Item = Result<StoredProblem>> {
        let problems = self.ids.iter().map(|id| self.problem(id));
        let selected = problems.filter(move |problem| match problem {
            Ok(problem) => problem.is_in(selection),
            Err(_) => true,
        });
        let mistake = self.check_contests(selection).err();
        mistake.map(Err).into_iter().chain(selected)
    }

    fn check_contests(&self, selection: &Selection) -> Result<()> {
        if selection.contests.is_empty() {
            return Ok(());
        }
        let mut known = Vec::new();
        for platform in Platform::all() {
            let listed = self.store.contests(platform)?;
            known.extend(listed.into_iter().map(|known| known.contest.id));
        }
        for id in &self.ids {
            known.extend(self.store.imported(id)?.map(|row| row.contest));
        }
        selection.check_contests(known.iter().map(String::as_str), "the store")
    }

    /// Takes an id in any letter case. The problem has it as the store spells it.
    pub fn find(&self, id: &ProblemId) -> Result<Option<StoredProblem>> {
        let stored_id = self.ids.iter().find(|stored_id| *stored_id == id);
        stored_id.map(|id| self.problem(id)).transpose()
    }

    /// Like [`Catalog::find`], for a problem that must be there.
    pub fn require(&self, id: &ProblemId) -> Result<StoredProblem> {
        self.find(id)?
            .with_context(|| format!("the store has no problem {id}"))
    }

    /// One message for each of the operator's errata that corrects nothing, which usually means a typing mistake.
    pub fn unused_errata(&self) -> Result<Vec<String>> {
        let mut messages = Vec::new();
        for (id, erratum) in self.sources.errata.own() {
            let Some(problem) = self.find(id)? else {
                messages.push(format!("the erratum [{id}] names no problem of the store"));
                continue;
            };
            let withdrawn: Vec<_> = problem
                .withdrawn
                .iter()
                .map(|test| (test.origin, test.digest.as_str()))
                .collect();
            for named in erratum.unmatched_withdrawals(&withdrawn) {
                messages.push(format!(
                    "the erratum [{id}] withdraws {named}, which is none of its tests"
                ));
            }
        }
        Ok(messages)
    }

    /// `id` must be as the store spells it.
    pub fn problem(&self, id: &ProblemId) -> Result<StoredProblem> {
        let imported = self.store.imported(id)?.map(Imported::without_bait);
        let (platform, mut content) = self.content(id, imported.as_ref())?;
        let source = self.sources.of(platform);
        let dating = dating::find(
            &self.store,
            source,
            id,
            platform,
            &mut content,
            imported.as_ref(),
        )?;

        let erratum = self.sources.errata.of(id);
        if let Some(erratum) = erratum {
            erratum.correct(&mut content);
        }
        let tests =
            corrections::sort_out_tests(id, &mut content, self.store.test_refs(id)?, erratum);
        let mut helpers = erratum
            .map(|erratum| erratum.helpers.clone())
            .unwrap_or_default();
        helpers.spec = self.erratum_specs.get(id).cloned();
        let model_written =
            corrections::use_model_help(self.store.assists(id)?, &mut content, &mut helpers);
        let has_checker_program = matches!(content.checker, Checker::Program { .. });

        let mut problem = StoredProblem {
            id: id.clone(),
            platform,
            content,
            dating,
            tests: tests.kept,
            withdrawn: tests.withdrawn,
            example_numbers: tests.example_numbers,
            imported_evidence: imported.and_then(|row| row.evidence),
            build: self.store.build(id)?.map(|stored| stored.build),
            is_checker_settled: has_checker_program
                || erratum.is_some_and(Erratum::settles_checker),
            helpers,
            model_written,
            erratum: erratum.map(|erratum| erratum.reason.clone()),
            left_out: None,
        };
        problem.left_out = exclusion::find(&problem, erratum, self.originals.get(id));
        Ok(problem)
    }

    /// The collected page is preferred to an imported row, unless the page has since gone behind a paywall.
    fn content(&self, id: &ProblemId, imported: Option<&Imported>) -> Result<(Platform, Content)> {
        match (self.store.collected(id)?, imported) {
            (Some((_, content)), Some(row)) if content.flags.contains(&Flag::Paid) => {
                Ok((row.platform, content_of(row)))
            }
            (Some(collected), _) => Ok(collected),
            (None, Some(row)) => Ok((row.platform, content_of(row))),
            (None, None) => anyhow::bail!("{id} is no longer in the store"),
        }
    }
}

/// An imported row's content, with the checker that the row names or else the one that its prose calls for.
pub fn content_of(row: &Imported) -> Content {
    let mut content = row.content.clone();
    read_prose(&mut content);
    if let Some(checker) = &row.checker {
        content.set_checker(checker.clone());
    }
    content
}

/// Parses a specification that the operator wrote.
pub fn read_spec(path: &Path) -> Result<Spec> {
    spec::parse(&input::read_text(path)?).with_context(|| path.display().to_string())
}
