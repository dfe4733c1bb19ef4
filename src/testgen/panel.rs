//! The references of one problem, and the answers that they agree on.
//!
//! Each reference is a [`Member`] of the [`Panel`]. Every member answers an input, and equal answers form a group. A
//! group's support is the number of *voters* in it, where all the files of one author are one voter. The sizes of the
//! groups decide the [`Vote`].
//!
//! A large input takes long to answer. So the fastest languages go first there, and once two voters agree with none
//! against them, only one member of each other language is still asked.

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

/// So many voters settle a large input, if nobody who was asked differs.
const VOTERS_FOR_LARGE: usize = 2;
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

    /// One member's answer, with no vote.
    pub fn answer_of(
        &mut self,
        worker: &mut Worker,
        member: usize,
        input: &Input,
    ) -> Result<Answer> {
        let question = self.question(input);
        let member = &mut self.members[member];
        match member.checked_answer(worker, self.problem, question)? {
            Some(Answer::Crashed) => Ok(Answer::Crashed),
            _ => member.answer(worker, self.problem, question, true),
        }
    }

    /// Whether the expected output of any of these tests has only a model behind it. A person's reference on the panel
    /// may have crashed or run out of time there.
    pub fn rests_on_a_model(&self, tests: &[Case]) -> bool {
        tests
            .iter()
            .any(|test| self.answered_by_models.contains(&InputKey::of(&test.input)))
    }

    /// Asks every member about the input. Members who are outvoted leave the panel.
    pub fn vote(&mut self, worker: &mut Worker, input: &Input) -> Result<Vote> {
        let question = self.question(input);
        let Poll {
            mut groups,
            answering,
            counted,
            refuted,
        } = self.poll_for_a_test(worker, question)?;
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
        let poll = self.poll(worker, self.question(input))?;
        self.members.iter_mut().for_each(Member::forget_time_outs);
        let Some(leading) = poll.groups.first() else {
            return Ok(true);
        };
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

    /// A process that has answered other inputs may answer wrongly. So an expected output needs one member to have given
    /// it in a process of its own.
    fn poll_for_a_test(&mut self, worker: &mut Worker, question: Question) -> Result<Poll> {
        let poll = self.poll(worker, question)?;
        let is_shared = |index: &usize| {
            let reply = self.members[*index].answered(question.key);
            reply.is_some_and(|reply| reply.is_from_shared_process)
        };
        let Some(&first) = poll.answering.first() else {
            return Ok(poll);
        };
        if !poll.answering.iter().all(is_shared) {
            return Ok(poll);
        }
        let alone = Question {
            needs_own_process: true,
            ..question
        };
        self.members[first].answer(worker, self.problem, alone, true)?;
        self.poll(worker, question)
    }

    /// For the same reason, members who differ answer again in processes of their own.
    fn poll(&mut self, worker: &mut Worker, question: Question) -> Result<Poll> {
        let poll = self.ask_members(worker, question)?;
        if poll.is_unanimous() || question.needs_own_process {
            return Ok(poll);
        }
        let alone = Question {
            needs_own_process: true,
            ..question
        };
        self.ask_members(worker, alone)
    }

    fn ask_members(&mut self, worker: &mut Worker, question: Question) -> Result<Poll> {
        let input = question.input;
        let is_large = input.class >= Class::Large;
        let mut order = Vec::from_iter(0..self.members.len());
        // Measured times would choose other members on other days, and their answers may be written otherwise.
        if is_large {
            order.sort_by_key(|index| {
                self.members[*index]
                    .solution
                    .language
                    .descriptor()
                    .timing
                    .factor
            });
        }
        let mut poll = Poll::default();
        let mut asked_languages = Vec::new();
        for index in order {
            let is_settled = is_large && self.is_settled_by(&poll);
            let member = &mut self.members[index];
            let is_first_of_language = !asked_languages.contains(&member.solution.language);
            asked_languages.push(member.solution.language);
            if is_settled && (member.is_slow || !is_first_of_language) {
                continue;
            }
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
                // Being slow on a large input says nothing about the input. On a small one it may be an endless loop.
                Answer::OverLimit if is_large => {}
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
            group.voters >= VOTERS_FOR_LARGE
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
