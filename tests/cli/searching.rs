//! The search for tests: what it finds, what it says of each test, and the grade that it earns.

use serde_json::{Value, json};

use crate::common::*;
use crate::hidden_tests::{LARGEST, SORTING, inputs, largest, solved};

pub fn stated(format: &str, story: &str, constraints: &str, examples: &[(&str, &str)]) -> Value {
    let statement = format!(
        "{story}\n\nInput\n\nThe input is given from Standard Input in the following format:\n{format}\n\n\
         Output\n\nPrint the answer.\n\nConstraints\n\n{constraints}"
    );
    problem("a", &statement, examples)
}

pub fn shown(bench: &Bench) -> Value {
    bench.ok("show a --tests --json").json()
}

pub fn tests_for(bench: &Bench, purpose: &str) -> Vec<Value> {
    let mut tests = shown(bench)["test_cases"].as_array().unwrap().clone();
    tests.retain(|test| test["purpose"] == purpose);
    tests
}

/// The build has never seen these programs.
#[track_caller]
fn assert_catches(bench: &Bench, wrong: &[&str]) {
    let row =
        json!({ "question_id": "a", "code_list": wrong, "graded_list": vec![false; wrong.len()] });
    bench.write_rows("audit.jsonl", &[row]);
    let audit = bench.ok("tests audit audit.jsonl --json").json();
    assert_eq!(audit["missed"], json!([]));
}

fn add_wrong(bench: &Bench, program: &str) {
    let row = json!({ "question_id": "a", "code_list": [program], "graded_list": [false] });
    bench.write_rows("wrong.jsonl", &[row]);
    bench.ok("solutions add wrong.jsonl");
}

#[test]
fn a_rare_answer_is_grown_into_a_large_test() {
    let problem = stated(
        "N\nA_1 A_2 \\ldots A_N",
        "Print Yes if A never rises and ends on a multiple of 25, and otherwise No.",
        "- 1 \\leq N \\leq 20000\n- 1 \\leq A_i \\leq 10^9",
        &[("3\n60 60 50\n", "Yes\n"), ("2\n1 2\n", "No\n")],
    );
    let answer = |condition: &str| {
        format!(
            "n = int(input())\na = list(map(int, input().split()))\n\
             print('Yes' if {condition} and a[-1] % 25 == 0 and all(x >= y for x, y in zip(a, a[1:])) else 'No')"
        )
    };
    let bench = solved(&[problem], &[&answer("n")]);
    bench.ok("tests build");
    assert_catches(&bench, &[&answer("n <= 5000")]);
    assert!(!tests_for(&bench, "near_miss").is_empty());
}

#[test]
fn a_quick_reference_does_not_multiply_the_tests_that_are_costly_for_other_programs() {
    let problem = stated(
        "N K\nA_1 A_2 \\ldots A_N",
        "Print the sum of K and all of A.",
        "- 1 \\leq N \\leq 2500\n- 1 \\leq K \\leq 10^9\n- 1 \\leq A_i \\leq 10^9",
        &[("2 1\n5 6\n", "12\n")],
    );
    let reference = "print(sum(map(int, open(0).read().split()[1:])))";
    let bench = solved(&[problem], &[reference]);
    bench.ok("tests build");
    let mut large = inputs(&bench, "a", "generated");
    large.retain(|input| input.split(' ').count() > 2000);
    assert!((8..=11).contains(&large.len()), "{}", large.len());
}

#[test]
fn the_border_at_a_constant_of_the_story_is_tested_from_both_sides() {
    let problem = stated(
        "X Y",
        "Print Yes if X and Y together weigh at least 731415, and otherwise No.",
        "- 1 \\leq X \\leq 10^9\n- 1 \\leq Y \\leq 10^9",
        &[("3 4\n", "No\n"), ("900000 5\n", "Yes\n")],
    );
    let python = |least: u32| {
        format!("x, y = map(int, input().split())\nprint('Yes' if x + y >= {least} else 'No')")
    };
    let cpp = "#include <cstdio>\nint main() { long x, y; scanf(\"%ld %ld\", &x, &y); puts(x + y >= 731415 ? \"Yes\" : \"No\"); }";
    for reference in [&python(731_415), cpp] {
        let bench = solved(std::slice::from_ref(&problem), &[reference]);
        bench.ok("tests build");
        assert_catches(&bench, &[&python(731_414), &python(731_416)]);
    }
}

