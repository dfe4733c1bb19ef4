//! One problem's tests: verify its solutions, generate inputs, agree on outputs, and keep the strongest.

use std::time::Duration;

use anyhow::Result;

use super::generate::{Class, Input};
use super::panel::{Panel, Reference, Vote};
use super::select::{self, Agreed};
use super::{inputs, mutants, survey};
use crate::judge::{Program, Worker};
use crate::problem::{Author, Build, Case, Content, Evidence, Helpers, Lack, Language, Solution};

const MOST_REFERENCES: usize = 5;
/// How many small inputs go before the whole panel.
const POOL: usize = 130;
/// A reference must answer in this share of the time limit.
const SPARE: u64 = 3;
/// A reference that takes longer than this on every example, such as one that sieves first, gets few inputs.
const SLOW_START: Duration = Duration::from_millis(60);
const MUTANT_MS: u64 = 300;

pub struct Job {
    pub id: String,
    pub basis: String,
    pub content: Content,
    pub known: Vec<Case>,
    pub solutions: Vec<Solution>,
    pub helpers: Helpers,
    /// How many tests may be added.
    pub room: usize,
}

pub fn make(worker: &mut Worker, job: &Job, cpu_ms: u64) -> Result<(Build, Vec<Case>)> {
    let (references, wrong) = verify(worker, job)?;
    let mut build = Build {
        verified: references
            .iter()
            .map(|(solution, _)| solution.digest())
            .collect(),
        ..Build::default()
    };
    let lacking = |build, lack| {
        Ok((
            Build {
                lack: Some(lack),
                ..build
            },
            Vec::new(),
        ))
    };
    if job.room == 0 {
        return Ok((build, Vec::new()));
    }
    if references.is_empty() {
        let detail = if job.solutions.is_empty() {
            "it has no solution"
        } else {
            "none of its solutions passes the known tests"
        };
        return lacking(
            build,
            Lack::Solution {
                detail: detail.to_owned(),
            },
        );
    }
    let mut candidates = match inputs::candidates(worker, &job.id, &job.content, &job.helpers)? {
        Ok(candidates) => candidates,
        Err(causes) => return lacking(build, Lack::Specification { causes }),
    };
    let mut panel = Panel::new(&job.content, cpu_ms / SPARE, references);
    let is_quick = starts_quickly(worker, job, &panel.members[0].program)?;
    let (small, large): (Vec<_>, Vec<_>) = std::mem::take(&mut candidates.inputs)
        .into_iter()
        .partition(|input| input.class < Class::Large);
    let mut agreed = Vec::new();
    let mut lack = shortlist(worker, &mut panel, small, is_quick)
        .and_then(|pool| agree(worker, &mut panel, pool, &mut agreed))?;
    if lack.is_none() {
        let large = large.into_iter().chain(candidates.large(worker)?).collect();
        lack = agree(worker, &mut panel, large, &mut agreed)?;
    }
    build.verified.retain(|digest| {
        panel
            .members
            .iter()
            .any(|member| member.solution.digest() == *digest)
    });
    if let Some(lack) = lack {
        return lacking(Build::default(), lack);
    }

    let mut agreed = select::varied_first(agreed, |test| (test.class, &test.case.output));
    for program in wrong
        .iter()
        .chain(panel.outvoted.iter().map(|member| &member.program))
    {
        kill(worker, job, program, &mut agreed, Class::Largest, cpu_ms)?;
    }
    let lead = &panel.members[0].program;
    let most = if !is_quick {
        0
    } else if lead.language == Language::Cpp {
        5
    } else {
        20
    };
    let mut fates = Vec::new();
    for source in mutants::of(lead.language, &lead.source, most, survey::seed(&job.id)) {
        fates.extend(kill(
            worker,
            job,
            &Program::new(lead.language, source),
            &mut agreed,
            Class::Small,
            MUTANT_MS,
        )?);
    }
    let kept = select::keep(agreed, job.room)?;
    let Some(references) = kept.iter().map(|test| test.references).min() else {
        return lacking(
            build,
            Lack::Solution {
                detail: "its solutions crash or are too slow on every generated input".to_owned(),
            },
        );
    };
    build.evidence = Some(Evidence {
        references,
        mutants: fates.len(),
        mutants_killed: (!fates.is_empty())
            .then(|| fates.iter().filter(|killed| **killed).count() as f64 / fates.len() as f64),
        model_written: panel
            .members
            .iter()
            .all(|member| member.solution.author == Author::Model),
    });
    Ok((build, kept.into_iter().map(|test| test.case).collect()))
}

