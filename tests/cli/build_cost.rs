//! The ways in which a build saves time leave its tests right.

use serde_json::{Value, json};

use crate::common::*;
use crate::hidden_tests::{FORGETS_NEGATIVES, LARGEST, SORTING, largest, solved};

fn generated(bench: &Bench, id: &str) -> Vec<Value> {
    let shown = bench.ok(&format!("show {id} --tests --json")).json();
    let mut tests = shown["test_cases"].as_array().unwrap().clone();
    tests.retain(|test| test["origin"] == "generated");
    assert!(tests.len() > 20);
    tests
}

fn numbers(test: &Value) -> Vec<i64> {
    let words = text(&test["input"]).split_whitespace().skip(1);
    words.map(|word| word.parse().unwrap()).collect()
}

#[track_caller]
fn assert_all_right(bench: &Bench) {
    for test in generated(bench, "a") {
        let largest = numbers(&test).into_iter().max().unwrap();
        assert_eq!(text(&test["output"]).trim(), largest.to_string());
    }
}

#[test]
fn state_that_a_reference_keeps_between_inputs_reaches_no_test() {
    let remembers = |name: &str| {
        format!(
            "input()\nsys.{name} = max(getattr(sys, '{name}', -999), *map(int, input().split()))\nprint(sys.{name})"
        )
    };
    let (one, other) = (remembers("best"), remembers("most"));
    for references in [&[&*one][..], &[&one, &other], &[&one, LARGEST, SORTING]] {
        let bench = solved(&[largest("a", "")], references);
        bench.ok("tests build");
        assert_all_right(&bench);
        let build = &bench.ok("show a --json").json()["build"];
        assert_eq!(
            build["verified"].as_array().unwrap().len(),
            references.len()
        );
    }
}

#[test]
fn a_further_reference_settles_a_large_input_on_which_the_first_two_differ() {
    let wrong_when_large = "input()\nprint(max(map(int, input().split()[:2000])) )";
    for references in [
        [wrong_when_large, LARGEST, SORTING],
        [LARGEST, SORTING, wrong_when_large],
    ] {
        let bench = solved(&[largest("a", "")], &references);
        bench.ok("tests build");
        assert_all_right(&bench);
        assert!(
            generated(&bench, "a")
                .iter()
                .any(|test| numbers(test).len() == 30_000)
        );
    }
}

#[test]
fn references_that_were_spared_a_large_input_are_asked_when_another_differs() {
    let reading = |name: &str, most: usize| {
        format!(
            "#include <cstdio>\nint main() {{ int n, a, {name} = -999; scanf(\"%d\", &n); if (n > {most}) n = 1;\n\
             while (n--) {{ scanf(\"%d\", &a); if (a > {name}) {name} = a; }} printf(\"%d\", {name}); }}"
        )
    };
    // Whichever two are asked first, the wrong ones never have a clear majority.
    for names in [
        ["p", "q", "r", "s"],
        ["t", "u", "v", "w"],
        ["k", "l", "m", "o"],
    ] {
        let bench = Bench::holding(&[largest("a", "")]);
        let programs = names
            .iter()
            .zip([2000, 2000, 99_999, 99_999])
            .map(|(name, most)| reading(name, most));
        for (number, program) in programs.enumerate() {
            bench.write(&format!("{number}/a.cpp"), program);
            bench.ok(&format!("solutions add {number}"));
        }
        bench.write("4/a.py", LARGEST);
        bench.ok("solutions add 4");
        bench.ok("tests build").says("1 with no agreement");
    }
}

#[test]
fn an_answer_that_is_stale_in_a_copy_reaches_no_test() {
    let reference = "#include <cstdio>\n#include <unistd.h>\nint loader = getpid();\n\
                     int main() { int n, a, best = -999; scanf(\"%d\", &n); if (n != 3 && getpid() != loader) n = 1;\n\
                     while (n--) { scanf(\"%d\", &a); if (a > best) best = a; } printf(\"%d\", best); }";
    let bench = solved(&[largest("a", "")], &[reference]);
    bench.ok("tests build");
    assert_all_right(&bench);
}

