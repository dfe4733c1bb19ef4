//! Solutions from git repositories: adding, following, dropping, and the terms on which they are republished.

use serde_json::{Value, json};

use crate::common::*;
use crate::git::{MIT, Repository};
use crate::hidden_tests::{LARGEST, SORTING, largest};

/// The sample's pages as real ones, with no solutions and no hidden tests.
pub fn with_pages() -> Bench {
    let bench = Bench::new();
    for file in files(in_repository("datasets/sample/pages")) {
        let name = file.file_name().unwrap().display();
        bench.write(&format!("pages/{name}"), read(&file));
    }
    bench.ok("collect --from pages");
    bench
}

pub fn sample_solution(id: &str) -> String {
    let rows = rows(in_repository("datasets/sample/solutions.jsonl"));
    let row = rows.iter().find(|row| row["question_id"] == id).unwrap();
    text(&row["code_list"][0]).to_owned()
}

pub fn listed(bench: &Bench, id: &str) -> Vec<Value> {
    let output = bench.ok(&format!("solutions list {id} --json"));
    output.json().as_array().unwrap().clone()
}

#[test]
fn a_repository_gives_each_problem_its_files_with_their_provenance() {
    let bench = with_pages();
    let layouts = [
        ("900001", "Python/count-quiet-lanterns.py"),
        ("abc9001_a", "ABC/abc9001-abc9050/abc9001/a/main.py"),
        ("abc9001_b", "ABC9001B.py"),
        ("99001_A", "99000/00/99001a.py"),
        ("99001_B", "99001/B.py"),
        ("99001_C", "99001C-ShelfLabels.py"),
    ];
    let repository = Repository::with(&bench, "theirs", &[("LICENSE", MIT), ("tools/a.py", "1")]);
    for (id, path) in layouts {
        repository.commit(&[(path, &sample_solution(id))]);
    }
    let add = format!("solutions add {}", repository.url());
    bench.ok(&add).says("6 solutions added for 6 problems");
    bench.ok(&add).says("0 solutions added");
    for (id, path) in layouts {
        let solution = &listed(&bench, id)[0];
        assert_eq!(solution["path"], path);
        assert_eq!(solution["repository"], repository.url());
        assert_eq!(solution["commit"], repository.head());
        assert_eq!(solution["licence"], "MIT");
    }
}

#[test]
fn a_contests_folder_is_not_taken_for_a_leetcode_number() {
    let mut codeforces = largest("1873_B", "");
    codeforces["platform"] = json!("codeforces");
    codeforces["contest_id"] = json!("1873");
    let leetcode = function("1873", "n: int) -> int", "Return n.", &[("1", "1")]);
    let bench = Bench::holding(&[codeforces, leetcode]);
    bench.write("folder/1873/B.py", LARGEST);
    bench.ok("solutions add folder");
    assert_eq!(listed(&bench, "1873_B").len(), 1);
    bench.run("solutions list 1873").exits(1);
}

#[test]
fn an_ambiguous_path_is_named_and_the_other_files_are_added() {
    let bench = Bench::holding(&[largest("abc9001_a", ""), largest("abc9001_b", "")]);
    let files = [
        ("abc9001_a/abc9001_b.py", SORTING),
        ("abc9001_a.py", LARGEST),
    ];
    let repository = Repository::with(&bench, "theirs", &files);
    bench
        .run(&format!("solutions add {}", repository.url()))
        .exits(3)
        .says("abc9001_a/abc9001_b.py is ambiguous")
        .says("1 solution added");
    bench.run("solutions list abc9001_b").exits(1);
}

#[test]
fn naming_the_platform_takes_back_the_matches_on_other_platforms() {
    let bench = with_pages();
    let files = [("abc9001/a.py", LARGEST), ("99001/a.py", SORTING)];
    Repository::with(&bench, "theirs", &files);
    bench.ok("solutions add theirs");
    assert_eq!(listed(&bench, "99001_A").len(), 1);

    bench.ok("solutions add theirs --platform atcoder");
    assert_eq!(listed(&bench, "abc9001_a").len(), 1);
    bench.run("solutions list 99001_A").exits(1);
}

