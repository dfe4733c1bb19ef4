//! Searches for the inputs that make good tests of one problem.
//!
//! One reference, the `probe`, answers every input and reports the branches and comparisons that it went through. These
//! and the kind of answer (`answers`) are the input's *features*. Each input becomes a row of the `table`, and one with a
//! new feature joins the *corpus*, from which further inputs are made. The steps are:
//!
//! 1. The generator's small inputs are tried.
//! 2. `editing` changes inputs of the corpus, and closes in on the edits that change the answer.
//! 3. `rehearsing` tries plans and ways of growing an input at a modest size, where a try is cheap.
//! 4. `large` and `kinds` make the large inputs from the best of these, `packs` joins test cases, and `cover` chooses the small ones.
//! 5. `targets` looks for inputs that catch wrong programs and `mutants` which those let through.
//!
//! The probe's answers only steer the search, and the panel decides every expected output. Each step ends when it has
//! used its share of *work*, which is counted from runs, steps and bytes. So a store gives the same tests on any
//! machine, unless a reference is far slower than its steps say (see [`MOST_OVERRUN`]).

mod answers;
mod constants;
mod cover;
mod editing;
mod kinds;
mod large;
mod mutants;
mod packs;
mod probe;
mod rehearsing;
mod table;
mod targets;

use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;

use super::build_input::BuildInput;
use super::inputs::{self, Sources};
use super::panel::Panel;
use super::phases::{Phase, Stopwatch};
use super::problem_spec::ProblemSpec;
use crate::judge::Worker;
use crate::problem::{Build, Purpose};
use crate::spec::{Class, Editor, Input, Spec};
pub use answers::words_of;
use probe::{LONG_LOAD, Probe};
use table::{Origin, Table};
pub use targets::{MutantScore, Target};

/// Work is in nanoseconds of a typical machine. This is one millisecond of it.
const MS: u64 = 1_000_000;
const WORK_FOR_FIRST_INPUTS: u64 = 150 * MS;
/// So many of the least inputs are always tried, and always become tests.
const LEAST_INPUTS: usize = 3;
/// What it takes to make or check an input, whether or not it is then run.
const WORK_OF_A_TRY: u64 = MS / 20;
const WORK_OF_A_BYTE: u64 = 150;
const WORK_OF_VALIDATING: u64 = 2 * MS;
/// A reference may spend its time in a library, where no step is counted. So a step of the search also ends when its runs
/// have taken this many times their share. A reference that always takes as long as on its examples never does.
const MOST_OVERRUN: u32 = 16;

pub struct Search<'a> {
    problem: &'a BuildInput,
    spec: &'a Spec,
    sources: Sources<'a>,
    /// Set if the specification can tell which inputs are valid.
    editor: Option<Editor<'a>>,
    probe: Probe,
    table: Table,
    rng: Rng,
    spent: Spending,
    /// The work that the present step has left for long runs of the probe, beside its own.
    work_for_long_runs: u64,
}

/// An input that should become a test, if the panel agrees on its answer.
pub struct Candidate {
    pub input: Input,
    pub purpose: Purpose,
    /// How many mutants and wrong programs it was the first to catch.
    pub kills: usize,
}

/// Each list has its most useful inputs first.
pub struct Proposal {
    pub small: Vec<Candidate>,
    /// How many of those are wanted. The rest stand in for any that are dropped.
    pub small_count: usize,
    pub large: Vec<Candidate>,
    pub mutants: MutantScore,
    /// How many inputs the probe has answered.
    pub inputs_tried: usize,
    /// Some kind of answer that many small inputs have was found for no large one.
    pub lacks_large_answer: bool,
}

/// A row of the table that is chosen for a test.
#[derive(Clone, Copy)]
struct Choice {
    row: usize,
    purpose: Purpose,
}

#[derive(Clone, Copy, Default)]
struct Spending {
    work: u64,
    cpu: Duration,
}

