"""An agent's latest operations, kept in memory for `cu watch`. The words for each are found only if someone looks."""

import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from cu_core.contract.operation import outcome_of
from cu_core.ui.credentials import mask_credentials
from cu_core.ui.views import View
from cu_core.watch.reports import Step

MAX_STEPS = 30
MAX_DETAIL = 80
_STATE = re.compile(r"(?:, |\s)(?:Value:|URL:|\[|\()")


class Timeline:
    def __init__(self) -> None:
        self.caller: str | None = None
        self.title = ""
        self.handle = ""
        """The tab or the window that was used last."""
        self.views: dict[str, View] = {}
        """The latest read of it, which says what an index stood for."""
        self._steps: deque[tuple[Step, object, View | None]] = deque(maxlen=MAX_STEPS)

    @contextmanager
    def step(self, name: str, handle: str, sent: list[object]) -> Iterator[None]:
        self.handle = handle or self.handle
        index = sent[0] if sent and type(sent[0]) is int else None
        step = Step(name, "", "running", time.time())
        if not name.startswith("flow."):
            self._steps.append((step, index, self.views.get(handle) if index is not None else None))
        try:
            yield
        except BaseException as error:
            step.outcome = outcome_of(error)
            raise
        step.outcome = "ok"

    def steps(self) -> list[Step]:
        for step, index, view in self._steps:
            if index is not None and not step.detail:
                line = view and re.search(rf"(?m)^\s*{index} (.+)", view.body)
                words = _STATE.split(line[1])[0] if line else f"element {index}"
                step.detail = mask_credentials(words)[:MAX_DETAIL]
        return [step for step, _, _ in self._steps]