/// Of the solutions that pass every known test: the references, best first, and those that are said to be wrong.
fn verify<'a>(worker: &mut Worker, job: &'a Job) -> Result<(Vec<Reference<'a>>, Vec<Program>)> {
    let mut solutions: Vec<_> = job.solutions.iter().collect();
    // The first is run most, and numpy takes long to import.
    solutions.sort_by_key(|solution| {
        (
            solution.author != Author::Person,
            solution.language != Language::Python,
            solution.code.contains("numpy"),
        )
    });
    let (mut references, mut wrong) = (Vec::new(), Vec::new());
    for solution in solutions
        .into_iter()
        .filter(|solution| job.content.function.is_none() || solution.language == Language::Python)
    {
        let program = Program::new(solution.language, &solution.code);
        let is_wanted = if solution.wrong {
            wrong.len() < 4 * MOST_REFERENCES
        } else {
            references.len() < MOST_REFERENCES
        };
        // Only Python is needed to judge, so a host may have no compiler.
        let can_run =
            solution.language == Language::Python || worker.prove(solution.language).is_ok();
        if is_wanted
            && can_run
            && worker
                .first_failure(&job.content, &program, job.known.iter(), None)?
                .is_none()
        {
            if solution.wrong {
                wrong.push(program)
            } else {
                references.push((solution, program))
            }
        }
    }
    Ok((references, wrong))
}

fn starts_quickly(worker: &mut Worker, job: &Job, program: &Program) -> Result<bool> {
    let runs = job.known.iter().take(3).map(|case| {
        Ok(worker
            .run(
                program,
                job.content.function.as_ref(),
                case.input.as_bytes(),
                None,
            )?
            .cpu)
    });
    Ok(runs
        .collect::<Result<Vec<_>>>()?
        .iter()
        .any(|cpu| *cpu < SLOW_START))
}

/// The small inputs that the first reference gives the most varied answers to, smallest first.
fn shortlist(
    worker: &mut Worker,
    panel: &mut Panel,
    inputs: Vec<Input>,
    is_quick: bool,
) -> Result<Vec<Input>> {
    let mut answered = Vec::new();
    let step = if is_quick {
        1
    } else {
        inputs.len().div_ceil(POOL / 3).max(1)
    };
    for input in inputs.into_iter().step_by(step) {
        // The others may outvote the first where it fails.
        let answer = panel
            .answer(worker, 0, &input)?
            .or((panel.members.len() > 2).then(String::new));
        answered.extend(answer.map(|answer| (input, answer)));
    }
    let mut pool: Vec<_> = select::varied_first(answered, |(input, answer)| (input.class, answer))
        .into_iter()
        .take(POOL)
        .map(|(input, _)| input)
        .collect();
    pool.sort_by_key(|input| (input.class > Class::Small, input.text.len()));
    Ok(pool)
}

/// Adds the inputs that the panel agrees on, up to one that splits it.
fn agree(
    worker: &mut Worker,
    panel: &mut Panel,
    inputs: Vec<Input>,
    agreed: &mut Vec<Agreed>,
) -> Result<Option<Lack>> {
    for input in inputs {
        match panel.vote(worker, &input)? {
            Vote::Agreed(output, references) => agreed.push(Agreed {
                class: input.class,
                case: Case {
                    input: input.text,
                    output,
                },
                references,
                kills: false,
            }),
            Vote::Unanswered => {}
            Vote::Split(lack) => return Ok(Some(lack)),
        }
    }
    Ok(None)
}

/// Marks a test that the program fails, among those up to `largest`, and says whether any test kills it.
/// `None` if it does not compile.
fn kill(
    worker: &mut Worker,
    job: &Job,
    program: &Program,
    tests: &mut [Agreed],
    largest: Class,
    cpu_ms: u64,
) -> Result<Option<bool>> {
    let mut order: Vec<_> = tests
        .iter_mut()
        .filter(|test| test.class <= largest)
        .collect();
    order.sort_by_key(|test| (!test.kills, test.class >= Class::Large));
    let smallest = job
        .content
        .examples
        .iter()
        .min_by_key(|example| example.input.len());
    let failed = worker.first_failure(
        &job.content,
        program,
        smallest
            .into_iter()
            .chain(order.iter().map(|test| &test.case)),
        Some(cpu_ms),
    )?;
    if let Some(place) = failed.and_then(|place| place.checked_sub(smallest.iter().count())) {
        order[place].kills = true;
    }
    Ok(program.compiles().then_some(failed.is_some()))
}
