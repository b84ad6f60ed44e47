"""Turns a cell into an async function whose top-level declarations outlive it.

QuickJS has no top-level `await` or redeclaration for scripts. So declarations become assignments to globals,
and the last expression is returned. It reports no unhandled rejections either, so each async function tells the
kernel what it throws, each `catch` what it caught, and each `new Promise` what it made. Lines keep their numbers.
As in a REPL, the code is not strict, so assigning to an undeclared name makes a global.
"""

import json
import re
from collections.abc import Callable, Iterator

import quickjs
import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from cu_core.system.quotes import curly_quote_advice

_PARSER = Parser(Language(tree_sitter_javascript.language()))
_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_SCOPES = (
    *_FUNCTIONS,
    "function_expression",
    "generator_function",
    "arrow_function",
    "class_body",
    "method_definition",
)
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_BOUND_SIDE = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
# Optional calls, because a function that is passed to `evaluate` runs in a page, which has no kernel.
_REPORT_CAUGHT = "catch (__cu_error) { globalThis.__cu?.caught(__cu_error); try { throw __cu_error } catch"
_REPORT_THROWN = "} catch (__cu_error) { globalThis.__cu?.thrown(__cu_error); throw __cu_error } }"
_WATCHED_PROMISE = "(globalThis.__cu?.watching(Promise) ?? Promise)"
_UNSUPPORTED = "this syntax is not supported in a cell. Try ending each statement with a semicolon"


class CellSyntaxError(Exception):
    """A cell cannot be parsed. The message gives the line and column in the model's own code."""

    def __init__(self, problem: str, line: int, column: int, advice: str = "") -> None:
        super().__init__(f"SyntaxError: {problem} (line {line}, column {column}){advice}")
        self.line = line


def prepare_cell(code: str, context: quickjs.Context) -> tuple[quickjs.Object, str]:
    """The cell as a function, and the names that it declares with their kinds, as JSON."""
    rewriter = _Rewriter(code)
    # QuickJS sees the cell as written first: its messages are better, and its columns are the model's.
    _as_function(rewriter.source.decode(), context.compile)
    rewriter.refuse_unparsed()
    try:
        return _as_function(rewriter.rewrite(), context.eval), json.dumps(rewriter.declared)
    except CellSyntaxError as error:
        # The two parsers disagree on where a statement without a semicolon ends.
        raise CellSyntaxError(_UNSUPPORTED, error.line, 1) from None


def _as_function(body: str, compile_source: Callable[[str], quickjs.Object]) -> quickjs.Object:
    try:
        return compile_source(f"(async function __cu_cell() {{\n{body}\n}})")
    except quickjs.JSException as error:
        problem, _, stack = str(error).partition("\n")
        place = re.search(r":(\d+):(\d+)", stack)
        line, column = (int(place[1]) - 1, int(place[2])) if place else (1, 1)
        lines = body.split("\n")
        if line > len(lines):
            problem, line, column = "unexpected end of input", len(lines), len(lines[-1]) + 1
        else:  # QuickJS counts bytes.
            column = len(lines[line - 1].encode()[: column - 1].decode(errors="replace")) + 1
        advice = curly_quote_advice(body, line)
        raise CellSyntaxError(problem.removeprefix("SyntaxError: "), line, column, advice) from None


