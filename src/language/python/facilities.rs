//! What the sites' Python has and a host's may lack: packages, a recent version, and deep recursion.

use super::imports;
use crate::language::{Facility, FailedProgram, MissingTool};
use crate::text::{Setting, regex};

/// AtCoder's packages, by the names that import them. LeetCode has some of them too.
const SITE_PACKAGES: &[&str] = &[
    "atcoder",
    "bitarray",
    "cppyy",
    "gmpy2",
    "lightgbm",
    "more_itertools",
    "mpmath",
    "networkx",
    "numba",
    "numpy",
    "ortools",
    "pandas",
    "polars",
    "pulp",
    "scipy",
    "shapely",
    "sklearn",
    "sortedcontainers",
    "sympy",
    "torch",
    "z3",
];

/// Minor versions of Python 3, each with what an older one's error says of a program that uses its additions.
const ADDITIONS: &[(u32, &[&str])] = &[
    (
        9,
        &[
            "'cache'",
            "'graphlib'",
            "'lcm'",
            "'removeprefix'",
            "'removesuffix'",
            "'type' object is not subscriptable",
        ],
    ),
    (
        10,
        &[
            "'bit_count'",
            "'pairwise'",
            "'key' is an invalid keyword argument",
            "unexpected keyword argument 'key'",
            "zip() takes no keyword arguments",
            "for |: 'type' and",
        ],
    ),
    (11, &["'cbrt'", "'exp2'"]),
    (
        12,
        &[
            "'batched'",
            "'sumprod'",
            "f-string: expecting '}'",
            "f-string: unmatched",
            "f-string expression part cannot include",
        ],
    ),
    (13, &["'fma'"]),
    (
        14,
        &[
            "'heapify_max'",
            "'heappop_max'",
            "'heappush_max'",
            "'heappushpop_max'",
            "'heapreplace_max'",
        ],
    ),
];

const DEEP_RECURSION: &str = "
from functools import lru_cache
@lru_cache(None)
def cached(depth): return depth and cached(depth - 1)
def summed(depth): return depth and sum(summed(below) for below in [depth - 1])
cached(100000)
summed(100000)
print('a depth of 100,000 works, under cache and through sum')
";

/// What `doctor` reports on.
pub fn examined() -> Vec<(&'static str, Facility)> {
    vec![
        ("recursion", deep_recursion()),
        ("numpy", package("numpy")),
        ("sortedcontainers", package("sortedcontainers")),
    ]
}

pub fn suspected(program: &FailedProgram) -> Vec<Facility> {
    let mut facilities = Vec::from_iter(version_needed(program).map(version));
    if !program.compiles {
        return facilities;
    }
    facilities.extend(packages_used(program).into_iter().map(package));
    if program.error.contains("RecursionError: Stack overflow") {
        facilities.push(deep_recursion());
    } else if program.error.contains("RecursionError") {
        // Only 3.12 and 3.13 word their limit on calls through C as they do the ordinary one.
        facilities.push(Facility {
            probe: format!("if sys.version_info[1] not in (12, 13): exit(){DEEP_RECURSION}"),
            ..deep_recursion()
        });
    }
    facilities
}

/// An import counts even if the error is another, since the program may have caught the first.
fn packages_used(program: &FailedProgram) -> Vec<&'static str> {
    let modules = imports::modules(program.source).into_iter();
    let mut used: Vec<&str> = modules.map(imports::package_of).collect();
    let named = regex!(r"No module named '(\w+)").captures_iter(program.error);
    used.extend(named.map(|found| found.extract::<1>().1[0]));
    if regex!(r"name 'Sorted[A-Z]\w*' is not defined").is_match(program.error) {
        used.push("sortedcontainers");
    }
    let on_sites = SITE_PACKAGES.iter().copied();
    on_sites.filter(|name| used.contains(name)).collect()
}

fn version_needed(program: &FailedProgram) -> Option<u32> {
    if !program.compiles {
        if regex!(r"(?m)^\s*(?:(?:def|class) \w+\[|type \w+ *=)").is_match(program.source) {
            return Some(12);
        }
        if regex!(r"(?m)^\s*match .*:\s*\n\s*case ").is_match(program.source) {
            return Some(10);
        }
    }
    // Other errors may quote anything, such as a key that a dictionary lacks.
    let messages = regex!(r"(?m)^(?:Attribute|Import|ModuleNotFound|Name|Syntax|Type)Error: .*");
    let message = messages.find_iter(program.error).last()?.as_str();
    let mut additions = ADDITIONS.iter();
    let (minor, _) =
        additions.find(|(_, signs)| signs.iter().any(|sign| message.contains(sign)))?;
    Some(*minor)
}

fn package(name: &str) -> Facility {
    Facility {
        tool: MissingTool::Package(name.to_owned()),
        probe: format!("import {name}\nprint(getattr({name}, '__version__', ''))"),
        advice: format!(
            "install it, or name an interpreter that has it with {}",
            Setting("python")
        ),
    }
}

fn version(minor: u32) -> Facility {
    Facility {
        tool: MissingTool::Feature(format!("Python 3.{minor}")),
        probe: format!("assert sys.version_info >= (3, {minor})"),
        advice: format!("name a newer interpreter with {}", Setting("python")),
    }
}

fn deep_recursion() -> Facility {
    Facility {
        tool: MissingTool::Feature("deep recursion".to_owned()),
        probe: DEEP_RECURSION.to_owned(),
        advice: format!(
            "name another interpreter with {}, such as CPython 3.14.1 or later",
            Setting("python")
        ),
    }
}
