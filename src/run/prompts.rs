//! Where a run's prompts come from: a template that is filled for each item, or a file of messages made elsewhere.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::request::{ModelRequest, Request};
use crate::io::input::{Id, Records};
use crate::llm::{Conversation, Prompt};
use crate::problem::ItemId;
use crate::scenario;
use crate::text::{Setting, UsageError, digest, to_json};

pub enum Prompts {
    Template(Template),
    File(BTreeMap<ItemId, Conversation>),
}

pub struct Template {
    prompt: Prompt,
    /// The operator's system message.
    system: Option<String>,
    is_for_base_model: bool,
}

/// A line of a file of messages.
#[derive(Deserialize)]
struct MessagesRow {
    id: Id,
    messages: Conversation,
}

impl Prompts {
    pub fn open(request: &Request, model: &ModelRequest) -> Result<Self> {
        let style = request.style;
        if let Some(path) = &model.messages {
            return Ok(Self::File(read_messages(path, style.base)?));
        }
        Ok(Self::Template(Template {
            prompt: scenario::prompt(request.scenario, model.prompt.as_deref(), style)?,
            system: model.system.clone(),
            is_for_base_model: style.base,
        }))
    }

    /// Stands for them in a run's identity. The order and the layout of a file's lines do not count.
    pub fn digest(&self) -> String {
        match self {
            Self::Template(template) => template.prompt.digest(),
            Self::File(rows) => digest(
                rows.iter()
                    .map(|(id, messages)| to_json(&(id.to_lowercase(), messages))),
            ),
        }
    }

    pub fn has(&self, id: &ItemId) -> bool {
        match self {
            Self::Template(_) => true,
            Self::File(rows) => rows.contains_key(id),
        }
    }

    /// `values` are those that a template may use.
    pub fn for_item(&self, id: &ItemId, values: Value) -> Result<Conversation> {
        match self {
            Self::Template(template) => template.render(values),
            Self::File(rows) => {
                let messages = rows.get(id).cloned();
                messages.with_context(|| format!("{id} has no messages"))
            }
        }
    }
}

impl Template {
    fn render(&self, values: Value) -> Result<Conversation> {
        let rendered = self.prompt.render(values)?;
        if rendered.instructions().is_none() {
            return Ok(Conversation::new(self.system.clone(), rendered.text()));
        }
        let refuse = |other: Setting| {
            UsageError(format!(
                "{other} cannot apply, because the template has a system part"
            ))
        };
        ensure!(self.system.is_none(), refuse(Setting("system")));
        ensure!(!self.is_for_base_model, refuse(Setting("completions")));
        Ok(rendered)
    }
}

fn read_messages(path: &Path, is_for_base_model: bool) -> Result<BTreeMap<ItemId, Conversation>> {
    let mut rows = BTreeMap::new();
    for record in Records::open(path)? {
        let record = record?;
        let MessagesRow { id, messages } = record.parse()?;
        let id = ItemId::from(id.0);
        let place = &record.place;
        messages.check().with_context(|| format!("{place}: {id}"))?;
        ensure!(
            !is_for_base_model || messages.messages().len() == 1,
            "{place}: {id} has several messages, and with {} a prompt is one text",
            Setting("completions")
        );
        let earlier = rows.insert(id.clone(), messages.clone());
        ensure!(
            earlier.is_none_or(|earlier| earlier == messages),
            "{place}: {id} has other messages on an earlier line"
        );
    }
    ensure!(!rows.is_empty(), "{} holds no messages", path.display());
    Ok(rows)
}
