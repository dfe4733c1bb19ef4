//! Python: CPython or PyPy, behind the fork server in `server.py`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::{Call, Runtime, ask};
use crate::sandbox::{ATTACHED_FILES, JailConfig, Limits, Sandbox, Server};
use crate::text::digest;

const SERVER: &str = include_str!("server.py");

const ENV: &[(&str, &str)] = &[
    ("PYTHONHASHSEED", "0"),
    ("PYTHONUTF8", "1"),
    // Each thread of these would take CPU time and address space that the program never asked for.
    ("OPENBLAS_NUM_THREADS", "1"),
    ("OMP_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
    ("MALLOC_ARENA_MAX", "1"),
    // Otherwise every child would resolve the same symbols again.
    ("LD_BIND_NOW", "1"),
    // PyPy would size this from /sys, which the jail lacks.
    ("PYPY_GC_NURSERY", "4MB"),
];

pub struct Python {
    name: String,
    fingerprint: String,
    executable: String,
    path: Vec<String>,
    readable: Vec<PathBuf>,
}

impl Python {
    /// `command` may be a launcher such as pyenv's. It is run once, and the jail gets the real interpreter.
    pub fn find(command: &Path) -> Result<Self> {
        let answer = ask(command, &["-E", "-c", include_str!("probe.py")])
            .context("no usable Python; name one with --python")?;
        let all = |key: &'static str| {
            answer
                .lines()
                .filter_map(move |line| line.strip_prefix(key)?.strip_prefix(' '))
        };
        let one = |key| {
            all(key)
                .next()
                .map(str::to_owned)
                .with_context(|| format!("{} is not Python", command.display()))
        };
        let listing = |folder: &str| {
            let mut names: Vec<_> = Path::new(folder)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.file_name())
                .collect();
            names.retain(|name| name != "__pycache__");
            names.sort();
            format!("{names:?}")
        };
        Ok(Self {
            name: one("name")?,
            // A package's folder of metadata has its version in its name.
            fingerprint: digest(
                [one("build")?, SERVER.to_owned()]
                    .into_iter()
                    .chain(all("path").map(listing)),
            ),
            executable: one("executable")?,
            path: all("path").map(str::to_owned).collect(),
            readable: all("executable")
                .chain(all("readable"))
                .chain(all("path"))
                .map(PathBuf::from)
                .collect(),
        })
    }
}

impl Runtime for Python {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn compiler(&self, _: &Sandbox) -> Result<Option<JailConfig>> {
        Ok(None)
    }

    fn runner(&self, limits: Limits, _: bool) -> JailConfig {
        // -S keeps the packages' start-up hooks out of the forked heap. -I would ignore the hash seed.
        let command = [
            &self.executable,
            "-S",
            "-B",
            "-c",
            SERVER,
            &self.path.join("\n"),
        ];
        JailConfig {
            server: Server::Interpreter(command.map(str::to_owned).into()),
            readable: self.readable.clone(),
            env: ENV
                .iter()
                .map(|(name, value)| ((*name).to_owned(), (*value).to_owned()))
                .collect(),
            limits,
        }
    }

    fn request(&self, call: Call, compiled: bool) -> String {
        let form = if compiled { "c" } else { "s" };
        match call {
            Call::Script { attached: false } => form.to_owned(),
            Call::Script { attached: true } => {
                format!("{form}{}", json!({ "argv": ATTACHED_FILES }))
            }
            Call::Function(function) => format!("{form}{}", json!({ "function": function })),
        }
    }

    fn out_of_memory(&self, last_line: &str) -> bool {
        last_line
            .split(':')
            .next()
            .is_some_and(|exception| exception.ends_with("MemoryError"))
    }

    fn echo(&self) -> &'static str {
        "import threading\nthreading.Thread(target=lambda: print(input())).start()\n"
    }
}
