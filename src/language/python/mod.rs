//! Python, under CPython or PyPy. Programs run behind the fork server in `server.py`, which also calls functions.

pub mod marshal;
mod runtime;
mod starter;

use super::descriptor::{ErrorReading, FunctionSupport, Prompting, ReferenceUse, Syntax};
use super::{Descriptor, Library, MissingTool, ToolchainDescriptor};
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
        fakes_input: |code| {
            regex!(r#"(?m)^(?:sys\.)?stdin\s*=\s*(?:io\.)?StringIO\(\s*(?:[a-z]?['"]|\w+\s*\))|patch\(\s*['"](?:builtins\.input|sys\.stdin)"#)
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
            let mut definitions = regex!(r"\bdef\s+(\w+)").captures_iter(code);
            definitions.any(|definition| &definition[1] == name)
        },
        is_self_contained: |code| code.contains("class ") || !code.contains("(self"),
    }),
    errors: ErrorReading {
        is_out_of_memory,
        missing_tool: missing_package,
    },
    references: ReferenceUse {
        extensions: &["py"],
        site_names: &["python 3", "pypy 3"],
        mutants: 30,
        empty_statement: "pass",
        slow_imports: &["numpy"],
    },
    time_allowance_ms: 0,
    heavy_imports: Some(heavy_imports),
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
    libraries: &[
        Library {
            name: "numpy",
            probe: "import numpy\nprint(numpy.__version__)",
            explain_failure: explain_failed_import,
        },
        Library {
            name: "sortedcontainers",
            probe: "import sortedcontainers\nprint(sortedcontainers.__version__)",
            explain_failure: explain_failed_import,
        },
    ],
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

/// The packages that take longer to import than a short test takes to run.
const HEAVY_PACKAGES: &[&str] = &[
    "dataclasses",
    "networkx",
    "numba",
    "numpy",
    "pandas",
    "scipy",
    "sortedcontainers",
    "sympy",
];

const MOST_HEAVY_IMPORTS: usize = 16;

/// The modules of heavy packages that the code has an import statement for, wherever that stands.
fn heavy_imports(code: &str) -> Vec<String> {
    let mut modules = Vec::new();
    let statements = regex!(r"(?m)^[ \t]*(?:from[ \t]+([A-Za-z0-9_.]+)|import[ \t]+([^#;\n]+))");
    for statement in statements.captures_iter(code) {
        let (_, [imported]) = statement.extract();
        for module in imported
            .split(',')
            .filter_map(|part| part.split_whitespace().next())
        {
            let package = module.split('.').next().unwrap_or_default();
            if HEAVY_PACKAGES.contains(&package) && !modules.iter().any(|known| known == module) {
                modules.push(module.to_owned());
            }
        }
    }
    // The list has to fit in a request to the fork server.
    modules.truncate(MOST_HEAVY_IMPORTS);
    modules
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

fn explain_failed_import(error: &str) -> String {
    let last_line = error.lines().last().unwrap_or_default();
    format!("programs that import it will fail: {last_line}")
}
