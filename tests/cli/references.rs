//! What references do to a problem's tests: votes, later arrivals, C++ and PyPy, and official tests beside them.

use serde_json::{Value, json};

use crate::common::*;
use crate::git::Repository;
use crate::hidden_tests::{FORGETS_NEGATIVES, LARGEST, SORTING, inputs, largest, solved};
use crate::repositories::{listed, with_pages};

const ID: &str = "abc9001_a";
const LOOPING: &str =
    "input()\nbest = -100\nfor a in input().split():\n    best = max(best, int(a))\nprint(best)";

/// Adds a repository whose files are all for the one problem.
fn add_repository(bench: &Bench, name: &str, programs: &[&str]) {
    let repository = Repository::with(bench, name, &[]);
    for (number, program) in programs.iter().enumerate() {
        repository.commit(&[(&format!("{ID}/main{number}.py"), program)]);
    }
    bench.ok(&format!("solutions add {}", repository.url()));
}

fn shown(bench: &Bench) -> Value {
    bench.ok(&format!("show {ID} --json")).json()
}

#[test]
fn a_new_repository_raises_the_evidence_and_leaves_the_tests() {
    let bench = Bench::holding(&[largest(ID, "")]);
    add_repository(&bench, "first", &[LARGEST, SORTING]);
    bench.ok("tests build");
    bench.ok("release create");
    let before = shown(&bench);
    assert_eq!(before["evidence"]["references"], 1);

    add_repository(&bench, "second", &[LOOPING]);
    assert_eq!(bench.ok("tests build --json").json()["confirmed"], 1);
    let after = shown(&bench);
    assert_eq!(after["evidence"]["references"], 2);
    assert_eq!(after["tests"], before["tests"]);
    bench.ok("release create");
    let diff = bench.ok("release diff v1 v2 --json").json();
    assert_eq!(
        diff["corrected"][0]["why"],
        r#"evidence.references: 1 -> 2; evidence.grade: "fair" -> "strong""#
    );
}

#[test]
fn a_new_solution_may_disagree_on_a_withdrawn_test() {
    let bench = solved(&[largest(ID, "")], &[LARGEST]);
    bench.ok("tests build");
    let tests = bench.ok(&format!("show {ID} --tests --json")).json();
    let test = &tests["test_cases"][20];
    let erratum = format!(
        "[{ID}]\nreason = 'Its input is invalid.'\nwithdraw_tests = [{}]",
        test["digest"]
    );
    bench.write("home/sources/errata.toml", erratum);
    let before = inputs(&bench, ID, "generated");

    let differing = format!(
        "data = open(0).read()\nprint(0.5 if data == {} else max(map(int, data.split()[1:])))",
        test["input"]
    );
    add_repository(&bench, "later", &[&differing]);
    assert_eq!(bench.ok("tests build --json").json()["confirmed"], 1);
    assert_eq!(inputs(&bench, ID, "generated"), before);
    bench.ok("release create");
}

#[test]
fn two_files_of_one_author_do_not_outvote_another_author() {
    let bench = Bench::holding(&[largest(ID, "")]);
    let again = format!("{FORGETS_NEGATIVES}\n# A second try.");
    add_repository(&bench, "careless", &[FORGETS_NEGATIVES, &again]);
    add_repository(&bench, "careful", &[LARGEST]);
    bench.ok("tests build").says("1 with no agreement");

    add_repository(&bench, "third", &[SORTING]);
    bench.ok("tests build").says("for 1 problem");
    for solution in listed(&bench, ID) {
        let is_careless = text(&solution["repository"]).ends_with("careless");
        assert_eq!(solution["verified"], !is_careless);
    }
}

#[test]
fn an_accepted_file_that_arrives_later_replaces_its_authors_attempt() {
    let bench = Bench::holding(&[largest(ID, "")]);
    let repository = Repository::with(&bench, "theirs", &[("abc9001/a.py", FORGETS_NEGATIVES)]);
    bench.ok("solutions add theirs");
    bench.ok("tests build").says("for 1 problem");

    repository.commit(&[("abc9001/a_AC.py", LARGEST)]);
    bench.ok("solutions add theirs");
    bench.ok("tests build").says("for 1 problem");
    for solution in listed(&bench, ID) {
        assert_eq!(solution["verified"], solution["path"] == "abc9001/a_AC.py");
    }
}

