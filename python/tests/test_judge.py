import importlib.metadata
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from conftest import BINARY

from contestbench import Judge, JudgeError, read_release

ECHO = {"code": "print(input())", "tests": [{"input": "7", "output": "7"}]}


def test_the_wheel_grades_the_sample_as_the_command_line_does(graded, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:0")
    monkeypatch.delenv("NO_PROXY", raising=False)
    with Judge("latest") as judge:
        results = judge.grade(({"id": row["id"], "reply": row["reply"]} for row in graded), all_tests=True)
    assert [(one.verdict, one.passed, one.total) for one in results] == [
        (row["verdict"], row["passed"], row["total"]) for row in graded
    ]


def test_a_release_is_read_with_its_prompts(graded):
    problems = read_release()
    assert {problem["id"] for problem in problems} == {row["id"] for row in graded}
    assert all(problem["statement"].strip() in problem["prompt"][-1]["content"] for problem in problems)
    assert all("C++" in problem["prompt"][-1]["content"] for problem in read_release(language="cpp"))


def test_a_judge_that_cannot_grade_says_why(serve):
    with pytest.raises(JudgeError, match="v99"):
        Judge("v99")
    with pytest.raises(ValueError, match="its own release"):
        Judge("latest", url="http://127.0.0.1:0")
    url = serve("--release", "latest")
    with pytest.raises(JudgeError, match="401"):
        Judge(url=url).grade([ECHO])
    with pytest.raises(JudgeError, match="no problem none"):
        Judge(url=url, token="made-up").grade([{"id": "none", "code": ""}])


def test_a_small_service_is_waited_for_and_loses_nothing(serve):
    judge = Judge(url=serve("--queue", "4", "--jobs", "1"), token="made-up")
    submissions = [ECHO, {**ECHO, "code": "import time\ntime.sleep(0.1)"}] * 4
    with ThreadPoolExecutor(3) as threads:
        for results in threads.map(judge.grade, [submissions] * 3):
            assert [result.is_accepted for result in results] == [True, False] * 4


def test_the_service_ends_with_a_process_that_is_killed():
    program = "import contestbench, time\njudge = contestbench.Judge()\nprint(judge._url, flush=True)\ntime.sleep(600)"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as process:
        health = process.stdout.readline().strip() + "/health"
        assert requests.get(health).ok
        process.kill()
    with pytest.raises(requests.ConnectionError):
        for _ in range(6000):
            requests.get(health)
            time.sleep(0.02)


def test_a_package_with_no_wheel_uses_the_binary_on_the_path(monkeypatch):
    monkeypatch.setattr(importlib.metadata, "distributions", lambda name: [])
    monkeypatch.setenv("PATH", str(BINARY.parent))
    with Judge() as judge:
        assert judge.grade([ECHO])[0].is_accepted
    monkeypatch.setenv("PATH", "")
    with pytest.raises(JudgeError, match="put the binary on PATH"):
        Judge()
