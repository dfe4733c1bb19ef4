//! Makes a whole C++ program of an answer to a function problem.
//!
//! The answer is placed between `driver.h`, which reads and writes JSON, and a `main` that is written from the typed
//! signature. As on LeetCode, it finds the standard library, `namespace std`, `ListNode` and `TreeNode` in scope.

use anyhow::{Context, Result};

use super::starter::{IntegerWidth, cpp_type};
use crate::language::Function;
use crate::text::regex;

const HEADER: &str = include_str!("driver.h");

const LIST_NODE: &str = "struct ListNode {
    int val;
    ListNode *next;
    ListNode(int val = 0, ListNode *next = nullptr) : val(val), next(next) {}
};
";

const TREE_NODE: &str = "struct TreeNode {
    int val;
    TreeNode *left;
    TreeNode *right;
    TreeNode(int val = 0, TreeNode *left = nullptr, TreeNode *right = nullptr) : val(val), left(left), right(right) {}
};
";

/// All that this module contributes to a verdict, for the judge's fingerprint.
pub const SOURCE: [&str; 2] = [HEADER, include_str!("driver.rs")];

pub fn whole_program(answer: &str, function: &Function) -> Result<String> {
    let mut types = Vec::new();
    let mut wide_types = Vec::new();
    for param in &function.params {
        let no_type = || format!("C++ has no type for {}", param.name);
        types.push(cpp_type(&param.value_type, IntegerWidth::Narrow).with_context(no_type)?);
        wide_types.push(cpp_type(&param.value_type, IntegerWidth::Wide).with_context(no_type)?);
    }
    let types = types.join(", ");
    let wide_types = wide_types.join(", ");
    let name = &function.name;
    let (answer_position, returns_length) = match function.in_place {
        Some(place) => (place.param.to_string(), place.returns_length),
        None => ("contestbench::RETURNED".to_owned(), false),
    };
    let nodes = missing_node_types(answer);

    // The signature's types are named before the answer, which may say `#define int long long`. The answer may also
    // have a `main` of its own for a demonstration. The object is static because its arrays may be very large. The probe
    // is never called: it lets the compiler ask which argument types an overloaded method takes.
    Ok(format!(
        r#"#include <bits/stdc++.h>
#line 1 "driver.h"
{HEADER}
{nodes}
using contestbench_signature = std::tuple<{types}>;
using contestbench_widened = std::tuple<{wide_types}>;
using contestbench_status = int;
#define main contestbench_unused_main
#line 1 "solution.cpp"
{answer}

#line 1 "driver.cpp"
#undef main
template <class Class> auto contestbench_method(std::nullptr_t) -> decltype(&Class::{name});
template <class Class> void contestbench_method(...);
contestbench_status main() {{
    static Solution contestbench_solution;
    auto contestbench_probe =
        [](auto &...contestbench_values) -> decltype(void(contestbench_solution.{name}(contestbench_values...))) {{}};
    using contestbench_declared =
        contestbench::Declared<decltype(contestbench_probe), contestbench_signature, contestbench_widened>;
    using contestbench_arguments =
        contestbench::Arguments<decltype(contestbench_method<Solution>(nullptr)), contestbench_declared>::type;
    contestbench::run<{answer_position}, {returns_length}, contestbench_arguments>(
        [](auto &...contestbench_values) {{ return contestbench_solution.{name}(contestbench_values...); }});
}}
"#
    ))
}

/// The definitions of the node types that the answer leaves to us. The others are only declared.
fn missing_node_types(answer: &str) -> String {
    // Starter code shows the definitions in a comment.
    let code = regex!(r"(?s)/\*.*?\*/|//[^\n]*").replace_all(answer, " ");
    let defined: Vec<&str> = regex!(r"\b(?:struct|class)\s+(ListNode|TreeNode)\s*\{")
        .captures_iter(&code)
        .map(|found| found.extract::<1>().1[0])
        .collect();
    let mut text = String::new();
    for (name, definition) in [("ListNode", LIST_NODE), ("TreeNode", TREE_NODE)] {
        if defined.contains(&name) {
            text.push_str(&format!("struct {name};\n"));
        } else {
            text.push_str(definition);
        }
    }
    text
}