#[test]
fn rows_in_a_checkout_have_its_licence_and_its_vote_and_go_with_it() {
    let bench = Bench::holding(&[largest("abc9001_a", "")]);
    let row = json!({ "question_id": "abc9001_a", "code_list": [LARGEST, SORTING] });
    let files = [("LICENSE", MIT), ("rows.jsonl", &row.to_string())];
    Repository::with(&bench, "theirs", &files);
    bench.ok("solutions add theirs").says("2 solutions added");
    bench.ok("solutions add theirs").says("0 solutions added");
    for solution in listed(&bench, "abc9001_a") {
        assert_eq!(solution["licence"], "MIT");
    }
    bench.ok("tests build");
    let shown = bench.ok("show abc9001_a --json").json();
    assert_eq!(shown["evidence"]["references"], 1);

    bench.ok("solutions drop theirs");
    bench.run("solutions list abc9001_a").exits(1);
}

#[test]
fn a_comment_in_shift_jis_does_not_cost_a_repository_its_program() {
    let bench = Bench::holding(&[largest("abc9001_a", "")]);
    let program = [b"# \x8d\xc5\x91\xe5\r\n", LARGEST.as_bytes()].concat();
    bench.write("theirs/abc9001_a.py", program);
    let repository = Repository::with(&bench, "theirs", &[]);
    bench.ok(&format!("solutions add {}", repository.url()));
    bench.ok("tests build");
    assert_eq!(listed(&bench, "abc9001_a")[0]["verified"], true);
}

#[test]
fn a_verdict_in_a_file_name_marks_a_wrong_program() {
    let bench = Bench::holding(&[largest("abc9001_a", "")]);
    let files = [
        ("abc9001/abc9001_a_70000001_WA.py", SORTING),
        ("abc9001/abc9001_a_70000002_AC.py", LARGEST),
    ];
    Repository::with(&bench, "theirs", &files);
    bench.ok("solutions add theirs");
    bench.ok("tests build");
    for solution in listed(&bench, "abc9001_a") {
        let is_wrong = text(&solution["path"]).contains("WA");
        assert_eq!(solution["wrong"], is_wrong);
        assert_eq!(solution["verified"], !is_wrong);
    }
}

#[test]
fn refresh_takes_what_is_new_and_an_unreachable_source_holds_nothing_back() {
    let bench = with_pages();
    let gone = Repository::with(&bench, "gone", &[]);
    let growing = Repository::with(&bench, "growing", &[]);
    let unfollowed = Repository::with(&bench, "unfollowed", &[("99001/C.py", "print(1)")]);
    bench.ok(&format!("solutions add {} --follow", gone.url()));
    bench.ok(&format!("solutions add {} --follow", growing.url()));
    bench.ok(&format!("solutions add {}", unfollowed.url()));

    let commit = growing.commit(&[("99001/A.py", &sample_solution("99001_A"))]);
    unfollowed.commit(&[("99001/B.py", &sample_solution("99001_B"))]);
    std::fs::remove_dir_all(bench.path("gone")).unwrap();
    let output = bench.run("refresh --from pages --json").exits(3);
    let summary = output.says(&format!("cannot read {}", gone.url())).json();
    assert_eq!(summary["followed"][1]["commit"], commit);
    assert_eq!(summary["built"]["problems"], 1);
    assert_eq!(summary["release"]["name"], "v1");
    bench.run("solutions list 99001_B").exits(1);
    bench.ok("status").says(&gone.url());

    bench.ok(&format!("solutions drop {}", gone.url()));
    bench.ok("refresh --from pages");
    bench
        .ok(&format!("solutions drop {}", growing.url()))
        .says("with 1 solution");
    bench.run("solutions list 99001_A").exits(1);
    let sources = bench.ok("solutions sources --json").json();
    assert_eq!(sources.as_array().unwrap().len(), 1);
    assert_eq!(sources[0]["address"], unfollowed.url());
}

