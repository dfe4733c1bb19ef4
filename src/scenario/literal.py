"""Runs in the sandbox, because parsing a hostile literal can exhaust memory. Nothing in an answer is evaluated."""

import ast


class JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        words = {"true": True, "false": False, "null": None}
        return ast.Constant(words[node.id]) if node.id in words else node


def literal(text: str, json_words: bool = False) -> object:
    tree = ast.parse(text.strip(), mode="eval")
    # `literal_eval` lets a sum through when it makes a complex number.
    if any(isinstance(node, ast.BinOp) for node in ast.walk(tree)):
        raise ValueError("not a literal")
    return ast.literal_eval(JsonWords().visit(tree) if json_words else tree)
