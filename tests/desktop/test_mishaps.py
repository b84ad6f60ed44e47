"""What real apps do too seldom to wait for: wrong replies, and windows that change at the worst moment."""

from types import SimpleNamespace

import anyio
import pytest
from dbus_fast import Message, Variant

from cu_core.contract.checks import Check
from cu_core.desktop.app_window import AppWindow
from cu_core.desktop.engine import Node, Tree, Window, WindowGone
from cu_core.desktop.linux.atspi.bus import AccessibilityBus, _connect
from cu_core.desktop.linux.atspi.constants import ROOT
from cu_core.desktop.linux.atspi.element import TreePlace
from cu_core.desktop.linux.atspi.session import AtspiSession
from cu_core.desktop.linux.atspi.trees import TreeReader
from cu_core.desktop.linux.atspi.walker import AppMemory, TreeWalker
from cu_core.desktop.linux.atspi_only import AtspiOnlySystem
from cu_core.desktop.linux.x11.focus import X11Focus
from cu_core.errors import CuError
from cu_core.system.installed_apps import InstalledApp

BUTTON = {
    "GetState": ("au", [[1 << 25]]),
    "GetRole": ("u", [43]),
    "GetInterfaces": ("as", [[]]),
    "GetChildren": ("a(so)", [[]]),
    "Get": ("v", [Variant("s", "OK")]),
}


@pytest.mark.parametrize(
    ("member", "reply", "named"),
    [
        ("GetState", ("s", ["on"]), "GetState"),
        ("GetRole", ("", []), "GetRole"),
        ("GetChildren", ("ai", [[1]]), "GetChildren"),
        ("Get", ("v", [Variant("i", 7)]), "Name"),
    ],
)
def test_a_reply_of_the_wrong_type_fails_that_read_and_no_later_one(bare_desk, member, reply, named):
    replies = {**BUTTON, member: reply}

    def answer(asked):
        return Message.new_method_return(asked, *replies[asked.member]) if asked.member in replies else None

    async def read(proxy):
        with proxy.responding():
            return await TreeWalker(proxy, AppMemory()).visit((proxy.name, ROOT), TreePlace())

    async def main():
        address = bare_desk.variables["DBUS_SESSION_BUS_ADDRESS"]
        app, bus = await _connect(address), await AccessibilityBus.connect(address, None)
        app.add_message_handler(answer)
        proxy = bus._proxy(app.unique_name)
        with pytest.raises(CuError, match=f"malformed answer to {named}"):
            await read(proxy)
        if member == "GetChildren":
            atspi, window = AtspiSession({"AT_SPI_BUS_ADDRESS": address}), Window(1, 9, "Odd", None)
            trees = TreeReader(
                atspi, AtspiOnlySystem(atspi, None, Check("compositor", "warn", "none", "")), None
            )
            await atspi.bus()
            atspi.set_frame(window, proxy, (proxy.name, ROOT))
            with proxy.responding():
                tree = await trees.read(window, whole=False)
            assert "malformed answer" in tree.remark and "getScreenshot()" in tree.remark
            atspi.close()
        replies.update(BUTTON)
        assert (await read(proxy)).name == "OK"
        app.disconnect()
        bus.close()

    anyio.run(main)


def test_a_dialog_that_closes_while_it_is_read_gives_way_to_its_window():
    app = InstalledApp("editor", "Editor", "")
    window = Window(1, 9, "Note", app)
    shown = [Window(2, 9, "Save", app, owner=1, is_modal=True), window]

    async def windows(pid):
        return shown

    async def read(front, whole):
        if front != window:
            shown.remove(front)
            raise WindowGone(front.id)
        return Tree(Node("root", "frame", "Note", children=[Node("ok", "button", "OK")]))

    target = AppWindow(SimpleNamespace(notes=[], windows=windows, read=read), window, lambda front: None)
    assert anyio.run(target.read).header.startswith('Window: "Note"')


@pytest.mark.parametrize("focus_seen", [(1, 1, 2, 2), (1, 2, 1, 1, 2)], ids=["between looks", "twice"])
def test_a_launched_window_that_takes_the_focus_is_not_taken_for_the_users(focus_seen):
    looks, managed, activated = list(focus_seen), [1], []
    server = SimpleNamespace(
        focused=lambda: looks.pop(0),
        managed=lambda: managed,
        owners=lambda: lambda window: 100 + window,
        activate=activated.append,
    )

    async def main():
        focus = X11Focus(server, None, SimpleNamespace(start_soon=lambda *_: None), [])
        focus.keep_with_user(None)
        managed.append(2)
        if len(looks) > 3:
            await focus.return_if_taken()
        focus.keep_with_user(None)
        activated.clear()
        await focus.return_if_taken()

    anyio.run(main)
    assert activated == [1]
