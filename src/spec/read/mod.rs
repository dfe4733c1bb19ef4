//! Reads a specification from a statement.
//!
//! The statement is split into sections, sentences and tokens once. The reader of its platform (`leetcode`, `atcoder`
//! or `codeforces`) declares the variables, and hands on every other passage of the input and constraint sections in
//! a [`Draft`]. An [`Account`] then takes each passage through one grammar, which starts in `clauses`. A passage that
//! gives no rules, and is not known to be harmless, is left in the specification as unread.
//!
//! The examples check the reading. They tell strings from numbers, they refute a rule that was misread, and they
//! decide whether a structure that the statement only hints at is really there.
//!
//! For example, the input line "A_1 ... A_N" declares a list, and the constraint "1 <= A_i <= 9" becomes the rule
//! `for i in 1..N: 1 <= A[i] <= 9`.
//!
//! The words used here:
//!
//! - The *layout* says which variables stand on which lines of the input.
//! - A *passage* is a sentence, or a part of one, that may constrain the input.
//! - The *story* is the part of the statement that sets the task.
//! - A *hint* is wording that suggests a rule without stating it. Its rule is kept only if every example meets it.
//! - To *decode* an example is to split it into the values of the variables, by the layout.

mod accounting;
mod adjectives;
mod atcoder;
mod cell_kinds;
mod characters;
mod clauses;
mod codeforces;
mod counts;
mod cursor;
mod descriptions;
mod draft;
mod edge_lists;
mod facts;
mod fields;
mod formulas;
mod graphs;
mod hints;
mod indices;
mod leetcode;
mod line_breaks;
mod lines;
mod names;
mod omissions;
mod pairs;
mod phrases;
mod predicates;
mod properties;
mod remarks;
mod sentences;
mod story;
mod story_facts;
mod subjects;
mod sums;
mod terms;
mod tokens;

use anyhow::{Context, Result};

use super::decode::WrongType;
use super::parse::parse;
use super::syntax::{Kind, Spec};
use super::value::TestCase;
use crate::problem::Content;
use crate::statement::without_examples;
use crate::text::regex;
use accounting::{Account, findings_in};
use draft::{Draft, Role};
use sentences::{Sections, sentences};
use tokens::Backticks;

/// Reads the specification of a problem's input. `examples` are the inputs of the statement's examples. What is not
/// understood ends in [`Spec::unread`].
pub fn read(content: &Content, examples: &[String]) -> Spec {
    let statement = without_examples(&content.statement.replace('\r', ""));
    let sections = Sections::of(&statement);
    let (mut draft, backticks) = match &content.function {
        Some(function) => (leetcode::draft(function, &sections), Backticks::Formulas),
        None if sections.constraints.is_some() => (atcoder::draft(&sections), Backticks::Literals),
        None => (codeforces::draft(&sections), Backticks::Literals),
    };
    let has_layout = if content.function.is_some() {
        !draft.names.symbols.is_empty()
    } else {
        !draft.names.spec.layout.is_empty()
    };
    if !has_layout {
        return without_layout(&draft);
    }
    if content.function.is_none() {
        settle_types(&mut draft, examples);
        settle_line_breaks(&mut draft.names.spec, examples);
    }

    let decoded = decode_all(&draft.names.spec, examples);
    let is_directed = edge_lists::is_directed(&statement);
    let mut account = Account::new(&draft, decoded.as_deref().unwrap_or_default(), is_directed);
    let story = sentences(sections.story, backticks);
    for passage in &draft.passages {
        account.take_passage(passage, &story);
    }
    for sentence in story
        .iter()
        .chain(&sentences(sections.output.unwrap_or_default(), backticks))
    {
        account.take_guarantee(sentence, &story);
    }
    account.place_graphs();
    account.place_coverings();
    account.place_reversals();
    match &decoded {
        Ok(cases) if !cases.is_empty() => {
            for passage in &draft.passages {
                if let Role::Description(variables) = &passage.role
                    && !variables.is_empty()
                {
                    account.take_hints(&passage.tokens, variables, &passage.text);
                }
            }
            for sentence in &story {
                account.take_hints(&sentence.tokens, &[], &sentence.text);
            }
            account.take_story_facts(sections.story, &story, backticks);
            account.fill_omissions(regex!(r"(?i)\b(?:grid|matrix|board)\b").is_match(&statement));
        }
        Ok(_) => {}
        Err(error) => {
            account.leave_unread(format!("the layout above, which does not fit {error:#}"))
        }
    }
    printed_and_parsed(account.into_spec())
}

