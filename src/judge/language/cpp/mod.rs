//! C++ with GCC: compiled once for each program, in a jail, against a precompiled `bits/stdc++.h`.

mod driver;
mod includes;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tracing::info;

use super::{Call, Runtime, ask, on_path};
use crate::io::files;
use crate::judge::Settings;
use crate::sandbox::{
    ATTACHED_FILES, End, JailConfig, KEEP_VALUE_STREAM, Limits, RunRequest, Sandbox, Server,
    Stream, Tool,
};
use crate::text::{digest, regex};
pub use includes::IncludeFolder;

pub const FLAGS: &str = "-std=gnu++20 -O2 -pipe -w -fmax-errors=5 -pthread -DONLINE_JUDGE";
/// A trap needs no sanitizer library. The address sanitizer cannot be used: it reserves more address space than a jail allows.
pub const CHECKED_FLAGS: &str = "-std=gnu++20 -O0 -pipe -w -fmax-errors=5 -pthread -DONLINE_JUDGE \
    -fsanitize=undefined -fsanitize-undefined-trap-on-error -D_GLIBCXX_ASSERTIONS";
const THREADS: &str = include_str!("threads.cpp");
const SOURCE_FILE: &str = "solution.cpp";
const OUTPUT_FILE: &str = "made";
const COMPILER_LIMITS: Limits = Limits {
    cpu_ms: 60_000,
    wall_ms: 600_000,
    memory_mb: 2048,
    output_mb: 512,
};

pub struct Cpp {
    name: String,
    fingerprint: String,
    compiler: PathBuf,
    flags: &'static str,
    includes: Vec<PathBuf>,
    /// The folder above the compiler's `bin`.
    prefix: PathBuf,
    /// Holds the precompiled header and `threads.o`. The lock lets one worker build them while the others wait.
    headers: Mutex<PathBuf>,
}

impl Cpp {
    pub fn find(settings: &Settings, flags: &'static str) -> Result<Self> {
        let command = &settings.cxx;
        let missing = || {
            format!(
                "no C++ compiler {}: install g++, or name one with --cxx",
                command.display()
            )
        };
        let compiler = on_path(command)
            .and_then(|path| path.canonicalize().ok())
            .with_context(missing)?;
        let version = ask(&compiler, &["--version"])?;
        // What is precompiled does not depend on the include folders.
        let toolchain = digest([&version, flags, THREADS]);
        let mut name = format!("{} {flags}", version.lines().next().unwrap_or_default());
        let mut identity = vec![toolchain.clone(), digest(driver::SOURCE)];
        let mut includes = Vec::new();
        for given in &settings.include_folders {
            let folder = IncludeFolder::read(given)?;
            name += &format!(", headers {}", &folder.digest[..12]);
            identity.push(folder.digest);
            includes.push(folder.path);
        }
        Ok(Self {
            name,
            flags,
            includes,
            prefix: compiler
                .ancestors()
                .nth(2)
                .with_context(missing)?
                .to_owned(),
            headers: Mutex::new(std::path::absolute(
                settings.cache_folder.join("headers").join(&toolchain[..16]),
            )?),
            fingerprint: digest(identity),
            compiler,
        })
    }

    /// A jail that runs the compiler with these further arguments and prints the file that it makes.
    fn tool(&self, arguments: &[&str], headers: &Path) -> JailConfig {
        let mut command = vec![self.compiler.to_string_lossy().into_owned()];
        command.extend(self.flags.split(' ').map(str::to_owned));
        command.push(format!("-I{}", headers.display()));
        for folder in &self.includes {
            command.push(format!("-I{}", folder.display()));
        }
        command.extend(arguments.iter().map(|argument| (*argument).to_owned()));
        command.extend(["-o", OUTPUT_FILE].map(str::to_owned));
        let parts =
            |prefix: &Path| ["bin", "include", "lib", "libexec"].map(|part| prefix.join(part));
        let readable = [parts(Path::new("/usr")), parts(&self.prefix)].concat();
        JailConfig {
            server: Server::Tool(Tool {
                command,
                input_file: SOURCE_FILE.to_owned(),
                output_file: OUTPUT_FILE.to_owned(),
            }),
            readable: [
                readable,
                self.includes.clone(),
                vec![
                    "/bin".into(),
                    "/usr/local/include".into(),
                    headers.to_owned(),
                ],
            ]
            .concat(),
            env: vec![(
                "PATH".to_owned(),
                format!("{}:/usr/bin:/bin", self.prefix.join("bin").display()),
            )],
            limits: COMPILER_LIMITS,
        }
    }
}