#[test]
fn a_followed_source_supplies_problems_that_are_collected_later() {
    // The home has no store yet.
    let bench = Bench::new();
    let solution = sample_solution("99001_A");
    let repository = Repository::with(&bench, "theirs", &[("99001/A.py", &solution)]);
    bench.ok(&format!("solutions add {} --follow", repository.url()));
    let pages = in_repository("datasets/sample/pages");
    bench.ok(&format!("refresh --from {}", pages.display()));
    assert_eq!(listed(&bench, "99001_A")[0]["verified"], true);
}

#[test]
fn a_removed_solution_stays_removed_while_its_source_is_followed() {
    let bench = with_pages();
    let repository = Repository::with(&bench, "theirs", &[("99001/A.py", "print(1)")]);
    bench.ok(&format!("solutions add {} --follow", repository.url()));
    let digest = listed(&bench, "99001_A")[0]["digest"].clone();
    bench.ok(&format!("solutions remove 99001_A {}", text(&digest)));
    bench.ok("refresh --from pages");
    bench.run("solutions list 99001_A").exits(1);
}

#[test]
fn only_the_files_that_match_are_fetched() {
    let bench = Bench::holding(&[largest("abc9001_a", "")]);
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..900_000).map(|_| random.alphanumeric()).collect();
    let files = [("abc9001_a.py", LARGEST), ("abc1_a.py", noise.as_str())];
    let repository = Repository::with(&bench, "theirs", &files);
    bench.ok(&format!("solutions add {}", repository.url()));
    let copied = bench.snapshot("home/cache/repositories");
    let bytes: usize = copied.iter().map(|(_, content)| content.len()).sum();
    assert!((1..100_000).contains(&bytes), "{bytes}");
}

#[test]
fn no_link_is_followed_out_of_a_repository_and_none_of_its_commands_runs() {
    let bench = Bench::holding(&[largest("abc9001_a", ""), largest("abc9001_b", "")]);
    bench.write("outside/abc9001_b.py", SORTING);
    let repository = Repository::with(&bench, "theirs", &[("abc9001_a.py", LARGEST)]);
    for (target, link) in [
        ("outside/abc9001_b.py", "theirs/abc9001_b.py"),
        ("outside", "theirs/more"),
    ] {
        std::os::unix::fs::symlink(bench.path(target), bench.path(link)).unwrap();
    }
    repository.commit(&[(".gitattributes", "*.py filter=mark")]);
    let leave_mark = format!("touch {}", bench.path("mark").display());
    for setting in ["core.fsmonitor", "filter.mark.smudge", "filter.mark.clean"] {
        repository.git(&["config", setting, &leave_mark]);
    }

    bench.ok(&format!("solutions add {}", repository.url()));
    bench
        .run("solutions add theirs")
        .exits(3)
        .says("a link that leads out of the folder");
    bench.run("solutions list abc9001_b").exits(1);
    assert!(!bench.path("mark").exists());
}

#[test]
fn an_address_with_credentials_is_refused_and_not_repeated() {
    let bench = with_pages();
    let output = bench
        .run("solutions add http://name:secret@127.0.0.1:0/a.git")
        .exits(1);
    assert!(!output.says("credential helper").stderr.contains("secret"));
}

#[test]
fn a_repository_of_twenty_thousand_files_is_read_whole() {
    let bench = Bench::holding(&[largest("abc9001_a", "")]);
    let paths: Vec<_> = (0..20_000)
        .map(|number| {
            format!(
                "abc{}/{}.py",
                7000 + number / 5,
                "abcde".chars().nth(number % 5).unwrap()
            )
        })
        .collect();
    let files: Vec<_> = paths.iter().map(|path| (path.as_str(), LARGEST)).collect();
    let repository = Repository::with(&bench, "theirs", &files);
    bench
        .ok(&format!("solutions add {}", repository.url()))
        .says("1 solution added")
        .says("19999 programs not named after a problem");
}

