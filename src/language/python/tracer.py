"""Runs a reference so that it reports its branches and comparisons. `src/language/trace.rs` describes the report.

A call of `run_traced` with the reference's source is put after this text. The source is rewritten once for each
process. `a < b` becomes `_traced_pair(site, operator.lt, a, b)`, and each branch starts with `_traced_step(site)`.
"""

from __future__ import annotations


def run_traced(source: str, function_name: str | None, scope: dict[str, object]) -> None:
    import atexit
    import builtins
    import sys

    if not hasattr(sys, "traced_reference"):
        vars(sys)["traced_reference"] = make_tracer(source)
    code, report, reporting = vars(sys)["traced_reference"]
    del scope["run_traced"], scope["make_tracer"], scope["annotations"]
    if function_name is None:
        atexit.register(report)
    builtins.exec(code, scope)
    if function_name is not None:
        owner = scope.get("Solution")
        if hasattr(owner, function_name):
            setattr(owner, function_name, reporting(getattr(owner, function_name)))
        elif function_name in scope:
            scope[function_name] = reporting(scope[function_name])


def make_tracer(source: str) -> tuple[object, object, object]:
    """The rewritten code, the function that prints and forgets the trace, and a wrapper that calls that at the end."""
    import ast
    import builtins
    import operator
    import os
    from collections.abc import Callable
    from typing import Any

    # The last character is changed in this source, to halve the most steps so many times.
    halvings = "contestbench halvings 0"
    most_steps = 250_000 >> int(halvings[-1])
    less, just_less, equal, just_greater, greater, wide, negative = 1, 2, 4, 8, 16, 32, 64
    comparisons = {ast.Lt: "lt", ast.LtE: "le", ast.Eq: "eq", ast.NotEq: "ne", ast.GtE: "ge", ast.Gt: "gt"}
    counts: list[int] = []
    outcomes: list[int] = []
    steps = depth = 0

    def report() -> None:
        nonlocal steps
        sites = [f"{site:x}:{count:x}:{outcomes[site]:x} " for site, count in enumerate(counts) if count]
        os.write(2, f"\n{''.join(sites)}reached=ffffffff steps={steps:x}\n".encode())
        counts[:] = outcomes[:] = [0] * len(counts)
        steps = 0

    def step(site: int, value: Any = None) -> Any:
        nonlocal steps
        counts[site] += 1
        steps += 1
        if steps == most_steps:
            report()
            os._exit(0)
        return value

    def pair(site: int, function: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
        result = function(a, b)
        counts[site] += 1
        if type(a) is int and type(b) is int:
            if a < b:
                outcome = just_less if a + 1 == b else less
            else:
                outcome = equal if a == b else just_greater if a - 1 == b else greater
            if a < 0 and b < 0:
                outcome |= negative
            elif a >> 31 > 0 and b >> 31 > 0:
                outcome |= wide
        else:
            outcome = equal if result is True or result is a else less
        outcomes[site] |= outcome
        return result

    def reporting(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            nonlocal depth
            depth += 1
            try:
                return function(*arguments, **named)
            finally:
                depth -= 1
                if depth == 0:
                    report()

        return call

    def traced(hook: str, *arguments: ast.expr) -> ast.Call:
        counts.append(0)
        outcomes.append(0)
        return ast.Call(ast.Name(hook, ast.Load()), [ast.Constant(len(counts) - 1), *arguments], [])

    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            self.generic_visit(node)
            if isinstance(node, (ast.If, ast.For, ast.While, ast.FunctionDef)):
                node.body.insert(0, ast.Expr(traced("_traced_step")))
            elif isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp)):
                node.elt = traced("_traced_step", node.elt)
            elif isinstance(node, ast.IfExp):
                node.body = traced("_traced_step", node.body)
            elif isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in comparisons:
                module = ast.Name("_traced_operator", ast.Load())
                function = ast.Attribute(module, comparisons[type(node.ops[0])], ast.Load())
                return traced("_traced_pair", function, node.left, node.comparators[0])
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in ("min", "max"):
                is_plain = not node.keywords and not any(isinstance(each, ast.Starred) for each in node.args)
                if is_plain and len(node.args) == 2:
                    return traced("_traced_pair", node.func, *node.args)
            return node

    tree = ast.parse(source)
    Rewriter().visit(tree)
    vars(builtins).update(_traced_step=step, _traced_pair=pair, _traced_operator=operator)
    return compile(ast.fix_missing_locations(tree), "solution.py", "exec", dont_inherit=True), report, reporting
