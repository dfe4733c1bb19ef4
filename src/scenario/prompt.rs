//! Prompt templates, in Jinja's syntax.

use std::path::Path;

use anyhow::{Context, Result};
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use crate::input;
use crate::problem::{Language, Scenario};
use crate::util::digest;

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
        digest([&self.template])
    }

    pub fn render(&self, mut values: Value) -> Result<String> {
        let Style {
            language,
            base,
            cot,
        } = self.style;
        for (name, value) in [
            ("language", json!(language)),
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
