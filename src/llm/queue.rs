//! The prompts that are still to be asked, and what the results so far say about them.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{Conversation, Fault, ReplyOrFault};

/// After this many requests in a row have got no reply, the server may be down.
pub const MOST_FAULTS_IN_A_ROW: usize = 40;
/// A prompt that the server has rejected this often, and never answered, is not sent for its other samples.
const MOST_REJECTIONS: usize = 2;

/// One request to make, with whatever tells the caller what it is for.
pub struct PendingRequest<Tag> {
    pub tag: Tag,
    pub prompt: Conversation,
}

pub struct Queue<Tag> {
    waiting: VecDeque<PendingRequest<Tag>>,
    answered: HashSet<Conversation>,
    failed: HashSet<Conversation>,
    rejections: HashMap<Conversation, Vec<Fault>>,
    faults_in_a_row: usize,
    last_cause: String,
}

impl<Tag> Queue<Tag> {
    pub fn new(requests: impl Iterator<Item = PendingRequest<Tag>>) -> Self {
        Self {
            waiting: requests.collect(),
            answered: HashSet::new(),
            failed: HashSet::new(),
            rejections: HashMap::new(),
            faults_in_a_row: 0,
            last_cause: String::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn take_next(&mut self) -> Option<PendingRequest<Tag>> {
        self.waiting.pop_front()
    }

    /// A request that is likely to get a reply if any can, and whose prompt has never failed. It is in turn the shortest and
    /// the last, because a prompt may be rejected for its length, or for something that its neighbours share.
    pub fn take_most_promising(&mut self) -> Option<PendingRequest<Tag>> {
        let requests = self.waiting.iter().enumerate();
        let mut untried = requests.filter(|(_, request)| !self.failed.contains(&request.prompt));
        let (index, _) = if self.failed.len().is_multiple_of(2) {
            untried.next_back()?
        } else {
            untried.min_by_key(|(_, request)| request.prompt.text().len())?
        };
        self.waiting.remove(index)
    }

    /// The fault that the prompt is sure to meet again, if there is one.
    pub fn known_fault(&self, prompt: &Conversation) -> Option<Fault> {
        let rejections = self.rejections.get(prompt)?;
        if rejections.len() < MOST_REJECTIONS || self.answered.contains(prompt) {
            return None;
        }
        rejections.last().cloned()
    }

    /// `server_works` says that the server has replied under these settings. A rejection or a block is then the
    /// prompt's own trouble, and no sign that the server is down.
    pub fn record(&mut self, prompt: &Conversation, result: &ReplyOrFault, server_works: bool) {
        let Err(fault) = result else {
            self.answered.insert(prompt.clone());
            self.faults_in_a_row = 0;
            return;
        };
        self.failed.insert(prompt.clone());
        self.last_cause = fault.cause.clone();
        if fault.is_rejection {
            let rejections = self.rejections.entry(prompt.clone()).or_default();
            rejections.push(fault.clone());
        }
        let is_about_the_prompt = fault.is_rejection || fault.block.is_some();
        if !(server_works && is_about_the_prompt) {
            self.faults_in_a_row += 1;
        }
    }

    pub fn has_answered_any(&self) -> bool {
        !self.answered.is_empty()
    }

    pub fn server_seems_down(&self) -> bool {
        self.faults_in_a_row >= MOST_FAULTS_IN_A_ROW
    }

    pub fn last_cause(&self) -> &str {
        &self.last_cause
    }
}