class _Rewriter:
    def __init__(self, code: str) -> None:
        self.source = code.removeprefix("\ufeff").encode()
        self.declared: dict[str, str] = {}
        self._edits: list[tuple[int, int, str]] = []
        if self.source.startswith(b"#!"):
            self.source = b"//" + self.source[2:]
        if (nul := self.source.find(b"\0")) >= 0:
            raise self._error("a NUL character must be written as \\0", nul)
        self._root = _PARSER.parse(self.source).root_node
        self._statements = [node for node in self._root.named_children if not node.is_extra]
        for statement in self._statements:
            if statement.type in ("import_statement", "export_statement"):
                raise self._error(
                    "import and export are not available: cells have no modules", statement.start_byte
                )

    def refuse_unparsed(self) -> None:
        node = self._root
        while node.has_error and (inner := next((child for child in node.children if child.has_error), None)):
            node = inner
        if self._root.has_error:
            raise self._error(_UNSUPPORTED, node.start_byte)

    def rewrite(self) -> str:
        hoisted = []
        for statement in self._statements:
            if statement.type == "lexical_declaration":
                self._assign_instead(statement, _text(statement.children[0]))
            elif statement.type == "class_declaration":
                name = self._declare(_field(statement, "name"), "class")
                self._surround(statement, f";{name} = ", ";")
            elif statement.type in _FUNCTIONS:
                # Renamed, so that callers reach it through the global and see a later redefinition.
                name = self._declare(_field(statement, "name"), "function")
                self._surround(_field(statement, "name"), "__cu_", "")
                hoisted.append(f"{name} = __cu.named(__cu_{name}, {json.dumps(name)});")
        if any(
            word in self.source for word in (b"var", b"function", b"import", b"catch", b"async", b"Promise")
        ):
            self._rewrite_nested()
        last = self._statements[-1] if self._statements else None
        if last and last.type == "expression_statement":
            self._surround(next(node for node in last.named_children if not node.is_extra), "return (", ")")
        pieces, done = ["".join(hoisted).encode()], 0
        for start, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self.source[done:start], text.encode()]
            done = end
        return b"".join([*pieces, self.source[done:]]).decode()

    def _rewrite_nested(self) -> None:
        pending = [(statement, True) for statement in self._statements]
        while pending:
            node, at_top = pending.pop()
            if node.type == "import":
                self._replace(node, "__cu.refuseImport")
            elif node.type == "catch_clause":
                self._replace(node.children[0], _REPORT_CAUGHT)
                self._surround(node, "", "}")
            elif node.type == "new_expression" and _text(made := _field(node, "constructor")) == "Promise":
                self._replace(made, _WATCHED_PROMISE)
            elif at_top and node.type in ("statement_block", "switch_case", "switch_default"):
                self._keep_functions_in(node)
            elif node.type in _SCOPES and any(child.type == "async" for child in node.children):
                self._report_thrown(_field(node, "body"))
            elif at_top and node.type == "variable_declaration":
                self._assign_instead(node, "var")
            elif at_top and node.type == "for_in_statement":
                kind = node.child_by_field_name("kind")
                if kind and kind.type == "var":
                    self._replace(kind, "")
                    self._declare(_field(node, "left"), "var")
            pending += [(child, at_top and node.type not in _SCOPES) for child in node.named_children]

    def _keep_functions_in(self, block: Node) -> None:
        """Code that is not strict also makes a `var` of a block's function, which would hide the global of that name."""
        names = [_field(each, "name") for each in block.named_children if each.type in _FUNCTIONS]
        for name in names:
            self._surround(name, "__cu_", "")
        kept = (
            f"let {name} = __cu.named(__cu_{name}, {json.dumps(name)});" for name in set(map(_text, names))
        )
        self._surround(next(each for each in block.children if each.type in ("{", ":")), "", "".join(kept))

    def _report_thrown(self, body: Node) -> None:
        if body.type == "statement_block":
            self._surround(body, "{ try ", _REPORT_THROWN.removeprefix("}"))
        else:
            self._surround(body, "{ try { return (", f") {_REPORT_THROWN}")
        # What surrounds the function may end at the same place, and must close after it.
        self._edits.insert(0, self._edits.pop())

    def _assign_instead(self, declaration: Node, kind: str) -> None:
        """`let a = 1, {b} = c` becomes `var __cu_ = (a = 1), __cu_ = ({b} = c)`, which fits wherever it stood."""
        self._replace(declaration.children[0], "var")
        for declarator in declaration.named_children:
            if declarator.type == "variable_declarator":
                self._declare(_field(declarator, "name"), kind)
                if declarator.child_by_field_name("value"):
                    self._surround(declarator, " __cu_ = (", ")")
                elif kind == "var":
                    self._replace(declarator, "__cu_")
                else:
                    self._surround(declarator, " __cu_ = (", " = void 0)")
        if not any(child.type == ";" for child in declaration.children):
            self._surround(declaration, "", ";")  # Without it, the next line could continue the expression.

    def _declare(self, pattern: Node, kind: str) -> str:
        for name in _bound_names(pattern):
            self.declared[name] = kind
        return _text(pattern)

    def _replace(self, node: Node, text: str) -> None:
        self._edits.append((node.start_byte, node.end_byte, text))

    def _surround(self, node: Node, before: str, after: str) -> None:
        last = node
        while last.child_count:  # A node can take in the comment that follows it.
            last = next(child for child in reversed(last.children) if not child.is_extra)
        self._edits += [(node.start_byte, node.start_byte, before), (last.end_byte, last.end_byte, after)]

    def _error(self, problem: str, offset: int) -> CellSyntaxError:
        lines = self.source[:offset].decode(errors="replace").split("\n")
        return CellSyntaxError(problem, len(lines), len(lines[-1]) + 1)


def _bound_names(pattern: Node) -> Iterator[str]:
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type in _NAMES:
            yield _text(node)
        else:
            pending += (
                [_field(node, _BOUND_SIDE[node.type])] if node.type in _BOUND_SIDE else node.named_children
            )


def _field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    assert child
    return child


def _text(node: Node) -> str:
    return (node.text or b"").decode()