#[test]
fn a_reference_that_is_slow_on_large_numbers_still_steers_and_the_least_input_is_a_test() {
    let problem = stated(
        "N",
        "Count the multiples of 7 up to N.",
        "- 1 \\leq N \\leq 10^6",
        &[("15\n", "2\n")],
    );
    let python = "print(sum(1 for i in range(1, int(input()) + 1) if i % 7 == 0))";
    let cpp = "#include <cstdio>\nint main() { int n; long count = 0; scanf(\"%d\", &n);\n\
               for (long i = 1; i <= 40L * n; i++) { count += i % 280 == 0; }\nprintf(\"%ld\\n\", count); }";
    // If long runs could use up the work, about 120 and 20 inputs would be tried.
    for (reference, least_tried) in [(python, 160), (cpp, 60)] {
        let bench = solved(std::slice::from_ref(&problem), &[reference]);
        bench.ok("tests build");
        let tried = shown(&bench)["evidence"]["inputs_tried"].as_u64().unwrap();
        assert!(tried > least_tried, "{tried}");
        let generated = inputs(&bench, "a", "generated");
        let numbers = Vec::from_iter(
            generated
                .iter()
                .map(|input| input.trim().parse::<u32>().unwrap()),
        );
        assert!(numbers.contains(&1) && numbers.contains(&2), "{numbers:?}");
        assert!(
            numbers.iter().filter(|number| **number > 100_000).count() > 4,
            "{numbers:?}"
        );
    }
}

#[test]
fn the_constructors_of_global_variables_do_not_use_up_the_search() {
    let reference = "#include <cstdio>\n\
        struct Table { int items[3000000]; Table() { for (int i = 0; i < 3000000; i++) { items[i] = i; } } } table;\n\
        int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", table.items[a + b]); }";
    let constraints = "- 1 \\leq A \\leq 10^6\n- 1 \\leq B \\leq 10^6";
    let problem = stated("A B", "Print A + B.", constraints, &[("3 4\n", "7\n")]);
    let bench = solved(&[problem], &[reference]);
    bench.ok("tests build");
    let tried = shown(&bench)["evidence"]["inputs_tried"].as_u64().unwrap();
    assert!(tried > 60, "{tried}");
}

#[test]
fn ratios_that_floating_point_cannot_tell_apart_are_tested() {
    let problem = stated(
        "N\nA_1 B_1\n\\vdots\nA_N B_N",
        "Count the different values of A_i / B_i.",
        "- 1 \\leq N \\leq 5000\n- 1 \\leq A_i, B_i \\leq 10^9",
        &[("2\n1 2\n2 4\n", "1\n")],
    );
    let counting = |ratio: &str| {
        format!(
            "rows = [map(int, input().split()) for _ in range(int(input()))]\nprint(len({{{ratio} for a, b in rows}}))"
        )
    };
    let bench = solved(&[problem], &[&counting("a * 10**30 // b")]);
    bench.ok("tests build");
    assert_catches(&bench, &[&counting("a / b")]);
}

#[test]
fn a_function_is_traced_and_every_test_says_what_it_is_for() {
    let problem = function(
        "a",
        "nums: List[int]) -> int",
        "Count the pairs of neighbours whose sum is 0.\n\n**Constraints:**\n\n- `1 <= nums.length <= 500`\n- `-10^9 <= nums[i] <= 10^9`",
        &[("[1, -1, 2]", "1")],
    );
    let reference = "class Solution:\n    def f(self, nums):\n        return sum(1 for a, b in zip(nums, nums[1:]) if a == -b)";
    let bench = solved(&[problem], &[reference]);
    let log = bench.ok("-v tests build").stderr;
    assert!(!log.contains("fails when it is traced"), "{log}");
    bench.ok("show a --tests").says("worst_case");
    bench.ok("release create");
    for shown in [
        shown(&bench),
        bench.ok("show a --tests --json --release v1").json(),
    ] {
        for test in shown["test_cases"].as_array().unwrap() {
            assert_eq!(test["purpose"].is_string(), test["origin"] == "generated");
        }
    }
    assert!(tests_for(&bench, "branches").len() > 5);
}

#[test]
fn many_cases_are_packed_up_to_the_greatest_count_and_a_grid_is_tall_and_wide() {
    let problem = problem("a", "Print the number of cells.", &[("1\n2 3\n", "6\n")]);
    let reference =
        "for _ in range(int(input())):\n    h, w = map(int, input().split())\n    print(h * w)";
    let bench = solved(&[problem], &[reference]);
    bench.write(
        "home/sources/errata.toml",
        "[a]\nreason = 'It is not stated.'\nspec = 'a.spec'",
    );
    bench.write(
        "home/sources/a.spec",
        "cases t\nline h, w\n1 <= t <= 5000\n1 <= h <= 40000\n1 <= w <= 40000\ntotal(h * w) <= 40000",
    );
    bench.ok("tests build");
    let packs = tests_for(&bench, "many_cases");
    let counts = packs
        .iter()
        .map(|test| text(&test["input"]).lines().count() - 1);
    assert_eq!(counts.max(), Some(5000));
    let is_square = |input: &String| {
        let sides = input.split_whitespace().skip(1).take(2);
        sides
            .map(|side| side.parse::<u32>().unwrap())
            .all(|side| side >= 100)
    };
    assert!(inputs(&bench, "a", "generated").iter().any(is_square));
}

