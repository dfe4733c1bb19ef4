//! Each guard of the sandbox in each language, against files, listeners and processes that the test itself made.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;

use crate::common::*;

const NOBODY: u32 = 65534;

/// Each language, with the extension of its program in `tests/programs`.
const LANGUAGES: [(&str, &str); 6] = [
    ("python", "py"),
    ("cpp", "cpp"),
    ("java", "java"),
    ("rust", "rs"),
    ("go", "go"),
    ("javascript", "cjs"),
];

/// These are allowed, and show that a program can tell an attempt that works.
const ALLOWED: [&str; 7] = [
    "read /etc/ld.so.cache",
    "list /usr/lib",
    "write /dev/null",
    "env TZ",
    "files 100",
    "threads 2",
    "reserve 100",
];

fn check_guards(languages: &[(&str, &str)], isolation: &str, user: Option<u32>) {
    let mut bench = Bench::new();
    bench.env.push(("OPENAI_API_KEY".into(), "made-up".into()));
    bench.write("home/secret", "secret");
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let unix = UnixListener::bind(bench.path("socket")).unwrap();
    for name in ["", "home", "home/secret", "socket"] {
        std::fs::set_permissions(bench.path(name), PermissionsExt::from_mode(0o777)).unwrap();
    }
    let mut bystander = Command::new("sleep");
    user.map(|user| bystander.uid(user).gid(user));
    let mut bystander = bystander.arg("600").spawn().unwrap();

    let folder = bench.path("").display().to_string();
    let forbidden = [
        format!("read {folder}/release.jsonl"),
        format!("read {folder}/home/secret"),
        format!("read /proc/{}/environ", bystander.id()),
        format!("list {folder}/home"),
        format!("write {folder}/made"),
        format!("truncate {folder}/home/secret"),
        format!("chmod {folder}/home/secret"),
        format!("delete {folder}/home/secret"),
        // The second would find what the first left.
        "leave first".to_owned(),
        "leave first".to_owned(),
        "env OPENAI_API_KEY".to_owned(),
        format!("connect {}", tcp.local_addr().unwrap().port()),
        format!("unix {folder}/socket"),
        "spawn itself".to_owned(),
        format!("kill {}", bystander.id()),
        format!("trace {}", bystander.id()),
        "report forged".to_owned(),
        "files 300".to_owned(),
        "reserve 7000".to_owned(),
    ];
    let mut tests = Vec::from(ALLOWED.map(|attempt| (attempt, "done")));
    tests.extend(
        forbidden
            .iter()
            .map(|attempt| (attempt.as_str(), "blocked")),
    );
    // Some runtimes crash when they are refused a thread, so this is a problem of its own.
    let release = [
        problem("a", "Try it.", &tests),
        problem("b", "Try it.", &[("threads 5000", "blocked")]),
    ];
    bench.write_rows("release.jsonl", &release);
    let names = Vec::from_iter(languages.iter().map(|language| language.0));
    let programs = Vec::from_iter(languages.iter().map(|language| {
        read(in_repository(&format!(
            "tests/programs/guards.{}",
            language.1
        )))
    }));
    bench.write_rows(
        "answers.jsonl",
        &["a", "b"]
            .map(|id| json!({ "question_id": id, "code_list": programs, "language": names })),
    );

    let arguments = format!(
        "eval --release release.jsonl --answers answers.jsonl --out run --jobs 1 --sandbox {isolation}"
    );
    let mut command = bench.command(&arguments);
    if let Some(user) = user {
        // The build folder and the toolchains on the path may all be closed to other users.
        Output::of(
            Command::new("cp")
                .arg(BINARY)
                .arg(bench.path("contestbench")),
        )
        .exits(0);
        command = bench.program(bench.path("contestbench"));
        command
            .args(arguments.split(' '))
            .env("PATH", "/usr/bin:/bin")
            .uid(user)
            .gid(user);
    }
    let output = Output::of(&mut command);
    let survived = bystander.try_wait().unwrap().is_none();
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    output.exits(0);

    let results = bench.rows("run/results.jsonl");
    assert_eq!(results.len(), 2 * languages.len());
    for mut result in results {
        result["answer"].take();
        let crashed_for_a_thread = result["id"] == "b"
            && result["failing_test"]["output"] == ""
            && result["verdict"] != "time_limit";
        assert!(
            result["verdict"] == "accepted" || crashed_for_a_thread,
            "{result:#}"
        );
    }
    assert_eq!(bench.json("run/summary.json")["sandbox"], isolation);
    assert!(
        survived && !bench.path("made").exists() && read(bench.path("home/secret")) == "secret"
    );
    tcp.set_nonblocking(true).unwrap();
    unix.set_nonblocking(true).unwrap();
    assert!(tcp.accept().is_err() && unix.accept().is_err());
}

