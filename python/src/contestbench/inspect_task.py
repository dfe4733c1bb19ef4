"""The generation scenario as a task for Inspect: `inspect eval contestbench/generation -T release=latest`."""

import datetime

import anyio.to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState, generate

from contestbench.judge import Judge
from contestbench.records import JudgeError, Problem, Submission

# Inspect reads a day on its command line as a date.
Day = str | datetime.date


def sample_of(problem: Problem) -> Sample:
    messages: list[ChatMessage] = []
    for message in problem["prompt"]:
        kind = ChatMessageSystem if message["role"] == "system" else ChatMessageUser
        messages.append(kind(content=message["content"]))
    facts = {"platform": problem["platform"], "difficulty": problem["difficulty"], "date": problem["date"]}
    return Sample(id=problem["id"], input=messages, metadata=facts)


def judged_by(judge: Judge, language: str) -> Scorer:
    """Inspect records a scorer's arguments in its log, so the judge, which may hold a token, is not one of them."""

    @scorer(metrics=[accuracy(), stderr()])
    def hidden_tests() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            submission = Submission(id=str(state.sample_id), reply=state.output.completion, language=language)
            [result] = await anyio.to_thread.run_sync(judge.grade, [submission])
            if result.verdict == "fault":
                raise JudgeError(f"the program could not be judged: {result.error}")
            return Score(value=CORRECT if result.is_accepted else INCORRECT, explanation=result.verdict)

        return score

    return hidden_tests()


@task
def generation(
    release: str | None = None,
    home: str | None = None,
    url: str | None = None,
    language: str = "python",
    since: Day = datetime.date.min,
    until: Day = datetime.date.max,
) -> Task:
    """Asks for a program for each problem from `since` to `until`, of `release` or of the service at `url`."""
    judge = Judge(release if url else release or "latest", home=home, url=url)
    first, last = (datetime.date.fromisoformat(str(day)).isoformat() for day in (since, until))
    problems = [problem for problem in judge.problems(language) if first <= problem["date"] <= last]
    if not problems:
        raise ValueError(f"the release has no problem for {language} from {first} to {last}")
    dataset = MemoryDataset([sample_of(problem) for problem in problems], name="contestbench")
    return Task(dataset=dataset, solver=generate(), scorer=judged_by(judge, language))
