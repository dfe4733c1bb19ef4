//! The programming languages that answers and reference solutions may be written in.
//!
//! All that is particular to a language is in its [`Descriptor`]: its names, how its code is recognised, and the
//! commands and sandbox policy that build and run it. The rest of the program holds a [`Language`] and asks its
//! descriptor, so a new language is one module here and one entry in [`ALL`]. Nothing here runs a solution. A
//! descriptor gives a [`Runtime`], which is plain data, and the judge carries that out.

mod cpp;
mod descriptor;
mod facility;
mod go;
mod includes;
mod java;
mod javascript;
mod modules;
mod native;
mod python;
mod runtime;
mod rust;
mod signature;
mod trace;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use descriptor::{Descriptor, Ending, Mutation, SiteStarters, Switching, ToolchainDescriptor};
pub use facility::{Facility, FailedProgram, MissingTool};
pub use includes::IncludeFolder;
pub use modules::ModuleFolder;
pub use python::marshal::decoded_arguments;
pub use runtime::{Compiler, PreparedContent, PreparedFile, Runtime, Toolchain, Tools, Variant};
pub use signature::{Function, InPlace, Param, ValueType};
pub use trace::{Trace, Tracing};

static ALL: &[&Descriptor] = &[
    &python::DESCRIPTOR,
    &cpp::DESCRIPTOR,
    &java::DESCRIPTOR,
    &rust::DESCRIPTOR,
    &go::DESCRIPTOR,
    &javascript::DESCRIPTOR,
];

/// One of the languages. It is stored and printed as its name.
#[derive(Clone, Copy)]
pub struct Language(&'static Descriptor);

impl Language {
    /// The language of answers unless another is named, and the only one that a host must have. Our own helper
    /// programs, execution items and whatever a model writes for a build of tests are in this language too.
    pub const DEFAULT: Self = Self(&python::DESCRIPTOR);

    pub fn all() -> impl Iterator<Item = Self> {
        ALL.iter().map(|descriptor| Self(descriptor))
    }

    pub fn descriptor(self) -> &'static Descriptor {
        self.0
    }

    pub fn named(name: &str) -> anyhow::Result<Self> {
        match Self::all().find(|language| language.0.name == name) {
            Some(language) => Ok(language),
            None => anyhow::bail!(
                "unknown language `{name}`, expected {}",
                Vec::from_iter(Self::all().map(|own| format!("`{own}`"))).join(" or ")
            ),
        }
    }

    /// Like [`Language::named`], and it also takes the names that other tools use, such as `Python3`, `C++` or `nodejs`.
    pub fn called(name: &str) -> anyhow::Result<Self> {
        // A code fence with one of these labels is worth a try, but they name languages that we do not have.
        let other_languages = ["c", "c11", "c17", "c99", "python2", "pypy2"];
        let label = name.to_lowercase();
        let is_meant = |language: &Self| {
            language.has_fence_label(&label) && !other_languages.contains(&label.as_str())
        };
        match Self::all().find(is_meant) {
            Some(language) => Ok(language),
            None => Self::named(name),
        }
    }

    /// Why a function problem may have no form in the language.
    pub fn why_no_function(self) -> String {
        let title = self.0.title;
        match self.0.functions {
            Some(_) => format!("{title} needs types that the signature does not give"),
            None => format!("{title} answers only problems that read standard input"),
        }
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        Self::all().find(|language| {
            language
                .0
                .references
                .extensions
                .contains(&extension.as_str())
        })
    }

    /// Guesses the language of a program that comes with no name. Code that no language claims is in the default one.
    pub fn of_source(code: &str) -> Self {
        Self::last_to_claim(code, Self::all())
    }

    /// Like [`Language::of_source`], among the languages that a reference solution may be in.
    pub fn of_reference(code: &str) -> Self {
        Self::last_to_claim(
            code,
            Self::all().filter(|language| language.is_for_references()),
        )
    }

    /// The last one counts, because C++ also claims a Java program that has a `class Solution`.
    fn last_to_claim(code: &str, languages: impl Iterator<Item = Self>) -> Self {
        let claiming = languages.filter(|language| (language.0.syntax.is_unmistakable)(code));
        claiming.last().unwrap_or(Self::DEFAULT)
    }

    /// Whether reference solutions may be in it. Otherwise it is only for answers.
    pub fn is_for_references(self) -> bool {
        !self.0.references.extensions.is_empty()
    }

    /// The language of a compiler as a contest site names it, such as `PyPy 3-64` or `GNU C++17`.
    pub fn of_site_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        Self::all().find(|language| {
            language
                .0
                .references
                .site_names
                .iter()
                .any(|part| name.contains(part))
        })
    }

    /// Whether a Markdown code fence with this label is in the language. A version may follow, as in `python3`.
    pub fn has_fence_label(self, label: &str) -> bool {
        let without_version = label.trim_end_matches(|last: char| last.is_ascii_digit());
        self.0.fence_labels.contains(&without_version)
    }

    /// Whether the text has the look of code in the language, and not of prose.
    pub fn looks_like_code(self, text: &str) -> bool {
        (self.0.syntax.looks_like_code)(text)
    }

    /// Whether the code is a whole program that reads standard input, and not a fragment or prose.
    pub fn is_script(self, code: &str) -> bool {
        self.looks_like_code(code) && (self.0.syntax.reads_input)(code)
    }

    /// The usual extensions of reference solutions and checkers, for a message, as in ".py or .cpp".
    pub fn usual_extensions() -> String {
        let extensions = ALL
            .iter()
            .filter_map(|descriptor| descriptor.references.extensions.first());
        Vec::from_iter(extensions.map(|extension| format!(".{extension}"))).join(" or ")
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name
    }
}

impl Eq for Language {}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.name)
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.name)
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name)
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::named(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl JsonSchema for Language {
    fn schema_name() -> Cow<'static, str> {
        "Language".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<Self> = Self::all().collect();
        json_schema!({ "type": "string", "enum": names })
    }
}
