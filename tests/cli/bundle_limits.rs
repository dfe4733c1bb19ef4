//! A bundle or an archive that is too large to unpack, or whose unpacking is interrupted.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::common::*;

/// A compressed tar file with one entry, whose header promises 1 GiB and whose content stops after 1 MiB.
fn promising(kind: tar::EntryType, name: &str) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_path(name).unwrap();
    header.set_size(1 << 30);
    header.set_cksum();
    let content = std::io::repeat(b'a').take(1 << 20);
    zstd::encode_all(header.as_bytes().chain(content), 1).unwrap()
}

#[test]
fn a_huge_name_is_refused_before_it_is_read() {
    let bench = Bench::new();
    for kind in [
        tar::EntryType::GNULongName,
        tar::EntryType::GNULongLink,
        tar::EntryType::XHeader,
    ] {
        bench.write("huge.tar.zst", promising(kind, "name"));
        for command in ["run verify huge.tar.zst", "release verify huge.tar.zst"] {
            bench
                .run(command)
                .exits(1)
                .says("huge.tar.zst")
                .says("over 64 KiB");
        }
    }
}

#[test]
fn a_signal_leaves_no_unpacked_bundle_behind() {
    let mut bench = Bench::new();
    bench.pose(
        &problem("a", "Print it.", &[("1", "1"), ("2", "2")]),
        &["print(input())"],
    );
    bench.ok("eval --release release.jsonl --answers answers.jsonl --out run");
    bench.ok("run bundle run --out run.tar.zst");
    std::fs::create_dir(bench.path("temporary")).unwrap();
    bench.env.push((
        "TMPDIR".into(),
        bench.path("temporary").display().to_string(),
    ));
    // The command unpacks the bundle, and then waits for an interpreter that does not answer.
    bench.write(
        "python",
        "#!/bin/sh\ntouch started\nwhile kill -0 $PPID; do sleep 0.1; done 2>/dev/null",
    );
    Output::of(bench.program("chmod").args(["+x", "python"])).exits(0);
    for (name, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        // The tests themselves may have been started to ignore these signals.
        let mut verifying = bench
            .program("env")
            .args(["--default-signal", BINARY])
            .args("run verify run.tar.zst --release release.jsonl --python ./python".split(' '))
            .spawn()
            .unwrap();
        wait_for(|| std::fs::remove_file(bench.path("started")).ok());
        assert!(!files(bench.path("temporary")).is_empty());
        Output::of(Command::new("sh").args([
            "-c",
            "kill -s $0 $1",
            name,
            &verifying.id().to_string(),
        ]))
        .exits(0);
        assert_eq!(verifying.wait().unwrap().signal(), Some(number));
        assert_eq!(
            std::fs::read_dir(bench.path("temporary")).unwrap().count(),
            0
        );
    }
}
