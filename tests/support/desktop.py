"""A private desktop for one home, with real apps on it and a decoy window that stands for the user's work."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import psutil
from Xlib import X, error
from Xlib.protocol import event

from cu_core.system.x11 import connect
from support.client import index_of
from support.waiting import until

CANVAS = Path(__file__).with_name("canvas.py")
GTK4_FORM = Path(__file__).with_name("gtk4_form.py")
EDITORS = {
    "GTK 3": ("mousepad", "--disable-server"),
    "GTK 4": ("gnome-text-editor", "--standalone"),
    "Qt": ("featherpad", "--standalone"),
}
CALC = ("env", "SAL_USE_VCLPLUGIN=gtk3", "soffice", "--norestore", "--nologo", "--calc")
CHROMIUM = (
    *("chromium", "--no-sandbox", "--no-first-run", "--disable-gpu", "--password-store=basic"),
    *(
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ),
)
NO_TIP = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item>
</oor:items>"""


def write_sheet(home, name, rows, columns=8):
    home.write(".config/libreoffice/4/user/registrymodifications.xcu", NO_TIP)
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    cell = '<table:table-cell office:value-type="string"><text:p>v{}x{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(cell.format(row, column) for column in range(columns))}</table:table-row>"
        for row in range(rows)
    )
    return home.write(
        name,
        f'<?xml version="1.0"?><office:document {spaces} office:mimetype="application/vnd.oasis.opendocument.spreadsheet">'
        f'<office:body><office:spreadsheet><table:table table:name="S">{body}</table:table></office:spreadsheet>'
        "</office:body></office:document>",
    )


def add_entry(home, desktop_id, name, command, categories=""):
    text = f"[Desktop Entry]\nType=Application\nName={name}\nExec={command}\nCategories={categories}\n"
    return home.write(f".local/share/applications/{desktop_id}.desktop", text)


def write_files(home, count):
    for number in range(count):
        path = home.write(f"many/file{number:04}.txt", "x")
    return path.parent


class App:
    """A program with one window. With an agent, that window is its variable `app`."""

    def __init__(self, desk, process, window):
        self.desk, self.process, self.window = desk, process, window
        self.agent = self.log = None

    def bind(self, agent, showing=""):
        self.agent = agent
        agent.js(f"var app = await cua.getApp({{windowId: {self.window}}})")
        self.wait_for(showing)
        self.desk.refocus()
        return self

    def tree(self):
        return self.agent.js("await app.getAXState({disableDiffing: true})")

    def wait_for(self, text):
        return until(lambda: text in (tree := self.tree()) and tree, self.tree)

    def index(self, control):
        return index_of(self.wait_for(f" {control}"), control)

    def click(self, control):
        return self.agent.js(f"await app.click({self.index(control)})")

    def find(self, text, control):
        return index_of(self.agent.js(f"await app.find({json.dumps(text)})"), control)

    def answer(self):
        """What it printed before it exited."""
        until(lambda: self.process.poll() is not None)
        return self.process.stdout.read().removesuffix("\n")

    def events(self, *kinds):
        logged = [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]
        return [event for event in logged if event[0] in kinds]


class Desk:
    def __init__(self, home, size="1440x900"):
        self.home, self.size = home, size
        home.write(".config/user-dirs.dirs", "")
        started = home.cu("desktop", "start", "--size", size)
        assert started.returncode == 0, started.stderr
        self.variables = json.loads(home.cu("desktop", "status", "--json").stdout)["environment"]
        self.env = {**home.env, **self.variables, "GSETTINGS_BACKEND": "memory"}
        self.display = connect(self.env)
        self.root = self.display.screen().root
        self.decoy = None
        self._started = []

    def run(self, *command, **options):
        done = self.home.run(*command, **self.variables, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _root_property(self, name):
        found = self.root.get_full_property(self.display.get_atom(name), X.AnyPropertyType)
        return list(found.value) if found else []

    def windows(self):
        return set(self._root_property("_NET_CLIENT_LIST"))

    def active(self):
        return next(iter(self._root_property("_NET_ACTIVE_WINDOW")), None)

    def pointer(self):
        pointer = self.root.query_pointer()
        return pointer.root_x, pointer.root_y

    def held(self):
        """Whether any key or button is down."""
        return any(self.display.query_keymap()) or bool(self.root.query_pointer().mask & 0x1F00)

    def open(self, *command, titled="", **variables):
        before = self.windows()
        process = subprocess.Popen(
            [str(word) for word in command],
            env={**self.env, **variables},
            cwd=self.home.project,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self._started.append(process)
        window = until(
            lambda: next((each for each in self.windows() - before if titled in self._title(each)), None)
        )
        self._activate(window)
        self.refocus()
        return App(self, process, window)

    def _title(self, window):
        with contextlib.suppress(error.XError):
            found = self.display.create_resource_object("window", window)
            return found.get_full_text_property(self.display.get_atom("_NET_WM_NAME")) or ""
        return ""

    def unmaximise(self, window):
        states = [self.display.get_atom(f"_NET_WM_STATE_MAXIMIZED_{way}") for way in ("VERT", "HORZ")]
        kind = self.display.get_atom("_NET_WM_STATE")
        request = event.ClientMessage(window=window, client_type=kind, data=(32, [0, *states, 2, 0]))
        self.root.send_event(request, event_mask=X.SubstructureRedirectMask)
        self.display.sync()

    def refocus(self):
        """The user goes back to their work."""
        if self.decoy:
            self._activate(self.decoy.window)
            self._losses = len(self.decoy.events("focus lost"))

    def canvas(self, title="Canvas", size="400x300", **variables):
        log = self.home.write(f"{title}-{len(self._started)}.log", "")
        app = self.open(sys.executable, CANVAS, title, log, size, **variables)
        app.log = log
        return app

    def cover(self):
        """From now on a dark window fills the screen and has the focus."""
        self.decoy = self.canvas("Decoy", self.size)
        self._losses = 0
        self._pointer = self.pointer()

    def _activate(self, window):
        until(lambda: self.run("xdotool", "windowactivate", window) or self.active() == window)

    def assert_undisturbed(self):
        """Focus may have been borrowed, but all is as the user left it, and nothing reached their window."""
        until(lambda: self.active() == self.decoy.window, lambda: "the focus was not given back")
        assert self.pointer() == self._pointer
        assert self.decoy.events("key", "button") == []
        assert not self.held()

    def assert_focus_never_left(self):
        assert len(self.decoy.events("focus lost")) == self._losses
        self.assert_undisturbed()

    def clear(self):
        for process in self._started:
            with contextlib.suppress(psutil.Error):
                for each in (
                    [*psutil.Process(process.pid).children(recursive=True), process]
                    if process.poll() is None
                    else ()
                ):
                    with contextlib.suppress(psutil.Error):
                        each.kill()
            process.wait()
            process.stdout.close()
        self._started, self.decoy = [], None
        for window in self.windows():  # Of apps that cu launched.
            self.display.create_resource_object("window", window).kill_client()
        until(lambda: not self.windows())

    def close(self):
        self.display.close()
        self.home.cu("desktop", "stop", "--force")
