"""Picks options: of a `<select>`, or of a list that the page draws, where they are clicked as a person would."""

import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct, convert

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import DocumentChanged, PageRefusal, StaleIndex
from cu_core.browser.notices import ValueNotice
from cu_core.browser.operations.entering import check_kept, press_chord, quoted, read_back
from cu_core.browser.operations.filling import replace_text
from cu_core.browser.operations.mouse import click_in_action
from cu_core.browser.tabs.access import TabAccess
from cu_core.ui.keys import Chord

CLICK_ATTEMPTS = 3
MAX_SCROLLS = 2000
MAX_REMOVED = 100
_LEVELS = re.compile(" [/>] ")


class _Option(Struct, rename="camel"):
    """What a list shows of one label."""

    index: int | None
    is_chosen: bool
    has_levels: bool
    offered: list[str]


async def select(
    access: TabAccess,
    document: Document,
    index: int,
    choices: Sequence[str | Params],
    chosen: list[str] | None = None,
) -> None:
    """The options' values are added to `chosen` before the page can answer with a dialog."""
    await document.call("focusSelect", index)
    await access.before_input(document)
    values = await document.call("choose", index, choices)
    if chosen is not None:
        chosen += values
    await access.tab.settling.wait()
    with suppress(DocumentChanged):
        await document.call("checkChoice")


