//! Prompt templates, in Jinja's syntax.

use std::path::Path;

use anyhow::{Context, Result};
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use crate::io::input;
use crate::language::Language;
use crate::problem::Scenario;
use crate::text::digest;

/// A run refuses a template with another digest. A template that only adds cases still writes every prompt of the
/// released one, so it keeps that digest and earlier runs resume. Each pair is the present digest and the released one.
const EXTENDED_TEMPLATES: [(&str, &str); 2] = [
    // generation.jinja, which also covers function problems in C++.
    (
        "9cfeb5eab3dd9d7680127f6a8c28a40c09ed8aff0b8b9132270a0b0724fcaeba",
        "8b4886f77ea30b5bfd4a16b3bd35a9d623922849d69a9eb08429300eb6dfd183",
    ),
    // repair.jinja, which also covers function problems in C++.
    (
        "725519a4a3bb20d89e1139256817e1d8b6a02bc072460c3c66c48e260741b40d",
        "4b22255cd23dea5c887a1a74427350186ffe66b16c8323769a2de7f97290af5f",
    ),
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

pub struct Prompt {
    template: String,
    name: String,
    style: Style,
}

impl Prompt {
    pub fn new(scenario: Scenario, file: Option<&Path>, style: Style) -> Result<Self> {
        let own = match scenario {
            Scenario::Generation => include_str!("prompts/generation.jinja"),
            Scenario::Repair => include_str!("prompts/repair.jinja"),
            Scenario::Execution => include_str!("prompts/execution.jinja"),
            Scenario::OutputPrediction => include_str!("prompts/output-prediction.jinja"),
        };
        let Some(file) = file else {
            return Ok(Self::of(own, style));
        };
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

    pub fn of(template: &str, style: Style) -> Self {
        Self {
            template: template.to_owned(),
            name: "the built-in prompt".to_owned(),
            style,
        }
    }

    pub fn digest(&self) -> String {
        let own = digest([&self.template]);
        match EXTENDED_TEMPLATES
            .iter()
            .find(|(present, _)| *present == own)
        {
            Some((_, released)) => (*released).to_owned(),
            None => own,
        }
    }

    pub fn render(&self, mut values: Value) -> Result<String> {
        let Style {
            language,
            base,
            cot,
        } = self.style;
        for (name, value) in [
            ("language", json!(language)),
            ("prompting", json!(language.descriptor().prompting)),
            ("base", json!(base)),
            ("cot", json!(cot)),
        ] {
            values[name] = value;
        }
        let mut jinja = Environment::new();
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja
            .render_str(&self.template, minijinja::value::Serde(&values))
            .with_context(|| {
                let names: Vec<_> = values
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, _)| &**name)
                    .collect();
                format!("{} (its values are {})", self.name, names.join(", "))
            })
    }
}
