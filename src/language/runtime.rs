//! From a language to the commands and sandbox policy that run its programs on this host.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

use super::{Function, Language, ModuleFolder, ToolchainDescriptor};
use crate::sandbox::{JailConfig, Limits, Policy, Server};
use crate::text::digest;

/// In a runtime's command or environment, this stands for the size in MiB that its heap may have.
pub(super) const HEAP_MB: &str = "{heap_mb}";
/// How much of the memory limit is left for a runtime's own code and data, beside its heap.
const MEMORY_BESIDE_HEAP_MB: u64 = 64;
const SMALLEST_HEAP_MB: u64 = 32;

/// Which of a language's toolchains is meant. [`super::Descriptor`] says what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Standard,
    Faster,
    Checked,
    Traced,
}

/// What builds and runs a program. The language may have no such variant, and the host may lack its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Toolchain {
    pub language: Language,
    pub variant: Variant,
}

/// The operator's choice of interpreters and compilers.
#[derive(Clone, Default)]
pub struct Tools {
    /// Commands by their toolchain's setting. Any other toolchain uses its default command.
    pub commands: BTreeMap<&'static str, PathBuf>,
    /// Whether reference solutions may run under a language's faster toolchain.
    pub allow_faster: bool,
    /// Where compilers find headers beyond the system's.
    pub include_folders: Vec<PathBuf>,
}

impl Tools {
    fn command_of(&self, toolchain: &ToolchainDescriptor) -> &Path {
        match self.commands.get(toolchain.setting) {
            Some(named) => named,
            None => Path::new(toolchain.default_command),
        }
    }
}

/// A toolchain as it was found on this host.
pub struct Runtime {
    /// For people, such as `cpython 3.12.1`.
    pub name: String,
    /// Changes with the version, the flags or the list of installed packages.
    pub fingerprint: String,
    /// Where an interpreter finds modules, which can be edited with no change to the fingerprint.
    pub module_folders: Vec<ModuleFolder>,
    /// `None` for an interpreter, whose first run compiles the source and leaves the result for later runs.
    pub compiler: Option<Compiler>,
    /// What starts each program in its jail.
    pub server: Server,
    /// What a program may read, besides the system's libraries.
    pub readable: Vec<PathBuf>,
    pub env: Vec<(String, String)>,
    pub policy: Policy,
}

type WholeSource = dyn Fn(&str, Option<&Function>) -> Result<String> + Send + Sync;

pub struct Compiler {
    /// A jail that takes source on standard input, and gives an executable on standard output.
    pub jail: JailConfig,
    /// What the compiler is given for an answer, which may have to be called as a function.
    pub whole_source: Box<WholeSource>,
    /// Files that compilations use. The judge makes those that are not in the cache folder yet.
    pub prepared_files: Vec<PreparedFile>,
}

pub struct PreparedFile {
    pub path: PathBuf,
    pub content: PreparedContent,
    /// It is made only for a source that holds this text, which may be empty.
    pub needed_by: String,
    /// What the operator is told first, if making the file takes long.
    pub announcement: Option<String>,
}

pub enum PreparedContent {
    Text(String),
    /// What the jail makes of the source.
    Compiled {
        source: String,
        jail: Box<JailConfig>,
    },
    /// What one of the toolchain's own commands prints. It runs outside any jail, and is given no program.
    Printed(Box<dyn Fn() -> Result<String> + Send + Sync>),
}

impl Runtime {
    /// The jail that runs its programs under these limits.
    pub fn jail(&self, limits: Limits) -> JailConfig {
        let heap_mb = limits
            .memory_mb
            .saturating_sub(MEMORY_BESIDE_HEAP_MB)
            .max(SMALLEST_HEAP_MB);
        let with_heap = |text: &String| text.replace(HEAP_MB, &heap_mb.to_string());
        let server = match &self.server {
            Server::Launcher(command) => Server::Launcher(command.iter().map(with_heap).collect()),
            other => other.clone(),
        };
        JailConfig {
            server,
            readable: self.readable.clone(),
            env: self
                .env
                .iter()
                .map(|(name, value)| (name.clone(), with_heap(value)))
                .collect(),
            limits,
            policy: self.policy,
        }
    }

    /// Stands for a program together with the installed modules that it may import.
    pub fn digest_with_modules(&self, source: &str) -> String {
        let stamps = self
            .module_folders
            .iter()
            .filter_map(|folder| folder.stamp_for(source));
        digest(stamps.chain([source]))
    }
}

impl Language {
    pub fn toolchain(self, variant: Variant) -> Toolchain {
        Toolchain {
            language: self,
            variant,
        }
    }

    pub fn standard_toolchain(self) -> Toolchain {
        self.toolchain(Variant::Standard)
    }

    /// The edition that answers are compiled for, such as `C++23`. `None` if the language has only one, or if the host
    /// has no compiler, which the judge reports.
    pub fn edition(self, tools: &Tools) -> Option<&'static str> {
        let descriptor = self.descriptor();
        descriptor.newest_edition?(tools.command_of(&descriptor.standard)).ok()
    }
}

impl Toolchain {
    /// `None` if the language has no such variant.
    pub fn descriptor(self) -> Option<&'static ToolchainDescriptor> {
        let language = self.language.descriptor();
        match self.variant {
            Variant::Standard => Some(&language.standard),
            Variant::Faster => language.faster.as_ref(),
            Variant::Checked => language.checked.as_ref(),
            Variant::Traced => language.references.tracing.as_ref()?.toolchain.as_ref(),
        }
    }

    pub fn find(self, tools: &Tools, cache_folder: &Path) -> Result<Runtime> {
        let descriptor = self
            .descriptor()
            .with_context(|| format!("{} has no such toolchain", self.language))?;
        ensure!(
            self.variant != Variant::Faster || tools.allow_faster,
            "{} is not in use",
            descriptor.name
        );
        (descriptor.find)(
            tools.command_of(descriptor),
            &tools.include_folders,
            cache_folder,
        )
    }
}

/// Runs the operator's own interpreter or compiler, outside any jail, to ask it about itself.
pub(super) fn output_of(program: &Path, arguments: &[&str]) -> Result<String> {
    let output = run_tool(Command::new(program).args(arguments))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Like [`output_of`], for a command that needs an environment or answers on standard error.
pub(super) fn run_tool(command: &mut Command) -> Result<Output> {
    let program = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(
        output.status.success(),
        "{program} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(output)
}

pub(super) fn environment(variables: &[(&str, &str)]) -> Vec<(String, String)> {
    variables
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect()
}
