use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_contestbench");

/// Flags that spare `doctor` the time that the compilers take.
pub const ONLY_PYTHON: &str = "--cxx ./none --java ./none --rustc ./none --go ./none --node ./none";

/// A working folder with a home of its own.
pub struct Bench {
    folder: tempfile::TempDir,
    pub env: Vec<(String, String)>,
}

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Where `eval` says that it has put its run.
    pub fn run_folder(&self) -> String {
        self.stdout
            .rsplit_once("run: ")
            .unwrap()
            .1
            .trim()
            .to_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl Bench {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            env: Vec::new(),
        }
    }

    /// Its home is a copy of a folder of this repository.
    pub fn with_home(folder: &str) -> Self {
        let bench = Self::new();
        bench.copy_in(folder, "home");
        bench
    }

    /// Copies the files in a folder of this repository.
    pub fn copy_in(&self, folder: &str, to: &str) {
        let folder = in_repository(folder);
        for file in files(&folder) {
            let name = file.strip_prefix(&folder).unwrap().display();
            self.write(&format!("{to}/{name}"), std::fs::read(&file).unwrap());
        }
    }

    pub fn with_sample() -> Self {
        static HOME: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
            let bench = Bench::new();
            bench.ok("refresh --sample");
            bench.snapshot("home")
        });
        let bench = Self::new();
        HOME.iter()
            .for_each(|(name, content)| bench.write(&format!("home/{name}"), content));
        bench
    }

    /// The files under a folder, by their paths in it.
    pub fn snapshot(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let name = |file: &Path| {
            file.strip_prefix(self.path(folder))
                .unwrap()
                .display()
                .to_string()
        };
        files(self.path(folder))
            .iter()
            .map(|file| (name(file), std::fs::read(file).unwrap()))
            .collect()
    }

    /// Imports the rows.
    pub fn holding(rows: &[Value]) -> Self {
        let bench = Self::new();
        bench.write_rows("rows.jsonl", rows);
        bench.ok("import rows.jsonl");
        bench
    }

    /// A run's results, without the times.
    pub fn verdicts(&self, run: &str) -> Vec<Value> {
        let mut results = self.rows(&format!("{run}/results.jsonl"));
        results
            .iter_mut()
            .for_each(|result| drop(result["cpu_ms"].take()));
        results
    }

    /// The digest of a release in the home.
    pub fn digest(&self, version: &str) -> Value {
        self.json(&format!("home/releases/{version}/manifest.json"))["digest"].clone()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// No site's address is left at its default, so no test can reach a real site.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env("CONTESTBENCH_HOME", "home")
            .env("NO_PROXY", "127.0.0.1");
        for site in ["LEETCODE", "ATCODER", "CODEFORCES"] {
            command.env(format!("CONTESTBENCH_{site}_URL"), "http://127.0.0.1:0");
        }
        for provider in ["OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE"] {
            command.env_remove(format!("{provider}_API_KEY"));
        }
        command.env_remove("ANTHROPIC_WORKSPACE_ID");
        for name in ["CXX_INCLUDE", "TOKEN", "URL", "RELEASE"] {
            command.env_remove(format!("CONTESTBENCH_{name}"));
        }
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Output {
        self.run(arguments).exits(0)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn write_rows(&self, name: &str, rows: &[Value]) {
        self.write(
            name,
            rows.iter()
                .map(|row| format!("{row}\n"))
                .collect::<String>(),
        );
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&read(self.path(name))).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Value> {
        rows(self.path(name))
    }

    /// Leaves one problem in `release.jsonl`, and the programs for it in `answers.jsonl`.
    pub fn pose(&self, problem: &Value, programs: &[impl AsRef<str>]) {
        let programs: Vec<_> = programs.iter().map(AsRef::as_ref).collect();
        self.write_rows("release.jsonl", std::slice::from_ref(problem));
        self.write_rows(
            "answers.jsonl",
            &[json!({ "question_id": problem["question_id"], "code_list": programs })],
        );
    }

    /// Makes an environment named `venv` that has no packages, and gives the folder that they would be in.
    pub fn empty_venv(&self) -> String {
        Output::of(
            self.program("python3")
                .args(["-m", "venv", "--without-pip", "venv"]),
        )
        .exits(0);
        let library = std::fs::read_dir(self.path("venv/lib"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        format!("venv/lib/{}/site-packages", library.file_name().display())
    }

    /// Grades each program on one problem, and checks its verdict.
    #[track_caller]
    pub fn judge(&self, problem: &Value, flags: &str, cases: &[(&str, &str)]) {
        self.pose(
            problem,
            &cases.iter().map(|case| case.1).collect::<Vec<_>>(),
        );
        drop(std::fs::remove_dir_all(self.path("run")));
        let faults = cases.iter().filter(|case| case.0 == "fault").count();
        let output = self.run(&format!(
            "eval --release release.jsonl --answers answers.jsonl --out run {flags}"
        ));
        assert!(self.path("run/results.jsonl").exists(), "{}", output.stderr);
        let results = self.rows("run/results.jsonl");
        assert_eq!(results.len(), cases.len());
        for (result, (verdict, _)) in results.iter().zip(cases) {
            assert_eq!(result["verdict"], *verdict, "{result:#}");
        }
        output.exits(match faults {
            0 => 0,
            _ if faults < cases.len() => 3,
            _ => 1,
        });
    }
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// The rows of JSON Lines, compressed or not, or of one array.
pub fn rows(path: impl AsRef<Path>) -> Vec<Value> {
    let bytes =
        std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()));
    let bytes = zstd::decode_all(&bytes[..]).unwrap_or(bytes);
    let values = serde_json::Deserializer::from_slice(&bytes)
        .into_iter::<Value>()
        .map(Result::unwrap);
    values
        .flat_map(|value| value.as_array().cloned().unwrap_or_else(|| vec![value]))
        .collect()
}

/// A LiveCodeBench row. The first test is its example, and the rest are hidden.
pub fn problem(id: &str, statement: &str, tests: &[(&str, &str)]) -> Value {
    let list = |tests: &[(&str, &str)]| {
        json!(
            tests
                .iter()
                .map(|(input, output)| json!({ "input": input, "output": output }))
                .collect::<Vec<_>>()
        )
        .to_string()
    };
    json!({
        "question_id": id, "question_title": id, "question_content": statement, "platform": "atcoder",
        "contest_id": "abc9001", "contest_date": "2025-01-04T00:00:00", "difficulty": "easy", "starter_code": "",
        "public_test_cases": list(&tests[..1]), "private_test_cases": list(&tests[1..]), "metadata": "{}",
    })
}

/// The same for `Solution.f` with this signature.
pub fn function(id: &str, signature: &str, statement: &str, tests: &[(&str, &str)]) -> Value {
    let mut row = problem(id, statement, tests);
    row["platform"] = json!("leetcode");
    row["starter_code"] = json!(format!(
        "class Solution:\n    def f(self, {signature}:\n        "
    ));
    row["metadata"] = json!(r#"{"func_name": "f"}"#);
    row
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Real data beside the repository. Tests that use it are ignored by default.
pub fn shared(path: &str) -> String {
    in_repository("../shared").join(path).display().to_string()
}

/// Every file under a folder, in name order.
pub fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut entries: Vec<_> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    entries.sort();
    entries
        .into_iter()
        .flat_map(|path| {
            if path.is_dir() {
                files(path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[track_caller]
pub fn assert_fits(schema: &str, values: &[Value]) {
    let schema = serde_json::from_str(&read(in_repository(&format!(
        "schema/{schema}.schema.json"
    ))))
    .unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(!values.is_empty());
    values
        .iter()
        .for_each(|value| validator.validate(value).unwrap());
}

/// Polls until there is a value. The deadline only keeps a broken test from hanging.
#[track_caller]
pub fn wait_for<T>(mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..12_000 {
        if let Some(value) = look() {
            return value;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it never happened");
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The interpreters that `.ci/run` installs, and PyPy.
pub fn interpreters() -> Vec<String> {
    let mut commands = Vec::from(["3.11", "3.12", "3.13", "3.14"].map(cpython));
    commands.push("pypy3".to_owned());
    commands
}

pub fn cpython(version: &str) -> String {
    let path = in_repository(&format!("target/pythons/{version}/bin/python3"));
    path.display().to_string()
}

/// The fields of a process's `stat` file that follow its name.
pub fn process_stat(pid: &str) -> Option<Vec<String>> {
    let text = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(
        text.rsplit_once(") ")?
            .1
            .split(' ')
            .map(str::to_owned)
            .collect(),
    )
}

pub fn children_of(parents: &[String]) -> Vec<String> {
    let entries = std::fs::read_dir("/proc").unwrap();
    entries
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(|pid| process_stat(pid).is_some_and(|stat| parents.contains(&stat[1])))
        .collect()
}

/// The processes in a judge's jails that have used a fifth of a second, this many generations below the jails' servers.
pub fn busy_in_jails(judge: &std::process::Child, generations: usize) -> Vec<String> {
    let mut found = children_of(&[judge.id().to_string()]);
    found.retain(|pid| {
        std::fs::read(format!("/proc/{pid}/cmdline"))
            .is_ok_and(|name| name.starts_with(b"contestbench-keeper"))
    });
    for _ in 0..=generations {
        found = children_of(&found);
    }
    found.retain(|pid| process_stat(pid).is_some_and(|stat| stat[11].parse::<u32>().unwrap() > 20));
    found
}

/// Grades the programs with one worker, checks that each gets the verdict beside it, and gives the log.
#[track_caller]
pub fn expect_verdicts(problem: &Value, flags: &str, cases: &[(&str, String)]) -> String {
    let bench = Bench::new();
    bench.pose(problem, &Vec::from_iter(cases.iter().map(|case| &case.1)));
    let output = bench.ok(&format!(
        "-v eval --release release.jsonl --answers answers.jsonl --out run --jobs 1 {flags}"
    ));
    for (result, (verdict, _)) in bench.rows("run/results.jsonl").iter().zip(cases) {
        assert_eq!(result["verdict"], *verdict, "{result:#}");
    }
    output.stderr
}

/// Tests of a problem that doubles a number. They are enough for a program to be loaded only once.
pub const DOUBLES: [(&str, &str); 6] = [
    ("1", "2"),
    ("2", "4"),
    ("3", "6"),
    ("4", "8"),
    ("5", "10"),
    ("6", "12"),
];
