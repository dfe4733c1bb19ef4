//! What single sentences are read to mean, and that none is dropped in silence.

use super::{
    all_inputs, atcoder, atcoder_with_story, codeforces, is_tree, leetcode, leetcode_with_story,
    numbers,
};
use crate::spec::Spec;

#[track_caller]
fn assert_tells_apart(spec: &Spec, valid: &str, invalid: &str) {
    assert!(spec.unread.is_empty(), "{spec}");
    assert!(spec.check_text(valid).is_ok(), "{valid:?} fails\n{spec}");
    assert!(
        spec.check_text(invalid).is_err(),
        "{invalid:?} passes\n{spec}"
    );
}

#[test]
fn the_words_after_a_dash_can_make_the_edges_a_tree() {
    let input = r"The first line contains an integer $n$ ($2 \le n \le 300$).

Each of the next $n-1$ lines contains two integers $u$ and $v$ ($1 \le u, v \le n$) — the edges of the tree.";
    let spec = codeforces(input, "3\n1 2\n3 2\n");
    assert_tells_apart(&spec, "3\n1 3\n3 2", "3\n1 2\n2 1");
    for input in all_inputs(&spec) {
        assert!(is_tree(1, &numbers(&input)[1..]), "{input}");
    }
}

#[test]
fn one_column_of_a_trees_edges_is_not_taken_for_a_list_of_parents() {
    let constraints =
        "- $2 \\leq N \\leq 9$\n- $1 \\leq A_i < B_i \\leq N$\n- The graph is a tree.";
    let format = "N\nA_1 B_1\n\\vdots\nA_{N-1} B_{N-1}";
    let spec = atcoder_with_story("There is a tree.", format, constraints, "3\n1 2\n2 3\n");
    assert_tells_apart(&spec, "3\n2 3\n1 3", "3\n1 2\n1 2");
}

#[test]
fn a_list_of_parents_may_itself_be_named_parent() {
    let constraints = "- 1 <= parent.length <= 9\n- parent[0] == -1\n\
                       - 0 <= parent[i] <= parent.length - 1 for all i >= 1\n- parent represents a valid tree.";
    let spec = leetcode("parent: List[int]", constraints, "[-1,0,0]");
    assert_tells_apart(&spec, "[-1,2,0]", "[-1,2,1]");
}

#[test]
fn two_tables_may_give_their_columns_the_same_names() {
    let signature = "roads: List[List[int]], trips: List[List[int]]";
    let read = |rows_of_trips: &str| {
        let constraints = format!(
            "- 1 <= roads.length, trips.length <= 5\n- roads[i] = [u_i, v_i]\n- 0 <= u_i, v_i <= 9\n{rows_of_trips}"
        );
        leetcode(signature, &constraints, "[[0,9]]\n[[1,2]]")
    };
    let apart = read("- trips[j] = [u_j, v_j]\n- 1 <= u_j, v_j <= 3");
    assert_tells_apart(&apart, "[[9,9]]\n[[3,3]]", "[[9,9]]\n[[3,4]]");
    for input in all_inputs(&read("- trips[i] = [u_i, v_i]")) {
        assert!(
            numbers(&input).iter().all(|end| (0..=9).contains(end)),
            "{input}"
        );
    }
}

#[test]
fn the_examples_decide_where_the_lines_of_a_format_break() {
    let constraints = "- $1 \\leq A, B, C \\leq 9$";
    assert_tells_apart(
        &atcoder("A\nB\nC", constraints, "1 2 3\n"),
        "3 2 1",
        "3\n2\n1",
    );
    assert_tells_apart(
        &atcoder("A B C", constraints, "1\n2 3\n"),
        "3\n2 1",
        "3 2 1",
    );
}

#[test]
fn a_fraction_is_not_rounded_down() {
    let spec = atcoder(
        "N K",
        "- $1 \\leq N \\leq 9$\n- $\\frac{N}{2} \\leq K \\leq N$",
        "4 2\n",
    );
    assert_tells_apart(&spec, "3 2", "3 1");
    for input in all_inputs(&spec) {
        let values = numbers(&input);
        assert!(values[0] <= 2 * values[1], "{input}");
    }
}

