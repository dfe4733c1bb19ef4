//! The references of one problem, and the answers that they agree on.
//!
//! Each reference is a [`Member`] of the [`Panel`]. Every member answers an input, and equal answers form a group. A
//! group's support is the number of *voters* in it, where all the files of one author are one voter. The sizes of the
//! groups decide the [`Vote`].
//!
//! Members of the fastest languages are asked first. Once two voters agree and nobody differs, the input is *settled*.
//! The others are then spared it if it is large, or if they are costly. Only for a test that is kept, one member of each
//! language is always asked, to show whether that language can pass.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;

use super::build_input::BuildInput;
use super::member::Member;
use super::references::Reference;
use super::runner::{Answer, InputKey, Question};
use crate::judge::Worker;
use crate::problem::{Case, MissingReason};
use crate::spec::{Class, Input};
use crate::text::{excerpt, to_json};

/// So many voters settle an input, if nobody who was asked differs.
const SETTLING_VOTERS: usize = 2;
/// How much of an input goes into a message.
const SHOWN_CHARACTERS: usize = 300;

/// The references that vote on one problem's inputs.
pub struct Panel<'a> {
    pub problem: &'a BuildInput,
    /// The time in which a member must answer.
    cpu_ms: u64,
    /// Best first.
    pub members: Vec<Member<'a>>,
    /// The former members that a clear majority has shown to be wrong.
    pub outvoted: Vec<Member<'a>>,
    /// The inputs whose answer only a model's programs gave.
    answered_by_models: HashSet<InputKey>,
}

/// What an input is when the panel is asked about it.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Candidate,
    /// Its answer will be an expected output, so one member must give that in a new process.
    Kept,
}

/// What the panel says about one input.
pub enum Vote {
    /// A clear majority gives this answer.
    Agreed { answer: String, voters: usize },
    /// All who answered agree, but too many crashed. The input may be invalid.
    TooFewAnswers { answer: String, voters: usize },
    /// Nobody answered, or too few did and they differ.
    Unanswered,
    /// Enough answered, and no answer has a clear majority. Or the checker program accepts none of the answers.
    Split(MissingReason),
}

/// What the members did with one input. A member is named by its index in the panel.
#[derive(Default)]
struct Poll {
    /// The group with the most support is first.
    groups: Vec<AnswerGroup>,
    /// The members that gave an answer.
    answering: Vec<usize>,
    /// Those, and the members whose failure casts doubt on the input.
    counted: Vec<usize>,
    /// The members whose answer the checker program does not accept, each with what it does instead. They count nowhere.
    refuted: Vec<(usize, String)>,
}

impl Poll {
    fn is_unanimous(&self) -> bool {
        self.groups.len() <= 1 && self.refuted.is_empty() && self.counted == self.answering
    }
}

/// The members that give one answer.
struct AnswerGroup {
    answer: String,
    members: Vec<usize>,
    voters: usize,
}

/// A majority is clear when it is everyone, or when it is at least two who make up two thirds or more of the total.
fn is_clear_majority(count: usize, total: usize) -> bool {
    count == total || (count >= 2 && 3 * count >= 2 * total)
}

impl<'a> Panel<'a> {
    /// A member must answer within `cpu_ms`.
    pub fn new(problem: &'a BuildInput, cpu_ms: u64, references: Vec<Reference<'a>>) -> Self {
        Self {
            problem,
            cpu_ms,
            members: references.into_iter().map(Member::new).collect(),
            outvoted: Vec::new(),
            answered_by_models: HashSet::new(),
        }
    }

    pub fn set_time_limit(&mut self, cpu_ms: u64) {
        self.cpu_ms = cpu_ms;
    }

