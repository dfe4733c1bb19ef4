//! Finds the Rust compiler, and says how a program is compiled with it.

use std::path::Path;

use anyhow::{Context, Result};

use crate::language::native::{Installation, OUTPUT_FILE, as_written};
use crate::language::runtime::{environment, output_of};
use crate::language::{Compiler, Runtime};
use crate::sandbox::Policy;
use crate::text::{Setting, digest};

const FLAGS: &str = "--edition=2021 -Copt-level=2 -Ccodegen-units=1 -Cstrip=symbols --cap-lints=allow --cfg=online_judge";
const SOURCE_FILE: &str = "solution.rs";

/// The compiler and the linker start threads, and each would reserve as much stack as the main one has.
const COMPILER_POLICY: Policy = Policy {
    stack_mb: 16,
    reserved_mb: 2048,
    ..Policy::PLAIN
};

/// `command` may be rustup's launcher. It is run once, and the jail gets the real compiler.
pub fn find(command: &Path) -> Result<Runtime> {
    let advice = format!(
        "no usable Rust compiler: install rustc, or name one with {}",
        Setting("rustc")
    );
    let sysroot = output_of(command, &["--print", "sysroot"]).context(advice.clone())?;
    let installation = Installation::find(&Path::new(sysroot.trim()).join("bin/rustc"), advice)?;
    let linker = which::which("cc")
        .ok()
        .context("Rust needs a linker, and there is no cc: install gcc")?;

    let mut arguments: Vec<String> = FLAGS.split(' ').map(str::to_owned).collect();
    // Given a bare name, the compiler would start the linker in a way that needs a socket.
    arguments.push(format!("-Clinker={}", linker.canonicalize()?.display()));
    arguments.extend([SOURCE_FILE, "-o", OUTPUT_FILE].map(str::to_owned));
    let mut jail = installation.jail(arguments, SOURCE_FILE, Vec::new());
    jail.policy = COMPILER_POLICY;
    jail.env.extend(environment(&[("MALLOC_ARENA_MAX", "1")]));

    let name = format!("{} {FLAGS}", installation.version.trim());
    let compiler = Compiler {
        jail,
        whole_source: Box::new(as_written),
        prepared_files: Vec::new(),
    };
    let mut runtime = installation.runtime(name.clone(), digest([name]), compiler);
    // The standard library is linked in, so a program needs nothing of the installation.
    runtime.readable.clear();
    Ok(runtime)
}
