"""Has a tab pretend, until the turn ends: another size, another medium, no network. Also prints it."""

import base64
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta, Struct, field, to_builtins

from cu_core.browser.operations.elements import keep
from cu_core.browser.operations.events import ONLY_FOR_A_PAGE
from cu_core.browser.tabs.access import TabAccess
from cu_core.browser.tabs.hidden_frames import without_unapproved_frames
from cu_core.operations.declaration import operation

Pixels = Annotated[int, Meta(ge=100, le=8000)]
Inches = Annotated[float, Meta(ge=0, le=200)]


class PrintOptions(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    paper_width: Inches = 8.5
    paper_height: Inches = 11
    margin_top: Inches = 0
    margin_right: Inches = 0
    margin_bottom: Inches = 0
    margin_left: Inches = 0
    landscape: bool = False
    print_background: bool = False
    scale: Annotated[float, Meta(ge=0.1, le=2)] = 1
    page_ranges: str = ""
    prefer_css_page_size: bool = field(default=False, name="preferCSSPageSize")


@operation("playwright.setViewportSize", "act", not_in_commands="`resize` sets a size that lasts")
async def set_viewport_size(access: TabAccess, width: Pixels, height: Pixels) -> None:
    """Give the viewport a size in CSS pixels."""
    async with access.acting():
        access.tab.emulation.borrow_size((width, height))
        await access.tab.main.document.let_page_run(paint=True)


@operation("playwright.emulateMedia", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def emulate_media(
    access: TabAccess,
    *,
    media: Literal["", "screen", "print"] | None = None,
    color_scheme: Literal["", "light", "dark", "no-preference"] | None = None,
    reduced_motion: Literal["", "reduce", "no-preference"] | None = None,
    forced_colors: Literal["", "active", "none"] | None = None,
    contrast: Literal["", "more", "no-preference"] | None = None,
) -> None:
    """Set what media queries see. An empty string is the browser's own value."""
    given = {
        "": media,
        "prefers-color-scheme": color_scheme,
        "prefers-reduced-motion": reduced_motion,
        "forced-colors": forced_colors,
        "prefers-contrast": contrast,
    }
    async with access.acting():
        emulation = access.tab.emulation
        emulation.set_media(
            emulation.media | {name: value for name, value in given.items() if value is not None}
        )
        await access.tab.main.document.let_page_run(paint=True)


@operation("playwright.setOffline", "act", not_in_commands=ONLY_FOR_A_PAGE)
async def set_offline(access: TabAccess, offline: bool) -> None:
    """Cut the tab off from the network, or connect it again."""
    async with access.acting():
        access.tab.emulation.set_offline(offline)
        await access.tab.main.document.let_page_run(paint=True)


@operation("playwright.pdf", "read", not_in_commands=ONLY_FOR_A_PAGE)
async def pdf(access: TabAccess, options: PrintOptions) -> str:
    """Print the page to a private file, without the frames that are not approved, and give that in base64."""
    page = await access.enter()
    access.tab.refuse_if_blocked()
    data = await without_unapproved_frames(
        access, partial(access.tab.emulation.print_to_pdf, to_builtins(options))
    )
    page.refuse_if_changed()
    keep(access, base64.b64decode(data), "pdf")
    return data
