"""Writes remembered steps as a flow's script."""

from collections.abc import Sequence
from typing import Any

import msgspec

from cu_core.errors import BadInput
from cu_core.flows.files import Flow, flow_of
from cu_core.flows.locators import Unsaveable, locator_code
from cu_core.flows.steps import TYPED, FlowStep, Workplace, leaves_of, words_in
from cu_core.flows.values import Code, Substitution, literal
from cu_core.operations.parameters import Named
from cu_core.ui.cards import is_card_number
from cu_core.ui.credentials import mask_credentials

OPENING = "open"
"""The name of the step that opens a tab or an app."""
LOOKS = ("getAXState", "find")
"""These are mostly read for their indexes, so they are kept only where they gave an answer or a value."""
READS = (
    *LOOKS,
    "getText",
    "getTable",
    "getValue",
    "getRange",
    "getDownload",
    "text",
    "query",
    "queryOne",
    "info",
)
_PRINTING = (*LOOKS, "getText", "getRange")
_VARYING = (*TYPED, "url", "paths", "username", "range", "start", "message", "prefix", "suffix")
"""Beside its elements, the fields of a step in which a parameter may stand."""
_ONLY_A_VIEW = ("scroll", "scrollBy")
_OF_ONE = {
    "innerText": "innerText", "textContent": "textContent", "value": "inputValue", "attribute": "getAttribute",
    "checked": "isChecked", "enabled": "isEnabled", "innerHTML": "innerHTML",
}  # fmt: skip
_OF_ALL = {"innerText": "allInnerTexts", "textContent": "allTextContents", "count": "count"}
_POINT = "it aims at a point, which a replay cannot check. Pass {points: true} if that will do"
_WORKED_OUT = (
    "A step enters a value that a cell's code worked out. The flow enters that same value each time, and stops "
    "if a read before it has changed. If it should vary, make it a parameter."
)
_CHECKED_IN_PART = (
    "A large page's names were checked only near their elements. "
    "After cua.flows.start() they are checked on all of it."
)


def method_of(step: FlowStep) -> str:
    return step.name.rpartition(".")[2]


def gives_data(step: FlowStep) -> bool:
    """A locator is also asked for indexes and states, on the way to an action."""
    known = {"locator.query": _OF_ALL, "locator.queryOne": _OF_ONE}.get(step.name)
    return known is None or {**step.arguments, **step.options}.get("property") in known


