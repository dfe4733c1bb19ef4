//! Generates new tests for one problem.
//!
//! Candidate inputs on which no reference trips go before the [`Panel`]. Those that it agrees on become [`AgreedTest`]s,
//! which are tried against wrong programs, and the most useful of them are kept.

use anyhow::Result;

use super::build_output::BuildOutput;
use super::inputs;
use super::kills::{self, MutantScore};
use super::member::{QUICK, SLOW};
use super::panel::{Panel, Standing, Vote};
use super::phases::{Phase, Stopwatch};
use super::runner::Answer;
use super::select::{self, AgreedTest};
use crate::judge::Worker;
use crate::problem::{Build, Case, Evidence, MissingReason, SanitizerTrips};
use crate::spec::{Class, Input};

/// How many small inputs go before the whole panel.
const SHORTLIST_LENGTH: usize = 130;
/// If every reference starts slowly, no more than this many small inputs are tried.
const MOST_INPUTS_AFTER_SLOW_START: usize = SHORTLIST_LENGTH / 3;

/// Completes `build`, which so far says which solutions are verified. The panel must not be empty. The inputs keep to
/// `inferred_rules` too.
pub fn generate(
    worker: &mut Worker,
    mut build: Build,
    mut panel: Panel,
    inferred_rules: Vec<String>,
    stopwatch: &mut Stopwatch,
) -> Result<BuildOutput> {
    let problem = panel.problem;
    stopwatch.enter(worker, Phase::SmallInputs);
    let narrowed;
    let mut specification = &problem.specification;
    if !inferred_rules.is_empty() {
        narrowed = specification.assuming(&inferred_rules)?;
        specification = &narrowed;
    }
    let mut candidates = match inputs::candidates(worker, problem, specification, &mut build)? {
        Ok(candidates) => candidates,
        Err(causes) => return Ok(lacks_specification(build, causes)),
    };

    stopwatch.enter(worker, Phase::SmallAnswers);
    let small = most_varied_first(worker, &mut panel, candidates.take_small())?;
    let (small, tripped) = shortlist(worker, &mut panel, small)?;
    if let Some(tripped) = tripped.filter(|_| small.is_empty()) {
        return Ok(lacks_specification(build, vec![tripped.to_string()]));
    }
    build.tripped = tripped;
    let mut agreed = Vec::new();
    if let Some(missing_reason) = vote_on(worker, &mut panel, small, &mut agreed)? {
        return Ok(BuildOutput::split(build, missing_reason));
    }

    // Large inputs take long to make, so they are made only once the small ones are agreed on.
    stopwatch.enter(worker, Phase::LargeInputs);
    let large = candidates.into_large(worker)?;
    stopwatch.enter(worker, Phase::LargeAnswers);
    if let Some(missing_reason) = vote_on(worker, &mut panel, large, &mut agreed)? {
        return Ok(BuildOutput::split(build, missing_reason));
    }
    if agreed.is_empty() {
        let detail = "its solutions crash or are too slow on every generated input";
        return Ok(BuildOutput::lacks_solution(build, detail));
    }

    stopwatch.enter(worker, Phase::WrongPrograms);
    let mut agreed = select::varied_first(agreed, |test| (test.class, &test.case.output));
    kills::try_wrong_programs(worker, &panel, &mut agreed)?;
    stopwatch.enter(worker, Phase::Mutants);
    let mutants = kills::try_mutants(worker, &panel, &mut agreed)?;
    stopwatch.enter(worker, Phase::Selecting);
    let kept = select::keep(agreed)?;

    stopwatch.enter(worker, Phase::Confirming);
    let kept = match vote_again(worker, &mut panel, kept)? {
        Ok(kept) => kept,
        Err(missing_reason) => return Ok(BuildOutput::split(build, missing_reason)),
    };
    stopwatch.enter(worker, Phase::Selecting);
    Ok(with_evidence(build, &panel, kept, &mutants, inferred_rules))
}

fn lacks_specification(build: Build, causes: Vec<String>) -> BuildOutput {
    BuildOutput::missing_tests(build, MissingReason::Specification { causes })
}

/// An input with one reference's answer to it, which is empty if it gave none.
struct AnsweredInput {
    input: Input,
    answer: String,
}

