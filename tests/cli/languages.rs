//! Java, Rust, Go and JavaScript, with programs as models write them. Only the last test runs without the toolchains.

use serde_json::{Value, json};

use crate::common::*;
use crate::sandbox::check_that_it_dies_with_the_judge;

const LIMITS: &str = "--time-limit 2 --wall-limit 1 --memory-limit 400 --output-limit 8";

fn sum() -> Value {
    problem(
        "sum",
        "Print the sum.",
        &[("1 2\n", "3\n"), ("40 2\n", "42\n")],
    )
}

/// `main` makes a program of a body that has the numbers in `a` and `b`. `whole` are programs as they stand.
fn check(
    language: &str,
    main: fn(&str) -> String,
    bodies: &[(&str, &str)],
    whole: &[(&str, &str)],
) {
    let programs = Vec::from_iter(bodies.iter().map(|(verdict, body)| (*verdict, main(body))));
    let mut cases = Vec::from_iter(
        programs
            .iter()
            .map(|(verdict, program)| (*verdict, program.as_str())),
    );
    cases.extend(whole);
    let flags = format!("--language {language}");
    Bench::new().judge(&sum(), &format!("{flags} {LIMITS}"), &cases);
    let endless = cases.iter().find(|case| case.0 == "time_limit").unwrap();
    check_that_it_dies_with_the_judge(&sum(), &flags, endless.1);
}

#[test]
#[ignore = "needs a JDK"]
fn java_gets_each_verdict() {
    let main = |body: &str| {
        format!(
            "import java.util.*;\npublic class Main {{\n static long deep(long n) {{ return n == 0 ? 0 : deep(n - 1) + 1; }}\n public static void main(String[] args) throws Exception {{ Scanner in = new Scanner(System.in); long a = in.nextLong(), b = in.nextLong(); {body} }} }}"
        )
    };
    let bodies = [
        (
            "accepted",
            "System.out.println(deep(1000000) - 1000000 + a + b); /* é */",
        ),
        (
            "accepted",
            "new Thread(null, () -> System.out.printf(\"%d%n\", a + b), \"\", 1 << 30).start();",
        ),
        (
            "accepted",
            "long[] kept = null; for (int i = 0; i < 100; i++) kept = new long[1 << 20]; System.out.println(a + b + kept[0]);",
        ),
        // This is over the time limit, and within Java's allowance.
        (
            "accepted",
            "var clock = java.lang.management.ManagementFactory.getThreadMXBean(); while (a == 1 && clock.getCurrentThreadCpuTime() < 2_100_000_000L); System.out.println(a + b);",
        ),
        ("wrong_answer", "System.out.println(3);"),
        (
            "accepted",
            "new Thread(null, () -> System.out.println(a + b), \"\", 1L << 31).start();",
        ),
        (
            "accepted",
            "System.out.println(a + b + new java.security.SecureRandom().nextInt(1));",
        ),
        (
            "memory_limit",
            "new Thread(() -> new Thread(null, () -> {}, \"\", 1L << 36).start()).start();",
        ),
        ("time_limit", "while (true);"),
        ("time_limit", "Thread.sleep(100000);"),
        (
            "memory_limit",
            "List<long[]> kept = new ArrayList<>(); while (true) kept.add(new long[1 << 20]);",
        ),
        (
            "output_limit",
            "while (true) System.out.println(\"x\".repeat(99999));",
        ),
        (
            "runtime_error",
            "System.out.println(a + b); throw new IllegalStateException();",
        ),
        ("compile_error", "System.out.println(nothing);"),
    ];
    let whole = [
        (
            "accepted",
            "package a.b;\nimport java.io.*;\nclass Launch { static long add(String[] w) { return Long.parseLong(w[0]) + Long.parseLong(w[1]); } }\npublic final class Solution { public static void main(String... args) throws IOException { System.out.println(Launch.add(new BufferedReader(new InputStreamReader(System.in)).readLine().split(\" \"))); } }",
        ),
        ("compile_error", "public class Main {}"),
    ];
    check("java", main, &bodies, &whole);
}

