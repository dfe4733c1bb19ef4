//! The messages that a model is sent for one reply.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{items_of, text_of};
use crate::text::display_as_serde;

/// A list of messages. The samples of an item share one, so a clone is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Vec<Message>", into = "Vec<Message>")]
pub struct Conversation(Arc<[Message]>);

/// A message as OpenAI's chat endpoint takes it. The other protocols are given its role and its text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub role: Role,
    /// A string, or a list of parts that each have a `text`.
    pub content: Value,
    #[serde(flatten)]
    other_fields: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    /// OpenAI's newer name for the system.
    Developer,
    User,
    Assistant,
}

display_as_serde!(Role);

impl Message {
    fn new(role: Role, text: String) -> Self {
        Self {
            role,
            content: Value::String(text),
            other_fields: Map::new(),
        }
    }

    pub fn text(&self) -> String {
        let mut text = text_of(&self.content).to_owned();
        for part in items_of(&self.content) {
            text += text_of(&part["text"]);
        }
        text
    }

    fn is_instruction(&self) -> bool {
        matches!(self.role, Role::System | Role::Developer)
    }

    fn holds_only_text(&self) -> bool {
        match &self.content {
            Value::String(_) => true,
            Value::Array(parts) => parts.iter().all(|part| part["text"].is_string()),
            _ => false,
        }
    }
}

impl Conversation {
    /// One message from the user, after the system message if there is one.
    pub fn new(system: Option<String>, user: String) -> Self {
        let mut messages = Vec::new();
        if let Some(system) = system {
            messages.push(Message::new(Role::System, system));
        }
        messages.push(Message::new(Role::User, user));
        Self::from(messages)
    }

    pub fn messages(&self) -> &[Message] {
        &self.0
    }

    /// The system messages as one text, for the protocols that keep it apart from the turns.
    pub fn instructions(&self) -> Option<String> {
        let instructions = self.0.iter().filter(|message| message.is_instruction());
        let texts: Vec<String> = instructions.map(Message::text).collect();
        if texts.is_empty() {
            return None;
        }
        Some(texts.join("\n\n"))
    }

    /// What the user and the assistant say.
    pub fn turns(&self) -> impl Iterator<Item = &Message> {
        self.0.iter().filter(|message| !message.is_instruction())
    }

    /// The text of all the messages, with nothing between them.
    pub fn text(&self) -> String {
        self.0.iter().map(Message::text).collect()
    }

    /// Fails unless the reply to these messages would be a whole answer, and all of it the model's own.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.0.iter().all(Message::holds_only_text),
            "a message's content must be a string, or a list of parts that each have a text"
        );
        let Some(last) = self.turns().last() else {
            bail!("there is no message from the user");
        };
        ensure!(
            last.role == Role::User,
            "the last message is the assistant's, so the reply would be only the rest of an answer"
        );
        ensure!(
            !last.text().trim().is_empty(),
            "the user's message is empty"
        );
        Ok(())
    }
}

impl From<String> for Conversation {
    fn from(user: String) -> Self {
        Self::new(None, user)
    }
}

impl From<Vec<Message>> for Conversation {
    fn from(messages: Vec<Message>) -> Self {
        Self(messages.into())
    }
}

impl From<Conversation> for Vec<Message> {
    fn from(conversation: Conversation) -> Self {
        conversation.0.to_vec()
    }
}
