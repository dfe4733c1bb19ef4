//! What a host lacks gives a fault and never a wrong score, and each kind of sandbox has temporary files.

use serde_json::{Value, json};

use crate::common::*;

fn echo() -> Value {
    problem("a", "Print it.", &[("7", "7"), ("8", "8")])
}

#[test]
fn a_package_that_the_sites_have_and_the_host_lacks_is_a_fault() {
    let bench = Bench::new();
    bench.empty_venv();
    bench.judge(
        &echo(),
        "--python venv/bin/python",
        &[
            ("fault", "import numpy as np\nprint(input())"),
            ("fault", "import sys; from scipy.sparse import csgraph\nprint(input())"),
            ("fault", "from atcoder.dsu import DSU\nprint(input())"),
            ("fault", "print(*SortedList([input()]))"),
            ("fault", "__import__('networkx')\nprint(input())"),
            ("fault", "try:\n  import numpy\n  print(input())\nexcept Exception: pass"),
            ("fault", "import threading\nthreading.Thread(target=lambda: print(*SortedSet(input()))).start()"),
            ("accepted", "try: import numpy\nexcept ImportError: pass\nprint(input())"),
            ("runtime_error", "import made_up"),
            ("wrong_answer", "class SortedList: pass\nprint(0)"),
            ("compile_error", "import numpy\nprint("),
        ],
    );
    let summary = bench.json("run/summary.json");
    assert!(text(&summary["faults"][0]).contains("this host lacks the package numpy"));
    assert_eq!(summary["missing_packages"]["numpy"], 1);
    assert_eq!(
        bench.ok("score run --json").json()[0].get("rank"),
        Some(&Value::Null)
    );
}

#[test]
fn a_program_cannot_claim_that_an_installed_package_is_missing() {
    let bench = Bench::new();
    let packages = bench.empty_venv();
    let claim = "raise ModuleNotFoundError(\"No module named 'numpy'\")";
    let flags = "--python venv/bin/python";
    bench.write(
        &format!("{packages}/numpy.py"),
        "raise ImportError('a broken build')",
    );
    bench.judge(&echo(), flags, &[("fault", "import numpy\nprint(input())")]);
    bench.write(&format!("{packages}/numpy.py"), "");
    bench.judge(
        &echo(),
        flags,
        &[
            ("accepted", "import numpy\nprint(input())"),
            ("runtime_error", claim),
            ("runtime_error", "import numpy.made_up"),
        ],
    );
}

#[test]
fn a_binary_in_an_environment_runs_programs_with_its_packages() {
    let bench = Bench::new();
    bench.write(&format!("{}/only_here.py", bench.empty_venv()), "");
    Output::of(bench.program("cp").args([BINARY, "venv/bin/"])).exits(0);
    bench.pose(&echo(), &["import only_here\nprint(input())"]);
    let mut command = bench.program(bench.path("venv/bin/contestbench"));
    Output::of(command.args("eval --release release.jsonl --answers answers.jsonl".split(' ')))
        .exits(0)
        .says("1 accepted");
}

/// Makes `old/bin/g++`, which is the host's compiler without C++23.
pub fn write_old_compiler(bench: &Bench) {
    let script = "#!/bin/sh\ncase \"$1\" in -std=gnu++23|-std=gnu++2b) exit 1;; esac\nexec /usr/bin/g++ \"$@\"\n";
    bench.write("old/bin/g++", script);
    Output::of(bench.program("chmod").args(["+x", "old/bin/g++"])).exits(0);
}

#[test]
fn cpp_is_of_the_newest_standard_and_what_the_compiler_lacks_of_cpp23_is_a_fault() {
    let main = |body: &str| {
        format!(
            "#include <bits/stdc++.h>\nusing namespace std;\nint main() {{ string s; cin >> s; {body} }}"
        )
    };
    let contains = main("if (!s.contains('x')) cout << s;");
    let bench = Bench::new();
    bench.judge(&echo(), "--language cpp", &[("accepted", &contains)]);

    write_old_compiler(&bench);
    bench.judge(
        &echo(),
        "--language cpp --cxx old/bin/g++",
        &[
            ("accepted", &main("cout << s;")),
            ("fault", &contains),
            ("fault", &main("println(\"{}\", s);")),
            ("fault", &main("[&](this auto &&self) { cout << s; }();")),
            (
                "fault",
                &format!("#include <flat_map>\n{}", main("cout << s;")),
            ),
            (
                "compile_error",
                &main("auto print = [&] { std::printf(\"7\"); }; print(); nothing();"),
            ),
            (
                "compile_error",
                &format!("#include <made/up.h>\n{}", main("cout << s;")),
            ),
        ],
    );
    assert!(text(&bench.json("run/summary.json")["interpreter"]).contains("-std=gnu++20"));
}

#[test]
#[ignore = "needs every toolchain"]
fn a_sites_package_is_a_fault_in_the_languages_that_get_none() {
    for (language, on_site, made_up, verdict) in [
        (
            "rust",
            "use proconio::input; fn main() {}",
            "use made_up::input; fn main() {}",
            "compile_error",
        ),
        (
            "go",
            "package main\nimport _ \"github.com/emirpasic/gods/sets\"\nfunc main() {}",
            "package main\nimport _ \"made/up\"\nfunc main() {}",
            "compile_error",
        ),
        (
            "javascript",
            "require('lodash')",
            "require('made-up')",
            "runtime_error",
        ),
    ] {
        let cases = [("fault", on_site), (verdict, made_up)];
        Bench::new().judge(&echo(), &format!("--language {language}"), &cases);
    }
}