#[test]
fn sentences_about_numbers() {
    for (sentence, valid, invalid) in [
        ("$N$ is a perfect square.", "1\n5", "2\n5 5"),
        ("$N$ is even.", "2\n1 2", "1\n3"),
        (r"$A_1 < A_2 < \dots < A_N$", "2\n1 2", "2\n2 2"),
        (r"$A_i \neq A_j$ if $i \neq j$.", "3\n3 1 2", "3\n3 1 3"),
        (
            r"$(A_1, \ldots, A_N)$ is a permutation of $(1, \ldots, N)$.",
            "2\n2 1",
            "2\n1 3",
        ),
        (r"$A_1 + \dots + A_N \leq 9$", "2\n4 5", "2\n5 5"),
        (r"$0 < A_i \le \max\lbrace N, 3\rbrace$", "1\n3", "1\n4"),
        (
            r"$1 = A_1 < A_2 < \dots < A_N = N + 1$",
            "3\n1 3 4",
            "3\n2 3 4",
        ),
        (
            r"$1 = A_1 < A_2 < \dots < A_N = N + 1$",
            "3\n1 3 4",
            "3\n1 2 3",
        ),
        (
            r"$A = (A_1, \ldots, A_N)$ is a permutation of $(1, \ldots, N)$.",
            "2\n2 1",
            "2\n1 1",
        ),
        (r"$N \equiv 1 \pmod 3$", "1\n4", "2\n3 1"),
        (r"$A_i \notin \{2, 3\}$", "2\n4 1", "2\n4 3"),
        (
            r"Each of $1, \ldots, N$ appears at most once in $A$.",
            "3\n1 9 9",
            "3\n2 9 2",
        ),
        ("Not all $A_i$ are equal.", "2\n4 1", "2\n4 4"),
        ("At least one of $N$ and $A_1$ is even.", "1\n4", "1\n3"),
        (
            "The number of primes in $A$ is at most $1$.",
            "2\n4 3",
            "2\n2 3",
        ),
        (
            r"It is not the case that all $A_1, \ldots, A_N$ are equal.",
            "2\n4 1",
            "2\n4 4",
        ),
        (
            "$A$ is a sequence obtained by permuting $(1, 2, 3)$.",
            "3\n2 3 1",
            "3\n2 3 4",
        ),
        ("$N$ is $2$ or less.", "2\n4 3", "3\n2 3 4"),
        ("$N$ divides $A_1$.", "2\n4 1", "2\n3 1"),
        (
            "There is at least one $i$ such that $A_i = 1$.",
            "2\n2 1",
            "2\n2 2",
        ),
        ("Exactly one $i$ satisfies $A_i = 1$.", "2\n2 1", "2\n1 1"),
    ] {
        let constraints = format!("- $1 \\leq N, A_i \\leq 9$\n- {sentence}");
        assert_tells_apart(
            &atcoder("N\nA_1 \\ldots A_N", &constraints, valid),
            valid,
            invalid,
        );
    }
}

#[test]
fn sentences_about_strings() {
    for (sentence, valid, invalid) in [
        (
            "$S$ consists of lowercase English letters and `?`.",
            "a?",
            "aB",
        ),
        ("$S$ is a permutation of `RGB`.", "BRG", "BRR"),
        (
            "$S$ consists of `x` and `o`. The second and subsequent characters of $S$ are `o`.",
            "xoo",
            "xox",
        ),
        (
            "$S$ is a string of `x` and `o` where the last two characters are `o`.",
            "xoo",
            "oxo",
        ),
        (
            "$S$ is a string of `x` and `o` where the first character is `x` and the last character is `o`.",
            "xxo",
            "oxo",
        ),
        ("S consists of A, B, and C.", "CAB", "CAD"),
        ("S is sun or rain.", "rain", "snow"),
        (
            "$S$ is a digit string and does not start with `0`.",
            "10",
            "01",
        ),
        (
            "$S$ consists of `x`s and `o`s, and contains the same number of `x`s and `o`s.",
            "xo",
            "oo",
        ),
        (
            "$S$ contains only lowercase English letters and exactly one `*`.",
            "a*",
            "**",
        ),
        ("$S$ is `sun` or `rain`.", "rain", "snow"),
        (
            "$S$ consists of digits and has no leading zeros.",
            "10",
            "01",
        ),
        (
            "$S$ consists of `x` and `o`, and contains exactly one `o`.",
            "xo",
            "oo",
        ),
        (
            "$S$ consists of `x` and `o`, and ends with `o`.",
            "xo",
            "ox",
        ),
        (
            "$S$ consists of `x` and `o`, and has an even length.",
            "xo",
            "xox",
        ),
        (
            "$S$ is a string of `x` and `o`. No two adjacent characters of $S$ are equal.",
            "xox",
            "xoo",
        ),
    ] {
        let constraints = format!("- $1 \\leq |S| \\leq 9$\n- {sentence}");
        assert_tells_apart(&atcoder("S", &constraints, valid), valid, invalid);
    }
}

