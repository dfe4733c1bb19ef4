//! Files as people bring them.

use std::io::Write;

use serde_json::{Value, json};

use crate::common::*;

/// The same text as editors, Windows and compressors leave it.
fn variations(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    vec![
        format!("\n\n{text}\n\n").into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        gzip.finish().unwrap(),
        zstd::encode_all(text.as_bytes(), 1).unwrap(),
    ]
}

#[test]
fn every_kind_of_file_gives_the_clean_files_result() {
    let dataset = format!("{}\n", problem("7", "Print é.", &[("1", "é"), ("2", "é")]));
    let programs = format!(
        "{}\n",
        json!({ "question_id": 7, "code_list": ["print('é')"], "graded_list": [true], "contest_date": "2025/1/4" })
    );
    let page = crate::collect::page("atcoder-abc9001_a.html");
    for (name, clean, commands) in [
        (
            "file",
            &*dataset,
            &["import file", "show 7 --tests --json"][..],
        ),
        (
            "file",
            &programs,
            &["eval --release rows.jsonl --answers file --json"],
        ),
        (
            "file",
            &programs,
            &["solutions add programs.jsonl", "solutions add file"],
        ),
        ("file", &programs, &["score file --json"]),
        ("file", &page, &["parse file --platform atcoder --json"]),
        (
            "file",
            &page,
            &["collect --from file", "show abc9001_a --json"],
        ),
        (
            "home/sources/errata.toml",
            "[7]\nreason = 'é'\nwithdraw = true\n",
            &["status --json"],
        ),
        (
            "home/models.toml",
            "[programs]\ncutoff = 2025-02-01\n",
            &["score programs.jsonl --json"],
        ),
    ] {
        let result = |content: &[u8]| {
            let bench = Bench::holding(&[serde_json::from_str::<Value>(&dataset).unwrap()]);
            bench.write("programs.jsonl", &programs);
            bench.write(name, content);
            commands
                .iter()
                .map(|command| bench.ok(command).stdout)
                .collect::<String>()
        };
        let expected = result(clean.as_bytes());
        variations(clean)
            .iter()
            .for_each(|content| assert_eq!(result(content), expected));
    }
}

#[test]
fn what_is_beyond_a_limit_is_refused_by_name() {
    let bench = Bench::new();
    let deep = format!(
        "{{\"metadata\": {}{}}}",
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for (content, command, cause) in [
        (deep, "import file", "file, line 1: recursion limit"),
        (
            " ".repeat(2 << 20),
            "import file",
            "file, line 1: the blank space here is over the limit",
        ),
        (
            "<div>".repeat(100_000),
            "parse file --platform atcoder",
            "deep",
        ),
    ] {
        bench.write("file", zstd::encode_all(content.as_bytes(), 1).unwrap());
        bench.run(command).exits(1).says(cause);
    }
}