#[test]
fn a_known_wrong_program_is_hunted_and_the_other_tests_stay() {
    let bench = solved(&[largest("a", "")], &[LARGEST, SORTING]);
    bench.ok("tests build");
    let before = inputs(&bench, "a", "generated");
    let is_rare = |input: &String| input.starts_with("7\n") && !before.contains(input);
    let known = Vec::from_iter(
        before
            .iter()
            .map(|input| input.split_whitespace().collect::<Vec<_>>())
            .filter(|words| words[0] == "7"),
    );
    let wrong = format!(
        "words = open(0).read().split()\nprint(max(map(int, words[1:])) + (words[0] == '7' and words not in {known:?}))"
    );
    add_wrong(&bench, &wrong);
    bench.ok("tests build").says("1 confirmed and kept");
    let after = inputs(&bench, "a", "generated");
    assert!(after[..before.len()] == before && is_rare(&after[before.len()]));
    assert_eq!(tests_for(&bench, "wrong_program").len(), 1);
    assert_eq!(shown(&bench)["evidence"]["grade"], "strong");
}

#[test]
fn a_suite_that_passes_a_known_wrong_program_is_weak() {
    let bench = solved(&[largest("a", "")], &[LARGEST, SORTING]);
    add_wrong(
        &bench,
        "input()\na = list(map(int, input().split()))\nprint(max(a) + (a[:9] == [3, 14, 15, 92, 65, 35, 89, 79, 32]))",
    );
    bench
        .ok("tests build")
        .says("its tests are weak, because the known-wrong solution");
    bench.ok("show a").says("weak (wrong program passes)");
}

#[test]
fn the_lines_of_one_answer_are_no_variety() {
    let problem = problem("a", "Print YES and 1.", &[("1\n2\n", "YES\n1\n")]);
    let bench = solved(&[problem], &["print('YES\\n1\\n' * int(input()), end='')"]);
    bench.write(
        "home/sources/errata.toml",
        "[a]\nreason = 'It is not stated.'\nspec = 'a.spec'",
    );
    bench.write(
        "home/sources/a.spec",
        "cases t\nline n\n1 <= t <= 50\n1 <= n <= 1000",
    );
    bench.ok("tests build");
    let evidence = &shown(&bench)["evidence"];
    assert_eq!(evidence["distinct_answers"], 1);
    assert!(
        evidence["weaknesses"]
            .as_array()
            .unwrap()
            .contains(&json!("one_answer"))
    );
}

#[test]
fn a_rare_split_drops_its_inputs_and_not_the_problem() {
    let slips_when_short = "n = int(input())\nbest = max(map(int, input().split()))\nprint(best - (n == 1 and best == 0))";
    for is_added_later in [false, true] {
        let bench = solved(&[largest("a", "")], &[LARGEST]);
        if is_added_later {
            bench.ok("tests build");
            assert!(inputs(&bench, "a", "generated").contains(&"1\n0\n".to_owned()));
        }
        bench.write("other/a.py", slips_when_short);
        bench.ok("solutions add other");
        bench.ok("tests build");
        let generated = inputs(&bench, "a", "generated");
        assert!(generated.len() > 30 && !generated.contains(&"1\n0\n".to_owned()));
        let evidence = &shown(&bench)["evidence"];
        assert!(evidence["has_dropped_splits"] == true && evidence["grade"] == "fair");
    }
}

#[test]
fn a_higher_effort_searches_again_and_a_later_build_keeps_its_tests() {
    let bench = solved(&[largest("a", "")], &[LARGEST]);
    bench.ok("tests build");
    let usual = inputs(&bench, "a", "generated");
    bench.ok("tests build --effort 2").says("for 1 problem");
    assert_ne!(inputs(&bench, "a", "generated"), usual);
    bench.ok("tests build").says("1 unchanged");
    bench.ok("tests build --force");
    assert_eq!(inputs(&bench, "a", "generated"), usual);
    bench.run("tests build --effort 0").exits(2);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_near_misses_are_caught_by_a_build_that_never_saw_them() {
    let bench = Bench::new();
    for page in files(shared("fresh/pages")) {
        let name = page.file_name().unwrap().to_str().unwrap();
        if name.starts_with("abc422_") {
            bench.write(&format!("pages/{name}"), std::fs::read(&page).unwrap());
        }
    }
    bench.ok("collect --from pages");
    bench.copy_in("tests/programs/near-misses", "home/sources");
    bench.ok("solutions add home/sources/solutions");
    bench.ok("tests build").says("for 2 problems");
    let file = shared("faults/near-misses.jsonl");
    bench
        .ok(&format!("tests audit {file}"))
        .says("caught 2 of 2");
}
