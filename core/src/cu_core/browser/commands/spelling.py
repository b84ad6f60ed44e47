"""One operation as a command: its name, its route, its fields, and the words and fields of its answer."""

import inspect
import re
from collections.abc import Mapping
from pathlib import PurePath
from types import NoneType
from typing import Annotated, Any, get_origin

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from cu_core.operations.declaration import Command, Declaration
from cu_core.operations.parameters import REQUIRED, Mark, Parameter, Parameters
from cu_core.operations.results import Matches

Port = Annotated[int, Meta(ge=1, le=65535), "the browser's debugging port"]


class Answer(Struct):
    """What a command returns if it words its own answer."""

    fields: dict[str, Any]
    """The HTTP response, and what `--json` prints."""
    text: str
    """What the command prints."""
    failed: bool = False
    """The command exits with 1, although HTTP answers 200."""


def done(text: str, /, **fields: object) -> Answer:
    return Answer({"ok": True, **fields}, text)


def kebab(camel: str) -> str:
    return re.sub("[A-Z]", lambda found: f"-{found[0].lower()}", camel)


class SpelledOperation:
    def __init__(self, declaration: Declaration, command: Command, original: Declaration | None) -> None:
        """A function that takes `**options` gets those of `original`, the tab operation that has its name."""
        self.declaration, self.command = declaration, command
        self.name = command.name or kebab(declaration.name.rpartition(".")[2])
        self.route = None if "http" in declaration.left_out else command.route or self.name
        self.method = command.method or ("GET" if declaration.effect == "read" else "POST")
        listed = [each for each in declaration.parameters.listed if Mark.JS_ONLY not in each.parts]
        if original and inspect.getfullargspec(declaration.function).varkw:
            listed += original.parameters.options
        self.own = [self._spelled(each) for each in listed]
        self.elements = [each.name for each in listed if Mark.ELEMENT in each.parts]
        self.switches = {each.field: each for each in command.switches if each.field}
        more = [Parameter(field, bool, False) for field in self.switches]
        self.checks_port = not any(each.name == "port" for each in listed)
        """Any request may name a port. Unless the command takes one itself, it must be that of the browser in use."""
        more += [Parameter("port", Port | None, None)] if self.checks_port else []
        self.parameters = Parameters([*self.own, *more])

    def arguments(self, body: Mapping[str, object]) -> dict[str, Any]:
        """The function's keyword arguments, with elements still as refs."""
        sent = dict(body)
        for each in self.own:
            if (
                each.is_option
                and any(get_origin(part) is list for part in each.parts)
                and isinstance(text := sent.get(each.field), str)
            ):
                sent[each.field] = text.split(",")
        arguments = self.parameters.check(sent, strict=False)
        for field, switch in self.switches.items():
            if arguments.pop(field):
                arguments[switch.parameter] = switch.value
        return arguments

    def answer(self, body: Mapping[str, object], result: object, **more: str) -> Answer:
        if isinstance(result, Answer):
            return replace(result, fields={**more, **result.fields})
        value, kind = msgspec.to_builtins(result), self.declaration.result
        if self.command.says:
            files = {
                each.field: _file_names(body[each.field])
                for each in self.own
                if Mark.PATH in each.parts and each.field in body
            }
            words = {**body, **files, **more, "result": value}.items()
            text = self.command.says.format_map(
                {name: ", ".join(each) if isinstance(each, list) else each for name, each in words}
            )
        else:
            text = value if kind in (str, Matches) else "done" if kind is NoneType else as_json(value)
        return done(text, **more, **({} if kind is NoneType else {self.command.gives: value}))

    def _spelled(self, parameter: Parameter) -> Parameter:
        field = self.command.fields.get(parameter.name, "")
        if Mark.ELEMENT not in parameter.parts:
            return replace(parameter, spelled=field)
        ref: Any = Annotated[str | None if type(None) in parameter.parts else str, parameter.help]
        is_flag = parameter.is_option or parameter.name in self.command.flags
        default = None if is_flag else REQUIRED
        return Parameter(parameter.name, ref, default, is_flag, field or "ref")


def _file_names(paths: Any) -> list[str]:
    return [PurePath(path).name for path in ([paths] if isinstance(paths, str) else paths)]


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode()
