"""Other people's packages as clients: SandboxFusion's, verl's and Inspect."""

import importlib.util
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import inspect_ai
import pytest
import sandbox_fusion
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from contestbench import read_release

DOUBLE = {"inputs": [str(n) for n in range(4)], "outputs": [f"{2 * n}\n" for n in range(4)]}


def with_token(url):
    return url.replace("://", "://:made-up@")


@pytest.fixture
def verl_scorer():
    """verl's own reward function. The rest of verl needs PyTorch, so this part is imported alone."""
    folder = Path(importlib.util.find_spec("verl").origin).parent / "utils/reward_score/sandbox_fusion"
    spec = importlib.util.spec_from_file_location("verl_scorer", folder / "__init__.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_the_sandbox_fusion_package_runs_each_language(serve):
    url = with_token(serve())

    def run(language, code):
        request = sandbox_fusion.RunCodeRequest(code=code, language=language, stdin="7\n", run_timeout=1)
        return sandbox_fusion.run_code(request, endpoint=url, max_attempts=1)

    programs = {
        "python": "print(input())",
        "cpp": '#include <cstdio>\nint main() { printf("%c\\n", getchar()); }',
        "java": "class A { public static void main(String[] a) throws Exception {System.in.transferTo(System.out); } }",
        "rust": "fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }",
        "go": 'package main\nimport ("io"; "os")\nfunc main() { io.Copy(os.Stdout, os.Stdin) }',
        "nodejs": "process.stdin.pipe(process.stdout)",
    }
    for language, code in programs.items():
        response = run(language, code)
        assert (response.status, response.run_result.stdout) == ("Success", "7\n"), response
    assert run("python", "while True: pass").run_result.status == "TimeLimitExceeded"
    assert run("cpp", "nothing").compile_result.return_code == 1


def test_verls_reward_function_gets_each_outcome(serve, verl_scorer):
    url = with_token(serve()) + "/run_code"

    def score(code, tests=DOUBLE):
        value, details = verl_scorer.compute_score(url, None, 1024, f"```python\n{code}\n```", tests, timeout=1)
        return value, details[-1]["status"]

    assert score("print(2 * int(input()))") == (1, "success")
    assert score("print(2)") == (0.25, "wrong_answer")
    assert score("1 / 0") == (0, "runtime_error")
    assert score("while True: pass") == (0, "timeout")
    assert score("class Solution:\n  def f(self, a): return 2 * a", {**DOUBLE, "fn_name": "f"}) == (1, "success")


def test_verl_tries_again_when_the_service_is_full(serve, verl_scorer, caplog):
    url = with_token(serve("--queue", "1")) + "/run_code"
    reply = "```python\nimport time\ntime.sleep(0.5)\nprint(input())\n```"

    def score(_):
        return verl_scorer.compute_score(url, None, 1024, reply, {"inputs": ["7"], "outputs": ["7"]})[0]

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(score, range(2))) == [1, 1]
    assert "504" in caplog.text


def test_the_inspect_task_scores_a_mock_model(graded, tmp_path):
    problems = read_release()
    # One problem is answered wrongly, and the others rightly if the sample has a right answer.
    replies = {row["id"]: row["reply"] for row in graded if row["verdict"] == "accepted"}
    replies.popitem()

    def answer(messages, *_):
        [problem] = [problem for problem in problems if problem["prompt"][-1]["content"] == messages[-1].text]
        output = ModelOutput.from_content("mockllm", replies.get(problem["id"], "I do not know."))
        # Without this, the mock model would download a tokenizer to count with.
        output.usage = ModelUsage()
        return output

    def evaluate(**arguments):
        model = get_model("mockllm/model", custom_outputs=answer)
        [log] = inspect_ai.eval(
            "contestbench/generation", model=model, task_args=arguments, log_dir=str(tmp_path), display="none"
        )
        assert log.status == "success", log.error
        return log

    log = evaluate()
    assert 0 < log.results.scores[0].metrics["accuracy"].value == pytest.approx(len(replies) / len(problems))
    last_day = max(problem["date"] for problem in problems)
    taken = {sample.id for sample in evaluate(since=last_day).samples}
    assert taken == {problem["id"] for problem in problems if problem["date"] == last_day}
