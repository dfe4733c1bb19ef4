//! Go with its standard library alone, for problems that read standard input.

mod runtime;

use super::descriptor::{ErrorReading, Prompting, ReferenceUse, Reuse, Syntax, Timing};
use super::{Descriptor, Facility, FailedProgram, ToolchainDescriptor};
use crate::text::regex;

pub static DESCRIPTOR: Descriptor = Descriptor {
    name: "go",
    title: "Go",
    fence_labels: &["go", "golang"],
    syntax: Syntax {
        is_unmistakable: |code| regex!(r"(?m)^package\s+main\s*$").is_match(code),
        looks_like_code: |code| regex!(r"\bfunc\s+\w+").is_match(code),
        reads_input: |code| regex!(r"\bos\.Stdin\b|\bfmt\.Scan").is_match(code),
        writes_output: |code| regex!(r"\bos\.Stdout\b|\bfmt\.Print").is_match(code),
        is_harness: |code| regex!(r"\bexec\.Command").is_match(code),
    },
    prompting: Prompting {
        title: "Go",
        script: EXAMPLE_SCRIPT,
        starter: "",
        completed_starter: "",
    },
    functions: None,
    errors: ErrorReading {
        is_out_of_memory: |error| {
            regex!(r"(?m)^fatal error: (?:runtime: )?(?:out of memory|cannot allocate memory)")
                .is_match(error)
        },
        missing_tool: |_| None,
        suspected_facilities: site_packages,
    },
    references: ReferenceUse::NONE,
    timing: Timing::NATIVE,
    reuse: Reuse::NONE,
    standard: ToolchainDescriptor {
        name: "go",
        setting: "go",
        default_command: "go",
        find: |command, _, cache| runtime::find(command, cache),
    },
    faster: None,
    checked: None,
    echo_program: ECHO_PROGRAM,
    examined_facilities: Vec::new,
    newest_edition: None,
};

const ECHO_PROGRAM: &str = r#"package main

import "fmt"

func main() {
	var word string
	fmt.Scan(&word)
	fmt.Println(word)
}"#;

const EXAMPLE_SCRIPT: &str = r#"package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	in := bufio.NewReader(os.Stdin)
	var n, k, a, count int64
	for fmt.Fscan(in, &n, &k); n > 0; n-- {
		if fmt.Fscan(in, &a); a > k {
			count++
		}
	}
	fmt.Println(count)
}"#;

/// The starts of the paths of AtCoder's packages.
const SITE_PACKAGES: &[&str] = &[
    "github.com/emirpasic/gods",
    "github.com/liyue201/gostl",
    "golang.org/x/exp",
    "gonum.org/v1/gonum",
];

fn site_packages(program: &FailedProgram) -> Vec<Facility> {
    let mut facilities = Vec::new();
    for path in SITE_PACKAGES {
        if !program.compiles && program.source.contains(&format!("\"{path}")) {
            let probe = format!("package main\nimport _ \"{path}\"\nfunc main() {{}}");
            facilities.push(Facility::outside_standard_library(path, probe));
        }
    }
    facilities
}