/// Without variables no constraint can be read, so all are shown as they stand.
fn without_layout(draft: &Draft) -> Spec {
    let mut unread: Vec<String> = draft
        .passages
        .iter()
        .map(|passage| passage.text.trim().to_owned())
        .collect();
    if unread.is_empty() {
        unread.push("the statement has no section on its input".to_owned());
    }
    Spec {
        unread,
        ..Spec::default()
    }
}

/// Prints the specification and parses it again, so that it is exactly what its stored text would give. If the text
/// does not parse, the result has no variables or rules and reports the layout as unread.
fn printed_and_parsed(spec: Spec) -> Spec {
    parse(&spec.to_string()).unwrap_or_else(|error| {
        let layout = format!(
            "the layout, which was read as `{}`, where {}",
            error.text.trim(),
            error.message
        );
        Spec {
            unread: [vec![layout], spec.unread].concat(),
            ..Spec::default()
        }
    })
}

fn decode_all(spec: &Spec, examples: &[String]) -> Result<Vec<Vec<TestCase>>> {
    let decoded = examples.iter().zip(1..).map(|(input, number)| {
        spec.decode(input)
            .with_context(|| format!("example {number}"))
    });
    decoded.collect()
}

/// Corrects the types of the variables, which are taken for integers at first because the layout gives only names.
///
/// Each round corrects one type that an example contradicts, or else takes the types that the sentences state. It
/// takes several rounds, since a sentence may only become readable once another has set a type. The rounds are
/// limited in case a sentence and an example keep contradicting each other.
fn settle_types(draft: &mut Draft, examples: &[String]) {
    for _ in 0..3 * draft.names.symbols.len() {
        let from_examples = examples.iter().find_map(|input| {
            draft
                .names
                .spec
                .decode(input)
                .err()?
                .downcast::<WrongType>()
                .ok()
        });
        if let Some(wrong) = &from_examples {
            match type_of(&wrong.word) {
                _ if wrong.is_whole_list => draft.join(wrong.variable),
                kind => draft.names.spec.variables[wrong.variable].kind = kind,
            }
            continue;
        }
        let findings = draft
            .passages
            .iter()
            .filter_map(|passage| findings_in(draft, passage).ok());
        let types: Vec<_> = findings.flat_map(|findings| findings.types).collect();
        if types.is_empty() {
            return;
        }
        for (variable, kind) in types {
            draft.names.spec.variables[variable].kind = kind;
        }
    }
}

/// If the examples do not fit the layout, takes the first variant with other line breaks that they all fit.
fn settle_line_breaks(spec: &mut Spec, examples: &[String]) {
    if decode_all(spec, examples).is_ok() {
        return;
    }
    let mut variants = line_breaks::variants_of(&spec.layout)
        .into_iter()
        .map(|layout| Spec {
            layout,
            ..spec.clone()
        });
    if let Some(fitting) = variants.find(|variant| decode_all(variant, examples).is_ok()) {
        *spec = fitting;
    }
}

/// The narrowest type of a word that is no integer.
fn type_of(word: &str) -> Kind {
    match regex!(r"^-?[0-9]+\.([0-9]{1,18})$").captures(word) {
        Some(found) => Kind::Real(found[1].len() as u32),
        None if word.chars().count() == 1 => Kind::Character,
        None => Kind::String,
    }
}
