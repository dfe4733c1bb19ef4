//! Finds the inputs and outputs in tests of any known form. Values stay JSON text, so integers of any size are exact.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::io::input::without_lone_surrogates;
use crate::language::Function;
use crate::problem::{Checker, Origin};
use crate::release::pickled_tests;
use crate::text::excerpt;

/// No dataset packs its tests in more layers than this.
const MOST_LAYERS: usize = 6;
/// The fields of a dataset's row that hold tests, in the order in which those are run.
const ROW_FIELDS: [(&str, Origin); 8] = [
    ("public_tests", Origin::Example),
    ("public_test_cases", Origin::Example),
    ("tests", Origin::Imported),
    ("test_cases", Origin::Imported),
    ("input_output", Origin::Imported),
    ("private_tests", Origin::Imported),
    ("private_test_cases", Origin::Imported),
    ("generated_tests", Origin::Imported),
];

/// The fields of an object that are not null. A table gives every row the fields of all the others.
type Fields<'a> = BTreeMap<String, &'a RawValue>;

pub struct Pair {
    pub input: Box<RawValue>,
    pub output: Box<RawValue>,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Found {
    pub pairs: Vec<Pair>,
    pub assertions: Vec<String>,
    /// Of the function.
    pub name: Option<String>,
    pub function: Option<Function>,
    pub starter_code: String,
    pub checker: Option<Checker>,
    pub has_function_tests: bool,
    pub has_standard_input_tests: bool,
    /// They are not just a list of `input` and `output`, which is our own form.
    pub is_a_datasets_form: bool,
    /// How many more bytes may be inflated.
    room: u64,
}

/// What bears on the tests in the `metadata` of LiveCodeBench, of DeepCoder and of our own exports.
#[derive(Deserialize)]
struct Metadata {
    func_name: Option<String>,
    function: Option<Function>,
    checker: Option<Checker>,
}

impl Found {
    pub fn in_json(json: &RawValue, room: &mut u64) -> Result<Self> {
        let mut found = Self {
            room: *room,
            ..Self::default()
        };
        found.add(json, Origin::Imported, 0).context("tests")?;
        *room = found.room;
        Ok(found)
    }

    pub fn note_name(&mut self, name: &str) -> Result<()> {
        let known = self.name.get_or_insert_with(|| name.to_owned());
        ensure!(known == name, "two functions are named, {known} and {name}");
        Ok(())
    }

    fn add(&mut self, json: &RawValue, origin: Origin, layer: usize) -> Result<()> {
        ensure!(layer < MOST_LAYERS, "it is nested too deeply");
        match json.get().as_bytes().first() {
            Some(b'n') => Ok(()),
            Some(b'"') => self.add_text(parse::<String>(json)?.trim(), origin, layer),
            Some(b'{') => self.add_object(fields_of(json)?, origin, layer),
            Some(b'[') => {
                for (index, test) in parse::<Vec<&RawValue>>(json)?.into_iter().enumerate() {
                    self.add_test(test, origin)
                        .with_context(|| format!("test {index}"))?;
                }
                Ok(())
            }
            _ => bail!("{} is no known form of tests", excerpt(json.get(), 40)),
        }
    }

    fn add_text(&mut self, text: &str, origin: Origin, layer: usize) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        if text.starts_with(['[', '{', '"']) {
            let text = without_lone_surrogates(text);
            let json = serde_json::from_str(&text).context("it is text that is not JSON")?;
            return self.add(json, origin, layer + 1);
        }
        let pickle = pickled_tests::inflated(text, self.room)?;
        self.room -= pickle.len() as u64;
        self.add_text(
            str::from_utf8(&pickled_tests::text_in(&pickle)?)?,
            origin,
            layer + 1,
        )
    }

    fn add_test(&mut self, json: &RawValue, origin: Origin) -> Result<()> {
        ensure!(
            json.get().starts_with('{'),
            "{} is not an object with an input and an output",
            excerpt(json.get(), 40)
        );
        let mut fields: Fields = parse(json)?;
        // A function may return null.
        let pair = fields.remove("input").zip(fields.remove("output"));
        fields.retain(|_, value| value.get() != "null");
        self.take_description(&mut fields)?;
        refuse_others(&fields)?;
        let (input, output) = pair.context("it needs both an input and an output")?;
        self.add_pair(input, output, origin);
        Ok(())
    }

