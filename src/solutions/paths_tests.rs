use super::*;

const READS_INPUT: &str = "print(input())";

fn calls(method: &str) -> String {
    format!("class Solution:\n    def {method}(self): pass")
}

fn index() -> Index {
    let mut index = Index::default();
    for (id, contest, label, title) in [
        ("abc470_a", "abc470", "A", "Start"),
        ("abc470_c", "abc470", "C", "Cross"),
        ("abc470_d", "abc470", "D", "Door"),
        ("abc472_c", "abc472", "C", "~"),
        ("abc474_c", "abc474", "C", "Ode"),
        ("arc065_c", "arc065", "E", "Compass"),
        ("1873_B", "1873", "B", "Good Kid"),
        ("2119_A", "2119", "A", "Add or XOR"),
        ("2254_C1", "2254", "C1", "Easy"),
        ("2254_C2", "2254", "C2", "Hard"),
    ] {
        let problem = KnownProblem {
            id: id.into(),
            platform: Platform::of_id(&id.into()),
            title: title.to_owned(),
            method: None,
            displayed_number: None,
        };
        let key = index.add_problem(id, problem);
        index.add_position(contest, label, key);
    }
    for (id, number, label, title, method) in [
        ("3981", 3660, "Q3", "Jump Game IX", "jump"),
        ("3660", 3400, "Q1", "Count Lamps", "lamps"),
        ("1873", 1748, "Q2", "3Sum Again", "sum"),
    ] {
        let problem = KnownProblem {
            id: id.into(),
            platform: Platform::Leetcode,
            title: title.to_owned(),
            method: Some(method.to_owned()),
            displayed_number: Some(number),
        };
        let key = index.add_problem(id, problem);
        index.add_position("weekly-contest-464", label, key);
    }
    index
}

/// The ids that the path may mean, joined by spaces.
fn matched(path: &str, code: &str) -> String {
    let index = index();
    match choose(&candidates(&index, path, None), code) {
        Match::One(problem) => problem.id.to_string(),
        Match::None => String::new(),
        Match::Ambiguous(ids) => ids.join(" "),
    }
}

#[test]
fn contests_and_positions_are_read_in_the_usual_layouts() {
    for (id, paths) in [
        (
            "abc470_d",
            &[
                "atcoder/abc451-500/abc470/d.cpp",
                "ABC470D.py",
                "ABC/ABC470/ABC470D_.py",
                "Archive/abc470/d2.cpp",
                "ABC/abc451-abc500/abc470/d/main.py",
                "abc470/abc470_d_77484859_AC.cpp",
                "practice/abc470_d/a.py",
                "ABC/470/D - Door.py",
                "abc_470/cpp/ProblemD.cpp",
                "abc470/d/src/main.cpp",
                "abc470-d.py",
            ][..],
        ),
        (
            "arc065_c",
            &["arc065/e.py", "abc049/arc065_c.py", "ARC65E.py"],
        ),
        (
            "1873_B",
            &[
                "1873/B.py",
                "1873B-GoodKid-OLD.cpp",
                "1873BGoodKid.cpp",
                "1873B.GoodKid.cpp",
                "contest/1873/problem/B/sol.py",
                "CF1873 (Div. 4)/b.cpp",
                "cf_1873_b.py",
                "800/B_Good_Kid.cpp",
                "800/BGoodKid.cpp",
            ],
        ),
        ("2254_C1", &["2200/50/2254c1.cpp", "2254/C1.cpp"]),
    ] {
        for path in paths {
            assert_eq!(matched(path, READS_INPUT), id, "{path}");
        }
    }
}

#[test]
fn leetcode_is_read_by_slug_title_number_and_position() {
    for path in [
        "C++/jump-game-ix.cpp",
        "solution/3600-3699/3660.Jump Game IX/Solution2.py",
        "3660-jump-game-ix/3660-jump-game-ix.py",
        "s3660_jump_game_ix_v2.py",
        "JumpGameIX.py",
        "3660.跳跃游戏/ann.py",
        "3660.py",
        "3981.py",
        "Weekly Contest 464/q3.py",
        "leetcode/451-500/464/c.cpp",
    ] {
        assert_eq!(matched(path, &calls("jump")), "3981", "{path}");
    }
    assert_eq!(matched("3660.py", &calls("lamps")), "3660");
    assert_eq!(
        matched("1748.3Sum Again/Solution.py", &calls("sum")),
        "1873"
    );
    assert_eq!(matched("1873/b.py", &calls("sum")), "1873");
}

#[test]
fn a_number_or_a_letter_of_something_else_matches_nothing() {
    for path in [
        "1873/C.py",
        "yuki/3601-3700/3660.cpp",
        "Codeforces Round 1873/B.cpp",
        "leetcode/1873/B.py",
        "abc470/template.cpp",
        "abc4700/d.py",
        "2254/c3.cpp",
    ] {
        assert_eq!(matched(path, READS_INPUT), "", "{path}");
    }
    for path in [
        "2119.A Number After a Double Reversal/Solution.py",
        "2297.Jump Game IX/Solution.py",
        "jump-game-ix-ii.py",
        "3660.py",
    ] {
        assert_eq!(matched(path, &calls("other")), "", "{path}");
    }
}

#[test]
fn a_short_title_does_not_make_a_common_name_its_problems() {
    for path in ["abc1/c.py", "abc1/c_.py", "C++/a.cpp", "code/main.py"] {
        assert_eq!(matched(path, READS_INPUT), "", "{path}");
    }
    assert_eq!(matched("abc472/c.py", READS_INPUT), "abc472_c");
    assert_eq!(matched("C - Ode.py", READS_INPUT), "abc474_c");
}

#[test]
fn a_path_with_two_readings_is_never_guessed() {
    assert_eq!(matched("2254c.cpp", READS_INPUT), "2254_C1 2254_C2");
    assert_eq!(matched("abc470/c/a.cpp", READS_INPUT), "abc470_a abc470_c");
    assert_eq!(
        matched("abc470_a/abc470_d.py", READS_INPUT),
        "abc470_d abc470_a"
    );
    assert_eq!(
        matched("abc470/C - Ode.py", READS_INPUT),
        "abc470_c abc474_c"
    );
    assert_eq!(matched("3660.py", "pass"), "3981 3660");
}
