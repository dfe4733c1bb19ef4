//! Finds Node.js, and says how a program is checked and started with it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::language::native::{OUTPUT_FILE, as_written, compiler_jail};
use crate::language::runtime::{HEAP_MB, environment, output_of};
use crate::language::{Compiler, Runtime};
use crate::sandbox::{JailConfig, PROGRAM_FILE, Policy, Server};
use crate::text::{Setting, digest};

const CHECK: &str = include_str!("check.cjs");
/// Prints the version, the executable and its shared libraries, one to a line.
const PROBE: &str =
    r"[process.version, process.execPath, ...process.report.getReport().sharedObjects].join('\n')";
const SOURCE_FILE: &str = "solution.js";
/// Debian keeps some of Node's own modules here.
const DEBIAN_MODULES: &str = "/usr/share/nodejs";

/// Each of Node's few threads reserves as much stack as the main one has.
const POLICY: Policy = Policy {
    has_event_loop: true,
    has_socket_pairs: false,
    stack_mb: 256,
    reserved_mb: 2048,
};
/// The stack, in KiB, is a little smaller than the policy's, so that an overflow is an error and not a crash.
const OPTIONS: [&str; 3] = ["--stack-size=250000", "--v8-pool-size=1", "--no-warnings"];

const ENV: &[(&str, &str)] = &[
    ("UV_THREADPOOL_SIZE", "1"),
    ("MALLOC_ARENA_MAX", "1"),
    // Node stops at once if it is refused the system's settings for OpenSSL.
    ("OPENSSL_CONF", "/dev/null"),
];

/// `command` may be a launcher such as Volta's. It is run once, and the jail gets the real interpreter.
pub fn find(command: &Path) -> Result<Runtime> {
    let advice = || {
        format!(
            "no usable Node.js: install it, or name its node with {}",
            Setting("node")
        )
    };
    let report = output_of(command, &["-p", PROBE]).with_context(advice)?;
    let mut lines = report.lines();
    let version = lines.next().with_context(advice)?;
    let executable = lines.next().with_context(advice)?;
    let mut readable: Vec<PathBuf> = lines.filter_map(library_path).collect();
    readable.extend([executable, DEBIAN_MODULES].map(PathBuf::from));

    let node = |further: &[&str]| -> Vec<String> {
        let command = [&[executable], &OPTIONS[..], further].concat();
        command.into_iter().map(str::to_owned).collect()
    };
    let check = node(&[
        "--experimental-vm-modules",
        "-e",
        CHECK,
        SOURCE_FILE,
        OUTPUT_FILE,
        PROGRAM_FILE,
    ]);
    let launch = node(&[
        &format!("--max-old-space-size={HEAP_MB}"),
        // The program is a file in memory, which has no real path to follow the link to.
        "--preserve-symlinks-main",
        PROGRAM_FILE,
    ]);
    Ok(Runtime {
        name: format!("node {version}"),
        fingerprint: digest([version, CHECK]),
        module_folders: Vec::new(),
        compiler: Some(Compiler {
            jail: JailConfig {
                env: environment(ENV),
                ..compiler_jail(vec![check], SOURCE_FILE, readable.clone(), POLICY)
            },
            whole_source: Box::new(as_written),
            prepared_files: Vec::new(),
        }),
        server: Server::Launcher(launch),
        readable,
        env: environment(ENV),
        policy: POLICY,
    })
}

/// The loader looks for a library under its own name, which is often a link, in a folder such as `bin/../lib`.
fn library_path(reported: &str) -> Option<PathBuf> {
    let path = Path::new(reported);
    let folder = path.parent().filter(|folder| folder.is_absolute())?;
    Some(folder.canonicalize().ok()?.join(path.file_name()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_keeps_its_own_name_in_its_real_folder() {
        let prefix = tempfile::tempdir().unwrap();
        let prefix = prefix.path().canonicalize().unwrap();
        std::fs::create_dir(prefix.join("bin")).unwrap();
        std::os::unix::fs::symlink("libuv.so.1.0.0", prefix.join("libuv.so.1")).unwrap();
        let reported = prefix.join("bin/../libuv.so.1");
        assert_eq!(
            library_path(reported.to_str().unwrap()),
            Some(prefix.join("libuv.so.1"))
        );
        assert_eq!(library_path("linux-vdso.so.1"), None);
    }
}
