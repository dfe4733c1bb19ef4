//! Finds a JDK, and says how a program is compiled and started with it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::language::native::{OUTPUT_FILE, as_written, compiler_jail};
use crate::language::runtime::{HEAP_MB, environment, run_tool};
use crate::language::{Compiler, PreparedContent, PreparedFile, Runtime};
use crate::sandbox::{JailConfig, PROGRAM_FILE, Policy, Server};
use crate::text::{Setting, digest};

const COMPILE: &str = include_str!("Compile.java");
const LAUNCH: &str = include_str!("Launch.java");
const SOURCE_FILE: &str = "Source.java";

/// The virtual machine reserves space for classes, compiled code and its own threads. Many programs add a thread with a
/// stack of 1 or 2 GiB.
const POLICY: Policy = Policy {
    has_event_loop: false,
    // `java.nio` makes one as it starts, even to read a file.
    has_socket_pairs: true,
    stack_mb: 16,
    reserved_mb: 3072,
};

/// These make the virtual machine the same on every host, and keep it from writing files or listening for a debugger.
/// Temporary files go to the working folder, because not every jail has `/tmp`.
const OPTIONS: &str = "-XX:+UseSerialGC -XX:ActiveProcessorCount=1 -XX:-UseContainerSupport -Xms32m -Xss16m \
                       -XX:ReservedCodeCacheSize=64m -XX:CompressedClassSpaceSize=64m -XX:-UsePerfData -Xrs \
                       -XX:+DisableAttachMechanism -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr \
                       -Xlog:disable -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -DONLINE_JUDGE=true";
/// The compiler runs too briefly to gain from the optimising compiler of the virtual machine.
const COMPILER_OPTIONS: [&str; 2] = ["-Xmx1g", "-XX:TieredStopAtLevel=1"];
/// Otherwise the allocator would reserve 64 MiB of address space for each thread.
const ENV: &[(&str, &str)] = &[("MALLOC_ARENA_MAX", "1")];

struct Jdk {
    home: PathBuf,
    /// Its own files, and the folder in the cache that holds our two jars.
    readable: Vec<PathBuf>,
}

/// `command` may be a launcher such as jenv's. It is run once, and the jail gets the real virtual machine.
pub fn find(command: &Path, cache_folder: &Path) -> Result<Runtime> {
    let advice = || {
        format!(
            "no usable Java: install a JDK, or name its java with {}",
            Setting("java")
        )
    };
    let output = run_tool(Command::new(command).args(["-XshowSettings:properties", "-version"]))
        .with_context(advice)?;
    let report = String::from_utf8_lossy(&output.stderr);
    let property = |name: &str| {
        let mut pairs = report
            .lines()
            .filter_map(|line| line.trim().split_once(" = "));
        pairs
            .find(|pair| pair.0 == name)
            .map(|pair| pair.1)
            .with_context(advice)
    };
    let home = PathBuf::from(property("java.home")?);
    ensure!(
        home.join("bin/javac").exists(),
        "{} has no compiler, so there is {}",
        home.display(),
        advice()
    );
    let name = format!(
        "{} {}",
        property("java.runtime.name")?,
        property("java.runtime.version")?
    );

    let fingerprint = digest([&name, OPTIONS, COMPILE, LAUNCH]);
    let folder = std::path::absolute(cache_folder.join("java").join(&fingerprint[..16]))?;
    let mut readable = files_of(&home);
    readable.push(folder.clone());
    let jdk = Jdk { home, readable };

    let compile_jar = folder.join("compile.jar").to_string_lossy().into_owned();
    let launch_jar = folder.join("launch.jar").to_string_lossy().into_owned();
    let compiler = jdk.compiler_jail(&["-jar", &compile_jar]);
    let prepared = |path: &str, source: &str, jail: JailConfig| PreparedFile {
        path: path.into(),
        needed_by: String::new(),
        content: PreparedContent::Compiled {
            source: source.to_owned(),
            jail: jail.into(),
        },
        announcement: None,
    };
    let prepared_files = vec![
        // Java can run a source file directly, so the compiler compiles itself.
        prepared(&compile_jar, COMPILE, jdk.compiler_jail(&[SOURCE_FILE])),
        prepared(&launch_jar, LAUNCH, compiler.clone()),
    ];
    Ok(Runtime {
        name,
        fingerprint,
        module_folders: Vec::new(),
        compiler: Some(Compiler {
            jail: compiler,
            whole_source: Box::new(as_written),
            prepared_files,
        }),
        server: Server::Launcher(jdk.command(&[
            &format!("-Xmx{HEAP_MB}m"),
            "-jar",
            &launch_jar,
            PROGRAM_FILE,
        ])),
        readable: jdk.readable,
        env: environment(ENV),
        policy: POLICY,
    })
}

/// Distributions keep a JDK's settings under `/etc`, and link to them. Those for remote management may hold passwords.
fn files_of(home: &Path) -> Vec<PathBuf> {
    let mut files = Vec::from(
        [
            "bin",
            "lib",
            "conf/security",
            "conf/logging.properties",
            "release",
        ]
        .map(|name| home.join(name)),
    );
    for folder in ["lib", "conf/security"] {
        let entries = WalkDir::new(home.join(folder)).into_iter().flatten();
        let links = entries.filter(|entry| entry.file_type().is_symlink());
        files.extend(links.filter_map(|link| link.path().canonicalize().ok()));
    }
    files
}

impl Jdk {
    fn command(&self, further: &[&str]) -> Vec<String> {
        let mut command = vec![self.home.join("bin/java").to_string_lossy().into_owned()];
        command.extend(
            OPTIONS
                .split(' ')
                .chain(further.iter().copied())
                .map(str::to_owned),
        );
        command
    }

    /// `program` is the arguments that name `Compile.java` to the virtual machine.
    fn compiler_jail(&self, program: &[&str]) -> JailConfig {
        let command =
            self.command(&[&COMPILER_OPTIONS, program, &[SOURCE_FILE, OUTPUT_FILE]].concat());
        JailConfig {
            env: environment(ENV),
            ..compiler_jail(vec![command], SOURCE_FILE, self.readable.clone(), POLICY)
        }
    }
}