/// A home whose one solution comes from a repository with these other files.
fn released_from(other_files: &[(&str, &str)], flags: &str) -> (Bench, String) {
    let bench = with_pages();
    let repository = Repository::with(&bench, "theirs", other_files);
    let commit = repository.commit(&[("count-quiet-lanterns.py", &sample_solution("900001"))]);
    bench.ok(&format!("solutions add {} {flags}", repository.url()));
    bench.ok("refresh --from pages");
    (bench, commit)
}

fn execution_items(bench: &Bench) -> u64 {
    let manifest = bench.json("home/releases/v1/manifest.json");
    manifest["counts"]["execution"].as_u64().unwrap()
}

#[test]
fn only_a_licence_that_allows_it_gives_execution_items() {
    let (unlicensed, _) = released_from(&[], "");
    assert_eq!(listed(&unlicensed, "900001")[0]["verified"], true);
    assert_eq!(execution_items(&unlicensed), 0);
    let (restricted, _) = released_from(&[("LICENSE", MIT)], "--licence CC-BY-NC-4.0");
    assert_eq!(execution_items(&restricted), 0);
    let (named, _) = released_from(&[], "--licence cc0-1.0");
    assert!(execution_items(&named) > 0);
}

#[test]
fn every_export_credits_a_republished_solution() {
    let (bench, commit) = released_from(&[("LICENSE", MIT)], "");
    let assert_credited = |text: String| {
        for part in [
            "theirs",
            &commit,
            "count-quiet-lanterns.py",
            "MIT",
            "2025 Example Project",
        ] {
            assert!(text.contains(part), "no {part} in {text}");
        }
    };
    let export = "release export v1 --scenario execution --format";
    bench.ok(&format!("{export} livecodebench --out items.jsonl"));
    assert_credited(read(bench.path("items.jsonl.NOTICE.md")));
    bench.ok(&format!("{export} parquet --out dataset"));
    assert_credited(read(bench.path("dataset/README.md")));

    bench.ok(&format!("{export} archive --out items.tar.zst"));
    let archive = std::fs::File::open(bench.path("items.tar.zst")).unwrap();
    tar::Archive::new(zstd::Decoder::new(archive).unwrap())
        .unpack(bench.path("unpacked"))
        .unwrap();
    assert_credited(read(bench.path("unpacked/NOTICE.md")));
    assert_fits(
        "release-question",
        &bench.rows("unpacked/questions.jsonl.zst"),
    );

    let answers: Vec<_> = bench
        .rows("items.jsonl")
        .iter()
        .map(|item| json!({ "id": item["id"], "pred_list": [item["output"]] }))
        .collect();
    bench.write_rows("answers.jsonl", &answers);
    bench.ok("eval --release v1 --scenario execution --answers answers.jsonl --out run");
    bench.ok("run export run --out run.json");
    assert_credited(read(bench.path("run.json")));
}

#[test]
fn a_folder_with_no_licence_gives_no_execution_items_until_one_is_named() {
    let tests = [("[1,2,3,4,5,6,7,8,9,10,11,12]", "78"), ("[4,5]", "9")];
    let code = "class Solution:\n    def f(self, a):\n        running_total = 0\n        for next_value in a:\n            running_total += next_value\n        return running_total\n";
    let row = json!({ "question_id": "7001", "code_list": [code] }).to_string();
    for (file, content) in [("7001.py", code), ("rows.jsonl", &row)] {
        let bench = Bench::holding(&[function(
            "7001",
            "a: List[int]) -> int",
            "Sum them.",
            &tests,
        )]);
        bench.write(&format!("downloaded/{file}"), content);
        let items = || bench.ok("derive --json").json()["execution"].clone();
        bench
            .ok("solutions add downloaded")
            .says("make no execution items");
        assert_eq!(items(), 0);
        bench.ok("solutions add downloaded --licence MIT");
        assert_ne!(items(), 0);
    }
}
