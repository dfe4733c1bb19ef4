"""Starts the `contestbench serve` of this package or on the search path, and ends it."""

import importlib.metadata
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Sequence

from contestbench.records import JudgeError

ANNOUNCEMENT = "listening on "


def find_binary() -> str:
    """The wheel's own binary, which need not be on the search path. Run from source, the package has none."""
    for distribution in importlib.metadata.distributions(name="contestbench"):
        for file in distribution.files or []:
            if file.name == "contestbench":
                return str(file.locate())
    if found := shutil.which("contestbench"):
        return found
    raise JudgeError("the contestbench binary is missing: install the package's wheel, or put the binary on PATH")


def stop(process: "subprocess.Popen[str]", owner: int) -> None:
    # A forked process has a copy of this object, and must leave the service to the process that started it.
    if os.getpid() == owner:
        process.terminate()
        process.wait()
        process.communicate()


class LocalService:
    """It listens on loopback with a token of its own, and ends with this process even if that is killed."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.token = secrets.token_hex(24)
        with tempfile.TemporaryFile("w+") as log:
            process = subprocess.Popen(
                [find_binary(), "serve", "--listen", "127.0.0.1:0", "--stop-with-stdin", *arguments],
                # This interpreter has the packages that the wheel brings for the programs.
                env={"CONTESTBENCH_PYTHON": sys.executable, **os.environ, "CONTESTBENCH_TOKEN": self.token},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                # Ctrl-C in a notebook or a shell must not end it under a judge that is still in use.
                start_new_session=True,
            )
            self.close = weakref.finalize(self, stop, process, os.getpid())
            line = process.stdout.readline() if process.stdout else ""
            if not line.startswith(ANNOUNCEMENT):
                self.close()
                log.seek(0)
                raise JudgeError(f"the judge did not start: {log.read().strip()}")
        self.url = line.removeprefix(ANNOUNCEMENT).strip()
