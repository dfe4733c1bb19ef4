//! C++ with GCC. Each program is compiled once, in a jail, against a precompiled `bits/stdc++.h`.

mod driver;
mod facilities;
mod headers;
mod mutants;
mod runtime;
mod starter;

use super::descriptor::{
    ErrorReading, FunctionSupport, Prompting, ReferenceUse, Reuse, Syntax, Timing,
};
use super::{Descriptor, Ending, Function, MissingTool, ToolchainDescriptor, Tracing};
use crate::sandbox::{BECOME_LOADER, KEEP_VALUE_STREAM};
use crate::text::regex;
use headers::Library;

const FLAGS: &str = "-O2 -pipe -w -fmax-errors=5 -pthread -DONLINE_JUDGE";
/// Undefined behaviour becomes a trap, which needs no sanitizer library. The address sanitizer cannot be used, because
/// it reserves more address space than a jail allows. The checks of pointers are left out: they take a third of the
/// compiler's time, and the library's assertions or a plain crash show the same faults.
const CHECKED_FLAGS: &str = "-O1 -pipe -w -fmax-errors=5 -pthread -DONLINE_JUDGE -D_GLIBCXX_ASSERTIONS \
                             -fsanitize=undefined -fsanitize-undefined-trap-on-error \
                             -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow,nonnull-attribute";

/// `trace.cpp` has the functions that these make a program call.
const TRACING_FLAGS: &str = "-fsanitize-coverage=trace-pc,trace-cmp -Wl,--wrap=_exit";

pub static DESCRIPTOR: Descriptor = Descriptor {
    name: "cpp",
    title: "C++",
    fence_labels: &["c", "cc", "cpp", "cxx", "c++"],
    syntax: Syntax {
        is_unmistakable: |code| {
            regex!(r#"(?m)^\s*(?:#\s*include\s*[<"]|(?:class|struct)\s+Solution\s*\{)"#)
                .is_match(code)
        },
        looks_like_code: |code| {
            regex!(r"#include|\bmain\s*\(|\b(?:class|struct) Solution\b").is_match(code)
        },
        // Macros often hide the input and the output, so any program with a `main` is taken to have both.
        reads_input: has_main,
        writes_output: has_main,
        is_harness: |code| regex!(r#"\bpopen\(|\bsystem\("\./"#).is_match(code),
    },
    prompting: Prompting {
        title: "C++",
        script: EXAMPLE_SCRIPT,
        starter: EXAMPLE_STARTER,
        completed_starter: EXAMPLE_METHOD,
    },
    functions: Some(FunctionSupport {
        starter_code: starter::starter_code,
        defines: |code, name| has_function(code, name) && has_solution_class(code),
        is_self_contained: has_solution_class,
    }),
    errors: ErrorReading {
        is_out_of_memory: |error| error.trim_end().ends_with("std::bad_alloc"),
        missing_tool: missing_header,
        suspected_facilities: facilities::suspected,
    },
    references: ReferenceUse {
        extensions: &["cpp", "cc", "cxx"],
        site_names: &["++"],
        mutants: 20,
        switching: Some(mutants::SWITCHING),
        replacements: mutants::replacements,
        tracing: Some(Tracing {
            source: |source, _| source.to_owned(),
            toolchain: Some(ToolchainDescriptor {
                name: "traced c++",
                setting: "cxx",
                default_command: "g++",
                find: |command, includes, cache| {
                    let flags = [CHECKED_FLAGS, TRACING_FLAGS];
                    runtime::find(command, flags, Library::Usual, includes, cache)
                },
            }),
            most_steps: 20_000_000,
            step_ns: 4,
        }),
        slow_imports: &[],
        read_ending,
    },
    timing: Timing::NATIVE,
    reuse: Reuse {
        load_message,
        can_stay: false,
    },
    standard: ToolchainDescriptor {
        name: "c++",
        setting: "cxx",
        default_command: "g++",
        find: |command, includes, cache| {
            runtime::find(command, [FLAGS, ""], Library::Whole, includes, cache)
        },
    },
    faster: None,
    checked: Some(ToolchainDescriptor {
        name: "checked c++",
        setting: "cxx",
        default_command: "g++",
        find: |command, includes, cache| {
            runtime::find(
                command,
                [CHECKED_FLAGS, ""],
                Library::Usual,
                includes,
                cache,
            )
        },
    }),
    echo_program: "#include <cstdio>\nint main() { for (int c; (c = getchar()) != EOF;) putchar(c); }\n",
    examined_facilities: facilities::examined,
    newest_edition: Some(|command| Ok(runtime::newest_standard(command)?.name)),
};

const EXAMPLE_SCRIPT: &str = r#"#include <bits/stdc++.h>
int main() {
    long n, k, count = 0;
    std::cin >> n >> k;
    for (long a; n-- && std::cin >> a;) count += a > k;
    std::cout << count << "\n";
}"#;

const EXAMPLE_STARTER: &str = "\
class Solution {
public:
    int countAbove(vector<int>& nums, int limit) {
    }
};";

const EXAMPLE_METHOD: &str = "\
class Solution {
public:
    int countAbove(vector<int>& nums, int limit) {
        return count_if(nums.begin(), nums.end(), [&](int num) { return num > limit; });
    }
};";

/// `loader.cpp` makes the copies.
fn load_message(_: &str, function: Option<&Function>, inputs: usize) -> Option<String> {
    let value_stream = function.map_or("", |_| KEEP_VALUE_STREAM);
    (inputs >= Reuse::FEWEST_INPUTS).then(|| format!("{BECOME_LOADER}{value_stream}"))
}

fn has_main(code: &str) -> bool {
    regex!(r"\bmain\s*\(").is_match(code)
}

fn has_function(code: &str, name: &str) -> bool {
    let mut functions = regex!(r"(\w+)\s*\(").captures_iter(code);
    functions.any(|function| &function[1] == name)
}

fn has_solution_class(code: &str) -> bool {
    regex!(r"\b(?:class|struct)\s+Solution\s*\{").is_match(code)
}

/// GCC and Clang word this differently.
fn missing_header(error: &str) -> Option<MissingTool> {
    let found =
        regex!(r"fatal error: '?([^\s:']+)(?:: No such file or directory|' file not found)")
            .captures(error)?;
    Some(MissingTool::Header(found[1].to_owned()))
}

/// A failed `assert` and an uncaught exception both end in a signal.
fn read_ending(source: &str, error: &str) -> Option<Ending> {
    if regex!(r"solution\.cpp:\d+: .*Assertion").is_match(error) {
        return Some(Ending::Meant);
    }
    let thrown = regex!(r"throwing an instance of '(?:std::)?([^']+)'").captures(error)?;
    let is_from_library =
        regex!(r"^(?:out_of_range|length_error|invalid_argument|logic_error|bad_\w+)$");
    let is_meant = !is_from_library.is_match(&thrown[1]) || source.contains(&thrown[1]);
    Some(if is_meant {
        Ending::Meant
    } else {
        Ending::Slip
    })
}
