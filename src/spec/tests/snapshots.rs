//! The printed specifications of whole statements. `INSTA_UPDATE=always cargo test snapshots` rewrites them.

use insta::assert_snapshot;

use super::{atcoder, atcoder_with_story, codeforces, leetcode, leetcode_with_story};

#[test]
fn atcoder_grid_with_queries() {
    let format = "H W Q\nS_1\n\\vdots\nS_H\n\\mathrm{query}_1\n\\vdots\n\\mathrm{query}_Q\n```\n\n\
                  Each query has one of these forms:\n\n```\n1 x\n2 l r";
    let constraints = r"- $1 \le H, W, Q \le 30$
- $S_i$ is a string of length $W$ consisting of `.`, `#` and `G`.
- There is exactly one pair $(i, j)$ such that $S_{i,j} =$ `G`.
- For queries of the first type, $1 \le x \le H$.
- For queries of the second type, $1 \le l \le r \le W$.";
    assert_snapshot!(atcoder(format, constraints, "1 2 2\nG#\n1 1\n2 1 2\n"));
}

#[test]
fn atcoder_graph_with_reals() {
    let story = "You are given a simple connected undirected graph with $N$ towns.";
    let format = "N M P\nu_1 v_1 w_1\n\\vdots\nu_M v_M w_M";
    let constraints = r"- $2 \leq N \leq 2 \times 10^5$
- $N - 1 \leq M \leq \min\left(\frac{N(N-1)}{2}, 2 \times 10^5\right)$
- $1 \leq u_i < v_i \leq N$
- $|w_i| \leq 10^9$
- $0 < P < 1$
- $P$ is given to the third decimal place.";
    assert_snapshot!(atcoder_with_story(
        story,
        format,
        constraints,
        "3 2 0.125\n1 2 -5\n2 3 7\n"
    ));
}

#[test]
fn atcoder_cases_with_rows_of_their_own_length() {
    let format = "T\n\\text{case}_1\n\\vdots\n\\text{case}_T\n```\n\nEach test case is given in the following format:\n\n```\n\
                  N\nK_1 A_{1,1} \\ldots A_{1,K_1}\n\\vdots\nK_N A_{N,1} \\ldots A_{N,K_N}";
    let constraints = r"- $1 \leq T \leq 100$
- $1 \leq N, K_i \leq 50$
- $1 \leq A_{i,1} < A_{i,2} < \dots < A_{i,K_i} \leq 999$
- The sum of $N$ over all test cases is at most $500$.
- All input values are integers.";
    assert_snapshot!(atcoder(format, constraints, "1\n2\n1 4\n2 3 8\n"));
}

#[test]
fn codeforces_rooted_tree_with_a_binary_string() {
    let input = r"Each test contains multiple test cases. The first line contains the number of test cases $t$ ($1 \le t \le 10^4$). The description of the test cases follows.

The first line of each test case contains one integer $n$ ($2 \le n \le 10^5$) — the number of lamps.

The second line contains $n-1$ integers $p_2, p_3, \ldots, p_n$ ($1 \le p_i < i$) — the parent of each lamp.

The third line contains a binary string $s$ of length $n$.

The fourth line contains $n$ distinct integers $a_1, a_2, \ldots, a_n$ ($1 \le a_i \le n$).

It is guaranteed that the sum of $n$ over all test cases does not exceed $10^5$.";
    assert_snapshot!(codeforces(input, "1\n3\n1 1\n010\n2 3 1\n"));
}

#[test]
fn codeforces_queries_and_an_unread_promise() {
    let input = r"The first line contains two integers $n$ and $q$ ($1 \le n, q \le 500$).

The second line contains a regular bracket sequence $s$ of length $2n$.

Each of the next $q$ lines describes a query:

- $1$ $x$ ($1 \le x \le n$) — paint a bracket.
- $2$ $l$ $r$ ($1 \le l \le r \le n$) — count the painted ones.

It is guaranteed that no bracket is painted twice.";
    assert_snapshot!(codeforces(input, "2 2\n(())\n1 2\n2 1 2\n"));
}

#[test]
fn leetcode_names_and_columns() {
    let constraints = "- `1 <= n == s.length <= 50`
- `s` consists of lowercase English letters.
- `1 <= queries.length <= 50`
- `queries[i] = [l_i, r_i]`
- `0 <= l_i <= r_i < n`
- All `queries[i]` are unique.";
    assert_snapshot!(leetcode(
        "s: str, queries: List[List[int]]",
        constraints,
        "\"ab\"\n[[0,1]]"
    ));
}

#[test]
fn leetcode_nodes_and_booleans() {
    let story = "You are given the `root` of a binary tree, the `head` of a linked list, and an array `lit` of length `k`.";
    let signature = "root: Optional[TreeNode], head: Optional[ListNode], lit: List[bool], k: int";
    let constraints = "- The number of nodes in the tree is in the range `[1, 100]`.
- The number of nodes in `head` is in the range `[1, 20]`.
- `-5 <= root.val <= 5`
- `0 <= head.val <= 9`
- `1 <= k <= 8`";
    assert_snapshot!(leetcode_with_story(
        story,
        signature,
        constraints,
        "[1,null,2]\n[3,4]\n[true,false]\n2"
    ));
}
