//! A file of answers that were made elsewhere.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use crate::input::{Id, Records};
use crate::problem::id_key;
use crate::util::{digest, regex};

pub struct Answers {
    /// By the id's key.
    pub rows: BTreeMap<String, Answer>,
}

pub struct Answer {
    pub id: String,
    /// Never empty.
    pub samples: Vec<String>,
    /// The file's own verdicts, if it has one for each sample.
    pub passed: Option<Vec<bool>>,
}

#[derive(Deserialize)]
struct Row {
    question_id: Id,
    code_list: Vec<Option<String>>,
    graded_list: Option<Vec<bool>>,
}

impl Answers {
    pub fn read(path: &Path) -> Result<Self> {
        let mut rows = BTreeMap::new();
        for record in Records::open(path)? {
            let record = record?;
            let Row { question_id: Id(id), code_list, graded_list } = record.parse()?;
            let mut samples: Vec<_> = code_list.into_iter().map(Option::unwrap_or_default).collect();
            // Passing over a problem that got no answer would raise the score.
            if samples.is_empty() {
                samples.push(String::new());
            }
            let passed = graded_list.filter(|list| list.len() == samples.len());
            if let Some(earlier) = rows.insert(id_key(&id), Answer { id, samples, passed }) {
                bail!("{}: {} has answers on an earlier line too: put them in one list", record.place, earlier.id);
            }
        }
        ensure!(!rows.is_empty(), "{} holds no answers", path.display());
        Ok(Self { rows })
    }

    pub fn digest(&self) -> String {
        digest(self.rows.iter().map(|(key, answer)| digest([key].into_iter().chain(&answer.samples))))
    }

    /// LiveCodeBench names the folder after the model, and the file after the settings.
    pub fn model_name(path: &Path) -> String {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match path.parent().filter(|_| regex!(r"(?i)^(scenario\.|codegeneration_|selfrepair_)").is_match(&name(&path)))
        {
            Some(folder) => name(folder),
            None => regex!(r"(?i)(_eval_all)?(\.(jsonl?|gz|zst))*$").replace(&name(&path), "").into_owned(),
        }
    }
}
