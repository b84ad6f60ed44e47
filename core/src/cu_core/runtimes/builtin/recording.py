"""Remembers the operations that succeeded, in memory only, until they are saved as a flow."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec

from cu_core.contract.approval import Target
from cu_core.errors import CuError
from cu_core.flows.files import readable_flows
from cu_core.flows.steps import TYPED, FlowStep, Workplace, digest_of, words_in
from cu_core.flows.trace import Trace, tracing
from cu_core.flows.writing import OPENING, READS, gives_data, method_of
from cu_core.operations.declaration import Declaration
from cu_core.operations.parameters import Mark
from cu_core.operations.results import Opened
from cu_core.runtimes.builtin.person import Person, is_window
from cu_core.ui.urls import BLANK, shown_origin

if TYPE_CHECKING:
    from cu_core.runtimes.builtin.cell import Cell

MAX_STEPS = 2000
MAX_WORDS = 200_000
MAX_MENTIONED = 8
TOOK_OVER = "Please do what you did here when this flow was recorded"
_WAITS = ("app.waitFor", "locator.waitFor", "tab.waitForText")
_OPENERS = ("cua.createBrowserTab", "browser.tabs.new", "cua.getApp", "cua.getTab")


class Recording:
    """One agent's steps since `cua.flows.start()` or the last save."""

    def __init__(self, person: Person) -> None:
        self.steps: list[FlowStep] = []
        self.is_started = False
        self.has_overflowed = False
        self.turn = 0
        self.patience_seconds: float | None = None
        """Set while a flow is being replayed."""
        self.last_handle = ""
        self.secrets: dict[str, str] = {}
        """Those that replays have entered, which a later save must keep out too."""
        # Taken out, so that the browser and the apps that this process starts do not inherit them.
        self.environment = {
            key: os.environ.pop(key) for key in list(os.environ) if key.startswith("CU_SECRET_")
        }
        self._person = person
        self._visits_noted = 0
        self._places: dict[str, Workplace] = {}
        self._windows: dict[str, Workplace] = {}
        """How each window was got. Unlike a tab, it cannot be asked later."""
        self._addresses: dict[str, str] = {}
        """Where each tab last was before a person first had it."""
        self._written: set[str] = set()
        self._mentioned: set[object] = set()

    def start(self, *, is_asked_for: bool) -> None:
        self.steps, self._places, self.has_overflowed = [], {}, False
        self.is_started, self._visits_noted = is_asked_for, len(self._person.visits)

    def steps_of_other_tasks(self) -> list[int]:
        """The numbers of the steps of each turn that acted, and on no site or app that the last such turn used."""
        uses: dict[int, set[Target]] = {step.turn: set() for step in self.steps if step.is_action}
        for step in self.steps:
            uses.get(step.turn, set()).update(step.uses)
        latest = uses.pop(max(uses, default=0), set())
        others = {turn for turn, used in uses.items() if not used & latest}
        return [number for number, step in enumerate(self.steps, 1) if step.turn in others]

    def note_code(self, code: str) -> None:
        if len(self._written) > MAX_WORDS:
            self._written.clear()
        self._written |= words_in([code, re.sub(r"\\[nrt]", " ", code)])

    def note_visits(self) -> None:
        """A replay asks for the person where they stepped in. Nothing is known of what they did."""
        visits, self._visits_noted = self._person.visits[self._visits_noted :], len(self._person.visits)
        for visit in (each for each in visits if not each.is_void):
            place = self._place(visit.handle, Trace(url=self._addresses.get(visit.handle, BLANK)))
            self._add(FlowStep("cua.askUser", place, {"message": visit.request or TOOK_OVER}))

    @contextmanager
    def step(self, cell: "Cell", declared: Declaration, sent: list[object]) -> Iterator[list[object]]:
        """Goes around a cell's call, whose result is to be added to the list that it gives."""
        trace = Trace(self.is_started, self.patience_seconds is not None, self.patience_seconds or 0)
        asked_before = len(cell.required)
        results: list[object] = []
        try:
            with tracing(trace):
                yield results
        except CuError:
            if trace.fields_set:
                self._note(cell, declared, sent, trace, None, asked_before)
            raise
        self._note(cell, declared, sent, trace, results[0], asked_before)

    def _note(
        self, cell: "Cell", declared: Declaration, sent: list[Any], trace: Trace, result: object, since: int
    ) -> None:
        self.note_visits()
        if cell.agent.withheld.mask(trace.url) != trace.url:
            trace.url = shown_origin(trace.url)
        name, is_opener = declared.name, declared.name in _OPENERS
        if not is_opener and name.startswith(("cua.", "nodeRepl.", "flow.")):
            return
        handle = result.handle if isinstance(result, Opened) else str(result if is_opener else sent[0])
        arguments, options = _fields(declared, sent if is_opener or name == "tab.close" else sent[1:])
        asked = (target for target, tab in cell.required[since:] if tab in (None, handle))
        uses = list(dict.fromkeys(each for each in asked if each.kind in ("site", "app")))
        self.last_handle = "" if name == "tab.close" else handle
        if trace.url and not self._was_visited(handle):
            self._addresses[handle] = trace.url
        self._mention_flows(cell, uses)
        if is_opener:
            if place := self._opened(name, handle, {**arguments, **options}, result, trace):
                self._add(FlowStep(OPENING, place, uses=uses, is_action=False))
            return
        if name == "tab.close":
            return  # The last action may still be on its way to the server, and a replay leaves it no pause.
        marked = [each.field for each in declared.parameters.marked(Mark.ELEMENT)]
        step = FlowStep(name, Workplace("", ""), arguments, options, marked, trace, uses)
        if method_of(step) in READS and gives_data(step):
            step.is_action, step.digest = False, digest_of(msgspec.to_builtins(result))
        elif declared.effect == "act":
            step.unwritten = words_in([arguments.get(each) for each in TYPED]) - self._written
        elif name in _WAITS:
            step.is_action = False
        else:
            return
        step.place = self._place(handle, Trace(url=BLANK) if name == "tab.goto" else trace)
        self._add(step)

    def _opened(
        self, name: str, handle: str, given: dict[str, Any], result: object, trace: Trace
    ) -> Workplace | None:
        if isinstance(result, Opened) and result.kind == "app":
            is_by_id = not isinstance(given["app"], str)
            if is_by_id and handle in self._windows:
                return None
            address = result.properties["id"] if is_by_id else given["app"]
            place = Workplace("app", address, given.get("file"), result.properties["windowId"], is_by_id)
            if handle in self._places and not place.file:
                return None
            self._windows[handle] = place
        elif name == "cua.getTab":
            return None if handle in self._places else self._place(handle, trace)
        else:
            place = Workplace("tab", given["url"] or BLANK)
        self._places[handle] = place
        return place

    def _place(self, handle: str, trace: Trace) -> Workplace:
        if handle not in self._places:
            url = trace.url
            if url not in ("", BLANK, self._addresses.get(handle)) and self._was_visited(handle):
                url = shown_origin(url)  # The rest may hold what the person typed.
            tab = Workplace("tab", url or BLANK, is_found=trace.is_popup)
            self._places[handle] = (
                self._windows.get(handle, Workplace("app", "")) if is_window(handle) else tab
            )
        return self._places[handle]

    def _was_visited(self, handle: str) -> bool:
        return any(each.handle == handle for each in self._person.visits)

    def _add(self, step: FlowStep) -> None:
        self.has_overflowed |= len(self.steps) >= MAX_STEPS
        if not self.has_overflowed:
            step.turn = self.turn
            self.steps.append(step)

    def _mention_flows(self, cell: "Cell", uses: list[Target]) -> None:
        if not (new := set(uses) - self._mentioned):
            return
        self._mentioned |= new
        flows = (
            []
            if self.patience_seconds is not None
            else [each for each in readable_flows() if new & set(each.uses)]
        )
        if calls := [f"{each.name}({', '.join(each.params)})" for each in flows[:MAX_MENTIONED]]:
            cell.output.advise(
                f"Saved flows here: {', '.join(calls)}. Run one with cua.flows.run(name, params)."
            )


def _fields(declared: Declaration, sent: list[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A call's arguments and its options, without those that say how to print."""
    parameters = declared.parameters
    *given, extra = [*sent, *[None] * (len(parameters.arguments) + 1)][: len(parameters.arguments) + 1]
    arguments: dict[str, Any] = {
        each.field: value for each, value in zip(parameters.arguments, given, strict=True)
    }
    options = {
        key: value for key, value in (extra or {}).items() if key in parameters.by_field and value is not None
    }
    if options.get("length") == 2**31:  # The kernel adds it to a read that is not printed.
        del options["length"]
    for each in parameters.marked(Mark.PATH):
        paths = [arguments[each.field]] if isinstance(arguments[each.field], str) else arguments[each.field]
        arguments[each.field] = [os.path.abspath(os.path.expanduser(path)) for path in paths]
    return arguments, options
