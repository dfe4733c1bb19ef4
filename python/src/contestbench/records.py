"""What goes to the judge and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict


class JudgeError(Exception):
    """The judge could not give a verdict. It never means that a program is wrong."""


def plain(value: Any) -> Any:
    """The value in the types that JSON has. A data frame hands over numpy's arrays and numbers."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return value


class Message(TypedDict):
    role: str
    content: str


class Test(TypedDict):
    input: str
    output: str


class Submission(TypedDict, total=False):
    """It has either `id` or `tests`, and either `code` or `reply`. Only `tests` takes `function_name` and `checker`.

    `tests` is a list of `Test`, or a dataset's tests in any form that the service knows. `time_limit` is in seconds.
    """

    id: str
    tests: Any
    function_name: str
    checker: dict[str, Any]
    time_limit: float
    examples_only: bool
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
