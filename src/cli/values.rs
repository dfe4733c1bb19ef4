//! The words that flags take for the library's enums, with their help and their other spellings.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::language::Language;
use crate::llm::Api;
use crate::problem::{Author, Difficulty, Platform, Scenario};
use crate::release::Format;
use crate::run::FaultCounting;
use crate::sandbox::Isolation;
use crate::scenario::repair::Feedback;

/// Lets flags take these values of a type, each by the word that it prints as.
macro_rules! taken_as_printed {
    ($kind:ty, $values:expr) => {
        impl ValueEnum for $kind {
            fn value_variants<'a>() -> &'a [Self] {
                static VALUES: LazyLock<Vec<$kind>> = LazyLock::new(|| Vec::from_iter($values));
                &VALUES
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(PossibleValue::new(self.to_string()))
            }
        }
    };
}

taken_as_printed!(Platform, Platform::all());
taken_as_printed!(Language, Language::all());
taken_as_printed!(
    Difficulty,
    [Difficulty::Easy, Difficulty::Medium, Difficulty::Hard]
);
taken_as_printed!(Author, [Author::Person, Author::Model, Author::Unknown]);

/// The aliases are LiveCodeBench's names.
impl ValueEnum for Scenario {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::Generation,
            Self::Repair,
            Self::Execution,
            Self::OutputPrediction,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let value = PossibleValue::new(self.to_string());
        Some(match self {
            Self::Generation => value
                .help("Write a program from the statement")
                .aliases(["codegeneration", "code_generation"]),
            Self::Repair => value
                .help("Mend a program that fails, given the failure")
                .aliases(["selfrepair", "self_repair"]),
            Self::Execution => value
                .help("Say what a function returns, given its code")
                .aliases(["codeexecution", "code_execution"]),
            Self::OutputPrediction => value
                .help("Say what the answer to an input is, given the statement")
                .aliases([
                    "testoutputprediction",
                    "test_output_prediction",
                    "output_prediction",
                ]),
        })
    }
}

impl ValueEnum for Api {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Chat, Self::Responses]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Chat => {
                PossibleValue::new("chat").help("Chat Completions, or the provider's own protocol")
            }
            Self::Responses => PossibleValue::new("responses").help("OpenAI's Responses API"),
        })
    }
}

impl ValueEnum for Feedback {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::All, Self::Examples]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::All => {
                PossibleValue::new("all").help("Any, hidden ones too, as in LiveCodeBench")
            }
            Self::Examples => PossibleValue::new("examples").help("Only the statement's examples"),
        })
    }
}

impl ValueEnum for FaultCounting {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Wrong, Self::Omit]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Wrong => PossibleValue::new("wrong").help("Count them as failures"),
            Self::Omit => PossibleValue::new("omit")
                .help("Leave them out, so that other tools score the run without them")
                .alias("unranked"),
        })
    }
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Livecodebench, Self::Parquet, Self::Archive]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Livecodebench => PossibleValue::new("livecodebench")
                .help("One JSON Lines file with LiveCodeBench's fields"),
            Self::Parquet => PossibleValue::new("parquet")
                .help("A folder with a dataset card, which Hugging Face's `datasets` loads"),
            Self::Archive => PossibleValue::new("archive")
                .help("One .tar.zst file, which `eval --release` takes"),
        })
    }
}

impl ValueEnum for Isolation {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Namespaces, Self::Landlock]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let value = PossibleValue::new(self.to_string());
        Some(match self {
            Self::Namespaces => value.help("Its own mounts, processes and network, with seccomp, and Landlock where the kernel has it"),
            Self::Landlock => value.help("Landlock and seccomp alone"),
        })
    }
}
