"""Respells the syntax of Python 3.12 to 3.14 for an older interpreter. LibCST reads them all.

Each function imports it, as it is slow to load and a confined process cannot load this file later.
"""

import ast
import builtins
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar


def respelt(source: str) -> str:
    """Empty if it is not Python in any version."""
    import libcst as cst

    try:
        return _code_of(_respell(cst.parse_module(source)))
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError):
        return ""


def _respell(tree: Any) -> Any:
    import libcst as cst

    class Respeller(cst.CSTTransformer):
        def on_visit(self, node: cst.CSTNode) -> bool:
            return not isinstance(node, cst.FormattedString | cst.ConcatenatedString)

        def on_leave(self, original_node: Any, updated_node: Any) -> Any:
            match node := updated_node:
                case cst.FormattedString() | cst.ConcatenatedString():
                    # An f-string may now hold any quotation mark, a backslash or a line break.
                    text = f"''.join([{', '.join(_pieces(node))}]"
                    line_breaks = _code_of(node).count("\n") - text.count("\n")
                    return cst.parse_expression(f"({text}" + "\n" * line_breaks + "))")
                case cst.FunctionDef() | cst.ClassDef():
                    for each in node.type_parameters.params if node.type_parameters else ():
                        name = each.param.name.value
                        vars(builtins).setdefault(name, TypeVar(name))
                    return node.with_changes(type_parameters=None)
                case cst.TypeAlias():
                    return cst.Assign([cst.AssignTarget(node.name)], cst.Name("object"))
                case cst.ExceptHandler(type=cst.Tuple() as types):
                    brackets = {"lpar": [cst.LeftParen()], "rpar": [cst.RightParen()]}
                    return node.with_changes(type=types.with_changes(**brackets))
            return node

    return tree.visit(Respeller())


def _pieces(string: Any) -> Iterator[str]:
    """Code for each piece of a string's text, in order."""
    import libcst as cst

    if isinstance(string, cst.ConcatenatedString):
        yield from (*_pieces(string.left), *_pieces(string.right))
    elif isinstance(string, cst.FormattedString):
        yield from _formatted(string.parts, string.prefix.replace("f", ""), string.quote)
    else:
        yield _code_of(string)


def _formatted(parts: Sequence[Any], prefix: str, quote: str) -> Iterator[str]:
    for part in parts:
        if not hasattr(part, "expression"):
            # The letter keeps a last backslash or quotation mark from joining the closing ones.
            text = ast.literal_eval(f"{prefix}{quote}{part.value}z{quote}")[:-1]
            yield repr(text.replace("{{", "{").replace("}}", "}"))
            continue
        if part.equal:
            shown = (part.whitespace_before_expression, part.expression, part.equal)
            yield repr("".join(map(_code_of, shown)))
        conversion = part.conversion or ("r" if part.equal and not part.format_spec else "")
        field = "{0" + (f"!{conversion}" if conversion else "") + ":{1}}"
        layout = ", ".join(_formatted(part.format_spec or (), prefix, quote))
        yield f"{field!r}.format(({_code_of(_respell(part.expression))}), ''.join([{layout}]))"


def _code_of(node: Any) -> str:
    import libcst as cst

    return node.code if isinstance(node, cst.Module) else cst.Module([]).code_for_node(node)
