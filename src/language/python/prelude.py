"""Makes the interpreter what a contest program should find. `server.py` runs this once, before its first fork."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import array
import builtins
import ctypes
import gc
import os
import resource
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RECURSION_LIMIT = 1_000_000
# CPython looks for cycles after every 700 new containers, which is half the time of a deep recursion or a large graph.
NEW_CONTAINERS_BETWEEN_COLLECTIONS = 20_000
# The main thread's stack limit would be every thread's size, and three of those exhaust the address space.
THREAD_STACK_BYTES = 32 << 20
# A nested call through C takes at least 190 bytes of stack, so the stack runs out before the calls do, as in 3.11.
# CPython 3.13 also frees nested objects by recursion for as long as calls remain, at up to 130 bytes for each.
STACK_BYTES_PER_CALL = 176
# The count of calls is among this many integers at the start of a thread's state.
SEARCHED_INTEGERS = 24
# The key under which `getauxval` has the executable's name, which lies at the top of the main thread's stack.
AT_EXECFN = 31
# Room for that name, and for the kernel's rounding.
STACK_MARGIN_BYTES = 1 << 16

# What LiveCodeBench puts in scope: every public name of these, later ones winning, and all but the last two themselves.
MODULES = (
    "string re datetime collections heapq bisect copy math random statistics itertools functools operator "
    "io sys json builtins typing"
)


class ListNode:
    def __init__(self, val: Any = 0, next: ListNode | None = None) -> None:
        self.val = val
        self.next = next


class TreeNode:
    def __init__(self, val: Any = 0, left: TreeNode | None = None, right: TreeNode | None = None) -> None:
        self.val = val
        self.left = left
        self.right = right


class Array(array.array):  # type: ignore[type-arg]
    """Programs that rely on LeetCode's imports write both `array("i")` and `array.array("i")`."""

    __slots__ = ()
    array = array.array


def provide_names() -> None:
    """The names go among the built-ins, so that a program's globals are empty."""
    site.setquit()
    # These hooks would reseed `random` and rebuild the locks of `threading` in every child.
    register, os.register_at_fork = os.register_at_fork, lambda **_: None
    names: dict[str, Any] = {"ListNode": ListNode, "TreeNode": TreeNode, "array": Array, "os": os}
    modules = MODULES.split()
    exec("".join(f"from {module} import *\n" for module in modules) + f"import {', '.join(modules[:-2])}", names)
    __import__("threading")
    os.register_at_fork = register
    vars(builtins).update((name, value) for name, value in names.items() if not name.startswith("__"))


def provide_sorted_containers() -> None:
    """LeetCode imports these too. They take long to load, so this is called only for a program that may use them."""
    try:
        package = __import__("sortedcontainers")
    except ImportError:
        return
    vars(builtins).update((name, getattr(package, name)) for name in package.__all__)


def fix_seeds() -> None:
    random: Any = __import__("random")
    random.seed(0)
    # numpy takes its default seed from here.
    entropy = random.Random(1)
    random._urandom = lambda size: bytes(entropy.getrandbits(8) for _ in range(size))


def allow_deep_recursion() -> None:
    """From 3.12 on, CPython has a limit of its own on recursion that passes through C, as under `cache` or `sum`."""
    __import__("threading").stack_size(THREAD_STACK_BYTES)
    main_stack_bytes = resource.getrlimit(resource.RLIMIT_STACK)[0]
    if sys.implementation.name == "pypy":
        # PyPy reserves address space for each level, and crashes if it gets none.
        set_limit = sys.setrecursionlimit
        sys.setrecursionlimit = lambda limit, /: set_limit(min(limit, RECURSION_LIMIT))
    elif sys.version_info >= (3, 14):
        declare_stack(main_stack_bytes)
    elif sys.version_info >= (3, 12):
        allow_calls_in_every_thread(main_stack_bytes)
    sys.setrecursionlimit(RECURSION_LIMIT)


def function_of_c(name: str, returns: Any, *parameters: Any) -> Any:
    """A function of the interpreter or the C library, apart from the one in `ctypes.pythonapi` that programs see."""
    return ctypes.PYFUNCTYPE(returns, *parameters)((name, ctypes.pythonapi))


def declare_stack(stack_bytes: int) -> None:
    """CPython 3.14 looks for its stack in `/proc/self/maps`, which a jail hides, and then takes it to be 4 MB."""
    # 3.14.0 cannot be told otherwise.
    if not hasattr(ctypes.pythonapi, "PyUnstable_ThreadState_SetStackProtection"):
        return
    address, size = ctypes.c_void_p, ctypes.c_size_t
    top = function_of_c("getauxval", address, ctypes.c_ulong)(AT_EXECFN)
    usable_bytes = stack_bytes - STACK_MARGIN_BYTES
    declare = function_of_c("PyUnstable_ThreadState_SetStackProtection", ctypes.c_int, address, address, size)
    declare(function_of_c("PyThreadState_Get", address)(), top - usable_bytes, usable_bytes)


def allow_calls_in_every_thread(main_stack_bytes: int) -> None:
    """CPython 3.12 and 3.13 allow each thread a fixed number of nested calls through C, whatever its stack holds.

    Nothing sets that count, and its place differs between versions. So it is found by seeing what
    `Py_LeaveRecursiveCall` adds one to. Unlike a `cache` in Python, this mends every such call and slows none.
    """
    thread_state = function_of_c("PyThreadState_Get", ctypes.c_void_p)
    thread_stack_bytes = function_of_c("PyThread_get_stacksize", ctypes.c_size_t)
    state_integers = (ctypes.c_int * SEARCHED_INTEGERS).from_address

    state = state_integers(thread_state())
    before = list(state)
    function_of_c("Py_LeaveRecursiveCall", None)()
    after = list(state)
    places = [place for place in range(SEARCHED_INTEGERS) if after[place] == before[place] + 1]
    if len(places) != 1:
        return
    state[places[0]] = main_stack_bytes // STACK_BYTES_PER_CALL

    thread_class = __import__("threading").Thread
    run_thread = thread_class._bootstrap_inner

    def run_thread_with_calls(thread: Any) -> None:
        stack_bytes = thread_stack_bytes() or main_stack_bytes
        state_integers(thread_state())[places[0]] = stack_bytes // STACK_BYTES_PER_CALL
        run_thread(thread)

    thread_class._bootstrap_inner = run_thread_with_calls


provide_names()
fix_seeds()
allow_deep_recursion()
if hasattr(gc, "set_threshold"):
    gc.set_threshold(NEW_CONTAINERS_BETWEEN_COLLECTIONS)
if hasattr(sys, "set_int_max_str_digits"):
    sys.set_int_max_str_digits(0)
# Python ignores this signal, and a program that swallows errors would then write forever.
_signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
