"""Where a frame lies in the document around it, which may have moved, scaled or turned it."""

from typing import NamedTuple

from cu_core.browser.chromium.document import Document


class Placement(NamedTuple):
    """The terms of a CSS `matrix()`."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def outward(self, x: float, y: float) -> tuple[float, float]:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f

    def inward(self, x: float, y: float) -> tuple[float, float]:
        x, y, area = x - self.e, y - self.f, self.a * self.d - self.b * self.c or 1
        return (self.d * x - self.c * y) / area, (self.a * y - self.b * x) / area


async def placement_of(frame_id: str, outer: Document) -> Placement:
    await outer.introduce_frames()
    return Placement(*await outer.call("frameMatrix", frame_id))