#[test]
fn the_test_that_kills_the_most_runs_first_and_each_phase_is_timed() {
    let bench = solved(&[largest("a", "")], &[SORTING]);
    let long_only = |least: usize| {
        format!("n = int(input())\nprint(max(map(int, input().split())) + (n > {least}))")
    };
    let wrong = [
        long_only(20),
        long_only(19),
        long_only(18),
        long_only(17),
        long_only(16),
        FORGETS_NEGATIVES.to_owned(),
    ];
    let row =
        json!({ "question_id": "a", "code_list": wrong, "graded_list": vec![false; wrong.len()] });
    bench.write_rows("wrong.jsonl", &[row]);
    bench.ok("solutions add wrong.jsonl");
    let phases = &bench.ok("tests build --json").json()["phase_seconds"];
    for phase in [
        "verifying",
        "small_answers",
        "large_inputs",
        "wrong_programs",
        "mutants",
    ] {
        assert!(phases[phase].as_f64().unwrap() > 0.0, "{phases}");
    }
    assert!(numbers(&generated(&bench, "a")[0]).len() > 20);
}

#[test]
fn the_mutants_of_a_cpp_reference_are_compiled_together() {
    let reference = r#"#include <bits/stdc++.h>
using namespace std;
#define int long long
#define rep(i, n) for (int i = 0; i < (n); i++)
int values[30000 + 1];
signed main() {
    cin.tie(0);
    int n, best = -1'000, seen = 0;
    cin >> n;
    string unused = string("a") + "b";
    vector<int> all;
    rep(i, n) {
        cin >> values[i];
        all.push_back(values[i]);
        seen += 1;
        if (seen > n || all.end() - all.begin() != seen) break;
        if (i == 0 && true) best = max({values[0], best});
        else best = std::max(best, *(all.end() - 1));
    }
    cout << best << "\n";
}"#;
    // Each problem has a seed of its own, and so other mutants.
    let problems = ["a", "b", "c", "d", "e", "f"].map(|id| largest(id, ""));
    let bench = solved(&problems, &[reference]);
    let log = bench.ok("-v tests build").stderr;
    assert!(!log.contains("fails when it is traced"), "{log}");
    assert_all_right(&bench);
    let mut shares = Vec::new();
    for problem in &problems {
        let shown = bench.ok(&format!("show {} --json", text(&problem["question_id"])));
        let evidence = &shown.json()["evidence"];
        assert!(evidence["mutants"].as_u64() >= Some(8));
        shares.push(evidence["mutants_killed"].as_f64().unwrap());
    }
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    assert!((0.2..0.9).contains(&mean), "{shares:?}");
}

#[test]
fn a_reference_that_needs_more_than_the_usual_headers_still_counts() {
    let reading = "int n, a, best = -999; std::cin >> n; while (n-- && std::cin >> a) best = std::max(best, a); std::cout << best;";
    let references = ["std::mt19937 engine;", "std::filesystem::path path;"]
        .map(|unusual| format!("#include <bits/stdc++.h>\nint main() {{ {unusual} {reading} }}"));
    let bench = solved(&[largest("a", "")], &[&references[0], &references[1]]);
    bench.ok("tests build");
    assert_eq!(
        bench.ok("show a --json").json()["evidence"]["references"],
        2
    );
}

#[test]
fn the_atcoder_library_is_precompiled_and_follows_its_folder() {
    let bench = Bench::new();
    let program = "#pragma GCC optimize(\"O3\")\n#include <atcoder/all>\n#include <bits/stdc++.h>\n\
                   namespace atcoder { int own = 0; }\nint main() { std::cout << atcoder::answer() + atcoder::own; }";
    let problem = problem("a", "Print it.", &[("", "1")]);
    for (answer, verdict) in [(1, "accepted"), (2, "wrong_answer")] {
        let header = format!(
            "#ifndef ALL\n#define ALL\n#include <vector>\nnamespace atcoder {{ int answer() {{ return {answer}; }} }}\n#endif\n"
        );
        bench.write("library/atcoder/all", header);
        bench.judge(
            &problem,
            "--language cpp --cxx-include library",
            &[(verdict, program)],
        );
    }
    let names = Vec::from_iter(
        files(bench.path("home/cache/headers"))
            .iter()
            .map(|file| file.display().to_string()),
    );
    assert_eq!(
        names
            .iter()
            .filter(|name| name.contains("/atcoder-") && name.ends_with(".gch"))
            .count(),
        2
    );
}