#[test]
#[ignore = "needs rustc"]
fn rust_gets_each_verdict() {
    let main = |body: &str| {
        format!(
            "use std::io::*;\nfn deep(n: u64) -> u64 {{ if n == 0 {{ 0 }} else {{ unsafe {{ std::ptr::read_volatile(&(deep(n - 1) + 1)) }} }} }}\nfn main() {{ let mut s = String::new(); stdin().read_to_string(&mut s).unwrap(); let v: Vec<u64> = s.split_whitespace().map(|w| w.parse().unwrap()).collect(); let (a, b) = (v[0], v[1]); {body} }}"
        )
    };
    let bodies = [
        (
            "accepted",
            "println!(\"{}\", deep(1000000) - 1000000 + a + b);",
        ),
        (
            "accepted",
            "std::thread::Builder::new().stack_size(1 << 30).spawn(move || println!(\"{}\", a + b)).unwrap().join().unwrap();",
        ),
        ("wrong_answer", "println!(\"3\");"),
        ("time_limit", "loop {}"),
        (
            "time_limit",
            "std::thread::sleep(std::time::Duration::from_secs(100));",
        ),
        (
            "memory_limit",
            "let kept = vec![a; 1 << 26]; println!(\"{}\", kept[deep(b) as usize]);",
        ),
        (
            "memory_limit",
            "let kept = vec![a; 1 << 40]; println!(\"{}\", kept[deep(b) as usize]);",
        ),
        (
            "output_limit",
            "loop { println!(\"{}\", \"x\".repeat(99999)); }",
        ),
        ("runtime_error", "println!(\"{}\", a + b); panic!();"),
        ("compile_error", "nothing();"),
        ("compile_error", "include_str!(\"/etc/passwd\");"),
    ];
    check("rust", main, &bodies, &[]);
}

#[test]
#[ignore = "needs Go"]
fn go_gets_each_verdict() {
    let main = |body: &str| {
        format!(
            "package main\nimport (\"fmt\"; \"math/big\"; \"strings\"; \"time\")\nvar _, _, _ = big.NewInt, strings.Repeat, time.Sleep\nvar kept [][]int\nfunc deep(n int) int {{ if n == 0 {{ return 0 }}; return deep(n-1) + 1 }}\nfunc main() {{ var a, b int; fmt.Scan(&a, &b); {body} }}"
        )
    };
    let bodies = [
        ("accepted", "fmt.Println(deep(1000000) - 1000000 + a + b)"),
        (
            "accepted",
            "c := make(chan *big.Int); go func() { time.Sleep(time.Millisecond); c <- big.NewInt(int64(a + b)) }(); fmt.Println(<-c)",
        ),
        (
            "accepted",
            "for i := 0; i < 100; i++ { kept = [][]int{make([]int, 1<<20)} }; fmt.Println(a + b)",
        ),
        ("wrong_answer", "fmt.Println(3)"),
        ("time_limit", "for {}"),
        ("time_limit", "time.Sleep(time.Hour)"),
        (
            "memory_limit",
            "for { kept = append(kept, append([]int{}, make([]int, 1<<20)...)) }",
        ),
        ("memory_limit", "kept = append(kept, make([]int, a<<36))"),
        (
            "output_limit",
            "for { if _, err := fmt.Println(strings.Repeat(\"x\", 99999)); err != nil { panic(err) } }",
        ),
        ("runtime_error", "fmt.Println(a + b); fmt.Println(kept[a])"),
        ("compile_error", "nothing()"),
    ];
    check("go", main, &bodies, &[("compile_error", "package main")]);
}

