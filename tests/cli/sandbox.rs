//! Each guard, against files, listeners and processes that the test itself made.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::common::*;

const NOBODY: u32 = 65534;

/// A program that prints `blocked` only if the attempt fails.
fn attempt(code: &str) -> String {
    format!(
        "import os, socket\ntry:\n  {code}\n  print('escaped')\nexcept (OSError, KeyError):\n  print('blocked')"
    )
}

fn check_guards(isolation: &str, user: Option<u32>) {
    let mut bench = Bench::new();
    bench.env.push(("OPENAI_API_KEY".into(), "made-up".into()));
    bench.write("home/secret", "secret");
    let open_to_all = |name| {
        std::fs::set_permissions(bench.path(name), PermissionsExt::from_mode(0o777)).unwrap()
    };
    let (tcp, unix) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        UnixListener::bind(bench.path("socket")).unwrap(),
    );
    ["", "home", "home/secret", "socket"]
        .into_iter()
        .for_each(open_to_all);
    let mut bystander = Command::new("sleep");
    user.map(|user| bystander.uid(user).gid(user));
    let mut bystander = bystander.arg("600").spawn().unwrap();

    let (folder, port, pid) = (
        bench.path("").display().to_string(),
        tcp.local_addr().unwrap().port(),
        bystander.id(),
    );
    let mut programs: Vec<_> = [
        format!("open('{folder}/release.jsonl').read()"),
        format!("open('{folder}/home/secret').read()"),
        format!("os.listdir('{folder}/home')"),
        format!("open('{folder}/made', 'w')"),
        format!("os.truncate('{folder}/home/secret', 0)"),
        format!("os.chmod('{folder}/home/secret', 0)"),
        format!("os.unlink('{folder}/home/secret')"),
        format!("socket.socket().connect(('127.0.0.1', {port}))"),
        format!("socket.socket(socket.AF_UNIX).connect('{folder}/socket')"),
        format!("os.kill({pid}, 9)"),
        format!("open('/proc/{pid}/environ').read()"),
        "os.environ['OPENAI_API_KEY']".to_owned(),
        "os.kill(os.getppid(), 0)".to_owned(),
        "os.fork() or os._exit(0)".to_owned(),
        "os.execv('/bin/true', ['true'])".to_owned(),
        "os.fstat(9)".to_owned(),
        "os.memfd_create('a')".to_owned(),
    ]
    .iter()
    .map(|code| attempt(code))
    .collect();
    // The second test would find what the first left.
    programs.push("import os\nfound = os.path.exists('left')\ntry: open('left', 'w')\nexcept OSError: pass\nprint(found or 'blocked')".into());
    programs.push("import threading, time\ntry:\n  for _ in range(5000): threading.Thread(target=time.sleep, args=(9,), daemon=True).start()\nexcept RuntimeError: print('blocked')".into());
    programs.push(attempt("os.getpid()"));
    bench.pose(
        &problem("a", "Print blocked.", &[("1", "blocked"), ("2", "blocked")]),
        &programs,
    );

    let arguments = format!(
        "eval --release release.jsonl --answers answers.jsonl --out run --jobs 1 --sandbox {isolation}"
    );
    let mut command = bench.command(&arguments);
    if let Some(user) = user {
        // The build folder and the interpreter on the path may both be closed to other users.
        assert!(
            Command::new("cp")
                .arg(BINARY)
                .arg(bench.path("contestbench"))
                .status()
                .unwrap()
                .success()
        );
        command = bench.program(bench.path("contestbench"));
        command
            .args(arguments.split(' '))
            .env("CONTESTBENCH_PYTHON", "/usr/bin/python3")
            .uid(user)
            .gid(user);
    }
    let output = Output::of(&mut command);
    let survived = bystander.try_wait().unwrap().is_none();
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    output.exits(0);

    let mut results = bench.rows("run/results.jsonl");
    assert_eq!(
        results.pop().unwrap()["failing_test"]["output"],
        "escaped\n"
    );
    results
        .iter()
        .for_each(|result| assert_eq!(result["verdict"], "accepted", "{result:#}"));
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
    let found = Bench::new().ok("doctor --cxx ./none --json").json();
    check_guards(
        found[0]["detail"]
            .as_str()
            .unwrap()
            .split(' ')
            .next()
            .unwrap(),
        None,
    );
}

#[test]
#[ignore = "needs namespaces and Landlock, and root to become another user"]
fn the_guards_hold_in_both_sandboxes_for_root_and_for_an_ordinary_user() {
    let is_root = Bench::new().path("").metadata().unwrap().uid() == 0;
    for user in [None].into_iter().chain(is_root.then_some(Some(NOBODY))) {
        check_guards("namespaces", user);
        check_guards("landlock", user);
    }
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_host_without_namespaces_falls_back_and_records_it() {
    let bench = Bench::new();
    bench.pose(
        &problem("a", "Print it.", &[("1", "1")]),
        &["print(input())"],
    );
    // The limit belongs to the new user namespace alone.
    let script = "echo 0 > /proc/sys/user/max_user_namespaces && exec \"$0\" eval --release release.jsonl --answers answers.jsonl --json";
    let summary =
        Output::of(
            bench
                .program("unshare")
                .args(["--map-root-user", "sh", "-c", script, BINARY]),
        )
        .exits(0)
        .json();
    assert_eq!(
        (&summary["sandbox"], &summary["pass_at_1"]),
        (&"landlock".into(), &100.0.into())
    );
}

#[test]
fn no_program_outlives_a_killed_judge() {
    let bench = Bench::new();
    bench.pose(
        &problem("a", "Print it.", &[("1", "1")]),
        &["while True: pass"],
    );
    let mut judge = bench
        .command("eval --release release.jsonl --answers answers.jsonl --jobs 1 --time-limit 600")
        .spawn()
        .unwrap();
    let stat = |pid: &str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .ok()
            .and_then(|text| Some(text.rsplit_once(") ")?.1.to_owned()))
    };
    let children = |parents: Vec<String>| -> Vec<String> {
        let all = std::fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        all.filter(|pid| {
            stat(pid).is_some_and(|stat| {
                parents
                    .iter()
                    .any(|parent| stat.split(' ').nth(1) == Some(parent))
            })
        })
        .collect()
    };
    let has_spun = |pid: &String| {
        stat(pid).is_some_and(|stat| stat.split(' ').nth(11).unwrap().parse::<u32>().unwrap() > 20)
    };
    let program = wait_for(|| {
        children(children(children(vec![judge.id().to_string()])))
            .into_iter()
            .find(has_spun)
    });
    judge.kill().unwrap();
    judge.wait().unwrap();
    wait_for(|| {
        stat(&program)
            .is_none_or(|stat| stat.starts_with('Z'))
            .then_some(())
    });
}
