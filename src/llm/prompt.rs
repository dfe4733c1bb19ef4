//! Prompt templates, in Jinja's syntax. A block named `system` is the system message, and the rest is the user's.

use std::path::Path;

use anyhow::{Context, Result};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use super::Conversation;
use crate::io::input;
use crate::language::Language;
use crate::problem::Content;
use crate::text::digest;

/// Renders the template that is named `prompt`, with `system_mark` before and after its system part, if it has one.
const WITH_MARKED_SYSTEM_PART: &str = r#"{% extends "prompt" %}{% block system %}{{ system_mark }}{{ super() }}{{ system_mark }}{% endblock %}"#;

/// A built-in template whose text has changed since a release, and which still writes every prompt that it wrote then.
struct ExtendedTemplate {
    present_digest: &'static str,
    released_digest: &'static str,
}

/// A run refuses a template with another digest. These keep their released digests, so that earlier runs resume.
const EXTENDED_TEMPLATES: [ExtendedTemplate; 2] = [
    // generation.jinja
    ExtendedTemplate {
        present_digest: "62074ce63a308f14052331982b01a48ac7880bb69d7aa0c296e209a2bf8203db",
        released_digest: "8b4886f77ea30b5bfd4a16b3bd35a9d623922849d69a9eb08429300eb6dfd183",
    },
    // repair.jinja
    ExtendedTemplate {
        present_digest: "43dacb60d12de82e8583819d87485480d97d9f751d55501726d7d103d4eb2e8f",
        released_digest: "4b22255cd23dea5c887a1a74427350186ffe66b16c8323769a2de7f97290af5f",
    },
];

/// How an answer is asked for.
#[derive(Clone, Copy)]
pub struct Style {
    pub language: Language,
    /// The model continues a text, and gets a worked example first.
    pub base: bool,
    /// The model is asked to reason before it answers.
    pub cot: bool,
}

impl Style {
    /// For the default language, and worded for a chat model that need not reason aloud.
    pub const DEFAULT: Self = Self {
        language: Language::DEFAULT,
        base: false,
        cot: false,
    };

    /// The style of an answer that may name a language of its own.
    pub fn with_language(self, own: Option<Language>) -> Self {
        Self {
            language: own.unwrap_or(self.language),
            ..self
        }
    }
}

pub struct Prompt {
    template: String,
    name: String,
    style: Style,
}

impl Prompt {
    pub fn built_in(template: &str, style: Style) -> Self {
        Self {
            template: template.to_owned(),
            name: "the built-in prompt".to_owned(),
            style,
        }
    }

    /// Asks for a program that solves a problem. It takes [`problem_values`].
    pub fn for_programs(style: Style) -> Self {
        Self::built_in(include_str!("generation.jinja"), style)
    }

    pub fn from_file(file: &Path, style: Style) -> Result<Self> {
        let template = input::read_text(file)?;
        anyhow::ensure!(
            template.contains("{{"),
            "{} uses no value such as {{{{ statement }}}}, so every prompt would be the same",
            file.display()
        );
        Ok(Self {
            template,
            name: file.display().to_string(),
            style,
        })
    }

    /// Stands for the template in a run's identity.
    pub fn digest(&self) -> String {
        let own = digest([&self.template]);
        match EXTENDED_TEMPLATES
            .iter()
            .find(|template| template.present_digest == own)
        {
            Some(template) => template.released_digest.to_owned(),
            None => own,
        }
    }

    /// Fills the template from a JSON object, to which the style is added. A name that it lacks is an error.
    pub fn render(&self, mut values: Value) -> Result<Conversation> {
        values["language"] = json!(self.style.language);
        values["prompting"] = json!(self.style.language.descriptor().prompting);
        // A caller that names no edition gets it as null.
        values["edition"] = values["edition"].take();
        if !values["edition"].is_null() {
            values["prompting"]["title"] = values["edition"].clone();
        }
        values["base"] = json!(self.style.base);
        values["cot"] = json!(self.style.cot);

        self.fill(&values).with_context(|| {
            let fields = values.as_object().into_iter().flatten();
            let names: Vec<&str> = fields.map(|(name, _)| name.as_str()).collect();
            format!("{} (its values are {})", self.name, names.join(", "))
        })
    }

    fn fill(&self, values: &Value) -> Result<Conversation, minijinja::Error> {
        let mut jinja = Environment::new();
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.add_template("prompt", &self.template)?;
        // The mark is random, so that no statement or program can hold it.
        let mark = format!("<{:032x}>", fastrand::u128(..));
        jinja.add_global("system_mark", mark.as_str());
        let text = jinja.render_str(WITH_MARKED_SYSTEM_PART, Serde(values))?;
        let Some((before, rest)) = text.split_once(&mark) else {
            return Ok(text.into());
        };
        let (system, after) = rest.split_once(&mark).unwrap_or((rest, ""));
        let user = format!("{before}{after}");
        // A template may leave its system part empty, as for a base model.
        let system = Some(system.trim().to_owned()).filter(|text| !text.is_empty());
        Ok(Conversation::new(system, user.trim().to_owned()))
    }
}

/// What a template may say about a problem that asks for a program.
pub fn problem_values(content: &Content, language: Language) -> Value {
    let starter_code = content.starter_in(language).unwrap_or_default();
    json!({
        "title": content.title,
        "statement": content.statement.trim(),
        "starter_code": starter_code.trim_end(),
    })
}