impl<'a> Search<'a> {
    /// Goes through the first three steps. The panel must not be empty.
    pub fn explore(
        worker: &mut Worker,
        panel: &Panel<'a>,
        spec: &'a Spec,
        mut sources: Sources<'a>,
        seed: u64,
        stopwatch: &mut Stopwatch,
    ) -> Result<Self> {
        let problem = panel.problem;
        stopwatch.enter(worker, Phase::SmallAnswers);
        let probe = Probe::of(worker, panel, seed)?;
        let constants = constants::gather(&problem.content, &probe.source);
        let editor = sources.generator.as_mut().map(|generator| {
            generator.constants = constants.clone();
            Editor::new(spec, constants, seed)
        });
        let mut search = Self {
            problem,
            spec,
            sources,
            editor,
            probe,
            table: Table::new(&problem.content),
            rng: Rng::with_seed(seed),
            spent: Spending::default(),
            work_for_long_runs: 0,
        };
        search.try_first_inputs(worker)?;
        stopwatch.enter(worker, Phase::Editing);
        search.edit(worker)?;
        stopwatch.enter(worker, Phase::Rehearsing);
        search.rehearse(worker)?;
        Ok(search)
    }

    /// As [`Self::explore`], for a problem that has its tests already. `None` if no inputs can be made.
    pub fn anew(
        worker: &mut Worker,
        panel: &Panel<'a>,
        specification: &'a ProblemSpec,
        seed: u64,
        stopwatch: &mut Stopwatch,
    ) -> Result<Option<Self>> {
        let build = &mut Build::default();
        let Ok(sources) = inputs::sources(worker, panel.problem, specification, seed, build)?
        else {
            return Ok(None);
        };
        Self::explore(worker, panel, &specification.spec, sources, seed, stopwatch).map(Some)
    }

    /// Goes through the last two steps. `wrong` are programs that are known to be wrong.
    pub fn propose(
        mut self,
        worker: &mut Worker,
        panel: &mut Panel,
        wrong: &[&Target],
        stopwatch: &mut Stopwatch,
    ) -> Result<Proposal> {
        stopwatch.enter(worker, Phase::LargeInputs);
        let (mut large, lacks_large_answer) = self.choose_large(worker, panel)?;
        stopwatch.enter(worker, Phase::Selecting);
        let (mut small, small_count) = self.choose_small(panel);

        let mut chosen = Vec::from_iter(small.iter().take(small_count).map(|choice| choice.row));
        chosen.extend(large.iter().map(|choice| choice.row));
        stopwatch.enter(worker, Phase::WrongPrograms);
        let of_wrong = self.hunt(worker, wrong, &mut chosen)?;
        stopwatch.enter(worker, Phase::Mutants);
        let (of_mutants, mutants) = self.hunt_mutants(worker, &mut chosen)?;

        for (rows, purpose) in [
            (of_mutants, Purpose::Mutant),
            (of_wrong, Purpose::WrongProgram),
        ] {
            for row in rows.into_iter().flatten() {
                let is_large = self.table.rows[row].input.class >= Class::Large;
                let (choices, count) = if is_large {
                    (&mut large, usize::MAX)
                } else {
                    (&mut small, small_count)
                };
                // It goes first, so that no other input takes its place.
                let place = choices.iter().position(|choice| choice.row == row);
                let earlier = place.map(|place| choices.remove(place));
                let choice = earlier.filter(|_| place < Some(count));
                choices.insert(0, choice.unwrap_or(Choice { row, purpose }));
            }
        }
        let is_killer = |choice: &Choice| self.table.rows[choice.row].kills > 0;
        let killers = small.iter().filter(|choice| is_killer(choice)).count();
        Ok(Proposal {
            small: self.take_candidates(&small),
            small_count: small_count.max(killers),
            large: self.take_candidates(&large),
            mutants,
            inputs_tried: self.table.by_kind.iter().map(Vec::len).sum(),
            lacks_large_answer,
        })
    }

    fn take_candidates(&mut self, choices: &[Choice]) -> Vec<Candidate> {
        let take = |choice: &Choice| {
            let row = &mut self.table.rows[choice.row];
            Candidate {
                input: Input {
                    class: row.input.class,
                    text: std::mem::take(&mut row.input.text),
                },
                purpose: choice.purpose,
                kills: row.kills,
            }
        };
        choices.iter().map(take).collect()
    }

