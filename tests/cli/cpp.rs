//! C++ as real solutions need it.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::common::*;

const ADDS: &str = "#include <cstdio>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }";

fn sum() -> Value {
    problem("sum", "Print the sum.", &[("1 2\n", "3\n")])
}

#[test]
fn compiling_needs_none_of_the_hosts_utilities() {
    // The compiler's own folder comes first on the jail's path, so a `cat` that crashes is the one that would be run.
    let bench = Bench::new();
    for (name, script) in [("g++", "exec /usr/bin/g++ \"$@\""), ("cat", "exit 101")] {
        let name = format!("toolchain/bin/{name}");
        bench.write(&name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(bench.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    bench.judge(
        &sum(),
        "--language cpp --cxx toolchain/bin/g++",
        &[("accepted", ADDS)],
    );
}

#[test]
fn the_precompiled_header_may_be_included_late_and_twice() {
    let twice = format!("#include <bits/stdc++.h>\n#include \"bits/stdc++.h\"\n{ADDS}");
    let after_a_macro = format!("#define NDEBUG\n#include <bits/stdc++.h>\n{ADDS}");
    Bench::new().judge(
        &sum(),
        "--language cpp",
        &[("accepted", &twice), ("accepted", &after_a_macro)],
    );
}

#[test]
fn many_threads_fit_in_the_default_limits_and_one_may_recurse_deeply() {
    let many = |count: usize| {
        format!(
            "#include <bits/stdc++.h>
            int main() {{
                std::latch all_started({count});
                std::vector<std::thread> threads;
                for (int i = 0; i < {count}; i++)
                    threads.emplace_back([&] {{ std::vector<int> used(1000); all_started.arrive_and_wait(); }});
                std::vector<char> room(1500 << 20 >> ({count} > 4));
                for (auto &thread : threads) thread.join();
                std::cout << 3 + room[0];
            }}"
        )
    };
    let deep = "#include <bits/stdc++.h>
        int depth(int n) { volatile char frame[200] = {}; return n ? depth(n - 1) + frame[0] : 3; }
        int main() {
            for (int i = 0; i < 8; i++) std::thread([] {}).join();
            std::thread([] { std::cout << depth(1000000); }).join();
        }";
    let cases = [
        ("accepted", &*many(4)),
        ("accepted", &*many(100)),
        ("accepted", deep),
    ];
    Bench::new().judge(&sum(), "--language cpp", &cases);
}

/// An answer whose method `f` has this signature and body.
fn method(signature: &str, body: &str) -> String {
    format!("class Solution {{\npublic:\n    {signature} {{ {body} }}\n}};")
}

#[test]
fn a_function_gets_its_arguments_and_is_judged_by_what_it_returns() {
    let tests = [
        (
            "[[1, 2], []]\n\"a\\\"\\u00e9\"\ntrue",
            "[\"a\\\"é\", \"3\"]",
        ),
        ("[[5000000000]]\n\"\"\nfalse", "[\"5000000000\"]"),
    ];
    let problem = function(
        "f",
        "a: List[List[int]], s: str, b: bool) -> List[str]",
        "Go.",
        &tests,
    );
    let body =
        "long long sum = 0; for (auto &row : a) for (auto x : row) sum += x; cout << \"noise\";
        if (b) return {s, to_string(sum)}; return {to_string(sum)};";
    let wide = method(
        "vector<string> f(vector<vector<long long>>& a, string s, bool b)",
        body,
    );
    let narrow = method(
        "vector<string> f(vector<vector<int>>& a, string s, bool b)",
        body,
    );
    let with_macro_and_main =
        format!("#define int long long\n{narrow}\nsigned main() {{ return 1; }}");
    let leaves = method(
        "vector<string> f(vector<vector<int>>, string, bool)",
        "exit(0);",
    );
    let cases = [
        ("accepted", &*wide),
        ("wrong_answer", &*narrow),
        ("accepted", &*with_macro_and_main),
        ("runtime_error", &*leaves),
        ("compile_error", "int main() {}"),
    ];
    Bench::new().judge(&problem, "--language cpp", &cases);
}

#[test]
fn a_method_with_a_helper_of_the_same_name_gets_the_width_that_it_declares() {
    let overloaded = |integer: &str| {
        format!(
            "class Solution {{
                {integer} f({integer} k) {{ return k; }}
            public:
                {integer} f(vector<{integer}>& a, {integer} k, string s) {{ return a[0] + f(k); }}
            }};"
        )
    };
    let signature = "a: List[int], k: int, s: str) -> int";
    let bench = Bench::new();
    for (integer, test) in [
        ("int", ("[1]\n5\n\"\"", "6")),
        ("long long", ("[1]\n5000000000\n\"\"", "5000000001")),
    ] {
        bench.judge(
            &function("f", signature, "Go.", &[test]),
            "--language cpp",
            &[("accepted", &overloaded(integer))],
        );
    }
}

#[test]
fn trees_lists_reals_and_in_place_results_cross_the_driver() {
    let bench = Bench::new();
    let judge = |signature: &str, test: (&str, &str), cases: &[(&str, &str)]| {
        bench.judge(
            &function("f", signature, "Go.", &[test]),
            "--language cpp",
            cases,
        );
    };

    let mirror = method(
        "TreeNode* f(TreeNode* root)",
        "if (root) { swap(root->left, root->right); f(root->left); f(root->right); } return root;",
    );
    let own_nodes = format!(
        "struct TreeNode {{ int val; TreeNode *left = 0, *right = 0; TreeNode(int x) : val(x) {{}} }};\n{mirror}"
    );
    let commented_nodes = format!("/* struct TreeNode {{ int val; }}; */\n{mirror}");
    judge(
        "root: Optional[TreeNode]) -> Optional[TreeNode]",
        ("[1,2,3,null,4]", "[1,3,2,null,null,4]"),
        &[("accepted", &own_nodes), ("accepted", &commented_nodes)],
    );

    let skips = method("ListNode* f(ListNode* head)", "return head->next;");
    let cycles = method(
        "ListNode* f(ListNode* head)",
        "head->next->next->next = head->next; return head;",
    );
    judge(
        "head: Optional[ListNode]) -> Optional[ListNode]",
        ("[1,2,3]", "[2,3]"),
        &[("accepted", &skips), ("wrong_answer", &cycles)],
    );

    let reverses = method("void f(vector<char>& s)", "ranges::reverse(s);");
    judge(
        "s: List[str]) -> None",
        (r#"["a","b"]"#, r#"["b","a"]"#),
        &[("accepted", &reverses)],
    );

    // With two methods of that name, the signature decides the types.
    let overloaded = method(
        "double f(double x, int) { return x / 3; } double f(vector<int>& a)",
        "return f(a[0], 0);",
    );
    judge(
        "a: List[int]) -> float",
        ("[1]", "0.33333"),
        &[("accepted", &overloaded)],
    );
}

#[test]
fn prompts_show_the_sites_cpp_starter_code_or_one_from_the_signature() {
    let bench = Bench::new();
    let site_starter =
        "class Solution {\npublic:\n    int countQuiet(vector<int>& heights, int gap) {\n    }\n};";
    for file in files(in_repository("datasets/sample/pages")) {
        let name = file.file_name().unwrap().to_string_lossy().into_owned();
        let mut page = read(&file);
        if name.contains("quiet") {
            let mut reply: Value = serde_json::from_str(&page).unwrap();
            let snippets = reply["data"]["question"]["codeSnippets"]
                .as_array_mut()
                .unwrap();
            snippets.push(json!({ "langSlug": "cpp", "code": site_starter }));
            page = reply.to_string();
        }
        bench.write(&format!("pages/{name}"), page);
    }
    bench.ok("collect --from pages --platform leetcode");
    bench.ok("release create");
    let first_request = |flags: &str| {
        let command = "eval --release v1 --model local/m --base-url http://127.0.0.1:0 --dry-run --include-examples-only";
        bench
            .ok(&format!("{command} --language cpp {flags}"))
            .json()["first"]
            .to_string()
    };
    let shown = json!(format!("```cpp\n{site_starter}\n```")).to_string();
    assert!(first_request("").contains(shown.trim_matches('"')));
    assert!(!first_request("--completions").contains("python"));
    assert!(first_request("--difficulty medium").contains("vector<long long> comeBack(string s)"));
}

#[test]
fn an_include_folder_is_part_of_the_judges_identity() {
    let bench = Bench::new();
    let program =
        "#include <cstdio>\n#include <atcoder/dsu>\nint main() { printf(\"%d\", ANSWER); }";
    bench.pose(&sum(), &[program]);
    let eval = "eval --release release.jsonl --answers answers.jsonl --language cpp";
    bench
        .run(eval)
        .exits(1)
        .says("this host lacks the header atcoder/dsu");
    bench
        .ok("doctor")
        .says("git clone https://github.com/atcoder/ac-library");
    bench
        .run(&format!("{eval} --cxx-include library"))
        .exits(1)
        .says("no include folder library");

    let summary_with = |answer: u32| {
        bench.write("library/atcoder/dsu", format!("#define ANSWER {answer}\n"));
        bench
            .ok(&format!("{eval} --cxx-include library --json"))
            .json()
    };
    let right = summary_with(3);
    let wrong = summary_with(4);
    assert_eq!(
        json!([right["pass_at_1"], wrong["pass_at_1"]]),
        json!([100.0, 0.0])
    );
    assert_ne!(right["interpreter"], wrong["interpreter"]);
    let made_up = [("compile_error", "#include <atcoder/made_up>\nint main() {}")];
    bench.write("library/atcoder/all", "");
    bench.judge(&sum(), "--language cpp --cxx-include library", &made_up);
    bench
        .ok("doctor --cxx-include library")
        .says("programs can include the AtCoder Library");
}

#[test]
fn one_run_may_mix_languages() {
    let bench = Bench::new();
    let tests = [("1", "2"), ("3", "6")];
    let release = [
        problem("a", "Double it.", &tests),
        function("1", "a: int) -> int", "Double it.", &tests),
        function("2", "a: int) -> int", "Double it too.", &tests),
    ];
    bench.write_rows("release.jsonl", &release);
    let python = "print(2 * int(input()))";
    let cpp = "#include <cstdio>\nint main() { int a; scanf(\"%d\", &a); printf(\"%d\", 2 * a); }";
    let method = "class Solution:\n  def f(self, a): return 2 * a";
    let mut answers = vec![
        json!({ "question_id": "a", "code_list": [python, cpp, python], "language": [null, "cpp", "cpp"] }),
        json!({ "question_id": "1", "code_list": [method], "language": "Python3" }),
        json!({ "question_id": "1", "language": "C++", "output_list": ["```python\npass\n```\n```cpp\nclass Solution { public: int f(int a) { return 2 * a; } };\n```"] }),
    ];
    bench.write_rows("answers.jsonl", &answers);
    let eval = "eval --release release.jsonl --answers";
    let graded = |run: &str| -> Vec<_> {
        let results = bench.rows(&format!("{run}/results.jsonl"));
        assert_fits("run-result", &results);
        results
            .iter()
            .map(|result| {
                format!(
                    "{} {} {}",
                    text(&result["id"]),
                    result["language"],
                    text(&result["verdict"])
                )
            })
            .collect()
    };
    let expected = [
        "1 null accepted",
        "1 \"cpp\" accepted",
        "a null accepted",
        "a \"cpp\" accepted",
        "a \"cpp\" compile_error",
    ];
    let summary = bench
        .ok(&format!("{eval} answers.jsonl --out run --json"))
        .json();
    assert_eq!(graded("run"), expected);
    assert_eq!(summary["languages"], json!(["python", "cpp"]));
    assert!(text(&summary["interpreter"]).contains("g++"), "{summary:#}");

    // The languages go with the run wherever it is graded again.
    bench.ok("run verify run");
    bench.ok("run export run --out export.json");
    for source in ["run", "export.json"] {
        bench.ok(&format!("{eval} {source} --out again"));
        assert_eq!(graded("again"), expected);
    }
    bench
        .run(&format!(
            "{eval} answers.jsonl --scenario repair --from-run run"
        ))
        .exits(1)
        .says("has programs in cpp");
    bench
        .run(&format!("{eval} answers.jsonl --cxx ./none"))
        .exits(1)
        .says("no C++ compiler");

    for (language, error) in [
        (json!("kotlin"), "unknown language `kotlin`"),
        (json!(["cpp", "cpp"]), "2 entries for 1 sample"),
    ] {
        answers.truncate(3);
        answers.push(json!({ "question_id": "2", "code_list": [method], "language": language }));
        bench.write_rows("answers.jsonl", &answers);
        bench
            .run(&format!("{eval} answers.jsonl"))
            .exits(1)
            .says("answers.jsonl")
            .says(error);
    }
}
