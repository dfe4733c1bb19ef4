//! Languages. Each is one file that says how its programs are built and started in a jail.

mod cpp;
mod python;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub use cpp::IncludeFolder;

use super::Settings;
use crate::problem::{Function, Language};
use crate::sandbox::{JailConfig, Limits, Sandbox};

/// What builds and runs a program. Answers are graded with their language's own, and references may use the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Toolchain {
    Python,
    PyPy,
    Cpp,
    /// C++ that crashes on undefined behaviour, such as an overflow or an index out of range.
    CheckedCpp,
}

impl Toolchain {
    pub const COUNT: usize = 4;

    pub fn language(self) -> Language {
        match self {
            Self::Python | Self::PyPy => Language::Python,
            Self::Cpp | Self::CheckedCpp => Language::Cpp,
        }
    }
}

impl From<Language> for Toolchain {
    fn from(language: Language) -> Self {
        match language {
            Language::Python => Self::Python,
            Language::Cpp => Self::Cpp,
        }
    }
}

/// How a program is started.
#[derive(Clone, Copy)]
pub enum Call<'a> {
    /// On standard input, with the attached files' names as arguments if there are any.
    Script {
        attached: bool,
    },
    Function(&'a Function),
}

pub trait Runtime: Send + Sync {
    /// For people, such as `cpython 3.12.1`.
    fn name(&self) -> &str;

    /// Changes whenever a verdict could: with the version, the flags or the installed packages.
    fn fingerprint(&self) -> &str;

    /// A jail that turns source on standard input into an executable on standard output.
    /// With none, the first run compiles the source and leaves the result for the later ones.
    fn compiler(&self, sandbox: &Sandbox) -> Result<Option<JailConfig>>;

    /// What the compiler is given for a program that is started in this way.
    fn whole_source(&self, source: &str, _: Call) -> Result<String> {
        Ok(source.to_owned())
    }

    fn runner(&self, limits: Limits, attached: bool) -> JailConfig;

    /// What to tell the runner's child.
    fn request(&self, call: Call, compiled: bool) -> String;

    /// Whether the last line of standard error says that an allocation failed.
    fn out_of_memory(&self, last_line: &str) -> bool;

    /// A program that copies a line of input to its output, from a thread where the language has them.
    fn echo(&self) -> &'static str;
}

pub fn find(toolchain: Toolchain, settings: &Settings) -> Result<Box<dyn Runtime>> {
    Ok(match toolchain {
        Toolchain::Python => Box::new(python::Python::find(&settings.python)?),
        Toolchain::PyPy => {
            let command = settings.pypy.as_ref().context("PyPy is not in use")?;
            Box::new(python::Python::find(command)?)
        }
        Toolchain::Cpp => Box::new(cpp::Cpp::find(settings, cpp::FLAGS)?),
        Toolchain::CheckedCpp => Box::new(cpp::Cpp::find(settings, cpp::CHECKED_FLAGS)?),
    })
}

/// Runs the operator's own interpreter or compiler, outside any jail, to ask it about itself.
fn ask(program: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .output();
    let output = output.with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(
        output.status.success(),
        "{} failed: {}",
        program.display(),
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn on_path(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program).ok();
    }
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}
