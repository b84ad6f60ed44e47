"""Pictures of a tab. Frames on sites that are not approved are left out."""

from itertools import product
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from cu_core.browser.chromium.document import Document
from cu_core.browser.chromium.frames import Frame
from cu_core.browser.chromium.placement import placement_of
from cu_core.browser.chromium.zoom import zoom_of
from cu_core.browser.notices import Notice
from cu_core.browser.tabs.access import TabAccess
from cu_core.browser.tabs.hidden_frames import without_unapproved_frames
from cu_core.errors import BadInput
from cu_core.operations.declaration import Command, operation
from cu_core.operations.results import Picture
from cu_core.ui.images import MAX_SIDE, fitting_scale

JPEG_QUALITY = 80
LEGIBLE_SCALE = 0.5
FULL_SCREEN_WITHOUT_ONE = (1920, 1080)
Format = Literal["jpeg", "png"]
Purpose = Literal["model", "vision", "file"]
# Pixels for each CSS pixel (None: the screen's own), the longest side, and the most pixels.
_LIMITS: dict[Purpose, tuple[float | None, int, float]] = {
    "model": (1, MAX_SIDE, MAX_SIDE**2),
    "vision": (None, MAX_SIDE, 1.15e6),  # Anthropic's API scales a larger picture down.
    "file": (None, 16_000, 32e6),  # Chrome cannot draw much more at once.
}


class Box(Struct, frozen=True, forbid_unknown_fields=True):
    """In CSS pixels, from the corner of the viewport."""

    x: float
    y: float
    width: Annotated[float, Meta(gt=0)]
    height: Annotated[float, Meta(gt=0)]


class BoxList(NamedTuple):
    x: float
    y: float
    w: Annotated[float, Meta(gt=0)]
    h: Annotated[float, Meta(gt=0)]


Clip = Annotated[Box | BoxList | None, "only this box of the viewport, in CSS pixels"]


def box_of(clip: Clip) -> Box | None:
    return Box(*clip) if isinstance(clip, BoxList) else clip


class Viewport(Struct, frozen=True):
    left: float
    top: float
    width: float
    height: float
    pixel_ratio: float
    page_width: float
    page_height: float

    @property
    def scale(self) -> float:
        """Screenshot pixels for each CSS pixel, in the pictures that a model is given."""
        return fitting_scale(self.width, self.height)

    @property
    def size(self) -> dict[str, int]:
        return {"width": round(self.width), "height": round(self.height)}

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)


class Shot(Struct, frozen=True):
    data: str
    """Base64."""
    box: Box
    viewport: Viewport


async def viewport(document: Document) -> Viewport:
    return Viewport(*await document.call("viewport"))


@operation("tab.getScreenshot", "read", None)
async def screenshot(access: TabAccess, *, full_page: bool = False, clip: Clip = None) -> Picture:
    """A picture of at most 1,568 px a side. Points refer to the plain picture of the viewport."""
    return Picture((await capture(access, full_page=full_page, clip=box_of(clip))).data)


@operation(
    "tab.resize",
    "act",
    Command(says="resized to {result[width]}x{result[height]}", gives="viewport"),
    not_in_js="a cell has `tab.playwright.setViewportSize`, which is undone when the turn ends",
)
async def resize(
    access: TabAccess,
    width: int = 0,
    height: int = 0,
    *,
    fullscreen: Annotated[bool, "fill the screen"] = False,
) -> dict[str, int]:
    """Set the size of the viewport, in CSS pixels."""
    width, height = FULL_SCREEN_WITHOUT_ONE if fullscreen else (width, height)
    if not 100 <= min(width, height) <= max(width, height) <= 8000:
        raise BadInput(f"width and height must each be from 100 to 8000, not {width} and {height}")
    async with access.acting():
        if fullscreen and not access.browser.identity.headless:
            await access.browser.fill_screen(access.tab)
        else:
            access.tab.emulation.keep_size((width, height))
        await access.tab.main.document.let_page_run(paint=True)
    return (await viewport(await access.enter())).size


async def capture(
    access: TabAccess,
    full_page: bool = False,
    clip: Box | None = None,
    index: int | None = None,
    format: Format = "jpeg",
    purpose: Purpose = "model",
) -> Shot:
    page = await access.enter()
    if index is not None:
        document = await access.element(index)
        await document.call("reveal", index)
        await document.let_page_run(paint=True)
        clip = await on_page(document.frame, Box(*await document.call("box", index)))
    view = await viewport(page)
    whole = Box(-view.left, -view.top, max(view.page_width, view.width), max(view.page_height, view.height))
    box = overlap(clip, whole) if clip else whole if full_page else view.box
    density, most_side, most_pixels = _LIMITS[purpose]
    fits = (most_side / max(box.width, box.height), (most_pixels / box.width / box.height) ** 0.5)
    scale = min(density or view.pixel_ratio, *fits)
    options: dict[str, object] = {"quality": JPEG_QUALITY} if format == "jpeg" else {}
    if box != view.box or scale != view.pixel_ratio:
        zoom = await zoom_of(access.tab)
        sides = {"x": view.left + box.x, "y": view.top + box.y, "width": box.width, "height": box.height}
        options["clip"] = {name: side * zoom for name, side in sides.items()} | {
            "scale": scale / view.pixel_ratio
        }
        is_inside = (
            min(box.x, box.y) >= 0 and box.x + box.width <= view.width and box.y + box.height <= view.height
        )
        options["captureBeyondViewport"] = not is_inside
    data = await without_unapproved_frames(access, lambda: access.tab.capture(format=format, **options))
    page.refuse_if_changed()
    if clip and max(clip.width - box.width, clip.height - box.height) >= 1 and index is None:
        shown = f"{box.x:g} {box.y:g} {box.width:g} {box.height:g}"
        access.tab.tell(Notice(f"The clip goes past the page's edge, so the picture shows {shown}."))
    if box != view.box and scale < LEGIBLE_SCALE:
        access.tab.tell(
            Notice(f"The picture is at {scale:.0%} of full size. For detail, take a clip or scroll.")
        )
    return Shot(data, box, view)


async def on_page(frame: Frame, box: Box) -> Box:
    """A box in a frame's viewport, in the tab's."""
    for inner in frame.lineage():
        if inner.parent:
            placed = await placement_of(inner.id, inner.parent.document)
            corners = product((box.x, box.x + box.width), (box.y, box.y + box.height))
            xs, ys = zip(*(placed.outward(*corner) for corner in corners), strict=True)
            box = Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
    return box


def overlap(clip: Box, whole: Box) -> Box:
    left, top = max(clip.x, whole.x), max(clip.y, whole.y)
    right = min(clip.x + clip.width, whole.x + whole.width)
    bottom = min(clip.y + clip.height, whole.y + whole.height)
    if right - left < 1 or bottom - top < 1:
        shown = f"{clip.x:g} {clip.y:g} {clip.width:g} {clip.height:g}"
        raise BadInput(f"invalid clip: {shown} holds nothing of the page")
    return Box(left, top, right - left, bottom - top)
