//! A promise that no sentence states is inferred from the inputs on which the references crash or differ.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::*;
use crate::hidden_tests::{FORGETS_NEGATIVES, LARGEST, SORTING, inputs, solved};

const LIST: &str = "N\nA_1 A_2 \\ldots A_N";
const READ: &str = "input()\na = list(map(int, input().split()))\n";

/// A problem whose story promises nothing, and whose tests are all examples.
fn silent(layout: &str, constraints: &str, examples: &[(&str, &str)]) -> Value {
    let statement = format!(
        "Solve it.\n\nInput\n\nThe input is given from Standard Input in the following format:\n{layout}\n\n\
         Output\n\nPrint the answer.\n\nConstraints\n\n{constraints}\n"
    );
    all_examples(problem("a", &statement, examples), examples)
}

fn all_examples(mut row: Value, examples: &[(&str, &str)]) -> Value {
    let cases = Vec::from_iter(
        examples
            .iter()
            .map(|(input, output)| json!({ "input": input, "output": output })),
    );
    row["public_test_cases"] = json!(json!(cases).to_string());
    row["private_test_cases"] = json!("[]");
    row
}

fn second_largest() -> Value {
    let examples = [("3\n4 9 2\n", "4\n"), ("4\n7 3 8 5\n", "7\n")];
    silent(
        LIST,
        "- 2 \\leq N \\leq 1000\n- 1 \\leq A_i \\leq 10^9",
        &examples,
    )
}

fn evidence(bench: &Bench) -> Value {
    bench.ok("show a --json").json()["evidence"].clone()
}

/// The numbers of each generated input after its first.
fn lists(bench: &Bench) -> Vec<Vec<i64>> {
    let numbers = |input: &String| {
        Vec::from_iter(
            input
                .split_whitespace()
                .skip(1)
                .map(|word| word.parse().unwrap()),
        )
    };
    let lists = Vec::from_iter(inputs(bench, "a", "generated").iter().map(numbers));
    assert!(lists.len() > 10);
    lists
}

fn is_distinct(list: &[i64]) -> bool {
    BTreeSet::from_iter(list).len() == list.len()
}

#[test]
fn references_that_crash_or_differ_only_on_repeats_point_to_distinct_values() {
    let of_set = format!("{READ}print(sorted(set(a))[-2])");
    let of_list = format!("{READ}print(sorted(a)[-2])");
    let removing = format!("{READ}a.remove(max(a))\nprint(max(a))");
    let panels: [&[&str]; 2] = [&[&of_set, &of_list], &[&of_set, &of_list, &removing]];
    for programs in panels {
        let bench = solved(&[second_largest()], programs);
        bench
            .ok("tests build")
            .says("break distinct(A[i] for i in 1..N)");
        assert!(lists(&bench).iter().all(|list| is_distinct(list)));
        let evidence = evidence(&bench);
        assert_eq!(
            json!([evidence["references"], evidence["grade"]]),
            json!([2, "fair"])
        );
        bench.ok("status --problems").says("the inferred rule");
    }
}

#[test]
fn the_rule_comes_and_goes_with_the_reference_that_shows_it() {
    let bench = solved(
        &[second_largest()],
        &[&format!("{READ}print(sorted(a)[-2])")],
    );
    let build = || {
        bench.ok("tests build");
        lists(&bench).iter().all(|list| is_distinct(list))
    };
    assert!(!build());
    let before = bench.ok("solutions list a --json").json()[0]["digest"].clone();
    bench.write("a.py", format!("{READ}print(sorted(set(a))[-2])"));
    bench.ok("solutions add a.py");
    assert!(build());
    let listed = bench.ok("solutions list a --json").json();
    let later = listed
        .as_array()
        .unwrap()
        .iter()
        .find(|solution| solution["digest"] != before);
    bench.ok(&format!(
        "solutions remove a {}",
        text(&later.unwrap()["digest"])
    ));
    assert!(!build());
}

