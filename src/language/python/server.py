"""The warm fork server for Python programs. `src/sandbox/mod.rs` describes its place and its protocol.

Arguments: the module search path, the source of `prelude.py`, the CPU limit in seconds, the child's seccomp filter in
hex, and the number and flags of the system call that makes a copy.

A request is a digit (how many files are attached), then `s` for source or `c` for the bytecode that an earlier
run left, then a JSON object, or nothing for a plain program. The object may have:

- `argv`, for a checker;
- `function`, for a function to call. The attached file may hold its arguments in the form of `marshal`;
- `preload`, which makes the child a loader. It lists the packages to import before the first copy is made.

A child or a copy that has answered without fault goes to the gate, where it is given another input or told to exit.

A child pays for every page of this process that it touches, so the common path is short and binds its names early.
"""

# ruff: noqa: E402
from __future__ import annotations

import sys

sys.path[:] = sys.argv[1].split("\n")

import _signal  # type: ignore[import-not-found]
import atexit
import builtins
import ctypes
import gc
import itertools
import marshal
import os
import resource
import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType, TracebackType
    from typing import Any, NoReturn

VALUE, PROGRAM, COMPILED, ATTACHED, CONTROL = 3, 4, 5, 6, 9
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 4, 22, 2
MOST_OPEN_FILES = 256
# Duplicates of the standard streams, for the next input of a program that closes them.
SPARE_STREAMS = range(MOST_OPEN_FILES - 3, MOST_OPEN_FILES)
FILE_NAME = "solution.py"
# As `Function::ASSERTIONS`.
ASSERTIONS = "<assertions>"
# CPython prints no more of a traceback either.
MOST_FRAMES = 1000
# Python gives an uncaught exception status 1, with which a checker rejects an answer. A checker's crash gets this one.
CHECKER_CRASH_STATUS = 70

# What most programs do. It reads nothing and prints nothing, because the streams are empty and shared.
REHEARSAL = """
import sys, threading
from typing import List
class Solution:
    def f(self, *_: List[int]) -> List[List[int]]: return []
try: input()
except EOFError: print(*map(int, sys.stdin.read().split()), *sys.stdin.readline(), end="")
thread = threading.Thread(target=int)
thread.start()
thread.join()
"""


class Filter(ctypes.Structure):
    _fields_ = (("steps", ctypes.c_ushort), ("code", ctypes.c_char_p))


def read_file(descriptor: int) -> bytes:
    return os.pread(descriptor, os.lseek(descriptor, 0, os.SEEK_END), 0)


def write_file(descriptor: int, content: bytes) -> None:
    while content:
        content = content[os.write(descriptor, content) :]


def last_frames(first: TracebackType | None) -> TracebackType | None:
    """From 3.13 on, printing the million frames of an endless recursion would take longer than the time limit."""
    ahead, count = first, 0
    while ahead is not None and first is not None:
        ahead, count = ahead.tb_next, count + 1
        if count > MOST_FRAMES:
            first = first.tb_next
    return first


def report(error: BaseException) -> None:
    """Prints the end of a traceback that starts in the program."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    frames = last_frames(frames)
    sys.__excepthook__(type(error), error.with_traceback(frames), frames)


def report_for_thread(ended: Any) -> None:
    if not isinstance(ended.exc_value, SystemExit):
        report(ended.exc_value)


def exit_status(error: BaseException, crash_status: int) -> int:
    """Reports what ended a program, as the interpreter would."""
    if not isinstance(error, SystemExit):
        report(error)
        return crash_status
    if error.code is None or isinstance(error.code, int):
        return (error.code or 0) & 0xFF
    print(error.code, file=sys.stderr)
    return 1


def flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream is not None:
            # A program may have closed or detached a stream, or replaced it with something that cannot flush.
            try:
                stream.flush()
            except (AttributeError, ValueError, OSError):
                continue


def load(code: CodeType, name: str) -> dict[str, Any]:
    module = sys.modules[name] = type(sys)(name)
    scope = vars(module)
    scope["__file__"] = FILE_NAME
    scope["__builtins__"] = builtins
    exec(code, scope)
    return scope


def join_threads() -> None:
    threading._shutdown()
    # That does nothing the second time, as after a process's second input.
    main = threading.main_thread()
    while others := [thread for thread in threading.enumerate() if thread is not main and not thread.daemon]:
        others[0].join()


def run_script(code: CodeType, crash_status: int = 1) -> int:
    """Runs a program and shuts down as the interpreter does, but leaves the server's own modules alone."""
    status = 0
    try:
        load(code, "__main__")
    except BaseException as error:
        # Freeing a million frames takes long, and is of no use to a program that has failed.
        if isinstance(error, RecursionError):
            kept_until_exit.append(error.__traceback__)
            freeze()
        status = exit_status(error, crash_status)
    if threading.active_count() > 1:
        join_threads()
    atexit._run_exitfuncs()
    flush()
    # Files that the program left open, and its own buffering classes, write out when they are destroyed.
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    sys.modules.pop("__main__", None)
    gc.collect()
    flush()
    return status