#[test]
fn a_number_may_be_bounded_by_its_digits() {
    let spec = atcoder("N", "- $N$ is a three-digit positive integer.", "512\n");
    assert_tells_apart(&spec, "100", "99");
    assert_tells_apart(&spec, "999", "1000");
}

#[test]
fn a_set_of_a_lists_items_is_not_taken_for_a_span() {
    let constraints = "- $1 \\leq N, X, A_i \\leq 9$\n- $X \\in \\{A_1, \\ldots, A_N\\}$";
    let spec = atcoder("N X\nA_1 \\ldots A_N", constraints, "2 1\n1 5\n");
    assert_eq!(spec.unread.len(), 1, "{spec}");
}

#[test]
fn a_kind_of_cell_is_known_by_the_story_and_the_examples() {
    let story = "A cell is grass if $S_{i,j}$ is `.`, and a fence if it is `#`. A lucky cell is one that Ann likes.";
    let read = |sentence: &str| {
        let constraints = format!(
            "- $1 \\leq H, W \\leq 6$\n- $S_i$ is a string of length $W$ consisting of `.` and `#`.\n- {sentence}"
        );
        atcoder_with_story(
            story,
            "H W\nS_1\n\\vdots\nS_H",
            &constraints,
            "3 4\n####\n#..#\n####\n",
        )
    };
    let assert_all_grids = |sentence: &str, is_valid: fn(&[&str]) -> bool| {
        let spec = read(sentence);
        assert!(spec.unread.is_empty(), "{spec}");
        for input in all_inputs(&spec) {
            let rows: Vec<&str> = input.lines().skip(1).collect();
            assert!(is_valid(&rows), "{input}\n{spec}");
        }
    };
    assert_all_grids("There are at least two grass cells.", |rows| {
        rows.concat().matches('.').count() >= 2
    });
    assert_all_grids("There is at least one cell without a fence.", |rows| {
        rows.concat().contains('.')
    });
    assert_all_grids("Cell $(1, 1)$ and cell $(H, W)$ are not grass.", |rows| {
        rows.concat().starts_with('#') && rows.concat().ends_with('#')
    });
    assert_all_grids("All cells on the border are fences.", |rows| {
        let has_walls = rows
            .iter()
            .all(|row| row.starts_with('#') && row.ends_with('#'));
        has_walls && !rows[0].contains('.') && !rows[rows.len() - 1].contains('.')
    });
    for sentence in [
        "There is at least one lucky cell.",
        "Cell $(1, 1)$ is lucky.",
    ] {
        assert_eq!(read(sentence).unread.len(), 1, "{sentence}");
    }
}

#[test]
fn sentences_about_edges() {
    for (sentence, valid, invalid) in [
        (
            "The given graph is connected.",
            "3 2\n1 2\n3 2",
            "3 2\n1 2\n2 1",
        ),
        (
            "There are no self-loops or multiple edges.",
            "3 1\n1 2",
            "3 2\n1 2\n2 1",
        ),
        (
            r"$(u_i, v_i) \neq (u_j, v_j)$ if $i \neq j$.",
            "3 2\n1 2\n2 1",
            "3 2\n1 2\n1 2",
        ),
        (
            r"$\{u_i, v_i\} \neq \{u_j, v_j\}$ if $i \neq j$.",
            "3 2\n1 2\n2 3",
            "3 2\n1 2\n2 1",
        ),
    ] {
        let constraints =
            format!("- $1 \\leq N, M \\leq 9$\n- $1 \\leq u_i, v_i \\leq N$\n- {sentence}");
        assert_tells_apart(
            &atcoder("N M\nu_1 v_1\n\\vdots\nu_M v_M", &constraints, valid),
            valid,
            invalid,
        );
    }
}

