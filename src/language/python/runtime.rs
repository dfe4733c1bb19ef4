//! Finds a Python interpreter, and says how the fork server is started with it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::language::runtime::{environment, output_of};
use crate::language::{ModuleFolder, Runtime};
use crate::sandbox::{Policy, Server};
use crate::text::{Setting, digest};

const SERVER: &str = include_str!("server.py");
const PRELUDE: &str = include_str!("prelude.py");
const PROBE: &str = include_str!("probe.py");

/// Bytecode is written whenever Python runs, and a folder of packages that is in use is on the search path itself.
const NOT_MODULES: &[&str] = &["__pycache__", "site-packages", "dist-packages"];

/// For each thread, PyPy reserves 1.3 kB for each level of recursion that is allowed. This is room for a few threads.
const PYPY_POLICY: Policy = Policy {
    reserved_mb: 4096,
    ..Policy::PLAIN
};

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

/// `command` may be a launcher such as pyenv's. It is run once, and the jail gets the real interpreter.
pub fn find(command: &Path) -> Result<Runtime> {
    let report = output_of(command, &["-E", "-c", PROBE])
        .with_context(|| format!("no usable Python; name one with {}", Setting("python")))?;
    let only_value = |key| {
        values_of(&report, key)
            .next()
            .with_context(|| format!("{} is not Python", command.display()))
    };
    let name = only_value("name")?;
    let executable = only_value("executable")?;
    let module_folders: Vec<&str> = values_of(&report, "path").collect();

    // A package's folder of metadata has its version in its name, so the listings change with any upgrade.
    let mut identity = Vec::from([only_value("build")?, SERVER, PRELUDE].map(str::to_owned));
    identity.extend(module_folders.iter().map(|folder| listing(folder)));

    let mut readable = vec![PathBuf::from(executable)];
    readable.extend(values_of(&report, "readable").map(PathBuf::from));
    readable.extend(module_folders.iter().map(PathBuf::from));

    // -S keeps the packages' start-up hooks out of the forked heap. -I would ignore the hash seed.
    let server = [
        executable,
        "-S",
        "-B",
        "-c",
        SERVER,
        &module_folders.join("\n"),
        PRELUDE,
    ];
    Ok(Runtime {
        name: name.to_owned(),
        fingerprint: digest(identity),
        module_folders: module_folders
            .iter()
            .map(|folder| ModuleFolder::read(folder.into(), NOT_MODULES))
            .collect(),
        compiler: None,
        server: Server::Interpreter(server.map(str::to_owned).into()),
        readable,
        env: environment(ENV),
        policy: if name.starts_with("pypy") {
            PYPY_POLICY
        } else {
            Policy::PLAIN
        },
    })
}

pub fn find_pypy(command: &Path) -> Result<Runtime> {
    ensure!(
        which::which(command).is_ok(),
        "reference solutions that were written for it may fail or be too slow. Install pypy3, or name one with {}",
        Setting("pypy")
    );
    find(command)
}

/// `probe.py` prints one `key value` to a line, and a key may come more than once.
fn values_of<'a>(report: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    report
        .lines()
        .filter_map(move |line| line.strip_prefix(key)?.strip_prefix(' '))
}

/// The names in a folder, as one text. A folder that cannot be read has none.
fn listing(folder: &str) -> String {
    let mut names = Vec::new();
    if let Ok(entries) = Path::new(folder).read_dir() {
        names.extend(entries.flatten().map(|entry| entry.file_name()));
    }
    names.retain(|name| name != "__pycache__");
    names.sort();
    format!("{names:?}")
}
