//! How long work reports its progress. The work counts on a [`Step`], and an [`Observer`] decides what to show.

use std::fmt::Display;

/// The state of one step of some work, such as grading. Several steps may be under way at once.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The step's name, such as `building` or `grading`. It is for people to read, and may change between versions.
    pub step: &'a str,
    /// How many items are done.
    pub done: usize,
    /// How many items there are, if that is known in advance.
    pub total: Option<usize>,
    /// The names of the items that are under way, where each takes long.
    pub current: &'a [String],
    /// This is the step's last report.
    pub is_finished: bool,
}

/// Receives a report when a step starts, after each of its items, and when it ends. It may be called from any thread.
pub type Observer<'a> = &'a (dyn Fn(Progress<'_>) + Sync);

/// Counts the items of one step. Dropping it reports the step's end, whether or not the work succeeded.
pub struct Step<'a> {
    observer: Observer<'a>,
    name: String,
    done: usize,
    total: Option<usize>,
    current: Vec<String>,
}

impl<'a> Step<'a> {
    pub fn start(observer: Observer<'a>, name: impl Display, total: Option<usize>) -> Self {
        let step = Self {
            observer,
            name: name.to_string(),
            done: 0,
            total,
            current: Vec::new(),
        };
        step.report(false);
        step
    }

    /// Records that one more item is done.
    pub fn advance(&mut self) {
        self.done += 1;
        self.report(false);
    }

    /// Records that work on this item has begun.
    pub fn begin(&mut self, item: impl Display) {
        self.current.push(item.to_string());
        self.report(false);
    }

    /// Like [`Step::advance`], for an item that was begun.
    pub fn finish(&mut self, item: impl Display) {
        let item = item.to_string();
        self.current.retain(|other| *other != item);
        self.advance();
    }

    fn report(&self, is_finished: bool) {
        (self.observer)(Progress {
            step: &self.name,
            done: self.done,
            total: self.total,
            current: &self.current,
            is_finished,
        });
    }
}

impl Drop for Step<'_> {
    fn drop(&mut self) {
        self.report(true);
    }
}
