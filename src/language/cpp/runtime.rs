//! Finds the C++ compiler, and says how a program is compiled with it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::driver;
use super::headers::{ATCODER_HEADER, Library};
use crate::io::shortage::is_shortage;
use crate::language::native::{Installation, OUTPUT_FILE};
use crate::language::runtime::output_of;
use crate::language::{Compiler, Function, IncludeFolder, PreparedContent, PreparedFile, Runtime};
use crate::sandbox::JailConfig;
use crate::text::{Setting, digest};

/// Linked into every program, to load it once, to replace the C library's functions that do not suit a jail, and to trace it.
const SUPPORT: &str = concat!(
    include_str!("loader.cpp"),
    include_str!("threads.cpp"),
    include_str!("temporary_files.cpp"),
    include_str!("trace.cpp")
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
    program_flags: &'static str,
    library: Library,
    /// The folder in the cache that holds the precompiled header and `support.o`.
    prepared_folder: PathBuf,
    include_folders: Vec<PathBuf>,
    /// The name in the prepared folder of the header that holds the AtCoder Library, if an include folder has that.
    atcoder_header: Option<String>,
    /// It can link with gold, which takes a third of the default linker's time.
    has_gold: bool,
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

/// `flags` are for all that is compiled, and `program_flags` only for programs. Toolchains that differ only in the second
/// share their precompiled headers.
pub fn find(
    command: &Path,
    [flags, program_flags]: [&'static str; 2],
    library: Library,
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

    // The prepared folder depends on these alone, and not on the include folders.
    let compiler_digest = digest([
        &installation.version,
        &flags,
        SUPPORT,
        &library.source_with_atcoder(),
    ]);
    let mut gcc = Gcc {
        installation,
        flags,
        program_flags,
        library,
        prepared_folder: std::path::absolute(
            cache_folder.join("headers").join(&compiler_digest[..16]),
        )?,
        include_folders: Vec::new(),
        atcoder_header: None,
        has_gold: output_of(command, &["-fuse-ld=gold", "-Wl,--version"]).is_ok(),
    };
    let mut identity = vec![
        compiler_digest,
        digest(driver::SOURCE),
        program_flags.to_owned(),
    ];
    for given in include_folders {
        let folder = IncludeFolder::read(given)?;
        name += &format!(", headers {}", &folder.digest[..12]);
        identity.push(folder.digest);
        gcc.include_folders.push(folder.path);
    }
    let fingerprint = digest(identity);
    let mut folders = gcc.include_folders.iter();
    if folders.any(|folder| folder.join(ATCODER_HEADER).is_file()) {
        gcc.atcoder_header = Some(format!("atcoder-{}.h", &fingerprint[..16]));
    }
    Ok(gcc.installation.runtime(name, fingerprint, gcc.compiler()))
}

impl Gcc {
    fn compiler(&self) -> Compiler {
        let support = PreparedFile {
            path: self.prepared_folder.join("support.o"),
            content: PreparedContent::Compiled {
                source: SUPPORT.to_owned(),
                jail: self.jail(&["-c", SOURCE_FILE]).into(),
            },
            needed_by: String::new(),
            announcement: None,
        };
        let support_path = support.path.to_string_lossy().into_owned();
        let mut arguments = vec!["-s", SOURCE_FILE, &support_path, "-Wl,--wrap=main", "-ldl"];
        arguments.extend(self.program_flags.split_whitespace());
        if self.has_gold {
            arguments.push("-fuse-ld=gold");
        }

        // GCC looks for a later include of a precompiled header beside that, and nowhere else. So this is made first, and
        // takes the place of that header's own text.
        let (name, text) = self.library.forwarding_header();
        let forwarding_header = self.plain(name, text.to_owned());
        let (name, source) = self.library.header();
        let mut prepared_files = vec![support, forwarding_header];
        prepared_files.extend(self.precompiled(name, source.to_owned()));
        if let Some(name) = &self.atcoder_header {
            prepared_files.extend(self.precompiled(name, self.library.source_with_atcoder()));
        }

        let (library, atcoder_header) = (self.library, self.atcoder_header.clone());
        let whole_source = move |answer: &str, function: Option<&Function>| {
            let program = match function {
                Some(function) => driver::whole_program(answer, function)?,
                None => answer.to_owned(),
            };
            Ok(library.put_first(&program, atcoder_header.as_deref()))
        };
        Compiler {
            jail: self.jail(&arguments),
            whole_source: Box::new(whole_source),
            prepared_files,
        }
    }

    /// GCC takes the second of these in the place of the first, when that is a program's first include.
    fn precompiled(&self, name: &str, source: String) -> [PreparedFile; 2] {
        let compiled = PreparedFile {
            path: self.prepared_folder.join(format!("{name}.gch")),
            content: PreparedContent::Compiled {
                source: source.clone(),
                jail: self.jail(&["-x", "c++-header", SOURCE_FILE]).into(),
            },
            needed_by: name.to_owned(),
            announcement: Some(format!(
                "precompiling {name} into {}",
                self.prepared_folder.display()
            )),
        };
        [self.plain(name, source), compiled]
    }

    fn plain(&self, name: &str, text: String) -> PreparedFile {
        PreparedFile {
            path: self.prepared_folder.join(name),
            content: PreparedContent::Text(text),
            needed_by: String::new(),
            announcement: None,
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