#[test]
fn a_lone_reference_that_crashes_without_a_value_points_to_exactly_one_of_it() {
    let examples = [("3\n4 1 4\n", "2\n"), ("4\n3 3 2 1\n", "4\n")];
    let cards = silent(
        LIST,
        "- 1 \\leq N \\leq 1000\n- 1 \\leq A_i \\leq 100",
        &examples,
    );
    let bench = solved(&[cards], &[&format!("{READ}print(a.index(1) + 1)")]);
    bench.ok("tests build");
    assert!(
        lists(&bench)
            .iter()
            .all(|list| list.iter().filter(|a| **a == 1).count() == 1)
    );
}

#[test]
fn references_that_differ_only_on_a_graph_in_pieces_point_to_a_connected_one() {
    let examples = [
        ("3 3\n1 2\n3 2\n2 1\n", "2\n"),
        ("5 4\n2 1\n1 3\n3 4\n5 3\n", "2\n"),
    ];
    let layout = "N M\nU_1 V_1\n\\vdots\nU_M V_M";
    let roads = silent(
        layout,
        "- 2 \\leq N \\leq 1000\n- 1 \\leq M \\leq 1000\n- 1 \\leq U_i, V_i \\leq N",
        &examples,
    );
    let search = "n, m = map(int, input().split())\nnear = defaultdict(list)\nfor _ in range(m):\n  u, v = map(int, input().split())\n  \
                  near[u].append(v); near[v].append(u)\ndepth, queue = {1: 0}, [1]\nfor u in queue:\n  for v in near[u]:\n    \
                  if v not in depth: depth[v] = depth[u] + 1; queue.append(v)\n";
    let programs = ["depth.values()", "depth.get(v, n) for v in range(1, n + 1)"]
        .map(|all| format!("{search}print(max({all}))"));
    let bench = solved(&[roads], &programs.each_ref().map(String::as_str));
    bench.ok("tests build");
    assert_eq!(
        evidence(&bench)["inferred_rules"],
        json!(["connected(1..N; (U[i], V[i]) for i in 1..M)"])
    );
}

#[test]
fn a_functions_sorted_argument_is_inferred_too() {
    let statement =
        "Return the answer.\n\nConstraints:\n\n1 <= nums.length <= 1000\n1 <= nums[i] <= 1000";
    let examples = [("[1,4,4,9]", "8"), ("[2,3]", "1")];
    let row = all_examples(
        function("a", "nums: List[int]) -> int", statement, &examples),
        &examples,
    );
    let programs = ["nums[-1] - nums[0]", "max(nums) - min(nums)"]
        .map(|answer| format!("class Solution:\n  def f(self, nums): return {answer}"));
    let bench = solved(&[row], &programs.each_ref().map(String::as_str));
    bench.ok("tests build");
    assert_eq!(
        evidence(&bench)["inferred_rules"],
        json!(["non_decreasing(nums[i] for i in 0..len(nums) - 1)"])
    );
}

#[test]
fn a_reference_that_is_wrong_on_signs_or_sizes_points_to_nothing() {
    // The example is distinct, sorted and a permutation, and none of that is promised.
    let row = silent(
        LIST,
        "- 1 \\leq N \\leq 1000\n- -100 \\leq A_i \\leq 100",
        &[("3\n1 2 3\n", "3\n")],
    );
    for wrong in [FORGETS_NEGATIVES, &format!("{READ}print(max(a[:3]))")] {
        let bench = solved(std::slice::from_ref(&row), &[LARGEST, SORTING, wrong]);
        bench.ok("tests build");
        let evidence = evidence(&bench);
        assert_eq!(
            json!([evidence["inferred_rules"], evidence["references"]]),
            json!([null, 2])
        );
    }
}

#[test]
fn an_official_test_that_lacks_the_structure_rules_it_out() {
    let programs = ["set(a)", "a"].map(|values| format!("{READ}print(sorted({values})[-2])"));
    let bench = solved(
        &[second_largest()],
        &programs.each_ref().map(String::as_str),
    );
    bench.write_rows(
        "official.jsonl",
        &[json!({ "question_id": "a", "input": "4\n1 1 2 3\n", "output": "2\n" })],
    );
    bench.ok("tests add official.jsonl");
    bench.ok("tests build").says("1 with no agreement");
}
