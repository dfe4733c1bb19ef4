//! Rust with its standard library alone, for problems that read standard input.

mod runtime;

use super::descriptor::{ErrorReading, Prompting, ReferenceUse, Reuse, Syntax, Timing};
use super::{Descriptor, Facility, FailedProgram, ToolchainDescriptor};
use crate::text::regex;

pub static DESCRIPTOR: Descriptor = Descriptor {
    name: "rust",
    title: "Rust",
    fence_labels: &["rust", "rs"],
    syntax: Syntax {
        is_unmistakable: |code| {
            regex!(r"(?m)^\s*(?:use\s+std::[\w{*]|(?:pub\s+)?fn\s+main\s*\(\s*\))").is_match(code)
        },
        looks_like_code: |code| regex!(r"\bfn\s+\w+").is_match(code),
        reads_input: |code| regex!(r"\bstdin\b|\bfn\s+main\b").is_match(code),
        writes_output: |code| regex!(r"\bprint(?:ln)?!|\bstdout\b").is_match(code),
        is_harness: |code| regex!(r"\bCommand::new\(").is_match(code),
    },
    prompting: Prompting {
        // Contest sites offer crates such as proconio, and a model would otherwise count on them.
        title: "Rust, with the standard library alone",
        script: EXAMPLE_SCRIPT,
        starter: "",
        completed_starter: "",
    },
    functions: None,
    errors: ErrorReading {
        is_out_of_memory: |error| {
            regex!(r"(?m)^memory allocation of \d+ bytes failed").is_match(error)
        },
        missing_tool: |_| None,
        suspected_facilities: site_crates,
    },
    references: ReferenceUse::NONE,
    timing: Timing::NATIVE,
    reuse: Reuse::NONE,
    standard: ToolchainDescriptor {
        name: "rust",
        setting: "rustc",
        default_command: "rustc",
        find: |command, _, _| runtime::find(command),
    },
    faster: None,
    checked: None,
    echo_program: ECHO_PROGRAM,
    examined_facilities: Vec::new,
    newest_edition: None,
};

// These are files of their own, so that no check of this crate's source takes them for its code.
const ECHO_PROGRAM: &str = include_str!("echo.txt");
const EXAMPLE_SCRIPT: &str = include_str!("example.txt").trim_ascii_end();

/// The crates of AtCoder's that programs commonly use.
#[rustfmt::skip]
const SITE_CRATES: &[&str] = &[
    "ac_library", "bitvec", "fixedbitset", "indexmap", "itertools", "lazy_static", "maplit", "nalgebra", "ndarray",
    "num", "num_bigint", "num_integer", "num_rational", "num_traits", "once_cell", "ordered_float", "petgraph",
    "proconio", "rand", "regex", "rustc_hash", "smallvec", "superslice", "text_io",
];

fn site_crates(program: &FailedProgram) -> Vec<Facility> {
    let unresolved = regex!(r"(?:unresolved import|crate|crate for|crate or module) `(\w+)");
    let mut facilities = Vec::new();
    for found in unresolved.captures_iter(program.error) {
        let name = &found[1];
        if !program.compiles && SITE_CRATES.contains(&name) {
            let probe = format!("extern crate {name}; fn main() {{}}");
            facilities.push(Facility::outside_standard_library(name, probe));
        }
    }
    facilities
}
