//! C++ with GCC: compiled once for each program, in a jail, against a precompiled `bits/stdc++.h`.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::{Call, Runtime, ask, on_path};
use crate::files;
use crate::progress::note;
use crate::sandbox::{ATTACHED_FILES, End, Job, Limits, Plan, Sandbox, Server, Stream, Tool};
use crate::util::{digest, lock};

const FLAGS: &str = "-std=gnu++20 -O2 -pipe -w -fmax-errors=5 -DONLINE_JUDGE";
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
    /// The folder above the compiler's `bin`.
    prefix: PathBuf,
    /// Holds the precompiled header. The lock lets one worker build it while the others wait.
    headers: Mutex<PathBuf>,
}

impl Cpp {
    pub fn find(command: &Path, cache: &Path) -> Result<Self> {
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
        let fingerprint = digest([&version, FLAGS]);
        Ok(Self {
            name: format!("{} {FLAGS}", version.lines().next().unwrap_or_default()),
            prefix: compiler
                .ancestors()
                .nth(2)
                .with_context(missing)?
                .to_owned(),
            headers: Mutex::new(std::path::absolute(
                cache.join("headers").join(&fingerprint[..16]),
            )?),
            fingerprint,
            compiler,
        })
    }

    /// A jail that runs the compiler with these further arguments and prints the file that it makes.
    fn tool(&self, arguments: &str, headers: &Path) -> Plan {
        let mut command = vec![self.compiler.to_string_lossy().into_owned()];
        command.extend(FLAGS.split(' ').map(str::to_owned));
        command.push(format!("-I{}", headers.display()));
        command.extend(arguments.split(' ').map(str::to_owned));
        command.extend(["solution.cpp", "-o", "made"].map(str::to_owned));
        let parts =
            |prefix: &Path| ["bin", "include", "lib", "libexec"].map(|part| prefix.join(part));
        let readable = [parts(Path::new("/usr")), parts(&self.prefix)].concat();
        Plan {
            server: Server::Tool(Tool {
                command,
                input_file: "solution.cpp".to_owned(),
                output_file: "made".to_owned(),
            }),
            readable: [
                readable,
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

impl Runtime for Cpp {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn compiler(&self, sandbox: &Sandbox) -> Result<Option<Plan>> {
        let headers = lock(&self.headers);
        // GCC takes this file in the header's place, when that is the program's first include.
        let precompiled = headers.join("bits/stdc++.h.gch");
        if !precompiled.exists() {
            note(format_args!(
                "precompiling bits/stdc++.h into {}",
                headers.display()
            ));
            let mut jail = sandbox.jail(self.tool("-x c++-header", &headers))?;
            let exit = jail.run(Job {
                stdin: b"#include <bits/stdc++.h>\n",
                ..Job::default()
            })?;
            ensure!(
                exit.end == End::Status(0),
                "cannot compile bits/stdc++.h: {}",
                jail.tail(Stream::Stderr, 600)?.trim()
            );
            files::replace(&precompiled, |out| {
                Ok(out.write_all(&jail.read(Stream::Stdout)?)?)
            })?;
        }
        Ok(Some(self.tool("-s -x c++", &headers)))
    }

    fn runner(&self, limits: Limits, attached: bool) -> Plan {
        let arguments = ["solution"]
            .into_iter()
            .chain(ATTACHED_FILES.into_iter().filter(|_| attached));
        let libraries = [self.prefix.join("lib64"), self.prefix.join("lib")];
        let search = libraries
            .iter()
            .filter(|_| self.prefix != Path::new("/usr"))
            .map(|folder| folder.to_string_lossy());
        let search = search.collect::<Vec<_>>().join(":");
        Plan {
            server: Server::Executable(arguments.map(str::to_owned).collect()),
            env: (!search.is_empty())
                .then(|| ("LD_LIBRARY_PATH".to_owned(), search))
                .into_iter()
                .collect(),
            readable: libraries.into(),
            limits,
        }
    }

    fn request(&self, _: Call, _: bool) -> String {
        String::new()
    }

    fn out_of_memory(&self, last_line: &str) -> bool {
        last_line.ends_with("std::bad_alloc")
    }

    fn echo(&self) -> &'static str {
        "#include <cstdio>\nint main() { for (int c; (c = getchar()) != EOF;) putchar(c); }\n"
    }
}
