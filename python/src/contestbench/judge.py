"""A client of the service, which it can also start."""

import os
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from contestbench.local_service import LocalService
from contestbench.records import JudgeError, Problem, Result, Submission, plain

StrPath = str | os.PathLike[str]

# How many submissions go into one request. A request that the service finds too large is halved.
REQUEST_SIZE = 256
CONNECT_SECONDS = 30
# Grading twice does no harm. A full service asks for a second's wait, so it is tried for about an hour.
RETRY = Retry(
    total=None,
    status=3600,
    connect=4,
    read=4,
    other=0,
    status_forcelist=[HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT],
    allowed_methods=None,
    backoff_factor=0.5,
    backoff_max=2,
    raise_on_status=False,
)


class TooLargeError(JudgeError):
    pass


class NotFoundError(JudgeError):
    pass


REFUSALS: dict[int, type[JudgeError]] = {
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: TooLargeError,
    HTTPStatus.NOT_FOUND: NotFoundError,
}


class Judge:
    """Grades programs in a sandbox. Several threads may use one judge at once.

    With `url`, it uses a running service, and `token` is that service's, by default from CONTESTBENCH_TOKEN.
    Otherwise it starts a service on this machine, with `release` and `home` as on the command line and with any
    further `flags` of `contestbench serve`. Without a release, each submission must bring its tests.
    """

    def __init__(
        self,
        release: StrPath | None = None,
        *,
        home: StrPath | None = None,
        flags: Sequence[str] = (),
        url: str | None = None,
        token: str | None = None,
    ) -> None:
        self._service: LocalService | None = None
        self._ids: set[str] | None = None
        if url is not None:
            if release is not None or home is not None or flags:
                raise ValueError("a service at a URL has its own release, home and flags")
            self._url = url.rstrip("/")
            self._token = token or os.environ.get("CONTESTBENCH_TOKEN")
            return
        arguments = list(flags)
        if release is not None:
            arguments += ["--release", os.fspath(release)]
        if home is not None:
            arguments += ["--home", os.fspath(home)]
        self._service = LocalService(arguments)
        self._url = self._service.url
        self._token = self._service.token

    def __enter__(self) -> "Judge":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the service, if this judge started it."""
        if self._service is not None:
            self._service.close()

    def problems(self, language: str = "python") -> list[Problem]:
        """The problems of the release that can be graded in the language."""
        listed = self._request("GET", "/v1/problems", params={"language": language})
        problems: list[Problem] = listed["problems"]
        for problem in problems:
            problem["language"] = language
        return problems

    def has_problem(self, problem_id: str) -> bool:
        """Whether the judge has a release, and in it this problem with hidden tests."""
        if self._ids is None:
            try:
                self._ids = {problem["id"] for problem in self.problems()}
            except NotFoundError:
                self._ids = set()
        return problem_id in self._ids

    def grade(self, submissions: Iterable[Submission], *, all_tests: bool = False) -> list[Result]:
        """One result for each submission, in order. With `all_tests`, `passed` goes on past the first failure."""
        waiting = [plain(submission) for submission in submissions]
        results = []
        for start in range(0, len(waiting), REQUEST_SIZE):
            results += self._grade_together(waiting[start : start + REQUEST_SIZE], all_tests)
        return results

    def _grade_together(self, submissions: list[Submission], all_tests: bool) -> list[Result]:
        try:
            graded = self._request("POST", "/v1/grade", json={"submissions": submissions, "all_tests": all_tests})
        except TooLargeError:
            half = len(submissions) // 2
            if half == 0:
                raise
            return self._grade_together(submissions[:half], all_tests) + self._grade_together(
                submissions[half:], all_tests
            )
        return [
            Result(row["verdict"], row["passed"], row["total"], row["cpu_ms"], row["error"])
            for row in graded["results"]
        ]

    def _request(self, method: str, path: str, **content: Any) -> Any:
        # Each request has a connection of its own, so that threads and forked processes never share one.
        with requests.Session() as session:
            # A proxy in the environment is not meant for a service that we started.
            session.trust_env = self._service is None
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=RETRY))
            if self._token:
                session.headers["Authorization"] = f"Bearer {self._token}"
            try:
                response = session.request(method, self._url + path, timeout=(CONNECT_SECONDS, None), **content)
                if response.ok:
                    return response.json()
            except requests.RequestException as error:
                raise JudgeError(f"no answer from the judge: {error}") from error
        kind = REFUSALS.get(response.status_code, JudgeError)
        raise kind(f"the judge refused with status {response.status_code}: {response.text}")


def read_release(
    release: StrPath = "latest", *, home: StrPath | None = None, language: str = "python"
) -> list[Problem]:
    """The problems of a release that have hidden tests, each with its prompt. It starts a judge for a moment."""
    with Judge(release, home=home) as judge:
        return judge.problems(language)
