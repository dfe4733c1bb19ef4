//! Finds the C++ compiler, and says how a program is compiled with it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::driver;
use crate::io::shortage::is_shortage;
use crate::language::native::{Installation, OUTPUT_FILE};
use crate::language::runtime::output_of;
use crate::language::{Compiler, Function, IncludeFolder, PreparedContent, PreparedFile, Runtime};
use crate::sandbox::JailConfig;
use crate::text::{Setting, digest, regex};

/// Linked into every program, in the place of the C library's functions that do not suit a jail.
const SUPPORT: &str = concat!(
    include_str!("threads.cpp"),
    include_str!("temporary_files.cpp")
);
const SOURCE_FILE: &str = "solution.cpp";

#[derive(Clone, Copy)]
pub struct Standard {
    pub name: &'static str,
    flag: &'static str,
}

/// The sites' own standard is first, and Clang before 17 knows it by a provisional name. `driver.h` needs C++20.
#[rustfmt::skip]
const STANDARDS: [Standard; 3] = [
    Standard { name: "C++23", flag: "-std=gnu++23" },
    Standard { name: "C++23", flag: "-std=gnu++2b" },
    Standard { name: "C++20", flag: "-std=gnu++20" },
];

/// The compiler with everything that all of its commands share.
struct Gcc {
    installation: Installation,
    flags: String,
    /// The folder in the cache that holds the precompiled header and `support.o`.
    prepared_folder: PathBuf,
    include_folders: Vec<PathBuf>,
}

/// The first of the [`STANDARDS`] that the compiler takes.
pub fn newest_standard(command: &Path) -> Result<Standard> {
    for standard in STANDARDS {
        match output_of(command, &[standard.flag, "-E", "-x", "c++", "/dev/null"]) {
            Ok(_) => return Ok(standard),
            // An older standard would then be kept for good.
            Err(error) if is_shortage(&error) => return Err(error),
            Err(_) => {}
        }
    }
    bail!(
        "{} does not compile C++20: name a newer compiler with {}",
        command.display(),
        Setting("cxx")
    )
}

pub fn find(
    command: &Path,
    flags: &str,
    include_folders: &[PathBuf],
    cache_folder: &Path,
) -> Result<Runtime> {
    let advice = format!(
        "no C++ compiler {}: install g++, or name one with {}",
        command.display(),
        Setting("cxx")
    );
    let installation = Installation::find(command, advice)?;
    let flags = format!("{} {flags}", newest_standard(command)?.flag);
    let mut name = format!(
        "{} {flags}",
        installation.version.lines().next().unwrap_or_default()
    );

    // The prepared files depend on these alone, and not on the include folders.
    let compiler_digest = digest([&installation.version, &flags, SUPPORT]);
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
        let support = PreparedFile {
            path: self.prepared_folder.join("support.o"),
            content: PreparedContent::Compiled {
                source: SUPPORT,
                jail: self.jail(&["-c", SOURCE_FILE]).into(),
            },
            announcement: None,
        };
        Compiler {
            jail: self.jail(&["-s", SOURCE_FILE, &support.path.to_string_lossy(), "-ldl"]),
            whole_source,
            prepared_files: vec![precompiled_header, forwarding_header, support],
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