class DrawnList:
    """The list of one field that is not a `<select>`."""

    def __init__(self, access: TabAccess, document: Document, index: int) -> None:
        self._access, self._document, self._index = access, document, index

    async def pick(self, label: str) -> None:
        """A label such as "Europe / France" that no option has is a path through a cascade."""
        await self._open()
        levels = _LEVELS.split(label)
        if levels[1:] and (await self._find(label)).index is None and (await self._find(levels[0])).index:
            await self._pick_each(levels, may_search=False)
        else:
            await self._pick_each([label], may_search=True)

    async def pick_all(self, labels: list[str]) -> None:
        """The field ends with these and no others. In a cascade they are its levels."""
        await self._open()
        if await self._document.call("choicesShown"):
            await self._check_offered(labels)
        await self._remove_tags()
        await self._reopen()
        for _ in range(MAX_REMOVED):
            if (unwanted := await self._document.counting("unwantedOption", labels)) is None:
                break
            await self._click(unwanted)
        await self._pick_each(labels, may_search=True, keeps_chosen=True)

    async def type_and_pick(self, label: str) -> None:
        access, document, index = self._access, self._document, self._index
        await document.call("beginChoosing", index)
        if (held := await replace_text(access, document, index, label)) is None:
            return
        found = await self._find(label)
        if found.index is not None:
            await self._click_option(label, found)
            await self._finish([label])
            return
        # Only leaving the field shows whether it takes free text, or goes back to its last option.
        await document.call("leaveField")
        held = await read_back(access, document)
        if held and not (held.keeps(label, is_whole=True) or held.shows_beside(label)):
            if not _LEVELS.search(label):
                raise self._no_such_option(label, found.offered)
            await self.pick(label)
            return
        if held and held.text and found.offered:
            held = await replace_text(access, document, None, label)  # The list opens again.
            access.tab.tell(
                ValueNotice(
                    f"Element {index} holds the text, but no option has that label, so none is picked."
                )
            )
        elif held:
            await document.call("returnToField")
        check_kept(access, held, index, label, is_whole=True)

    async def _open(self) -> None:
        if not await self._document.call("beginChoosing", self._index):
            await self._click_to_open(self._index)
            await self._reopen()  # A dialog that has just opened may have taken the focus, which closes it.

    async def _reopen(self) -> None:
        if await self._document.call("isListShut"):
            await self._click_to_open(await self._document.counting("chooserIndex"))

    async def _click_to_open(self, index: int) -> None:
        try:
            await self._click(index)
        except PageRefusal:  # A list that opens on the press may take the release.
            await self._access.tab.settling.wait(afresh=True)
            if not await self._document.call("isListShown"):
                raise

    async def _click(self, index: int) -> None:
        await click_in_action(self._access, index)
        await self._access.tab.settling.wait(afresh=True)

    async def _click_option(self, label: str, found: _Option) -> None:
        """A long list draws its options again as one is scrolled to."""
        for _ in range(CLICK_ATTEMPTS):
            if found.index is None:
                return
            with suppress(StaleIndex):
                await self._click(found.index)
                return
            await self._access.tab.settling.wait(afresh=True)
            if (again := await self._find(label)).is_chosen != found.is_chosen:
                return
            found = again

    async def _find(self, label: str) -> _Option:
        return convert(await self._document.counting("findOption", label), _Option)

    async def _pick_each(self, labels: list[str], *, may_search: bool, keeps_chosen: bool = False) -> None:
        for number, label in enumerate(labels):
            if number:
                await self._reopen()
            found = await self._reach(label, may_search=may_search)
            if found.index is None:
                await self._close()
                raise self._no_such_option(label, found.offered)
            if not (keeps_chosen and found.is_chosen and not found.has_levels):
                await self._click_option(label, found)
        await self._finish(labels)

    async def _reach(self, label: str, *, may_search: bool) -> _Option:
        """The option, from what is shown, from a search, or from further along the list."""
        document, found = self._document, await self._find(label)
        if found.index is None and may_search and (box := await document.counting("searchBox")) is not None:
            await replace_text(self._access, document, box, label)
            searched = await self._find(label)
            return searched if searched.index is not None or searched.offered else found
        for step in range(MAX_SCROLLS):
            if found.index is not None:
                break
            if not await document.call("scrollOptions", step == 0) and step:
                await self._access.tab.settling.wait(afresh=True)  # At its end, a list may fetch more.
                if not await document.call("scrollOptions", False):
                    break
            await document.let_page_run(paint=True)
            found = await self._find(label)
        return found

    async def _check_offered(self, labels: list[str]) -> None:
        """Before any earlier choice is taken away."""
        for label in labels:
            if await self._document.call("isTag", label):
                continue
            await self._reopen()
            found = await self._reach(label, may_search=True)
            if (box := await self._document.counting("searchBox", True)) is not None:
                await replace_text(self._access, self._document, box, "")
            if found.index is None:
                await self._close()
                raise self._no_such_option(label, found.offered)
            if found.has_levels:
                return

    async def _remove_tags(self) -> None:
        """In a field that shows its choices as tags, Backspace takes the last away. Some only mark it the first time."""
        shown, idle = await self._document.call("choicesShown"), 0
        for _ in range(MAX_REMOVED):
            if idle == 2 or not shown or not await self._document.call("isEmptyBoxFocused"):
                return
            await press_chord(self._access, None, Chord((), "BackSpace"))
            await self._access.tab.settling.wait(afresh=True)
            before, shown = shown, await self._document.call("choicesShown")
            idle = idle + 1 if shown == before else 0

    async def _finish(self, labels: list[str]) -> None:
        with suppress(DocumentChanged):
            missing = [label for label in labels if not await self._document.call("showsChoice", label)]
            await self._close()
            # A widget may show its choice only once it has closed, and a cascade only its last level.
            for label in missing if labels[-1] in missing or await self._document.call("hadSeveral") else ():
                if not await self._document.call("showsChoice", label):
                    raise PageRefusal(
                        f"the option {quoted(label)} was clicked, but element {self._index} does not show it"
                    )

    async def _close(self) -> None:
        """A list that takes several stays open, over what comes next. Escape comes last: it may close a dialog too."""
        if not await self._document.call("isListShown"):
            return
        is_modal = await self._document.call("isListModal")
        if not is_modal:
            await self._document.call("leaveList")
            await self._access.tab.settling.wait(afresh=True)
        if is_modal or await self._document.call("returnToOpenList"):
            await press_chord(self._access, None, Chord((), "Escape"))
            await self._access.tab.settling.wait(afresh=True)

    def _no_such_option(self, label: str, offered: list[str]) -> PageRefusal:
        listed = (
            f"Its list shows: {quoted(' / '.join(offered))}."
            if offered
            else "It was clicked, and shows none."
        )
        return PageRefusal(f"element {self._index} has no option {quoted(label)}. {listed}")