    pub fn question<'i>(&self, input: &'i Input) -> Question<'i> {
        Question::new(input, self.cpu_ms)
    }

    /// The answer of the member that a vote would ask first.
    pub fn first_answer(&mut self, worker: &mut Worker, input: &Input) -> Result<Answer> {
        let question = self.question(input);
        match self
            .members
            .iter_mut()
            .min_by_key(|member| member.slowness())
        {
            Some(member) => member.answer(worker, self.problem, question, true),
            None => Ok(Answer::Crashed),
        }
    }

    /// Whether the expected output of any of these tests has only a model behind it. A person's reference on the panel
    /// may have crashed or run out of time there.
    pub fn rests_on_a_model(&self, tests: &[Case]) -> bool {
        tests
            .iter()
            .any(|test| self.answered_by_models.contains(&InputKey::of(&test.input)))
    }

    /// Asks the members about the input. Those who are outvoted leave the panel.
    pub fn vote(&mut self, worker: &mut Worker, input: &Input, standing: Standing) -> Result<Vote> {
        let question = self.question(input);
        let Poll {
            mut groups,
            answering,
            counted,
            refuted,
        } = self.poll(worker, question, standing)?;
        if groups.is_empty() {
            return Ok(match refuted.first() {
                Some((member, objection)) => {
                    Vote::Split(self.describe_refusal(input, *member, objection))
                }
                None => Vote::Unanswered,
            });
        }
        if self.has_only_models(&groups[0]) {
            self.answered_by_models.insert(question.key);
        }

        if !is_clear_majority(self.count_voters(&answering), self.count_voters(&counted)) {
            if groups.len() > 1 {
                return Ok(Vote::Unanswered);
            }
            let AnswerGroup { answer, voters, .. } = groups.remove(0);
            return Ok(Vote::TooFewAnswers { answer, voters });
        }
        if !self.first_group_wins(&groups, &counted) {
            return Ok(Vote::Split(self.describe_split(input, groups)));
        }

        let AnswerGroup { answer, voters, .. } = groups.remove(0);
        let dissenting = groups.into_iter().flat_map(|group| group.members);
        self.remove_outvoted(
            dissenting
                .chain(refuted.into_iter().map(|(member, _)| member))
                .collect(),
        );
        Ok(Vote::Agreed { answer, voters })
    }

    /// Whether a member trips, fails on the input or differs from the others, in a way that may mean that the input is
    /// invalid. Nobody leaves the panel, and a time-out here is not held against a later input.
    pub fn is_troubled_by(&mut self, worker: &mut Worker, input: &Input) -> Result<bool> {
        if self.trips_on(worker, input)? {
            return Ok(true);
        }
        let poll = self.poll(worker, self.question(input), Standing::Candidate)?;
        self.members.iter_mut().for_each(Member::forget_time_outs);
        let Some(leading) = poll.groups.first() else {
            return Ok(true);
        };
        if poll.is_unanimous() {
            return Ok(false);
        }
        let mut others = (0..self.members.len()).filter(|index| !leading.members.contains(index));
        Ok(others.any(|index| !self.is_likely_wrong(&self.members[index], leading)))
    }

    /// A model's program is often wrong, and so is an attempt beside which its author has a file that answers otherwise.
    fn is_likely_wrong(&self, member: &Member, leading: &AnswerGroup) -> bool {
        let mut voters = leading
            .members
            .iter()
            .map(|index| &self.members[*index].voter);
        let is_attempt =
            !member.solution.is_in_own_folder() && voters.any(|voter| *voter == member.voter);
        let is_outweighed = leading.voters > 1 || !self.has_only_models(leading);
        is_attempt || (member.is_model() && is_outweighed)
    }

    /// If any member differs, all of them are asked, each in a new process. What a shared process or a copy did earlier
    /// may have changed its answer.
    fn poll(
        &mut self,
        worker: &mut Worker,
        question: Question,
        standing: Standing,
    ) -> Result<Poll> {
        let poll = self.ask_members(worker, question, Some(standing))?;
        if poll.is_unanimous() {
            return Ok(poll);
        }
        let in_new_process = Question {
            needs_new_process: true,
            ..question
        };
        self.ask_members(worker, in_new_process, None)
    }

    /// With no `standing`, nobody is spared.
    fn ask_members(
        &mut self,
        worker: &mut Worker,
        question: Question,
        standing: Option<Standing>,
    ) -> Result<Poll> {
        let input = question.input;
        let is_large = input.class >= Class::Large;
        let is_kept = standing == Some(Standing::Kept);
        let mut order = Vec::from_iter(0..self.members.len());
        order.sort_by_key(|index| self.members[*index].slowness());

        let mut poll = Poll::default();
        let mut asked_languages = Vec::new();
        for index in order {
            let is_settled = standing.is_some() && self.is_settled_by(&poll);
            let member = &mut self.members[index];
            let language = member.solution.language;
            let shows_language =
                is_kept && !member.is_too_slow && !asked_languages.contains(&language);
            asked_languages.push(language);
            if is_settled && (is_large || member.is_costly()) && !shows_language {
                continue;
            }
            let question = Question {
                needs_new_process: question.needs_new_process
                    || (is_kept && poll.groups.is_empty()),
                ..question
            };
            match member.answer(worker, self.problem, question, !is_settled)? {
                Answer::Given(answer) => {
                    if let Some(objection) =
                        self.problem.objection_to(worker, &input.text, &answer)?
                    {
                        poll.refuted.push((index, objection));
                        continue;
                    }
                    self.add_to_group(worker, &mut poll.groups, input, index, answer)?;
                    poll.answering.push(index);
                    poll.counted.push(index);
                }
                // Being slow on a large input says nothing about the input. On a small one it may be an endless loop,
                // unless others have settled it.
                Answer::OverLimit if is_large || is_settled => {}
                Answer::OverLimit | Answer::Crashed | Answer::Unusable => poll.counted.push(index),
            }
        }
        poll.groups
            .sort_by_key(|group| Reverse((group.voters, group.members.len())));
        Ok(poll)
    }

    /// Samples of one model share its mistakes, so they settle nothing while a person has not been asked.
    fn is_settled_by(&self, poll: &Poll) -> bool {
        let is_enough = |group: &AnswerGroup| {
            group.voters >= SETTLING_VOTERS
                && (!self.has_only_models(group) || self.members.iter().all(Member::is_model))
        };
        poll.is_unanimous() && poll.groups.iter().any(is_enough)
    }

    /// Puts a member in the group whose answer the problem's checker takes for the same, or else in a new one.
    fn add_to_group(
        &self,
        worker: &mut Worker,
        groups: &mut Vec<AnswerGroup>,
        input: &Input,
        member: usize,
        answer: String,
    ) -> Result<()> {
        for group in groups.iter_mut() {
            if self
                .problem
                .accepts(worker, &input.text, &group.answer, &answer)?
            {
                group.members.push(member);
                group.voters = self.count_voters(&group.members);
                return Ok(());
            }
        }
        groups.push(AnswerGroup {
            answer,
            members: vec![member],
            voters: 1,
        });
        Ok(())
    }

    fn first_group_wins(&self, groups: &[AnswerGroup], counted: &[usize]) -> bool {
        let [first, second, ..] = groups else {
            return true;
        };
        // Samples of one model share its mistakes, so no number of them outvotes a person.
        if self.has_only_models(first) && !groups.iter().all(|group| self.has_only_models(group)) {
            return false;
        }
        let voters = self.count_voters(counted);
        // The operator's own folder may hold the programs of several people, so where it stands alone its files decide.
        if voters == 1 && self.members[counted[0]].solution.is_in_own_folder() {
            return is_clear_majority(first.members.len(), counted.len());
        }
        first.voters > second.voters && is_clear_majority(first.voters, voters)
    }

    fn describe_split(&self, input: &Input, groups: Vec<AnswerGroup>) -> MissingReason {
        let mut answers = Vec::new();
        for group in groups {
            let solution = self.members[group.members[0]].solution;
            answers.push((group.answer, solution.digest()));
        }
        MissingReason::Agreement {
            input: input.text.clone(),
            answers,
        }
    }

    fn describe_refusal(&self, input: &Input, member: usize, objection: &str) -> MissingReason {
        MissingReason::Solution {
            detail: format!(
                "the checker {objection} the answer of solution {:.12} to the input {}, and accepts no other's",
                self.members[member].solution.digest(),
                to_json(&excerpt(&input.text, SHOWN_CHARACTERS))
            ),
        }
    }

    fn remove_outvoted(&mut self, mut indices: Vec<usize>) {
        // The last goes first, so that the other indices stay right.
        indices.sort_unstable();
        for index in indices.into_iter().rev() {
            self.outvoted.push(self.members.remove(index));
        }
    }

    fn has_only_models(&self, group: &AnswerGroup) -> bool {
        group
            .members
            .iter()
            .all(|index| self.members[*index].is_model())
    }

    fn count_voters(&self, members: &[usize]) -> usize {
        let voters = members.iter().map(|index| &self.members[*index].voter);
        voters.collect::<HashSet<_>>().len()
    }
}
