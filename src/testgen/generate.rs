//! Generates new tests for one problem: searches for inputs, and keeps those that the panel agrees on.

use anyhow::Result;

use super::build_output::distrust_references;
use super::inputs;
use super::panel::Panel;
use super::phases::{Phase, Stopwatch};
use super::problem_spec::{ProblemSpec, seed_of};
use super::search::{Search, Target};
use super::suite::Suite;
use crate::judge::Worker;
use crate::problem::{Build, Evidence, MissingReason, SanitizerTrips};
use crate::spec::Input;

/// Unless a reference trips on one of so many ordinary inputs, no more are tried for that.
const QUIET_INPUTS: usize = 20;

/// The tests, with what the search adds to their evidence. The inner error says why there are none. The panel must not be
/// empty, and `wrong` are programs that are known to be wrong.
pub fn generate(
    worker: &mut Worker,
    build: &mut Build,
    panel: &mut Panel,
    specification: &ProblemSpec,
    wrong: &[&Target],
    stopwatch: &mut Stopwatch,
) -> Result<Result<(Suite, Evidence), MissingReason>> {
    let seed = seed_of(&panel.problem.id);
    stopwatch.enter(worker, Phase::SmallInputs);
    let sources = match inputs::sources(worker, panel.problem, specification, seed, build)? {
        Ok(sources) => sources,
        Err(causes) => return Ok(Err(MissingReason::Specification { causes })),
    };
    let ordinary = sources.ordinary_sample();
    stopwatch.enter(worker, Phase::SmallAnswers);
    build.tripped = count_trips(worker, panel, &ordinary)?;
    if let Some(tripped) = build
        .tripped
        .take_if(|tripped| tripped.inputs == tripped.of)
    {
        let causes = vec![tripped.to_string()];
        return Ok(Err(MissingReason::Specification { causes }));
    }

    let search = Search::explore(worker, panel, &specification.spec, sources, seed, stopwatch)?;
    let proposal = search.propose(worker, panel, wrong, stopwatch)?;
    let mut suite = Suite::default();
    stopwatch.enter(worker, Phase::SmallAnswers);
    suite.add(worker, panel, proposal.small, proposal.small_count)?;
    stopwatch.enter(worker, Phase::LargeAnswers);
    suite.add(worker, panel, proposal.large, usize::MAX)?;
    if let Some(split) = suite.fatal_split(worker, panel, &ordinary)? {
        distrust_references(build, &split);
        return Ok(Err(split));
    }
    stopwatch.enter(worker, Phase::Selecting);
    suite.trim_and_order()?;
    if suite.tests.is_empty() {
        let detail = "its solutions crash or are too slow on every generated input".to_owned();
        return Ok(Err(MissingReason::Solution { detail }));
    }
    let evidence = Evidence {
        mutants: proposal.mutants.tried,
        mutants_killed: proposal.mutants.share_killed(),
        inputs_tried: Some(proposal.inputs_tried),
        lacks_large_answer: proposal.lacks_large_answer,
        ..Evidence::default()
    };
    Ok(Ok((suite, evidence)))
}

/// `None` if no reference trips on the first few. Where references are costly, those are fewer.
fn count_trips(
    worker: &mut Worker,
    panel: &mut Panel,
    ordinary: &[Input],
) -> Result<Option<SanitizerTrips>> {
    let mut trips = SanitizerTrips { inputs: 0, of: 0 };
    for input in ordinary {
        let is_costly = panel
            .members
            .iter()
            .any(|member| member.is_checked() && member.is_costly());
        if trips.inputs == 0 && (trips.of == QUIET_INPUTS || (is_costly && trips.of > 0)) {
            break;
        }
        trips.of += 1;
        trips.inputs += usize::from(panel.trips_on(worker, input)?);
    }
    Ok((trips.inputs > 0).then_some(trips))
}
