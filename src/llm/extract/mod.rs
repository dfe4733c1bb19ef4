//! Finds the answer in a model's reply: a program, a program's output, or a value. Each is empty if there is none.
//!
//! [`program`] takes a whole reply. [`output`] and [`value`] take what [`without_reasoning`] has left of one. All go by
//! the text alone, so a reply has the same answer in any run, in a file and in the service.

mod blocks;
mod broken_fences;
mod drafts;
mod program;
mod quoted_fences;
mod reasoning;
mod tags;
mod value;

pub use program::program;
pub use reasoning::without_reasoning;
pub use value::{output, value};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;

    #[test]
    fn the_program_is_found_past_reasoning_output_and_usage() {
        let right = "print(input())";
        for reply in [
            "<think>```python\nprint(input(), 1)\n```</think>```python\nprint(input())\n```",
            "```python\nprint(input(), 1)\n```\n</think>\n```py\nprint(input())\n```\n<think>\n```python\ninput()\n```",
            "```python\nprint(input(), 1)\n```\nBetter:\n```Python3\nprint(input())\n```\nIt prints:\n```\n5\n```\n```python\nprint(5)\n```",
            "1. So:\r\n   ```\r\n   print(input())\r\n   ```\r\n```cpp\n#include <cstdio>\n```",
            "```python\nprint(input())\n```\nThe key line is:\n```python\nn = int(input())\n```",
            "Here: ```python\nprint(input())```",
            "```python\nprint(input())",
            "print(input())",
            "~~~python\nprint(input())\n~~~",
            "I use no <think> tags here.\n```python\nprint(input())\n```",
            "```python\nprint(input(), 1)\n```\nThat failed my stress test. The corrected one:\n```python\nprint(input())\n```",
            "```python\nprint(input())\n```\nHere is a brute-force check:\n```python\nprint(int(input()))\n```",
            "> ```python\n> print(input())\n> ```",
            "```python\nprint(input())\n```\nTry:\n```python\nimport io, sys\nsys.stdin = io.StringIO('1')\nprint(1)\n```",
            "```python\nprint(input())\n```\nA brute force, for verification:\n```python\nprint(int(input()))\n```",
            "```python\nprint(input())\n    ```\nIt prints:\n```\n5\n```",
        ] {
            assert_eq!(program(reply, Language::DEFAULT, None), right, "{reply}");
        }
        for reply in [
            "<think>\n```python\nprint(input())\n```",
            "analysis\nWe need\n```python\nprint(input())\n```\nBut wait",
            "I cannot read the input.",
            "```text\n5\n```",
        ] {
            assert_eq!(program(reply, Language::DEFAULT, None), "", "{reply}");
        }
    }

    #[test]
    fn a_snippet_that_runs_the_program_does_not_replace_it() {
        let right = "print(input())";
        let runner =
            "import subprocess\nprint(subprocess.run(['python', 'a.py'], input='1').stdout)";
        let shell = "import os\nprint(os.popen('python a.py < input.txt').read())";
        for (lead_in, snippet) in [
            ("Here is a quick test:", runner),
            ("Run this next to it:", runner),
            ("Then:", shell),
            ("Here's a small test:", "print(input() == '1')"),
            ("**Sanity check:**", "print(input() == '1')"),
            ("**Test code:**", "print(input() == '1')"),
            (
                "I checked it against this naive version:",
                "print(input()[::-1])",
            ),
            ("A common mistake is to write:", "print(input()[::-1])"),
        ] {
            let reply = format!("```python\n{right}\n```\n{lead_in}\n```python\n{snippet}\n```");
            assert_eq!(program(&reply, Language::DEFAULT, None), right, "{reply}");
        }
        for lead_in in [
            "A simple check of the parity is enough:",
            "Here is the complete solution; you can test it on the samples:",
            "This version passes my stress test:",
        ] {
            let reply =
                format!("```python\nprint(input(), 1)\n```\n{lead_in}\n```python\n{right}\n```");
            assert_eq!(program(&reply, Language::DEFAULT, None), right, "{reply}");
        }
    }

    #[test]
    fn a_fence_inside_a_string_or_a_comment_does_not_end_the_block() {
        for (language, code) in [
            (
                "python",
                "\"\"\"\nInput:\n```\n1\n```\n\"\"\"\nprint(input())",
            ),
            (
                "python",
                "def f():\n    '''It's\n```text\n1\n```\n'''\nprint(input())",
            ),
            (
                "python",
                "# a \"\"\" here is none\nn = input()\ns = \"\"\"\n```\n\"\"\"\nprint(n)",
            ),
            (
                "cpp",
                "#include <iostream>\n/*\n```\n1\n```\n*/\nint main() { int n; std::cin >> n; std::cout << n; }",
            ),
        ] {
            for before in ["", "Say ```x```, or```\nx\n```\n"] {
                let reply = format!("{before}```{language}\n{code}\n```\nIt prints:\n```\n1\n```");
                let language = Language::named(language).unwrap();
                assert_eq!(program(&reply, language, None), code, "{reply}");
            }
        }
        let right = "\"\"\"Echoes.\"\"\"\nprint(input())";
        let reply = format!("```python\n\"\"\"Never closed\n```\nMended:\n```python\n{right}\n```");
        assert_eq!(program(&reply, Language::DEFAULT, None), right);
    }

    #[test]
    fn a_program_may_stand_between_tags() {
        let right = "if 1:\n  print(input())";
        for reply in [
            format!("[PYTHON]\n{right}\n[/PYTHON]"),
            format!("{right}\n[/PYTHON]\nIt echoes."),
            format!("[PYTHON]\n{right}"),
            format!(
                "I use <code> tags.\n<code>\n{right}\n</code>\nSo <code>print(input(), 1)</code> is wrong."
            ),
            format!("Here: <code>{right}</code>"),
            format!("```python\n{right}\n```\n<code>print(input(), 1)</code> would be wrong."),
            format!("<pre><code class=\"language-python\">{right}\n</code></pre>"),
            format!("```python\nprint(input(), 1)\n```\n<solution>\n{right}\n</solution>"),
            format!("<solution>\n<code>\n{right}\n</code>\n</solution>"),
            format!("<solution>\nWe echo.\n```python\n{right}\n```\n</solution>"),
            "<solution>\n  if 1:\n    print(input())\n</solution>".to_owned(),
        ] {
            assert_eq!(program(&reply, Language::DEFAULT, None), right, "{reply}");
        }
        let quoting = "print('<code>' + input() + '</code>')";
        for reply in [
            format!("[PYTHON]\n{quoting}\n[/PYTHON]"),
            format!("```python\n{quoting}\n```"),
            quoting.to_owned(),
        ] {
            assert_eq!(program(&reply, Language::DEFAULT, None), quoting, "{reply}");
        }
        assert_eq!(
            program("Use <code>print(x)</code>.", Language::DEFAULT, None),
            ""
        );
    }

    #[test]
    fn a_draft_in_unmarked_reasoning_that_breaks_off_is_no_answer() {
        let block = "```python\nprint(input())\n```";
        for reply in [
            format!("Let me try.\n{block}\nBut wait, what if the"),
            format!("{block}\nBut wait, what about overflow? The sum is f(a)"),
            format!("{block}\nHold on. We need n ≤"),
            format!("{block}\nHmm, that is slow. So:\n```python\nfor i in"),
            format!("Wait, no.\nHmm. Alternatively, sort.\n{block}\nOn the second sample we get"),
        ] {
            assert_eq!(program(&reply, Language::DEFAULT, None), "", "{reply}");
        }
        for reply in [
            format!("{block}\nIt reads a line and then"),
            format!("{block}\nLet me verify with the examples, where 1 gives 1"),
            format!("{block}\nWait, let me check:\n- 1 gives 1\n- 5 gives 5"),
            format!("{block}\nWait, is it right? Yes.\n\n**Time complexity:** O(1)"),
            format!("{block}\nWait, is it right? **Yes, it is.**"),
            format!("{block}\nWait, is it right? It prints 1 ✅"),
            format!("{block}\nWait, it prints:\n```\n1\n```"),
            format!("{block}\nWait, is that all? Yes, it is."),
            format!("Wait, no.\nHmm. Alternatively, sort.\n{block}"),
            format!("Hmm.</think>{block}\nWait, one remark on the"),
        ] {
            assert_eq!(
                program(&reply, Language::DEFAULT, None),
                "print(input())",
                "{reply}"
            );
        }
    }

    #[test]
    fn a_quoted_method_does_not_replace_its_class() {
        let class = "class Solution:\n  def f(self): return 1";
        let reply = format!("```python\n{class}\n```\nNote:\n```python\ndef f(self): ...\n```");
        assert_eq!(program(&reply, Language::DEFAULT, Some("f")), class);
    }

    #[test]
    fn a_program_is_taken_exactly_as_it_was_written() {
        let docstring = "\"\"\"\n```\nusage\n```\n\"\"\"\nprint(input())";
        let indented_docstring =
            "def f():\n    \"\"\"\n    ```\n    f()\n    ```\n    \"\"\"\nprint(input())";
        let narrow = "if 1:\n  print(input())";
        let fast_input =
            "import io, sys\nsys.stdin = io.StringIO(sys.stdin.read())\nprint(input())";
        for (reply, expected) in [
            (format!("````python\n{docstring}\n````"), docstring),
            (
                format!("```python\n{indented_docstring}\n```"),
                indented_docstring,
            ),
            (format!("  ```python\n{narrow}\n```"), narrow),
            (
                format!("```python\n{narrow}\n```\n```python\n{fast_input}\n```"),
                fast_input,
            ),
        ] {
            assert_eq!(program(&reply, Language::DEFAULT, None), expected);
        }
    }

    #[test]
    fn a_function_with_a_longer_name_does_not_replace_the_one_asked_for() {
        for (language, class) in [
            ("python", "class Solution:\n  def minCost(self): return 1"),
            (
                "cpp",
                "class Solution {\npublic:\n  int minCost(int n = f()) const { return 1; }\n};",
            ),
        ] {
            for other in ["minCostBrute", "slow_minCost"] {
                let later = class.replace("minCost", other);
                let reply = format!("```{language}\n{class}\n```\n```{language}\n{later}\n```");
                let language = Language::named(language).unwrap();
                assert_eq!(program(&reply, language, Some("minCost")), class);
            }
        }
    }

    #[test]
    fn a_cpp_class_is_found_past_its_usage_and_without_a_label() {
        let class = "class Solution {\npublic:\n  int f() { return 1; }\n};";
        for reply in [
            format!(
                "```cpp\n{class}\n```\nUse it so:\n```cpp\nint main() {{ Solution().f(); }}\n```"
            ),
            format!("```\n{class}\n```"),
            class.to_owned(),
        ] {
            assert_eq!(
                program(&reply, Language::named("cpp").unwrap(), Some("f")),
                class
            );
        }
    }

    #[test]
    fn the_value_is_the_whole_right_side() {
        for (reply, expected) in [
            (
                "assert f(s = 'a == b') == ??\n[ANSWER]\nassert f(s = 'a == b') == [1,\n 2]  # two\n[/ANSWER]",
                "[1,\n 2]",
            ),
            ("So `assert f(1) == '#`'` holds.", "'#`'"),
            ("```python\nassert f(1) == 0 or True\n```", "0 or True"),
            ("assert f(1, 2) == (1, 2), 'a pair'", "(1, 2)"),
            ("It counts them.\n3", "3"),
        ] {
            assert_eq!(value(reply), expected);
        }
    }
}
