use crate::language::Function;
use crate::problem::{Case, Content, Flag};
use crate::statement::read_prose;

/// `case` is a story, then any section on the output after " | ", and then any example's output after " => ", with a
/// slash between its lines.
fn is_flagged(case: &str, is_function: bool) -> bool {
    let (statement, output) = case.split_once(" => ").unwrap_or((case, "1 2 3"));
    let mut content = Content {
        statement: statement.replace(" | ", "\n\n### Output\n\n"),
        examples: vec![Case {
            input: "1\n".to_owned(),
            output: output.replace('/', "\n"),
        }],
        function: is_function.then(|| Function {
            returns: "integer[]".to_owned().into(),
            ..Function::default()
        }),
        ..Content::default()
    };
    read_prose(&mut content);
    content.flags.contains(&Flag::SeveralAnswers)
}

#[test]
fn an_object_of_the_solvers_choice_is_one_of_several_answers() {
    for case in [
        "Determine if it can be done. If it can, show one such way. | Print Yes and the moves. => Yes/A/B",
        "Determine whether such a grid exists, and if so, construct it. | Print the grid. => Yes/ab/ba",
        "Output $n$ distinct numbers such that their sum is a square.",
        "You are given n. | For each test case, output $n$ distinct positive integers such that no two sum to a prime.",
        "Find two positive integers $a$ and $b$ such that $a + b = n$. | Print a and b.",
        "Find three integers whose product is n. | Print them.",
        "Find an integer $x$ such that $x$ and $n$ are coprime. | Print x. => 5",
        "Arrange the cards in a row so that no two neighbours are equal. | Print the row.",
        "Help Vasya color the edges so that no two touch. | Print n colors.",
        "Your task is to fill the grid in such a way that all rows differ. | Print the grid.",
        "Is there a good permutation? | If there is one, print it. Otherwise print -1.",
        "Is there a good permutation? | If such a permutation exists, print it; otherwise print -1.",
        "Sort the array in at most n swaps. You don't need to minimize their number. | Print k and the swaps.",
        "Find a permutation that maximizes the score. | Print the permutation.",
        "Find a permutation with the maximum score. | Print the permutation.",
        "Find a permutation that has, among all permutations, the minimum cost. | Print it.",
        "Each element of the array is unique. Determine a unique label for each. Construct a tree on them.",
        "Give an example of such an array. | Print n numbers.",
        "Close some lines. | Your output is considered correct if the network stays connected.",
        "Alice moves first. | Print a winning move.",
        "Refute his claim. | Print a counterexample.",
        "Build a tree with exactly k leaves. | Print its edges.",
        "Find a shortest path from 1 to n. | Print its vertices.",
        "Find a way to pay exactly n. | Print the coins.",
        "Restore a sequence consistent with the notes. | Print it.",
        "Decide whether a tour exists, and if it does, find one. | Print the tour.",
        "Decide whether a tour exists and present one if it does. | Print the tour.",
        "Note that the answer may not be unique. | Print the array.",
        "Make the array sorted. | Print the number of operations, then print the operations. => 1/1 2",
        "Choose items of the greatest worth. | Print the worth. In the second line print the indices of the chosen items. => 5/1 2",
        "Split the numbers into two groups so that the sums are equal. | Print the first group.",
        "Print a string satisfying the following conditions.\n- It has length N.\n- No two adjacent letters are equal. => abab",
        "Find a permutation such that $p_i \\ne i$ for all i. | Print it.",
        "Find a permutation such that the i-th element is not i. | Print it.",
        "You need to make an array of n numbers with sum s. | Print n integers.",
        "Construct the required matrix. | Print n rows.",
        "Output a sequence of moves that takes the robot home. => LLR",
        "Find a subset whose sum is k. | Print a string. The i-th character is 1 if item i is taken, and 0 otherwise. => 0101",
        "Choose $k$ of the numbers so that their sum is even. | Print the k numbers.",
        "Print a divisor of n other than 1 and n. => 3",
        "Determine whether it is possible, and if so, demonstrate one way of doing so. | Print it.",
        "Construct an array $a$ such that $b_i = a_i + a_{i+1}$. | Print it.",
        "Find a sequence $a$ such that $a_i = a_{i+1} + a_{i+2}$. | Print it.",
    ] {
        assert!(is_flagged(case, false), "{case}");
    }
}