    /// Those for which the work does not suffice are not run, and may still become tests.
    fn try_first_inputs(&mut self, worker: &mut Worker) -> Result<()> {
        let example = |text: &String| (Input::of_text(text.clone()), Origin::Example);
        let examples = self.problem.content.examples.iter();
        let mut inputs = Vec::from_iter(examples.map(|case| example(&case.input)));
        let mut from_spec = std::mem::take(&mut self.sources.from_spec);
        from_spec.sort_by_cached_key(order_of_least);
        let leading = inputs.len() + from_spec.len().min(LEAST_INPUTS);
        inputs.extend(
            from_spec
                .into_iter()
                .map(|input| (input, Origin::Generated)),
        );
        let from_program = std::mem::take(&mut self.sources.from_program).into_iter();
        inputs.extend(from_program.map(|input| (input, Origin::Program)));
        self.rng.shuffle(&mut inputs[leading..]);

        let limit = self.start_step(WORK_FOR_FIRST_INPUTS);
        for (input, origin) in inputs {
            if self.table.has(&input) {
                continue;
            }
            if self.is_within(limit) && input.class < Class::Large {
                self.observe(worker, input, origin)?;
            } else {
                self.table.add(input, origin, None);
            }
        }
        Ok(())
    }

    /// Gives the limit of a step that has this much work. A few long runs would use all of it, so they get their own.
    fn start_step(&mut self, work: u64) -> Spending {
        self.work_for_long_runs = work / 2 * u64::from(self.problem.effort);
        self.limit_after(work)
    }

    /// What will have been spent when this much more work is done, or more at a higher effort.
    fn limit_after(&self, work: u64) -> Spending {
        let work = work * u64::from(self.problem.effort);
        Spending {
            work: self.spent.work + work,
            cpu: self.spent.cpu + MOST_OVERRUN * Duration::from_nanos(work),
        }
    }

    fn is_within(&self, limit: Spending) -> bool {
        self.spent.work < limit.work && self.spent.cpu < limit.cpu
    }

    /// Charges for a try at making an input, and gives the input if it is new and valid.
    fn admit(&mut self, worker: &mut Worker, made: Option<Input>) -> Result<Option<Input>> {
        let bytes = made.as_ref().map_or(0, |input| input.text.len() as u64);
        self.spent.work += WORK_OF_A_TRY + WORK_OF_A_BYTE * bytes;
        let Some(input) = made.filter(|input| !self.table.has(input)) else {
            return Ok(None);
        };
        let validator = &self.sources.validator;
        if validator.0.is_some() {
            self.spent.work += WORK_OF_VALIDATING;
        }
        Ok(validator.accepts(worker, &input.text)?.then_some(input))
    }

    /// Runs the probe on an input that was just made, if that is new and valid, and gives its row.
    fn try_input(
        &mut self,
        worker: &mut Worker,
        made: Option<Input>,
        origin: Origin,
    ) -> Result<Option<usize>> {
        let admitted = self.admit(worker, made)?;
        admitted
            .map(|input| self.observe(worker, input, origin))
            .transpose()
    }

    /// Once long runs have had their work, further ones are cut short, unless nearly every run is long.
    fn observe(&mut self, worker: &mut Worker, input: Input, origin: Origin) -> Result<usize> {
        let may_be_long = self.work_for_long_runs > 0
            || self.table.least_load > LONG_LOAD / 2.0
            || input.class >= Class::Large
            || matches!(origin, Origin::Example);
        let observation = self
            .probe
            .observe(worker, self.problem, &input, may_be_long)?;
        if observation.load > LONG_LOAD && self.work_for_long_runs > 0 {
            self.work_for_long_runs = self.work_for_long_runs.saturating_sub(observation.work);
        } else {
            self.spent.work += observation.work;
        }
        self.spent.cpu += observation.cpu;
        Ok(self.table.add(input, origin, Some(observation)))
    }
}

/// The sum of its bytes grows with an input's length and with its values.
fn order_of_least(input: &Input) -> u64 {
    input.text.bytes().map(u64::from).sum()
}
