//! The pool's promises, tried with real jails.

use std::collections::BTreeMap;

use super::*;
use crate::problem::{Case, Checker};

fn judge_with_one_worker(home: &tempfile::TempDir) -> Judge {
    let settings = Settings {
        jobs: Some(1),
        ..Settings::for_home(&Home::at(home.path()))
    };
    Judge::new(settings).unwrap()
}

fn submission(tag: &'static str, source: &str) -> Submission<&'static str> {
    let case = Case {
        input: "7\n".into(),
        output: "7\n".into(),
    };
    Submission {
        task: Task::of_one(None, Checker::Exact, case).into(),
        language: Language::DEFAULT,
        limits: Limits::default(),
        all_tests: false,
        programs: vec![(tag, source.to_owned())],
    }
}

fn verdicts(mut batch: Batch<&'static str>) -> BTreeMap<&'static str, Result<Verdict, String>> {
    std::iter::from_fn(|| batch.wait())
        .map(|(tag, outcome)| {
            (
                tag,
                outcome
                    .map(|outcome| outcome.verdict)
                    .map_err(|error| error.to_string()),
            )
        })
        .collect()
}

#[test]
fn a_bad_submission_fails_alone() {
    let home = tempfile::tempdir().unwrap();
    let judge = judge_with_one_worker(&home);
    let unreadable = Task::new(None, Checker::Exact, "a".into(), |_| {
        anyhow::bail!("damaged")
    });
    let panicking = Task::new(None, Checker::Exact, "b".into(), |_| panic!("a bug"));

    let mut batch = judge.batch();
    batch.submit(Submission {
        task: unreadable.into(),
        ..submission("unreadable", "print(7)")
    });
    batch.submit(Submission {
        task: panicking.into(),
        ..submission("panicking", "print(7)")
    });
    batch.submit(submission("good", "print(input())"));
    let verdicts = verdicts(batch);
    assert_eq!(verdicts["unreadable"], Err("damaged".into()));
    assert_eq!(
        verdicts["panicking"],
        Err("a worker of the judge crashed".into())
    );
    assert_eq!(verdicts["good"], Ok(Verdict::Accepted));
}

#[test]
fn each_submission_has_its_own_limits() {
    let home = tempfile::tempdir().unwrap();
    let judge = judge_with_one_worker(&home);
    let hungry = "x = b'x' * (100 << 20)\nprint(input())";
    let limits = Limits {
        memory_mb: 64,
        ..Limits::default()
    };

    let mut batch = judge.batch();
    batch.submit(Submission {
        limits,
        ..submission("tight", hungry)
    });
    batch.submit(submission("roomy", hungry));
    let verdicts = verdicts(batch);
    assert_eq!(verdicts["tight"], Ok(Verdict::MemoryLimit));
    assert_eq!(verdicts["roomy"], Ok(Verdict::Accepted));
}

/// Under namespaces each run in a jail has the next process id. Otherwise its parent is the same fork server.
#[test]
fn a_jail_is_kept_between_calls() {
    let home = tempfile::tempdir().unwrap();
    let judge = judge_with_one_worker(&home);
    let process_ids = || -> Vec<u32> {
        let mut batch = judge.batch();
        batch.submit(submission(
            "ids",
            "import os\nprint(os.getppid(), os.getpid())",
        ));
        let printed = batch
            .wait()
            .unwrap()
            .1
            .unwrap()
            .failing_test
            .unwrap()
            .output
            .unwrap();
        printed
            .split_whitespace()
            .map(|id| id.parse().unwrap())
            .collect()
    };
    let first = process_ids();
    let second = process_ids();
    assert_eq!(first[0], second[0]);
    assert_ne!(first[1], second[1]);
}

#[test]
fn dropping_a_batch_cancels_its_programs() {
    let home = tempfile::tempdir().unwrap();
    let judge = judge_with_one_worker(&home);
    let (release, held) = mpsc::channel::<()>();
    judge
        .pool
        .lend_worker(move |_| held.recv(), mpsc::channel().0);

    let (was_read, reads) = mpsc::channel();
    let task = Task::new(None, Checker::Exact, "a".into(), move |_| {
        Ok(was_read.send(())?)
    });
    let mut batch = judge.batch();
    batch.submit(Submission {
        task: task.into(),
        ..submission("left", "print(7)")
    });
    drop(batch);
    drop(release);
    assert!(reads.recv().is_err());
}