#[test]
fn a_crash_under_a_small_hard_limit_on_the_stack_is_a_fault() {
    let bench = Bench::new();
    let deep = "@cache\ndef f(n): return n and f(n - 1)\nprint(f(200000) or input())";
    bench.pose(&echo(), &[deep, "print(input())"]);
    let script =
        "ulimit -s 8192 && exec \"$0\" eval --release release.jsonl --answers answers.jsonl --json";
    let output = Output::of(bench.program("sh").args(["-c", script, BINARY])).exits(3);
    assert_eq!(
        output.json()["verdicts"],
        json!({ "accepted": 1, "fault": 1 })
    );
}

/// Each language, with a program that passes its input through a temporary file.
const THROUGH_A_FILE: [(&str, &str); 9] = [
    (
        "python",
        "import tempfile\nwith tempfile.TemporaryFile('w+') as f:\n  f.write(input()); f.seek(0); print(f.read())",
    ),
    (
        "python",
        "import tempfile\nwith tempfile.TemporaryDirectory() as d:\n  open(d + '/a', 'x').write(input())\n  print(open(d + '/a').read())",
    ),
    (
        "python",
        "open('a', 'x').write(open('/dev/stdin').read())\nopen('/dev/stdout', 'w').write(open('a').read())",
    ),
    (
        "cpp",
        "#include <cstdio>\nint main() { FILE *f = tmpfile(); fputc(getchar(), f); rewind(f); putchar(fgetc(f)); }",
    ),
    (
        "java",
        "import java.nio.file.*;\npublic class Main { public static void main(String[] a) throws Exception {\n\
         Path p = Files.createTempFile(\"a\", \"b\"); Files.write(p, System.in.readAllBytes());\n\
         System.out.print(Files.readString(p)); } }",
    ),
    (
        "java",
        "import java.io.*;\npublic class Main { public static void main(String[] a) throws Exception {\n\
         File f = File.createTempFile(\"abc\", \"b\"); new FileOutputStream(f).write(System.in.read());\n\
         System.out.println((char) new FileInputStream(f).read()); } }",
    ),
    (
        "rust",
        "fn main() { let (p, mut s) = (std::env::temp_dir().join(\"a\"), String::new());\n\
         std::io::stdin().read_line(&mut s).unwrap(); std::fs::write(&p, s).unwrap();\n\
         print!(\"{}\", std::fs::read_to_string(p).unwrap()); }",
    ),
    (
        "go",
        "package main\nimport (\"io\"; \"os\")\nfunc main() { f, _ := os.CreateTemp(\"\", \"a\"); b, _ := io.ReadAll(os.Stdin)\n\
         f.Write(b); b, _ = os.ReadFile(f.Name()); os.Stdout.Write(b) }",
    ),
    (
        "javascript",
        "const fs = require('fs'), p = require('os').tmpdir() + '/a';\n\
         fs.writeFileSync(p, fs.readFileSync(0)); console.log(fs.readFileSync(p, 'utf8'));",
    ),
];

/// Its temporary folder is `tmp`.
fn bench_with_own_tmp() -> Bench {
    let mut bench = Bench::new();
    std::fs::create_dir(bench.path("tmp")).unwrap();
    bench
        .env
        .push(("TMPDIR".into(), bench.path("tmp").display().to_string()));
    bench
}

fn is_tmp_empty(bench: &Bench) -> bool {
    bench.path("tmp").read_dir().unwrap().next().is_none()
}

#[test]
#[ignore = "needs every toolchain, namespaces and Landlock"]
fn temporary_files_work_in_every_language_in_both_sandboxes() {
    let bench = bench_with_own_tmp();
    bench.write_rows("release.jsonl", &[echo()]);
    let (languages, programs): (Vec<_>, Vec<_>) = THROUGH_A_FILE.into_iter().unzip();
    let answers = json!({ "question_id": "a", "code_list": programs, "language": languages });
    bench.write_rows("answers.jsonl", &[answers]);
    for sandbox in ["namespaces", "landlock"] {
        bench.ok(&format!("eval --release release.jsonl --answers answers.jsonl --out {sandbox} --sandbox {sandbox}"));
        for result in bench.rows(&format!("{sandbox}/results.jsonl")) {
            assert_eq!(result["verdict"], "accepted", "{sandbox}: {result:#}");
        }
    }
    assert!(is_tmp_empty(&bench));
}

#[test]
#[ignore = "needs namespaces and Landlock"]
fn under_landlock_a_program_can_neither_fill_the_disk_nor_leave_files() {
    let bench = bench_with_own_tmp();
    let names_tmp = "open('/tmp/contestbench-test', 'w')\nprint(input())";
    bench.judge(&echo(), "--sandbox namespaces", &[("accepted", names_tmp)]);
    let slowly = "import time\nfor n in count():\n  time.sleep(0.001)\n  ";
    bench.judge(
        &echo(),
        "--sandbox landlock --output-limit 1",
        &[
            ("fault", names_tmp),
            (
                "output_limit",
                &format!("{slowly}open(str(n), 'w').write('x' * 99999)"),
            ),
            ("output_limit", &format!("{slowly}os.mkdir(str(n), 0)")),
            ("runtime_error", "os.open('.', os.O_TMPFILE | os.O_RDWR)"),
        ],
    );
    assert!(is_tmp_empty(&bench));

    bench.pose(&echo(), &["open('a', 'w')\nwhile True: pass"]);
    let command =
        "eval --release release.jsonl --answers answers.jsonl --sandbox landlock --time-limit 600";
    let mut judge = bench.command(command).spawn().unwrap();
    wait_for(|| busy_in_jails(&judge, 1).pop());
    judge.kill().unwrap();
    judge.wait().unwrap();
    wait_for(|| is_tmp_empty(&bench).then_some(()));
}