/// The small inputs, with those first that one reference gives the most varied answers to. If all references are slow, only
/// some of the inputs are taken.
fn most_varied_first(
    worker: &mut Worker,
    panel: &mut Panel,
    inputs: Vec<Input>,
) -> Result<Vec<Input>> {
    let times = || panel.members.iter().map(|member| member.known_times);
    let (member, most_inputs) = if let Some(quick) = times().position(|one| one.most_added < QUICK)
    {
        (quick, inputs.len())
    } else if let Some(usual) = times().position(|one| one.most_added < SLOW) {
        (usual, inputs.len())
    } else if let Some(slow) = times().position(|one| one.least_added < SLOW) {
        (slow, SHORTLIST_LENGTH)
    } else {
        (0, MOST_INPUTS_AFTER_SLOW_START)
    };
    let step = inputs.len().div_ceil(most_inputs.max(1)).max(1);
    let mut answered = Vec::new();
    for input in inputs.into_iter().step_by(step) {
        let answer = match panel.answer_of(worker, member, &input)? {
            Answer::Given(answer) => answer,
            // The others may still agree where the first fails, and an input that trips it must be counted.
            _ if panel.members.len() > 1 || panel.trips_on(worker, &input)? => String::new(),
            _ => continue,
        };
        answered.push(AnsweredInput { input, answer });
    }
    let answered = select::varied_first(answered, |each| (each.input.class, &each.answer));
    Ok(answered.into_iter().map(|each| each.input).collect())
}

/// The first few inputs on which no reference trips, smallest first. If any did trip, it says how many.
fn shortlist(
    worker: &mut Worker,
    panel: &mut Panel,
    inputs: Vec<Input>,
) -> Result<(Vec<Input>, Option<SanitizerTrips>)> {
    let mut shortlist = Vec::new();
    let mut trips = SanitizerTrips { inputs: 0, of: 0 };
    for input in inputs {
        // Once one has tripped, all are tried, so that the share is not that of the most unusual ones.
        let is_full = shortlist.len() == SHORTLIST_LENGTH;
        if is_full && trips.inputs == 0 {
            break;
        }
        trips.of += 1;
        if panel.trips_on(worker, &input)? {
            trips.inputs += 1;
        } else if !is_full {
            shortlist.push(input);
        }
    }
    shortlist.sort_by_key(|input| (input.class > Class::Small, input.text.len()));
    Ok((shortlist, (trips.inputs > 0).then_some(trips)))
}

/// Adds the inputs that the panel agrees on to `agreed`. It stops at the first input that splits the panel, and
/// describes that split.
fn vote_on(
    worker: &mut Worker,
    panel: &mut Panel,
    inputs: Vec<Input>,
    agreed: &mut Vec<AgreedTest>,
) -> Result<Option<MissingReason>> {
    for input in inputs {
        if panel.trips_on(worker, &input)? {
            continue;
        }
        match panel.vote(worker, &input, Standing::Candidate)? {
            Vote::Agreed { answer, voters } => agreed.push(AgreedTest {
                class: input.class,
                case: Case {
                    input: input.text,
                    output: answer,
                },
                voters,
                kills: 0,
            }),
            Vote::TooFewAnswers { .. } | Vote::Unanswered => {}
            Vote::Split(missing_reason) => return Ok(Some(missing_reason)),
        }
    }
    Ok(None)
}

/// Gives the chosen tests their final answers, and drops any that the panel no longer agrees on. The inner error describes
/// a split.
fn vote_again(
    worker: &mut Worker,
    panel: &mut Panel,
    tests: Vec<AgreedTest>,
) -> Result<Result<Vec<AgreedTest>, MissingReason>> {
    let mut upheld = Vec::new();
    for test in tests {
        let input = Input {
            class: test.class,
            text: test.case.input,
        };
        match panel.vote(worker, &input, Standing::Kept)? {
            Vote::Agreed { answer, voters } => upheld.push(AgreedTest {
                case: Case {
                    input: input.text,
                    output: answer,
                },
                voters,
                ..test
            }),
            Vote::TooFewAnswers { .. } | Vote::Unanswered => {}
            Vote::Split(missing_reason) => return Ok(Err(missing_reason)),
        }
    }
    Ok(Ok(upheld))
}

fn with_evidence(
    build: Build,
    panel: &Panel,
    kept: Vec<AgreedTest>,
    mutants: &MutantScore,
    inferred_rules: Vec<String>,
) -> BuildOutput {
    let Some(fewest_voters) = kept.iter().map(|test| test.voters).min() else {
        return BuildOutput::lacks_solution(
            build,
            "no generated test is small and sure enough to keep",
        );
    };
    let tests: Vec<Case> = kept.into_iter().map(|test| test.case).collect();
    let evidence = Evidence {
        references: fewest_voters,
        mutants: mutants.compiled,
        mutants_killed: mutants.share_killed(),
        model_written: panel.rests_on_a_model(&tests),
        inferred_rules,
        ..Evidence::default()
    };
    BuildOutput::with_tests(panel.problem, build, panel, evidence, tests)
}
