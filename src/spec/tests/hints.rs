//! What stories and descriptions say in passing.

use super::{all_inputs, codeforces, leetcode, leetcode_with_story, numbers};
use crate::spec::Spec;

#[track_caller]
fn assert_all_inputs(spec: &Spec, is_valid: impl Fn(&[i64]) -> bool) {
    assert!(spec.unread.is_empty(), "{spec}");
    for input in all_inputs(spec) {
        assert!(is_valid(&numbers(&input)), "{input}\n{spec}");
    }
}

#[test]
fn an_adjective_in_the_story_restricts_the_values() {
    let of_pair = |story| leetcode_with_story(story, "x: int, y: int", "- 1 <= x, y <= 9", "2\n3");
    assert_all_inputs(
        &of_pair("You are given two distinct integers `x` and `y`."),
        |all| all[0] != all[1],
    );
    assert_all_inputs(&of_pair("You are given an even number `x`."), |all| {
        all[0] % 2 == 0
    });
    assert_all_inputs(
        &of_pair("You are given `x` and `y`, where `y` is odd."),
        |all| all[1] % 2 == 1,
    );

    let story = "You are given an array `nums` of even length.";
    let spec = leetcode_with_story(
        story,
        "nums: List[int]",
        "- 1 <= nums.length, nums[i] <= 9",
        "[1,2]",
    );
    assert_all_inputs(&spec, |all| all.len() % 2 == 0);
}

#[test]
fn an_adjective_in_a_description_restricts_the_values_if_the_examples_agree() {
    let read = |description: &str, example| {
        let line =
            r"The only line contains three integers $a$, $b$ and $c$ ($1 \le a, b, c \le 9$)";
        codeforces(&format!("{line} — {description}."), example)
    };
    assert_all_inputs(&read("the prime moduli", "2 3 7\n"), |all| {
        all.iter().all(|value| [2, 3, 5, 7].contains(value))
    });
    assert_all_inputs(&read("the sides of the triangle", "2 3 4\n"), |all| {
        all.iter().all(|side| 2 * side < all.iter().sum())
    });
    read("the sides of the triangle", "1 1 9\n")
        .check_text("1 2 3")
        .unwrap();
}

#[test]
fn a_property_that_no_rule_can_state_leaves_the_story_unread() {
    let constraints = "- 1 <= s.length <= 9\n- s consists of lowercase English letters.";
    let read = |story| leetcode_with_story(story, "s: str", constraints, "\"aba\"");
    assert_eq!(
        read("You are given a palindromic string `s`.").unread.len(),
        1
    );
    assert!(
        read("You are given a string `s`. Find its longest palindrome.")
            .unread
            .is_empty()
    );
}

#[test]
fn a_sorted_table_is_in_order_along_the_line_that_the_story_names() {
    let constraints = "- 1 <= grid.length <= 4\n- grid[i].length == 2\n- 0 <= grid[i][j] <= 9";
    for (words, valid, invalid) in [
        (
            "where `grid[i] = [x_i, y_i]`, sorted by `x_i`",
            "[[1,9],[2,0]]",
            "[[2,3],[1,4]]",
        ),
        (
            "where `grid[i] = [x_i, y_i]`, sorted by `y_i`",
            "[[9,1],[0,2]]",
            "[[1,3],[2,2]]",
        ),
        ("where each row is sorted", "[[5,6],[1,2]]", "[[5,1]]"),
        (
            "where each column is sorted",
            "[[5,1],[6,2]]",
            "[[1,3],[2,2]]",
        ),
    ] {
        let story = format!("You are given a 2D array `grid` {words}.");
        let spec = leetcode_with_story(
            &story,
            "grid: List[List[int]]",
            constraints,
            "[[1,4],[3,5]]",
        );
        assert!(spec.check_text(valid).is_ok(), "{valid}\n{spec}");
        assert!(spec.check_text(invalid).is_err(), "{invalid}\n{spec}");
        assert!(all_inputs(&spec).len() > 20, "{spec}");
    }
}

#[test]
fn a_list_may_be_named_values() {
    let constraints =
        "- 1 <= values.length, values[i], k <= 9\n- Sum of `values` is divisible by `k`.";
    let spec = leetcode("k: int, values: List[int]", constraints, "3\n[1,2]");
    assert_all_inputs(&spec, |all| all[1..].iter().sum::<i64>() % all[0] == 0);
}
