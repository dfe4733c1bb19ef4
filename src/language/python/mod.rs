//! Python, under CPython or PyPy. Programs run behind the fork server in `server.py`, which also calls functions.

mod facilities;
mod imports;
pub mod marshal;
mod runtime;
mod starter;

use serde_json::json;

use super::descriptor::{
    ErrorReading, FunctionSupport, Prompting, ReferenceUse, Reuse, Syntax, Timing,
};
use super::{Descriptor, Ending, Function, MissingTool, ToolchainDescriptor, Tracing};
use crate::text::regex;

pub static DESCRIPTOR: Descriptor = Descriptor {
    name: "python",
    title: "Python",
    fence_labels: &["py", "python", "pypy"],
    syntax: Syntax {
        // It is the default language, so it gets whatever no other claims.
        is_unmistakable: |_| false,
        looks_like_code: |code| {
            regex!(r"(?m)^\s*(?:import|from|def|class|for|while) |\b(?:print|input)\(")
                .is_match(code)
        },
        reads_input: |code| regex!(r"\binput\b|stdin|open\(0|os\.read").is_match(code),
        writes_output: |code| regex!(r"\bprint\b|stdout|\bwrite").is_match(code),
        is_harness: |code| {
            regex!(r#"(?m)^(?:sys\.)?stdin\s*=\s*(?:io\.)?StringIO\(\s*(?:[a-z]?['"]|\w+\s*\))|patch\(\s*['"](?:builtins\.input|sys\.stdin)|\bsubprocess\.\w+\(|^\s*from subprocess |\bos\.(?:system|popen)\("#)
                .is_match(code)
        },
    },
    prompting: Prompting {
        title: "Python 3",
        script: EXAMPLE_SCRIPT,
        starter: EXAMPLE_STARTER,
        completed_starter: EXAMPLE_METHOD,
    },
    functions: Some(FunctionSupport {
        starter_code: |_, starters| Some(starters.python.to_owned()),
        defines: |code, name| {
            let mut definitions = regex!(r"\b(?:def|class)\s+(\w+)").captures_iter(code);
            definitions.any(|definition| &definition[1] == name)
        },
        is_self_contained: |code| code.contains("class ") || !code.contains("(self"),
    }),
    errors: ErrorReading {
        is_out_of_memory,
        missing_tool: missing_package,
        suspected_facilities: facilities::suspected,
    },
    references: ReferenceUse {
        extensions: &["py"],
        site_names: &["python 3", "pypy 3"],
        mutants: 30,
        switching: None,
        replacements,
        tracing: Some(Tracing {
            source: traced_source,
            toolchain: None,
            most_steps: 250_000,
            step_ns: 300,
        }),
        slow_imports: &["numpy"],
        read_ending,
    },
    timing: Timing {
        factor: 3,
        least_ms: 6000,
        allowance_ms: 0,
    },
    reuse: Reuse {
        load_message,
        can_stay: true,
    },
    standard: ToolchainDescriptor {
        name: "python",
        setting: "python",
        default_command: "python3",
        find: |command, _, _| runtime::find(command),
    },
    faster: Some(ToolchainDescriptor {
        name: "pypy",
        setting: "pypy",
        default_command: "pypy3",
        find: |command, _, _| runtime::find_pypy(command),
    }),
    checked: None,
    // It prints from a thread, because many solutions run in one to get a deeper stack.
    echo_program: "import threading\nthreading.Thread(target=lambda: print(input())).start()\n",
    examined_facilities: facilities::examined,
    newest_edition: None,
};

const EXAMPLE_SCRIPT: &str = "\
n, k = map(int, input().split())
print(sum(int(a) > k for a in input().split()))";

const EXAMPLE_STARTER: &str = "\
class Solution:
    def countAbove(self, nums: List[int], limit: int) -> int:";

const EXAMPLE_METHOD: &str = "\
class Solution:
    def countAbove(self, nums: List[int], limit: int) -> int:
        return sum(num > limit for num in nums)";

/// A program for a function problem is loaded whole. Of a script, only the heavy packages that it imports are.
fn load_message(code: &str, function: Option<&Function>, inputs: usize) -> Option<String> {
    let packages = imports::heavy_modules(code);
    let is_worth_loading =
        inputs >= Reuse::FEWEST_INPUTS && (function.is_some() || !packages.is_empty());
    is_worth_loading.then(|| format!("s{}", json!({ "function": function, "preload": packages })))
}

fn replacements(token: &str) -> &'static [&'static str] {
    match token {
        "break" => &["pass"],
        "if" => &["if False and"],
        "inf" | "10**18" => &["(10**9)"],
        _ if token.starts_with("%=") => &["+= 0"],
        _ if token.starts_with('%') => &[""],
        _ => &[],
    }
}

/// A string of JSON is one of Python too.
fn traced_source(source: &str, function: Option<&Function>) -> String {
    let name = function.map_or("None".to_owned(), |function| {
        json!(function.name).to_string()
    });
    let tracer = include_str!("tracer.py");
    let source = json!(source.trim_start_matches('\u{feff}'));
    format!("{tracer}\nrun_traced({source}, {name}, globals())\n")
}

/// numpy raises a subclass of its own, such as `numpy.core._exceptions._ArrayMemoryError`.
fn is_out_of_memory(error: &str) -> bool {
    regex!(r"(?:^|\n)[\w.]*MemoryError(?::.*)?(?:\n.*)?$").is_match(error.trim_end())
}

fn missing_package(error: &str) -> Option<MissingTool> {
    let found =
        regex!(r"ModuleNotFoundError: No module named '([A-Za-z0-9_]+)'\s*$").captures(error)?;
    Some(MissingTool::Package(found[1].to_owned()))
}

/// The last frame of a traceback names the line at which the exception arose.
fn read_ending(source: &str, error: &str) -> Option<Ending> {
    let frames = regex!(r#"File "(.*)", line (\d+), in "#).captures_iter(error);
    let (_, [file, number]) = frames.last()?.extract();
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    let line = source.lines().nth(index).unwrap_or_default();
    let is_raised = file == "solution.py" && regex!(r"\braise\b").is_match(line);
    let is_asserted = regex!(r"(?m)^AssertionError\b").is_match(error);
    // The condition or the argument on the line of a `raise` may have a slip of its own.
    let exception = regex!(r"(?m)^([A-Za-z_]\w*)(?::|$)")
        .captures_iter(error)
        .last();
    let is_named = exception.is_some_and(|found| line.contains(&found[1]));
    if is_asserted || (is_raised && is_named) {
        Some(Ending::Meant)
    } else {
        Some(Ending::Slip)
    }
}
