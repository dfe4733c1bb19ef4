//! Answers that were made elsewhere: by LiveCodeBench's runner, NeMo-Skills, OpenCompass, LiveCodeBench-Pro, or our own
//! `run export`.
//!
//! An [`AnswerFile`] is read first, without a release. `row` knows the fields of each tool. Then `matching` finds the item
//! that each row answers and checks what the row says about it, which gives [`Answers`].

mod entry;
mod exported;
mod file;
mod matching;
mod row;

use std::collections::BTreeMap;

pub use exported::{Exported, Generator, Provenance, Unscored};
pub use file::{AnswerFile, model_name};

use crate::language::Language;
use crate::problem::ItemId;
use crate::text::digest;

#[derive(Default)]
pub struct Answers {
    /// The samples of each item. No list is empty.
    pub rows: BTreeMap<ItemId, Vec<SubmittedSample>>,
    /// The items whose rows are refused because they are about something else than the release has, with the cause.
    pub contradicted: BTreeMap<ItemId, String>,
    /// Set if the answers are from one of our own runs.
    pub provenance: Option<Provenance>,
}

/// One answer, with whatever its file says about it.
#[derive(Clone, Default)]
pub struct SubmittedSample {
    /// The program or value. Without one, the answer has yet to be found in the reply.
    pub extracted: Option<String>,
    /// The program's language, if the file names one.
    pub language: Option<Language>,
    /// The model's whole reply.
    pub reply: Option<String>,
    /// Why the reply ended, in the provider's own word.
    pub finish_reason: Option<String>,
    /// One of our own runs found that the reply ended at the cap on tokens.
    pub cut_off: bool,
    /// The file's own verdict.
    pub passed: Option<bool>,
    /// In a file of repairs, the program that was to be mended.
    pub original: Option<String>,
    /// In one of our own repair runs: whether the program passed already, and so was kept.
    pub kept: Option<bool>,
    /// The sample is a fault in the run that it comes from, so it has no answer.
    pub is_fault: bool,
}

impl SubmittedSample {
    pub fn fault() -> Self {
        Self {
            is_fault: true,
            ..Self::default()
        }
    }

    /// The text that the answer is, or else the text that it is to be found in.
    pub fn text(&self) -> &str {
        self.extracted
            .as_deref()
            .or(self.reply.as_deref())
            .unwrap_or_default()
    }
}

impl Answers {
    /// Depends on the ids and the samples alone.
    pub fn digest(&self) -> String {
        digest(self.rows.iter().map(|(id, samples)| {
            let id = id.to_lowercase();
            let mut parts = vec![id.as_str()];
            for sample in samples {
                parts.push(sample.text());
                parts.extend(sample.language.map(|language| language.descriptor().name));
            }
            digest(parts)
        }))
    }

    /// Lets a sample name its language only if that is not `usual`, so that naming the usual one changes nothing.
    pub fn assume_language(&mut self, usual: Language) {
        for sample in self.rows.values_mut().flatten() {
            sample.language.take_if(|language| *language == usual);
        }
    }

    /// The languages of its samples, with `usual` for those that name none.
    pub fn languages(&self, usual: Language) -> Vec<Language> {
        let is_used = |language: &Language| {
            let mut answered = self
                .rows
                .values()
                .flatten()
                .filter(|sample| !sample.is_fault);
            answered.any(|sample| sample.language.unwrap_or(usual) == *language)
        };
        Language::all().filter(is_used).collect()
    }

    /// Drops the extracted answers, so that each is found anew in its reply. One with no reply is itself taken for one.
    pub fn forget_extracted(&mut self) {
        for sample in self.rows.values_mut().flatten() {
            let extracted = sample.extracted.take();
            sample.reply = sample.reply.take().or(extracted);
        }
    }
}
