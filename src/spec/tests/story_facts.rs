//! Restrictions that a story states as plain facts.

use super::{
    all_inputs, atcoder_with_story, is_tree, leetcode_with_story, numbers, read_statement,
};
use crate::spec::Spec;

fn codeforces_with_story(story: &str, input: &str, example: &str) -> Spec {
    read_statement(
        format!("{story}\n\n### Input\n\n{input}\n\n### Output\n\nPrint it."),
        None,
        example,
    )
}

/// The same problem in the style of each site. Its example is the list 1, 3, 5, 7.
fn cards(fact: &str) -> [Spec; 3] {
    let input = "The first line contains an integer $n$ ($1 \\le n \\le 9$).\n\nThe second line contains $n$ integers \
        $a_1, \\ldots, a_n$ ($0 \\le a_i \\le 9$) — the numbers on the cards.";
    [
        atcoder_with_story(
            &format!("There are $N$ cards, and card $i$ has the number $A_i$. {fact}"),
            "N\nA_1 \\ldots A_N",
            "- $1 \\le N \\le 9$\n- $0 \\le A_i \\le 9$",
            "4\n1 3 5 7\n",
        ),
        codeforces_with_story(
            &format!("Vasya has $n$ cards. {fact}"),
            input,
            "4\n1 3 5 7\n",
        ),
        leetcode_with_story(
            &format!("You are given an array `cards`.\n\n{fact}"),
            "cards: List[int]",
            "- `1 <= cards.length <= 9`\n- `0 <= cards[i] <= 9`",
            "[1,3,5,7]",
        ),
    ]
}

fn roads(fact: &str, example: &str) -> Spec {
    atcoder_with_story(
        &format!("There are $N$ towns. Road $i$ connects towns $U_i$ and $V_i$. {fact}"),
        "N M\nU_1 V_1\n\\vdots\nU_M V_M",
        "- $2 \\le N \\le 9$\n- $1 \\le M \\le 12$\n- $1 \\le U_i, V_i \\le N$",
        example,
    )
}

/// The numbers of each generated input, without the first `skipped`.
#[track_caller]
fn generated(spec: &Spec, skipped: usize) -> Vec<Vec<i64>> {
    assert!(spec.unread.is_empty(), "{spec}");
    let inputs = all_inputs(spec);
    assert!(inputs.len() > 5, "{spec}");
    inputs
        .iter()
        .map(|input| numbers(input).split_off(skipped))
        .collect()
}

#[track_caller]
fn assert_cards(facts: &[&str], is_valid: impl Fn(&[i64]) -> bool) {
    for fact in facts {
        for spec in cards(fact) {
            for list in generated(&spec, usize::from(!spec.is_function())) {
                assert!(is_valid(&list), "{fact}\n{list:?}\n{spec}");
            }
        }
    }
}

fn are_distinct<T: PartialEq>(items: &[T]) -> bool {
    (0..items.len()).all(|position| !items[..position].contains(&items[position]))
}

fn count(list: &[i64], value: i64) -> usize {
    list.iter().filter(|item| **item == value).count()
}

fn assumed(spec: &Spec) -> Vec<String> {
    let rules = spec.rules.iter().filter(|rule| rule.is_assumed);
    rules.map(|rule| spec.rule_text(rule)).collect()
}

#[test]
fn values_that_are_said_to_differ_are_distinct() {
    let facts = [
        "No two cards have the same number.",
        "Every card bears a different number.",
        "No number is written on more than one card.",
        "The deck is free of duplicates.",
        "For any two cards, their numbers differ.",
        "He wants to play with these cards, no two of which are alike.",
        "The following is known:\n\n- The numbers never repeat.",
        "Each number occurs exactly once.",
        "Two cards can't lie in one place.",
        "Each card has its own number, which is not used for any other card.",
    ];
    assert_cards(&facts, are_distinct);
}

#[test]
fn a_count_is_kept_to() {
    let exactly_one = [
        "Exactly one card has the number 1.",
        "Among them there is only one card with number 1.",
        "The deck contains the number 1 exactly once.",
    ];
    assert_cards(&exactly_one, |list| count(list, 1) == 1);
    assert_cards(&["Some card has the number 3."], |list| count(list, 3) >= 1);
    assert_cards(&["At most one card shows 2."], |list| count(list, 2) <= 1);
    assert_cards(
        &["There are no zeros.", "No card has the number 0."],
        |list| count(list, 0) == 0,
    );
}