#[test]
fn two_repositories_of_one_account_share_a_vote() {
    let bench = Bench::holding(&[largest(ID, "")]);
    for (name, program) in [("one", LARGEST), ("two", SORTING)] {
        let repository = Repository::with(&bench, name, &[("abc9001_a.py", program)]);
        // A checkout's origin is only read, never fetched.
        let origin = format!("https://github.com/example/{name}");
        repository.git(&["remote", "add", "origin", &origin]);
        bench.ok(&format!("solutions add {name}"));
    }
    bench.ok("tests build");
    assert_eq!(shown(&bench)["evidence"]["references"], 1);
}

#[test]
fn other_answers_from_independent_solutions_suggest_several_right_ones() {
    let statement = "Return an index at which `nums` is even.";
    let tests = [("[2, 4, 6]", "0"), ("[1, 4, 6]", "1")];
    let mut row = function("7001", "nums: List[int]) -> int", statement, &tests);
    row["private_test_cases"] = json!("[]");
    let bench = Bench::holding(&[row]);
    let predictions = |version: &str| {
        bench.ok("tests build");
        bench.ok("derive");
        bench.run("release create");
        let manifest = bench.path(&format!("home/releases/{version}/manifest.json"));
        manifest
            .exists()
            .then(|| rows(manifest)[0]["counts"]["output_prediction"].clone())
    };
    let add_answering = |name: &str, index: usize| {
        let code = format!("class Solution:\n    def f(self, nums):\n        return {index}");
        Repository::with(&bench, name, &[("7001.py", &code)]);
        bench.ok(&format!("solutions add {name}"));
    };

    add_answering("first", 1);
    assert_eq!(predictions("v1"), Some(json!(1)));
    add_answering("second", 2);
    assert_eq!(predictions("v2"), None);
    bench
        .ok("status --problems")
        .says("several answers may be valid");

    let erratum = "[7001]\nreason = 'Both are wrong.'\nclear_flags = ['several_answers']";
    bench.write("home/sources/errata.toml", erratum);
    assert_eq!(predictions("v2"), Some(json!(1)));
}

#[test]
fn trusted_tests_do_not_release_a_problem_that_seems_to_have_several_answers() {
    let tests = [("2 4 6\n", "2\n"), ("1 4 6\n", "4\n")];
    let bench = Bench::holding(&[problem(ID, "Print an even one of the numbers.", &tests)]);
    add_repository(&bench, "first", &["print(4)"]);
    add_repository(&bench, "second", &["print(6)"]);
    bench.ok("tests build");
    assert_eq!(inputs(&bench, ID, "imported").len(), 1);
    bench.ok("status --problems").says("quarantined");
    assert_eq!(shown(&bench)["left_out"]["reason"], "quarantined");
}

#[test]
fn failed_attempts_at_a_count_do_not_suggest_several_answers_once_a_reference_passes() {
    let right = "print(sum(int(a) % 2 == 0 for a in input().split()))";
    let is_quarantined = |statement: &str, programs: &[&str]| {
        let tests = [("2 4 6\n", "3\n"), ("1 4 6\n", "2\n")];
        let bench = Bench::holding(&[problem(ID, statement, &tests)]);
        for (number, program) in programs.iter().enumerate() {
            add_repository(&bench, &format!("author{number}"), &[program]);
        }
        bench.ok("tests build");
        shown(&bench)["left_out"]["reason"] == "quarantined"
    };
    let count = "How many of the numbers are even?";
    let index = "Find the number of a card that is even.";
    assert!(!is_quarantined(count, &["print(1)", "print(2)", right]));
    assert!(is_quarantined(count, &["print(1)", "print(2)"]));
    assert!(is_quarantined(index, &["print(1)", "print(2)", right]));
}

