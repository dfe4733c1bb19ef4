"""What goes to the judge and what comes back."""

from dataclasses import dataclass
from typing import Any, TypedDict


class JudgeError(Exception):
    """The judge could not give a verdict. It never means that a program is wrong."""


class Message(TypedDict):
    role: str
    content: str


class Test(TypedDict):
    input: str
    output: str


class Submission(TypedDict, total=False):
    """It has either `id` or `tests`, and either `code` or `reply`. Only `tests` takes `function_name` and `checker`."""

    id: str
    tests: list[Test]
    function_name: str
    checker: dict[str, Any]
    code: str
    reply: str
    language: str


class Problem(TypedDict):
    """A list of these is a dataset that TRL trains on as it is. `date` is the day of the contest, as 2026-05-31."""

    id: str
    title: str
    platform: str
    difficulty: str
    date: str
    statement: str
    starter_code: str
    language: str
    prompt: list[Message]


@dataclass(frozen=True)
class Result:
    """`passed` and `total` are None if the verdict is `fault`, which is the judge's failure and not the program's."""

    verdict: str
    passed: int | None
    total: int | None
    cpu_ms: float
    error: str | None

    @property
    def is_accepted(self) -> bool:
        return self.verdict == "accepted"
