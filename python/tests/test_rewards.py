import json
import shutil
import subprocess

import numpy as np
import pyarrow.parquet as pq
import pytest
from conftest import BINARY

from contestbench import Judge, JudgeError, compute_score, reward

HALF_RIGHT = "```python\nprint(input() and 2)\n```"
TESTS = [{"input": "1", "output": "2"}, {"input": "2", "output": "4"}]


def test_trl_gets_a_reward_for_each_completion(graded, monkeypatch):
    monkeypatch.setenv("CONTESTBENCH_RELEASE", "latest")
    texts = [row["reply"] for row in graded]
    conversations = [[{"role": "assistant", "content": text}] for text in texts]
    columns = {"id": [row["id"] for row in graded], "completion_ids": [[1]] * len(graded), "trainer_state": object()}
    for completions in (texts, conversations):
        rewards = reward(prompts=[""] * len(graded), completions=completions, **columns)
        assert rewards == [float(row["verdict"] == "accepted") for row in graded]
    assert reward([""], [HALF_RIGHT], id=["of another dataset"], tests=[TESTS], partial_credit=True) == [0.5]
    with pytest.raises(ValueError, match="needs a column"):
        reward([""], [HALF_RIGHT])


def test_verl_gets_a_score_for_each_form_of_ground_truth(graded, serve, monkeypatch):
    monkeypatch.setenv("CONTESTBENCH_URL", serve("--release", "latest"))
    monkeypatch.setenv("CONTESTBENCH_TOKEN", "made-up")
    for row in graded:
        score = compute_score(data_source="any", solution_str=row["reply"], ground_truth=row["id"], extra_info=None)
        assert score == float(row["verdict"] == "accepted")
    own_form = {"inputs": ["1", "2"], "outputs": ["2", "4"]}
    for truth in (TESTS, json.dumps(TESTS), own_form, json.dumps(own_form)):
        assert compute_score("any", HALF_RIGHT, truth, partial_credit=True) == 0.5
    method = "```python\nclass Solution:\n  def f(self, a): return 2 * a\n```"
    assert compute_score("any", method, {**own_form, "fn_name": "f"}) == 1


def test_a_fault_is_never_a_reward_of_zero(graded, tmp_path):
    release = shutil.copytree("home/releases/v1", tmp_path / "v1")
    with Judge(release) as judge:
        shutil.rmtree(release / "tests")
        assert reward([""], [HALF_RIGHT], id=[graded[0]["id"]], judge=judge) == [None]
        with pytest.raises(JudgeError, match="could not be judged"):
            compute_score("any", HALF_RIGHT, graded[0]["id"], judge=judge)
        assert compute_score("any", HALF_RIGHT, graded[0]["id"], judge=judge, fault_score=-1) == -1


def test_a_checker_counts_and_broken_text_spoils_no_batch():
    third = "Half a pair: \ud83d\n```python\nprint(input() and 0.3333333)\n```"
    close = {"kind": "float", "absolute": 1e-6, "relative": 0}
    tests = [{"input": "1", "output": "0.33333333"}]
    assert reward([""] * 2, [third] * 2, tests=[tests] * 2, checker=[close, None]) == [1, 0]
    assert compute_score("any", third, {"inputs": ["1"], "outputs": ["0.33333333"], "checker": close}) == 1


def test_a_datasets_own_columns_are_read_as_a_data_frame_gives_them():
    right, wrong = (f"```python\ndef f(a, b):\n  return a {sign} b\n```" for sign in "+*")
    deepcoder = [{"input": "1\n2", "output": "3", "testtype": "functional", "metadata": {"func_name": "f"}}]
    apps = {"fn_name": "f", "inputs": [[1, 2]], "outputs": [[3]]}
    assertions = {"assert_case": ["assert f(1, 2) == 3"], "inputs": [""], "outputs": [None]}
    with Judge() as judge:
        for tests in (deepcoder, json.dumps(deepcoder), np.array(deepcoder), json.dumps(apps), assertions):
            assert [compute_score("any", reply, tests, judge=judge) for reply in (right, wrong)] == [1, 0]
            for column in ("tests", "input_output"):
                assert reward(None, [right, wrong], judge=judge, **{column: [tests] * 2}) == [1, 0]

        code_contests = {
            "public_tests": [{"input": np.array(["1"]), "output": np.array(["2"])}] * 2,
            "private_tests": [{"input": ["2"], "output": ["4"]}] * 2,
            "time_limit": [{"seconds": np.int64(2), "nanos": 0}, float("nan")],
        }
        assert reward(None, [HALF_RIGHT] * 2, judge=judge, examples_only=[True, False], **code_contests) == [1, 0]
        parts = [{"type": "reasoning", "text": wrong}, {"type": "text", "text": right[:20]}, {"text": right[20:]}]
        conversation = [{"role": "assistant", "content": parts}, {"role": "tool", "content": wrong}]
        assert reward(None, [conversation], judge=judge, tests=[apps]) == [1]
        assert judge.grade([{"code": "print(2) # \ud83d", "tests": TESTS[:1]}])[0].is_accepted
        with pytest.raises(JudgeError, match="pytest"):
            reward(None, [right], judge=judge, tests=[{"pytest": "def test(): pass"}])
        for column, cell in (("hidden_tests", TESTS), ("generated_checker", "print(1)"), ("input_file", "input.txt")):
            with pytest.raises(JudgeError, match=column):
                reward(None, [right], judge=judge, tests=[apps], **{column: [cell]})
        plain = [{"input": "1\n2", "output": "3"}]
        assert reward(None, [right], judge=judge, tests=[plain], func_name=["f"], num_tests=[1], input_file=[""]) == [1]


def test_our_parquet_export_is_a_dataset_to_train_on(graded, tmp_path):
    subprocess.run(
        [BINARY, "release", "export", "latest", "--format", "parquet", "--out", tmp_path / "out"], check=True
    )
    [file] = tmp_path.rglob("*.parquet")
    by_id = {row["question_id"]: row for row in pq.read_table(file).to_pylist()}
    rows = [by_id[row["id"]] for row in graded]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    for release in ("latest", None):
        with Judge(release) as judge:
            rewards = reward(None, [row["reply"] for row in graded], judge=judge, **columns)
        assert rewards == [float(row["verdict"] == "accepted") for row in graded]


def test_a_row_of_another_task_gets_no_reward(graded):
    right = next(row for row in graded if row["verdict"] == "accepted" and row["id"].isdigit())
    replies = [right["reply"]] * 3
    with Judge("latest") as judge:
        ids = np.array([int(right["id"]), np.nan, 7])
        assert reward(None, replies, judge=judge, id=ids, task=["code", "math", "math"]) == [1, None, None]
        assert reward(None, [HALF_RIGHT] * 3, judge=judge, tests=[TESTS[:1], None, ""]) == [1, None, None]
        assert compute_score("any", replies[0], np.int64(right["id"]), judge=judge) == 1
        assert [compute_score("math", replies[0], none, none, judge=judge) for none in (None, np.nan)] == [None] * 2
        assert compute_score("any", replies[0], right["id"], np.nan, judge=judge) == 1
        with pytest.raises(JudgeError, match="no problem 7"):
            reward(None, replies[:1], judge=judge, id=[7])
