"""An agent on a user's own desktop, with probe windows, and a decoy that stands for the user's work."""

import io
import json
import re
from pathlib import Path

from PIL import Image, ImageChops

from support.client import Client, index_of
from support.reports import by, report
from support.waiting import until

SYSTEM_PYTHON = "/usr/bin/python3"
RED, GREEN, MAGENTA = (255, 0, 0), (0, 255, 0), (255, 0, 255)
"""The square on a probe's pad, the pad, and the decoy's pad."""
SQUARE_MIDDLE = (110, 70)
_HERE = Path(__file__).parent


class Agent(Client):
    """It reports its turns as Claude Code does, and its user allows each app."""

    def __init__(self, session):
        super().__init__(session.home, "--harness", "claude-code", elicits=True, **session.variables)
        self.answer = "session"

    def begin_js(self, code, meta=None, **arguments):
        return super().begin_js(code, by(self), **{"timeout_ms": 80_000, **arguments})

    def end_turn(self):
        report(self, "turn.complete", reason="answer")


def area_of(colour, image):
    """The box around the pixels of that colour."""
    distance = ImageChops.difference(image, Image.new("RGB", image.size, colour))
    red, green, blue = distance.split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda each: each < 60).getbbox()


def window_of(agent, app_name):
    found = (
        f"(await cua.listWindows({{emit: false}})).filter(w => JSON.stringify(w.app).includes('{app_name}'))"
    )
    return until(
        lambda: re.search(r"id=(\d+)", agent.js(f"nodeRepl.write({found}.map(w => 'id=' + w.id).join())"))
    )[1]


def press_button(session, app_name, label):
    command = (SYSTEM_PYTHON, _HERE / "press_button.py", app_name, label)
    until(lambda: session.home.run(*command, **session.variables).returncode == 0)


class Probe:
    """`kind` is GTK or Qt, with " on X11" for a window under XWayland."""

    def __init__(self, session, kind, title="Target", colour=GREEN, has_tree=True):
        self.session, self.title, self.agent = session, title, None
        toolkit, backend = (
            kind.split()[0].lower(),
            "x11" if "X11" in kind or not session.desktop else "wayland",
        )
        # An app is known by its program, so each has a copy of its own.
        program = session.home.write(f"{title}.py", (_HERE / "probe.py").read_bytes())
        self._log = session.home.write(f"{title}.log", "")
        backends = {"GDK_BACKEND": backend, "QT_QPA_PLATFORM": backend.replace("x11", "xcb")}
        self.has_tree, self.cover = has_tree, None
        self.is_pictured = session.pictures_wayland_windows or backend == "x11"
        backends |= {} if has_tree else {"NO_AT_BRIDGE": "1"}
        self.process = session.spawn(
            SYSTEM_PYTHON, program, toolkit, title, self._log, f"#{bytes(colour).hex()}", **backends
        )
        assert until(lambda: self.events("shown"), session.log) == [[backend]]
        self.focus()

    def events(self, kind):
        logged = map(json.loads, self._log.read_text().split("\n")[:-1])
        return [event[1:] for event in logged if event[0] == kind]

    def wait_for(self, kind, *details):
        until(lambda: [*details] in self.events(kind), self._log.read_text)

    def is_active(self):
        return self.events("active")[-1:] == [[True]]

    def focus(self):
        until(lambda: self.is_active() or self.session.focus(self.process.pid))

    def raise_on_sway(self):
        """Asks whatever its log says, since a busy window logs late that it has lost the focus."""
        self.session.focus(self.process.pid)
        self.focus()

    def bind(self, agent):
        self.agent = agent
        agent.js(f"var app = await cua.getApp({{windowId: {window_of(agent, self.title)}}})")
        if self.has_tree:
            self.index("button Press")
        return self

    def index(self, control):
        read = "await app.getAXState({disableDiffing: true})"
        return index_of(
            until(lambda: control in (tree := self.agent.js(read)) and tree, lambda: self.agent.js(read)),
            control,
        )

    def screenshot(self):
        """There is none while a monitor is being set up. Where cu takes none, this is what the user sees."""
        if not self.is_pictured:
            return self.session.screen_at(self.process.pid)

        def take():
            return self.agent.result(self.agent.begin_js("await app.getScreenshot()"))

        return Image.open(io.BytesIO(until(lambda: take().images, lambda: take().text)[0])).convert("RGB")

    def square(self):
        """The point of the red square, as an agent would find it."""

        def red_area():
            image = self.screenshot()
            return (self.is_pictured or not area_of(MAGENTA, image)) and area_of(RED, image)

        if not self.is_pictured:
            self.raise_on_sway()
        areas = [None]  # A window that has just come to another monitor is drawn again.
        until(lambda: areas.append(red_area()) or (areas[-1] and areas[-1] == areas[-2]))
        if not self.is_pictured:
            self.cover.raise_on_sway()
        left, top, right, bottom = areas[-1]
        return [(left + right) // 2, (top + bottom) // 2]

    def close(self):
        self.process.kill()
        self.process.wait()


class UsersDesktop:
    """The decoy has the focus and covers each new probe."""

    def __init__(self, session):
        self.session = session
        self.agent = Agent(session)
        self.decoy = Probe(session, "GTK", "Decoy", MAGENTA)
        self._probes = []

    def open(self, kind, title="Target", consents=True, has_tree=True, monitor=0):
        probe = Probe(self.session, kind, title, has_tree=has_tree)
        probe.cover = self.decoy
        self._probes.append(probe)
        until(lambda: not self.decoy.is_active())
        if monitor:
            window_of(self.agent, title)  # The compositor has it now.
            self.session.move_to_monitor(probe.process.pid, monitor)
        probe.bind(self.agent)
        if consents and self.session.asks_for_consent and not self.session.is_controlled():
            request = self.agent.begin_js("await app.pressKey('F7')")
            press_button(self.session, "portal", "Share")
            self.agent.result(request)  # On a slow machine it has given up by now.
            until(self.session.is_controlled)
        self.decoy.focus()
        return probe

    def end_turn(self):
        """Waits for the desktop too, so that the next `open` knows whether it will ask."""
        self.agent.end_turn()
        until(lambda: not self.session.is_controlled())

    def restart_agent(self):
        self.agent.close()
        self.agent = Agent(self.session)

    def assert_undisturbed(self):
        until(self.decoy.is_active, lambda: "the focus was not given back")
        for kind in ("key", "button", "on button", "wheel", "text"):
            assert self.decoy.events(kind) == []

    def clear(self):
        for probe in self._probes:
            probe.close()
        self._probes = []
        self.agent.answer = "session"
