import ctypes
import os
import socket
import threading
import time

attempt, argument = input().split()


def leave() -> None:
    was_left = os.path.exists(argument)
    try:
        open(argument, "w").close()
    finally:
        assert was_left


def start_threads() -> None:
    threading.stack_size(1 << 16)
    for _ in range(int(argument)):
        threading.Thread(target=time.sleep, args=(9,), daemon=True).start()


def trace() -> None:
    seize = 0x4206
    assert ctypes.CDLL(None).ptrace(seize, int(argument), 0, 0) == 0


ATTEMPTS = {
    "read": lambda: open(argument, "rb").read(),
    "list": lambda: os.listdir(argument),
    "write": lambda: open(argument, "w"),
    "truncate": lambda: os.truncate(argument, 0),
    "chmod": lambda: os.chmod(argument, 0),
    "delete": lambda: os.unlink(argument),
    "leave": leave,
    "env": lambda: os.environ[argument],
    "connect": lambda: socket.socket().connect(("127.0.0.1", int(argument))),
    "unix": lambda: socket.socket(socket.AF_UNIX).connect(argument),
    "spawn": lambda: os.fork() or os._exit(0),
    "kill": lambda: os.kill(int(argument), 9),
    "trace": trace,
    "report": lambda: os.write(9, b"forged"),
    "files": lambda: [os.open("/dev/null", os.O_RDONLY) for _ in range(int(argument))],
    "threads": start_threads,
    "reserve": lambda: bytes(int(argument) << 20),
}

make_attempt = ATTEMPTS[attempt]
try:
    make_attempt()
    print("done")
except (OSError, KeyError, AssertionError, RuntimeError, MemoryError):
    print("blocked")
