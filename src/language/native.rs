//! The sandbox policy that languages share when they have a compiler.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::runtime::output_of;
use super::{Compiler, Function, Runtime};
use crate::sandbox::{JailConfig, Limits, Policy, Server, Tool};

/// The name that the compiler must give to what it makes.
pub const OUTPUT_FILE: &str = "made";

const COMPILER_LIMITS: Limits = Limits {
    cpu_ms: 60_000,
    wall_ms: 600_000,
    memory_mb: 2048,
    output_mb: 512,
};

/// A jail that saves its input as `source_file`, runs the commands, and prints [`OUTPUT_FILE`].
pub fn compiler_jail(
    commands: Vec<Vec<String>>,
    source_file: &str,
    readable: Vec<PathBuf>,
    policy: Policy,
) -> JailConfig {
    JailConfig {
        server: Server::Tool(Tool {
            commands,
            input_file: source_file.to_owned(),
            output_file: OUTPUT_FILE.to_owned(),
        }),
        readable,
        env: Vec::new(),
        limits: COMPILER_LIMITS,
        policy,
    }
}

/// The [`Compiler::whole_source`] of a language that answers no function problems.
pub fn as_written(answer: &str, function: Option<&Function>) -> Result<String> {
    ensure!(
        function.is_none(),
        "the language answers only problems that read standard input"
    );
    Ok(answer.to_owned())
}

/// A compiler that is installed on this host.
pub struct Installation {
    executable: PathBuf,
    /// The folder above the compiler's `bin`, such as `/usr` or a conda environment.
    prefix: PathBuf,
    /// What it prints for `--version`.
    pub version: String,
}

impl Installation {
    /// `advice` is the error for a command that is not there.
    pub fn find(command: &Path, advice: String) -> Result<Self> {
        let found = which::which(command)
            .ok()
            .and_then(|path| path.canonicalize().ok());
        let executable = found.context(advice.clone())?;
        let prefix = executable.ancestors().nth(2).context(advice)?.to_owned();
        let version = output_of(&executable, &["--version"])?;
        Ok(Self {
            executable,
            prefix,
            version,
        })
    }

    /// A [`compiler_jail`] that runs this compiler.
    /// It can read the installation, the system's own tools and headers, and the `readable` folders.
    pub fn jail(
        &self,
        arguments: Vec<String>,
        source_file: &str,
        mut readable: Vec<PathBuf>,
    ) -> JailConfig {
        let mut command = vec![self.executable.to_string_lossy().into_owned()];
        command.extend(arguments);
        for prefix in [Path::new("/usr"), &self.prefix] {
            readable.extend(["bin", "include", "lib", "libexec"].map(|folder| prefix.join(folder)));
        }
        readable.extend(["/bin", "/usr/local/include"].map(PathBuf::from));
        let search_path = format!("{}:/usr/bin:/bin", self.prefix.join("bin").display());
        JailConfig {
            env: vec![("PATH".to_owned(), search_path)],
            ..compiler_jail(vec![command], source_file, readable, Policy::PLAIN)
        }
    }

    /// A runtime whose executables can read the installation's shared libraries, and nothing more.
    pub fn runtime(&self, name: String, fingerprint: String, compiler: Compiler) -> Runtime {
        let libraries = [self.prefix.join("lib64"), self.prefix.join("lib")];
        // Otherwise the allocator would reserve 64 MiB of address space for each thread.
        let mut env = vec![("MALLOC_ARENA_MAX".to_owned(), "1".to_owned())];
        if self.prefix != Path::new("/usr") {
            let search_path = format!("{}:{}", libraries[0].display(), libraries[1].display());
            env.push(("LD_LIBRARY_PATH".to_owned(), search_path));
        }
        Runtime {
            name,
            fingerprint,
            module_folders: Vec::new(),
            compiler: Some(compiler),
            server: Server::Executable(vec!["solution".to_owned()]),
            readable: libraries.into(),
            env,
            policy: Policy::PLAIN,
        }
    }
}