#[test]
fn sentences_that_only_announce_the_layout_are_harmless() {
    let input = r"The first line contains $t$ ($1 \le t \le 9$) — the number of the test cases. This is followed by their description. Each test case is described as follows.

Each test case is given as a line of two integers $a$ and $b$ ($1 \le a < b \le 50$). The numbers are separated by a space.";
    assert_tells_apart(&codeforces(input, "2\n1 2\n3 9\n"), "1\n2 3", "1\n2 2");
}

#[test]
fn a_constraint_that_is_not_understood_is_left_unread() {
    for sentence in [
        "nums has exactly one dominant element",
        "1 <= m <= 10",
        "nums.length is a multiple of 2, and each item is used once",
        "nums contains only good numbers",
        "nums.length is even unless nums is a palindrome",
    ] {
        let constraints = format!("- 1 <= nums.length, nums[i] <= 9\n- {sentence}.");
        let spec = leetcode("nums: List[int]", &constraints, "[1,2]");
        assert!(
            matches!(&spec.unread[..], [only] if only.starts_with(sentence)),
            "{spec}"
        );
    }
}

#[test]
fn a_promise_in_a_description_is_left_unread() {
    for description in [
        "the sides of a convex polygon",
        "the heights, none of which is lucky",
    ] {
        let input = format!(
            "The first line contains an integer $n$ ($3 \\le n \\le 9$).\n\n\
             The second line contains $n$ integers $a_1, \\ldots, a_n$ ($1 \\le a_i \\le 9$) — {description}."
        );
        let spec = codeforces(&input, "3\n1 1 1\n");
        assert!(
            matches!(&spec.unread[..], [only] if only.contains(description)),
            "{spec}"
        );
    }
}

#[test]
fn a_guarantee_in_the_story_gives_a_rule_or_is_left_unread() {
    let with_story = |story| atcoder_with_story(story, "N", "- $1 \\le N \\le 9$", "3\n");
    assert_tells_apart(&with_story("It is guaranteed that $N$ is odd."), "5", "4");
    for story in [
        "Originally there was exactly one rectangle of cookies.",
        "It is guaranteed that the walk ends.",
    ] {
        assert_eq!(with_story(story).unread.len(), 1, "{story}");
    }
}

#[test]
fn a_structure_that_the_story_mentions_is_kept_if_the_examples_have_it() {
    let story = "You are given a permutation `nums`.";
    let read = |example| {
        leetcode_with_story(
            story,
            "nums: List[int]",
            "- `1 <= nums.length, nums[i] <= 9`",
            example,
        )
    };
    assert_tells_apart(&read("[2,1,3]"), "[1,2]", "[1,1]");
    read("[2,2]").check_text("[1,1]").unwrap();
}

#[test]
fn a_rule_that_an_example_breaks_is_left_unread() {
    let spec = leetcode("n: int", "- 5 <= n <= 9", "3");
    assert!(spec.rules.iter().all(|rule| rule.is_assumed), "{spec}");
    assert!(spec.unread[0].contains("example 1"), "{spec}");
}

#[test]
fn a_grid_is_rectangular_although_no_constraint_says_so() {
    let constraints =
        "- 1 <= grid.length <= 20\n- 1 <= grid[i].length <= 20\n- 0 <= grid[i][j] <= 1";
    for input in all_inputs(&leetcode(
        "grid: List[List[int]]",
        constraints,
        "[[0,1],[1,1]]",
    )) {
        let rows: Vec<Vec<u8>> = serde_json::from_str(&input).unwrap();
        assert!(rows.iter().all(|row| row.len() == rows[0].len()), "{input}");
    }
}
