"""`cua.askUser`, and what it shares with a take-over: giving a tab or a window to a person, and getting it back."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Annotated

import anyio
import msgspec
from msgspec import Meta, Struct

from cu_core.approvals.elicitation import handover_elicitation
from cu_core.approvals.handover import NOBODY, UNASKED
from cu_core.contract.approval import MAX_REQUEST
from cu_core.desktop.person import with_a_person
from cu_core.errors import BadInput, CuError, Gone, Refused
from cu_core.operations.declaration import operation
from cu_core.runtimes.builtin import apps
from cu_core.runtimes.builtin.cell import AgentState, Cell
from cu_core.runtimes.builtin.person import Visit, is_window
from cu_core.system.launching import spoken_command
from cu_core.wire.mcp import REFUSAL_REASON
from cu_core.wire.peer import RpcError


class Handed(Struct):
    """The site or the app, and whether its window is on the person's own screen."""

    name: str
    is_seen: bool


class TabOrApp(Struct, frozen=True, rename="camel"):
    """What a cell's tab or app is, as JSON."""

    id: str
    window_id: int | None = None


@operation("cua.askUser", "wait", not_in_commands="a command's user is at the terminal already")
async def ask_user(
    cell: Cell,
    message: Annotated[str, Meta(pattern=r"\S", max_length=MAX_REQUEST)],
    target: TabOrApp | str | None = None,
) -> None:
    """Hand a tab or an app to the user for a login, a code or a CAPTCHA, and wait until they choose Done. With no
    target it is the one last used. It fails if they cancel, or if nobody can be asked.
    """
    agent, handle = cell.agent, _handle_of(cell.agent, target)
    if is_window(handle):
        async with apps.approved_window(cell, handle):
            pass
    visit = Visit(handle, message)
    with cell.deadline.paused():
        async with agent.person.visiting(visit, handed_over(agent, handle)) as place:
            agent.timeline.handle = handle
            command = "" if place.is_seen else spoken_command("watch")
            try:
                reply = await agent.ask_relay(
                    "elicitation/create", handover_elicitation(place.name, message, command)
                )
            except RpcError:
                reply = {}
            if reply.get("action") != "accept":
                reason = reply.get("_meta", {}).get(REFUSAL_REASON, NOBODY)
                visit.is_void = reason in (NOBODY, UNASKED)  # One who cancels may have been there first.
                raise Refused(reason)


def _handle_of(agent: AgentState, target: TabOrApp | str | None) -> str:
    if isinstance(target, TabOrApp) and target.window_id is not None:
        desktop = agent.desktop.current
        if not (handle := desktop and desktop.handle_of(target.window_id)):
            raise Gone("that window is not in use. Call cua.getApp() again.")
        return handle
    if not (handle := target.id if isinstance(target, TabOrApp) else target or agent.timeline.handle):
        raise BadInput("cua.askUser(message, target) needs a tab or an app to hand over. Open one first.")
    return handle


def handed_over(agent: AgentState, handle: str) -> AbstractAsyncContextManager[Handed]:
    return (_window_handed_over if is_window(handle) else _tab_handed_over)(agent, handle)


@asynccontextmanager
async def _tab_handed_over(agent: AgentState, tab: str) -> AsyncIterator[Handed]:
    try:
        yield msgspec.convert(await agent.browser.call("hand_over", tab=tab), Handed)
    finally:
        with anyio.CancelScope(shield=True), suppress(CuError):  # The service has gone, and the tab with it.
            for name, value in await agent.browser.call("take_back"):
                agent.withheld.add_sent(name, value)


@asynccontextmanager
async def _window_handed_over(agent: AgentState, handle: str) -> AsyncIterator[Handed]:
    if (desktop := agent.desktop.current) is None:
        raise Gone("that window is on a desktop that is no longer in use. Call cua.getApp() again.")
    async with desktop.one_at_a_time:
        window = await desktop.bound(handle).front.find()
        before = {key: node.value for key, node in (await desktop.masking.fields(window.pid)).items()}
        await desktop.end_turn()  # The person needs their own keyboard and clipboard, to paste a password.
        with suppress(CuError):  # Wayland raises no window, and the question names the app.
            await desktop.engine.perform(
                window, (await desktop.engine.read(window, whole=False)).root, "raise"
            )
        desktop.engine.notes.clear()
    with with_a_person(window):
        try:
            yield Handed(window.app.name, is_seen=desktop.private is None)
        finally:
            with anyio.CancelScope(shield=True), suppress(CuError):
                async with desktop.one_at_a_time:
                    desktop.masking.mask_changes(before, await desktop.masking.fields(window.pid))