def run_checker(code: CodeType) -> int:
    """Runs a checker. Python ignores how a thread ends, which would accept every answer that a thread was to judge."""

    def end_with_thread(ended: Any) -> None:
        if status := exit_status(ended.exc_value, CHECKER_CRASH_STATUS):
            flush()
            os._exit(status)

    threading.excepthook = end_with_thread
    return run_script(code, CHECKER_CRASH_STATUS)


def with_integer_keys(value: Any) -> Any:
    """JSON writes every key as a string. One such as "007" was never an integer, and then neither were the others."""
    if not isinstance(value, dict):
        return value
    try:
        restored = {int(key): item for key, item in value.items()}
    except ValueError:
        return value
    return restored if list(map(str, restored)) == list(value) else value


def to_argument(kind: str, value: Any, scope: dict[str, Any]) -> Any:
    """Builds LeetCode's lists and trees from their JSON form, with the program's own node class if it has one."""
    if kind.startswith(("dict[int,", "Dict[int,")):
        return with_integer_keys(value)
    if "Node" not in kind:
        return value
    if kind.endswith("[]"):
        return [to_argument(kind[:-2], item, scope) for item in value]
    make = scope.get(kind) or getattr(builtins, kind)
    nodes: list[Any] = [None if item is None else make(item) for item in value or ()]
    if kind == "ListNode":
        for index in range(1, len(nodes)):
            nodes[index - 1].next = nodes[index]
    else:
        children = iter(nodes[1:])
        for node in nodes:
            if node is not None:
                node.left, node.right = next(children, None), next(children, None)
    return nodes[0] if nodes else None


def from_answer(kind: str, value: Any) -> Any:
    if "Node" not in kind:
        return value
    if kind.endswith("[]"):
        return [from_answer(kind[:-2], item) for item in value]
    items: list[Any] = []
    queue, seen = [value], set()
    for node in queue:
        items.append(None if node is None else node.val)
        if node is not None:
            if id(node) in seen and kind == "ListNode":
                raise ValueError("the list has a cycle")
            seen.add(id(node))
            queue.extend((node.next,) if kind == "ListNode" else (node.left, node.right))
    while items and items[-1] is None:
        items.pop()
    return items