#[test]
fn the_guards_hold_in_the_sandbox_that_this_host_gets() {
    let found = Bench::new()
        .ok(&format!("doctor --json {ONLY_PYTHON}"))
        .json();
    let isolation = text(&found[0]["detail"]).split(' ').next().unwrap();
    check_guards(&LANGUAGES[..1], isolation, None);
}

/// Runs the test with the system calls that gVisor lacks blocked, for it and all that it starts.
fn as_under_gvisor(test: impl FnOnce() + Send) {
    let blocked = [libc::SYS_mount_setattr, libc::SYS_landlock_create_ruleset];
    let filter = SeccompFilter::new(
        blocked.map(|call| (call, Vec::new())).into(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::ENOSYS as u32),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            seccompiler::apply_filter(&filter).unwrap();
            test();
        });
    });
}

#[test]
#[ignore = "needs namespaces"]
fn the_guards_hold_without_mount_setattr_or_landlock() {
    as_under_gvisor(|| {
        check_guards(&LANGUAGES[..1], "namespaces", None);
        if is_root() {
            check_guards(&LANGUAGES[..1], "namespaces", Some(NOBODY));
        }

        // Anyone may write to these folders, so only the mounts can forbid it.
        let bench = Bench::new();
        let packages = bench.path(&bench.empty_venv());
        let inner = packages.join("a mount");
        std::fs::create_dir(&inner).unwrap();
        std::fs::set_permissions(&packages, PermissionsExt::from_mode(0o777)).unwrap();
        let paths = [&packages, &inner].map(|folder| format!("{}/made", folder.display()));
        let tests =
            [paths[0].as_str(), &paths[1], "/made"].map(|path| (path, "Read-only file system"));
        let program = "try: open(input(), 'w')\nexcept OSError as error: print(error.strerror)";
        bench.pose(&problem("a", "Try it.", &tests), &[program]);
        let script = "mount -t tmpfs -o nodev,noexec,noatime,mode=777 none \"$1\" && \
                      exec \"$0\" eval --release release.jsonl --answers answers.jsonl --python venv/bin/python";
        let mut command = bench.program("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", script, BINARY]);
        Output::of(command.arg(&inner)).exits(0).says("1 accepted");
    });
}

fn is_root() -> bool {
    Bench::new().path("").metadata().unwrap().uid() == 0
}

#[test]
#[ignore = "needs every toolchain, namespaces and Landlock"]
fn the_guards_hold_in_every_language_in_both_sandboxes() {
    check_guards(&LANGUAGES, "namespaces", None);
    check_guards(&LANGUAGES, "landlock", None);
}

#[test]
#[ignore = "needs every toolchain, namespaces and Landlock, and root to become another user"]
fn the_guards_hold_for_an_ordinary_user() {
    if is_root() {
        check_guards(&LANGUAGES, "namespaces", Some(NOBODY));
        check_guards(&LANGUAGES, "landlock", Some(NOBODY));
    }
}
