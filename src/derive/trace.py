"""Runs in the sandbox: turns a LeetCode solution into a plain function, and finds calls that a person could trace.

Reads `source`, `name` and `tests` as JSON. Prints `code` and `calls`, or null if the solution is not fit for an item.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
import io
import json
import sys
from collections import deque
from types import FrameType
from typing import Any

# An item must be long enough to need thought, and short enough to follow by hand. A step is one bytecode instruction.
CHARACTERS = range(100, 501)
STEPS = range(50, 1001)
LARGEST_NUMBER = 100_000
LONGEST_LIST = 150
# The solution is compiled under this name, which tells its frames from those of the library.
FILE_NAME = "item.py"
# Names that suggest rounding or chance, neither of which a reader can follow exactly.
INEXACT = {"float", "inf", "sqrt", "log", "log2", "log10", "random", "ceil", "floor"}


class Unfit(BaseException):
    """The solution or the call is not fit for an item. It is no `Exception`, so the traced code cannot swallow it."""


class Plain(ast.NodeTransformer):
    """Drops docstrings, and turns calls of methods into calls of functions."""

    def __init__(self, methods: set[str]) -> None:
        self.methods = methods

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id == "self" and node.attr in self.methods:
            return ast.Name(node.attr, node.ctx)
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)


def plain_code(source: str, name: str) -> str:
    """The functions and methods of the solution as plain functions, after the imports that they use."""
    module = ast.parse(source)
    classes = [node for node in module.body if isinstance(node, ast.ClassDef) and node.name == "Solution"]
    methods = [node for node in classes[-1].body if isinstance(node, ast.FunctionDef)] if classes else []
    for method in methods:
        method.args.args = [argument for argument in method.args.args if argument.arg != "self"]
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)] + methods
    parts = [Plain({method.name for method in methods}).visit(function) for function in functions]
    nodes = [node for part in parts for node in ast.walk(part)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    if "self" in names or (names | attributes) & INEXACT or any(isinstance(node, ast.Div) for node in nodes):
        raise Unfit
    numbers = [node.value for node in nodes if isinstance(node, ast.Constant)]
    check([value for value in numbers if isinstance(value, (int, float))])
    imports = [
        node
        for node in module.body
        if isinstance(node, (ast.Import, ast.ImportFrom))
        and getattr(node, "module", "") != "typing"
        and any((alias.asname or alias.name) in names for alias in node.names)
    ]
    code = "\n".join(ast.unparse(part) for part in imports + parts)
    if len(code) not in CHARACTERS or name not in {function.name for function in functions}:
        raise Unfit
    return code


def check(value: Any, depth: int = 0) -> None:
    """Refuses floating point, large numbers and long lists."""
    if isinstance(value, float) or isinstance(value, int) and abs(value) > LARGEST_NUMBER:
        raise Unfit
    if isinstance(value, (list, tuple, set, dict, deque, str, range)):
        if len(value) > LONGEST_LIST:
            raise Unfit
        if depth < 4 and not isinstance(value, str):
            for item in value.items() if isinstance(value, dict) else value:
                check(item, depth + 1)


def traced_call(code: str, name: str, test: dict[str, str]) -> dict[str, Any]:
    """Calls the function on a test's input, counting its steps and checking every value that it holds."""
    scope: dict[str, Any] = {}
    exec(compile(code, FILE_NAME, "exec"), scope)
    arguments = inspect.signature(scope[name]).bind(*map(json.loads, test["input"].splitlines())).arguments
    call = f"{name}({', '.join(f'{key} = {value!r}' for key, value in arguments.items())})"
    steps = 0

    def trace(frame: FrameType, event: str, value: Any) -> Any:
        nonlocal steps
        if frame.f_code.co_filename != FILE_NAME:
            return None
        frame.f_trace_opcodes = True
        if event == "opcode":
            steps += 1
            if steps >= STEPS.stop:
                raise Unfit
        elif event != "exception":
            check([value, *frame.f_locals.values()])
        return trace

    # From version 3.12 on, opcodes are reported only if some frame has asked for them before tracing starts.
    sys._getframe().f_trace_opcodes = True
    sys.settrace(trace)
    try:
        answer = scope[name](**arguments)
    finally:
        sys.settrace(None)
    if steps not in STEPS or ast.literal_eval(repr(answer)) != answer:
        raise Unfit
    return {"input": call, "output": repr(answer), "numsteps": steps}


def main() -> dict[str, Any] | None:
    request = json.load(sys.stdin)
    try:
        code = plain_code(request["source"], request["name"])
    except (Unfit, SyntaxError):
        return None
    calls = []
    for test in request["tests"]:
        # A call that fails gives no item, and what the solution prints must not get into the JSON.
        with contextlib.suppress(Unfit, Exception), contextlib.redirect_stdout(io.StringIO()):
            calls.append(traced_call(code, request["name"], test))
    return {"code": code, "calls": calls}


print(json.dumps(main()))