#[test]
fn order_and_parity_are_kept_to() {
    let sorted = [
        "The cards lie from the smallest to the largest.",
        "The numbers never decrease.",
    ];
    assert_cards(&sorted, <[i64]>::is_sorted);
    assert_cards(
        &["Each card has a larger number than the previous one."],
        |list| list.is_sorted_by(|one, next| one < next),
    );
    assert_cards(
        &[
            "Neighbouring cards always have different numbers.",
            "They were made so that adjacent cards differ in number.",
        ],
        |list| list.windows(2).all(|pair| pair[0] != pair[1]),
    );
    assert_cards(
        &[
            "Every card has an odd number.",
            "In this deck the value of every card is odd.",
        ],
        |list| list.iter().all(|item| item % 2 == 1),
    );
    assert_cards(
        &[
            "There is an even number of cards.",
            "An even number of cards is on the table.",
        ],
        |list| list.len() % 2 == 0,
    );
    assert_cards(&["The sum of all numbers is even."], |list| {
        list.iter().sum::<i64>() % 2 == 0
    });
    assert_cards(&["The first card has the number 1."], |list| list[0] == 1);
}

#[test]
fn a_fact_that_no_rule_can_be_found_for_is_unread() {
    for fact in [
        "No two cards have the same digit sum.",
        "No two numbers add up to 9.",
        "No number divides another.",
        "Exactly one card has the largest number.",
        "At most half of the cards are red.",
        "Consecutive cards differ by at most 2.",
        "Exactly one card has the number 2.",
        "The number of red cards is even.",
        "Exactly one number occurs an odd number of times.",
        "None of the cards is worth more than he can pay.",
        "Every card is worth at least as much as its colour.",
        "The highest card lies last.",
        "The row reads the same in both directions.",
        "All cards except one are red.",
        "The last card can always be reached.",
        "The last card is never a joker.",
        "The same suit is on more than half of the cards.",
        "The cards lie on a board, exactly one in each row.",
        "All cards on the outer boundary are black.",
    ] {
        for spec in cards(fact) {
            assert_eq!(spec.unread, [fact.trim_end_matches('.')], "{spec}");
        }
    }
    for fact in [
        "No two segments overlap.",
        "The segments have no points in common.",
    ] {
        let constraints = "- $1 \\le N \\le 9$\n- $1 \\le L_i < R_i \\le 99$";
        let read = |more| {
            let constraints = format!("{constraints}{more}");
            atcoder_with_story(
                fact,
                "N\nL_1 R_1\n\\vdots\nL_N R_N",
                &constraints,
                "2\n1 2\n3 4\n",
            )
        };
        assert_eq!(read("").unread.len(), 1, "{fact}");
        assert!(read("\n- $R_i < L_{i+1}$").unread.is_empty(), "{fact}");
    }
}

#[test]
fn the_task_a_definition_or_a_rule_of_the_game_restricts_nothing() {
    for sentence in [
        "Choose some cards so that no two have the same number.",
        "He wants to take cards so that exactly one has the number 1.",
        "A hand is good if no two cards have the same number.",
        "In a good hand, all numbers are different.",
        "A hand must satisfy the following:\n\n- No two cards have the same number.",
        "Two cards may have the same number.",
        "Every second, exactly one card disappears.",
        "He cannot take the same card twice.",
        "He sorts the cards in increasing order.",
        "The score is the number of distinct numbers in his hand.",
        "There is exactly one table in the room.",
    ] {
        for spec in cards(sentence) {
            assert!(
                spec.unread.is_empty() && assumed(&spec).is_empty(),
                "{sentence}\n{spec}"
            );
        }
    }
}

#[test]
fn a_noun_picks_the_column_that_the_story_gives_it_to() {
    let rules = |fact| {
        assumed(&atcoder_with_story(
            &format!("Tower $i$ has the height $H_i$ and the colour $C_i$. {fact}"),
            "N\nH_1 C_1\n\\vdots\nH_N C_N",
            "- $1 \\le N \\le 9$\n- $1 \\le H_i \\le 99$\n- $1 \\le C_i \\le 9$",
            "2\n2 1\n4 3\n",
        ))
    };
    let [heights, colours] =
        ["H", "C"].map(|name| format!("assume distinct({name}[i] for i in 1..N)"));
    assert_eq!(
        rules("No two towers have the same height."),
        [heights.as_str()]
    );
    assert_eq!(rules("The colours are all different."), [colours.as_str()]);
    assert_eq!(rules("No two towers are equally tall."), [heights, colours]);
}

#[test]
fn a_place_is_distinct_as_a_pair() {
    let spec = atcoder_with_story(
        "Rook $i$ is at $(X_i, Y_i)$. No two rooks stand on the same square.",
        "N\nX_1 Y_1\n\\vdots\nX_N Y_N",
        "- $1 \\le N \\le 9$\n- $1 \\le X_i, Y_i \\le 3$",
        "2\n1 2\n2 3\n",
    );
    let inputs = generated(&spec, 1);
    assert!(
        inputs
            .iter()
            .all(|all| are_distinct(&all.chunks(2).collect::<Vec<_>>()))
    );
    assert!(inputs.iter().any(|all| all.len() > 6));

    let spec = atcoder_with_story(
        "No two points have the same $x$-coordinate.",
        "N\nx_1 y_1\n\\vdots\nx_N y_N",
        "- $1 \\le N \\le 9$\n- $1 \\le x_i, y_i \\le 9$",
        "2\n1 2\n2 3\n",
    );
    assert_eq!(assumed(&spec), ["assume distinct(x[i] for i in 1..N)"]);
}