/// GCC uses a precompiled header only as the first include, which makes compiling several times faster. It can be moved
/// there when only comments and other includes stand before it.
fn with_precompiled_header_first(source: &str) -> String {
    let includes_it_early = regex!(
        r"^(?:\s|//.*\n|/\*(?:[^*]|\*+[^*/])*\*+/|#\s*include\s*<[^>\n]*>)*#\s*include\s*<bits/stdc\+\+\.h>"
    );
    if includes_it_early.is_match(source) {
        format!("#include <bits/stdc++.h>\n#line 1\n{source}")
    } else {
        source.to_owned()
    }
}

/// Compiles source of our own in the jail, and keeps the result as `target`.
fn prepare(sandbox: &Sandbox, plan: JailConfig, source: &str, target: &Path) -> Result<()> {
    let mut jail = sandbox.jail(plan)?;
    let exit = jail.run(RunRequest {
        stdin: source.as_bytes(),
        ..RunRequest::default()
    })?;
    ensure!(
        exit.end == End::Status(0),
        "cannot compile {}: {}",
        target.display(),
        jail.tail(Stream::Stderr, 600)?.trim()
    );
    files::write(target, &jail.read(Stream::Stdout)?)
}

impl Runtime for Cpp {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn compiler(&self, sandbox: &Sandbox) -> Result<Option<JailConfig>> {
        let headers = self.headers.lock();
        // GCC takes this file in the header's place, when that is the program's first include.
        let precompiled = headers.join("bits/stdc++.h.gch");
        if !precompiled.exists() {
            info!("precompiling bits/stdc++.h into {}", headers.display());
            let plan = self.tool(&["-x", "c++-header", SOURCE_FILE], &headers);
            prepare(sandbox, plan, "#include <bits/stdc++.h>\n", &precompiled)?;
        }
        // GCC looks for a later include of the header beside the precompiled one, and nowhere else.
        let forwarding = headers.join("bits/stdc++.h");
        if !forwarding.exists() {
            files::write(&forwarding, b"#include_next <bits/stdc++.h>\n")?;
        }
        let threads = headers.join("threads.o");
        if !threads.exists() {
            let plan = self.tool(&["-c", SOURCE_FILE], &headers);
            prepare(sandbox, plan, THREADS, &threads)?;
        }
        let arguments = ["-s", SOURCE_FILE, &threads.to_string_lossy(), "-ldl"];
        Ok(Some(self.tool(&arguments, &headers)))
    }

    fn runner(&self, limits: Limits, attached: bool) -> JailConfig {
        let arguments = ["solution"]
            .into_iter()
            .chain(ATTACHED_FILES.into_iter().filter(|_| attached));
        let libraries = [self.prefix.join("lib64"), self.prefix.join("lib")];
        let search = libraries
            .iter()
            .filter(|_| self.prefix != Path::new("/usr"))
            .map(|folder| folder.to_string_lossy());
        let search = search.collect::<Vec<_>>().join(":");
        // Otherwise the allocator would reserve 64 MiB of address space for each thread.
        let mut env = vec![("MALLOC_ARENA_MAX".to_owned(), "1".to_owned())];
        if !search.is_empty() {
            env.push(("LD_LIBRARY_PATH".to_owned(), search));
        }
        JailConfig {
            server: Server::Executable(arguments.map(str::to_owned).collect()),
            env,
            readable: libraries.into(),
            limits,
        }
    }

    fn whole_source(&self, source: &str, call: Call) -> Result<String> {
        match call {
            Call::Function(function) => driver::whole_program(source, function),
            Call::Script { .. } => Ok(with_precompiled_header_first(source)),
        }
    }

    fn request(&self, call: Call, _: bool) -> String {
        match call {
            Call::Function(_) => KEEP_VALUE_STREAM.to_owned(),
            Call::Script { .. } => String::new(),
        }
    }

    fn out_of_memory(&self, last_line: &str) -> bool {
        last_line.ends_with("std::bad_alloc")
    }

    fn echo(&self) -> &'static str {
        "#include <cstdio>\nint main() { for (int c; (c = getchar()) != EOF;) putchar(c); }\n"
    }
}
