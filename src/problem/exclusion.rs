//! Why a problem may be left out of releases.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::display_as_serde;

/// It is stored as one word, which for a flag is the flag's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exclusion {
    /// An erratum withdraws it.
    Withdrawn,
    /// It is another problem under a second id.
    Duplicate,
    /// Its solutions cast doubt on its expected outputs.
    Quarantined,
    /// No listing of its contest has been collected.
    Undated,
    /// Its contest is not over.
    Unfinished,
    #[serde(untagged)]
    Flagged(Flag),
}

/// Something that stands in the way of grading a problem fairly.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    Paid,
    NoEnglish,
    NotAlgorithmic,
    ClassDesign,
    CustomDriver,
    Interactive,
    OutputOnly,
    FileIo,
    SeveralAnswers,
    Image,
    NoExamples,
}

impl Flag {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Paid => "the statement is for paying users only",
            Self::NoEnglish => "there is no English statement",
            Self::NotAlgorithmic => {
                "it is a database, shell, data-frame, concurrency or JavaScript exercise"
            }
            Self::ClassDesign => "it asks for a class with several methods",
            Self::CustomDriver => "the site calls it through a driver of its own",
            Self::Interactive => "the program talks with the judge, or is run twice",
            Self::OutputOnly => "it has no input",
            Self::FileIo => "it reads or writes named files",
            Self::SeveralAnswers => "several answers are valid and it has no checker program",
            Self::Image => "the statement leaves something to a picture",
            Self::NoExamples => "it has no examples",
        }
    }
}

display_as_serde!(Exclusion, Flag);