def plain(value: Any) -> Any:
    """The data in a numpy value, a deque or another sequence."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, sys.modules["collections.abc"].Sequence) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    raise TypeError(f"a {type(value).__name__} is not plain data")


def load_solution(code: CodeType) -> dict[str, Any]:
    try:
        return load(code, "__main__")
    except (Exception, SystemExit):
        # A demonstration under `if __name__ == "__main__"` is no part of the answer, and may fail.
        if "__name__" not in code.co_names:
            raise
        return load(code, "solution")


def read_arguments() -> list[Any]:
    """The judge attaches large arguments ready decoded. Otherwise each is a line of JSON in standard input."""
    # The collector would walk a long list of lists again and again, both now and while the program runs.
    was_collecting = gc.isenabled()
    gc.disable()
    values: list[Any]
    if decoded := read_file(ATTACHED):
        values = marshal.loads(decoded)
    else:
        values = [decode(line) for line in read_file(0).decode().split("\n") if line.strip()]
    freeze()
    if was_collecting:
        gc.enable()
    return values


def holds(assertion: str, scope: dict[str, Any]) -> bool:
    scope["__name__"] = "__main__"
    try:
        exec(assertion, scope)
    except AssertionError:
        return False
    return True


def function_named(name: str, scope: dict[str, Any]) -> Any:
    """The method of `Solution`, or else the function outside any class."""
    if name == ASSERTIONS:
        return lambda assertion: holds(assertion, scope)
    if name in scope and not hasattr(scope.get("Solution"), name):
        return scope[name]
    if "Solution" not in scope:
        raise NameError("name 'Solution' is not defined")
    return getattr(scope["Solution"](), name)


def run_function(code: CodeType, function: dict[str, Any], loaded: list[dict[str, Any]]) -> int:
    """Calls the function, and leaves its answer as JSON. `loaded` holds the program's scope once it has been loaded."""
    try:
        values = read_arguments()
        if not loaded:
            loaded.append(load_solution(code))
        scope = loaded[0]
        name, in_place = function["name"], function["in_place"]
        kinds = [param["type"] for param in function["params"]] + [""] * len(values)
        arguments = [to_argument(kinds[index], value, scope) for index, value in enumerate(values)]
        answer = function_named(name, scope)(*arguments)
    except BaseException as error:
        report(error)
        flush()
        return 1
    try:
        kind = function["returns"]
        if in_place:
            kind, changed = kinds[in_place["param"]], arguments[in_place["param"]]
            answer = changed[: answer + 0] if in_place["returns_length"] else changed
        text = encode(from_answer(kind, answer))
    except (TypeError, ValueError, AttributeError, RecursionError) as error:
        text = f"<{error}>"
    write_file(VALUE, text.encode())
    # If the process now ends, that frees these much faster than the interpreter would.
    kept_until_exit[:] = values, arguments, answer
    return 0


def renew() -> None:
    """Gives the next input what most programs change by running: the standard streams, and the random numbers."""
    for stream, spare in enumerate(SPARE_STREAMS):
        os.dup2(spare, stream)
    stdin = open_stream(0, encoding="utf-8", errors=stdin_errors, newline="\n", closefd=False)
    vars(sys).update(stdin=stdin, __stdin__=stdin)
    vars(builtins)["stdin"] = stdin
    generator.setstate(first_random_state)
    # The collector need not walk the packages that the program has imported again.
    freeze()


def answer_each(answer: Callable[..., int], *arguments: Any) -> int:
    """Answers the input that is in place, and then each that the supervisor brings."""
    while not (status := answer(*arguments)) and next(copies) == 0:
        renew()
    return status


def has_state_outside_memory() -> bool:
    """Whether loading has left something that copies would share or lack: an open file or a timer."""
    others = select.poll()
    expected_closed = [number for number in range(VALUE + 1, SPARE_STREAMS[0]) if number != ATTACHED]
    for number in expected_closed:
        others.register(number)
    closed = [number for number, events in others.poll(0) if events == select.POLLNVAL]
    if closed != expected_closed:
        return True
    timers = (_signal.ITIMER_REAL, _signal.ITIMER_VIRTUAL, _signal.ITIMER_PROF)
    return any(_signal.getitimer(timer)[0] for timer in timers)


def run_loader(code: CodeType, function: dict[str, Any] | None, packages: list[str]) -> int:
    """Loads once, and then runs the rest in each copy. It returns in a copy, or if the program is unfit for copying."""
    global first_random_state
    for package in packages:
        __import__(package)
    loaded = [] if function is None else [load_solution(code)]
    flush()
    # A function's output is not judged, but a script's would lack what its imports have printed.
    if has_state_outside_memory() or (function is None and os.lseek(1, 0, os.SEEK_CUR)):
        return 1
    first_random_state = generator.getstate()
    freeze()
    was_collecting = gc.isenabled()
    gc.disable()
    if next(copies):
        return 1

    prctl(PR_SET_PDEATHSIG, _signal.SIGKILL)
    if was_collecting:
        gc.enable()
    if function is not None:
        return answer_each(run_function, code, function, loaded)
    os.closerange(VALUE, ATTACHED + 1)
    return answer_each(run_script, code)


