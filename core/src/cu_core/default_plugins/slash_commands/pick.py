"""`pick`: adds an app or a tab that the user chooses to the draft of their next message."""

import json
import os
from contextlib import suppress

import msgspec
from msgspec import Struct

from cu_core import (
    CannotAsk,
    CommandHost,
    CuError,
    as_name,
)

APPEND_METHOD = "cu/appendToDraft"
# The most that a runtime prints is 40,000 characters, so the list is bounded before it is printed.
_LISTING = """
const { apps = [], browsers = [] } = await cua.getState({ emit: false });
const short = (text, most) => Array.from(String(text ?? '')).slice(0, most).join('').toWellFormed();
const origin = url => /^https?:\\/\\/[^/?#]+/.exec(url ?? '')?.[0].replace(/\\/\\/.*@/, '//') ?? '';
const places = [
  ...apps.filter(app => app.isRunning !== false).slice(0, 50)
    .map(app => ({ kind: 'app', id: String(app.id), name: short(app.displayName ?? app.id, 60) })),
  ...browsers.flatMap(browser => browser.tabs ?? []).slice(0, 100)
    .map(tab => ({ kind: 'tab', id: String(tab.id), name: short(tab.title, 60), site: short(origin(tab.url), 100) })),
];
nodeRepl.write('\\n' + marker + JSON.stringify(places) + '\\n');
"""


class _Place(Struct):
    kind: str
    id: str
    name: str
    site: str = ""

    @property
    def label(self) -> str:
        where = f"{self.site}, tab {self.id}".removeprefix(", ") if self.kind == "tab" else self.id
        return as_name(f"{self.name} ({where})")

    @property
    def mention(self) -> str:
        """The text for the user's draft. It has no title, so that a page cannot put words into the user's message."""
        what = f"the {self.kind} with id {json.dumps(as_name(self.id), ensure_ascii=False)}"
        return f"$computer-use Use {what}{f' ({as_name(self.site)})' if self.site else ''}: "


async def run(typed: str, host: CommandHost) -> str:
    if host.command.mid_turn:
        raise CuError("the agent is working. Pick once it has finished, or stop it first.")
    places = [place for place in await _list_places(host) if typed.casefold() in place.label.casefold()]
    if not places:
        return f"No open app or tab fits {typed!r}." if typed else "No app or tab is open."
    try:
        chosen = await host.choose("Pick an app or a tab", [place.label for place in places])
    except CannotAsk:
        lines = [f"{place.label}\n  {place.mention}" for place in places]
        return "\n".join(["Start your message with one of the indented lines:", *lines])
    if chosen is None:
        return "Nothing was picked."
    with suppress(CuError):
        await host.request(APPEND_METHOD, {"text": places[chosen].mention})
        return "Added to your draft."
    return f"Start your message with: {places[chosen].mention}"


async def _list_places(host: CommandHost) -> list[_Place]:
    marker = os.urandom(12).hex()
    texts = await host.run_cell(f"const marker = '{marker}';{_LISTING}")
    listing = "\n".join(texts).partition(marker)[2].partition("\n")[0]
    try:
        return msgspec.json.decode(listing, type=list[_Place])
    except msgspec.DecodeError:
        raise CuError(f"the apps and tabs could not be listed: {as_name(''.join(texts[:2]))}") from None
