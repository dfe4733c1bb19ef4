//! Finds the C++ compiler, and says how a program is compiled with it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::driver;
use crate::language::native::{Installation, OUTPUT_FILE};
use crate::language::{Compiler, Function, IncludeFolder, PreparedContent, PreparedFile, Runtime};
use crate::sandbox::JailConfig;
use crate::text::{Setting, digest, regex};

/// Linked into every program, to give its threads a stack of a size that the jail can afford.
const THREADS: &str = include_str!("threads.cpp");
const SOURCE_FILE: &str = "solution.cpp";

/// The compiler with everything that all of its commands share.
struct Gcc {
    installation: Installation,
    flags: &'static str,
    /// The folder in the cache that holds the precompiled header and `threads.o`.
    prepared_folder: PathBuf,
    include_folders: Vec<PathBuf>,
}

pub fn find(
    command: &Path,
    flags: &'static str,
    include_folders: &[PathBuf],
    cache_folder: &Path,
) -> Result<Runtime> {
    let advice = format!(
        "no C++ compiler {}: install g++, or name one with {}",
        command.display(),
        Setting("cxx")
    );
    let installation = Installation::find(command, advice)?;
    let mut name = format!(
        "{} {flags}",
        installation.version.lines().next().unwrap_or_default()
    );

    // The prepared files depend on these alone, and not on the include folders.
    let compiler_digest = digest([&installation.version, flags, THREADS]);
    let mut gcc = Gcc {
        installation,
        flags,
        prepared_folder: std::path::absolute(
            cache_folder.join("headers").join(&compiler_digest[..16]),
        )?,
        include_folders: Vec::new(),
    };
    let mut identity = vec![compiler_digest, digest(driver::SOURCE)];
    for given in include_folders {
        let folder = IncludeFolder::read(given)?;
        name += &format!(", headers {}", &folder.digest[..12]);
        identity.push(folder.digest);
        gcc.include_folders.push(folder.path);
    }
    Ok(gcc
        .installation
        .runtime(name, digest(identity), gcc.compiler()))
}

impl Gcc {
    fn compiler(&self) -> Compiler {
        // GCC takes this file in the header's place, when that is the program's first include.
        let precompiled_header = PreparedFile {
            path: self.prepared_folder.join("bits/stdc++.h.gch"),
            content: PreparedContent::Compiled {
                source: "#include <bits/stdc++.h>\n",
                jail: self.jail(&["-x", "c++-header", SOURCE_FILE]).into(),
            },
            announcement: Some(format!(
                "precompiling bits/stdc++.h into {}",
                self.prepared_folder.display()
            )),
        };
        // GCC looks for a later include of the header beside the precompiled one, and nowhere else.
        let forwarding_header = PreparedFile {
            path: self.prepared_folder.join("bits/stdc++.h"),
            content: PreparedContent::Text("#include_next <bits/stdc++.h>\n"),
            announcement: None,
        };
        let threads = PreparedFile {
            path: self.prepared_folder.join("threads.o"),
            content: PreparedContent::Compiled {
                source: THREADS,
                jail: self.jail(&["-c", SOURCE_FILE]).into(),
            },
            announcement: None,
        };
        Compiler {
            jail: self.jail(&["-s", SOURCE_FILE, &threads.path.to_string_lossy(), "-ldl"]),
            whole_source,
            prepared_files: vec![precompiled_header, forwarding_header, threads],
        }
    }

    /// A jail that runs the compiler with the shared flags and these further arguments.
    fn jail(&self, further: &[&str]) -> JailConfig {
        let mut folders = vec![self.prepared_folder.clone()];
        folders.extend_from_slice(&self.include_folders);

        let mut arguments: Vec<String> = self.flags.split(' ').map(str::to_owned).collect();
        arguments.extend(
            folders
                .iter()
                .map(|folder| format!("-I{}", folder.display())),
        );
        arguments.extend(further.iter().map(|argument| argument.to_string()));
        arguments.extend(["-o", OUTPUT_FILE].map(str::to_owned));
        self.installation.jail(arguments, SOURCE_FILE, folders)
    }
}

fn whole_source(answer: &str, function: Option<&Function>) -> Result<String> {
    match function {
        Some(function) => driver::whole_program(answer, function),
        None => Ok(with_precompiled_header_first(answer)),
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
