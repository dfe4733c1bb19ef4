import json
import shutil

import pytest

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
