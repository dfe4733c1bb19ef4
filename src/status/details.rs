//! All that the store, or a release, has on one problem.

use anyhow::{Result, bail};

use crate::catalog::{Catalog, StoredProblem};
use crate::config::Home;
use crate::problem::{Problem, ProblemId, Test, TestSummary, TimeLimit};
use crate::release::Release;

pub struct InStore {
    pub problem: StoredProblem,
    pub solutions: usize,
    /// Empty unless they were asked for.
    pub tests: Vec<Test>,
}

pub struct InRelease {
    pub release: String,
    pub problem: Problem,
    /// `None` if the release gives its problems no limit of their own.
    pub time_limit: Option<TimeLimit>,
    /// Empty unless they were asked for.
    pub tests: Vec<Test>,
}

/// If the problem is not there because collecting it failed, the error gives that cause.
pub fn in_store(home: &Home, id: &ProblemId, with_tests: bool) -> Result<InStore> {
    let catalog = Catalog::open(home)?;
    let store = &catalog.store;
    let Some(problem) = catalog.find(id)? else {
        match store
            .failures()?
            .iter()
            .find(|failure| failure.subject.eq_ignore_ascii_case(id.as_str()))
        {
            Some(failure) => bail!("{id} could not be collected: {}", failure.cause),
            None => bail!("the store has no problem {id}"),
        }
    };
    let mut tests = Vec::new();
    if with_tests {
        tests = problem.read_tests(store).collect::<Result<_>>()?;
    }
    Ok(InStore {
        solutions: store.solutions(id)?.len(),
        problem,
        tests,
    })
}

/// If the release leaves the problem out, the error gives the reason.
pub fn in_release(home: &Home, name: &str, id: &ProblemId, with_tests: bool) -> Result<InRelease> {
    let release = Release::open(home, name)?;
    let Some(problem) = release.problem(id) else {
        match release
            .left_out()?
            .iter()
            .find(|left_out| left_out.id == *id)
        {
            Some(left_out) => bail!(
                "{} leaves {} out ({}: {})",
                release.name,
                left_out.id,
                left_out.reason,
                left_out.detail
            ),
            None => bail!("{} has no problem {id}", release.name),
        }
    };

    // A LiveCodeBench file does not say how many tests it has until they are read, so the summary is made anew.
    release.check_tests([problem])?;
    let mut tests = Vec::new();
    let mut digests = Vec::new();
    release.read_tests(problem, &mut |test| {
        digests.push((test.origin, test.case.digest()));
        if with_tests {
            tests.push(test);
        }
        Ok(())
    })?;
    let summary = TestSummary::of(
        digests
            .iter()
            .map(|(origin, digest)| (*origin, digest.as_str())),
    );
    Ok(InRelease {
        release: release.name.clone(),
        time_limit: release.time_limit_of(problem),
        problem: Problem {
            tests: summary,
            ..problem.clone()
        },
        tests,
    })
}