#[test]
fn each_value_occurs_as_often_as_the_story_says() {
    let input = "The first line contains an integer $n$ ($1 \\le n \\le 9$).\n\nThe second line contains $2n$ integers \
        $a_1, \\ldots, a_{2n}$ ($1 \\le a_i \\le n$).";
    let spec = codeforces_with_story(
        "There are exactly two socks of each colour.",
        input,
        "2\n1 2 2 1\n",
    );
    for socks in generated(&spec, 1) {
        assert!(
            socks.iter().all(|colour| count(&socks, *colour) == 2),
            "{socks:?}"
        );
    }
}

#[test]
fn a_word_of_the_story_may_stand_for_a_character() {
    let spec = atcoder_with_story(
        "`K` is the king, and `.` is an empty cell. There is exactly one king on the board.",
        "H W\nS_1\n\\vdots\nS_H",
        "- $1 \\le H, W \\le 5$\n- $S_i$ is a string of length $W$ consisting of `K` and `.`.",
        "2 2\nK.\n..\n",
    );
    assert!(spec.unread.is_empty(), "{spec}");
    for input in all_inputs(&spec) {
        assert_eq!(input.matches('K').count(), 1, "{input}");
    }
}

#[test]
fn a_fact_may_follow_what_a_value_means() {
    let input = "The first line contains an integer $n$ ($1 \\le n \\le 9$).\n\nThe second line contains $n$ integers \
        $a_1, \\ldots, a_n$ ($1 \\le a_i \\le 9$) — the numbers on the cards, exactly one of which is $1$.";
    for list in generated(&codeforces_with_story("Solve it.", input, "2\n1 2\n"), 1) {
        assert_eq!(count(&list, 1), 1, "{list:?}");
    }
}

#[test]
fn one_road_fewer_than_cities_is_a_tree_if_every_example_is_one() {
    let input = "The first line contains an integer $n$ ($2 \\le n \\le 9$).\n\nEach of the next $n - 1$ lines contains \
        two integers $u$ and $v$ ($1 \\le u, v \\le n$).";
    let reachable =
        "There are $n$ cities and $n - 1$ roads, and any city can be reached from any other.";
    for story in [reachable, "The roads hold the kingdom together."] {
        for ends in generated(&codeforces_with_story(story, input, "3\n1 2\n3 2\n"), 1) {
            assert!(is_tree(1, &ends), "{story}\n{ends:?}");
        }
    }
    assert_eq!(
        codeforces_with_story(reachable, input, "3\n1 2\n2 1\n")
            .unread
            .len(),
        1
    );
}

#[test]
fn a_function_may_get_one_road_fewer_than_cities() {
    let spec = leetcode_with_story(
        "The hallways hold the offices together.",
        "n: int, edges: List[List[int]]",
        "- `2 <= n <= 9`\n- `edges.length == n - 1`\n- `edges[i].length == 2`\n- `0 <= edges[i][0], edges[i][1] <= n - 1`",
        "3\n[[0,1],[2,1]]",
    );
    assert!(assumed(&spec).concat().contains("tree("), "{spec}");
}

#[test]
fn the_story_describes_its_graph() {
    let edges = "(U[i], V[i]) for i in 1..M";
    let once = "distinct((min(U[i], V[i]), max(U[i], V[i])) for i in 1..M)";
    for (fact, rule) in [
        (
            "Any town can be reached from any other.",
            format!("connected(1..N; {edges})"),
        ),
        (
            "It is possible to travel between any two towns.",
            format!("connected(1..N; {edges})"),
        ),
        (
            "There is exactly one route between any two towns.",
            format!("tree(1..N; {edges})"),
        ),
        (
            "The roads form no cycles.",
            format!("forest(1..N; {edges})"),
        ),
        (
            "No road leads from a town to itself.",
            "for i in 1..M: U[i] != V[i]".to_owned(),
        ),
        (
            "There is at most one road between any two towns.",
            once.to_owned(),
        ),
    ] {
        let spec = roads(fact, "3 2\n1 2\n3 2\n");
        assert_eq!(assumed(&spec), [format!("assume {rule}")], "{fact}");
        assert!(!generated(&spec, 2).is_empty());
    }
    for sentence in [
        "He builds more roads so that any town can be reached from any other.",
        "It may be impossible to reach some towns.",
    ] {
        assert!(
            assumed(&roads(sentence, "3 2\n1 2\n3 2\n")).is_empty(),
            "{sentence}"
        );
    }
    let one_way = roads(
        "The roads are one-way. Any town can be reached from any other.",
        "2 2\n1 2\n2 1\n",
    );
    assert_eq!(one_way.unread.len(), 1, "{one_way}");
}

