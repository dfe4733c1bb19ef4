//! `refresh` with nobody watching: overlaps, alarms, kills, and disks that will not take it.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::collect::{at, served, sites};
use crate::common::*;
use crate::server::reply;

#[test]
fn an_overlapping_refresh_leaves_and_says_why() {
    let (bench, server) =
        served(|request, _| Some(sites(request).set_delay(Duration::from_secs(600))));
    let mut first = bench.command("refresh --platform atcoder").spawn().unwrap();
    wait_for(|| server.requests().pop());
    bench
        .run("refresh --platform atcoder")
        .exits(1)
        .says("another refresh is running");
    first.kill().unwrap();
    first.wait().unwrap();
}

#[test]
fn a_quiet_refresh_prints_only_trouble() {
    let (bench, _server) = served(|_, _| None);
    let output = bench.ok("refresh --rate 1000 --quiet");
    assert_eq!(output.stdout + &output.stderr, "");
    let summary = bench.ok("refresh --rate 1000 --json").json();
    assert_eq!(
        json!([
            summary["release"]["name"],
            summary["release"]["is_new"],
            summary["alarms"]
        ]),
        json!(["v1", false, []])
    );
}

#[test]
fn pages_that_stop_parsing_raise_an_alarm_and_hold_back_no_other_site() {
    let (bench, _server) = served(at("/tasks/", reply(200, "<html><p>A new design</html>")));
    let summary = bench
        .run("refresh --rate 1000 --json --quiet")
        .exits(3)
        .says("ALARM: atcoder: 3 of 3")
        .json();
    assert_eq!(
        summary["release"]["counts"]["platforms"],
        json!({ "leetcode": 3, "codeforces": 3 })
    );
    let (bench, _server) = served(at("/tasks/", reply(200, "<html><p>A new design</html>")));
    let summary = bench
        .run("refresh --rate 1000 --json --platform atcoder")
        .exits(3)
        .says("ALARM")
        .json();
    assert!(summary["release"].is_null());
}

#[test]
fn a_site_that_gives_nothing_new_for_too_long_raises_an_alarm() {
    let is_gated = Arc::new(AtomicBool::new(false));
    let gate = is_gated.clone();
    let (bench, _server) = served(move |_, _| {
        gate.load(Relaxed)
            .then(|| reply(403, "").insert_header("cf-mitigated", "challenge"))
    });
    let refresh = || bench.run("refresh --rate 1000 --platform atcoder --quiet");
    refresh().exits(0);
    let store = rusqlite::Connection::open(bench.path("home/contestbench.db")).unwrap();
    store
        .execute("UPDATE pages SET fetched_at = fetched_at - 30 * 86400", [])
        .unwrap();
    refresh().exits(3).says("no new problem for 30 days");
    bench.write("home/sources/atcoder.toml", "stale_after_days = 60");
    refresh().exits(0);
    is_gated.store(true, Relaxed);
    refresh().exits(3).says("ALARM").says("bot check");
}

/// Every release that a reader can see is whole.
fn assert_whole(bench: &Bench) {
    for release in bench.ok("release list --json").json().as_array().unwrap() {
        bench.ok(&format!("release verify {}", text(&release["name"])));
    }
}

/// Kills the command ever later, until it gets to its end. Counts the kills.
fn kill_until_done(bench: &Bench, arguments: &str, step: Duration) -> u32 {
    for kills in 0.. {
        let mut running = bench
            .command(arguments)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(step * kills);
        running.kill().unwrap();
        let status = running.wait().unwrap();
        assert_whole(bench);
        if let Some(code) = status.code() {
            assert_eq!(code, 0);
            return kills;
        }
    }
    unreachable!()
}

fn time(work: impl FnOnce() -> Output) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

#[test]
fn a_refresh_that_is_killed_again_and_again_ends_with_the_same_release() {
    let (calm, killed) = (Bench::new(), Bench::new());
    let step = time(|| calm.ok("refresh --sample")) / 60;
    assert!(kill_until_done(&killed, "refresh --sample", step) > 1);
    assert_eq!(killed.digest("v1"), calm.digest("v1"));

    let [(calm, _one), (killed, _other)] = [(); 2].map(|()| served(|_, _| None));
    let step = time(|| calm.ok("refresh --rate 200")) / 60;
    assert!(kill_until_done(&killed, "refresh --rate 200", step) > 1);
    assert_eq!(killed.digest("v1"), calm.digest("v1"));
}

#[test]
fn a_killed_import_or_release_leaves_no_half() {
    let (calm, killed) = (Bench::new(), Bench::new());
    let rows: Vec<_> = (0..150)
        .map(|id| {
            problem(
                &id.to_string(),
                "Do it.",
                &[("1", "1"), (&id.to_string(), "2")],
            )
        })
        .collect();
    [&calm, &killed]
        .iter()
        .for_each(|bench| bench.write_rows("rows.jsonl", &rows));
    for command in ["import rows.jsonl", "release create"] {
        assert!(kill_until_done(&killed, command, time(|| calm.ok(command)) / 40) > 1);
    }
    assert_eq!(
        killed.snapshot("home/releases"),
        calm.snapshot("home/releases")
    );
}

#[test]
#[ignore = "needs user namespaces, to mount a small disk"]
fn a_full_or_read_only_disk_loses_nothing() {
    let (calm, bench) = (Bench::with_sample(), Bench::new());
    // The mount belongs to the new namespace alone. The disk grows until the refresh fits.
    let script = r#"
        mkdir disk && mount -t tmpfs -o size=8k none disk || exit 9
        size=8
        until "$0" --home disk refresh --sample; do
            [ $? = 1 ] && [ $size -lt 400000 ] && [ ! -e disk/releases/v1 ] || exit 8
            size=$((size * 3 / 2)) && mount -o remount,size=${size}k disk
        done
        mount -o remount,ro disk
        "$0" --home disk refresh --sample; [ $? = 1 ] || exit 7
        "$0" --home disk eval --release v1 --answers disk/example-answers.jsonl --out run && cp -r disk home"#;
    Output::of(bench.program("unshare").args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        script,
        BINARY,
    ]))
    .exits(0)
    .says("disk is full")
    .says("Read-only file system")
    .says("pass@1 50.0");
    assert_whole(&bench);
    assert_eq!(bench.digest("v1"), calm.digest("v1"));
}