    fn add_object(&mut self, mut fields: Fields, origin: Origin, layer: usize) -> Result<()> {
        self.take_description(&mut fields)?;
        for (name, origin) in ROW_FIELDS {
            if let Some(tests) = fields.remove(name) {
                self.add(tests, origin, layer + 1).context(name)?;
            }
        }
        if let Some(assertions) = fields.remove("assert_case") {
            self.assertions
                .extend(parse::<Vec<String>>(assertions).context("assert_case")?);
        }
        let mut column = |names: [&str; 2]| -> Result<Vec<&RawValue>> {
            let Some((name, values)) = names.iter().find_map(|name| fields.remove_entry(*name))
            else {
                return Ok(Vec::new());
            };
            parse(values).with_context(|| format!("{name} must be a list, with one for each test"))
        };
        let (inputs, outputs) = (column(["inputs", "input"])?, column(["outputs", "output"])?);
        refuse_others(&fields)?;
        let is_unused = !self.assertions.is_empty()
            && inputs.iter().chain(&outputs).all(|value| is_blank(value));
        ensure!(
            inputs.len() == outputs.len() || is_unused,
            "it has {} inputs and {} outputs",
            inputs.len(),
            outputs.len()
        );
        for (input, output) in inputs.into_iter().zip(outputs) {
            self.is_a_datasets_form = true;
            self.add_pair(input, output, origin);
        }
        Ok(())
    }

    fn add_pair(&mut self, input: &RawValue, output: &RawValue, origin: Origin) {
        self.pairs.push(Pair {
            input: input.to_owned(),
            output: output.to_owned(),
            origin,
        });
    }

    /// Takes out the fields that say how the tests are run.
    fn take_description(&mut self, fields: &mut Fields) -> Result<()> {
        for field in ["fn_name", "func_name", "function_name"] {
            if let Some(name) = fields.remove(field) {
                self.note_name_if_any(Some(parse(name).context(field)?))?;
            }
        }
        for field in ["testtype", "type"] {
            let Some(kind) = fields.remove(field) else {
                continue;
            };
            self.is_a_datasets_form = true;
            match parse::<String>(kind).context(field)?.as_str() {
                "functional" | "function_call" => self.has_function_tests = true,
                "stdin" | "stdin_stdout" => self.has_standard_input_tests = true,
                other => bail!("the {field} {other:?} is not known"),
            }
        }
        if let Some(starter_code) = fields.remove("starter_code") {
            self.starter_code = parse(starter_code).context("starter_code")?;
        }
        if let Some(metadata) = fields.remove("metadata") {
            self.take_metadata(metadata).context("metadata")?;
        }
        if let Some(checker) = fields.remove("checker") {
            self.checker = Some(parse(checker).context("checker")?);
        }
        Ok(())
    }

    /// A dataset may keep anything under this name, and only an object can say something about the tests.
    fn take_metadata(&mut self, json: &RawValue) -> Result<()> {
        let text = parse::<String>(json).unwrap_or_else(|_| json.get().to_owned());
        if !text.trim_start().starts_with('{') {
            return Ok(());
        }
        let metadata: Metadata = serde_json::from_str(&text)?;
        self.function = metadata.function.or(self.function.take());
        self.checker = metadata.checker.or(self.checker.take());
        self.note_name_if_any(metadata.func_name)
    }

    fn note_name_if_any(&mut self, name: Option<String>) -> Result<()> {
        match name {
            Some(name) if !name.trim().is_empty() => self.note_name(&name),
            _ => Ok(()),
        }
    }
}

pub fn parse<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Result<T> {
    Ok(serde_json::from_str(json.get())?)
}

/// What verl puts in the place of an input or an output where a test is an assertion.
pub fn is_blank(value: &RawValue) -> bool {
    matches!(value.get(), "null" | "\"\"")
}

fn fields_of(json: &RawValue) -> Result<Fields<'_>> {
    let mut fields: Fields = parse(json)?;
    fields.retain(|_, value| value.get() != "null");
    Ok(fields)
}

/// A field that is not understood may be what decides whether a program is right.
fn refuse_others(fields: &Fields) -> Result<()> {
    let is_empty = |value: &RawValue| matches!(value.get(), "\"\"" | "[]" | "{}");
    match fields.iter().find(|(_, value)| !is_empty(value)) {
        Some((name, _)) => bail!("the field {name:?} is of no known form of tests"),
        None => Ok(()),
    }
}
