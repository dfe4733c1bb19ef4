//! Languages. Each is one file that says how its programs are built and started in a jail.

mod cpp;
mod python;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::Settings;
use crate::problem::{Function, Language};
use crate::sandbox::{Limits, Plan, Sandbox};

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
    fn compiler(&self, sandbox: &Sandbox) -> Result<Option<Plan>>;

    /// What the compiler is given for a program that is started in this way.
    fn whole_source(&self, source: &str, _: Call) -> Result<String> {
        Ok(source.to_owned())
    }

    fn runner(&self, limits: Limits, attached: bool) -> Plan;

    /// What to tell the runner's child.
    fn request(&self, call: Call, compiled: bool) -> String;

    /// Whether the last line of standard error says that an allocation failed.
    fn out_of_memory(&self, last_line: &str) -> bool;

    /// A program that copies a line of input to its output, from a thread where the language has them.
    fn echo(&self) -> &'static str;
}

pub fn find(language: Language, settings: &Settings) -> Result<Box<dyn Runtime>> {
    Ok(match language {
        Language::Python => Box::new(python::Python::find(&settings.python)?),
        Language::Cpp => Box::new(cpp::Cpp::find(settings)?),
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

fn on_path(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program).ok();
    }
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}