class FlowWriter:
    """`notes` are for the agent that saves. They quote no page."""

    def __init__(self, steps: Sequence[FlowStep], values: Substitution, *, points: bool, skip: Sequence[int]):
        self.notes: dict[str, None] = {}
        self._steps = {number: step for number, step in enumerate(steps, 1) if number not in skip}
        self._values = values
        self._may_point = points
        self._variables: dict[Workplace, str] = {}
        self._lines: list[str] = []

    def flow(self, name: str) -> Flow:
        values = self._values
        self._write()  # This finds the secrets, which an earlier step may hold too.
        values.in_texts |= values.values.keys() - values.found
        self._write()
        if unused := [key for key in values.values if key not in values.found and key not in values.secrets]:
            raise BadInput(f"no step used the value that was given for {', '.join(unused)}")
        values.refuse_if_in_doubt()
        uses = list(dict.fromkeys(each for step in self._steps.values() for each in step.uses))
        params = {key: value for key, value in values.values.items() if key not in values.secrets}
        secrets = [key for key in values.secrets if key in values.found]
        return flow_of(name, uses, params, secrets, "\n".join(self._lines))

    def _write(self) -> None:
        self._variables, self._lines = {}, []
        answers: list[str] = []
        problems: list[str] = []
        sources, last_action = (
            self._sources(),
            max((n for n, step in self._steps.items() if step.is_action), default=0),
        )
        answering = self._answering(last_action)
        for number, step in self._steps.items():
            try:
                if step.name == OPENING:
                    self._variable(step.place)
                elif number in sources:
                    self._lines.append(
                        f"await cua.flows.unchanged({self._call(step)}, {literal(step.digest)});"
                    )
                elif number in answering:
                    answers.append(f"read{len(answers) + 1}")
                    self._lines.append(f"const {answers[-1]} = {self._call(step)};")
                elif not step.digest:
                    self._lines.append(f"{self._call(step)};")
            except Unsaveable as why:
                if method_of(step) not in _ONLY_A_VIEW:  # An action scrolls to its own target.
                    problems.append(f"Step {number}, {step.name}: {why}.")
        if problems:
            raise BadInput(
                "\n".join(["the flow was not saved.", *problems[:10]])
                + "\nLeave steps out with {skip: [numbers]}, or call cua.flows.start() and do the task another way."
            )
        if len(answers) == 1 and self._lines[-1].startswith("const read1 = "):
            self._lines[-1] = self._lines[-1].replace("const read1 =", "return", 1)
        elif answers:
            self._lines.append(
                f"return {answers[0] if len(answers) == 1 else literal(list(map(Code, answers)))};"
            )

    def _answering(self, last_action: int) -> set[int]:
        """Every read of data, and the looks after the last action. Of a read that was repeated, the last."""
        kept: dict[object, int] = {}
        actions = 0
        for number, step in self._steps.items():
            actions += step.is_action
            is_passing = step.options.get("property") in ("checked", "enabled") or method_of(step) in (
                *LOOKS,
                "info",
            )
            if step.digest and (number > last_action or not is_passing):
                what = (
                    "download"
                    if method_of(step) in ("getDownload", "text")
                    else repr((step.name, step.arguments, step.options))
                )
                kept[actions, step.place, what] = number
        return set(kept.values())

    def _sources(self) -> set[int]:
        """The reads from which a later step's text may have been worked out."""
        given = words_in(list(self._values.values.values()))
        sources: set[int] = set()
        reads: list[int] = []
        for number, step in self._steps.items():
            if step.digest:
                reads.append(number)
            elif step.unwritten - given:
                data = [
                    each
                    for each in reads
                    if method_of(self._steps[each]) not in (*LOOKS, "info", "getDownload")
                ]
                sources.update(data, reads[-1:])
                self.notes[_WORKED_OUT] = None
        return sources

    def _variable(self, place: Workplace) -> str:
        """It is declared where it is first needed."""
        if place not in self._variables:
            others = [each for each in self._variables if each.kind == place.kind]
            quiet: dict[str, Any] = {"emit": False}
            if place.kind == "app":
                if place.is_found and others:
                    raise Unsaveable("its window was picked by an id. Use cua.getApp(name, {file})")
                file = {"file": self._values.put_in(place.file)} if place.file else {}
                opening = f"getApp({literal(place.address)}, {literal(file | quiet)})"
            elif place.is_found and others:
                opening = f"getTab({literal({'url': self._url(place.address)})}, {literal(quiet)})"
            else:
                opening = f'createBrowserTab("chrome", {literal(self._url(place.address))}, {literal(quiet)})'
            self._variables[place] = f"{place.kind}{len(others) + 1 if others else ''}"
            self._lines.append(f"const {self._variables[place]} = await cua.{opening};")
        return self._variables[place]

    def _url(self, url: str) -> Any:
        if mask_credentials(url) != url:
            return self._values.secret(url, "address")
        return self._values.put_in(url, "url")

    def _call(self, step: FlowStep) -> str:
        owner, method = self._variable(step.place), method_of(step)
        if step.name.startswith("locator."):
            return f"await {self._on_locator(step, owner)}"
        if method == "fill":
            return self._fill(step, owner)
        arguments = [self._field(step, *each) for each in step.arguments.items()]
        options = {key: self._field(step, key, each) for key, each in step.options.items()}
        if options.get("position") == "center":
            del options["position"]
        if step.name == "cua.askUser":
            return f"await cua.askUser({literal(arguments[0])}, {owner})"
        if step.name == "download.text":
            return f"await (await {owner}.getDownload()).text({literal(options) if options else ''})"
        if step.name == "tab.getDownload":
            return f"(await {owner}.getDownload({literal(options) if options else ''})).path()"
        if step.name == "keyboard.press" and isinstance(index := step.arguments["index"], int):
            callee, arguments[0] = f"{owner}.pressKey", self._target(step, index)
        elif step.name.startswith(("keyboard.", "mouse.")):
            if step.name.startswith("mouse.") and not self._may_point:
                raise Unsaveable(_POINT)
            spelled = {"mouseButton": "button", "durationMs": "delay", "delayMs": "delay"}
            callee, options = (
                f"{owner}.playwright.{step.name}",
                {spelled.get(key, key): each for key, each in options.items()},
            )
            arguments = arguments[step.name == "keyboard.press" :]
        elif step.name.startswith(("tab.", "app.")):
            callee = f"{owner}.{step.name[4:]}"
        else:
            raise Unsaveable("cu cannot tell what a script in the page acts on")
        options |= {"emit": False} if method in _PRINTING else {}
        while not options and arguments and arguments[-1] is None:
            arguments.pop()
        return f"await {callee}({', '.join(map(literal, [*arguments, *filter(None, [options])]))})"

    def _on_locator(self, step: FlowStep, owner: str) -> str:
        given = {**step.arguments, **step.options}
        if "steps" not in given:
            raise Unsaveable("a flow has no step for this. Use click or upload")
        locator = locator_code(f"{owner}.playwright", given["steps"], self._values)
        if step.name == "locator.waitFor":
            return f"{locator}.waitFor({literal({key: given[key] for key in ('state', 'timeout') if given[key]})})"
        method = (_OF_ALL if step.name == "locator.query" else _OF_ONE)[given["property"]]
        return f"{locator}.{method}({literal(given['argument']) if given.get('argument') else ''})"

    def _field(self, step: FlowStep, field: str, value: Any) -> Any:
        if value is None:
            return None
        if field in step.elements:
            return self._target(step, value)
        if field == "into":
            windows = (
                each.place for each in self._steps.values() if each.place.window_id == value["windowId"]
            )
            if (place := next(windows, None)) is None:
                raise Unsaveable("it drags into a window that the flow does not open")
            return Code(self._variable(place))
        if field == "key" and step.trace.secret_at:
            raise Unsaveable("it types a password key by key. Use setValue")
        if field == "url":
            return self._url(value)
        if field in TYPED and not step.digest:
            return self._entered(value, is_secret=field == "password" or bool(step.trace.secret_at))
        return self._values.put_in(value) if field in _VARYING else value

    def _fill(self, step: FlowStep, owner: str) -> str:
        """Its keys are plain names, so a field that needs more than that has them all set one by one."""
        filled = []
        for place, name in enumerate(step.trace.fields_set):
            key = self._target(step, int(name) if name.isdecimal() and step.place.kind == "tab" else name)
            value = self._entered(step.arguments["values"][name], is_secret=place in step.trace.secret_at)
            filled.append((key, value))
        if len({key for key, _ in filled if isinstance(key, str)}) == len(filled):
            return f"await {owner}.fill({literal(dict(filled))})"
        return ";\n".join(
            f"await {owner}.setValue({literal(key)}, {literal(value)})" for key, value in filled
        )

    def _entered(self, value: Any, *, is_secret: bool) -> Any:
        if any(is_card_number(str(each)) for each in leaves_of(value)) and not isinstance(value, list | dict):
            return self._values.secret(value, "card")
        if isinstance(value, str) and mask_credentials(value) != value:
            return self._values.secret(value, "address")
        if is_secret and not isinstance(value, bool | list) and str(value).strip():
            return self._values.secret(value)
        return self._values.put_in(value)

    def _target(self, step: FlowStep, given: Any) -> Any:
        if isinstance(given, list):
            if not self._may_point:
                raise Unsaveable(_POINT)
            return given
        if not isinstance(given, int):
            named = given if isinstance(given, str) else msgspec.convert(given, Named)
            return self._named(step.trace.stricter.get(_as_named(named).name, named))
        if given == 0 and step.place.kind == "app":
            return 0  # The window itself.
        aim = step.trace.aims.get(given)
        if not (aim and aim.names):
            raise Unsaveable("no name fits its element and no other")
        if aim.is_checked_in_part:
            self.notes[_CHECKED_IN_PART] = None
        # A row goes by the text that is a parameter, if it has one.
        wanted = {str(each) for each in self._values.values.values()}
        chosen = _as_named(next((each for each in aim.names if _as_named(each).row in wanted), aim.names[0]))
        if chosen.row not in wanted and isinstance(self._values.put_in(chosen.name, "name"), Code):
            chosen = Named(chosen.role, chosen.name)  # Another value's element is in another row.
        return self._named(chosen)

    def _named(self, target: str | Named) -> Any:
        fields = msgspec.to_builtins(_as_named(target))
        for key in fields.keys() & {"name", "row"}:
            fields[key] = self._values.put_in(fields[key], "name")
        return fields["name"] if fields.keys() == {"name"} else fields


def _as_named(target: str | Named) -> Named:
    return Named(name=target) if isinstance(target, str) else target