#[test]
#[ignore = "needs Node.js"]
fn javascript_gets_each_verdict() {
    let main = |body: &str| {
        format!(
            "const fs = require('fs');\nconst [a, b] = fs.readFileSync('/dev/stdin', 'utf8').split(' ').map(Number);\n{body}"
        )
    };
    let bodies = [
        (
            "accepted",
            "const deep = (n) => n && deep(n - 1) + 1; console.log(deep(1000000) - 1000000 + a + b);",
        ),
        (
            "accepted",
            "if (require.main === module) setTimeout(() => { console.log(a + b); process.exit(0); }, 1);",
        ),
        ("wrong_answer", "console.log(3);"),
        ("time_limit", "for (;;);"),
        ("time_limit", "setTimeout(() => {}, 1e6);"),
        (
            "memory_limit",
            "for (const kept = []; ; ) kept.push(new Array(1e6).fill(1.5));",
        ),
        ("memory_limit", "new Uint8Array(4e9).fill(1);"),
        (
            "output_limit",
            "for (;;) fs.writeSync(1, 'x'.repeat(99999));",
        ),
        ("runtime_error", "console.log(a + b); nothing();"),
        ("compile_error", "console.log(a + b"),
        ("runtime_error", "console.log(a + b + os.EOL);"),
    ];
    let whole = [
        (
            "accepted",
            "#!/usr/bin/env node\nrequire('readline').createInterface({ input: process.stdin }).on('line', (line) => console.log(eval(line.replace(' ', '+'))));",
        ),
        (
            "accepted",
            "import * as fs from 'fs';\nawait 0;\nconsole.log(eval(fs.readFileSync(0, 'utf8').replace(' ', '+')));",
        ),
        (
            "accepted",
            "import { createRequire } from 'module';\nimport { fileURLToPath } from 'url';\nconst require = createRequire(import.meta.url);\nif (process.argv[1] === fileURLToPath(import.meta.url)) console.log(eval(require('fs').readFileSync(0, 'utf8').replace(' ', '+')));",
        ),
        (
            "accepted",
            "const { Worker, isMainThread } = require('worker_threads');\nif (isMainThread) new Worker(__filename, { resourceLimits: { stackSizeMb: 256 } });\nelse console.log(eval(require('fs').readFileSync(0, 'utf8').replace(' ', '+')));",
        ),
        (
            "runtime_error",
            "import os from 'os';\nconsole.log(eval(require('fs').readFileSync(0, 'utf8').replace(' ', '+')));",
        ),
        (
            "runtime_error",
            "import fs from 'node:fs';\nconsole.log(3);\nnothing();",
        ),
    ];
    check("javascript", main, &bodies, &whole);
    let reads_by_name = main(bodies[0].1);
    Bench::new().judge(
        &sum(),
        "--language javascript --sandbox landlock",
        &[("accepted", &reads_by_name)],
    );
}

#[test]
#[ignore = "needs every toolchain"]
fn doctor_proves_each_language_and_leaves_nothing_behind() {
    let bench = Bench::new();
    let findings = bench.ok("doctor --json").json();
    for subject in ["python", "c++", "java", "rust", "go", "javascript"] {
        let finding = findings
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| finding["subject"] == subject);
        assert_eq!(finding.unwrap()["standing"], "ok", "{findings:#}");
    }
    assert_eq!(std::fs::read_dir(bench.path("")).unwrap().count(), 0);
}

/// The worked example in a base model's prompt is also a whole program, so it stands in for a reply here.
#[test]
#[ignore = "needs every toolchain"]
fn each_language_is_asked_for_and_found_in_a_reply() {
    let bench = Bench::new();
    let count_above = problem(
        "a",
        "Count them.",
        &[("3 5\n4 6 7\n", "2"), ("1 1\n1\n", "0")],
    );
    let method = function("1", "a: int) -> int", "Return it.", &[("1", "1")]);
    bench.write_rows("release.jsonl", &[count_above, method]);
    let mut answers = Vec::new();
    for language in ["java", "rust", "go", "javascript"] {
        let preview = bench.ok(&format!("eval --release release.jsonl --model local/m --base-url http://127.0.0.1:0/v1 --completions --dry-run --language {language}")).json();
        assert_eq!(preview["items"], 1);
        let prompt = preview["first"]["body"]["prompt"]
            .as_str()
            .unwrap_or_else(|| panic!("{preview:#}"));
        let program = prompt
            .split("```")
            .nth(1)
            .unwrap()
            .strip_prefix(language)
            .unwrap();
        let replies = [
            format!("So:\n```{language}{program}```\nIt prints\n```\n2\n```"),
            format!("So:\n```{program}```"),
            program.to_owned(),
        ];
        answers.push(json!({ "question_id": "a", "language": language, "output_list": replies }));
    }
    answers.push(json!({ "question_id": "1", "language": "go", "code_list": ["package main"] }));
    bench.write_rows("answers.jsonl", &answers);
    let summary = bench
        .ok("eval --release release.jsonl --answers answers.jsonl --json")
        .json();
    assert_eq!(summary["verdicts"], json!({ "accepted": 12 }));
    assert_eq!(summary["not_graded"]["other_language"], json!(["1"]));
    assert_eq!(summary["missing"], 1);
}

#[test]
fn only_python_and_cpp_can_be_references() {
    let bench = Bench::holding(&[sum()]);
    bench.write_rows(
        "solutions.jsonl",
        &[json!({ "question_id": "sum", "language": "go", "code_list": ["package main"] })],
    );
    let output = bench
        .run("solutions add solutions.jsonl")
        .says("cannot be in go");
    assert_ne!(output.status, 0);
}