def run(request: bytes) -> int:
    program = read_file(PROGRAM)
    if request[1:2] == b"c":
        code = marshal.loads(program)
    else:
        try:
            code = compile(program, FILE_NAME, "exec", dont_inherit=True)
        except Exception as error:
            report(error)
            flush()
            return 1
        write_file(COMPILED, marshal.dumps(code))
    os.closerange(PROGRAM, ATTACHED)
    if b"Sorted" in program:
        prelude["provide_sorted_containers"]()
    if len(request) > 2:
        details = decode(request[2:].decode())
        if "preload" in details:
            return run_loader(code, details["function"], details["preload"])
        if "function" in details:
            return answer_each(run_function, code, details["function"], [])
        sys.argv.extend(details["argv"])
        os.close(VALUE)
        return run_checker(code)
    os.close(VALUE)
    return answer_each(run_script, code)


def rehearse() -> None:
    """Fills the interpreter's caches and specialises its bytecode here, so that no child has to write those pages."""
    main, code = sys.modules["__main__"], marshal.dumps(compile(REHEARSAL, FILE_NAME, "exec"))
    function = '{"name": "f", "params": [{"type": "integer"}], "returns": "integer", "in_place": null}'
    for _ in range(10):
        run_function(marshal.loads(code), decode(function), [])
        run_script(marshal.loads(code))
        renew()
    sys.modules["__main__"] = main


def serve() -> NoReturn:
    if prctl(PR_SET_DUMPABLE, 0, 0, 0, 0):
        raise OSError("prctl failed")
    fork, wait4, read, write, leave = os.fork, os.wait4, os.read, os.write, os._exit
    for stream, spare in enumerate(SPARE_STREAMS):
        os.dup2(stream, spare)
    if hasattr(gc, "freeze"):
        gc.freeze()
        rehearse()
        gc.freeze()

    write(CONTROL, b"ready")
    while child := fork():
        # The copies that a loader makes are children of this process too.
        ended = 0
        while ended != child:
            ended, status, usage = wait4(-1, 0)
            kind = b"done" if ended == child else b"copy"
            write(CONTROL, b"%s %d %d %d" % (kind, status, (usage[0] + usage[1]) * 1e6, usage[2]))

    # An exception up to here ends the child with the control socket unread, so the supervisor is told.
    try:
        resource.setrlimit(resource.RLIMIT_CPU, cpu_limit)
        if prctl(PR_SET_PDEATHSIG, _signal.SIGKILL) or prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, child_filter):
            raise OSError("the child's seccomp filter was refused")
        request = read(CONTROL, 16384)
        if not request:
            leave(0)
        os.closerange(ATTACHED + request[0] - ord("0"), CONTROL + 1)
    except Exception as error:
        write(CONTROL, repr(error).encode())
        leave(1)
    status = 1
    try:
        status = run(request)
    except BaseException as error:
        report(error)
    finally:
        leave(status)


cpu_limit = (int(sys.argv[3]),) * 2
filter_code = bytes.fromhex(sys.argv[4])
child_filter = ctypes.byref(Filter(len(filter_code) // 8, filter_code))
libc = ctypes.CDLL(None)
prctl = libc.prctl
kept_until_exit: list[Any] = []
freeze: Callable[[], None] = getattr(gc, "freeze", lambda: None)
# Taking an item makes one copy after another, and returns only in a copy, with 0, or on failure, with -1. The loop is
# made of built-in parts, so that no hook or tracer of the program runs in the loader between two tests. A process that
# has answered makes no copy, and gets 0 when it is to answer again.
clone_calls = itertools.starmap(
    libc.syscall, itertools.repeat((int(sys.argv[5]), int(sys.argv[6]), None, None, None, None))
)
copies: Iterator[int] = itertools.dropwhile((0).__lt__, clone_calls)

prelude: dict[str, Any] = {"__name__": "builtins"}
exec(compile(sys.argv[2], "prelude.py", "exec"), prelude)
sys.argv[:] = [FILE_NAME]
threading: Any = sys.modules["threading"]
threading.excepthook = report_for_thread
generator: Any = sys.modules["random"]._inst
first_random_state = generator.getstate()
open_stream, stdin_errors = sys.modules["io"].open, sys.stdin.errors
decode: Callable[[str], Any] = sys.modules["json"].JSONDecoder().decode
encode: Callable[[Any], str] = sys.modules["json"].JSONEncoder(separators=(",", ":"), default=plain).encode
serve()
