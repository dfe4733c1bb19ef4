//! Finds Go, and says how a program is compiled with it.
//!
//! `go build` keeps a cache that it writes to, which no jail may share with the next program. So the standard library
//! is built once, and each program goes straight to the compiler and the linker.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::language::native::{OUTPUT_FILE, as_written, compiler_jail};
use crate::language::runtime::{HEAP_MB, environment, run_tool};
use crate::language::{Compiler, PreparedContent, PreparedFile, Runtime};
use crate::sandbox::{JailConfig, Policy, Server};
use crate::text::{Setting, digest};

const SOURCE_FILE: &str = "solution.go";
const ARCHIVE_FILE: &str = "solution.a";

/// Go's runtime polls for its timers, and reserves address space for its bookkeeping and for a stack that doubles.
const POLICY: Policy = Policy {
    has_event_loop: true,
    has_socket_pairs: false,
    stack_mb: 8,
    reserved_mb: 1536,
};

/// A jail allows no signals, with which the runtime would interrupt a goroutine that makes no calls.
const ENV: &[(&str, &str)] = &[("GOMAXPROCS", "1"), ("GODEBUG", "asyncpreemptoff=1")];

/// Makes `go list` print the file that tells the compiler and the linker where each package is.
const PACKAGE_LINE: &str = "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}";

pub fn find(command: &Path, cache_folder: &Path) -> Result<Runtime> {
    let advice = || {
        format!(
            "no usable Go: install it, or name its go with {}",
            Setting("go")
        )
    };
    let output = run_tool(go(command).args(["env", "GOVERSION", "GOROOT", "GOTOOLDIR"]))
        .with_context(advice)?;
    let report = String::from_utf8_lossy(&output.stdout);
    let [version, root, tools] = Vec::from_iter(report.lines())[..] else {
        bail!(advice());
    };

    // The list of packages holds full paths, so it is made again if the cache folder has moved.
    let cache_folder = std::path::absolute(cache_folder)?;
    let place = digest([version, root, &cache_folder.to_string_lossy()]);
    let folder = cache_folder.join("go").join(&place[..16]);
    let package_list = folder.join("importcfg");

    let tool = |name: &str, arguments: &[&str]| {
        let mut command = vec![
            format!("{tools}/{name}"),
            format!("-importcfg={}", package_list.display()),
        ];
        command.extend(arguments.iter().map(|argument| argument.to_string()));
        command
    };
    let commands = vec![
        tool(
            "compile",
            &[
                "-p=main",
                "-complete",
                "-pack",
                "-dwarf=false",
                "-o",
                ARCHIVE_FILE,
                SOURCE_FILE,
            ],
        ),
        tool("link", &["-s", "-w", "-o", OUTPUT_FILE, ARCHIVE_FILE]),
    ];
    let readable = vec![tools.into(), Path::new(root).join("pkg"), folder.clone()];
    let compiler = Compiler {
        jail: JailConfig {
            env: environment(ENV),
            ..compiler_jail(commands, SOURCE_FILE, readable, POLICY)
        },
        whole_source: Box::new(as_written),
        prepared_files: vec![standard_library(command.to_owned(), folder, package_list)],
    };

    let mut env = environment(ENV);
    // Without this, garbage could take as much memory again as the program's data.
    env.push(("GOMEMLIMIT".to_owned(), format!("{HEAP_MB}MiB")));
    Ok(Runtime {
        name: version.to_owned(),
        fingerprint: digest([version]),
        module_folders: Vec::new(),
        compiler: Some(compiler),
        server: Server::Executable(vec!["solution".to_owned()]),
        readable: Vec::new(),
        env,
        policy: POLICY,
    })
}

/// The command, with nothing of the operator's own projects in effect, and with no leave to download another version.
fn go(command: &Path) -> Command {
    let mut go = Command::new(command);
    go.envs([
        ("GOENV", "off"),
        ("GOFLAGS", ""),
        ("GOOS", ""),
        ("GOARCH", ""),
        ("GO111MODULE", "off"),
        ("GOTOOLCHAIN", "local"),
        ("CGO_ENABLED", "0"),
    ]);
    go
}

fn standard_library(command: PathBuf, folder: PathBuf, package_list: PathBuf) -> PreparedFile {
    let announcement = format!("building Go's standard library into {}", folder.display());
    let build = move || {
        let arguments = ["list", "-export", "-f", PACKAGE_LINE, "std"];
        let output = run_tool(go(&command).args(arguments).env("GOCACHE", &folder))?;
        Ok(String::from_utf8(output.stdout)?)
    };
    PreparedFile {
        path: package_list,
        needed_by: String::new(),
        content: PreparedContent::Printed(Box::new(build)),
        announcement: Some(announcement),
    }
}
