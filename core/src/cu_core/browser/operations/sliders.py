"""Moves a slider with real arrow keys, since apps commit its value at the end of a gesture."""

import math
import re

from cu_core.browser.chromium import activity, keyboard
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PageRefusal
from cu_core.browser.operations.entering import press_chord, quoted
from cu_core.browser.tabs.access import TabAccess
from cu_core.ui.keys import Chord

MAX_PRESSES = 2000
FAR_STEPS = 20
"""From this far away, the page keys are tried."""
_ARROWS = (("Right", "Left"), ("Up", "Down"))


class _Slider:
    def __init__(self, access: TabAccess, document: Document, index: int, value: float) -> None:
        self.access, self.document, self.index, self.value = access, document, index, value
        self.presses = 0

    async def press(self, key: str) -> float:
        """Returns how far that moved it."""
        self.presses += 1
        await press_chord(self.access, self.index, Chord((), key))
        await activity.keep_pace(self.document)
        before, self.value = self.value, float(await self.document.call("sliderValue"))
        return self.value - before

    async def approach(self, wanted: float) -> None:
        for arrows in _ARROWS:
            forward, back = arrows if wanted > self.value else arrows[::-1]
            needed = wanted - self.value
            # Right to left, the keys are the other way round.
            if (step := await self.press(forward)) * needed <= 0:
                forward, step = back, await self.press(back)
            if step * needed > 0:
                break
        else:
            return
        if (wanted - self.value) / step > FAR_STEPS:
            page, other = ("Page_Up", "Page_Down") if step > 0 else ("Page_Down", "Page_Up")
            leap = await self.press(page)
            while leap / step > 0 and (wanted - self.value) / leap >= 1 and self.presses < MAX_PRESSES:
                leap = await self.press(page)
            if (wanted - self.value) / step < 0:
                await self.press(other)
        while step and (wanted - self.value) / step > 0.5 and self.presses < MAX_PRESSES:
            step = await self.press(forward)


async def slide(access: TabAccess, document: Document, index: int, text: str) -> None:
    found = await document.call("beginSliding", index, text)
    wanted, slider = float(text), _Slider(access, document, index, found["value"])
    if math.isclose(wanted, slider.value):
        return
    if found["isNative"]:
        await access.before_input(document)
        slider.value = await document.call("slideNear", index, text)
        await activity.keep_pace(document)
    if math.isclose(wanted, slider.value):  # It has no steps. The key is still the end of a gesture.
        await press_chord(access, index, keyboard.NO_KEY)
    else:
        await slider.approach(wanted)
    await access.tab.settling.wait()
    reached = slider.value = await document.call("sliderValue")
    if not math.isclose(wanted, reached, abs_tol=1e-9):
        if not slider.presses or reached == found["value"]:
            raise PageRefusal(
                f"element {index} did not keep the value: it is still at {reached:g}. Try dragging it."
            )
        await slider.approach(found["value"])
        raise PageRefusal(
            f"element {index} cannot be set to {quoted(text)}: its keys led to {reached:g}. It is now at {slider.value:g}."
        )


async def type_number(access: TabAccess, document: Document, index: int, number: int) -> None:
    """For a spin button that holds no text of its own, as the parts of a date do."""
    for place, digit in enumerate(f"{number:02}"):
        await press_chord(access, None if place else index, Chord((), digit))
        await activity.keep_pace(document)
    if not re.match(rf"0*{number}(?!\d)", held := await document.call("spinnerValue", index)):
        raise PageRefusal(f"element {index} did not keep the value: it now holds {quoted(held)}")
