//! The [`Descriptor`], which holds all that the rest of the program knows about one language.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::{Facility, FailedProgram, Function, MissingTool, Runtime};

pub struct Descriptor {
    /// Its name in stores, runs and settings. It can never change.
    pub name: &'static str,
    /// Its name in a message.
    pub title: &'static str,
    /// The labels of its code fences in a model's reply, in lower case and without a version number.
    pub fence_labels: &'static [&'static str],
    pub syntax: Syntax,
    pub prompting: Prompting,
    /// `None` if it can answer only problems that read standard input.
    pub functions: Option<FunctionSupport>,
    pub errors: ErrorReading,
    pub references: ReferenceUse,
    pub timing: Timing,
    pub reuse: Reuse,

    /// The toolchain that answers are graded with.
    pub standard: ToolchainDescriptor,
    /// A toolchain for reference solutions that fail or are too slow under the standard one.
    pub faster: Option<ToolchainDescriptor>,
    /// A toolchain whose programs crash on undefined behaviour, which exposes invalid inputs.
    pub checked: Option<ToolchainDescriptor>,
    /// A program that copies a line of input to its output. Running it proves that a toolchain works in the sandbox.
    pub echo_program: &'static str,
    /// What contest programs often use, and `doctor` looks for. Each comes with its name in the report.
    pub examined_facilities: fn() -> Vec<(&'static str, Facility)>,
    /// Set if the edition of the language depends on the standard toolchain's command, and prompts must name it.
    pub newest_edition: Option<fn(command: &Path) -> Result<&'static str>>,
}

/// How much time a program in the language gets.
pub struct Timing {
    /// A site's limit is set for C++, and is multiplied by this.
    pub factor: u64,
    /// The limit is never less, whatever the site says.
    pub least_ms: u64,
    /// CPU time that each test gets beyond the time limit, for a virtual machine to start and to compile the program.
    pub allowance_ms: u64,
}

impl Timing {
    /// For a language that is about as fast as C++.
    pub const NATIVE: Self = Self {
        factor: 1,
        least_ms: 0,
        allowance_ms: 0,
    };
}

/// How a program's inputs can be spared the start of a process.
pub struct Reuse {
    /// What the jail's server is told so that the program is loaded once, and copied for each input. It gives `None` where
    /// that would save no time.
    pub load_message: fn(code: &str, Option<&Function>, inputs: usize) -> Option<String>,
    /// One process can answer one input after another.
    pub can_stay: bool,
}

impl Reuse {
    pub const NONE: Self = Self {
        load_message: |_, _, _| None,
        can_stay: false,
    };
    /// A loader takes about as long as two short runs. With fewer inputs than this, that is seldom won back.
    pub const FEWEST_INPUTS: usize = 4;
}

/// How reference solutions and checkers in the language are found and used.
pub struct ReferenceUse {
    /// Of its files, in lower case, the usual one first.
    pub extensions: &'static [&'static str],
    /// A contest site's name for a compiler of this language contains one of these, in lower case.
    pub site_names: &'static [&'static str],
    /// How many mutants of a reference are tried on generated tests. It is at most 32.
    pub mutants: usize,
    /// Set if they can all be compiled at once.
    pub switching: Option<Switching>,
    /// What a mutant may have in the place of a token, where that depends on the language.
    pub replacements: fn(token: &str) -> &'static [&'static str],
    pub tracing: Option<super::Tracing>,
    /// A reference that mentions one of these takes long to start, so another is preferred for repeated runs.
    pub slow_imports: &'static [&'static str],
    /// What a validator's standard error says of how it ended, if it says anything.
    pub read_ending: fn(source: &str, error: &str) -> Option<Ending>,
}

impl ReferenceUse {
    /// For a language that is only for answers.
    pub const NONE: Self = Self {
        extensions: &[],
        site_names: &[],
        mutants: 0,
        switching: None,
        replacements: |_| &[],
        tracing: None,
        slow_imports: &[],
        read_ending: |_, _| None,
    };
}

/// One small change to a program's source.
pub struct Mutation<'a> {
    pub before: &'a str,
    pub token: &'a str,
    pub after: &'a str,
    pub replacement: &'a str,
}

/// How many mutants go into one executable.
pub struct Switching {
    /// It is put above the source.
    pub header: &'static str,
    /// Bytes of the executable, which choose no mutant. With `A` as the last of them they choose mutant 0, and so on.
    pub marker: &'static [u8],
    /// What stands for the token, so that only the mutant with this number changes it. `None` if nothing can.
    pub write: fn(&Mutation, number: usize) -> Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// An assertion failed, or the program raised an exception of its own.
    Meant,
    /// Any other exception, such as that of an index beyond a list.
    Slip,
}

/// Rough tests that pick a program out of a reply or an editorial. None of them parses the code.
pub struct Syntax {
    /// The code cannot be in any other language.
    pub is_unmistakable: fn(code: &str) -> bool,
    /// The text is code, and not prose or a sample's output.
    pub looks_like_code: fn(code: &str) -> bool,
    pub reads_input: fn(code: &str) -> bool,
    pub writes_output: fn(code: &str) -> bool,
    /// The code tests a program: it starts another process, or puts an example in the place of its standard input.
    pub is_harness: fn(code: &str) -> bool,
}

/// What the built-in prompts say about the language. Changing it changes the prompts of runs that are resumed.
#[derive(Serialize)]
pub struct Prompting {
    pub title: &'static str,
    /// A base model's worked example: it reads N and K, then N integers, and prints how many are greater than K.
    pub script: &'static str,
    /// The same task as a function: the starter code, and then the solution. Both are empty without function support.
    pub starter: &'static str,
    pub completed_starter: &'static str,
}

/// How the language answers problems that ask for a method of `class Solution`.
pub struct FunctionSupport {
    /// The code that an answer completes, or `None` if the language has no form for one of the function's types.
    pub starter_code: fn(&Function, SiteStarters) -> Option<String>,
    pub defines: fn(code: &str, function_name: &str) -> bool,
    /// The code is not a method that was quoted without its class.
    pub is_self_contained: fn(code: &str) -> bool,
}

/// The starter code that a problem's site gave.
#[derive(Clone, Copy)]
pub struct SiteStarters<'a> {
    pub python: &'a str,
    pub cpp: Option<&'a str>,
}

/// What the standard error of a failed program or compiler shows.
pub struct ErrorReading {
    /// The error says that an allocation failed.
    pub is_out_of_memory: fn(error: &str) -> bool,
    pub missing_tool: fn(error: &str) -> Option<MissingTool>,
    /// What the sites provide, and the program may have failed for want of.
    pub suspected_facilities: fn(&FailedProgram) -> Vec<Facility>,
}

pub struct ToolchainDescriptor {
    /// Its name in `doctor`'s report.
    pub name: &'static str,
    /// The setting that names its command.
    pub setting: &'static str,
    pub default_command: &'static str,
    /// Asks the command about itself, and says how its programs are built and run. An error says what to install.
    pub find:
        fn(command: &Path, include_folders: &[PathBuf], cache_folder: &Path) -> Result<Runtime>,
}