#[test]
fn a_cpp_function_is_a_reference_and_is_compiled_once() {
    let bench = with_pages();
    let code = "class Solution {
public:
    int countQuiet(vector<int>& heights, int gap) {
        int quiet = 0, n = heights.size();
        for (int i = 0; i < n; i++)
            quiet += (i == 0 || abs(heights[i] - heights[i - 1]) <= gap)
                && (i + 1 == n || abs(heights[i] - heights[i + 1]) <= gap);
        return quiet;
    }
};";
    bench.write("theirs/C++/count-quiet-lanterns.cpp", code);
    bench.ok("solutions add theirs");
    bench.ok("tests build").says("for 1 problem");
    let written = || -> Vec<_> {
        let programs = files(bench.path("home/cache/programs"));
        let modified = |file: &std::path::PathBuf| file.metadata().unwrap().modified().unwrap();
        programs.iter().map(modified).collect()
    };
    let first = written();
    bench.ok("tests build --force").says("for 1 problem");
    assert!(!first.is_empty());
    assert_eq!(written(), first);
}

#[test]
fn inputs_that_trip_a_sanitizer_are_dropped_and_many_are_reported() {
    // It is right only if no value is negative, which the statement does not promise.
    let counting = "#include <cstdio>
#include <vector>
int main() {
    int n, a;
    std::vector<int> seen(101);
    scanf(\"%d\", &n);
    int best = 0;
    while (n--) {
        scanf(\"%d\", &a);
        if (seen[a] >= 0 && a > best) best = a;
    }
    printf(\"%d\\n\", best);
}";
    let bench = solved(&[largest(ID, "")], &[counting]);
    bench
        .ok("tests build")
        .says("the specification may be wrong");
    let generated = inputs(&bench, ID, "generated");
    assert!(!generated.is_empty());
    assert!(generated.iter().all(|input| !input.contains('-')));
    bench.ok("status --problems").says("trip a sanitizer");
}

#[test]
fn an_overflow_is_no_expected_output_where_the_other_reference_is_too_slow() {
    let reference = |on_a_large_input: &str| {
        format!(
            "#include <cstdio>
            int main() {{
                int n, a, best = -100;
                scanf(\"%d\", &n);
                for (int i = 0; i < n; i++) {{ scanf(\"%d\", &a); if (a > best) best = a; }}
                if (n > 20000) {{ {on_a_large_input} }}
                printf(\"%d\\n\", best);
            }}"
        )
    };
    let overflowing = reference("best = n * 1000000;");
    let slow = reference("for (volatile int spin = 1; spin;) {}");
    let bench = solved(&[largest(ID, "")], &[&overflowing, &slow]);
    bench.ok("tests build").says("for 1 problem");
    for input in inputs(&bench, ID, "generated") {
        assert!(input.split_whitespace().count() <= 20001);
    }
}

#[test]
fn a_missing_header_is_named_and_its_loss_later_costs_no_tests() {
    let code = "#include <cstdio>
#include <library/larger>
int main() { int n, a, m = -100; scanf(\"%d\", &n); while (n--) { scanf(\"%d\", &a); m = larger(a, m); } printf(\"%d\", m); }";
    let bench = solved(&[largest(ID, "")], &[code]);
    bench
        .ok("tests build")
        .says("failed for a missing header: library/larger");
    bench.ok("status --problems").says("--cxx-include");

    let header = "int larger(int a, int b) { return a > b ? a : b; }";
    bench.write("include/library/larger", header);
    bench
        .ok("tests build --cxx-include include")
        .says("for 1 problem");
    let tests = shown(&bench)["tests"].clone();
    add_repository(&bench, "later", &[LARGEST]);
    bench
        .run("tests build")
        .exits(3)
        .says("its last build is kept");
    assert_eq!(shown(&bench)["tests"], tests);
}

#[test]
fn a_reference_that_stops_compiling_with_other_tools_costs_no_tests() {
    let code = "#include <cstdio>
#include <larger>
int main() { int n, a, m = -100; scanf(\"%d\", &n); while (n--) { scanf(\"%d\", &a); m = larger(a, m); } printf(\"%d\", m); }";
    let bench = solved(&[largest(ID, "")], &[code, "print(4)"]);
    let header = "int larger(int a, int b) { return a > b ? a : b; }";
    bench.write("include/larger", header);
    bench.ok("tests build --cxx-include include");
    let before = inputs(&bench, ID, "generated");
    assert!(!before.is_empty());

    bench.write("include/larger", "// The function is gone.");
    bench
        .run("tests build --cxx-include include")
        .exits(3)
        .says("its last build is kept");
    assert_eq!(inputs(&bench, ID, "generated"), before);
}

#[test]
#[ignore = "needs pypy3"]
fn a_reference_that_needs_pypy_runs_there() {
    let code = format!("import pypyjit\n{LARGEST}");
    let bench = solved(&[largest(ID, "")], &[&code]);
    bench.ok("tests build --no-pypy").says("1 with no solution");
    bench.ok("tests build").says("for 1 problem");
}

fn add_official_tests(bench: &Bench, sizes: impl Iterator<Item = usize>) {
    let test = |size: usize| {
        let input = format!("{size}\n{}\n", vec!["-77"; size].join(" "));
        json!({ "question_id": ID, "input": input, "output": "-77\n" })
    };
    bench.write_rows("official.jsonl", &sizes.map(test).collect::<Vec<_>>());
    bench.ok("tests add official.jsonl");
}

#[test]
fn generated_tests_stay_until_a_whole_official_set_replaces_them() {
    let bench = solved(&[largest(ID, "")], &[LARGEST]);
    bench.ok("tests build");
    let generated = inputs(&bench, ID, "generated");

    for sizes in [11..12, 12..30] {
        add_official_tests(&bench, sizes);
        bench.ok("tests build");
        assert_eq!(inputs(&bench, ID, "generated"), generated);
    }
    add_official_tests(&bench, 30_000..30_001);
    bench.ok("tests build").says(&format!(
        "its 20 official tests replace its {} generated tests",
        generated.len()
    ));
    assert!(inputs(&bench, ID, "generated").is_empty());
}

#[test]
fn small_official_tests_get_the_same_generated_ones_whenever_they_are_added() {
    for (author, count) in [("person", 10), ("person", 120), ("model", 10)] {
        let [before, after] = [(); 2].map(|()| {
            let bench = Bench::holding(&[largest(ID, "")]);
            bench.write("programs/abc9001_a.py", LARGEST);
            bench.ok(&format!("solutions add programs --author {author}"));
            bench
        });
        after.ok("tests build");
        for bench in [&before, &after] {
            add_official_tests(bench, 1..=count);
            bench.ok("tests build");
        }
        let generated = inputs(&before, ID, "generated");
        assert!(generated.iter().any(|input| input.starts_with("30000\n")));
        assert_eq!(generated, inputs(&after, ID, "generated"));
    }
}

#[test]
fn a_whole_official_set_that_comes_first_needs_no_generated_tests() {
    let bench = solved(&[largest(ID, "")], &[LARGEST]);
    add_official_tests(&bench, (1..10).chain([30_000]));
    bench.ok("tests build");
    assert!(inputs(&bench, ID, "generated").is_empty());
}

/// A problem whose tests were built from a model's variations on one program.
fn built_from_a_model(program: &str, copies: usize) -> Bench {
    let bench = Bench::holding(&[largest(ID, "")]);
    let programs: Vec<_> = (0..copies).map(|n| format!("{program} # {n}")).collect();
    let row = json!({ "question_id": ID, "code_list": programs });
    bench.write_rows("model.jsonl", &[row]);
    bench.ok("solutions add model.jsonl --author model");
    bench.ok("tests build").says("for 1 problem");
    bench
}

#[test]
fn tests_stay_marked_as_a_models_until_a_person_answers_them_all() {
    let bench = built_from_a_model(LARGEST, 3);
    let knows_the_example = "assert input() == '3'\nprint(max(map(int, input().split())))";
    add_repository(&bench, "crashing", &[knows_the_example]);
    bench.ok("tests build");
    assert_eq!(shown(&bench)["evidence"]["model_written"], true);

    add_repository(&bench, "right", &[SORTING]);
    bench.ok("tests build");
    assert_eq!(shown(&bench)["evidence"]["model_written"], false);
}

#[test]
fn samples_of_a_model_neither_outvote_a_person_nor_leave_no_room_for_one() {
    let bench = built_from_a_model(FORGETS_NEGATIVES, 5);
    add_repository(&bench, "person", &[LARGEST]);
    bench.ok("tests build").says("1 with no agreement");
}