#[test]
fn a_unique_extreme_is_kept_to() {
    assert_cards(
        &[
            "The highest card is unique.",
            "The largest number is unique.",
            "There is a single heaviest card.",
        ],
        |list| {
            list.iter()
                .filter(|card| Some(*card) == list.iter().max())
                .count()
                == 1
        },
    );
}

#[test]
fn a_number_of_things_is_each_value_or_their_sum_and_not_the_length() {
    assert_cards(&["The number of dots on each card is odd."], |list| {
        list.iter().all(|item| item % 2 == 1)
    });
    assert_cards(&["The total number of dots is divisible by 4."], |list| {
        list.iter().sum::<i64>() % 4 == 0
    });
    assert_cards(&["The numbers total 16."], |list| {
        list.iter().sum::<i64>() == 16
    });
}

#[test]
fn a_fact_that_follows_the_scene_is_no_condition_of_the_task() {
    for spec in cards("Vasya likes them. No number divides another.") {
        assert_eq!(spec.unread, ["No number divides another"], "{spec}");
    }
    for spec in cards("Vasya wants some of them. No number divides another.") {
        assert!(spec.unread.is_empty(), "{spec}");
    }
}

#[test]
fn a_mark_that_each_example_has_once_stays_single() {
    let map = |example| {
        atcoder_with_story(
            "The robot stands at `S`, and walks to `G`.",
            "H W\nA_1\n\\vdots\nA_H",
            "- $1 \\le H, W \\le 5$\n- $A_i$ is a string of length $W$ consisting of `S`, `G` and `.`.",
            example,
        )
    };
    let inputs = all_inputs(&map("2 2\nS.\nGG\n"));
    assert!(inputs.iter().all(|input| input.matches('S').count() == 1));
    assert!(inputs.iter().any(|input| input.matches('G').count() > 1));
    assert!(assumed(&map("1 2\nSG\n")).is_empty());
}

#[test]
fn what_stands_beside_a_name_is_read_unless_it_is_the_goal() {
    let input = "The first line contains an integer $n$ ($1 \\le n \\le 9$).\n\nThe second line contains $n$ integers \
        $x_1, \\ldots, x_n$ ($1 \\le x_i \\le 99$).";
    let read = |story| codeforces_with_story(story, input, "3\n1 3 7\n");
    let rising = read("A frog wants to cross on stones at $x_1 < x_2 < \\dots < x_n$.");
    for list in generated(&rising, 1) {
        assert!(list.is_sorted_by(|one, next| one < next), "{list:?}");
    }
    let odd = read("He saws $n$ planks with odd lengths $x_1, \\ldots, x_n$.");
    for list in generated(&odd, 1) {
        assert!(list.iter().all(|length| length % 2 == 1), "{list:?}");
    }
    assert_eq!(read("Anna received a palindrome $x$.").unread.len(), 1);
    for goal in [
        "He moves the stones so that $x_1 < x_2 < \\dots < x_n$.",
        "He wants to make $x_1 \\le x_2 \\le \\dots \\le x_n$.",
        "Find the sum of the odd numbers $x_i$.",
    ] {
        assert!(assumed(&read(goal)).is_empty(), "{goal}");
    }
}

#[test]
fn brackets_that_are_said_to_be_balanced_are() {
    let spec = atcoder_with_story(
        "He erased all letters. What remained is a regular bracket sequence.",
        "S",
        "- $S$ is a string of length between $1$ and $20$ consisting of `(` and `)`.",
        "(())\n",
    );
    assert_eq!(assumed(&spec), ["assume brackets(S[i] for i in 1..len(S))"]);
}

#[test]
fn a_fact_about_a_graph_is_not_taken_for_one_about_a_column() {
    let example = "3 2\n1 2\n2 3\n";
    for fact in [
        "No road starts and ends in the same town.",
        "A road always goes from one town to some other town.",
        "Each trip was between two different towns.",
    ] {
        let expected = ["assume for i in 1..M: U[i] != V[i]"];
        assert_eq!(assumed(&roads(fact, example)), expected, "{fact}");
    }
    for fact in [
        "No town has more than three roads.",
        "Every town lies on at least one road.",
    ] {
        assert_eq!(roads(fact, example).unread.len(), 1, "{fact}");
    }
    let one_way = "The roads are one-way. No town leads to itself, either directly or through a chain of towns.";
    assert!(assumed(&roads(one_way, example)).concat().contains("dag("));
}
