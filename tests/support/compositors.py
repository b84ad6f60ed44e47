"""Whole desktop sessions with no screen, each with two monitors, and what their user can do in them."""

import contextlib
import json
import os
import pwd
import re
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image

from support.home import CU, Home
from support.waiting import until
from support.xvfb import Screen

WIDTH, HEIGHT = 800, 600
SECOND = "1680x1050"
"""The first monitor is small, since it is drawn without a GPU. The second is the least that GNOME scales by 1.5 and 2."""
OPEN_BUS = """<busconfig><listen>{}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/><allow user="*"/></policy></busconfig>"""


class Session:
    """A home with a session bus. `variables` puts a program on its desktop."""

    desktop, asks_for_consent, pictures_wayland_windows = "", False, True

    def __init__(self):
        self.home = Home()
        self.folder = self.home.path / "run"
        self.folder.mkdir(mode=0o700)
        self.variables = {
            "XDG_RUNTIME_DIR": str(self.folder),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/system-bus",
            "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "GSK_RENDERER": "cairo",
            "GIO_USE_VFS": "local",
        }
        if self.desktop:
            self.variables.update(XDG_CURRENT_DESKTOP=self.desktop, XDG_SESSION_TYPE="wayland")
        self._started = []

    def start(self):
        rules = self.home.write("system-bus.conf", OPEN_BUS.format(self.variables["DBUS_SYSTEM_BUS_ADDRESS"]))
        self.spawn("dbus-daemon", "--nofork", f"--config-file={rules}")
        self.spawn("dbus-daemon", "--nofork", "--session", f"--address=unix:path={self.folder}/bus")
        until(lambda: (self.folder / "bus").exists() and (self.folder / "system-bus").exists())
        self._start_display()
        self.run("dbus-update-activation-environment", *self.variables)
        # Qt 5 under XWayland finds the accessibility bus only where a whole session announces it.
        address = self.call("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress").split("'")[1]
        self.run("xprop", "-root", "-format", "AT_SPI_BUS", "8s", "-set", "AT_SPI_BUS", address)
        return self

    def spawn(self, *command, user=None, **variables):
        with (self.home.path / "session.log").open("a") as log:
            process = subprocess.Popen(
                [str(word) for word in command],
                env={**self.home.env, **self.variables, **variables},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **({"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if user else {}),
            )
        self._started.append(process)
        return process

    def log(self):
        return (self.home.path / "session.log").read_text(errors="replace")

    def run(self, *command, **options):
        done = self.home.run(*command, **{**self.variables, **options})
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def call(self, name, path, method, *arguments):
        return self.run("gdbus", "call", "--session", "-d", name, "-o", path, "-m", method, "--", *arguments)

    def is_controlled(self):
        """Whether the portal has a remote desktop session."""
        portal = ("-d", "org.freedesktop.portal.Desktop", "-o", "/org/freedesktop/portal/desktop/session")
        return "portal.Session" in self.run("gdbus", "introspect", "--session", "--recurse", *portal)

    def copy(self, text):
        self.spawn("wl-copy", "--foreground", text)
        until(lambda: self.paste() == text)

    def paste(self):
        return self.home.run("wl-paste", "--no-newline", **self.variables).stdout

    def set_up(self):
        """What the user does once: `cu setup`, for any harness."""
        self.run(CU, "setup", "--agent", "cursor", "--yes")

    def close(self):
        for process in reversed(self._started):
            with contextlib.suppress(OSError):
                process.kill()
            process.wait()
        self.home.close()


class X11(Session):
    def _start_display(self):
        self._screen = Screen(self.home, f"{WIDTH}x{HEIGHT}")
        self.variables["DISPLAY"] = self._screen.display

    def focus(self, pid):
        self._screen.run(
            "xdotool", "search", "--all", "--onlyvisible", "--pid", pid, "--name", ".", "windowactivate"
        )

    def set_layout(self, layout):
        self.run("setxkbmap", layout)


class Gnome(Session):
    desktop, asks_for_consent = "GNOME", True

    def _start_display(self):
        self.variables["WAYLAND_DISPLAY"] = "wayland-0"
        for setting in (
            "org.gnome.desktop.interface enable-animations false",
            "org.gnome.desktop.interface enable-hot-corners false",
            "org.gnome.desktop.background picture-options none",
            "org.gnome.desktop.session idle-delay 0",
            "org.gnome.desktop.notifications show-banners false",
            "org.gnome.shell welcome-dialog-last-shown-version '999'",
            "org.gnome.mutter experimental-features ['scale-monitor-framebuffer']",
            "org.gnome.mutter center-new-windows true",
            "org.gnome.mutter auto-maximize false",
            "org.gnome.shell enabled-extensions ['windows@cu']",
            "org.gnome.desktop.wm.keybindings show-desktop ['<Control>F9']",
        ):
            self.run("gsettings", "set", *setting.split())
        self.set_up()
        monitors = ["--virtual-monitor", f"{WIDTH}x{HEIGHT}", "--virtual-monitor", SECOND]
        # Unsafe mode is for `evaluate`, with which the tests play the user. cu does not use it.
        self.spawn("gnome-shell", "--headless", "--wayland", "--sm-disable", "--unsafe-mode", *monitors)
        until(lambda: "GNOME Shell started" in self.log(), self.log)
        # A seat with no devices gives no window the focus.
        self.evaluate("""Main.overview.hide();
            const seat = imports.gi.Clutter.get_default_backend().get_default_seat();
            global.devices = [0, 1].map(kind => seat.create_virtual_device(kind));
            global.devices[0].notify_absolute_motion(0, 20, 500);
            [1, 0].forEach(state => global.devices[1].notify_key(0, 42, state))""")
        for name in ("DISPLAY", "XAUTHORITY"):
            self.variables[name] = self.evaluate(f"imports.gi.GLib.getenv('{name}')")

    def evaluate(self, code):
        answer = self.call("org.gnome.Shell", "/org/gnome/Shell", "org.gnome.Shell.Eval", json.dumps(code))
        assert answer.startswith("(true"), answer
        return json.loads(answer.strip()[8:-2] or "null")

    def is_controlled(self):
        return self.evaluate("Main.panel.statusArea.screenSharing._handles.size > 0")

    def copy(self, text):
        """Here wl-copy and wl-paste each need the focus, and a copy is dropped if a paste takes that first."""
        self.evaluate("""global.hasCopied = false;
            const selection = global.display.get_selection();
            const watch = selection.connect('owner-changed', (_, kind, owner) => {
                if (kind != imports.gi.Meta.SelectionType.SELECTION_CLIPBOARD || !owner) return;
                global.hasCopied = true;
                selection.disconnect(watch)})""")
        self.spawn("wl-copy", "--foreground", text)
        until(lambda: self.evaluate("global.hasCopied"), self.log)
        until(lambda: self.paste() == text)

    def _each_window(self, pid, code):
        windows = "global.get_window_actors().map(actor => actor.meta_window)"
        self.evaluate(f"{windows}.filter(each => each.get_pid() == {pid}).forEach(window => {code})")

    def focus(self, pid):
        self._each_window(pid, "Main.activateWindow(window)")

    def move_to_monitor(self, pid, number):
        self._each_window(pid, f"window.move_to_monitor({number})")

    def scale_second_monitor(self, scale):
        config = ("org.gnome.Mutter.DisplayConfig", "/org/gnome/Mutter/DisplayConfig")
        state = self.call(*config, f"{config[0]}.GetCurrentState")
        serial = re.search(r"uint32 (\d+)", state)[1]
        first, second = (re.search(rf"'({size}@[^']+)'", state)[1] for size in (f"{WIDTH}x{HEIGHT}", SECOND))
        monitors = (
            f"[(0, 0, 1.0, 0, true, [('Meta-0', '{first}', {{}})]), "
            f"({WIDTH}, 0, {scale:f}, 0, false, [('Meta-1', '{second}', {{}})])]"
        )
        self.call(*config, f"{config[0]}.ApplyMonitorsConfig", serial, "1", monitors, "{}")

    def set_layout(self, layout):
        self.run("gsettings", "set", "org.gnome.desktop.input-sources", "sources", f"[('xkb', '{layout}')]")
        until(
            lambda: (
                self.evaluate("imports.ui.status.keyboard.getInputSourceManager().currentSource.id") == layout
            )
        )


class Kde(Session):
    desktop = "KDE"

    def _start_display(self):
        self.variables.update(KDE_SESSION_VERSION="5", KDE_FULL_SESSION="true", WAYLAND_DISPLAY="wayland-0")
        self.home.write(".config/kwinrc", "[Windows]\nPlacement=Centered\n")
        self.home.write(".config/kdeglobals", "[KDE]\nAnimationDurationFactor=0\n")
        self.home.write(".config/kxkbrc", "[Layout]\nUse=true\nLayoutList=us,de\n")
        self.set_up()
        # Like the entry that Debian ships for its Python, which KWin must not take for cu's.
        rival = f"[Desktop Entry]\nType=Application\nName=Python\nNoDisplay=true\nExec={os.path.realpath(sys.executable)}\n"
        self.home.write(".local/share/applications/a-python.desktop", rival)
        self.run("kbuildsycoca5")
        # The packaged file asks for a capability that a container does not grant. A plain copy asks for none.
        program = shutil.copyfile(shutil.which("kwin_wayland"), self.home.path / "kwin_wayland")
        program.chmod(0o755)
        report = self.home.write("report", f'#!/bin/sh\necho "$DISPLAY" >{self.folder}/display\n')
        report.chmod(0o755)
        screens = ["--width", 1200, "--height", 900, "--output-count", 2]
        self.spawn(
            program, "--virtual", *screens, "--xwayland", "--no-lockscreen", "--socket", "wayland-0", report
        )
        self.variables["DISPLAY"] = _read_line(self.folder / "display", self.log)
        self.variables["QT_QPA_PLATFORM"] = "wayland"

    def _each_window(self, pid, code):
        script = self.home.write(
            "user.js", f"workspace.clientList().filter(w => w.pid == {pid}).forEach(w => {code})"
        )
        scripting = ("org.kde.KWin", "/Scripting")
        number = re.search(
            r"\d+", self.call(*scripting, "org.kde.kwin.Scripting.loadScript", script, "user")
        )[0]
        self.call("org.kde.KWin", f"/{number}", "org.kde.kwin.Script.run")
        self.call(*scripting, "org.kde.kwin.Scripting.unloadScript", "user")

    def focus(self, pid):
        self._each_window(pid, "workspace.activeClient = w")

    def move_to_monitor(self, pid, number):
        self._each_window(pid, f"workspace.sendClientToScreen(w, {number})")

    def scale_second_monitor(self, scale):
        """A fifth of a second later, KWin restarts its drawing."""
        self.run("kscreen-doctor", f"output.2.scale.{scale}")

    def restart_drawing(self):
        self.run("dbus-send", "--session", "--type=signal", "/Compositor", "org.kde.kwin.Compositing.reinit")
        self.call("org.kde.KWin", "/KWin", "org.kde.KWin.currentDesktop")  # It is answered afterwards.

    def set_layout(self, layout):
        self.call(
            "org.kde.keyboard", "/Layouts", "org.kde.KeyboardLayouts.setLayout", ["us", "de"].index(layout)
        )


class Sway(Session):
    desktop = "sway"
    CONFIG = f"""output HEADLESS-1 resolution {WIDTH}x{HEIGHT} position 0 0
output HEADLESS-2 resolution {SECOND} position {WIDTH} 0
for_window [title=".*"] floating enable
set $mod Control
bindsym $mod+F9 nop
xwayland force
exec xhost +si:localuser:{pwd.getpwuid(os.geteuid()).pw_name} && \
echo "$DISPLAY $WAYLAND_DISPLAY $SWAYSOCK" >"$XDG_RUNTIME_DIR/display"
"""

    def _start_display(self):
        if folder := os.environ.get("CU_TEST_SWAY"):
            self.home.env["PATH"] = f"{folder}:{self.home.env['PATH']}"
        version = re.search(r"(\d+)\.(\d+)", self.run("sway", "--version")).groups()
        self.pictures_wayland_windows = tuple(map(int, version)) >= (1, 12)
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None  # sway refuses to run as root.
        if user:
            self.home.path.chmod(0o711)
            os.chown(self.folder, user.pw_uid, user.pw_gid)
        config = self.home.write("run/config", self.CONFIG)
        config.chmod(0o644)
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_HEADLESS_OUTPUTS": "2"}
        self.spawn("sway", "--config", config, user=user, **headless)
        x11, wayland, self._socket = _read_line(self.folder / "display", self.log).split()
        self.variables.update(DISPLAY=x11, WAYLAND_DISPLAY=wayland, QT_QPA_PLATFORM="wayland")
        self._tell("focus output HEADLESS-1")
        # A seat with no keyboard gives no window the focus.
        self.spawn("wtype", "-m", "shift", "-s", 2**31 // 1000)
        until(lambda: '"type": "keyboard"' in self._tell("-t", "get_inputs"))

    def is_controlled(self):
        return "virtual_pointer" in self._tell("-t", "get_inputs")

    def _tell(self, *words):
        return self.run("swaymsg", "--socket", self._socket, *words)

    def focus(self, pid):
        self.home.run("swaymsg", "--socket", self._socket, f"[pid={pid}] focus")

    def move_to_monitor(self, pid, number):
        self._tell(f"[pid={pid}] move to output HEADLESS-{number + 1}, move position center")

    def screen_at(self, pid):
        """What the user sees in the place of that process's window."""
        [node] = [each for each in _nodes(json.loads(self._tell("-t", "get_tree"))) if each.get("pid") == pid]
        outer, inner = node["rect"], node["window_rect"]
        place = f"{outer['x'] + inner['x']},{outer['y'] + inner['y']} {inner['width']}x{inner['height']}"
        self.run("grim", "-s", "1", "-t", "ppm", "-g", place, file := self.home.path / "screen.ppm")
        return Image.open(file).convert("RGB")

    @contextlib.contextmanager
    def notice(self, colour, pid):
        """A layer-shell surface over the top 240 pixels of that process's window. It logs its events."""
        look = ("--background", bytes(colour).hex(), "--message-padding", 110, "--layer", "top")
        process = self.spawn(
            "swaynag", "--output", "HEADLESS-1", "--message", "Secret", *look, WAYLAND_DEBUG="1"
        )
        try:
            # sway moves windows out of its way as it comes.
            until(
                lambda: any(
                    each["rect"]["y"] > 220 for each in json.loads(self._tell("-t", "get_workspaces"))
                )
            )
            self._tell(f"[pid={pid}] move absolute position 100 0")
            yield
        finally:
            process.kill()
            process.wait()

    def scale_second_monitor(self, scale):
        self._tell(f"output HEADLESS-2 scale {scale}")

    def set_layout(self, layout):
        self._tell(f"input * xkb_layout {layout}")


def _nodes(node):
    yield node
    for child in node["nodes"] + node["floating_nodes"]:
        yield from _nodes(child)


def _read_line(path: Path, explain):
    return until(
        lambda: path.exists() and path.read_text().endswith("\n") and path.read_text().strip(), explain
    )


SESSIONS = {"X11": X11, "GNOME": Gnome, "KDE": Kde, "sway": Sway}
