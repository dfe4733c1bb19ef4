//! JavaScript under Node.js, for problems that read standard input. A program is a CommonJS script or a module.

mod runtime;

use super::descriptor::{ErrorReading, Prompting, ReferenceUse, Reuse, Syntax, Timing};
use super::{Descriptor, Facility, FailedProgram, ToolchainDescriptor};
use crate::text::regex;

pub static DESCRIPTOR: Descriptor = Descriptor {
    name: "javascript",
    title: "JavaScript",
    fence_labels: &["js", "javascript", "node", "nodejs", "cjs", "mjs"],
    syntax: Syntax {
        is_unmistakable: |code| {
            regex!(r#"(?m)^\s*(?:(?:const|let|var)\s[^=\n]+=\s*require\(|console\.log\(|import\s[^\n]*\sfrom\s+['"])"#).is_match(code)
        },
        looks_like_code: |code| {
            regex!(r"\b(?:const|let|var|function)\s|\brequire\(|\bconsole\.log\(").is_match(code)
        },
        reads_input: |code| regex!(r"\bstdin\b|\breadFileSync\(|\breadSync\(").is_match(code),
        writes_output: |code| {
            regex!(r"\bconsole\.log\b|\bstdout\b|\bwrite(?:File)?Sync\(").is_match(code)
        },
        is_harness: |code| regex!(r"\bchild_process\b").is_match(code),
    },
    prompting: Prompting {
        title: "JavaScript for Node.js",
        script: EXAMPLE_SCRIPT,
        starter: "",
        completed_starter: "",
    },
    functions: None,
    errors: ErrorReading {
        is_out_of_memory: |error| {
            regex!(r"(?m)^FATAL ERROR: .*out of memory|^RangeError: Array buffer allocation failed")
                .is_match(error)
        },
        missing_tool: |_| None,
        suspected_facilities: site_packages,
    },
    references: ReferenceUse::NONE,
    timing: Timing {
        factor: 2,
        least_ms: 0,
        allowance_ms: 500,
    },
    reuse: Reuse::NONE,
    standard: ToolchainDescriptor {
        name: "javascript",
        setting: "node",
        default_command: "node",
        find: |command, _, _| runtime::find(command),
    },
    faster: None,
    checked: None,
    echo_program: ECHO_PROGRAM,
    examined_facilities: Vec::new,
    newest_edition: None,
};

const ECHO_PROGRAM: &str =
    r#"console.log(require("fs").readFileSync("/dev/stdin", "utf8").trim());"#;

const EXAMPLE_SCRIPT: &str = r#"const [n, k, ...numbers] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
console.log(numbers.filter((a) => a > k).length);"#;

/// AtCoder's packages. LeetCode has lodash too.
const SITE_PACKAGES: &[&str] = &[
    "ac-library-js",
    "data-structure-typed",
    "immutable",
    "lodash",
    "mathjs",
    "tstl",
];

fn site_packages(program: &FailedProgram) -> Vec<Facility> {
    let imports = regex!(r#"\b(?:require\(|from)\s*['"]([\w-]+)"#);
    let mut facilities = Vec::new();
    for found in imports.captures_iter(program.source) {
        let name = &found[1];
        if program.compiles && SITE_PACKAGES.contains(&name) {
            let probe = format!("require('{name}')");
            facilities.push(Facility::outside_standard_library(name, probe));
        }
    }
    facilities
}