#[test]
fn an_object_that_is_spelled_out_or_singled_out_is_the_only_answer() {
    for case in [
        "Print a string satisfying the following: the $i$-th character is `o` if $i$ is even, and `x` otherwise. => xo",
        "Print a string satisfying the following conditions.\n- Its length is N.\n- The $i$-th character is `o` if $A_i$ is even, and `x` otherwise. => xo",
        "Find a string satisfying the conditions. It can be shown that exactly one string satisfies them. => xo",
        "Find a string satisfying the conditions. Under the constraints, it is uniquely determined. => xo",
        "Find a string satisfying the conditions below. There is only one. => xo",
        "Find a string $T$ satisfying the following:\n- $T$ is the reverse of $S$. => xo",
        "Print a string satisfying the following: it is S with every `a` replaced by `b`. => xo",
        "Print a string satisfying the following conditions.\n- Its length is N.\n- Every character is `o`. => oo",
        "Print a sequence $B$ such that $B_i = A_i + A_{i+1}$.",
        "Print a string of length N whose i-th character is the last letter of $S_i$. => xo",
        "Output $n$ integers such that the $i$-th integer is the number of friends of $i$.",
        "Output $n$ integers, the $i$-th of which is the least x such that f(x) > i.",
        "Output n integers — the smallest values that satisfy the condition.",
        "Print two integers: the least and the greatest x such that f(x) = 0.",
        "Find the shortest string. If it exists, print it. If there are several, print the lexicographically smallest. => ab",
        "Find the first letter that repeats. If there is such a letter, print it. => a",
        "Rearrange the digits so that the number is as large as possible. | Print the number. => 321",
        "Rearrange the array so that it is sorted in ascending order. | Print it.",
        "Print a single line containing the sum. => 3",
        "Print one line. => ab",
    ] {
        assert!(!is_flagged(case, false), "{case}");
    }
}

#[test]
fn a_function_may_return_a_choice_or_follow_a_procedure() {
    for case in [
        "Return an array of `n` distinct integers that add up to 0.",
        "Return a valid order of the courses.",
        "Return one such array.",
        "Return a permutation of `nums` such that no element is the average of its neighbors.",
        "Construct an array of length `n` in which no two neighbors are equal, and return it.",
    ] {
        assert!(is_flagged(case, true), "{case}");
    }
    for case in [
        "Return the sums. For example, one way to write 5 is 2 + 3.",
        "Construct an array `ans` where `ans[i] = nums[i] + 1`. Return `ans`.",
        "Return an array `answer` such that `answer[i]` is the product of the others.",
    ] {
        assert!(!is_flagged(case, true), "{case}");
    }
}

#[test]
fn a_way_to_reach_a_goal_is_one_of_several_answers() {
    for case in [
        "The boss wants no boring pairs. | Print who works with whom. => 1 3/2 4",
        "Neighbours must get different seeds. | Print the garden. => ab/ba",
        "The sums of the rows are known. | Print the table, or -1. => 1 2/3 4",
        "Pack the books. | If they do not fit, print \"NO\". Otherwise print YES and their boxes. => YES/1 1 2",
        "Represent n as a sum of three primes. | Print them.",
        "Turn s into t in at most 2n operations. | Print k and then k lines. => 1/2 3",
        "The king wants to give each road to a company. | Print a string of digits 1 and 2. => 121",
        "Help him to place n queens. | Print their columns.",
    ] {
        assert!(is_flagged(case, false), "{case}");
    }
    for case in [
        "The boss wants to know who works with whom. | Print the pairs. => 1 3/2 4",
        "He must feed the cats. | Print Hungry or Fed. => Fed",
        "He wants to pay with few coins. | Print how many he takes, or -1. => 12",
        "He has to cross the river. Find the earliest hour and its cost. | Print both. => 3 4",
        "Each visitor must take a seat. For each visitor, tell the seat. | Print n integers.",
        "He wants a long group. | Print its ends. If there are several, choose the one closest to the start. => 1 2",
        "A rumour spreads. Determine when each person hears it. | Print the day, or -1, for all n people.",
        "He has to shuffle the deck k times. | Print the resulting deck.",
        "He wants the k cheapest dishes. | Print their indices in increasing order.",
        "He must fill the gaps, and takes the word that is first in the dictionary. | Print the word, or -1. => ab",
    ] {
        assert!(!is_flagged(case, false), "{case}");
    }
}

#[test]
fn the_section_on_the_output_may_leave_the_choice_in_its_own_words() {
    for output in [
        "Every correct answer is accepted.",
        "In case of multiple solutions, output whichever you like.",
        "If more than one line suits, it does not matter which you name.",
        "If the solution is ambiguous, the choice is up to you.",
        "The answer is not required to be optimal.",
        "The sample shows just one of the possible answers.",
        "Your output doesn't have to coincide with the sample.",
        "Your output will be judged correct if it satisfies the conditions.",
        "The route need not be the shortest.",
        "If the line cannot be determined uniquely, give one of the possibilities.",
        "If there are many best lines, you are free to pick among them.",
        "If two lines are equally good, either is accepted.",
        "Your answer may differ from the sample.",
        "Print the line that is closed in some optimal plan.",
    ] {
        assert!(
            is_flagged(&format!("Close a line. | {output} => 2"), false),
            "{output}"
        );
    }
    for case in [
        "If there are several doors, he opens any. | Print the day. => 2",
        "Close a line. | If several lines suit, print just one, the smallest. => 2",
        "Close a line. | Any output with an error of at most 1e-6 is accepted. => 2.5",
        "Close a line. | Your output is considered correct if its absolute error is at most 1e-6. Your answer is accepted if |a - b| < 1e-6. => 2.5",
        "Close a line. | Both `Yes` and `YES` are accepted. => Yes",
        "Close a line. | If several lines suit, print only one: the newest among them. => 2",
    ] {
        assert!(!is_flagged(case, false), "{case}");
    }
    assert!(is_flagged(
        "Return a free spot. If spots tie, each of them is a valid answer.",
        true
    ));
    assert!(!is_flagged(
        "Return the least multiple of k. A multiple of k is any number that k divides.",
        true
    ));
}
