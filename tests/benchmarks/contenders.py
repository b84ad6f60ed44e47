"""The same verbs for each browser tool, by the shortest route that it offers."""

import json
import os
import platform
import re

from cu_core.browser.chromium.locate import find_browser
from support.client import Client
from support.home import Home
from support.installs import node_24, npm_install

PEERS = ("@playwright/mcp@0.0.88", "chrome-devtools-mcp@1.17.0", "agent-browser@0.41.2")
NO_TELEMETRY = (
    "DO_NOT_TRACK",
    "NO_UPDATE_NOTIFIER",
    "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS",
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS",
)
QUIET_BROWSER = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"


def peer_modules():
    return npm_install("peers", *PEERS, path_first=node_24())


def peer_home():
    """With `browser` in it: the same Chromium that cu finds."""
    home = Home()
    flags = QUIET_BROWSER + (" --no-sandbox" if os.geteuid() == 0 else "")
    home.write("browser", f'#!/bin/sh\nexec {find_browser(None)} {flags} "$@"\n').chmod(0o755)
    home.env.update(
        dict.fromkeys(NO_TELEMETRY, "1"), PATH=f"{node_24()}:{peer_modules() / '.bin'}:{os.defpath}"
    )
    return home


class Contender:
    """Verbs that end in a snapshot leave the whole page in `page()`. `calls` and `sent` count what a model gets."""

    calls = sent = 0
    ref_pattern = r"ref=(\w+)"

    def __init__(self, home):
        self.home = home

    def start(self):
        self.client = Client(self.home, command=self.command())
        self.tools = self.client.request("tools/list")["result"]["tools"]

    def count(self, text):
        self.calls, self.sent, self.last = self.calls + 1, self.sent + len(text.encode()), text
        return text

    def tool(self, name, /, **arguments):
        self.result = self.client.call(name, arguments)
        assert not self.result.is_error, f"{self.name}: {self.result.text}"
        return self.count(self.result.text)

    def page(self):
        return self.last

    def ref(self, page, role, name):
        return next(
            found[1]
            for line in page.splitlines()
            if re.search(f'{role} "{name} ?"', line) and (found := re.search(self.ref_pattern, line))
        )

    def open(self, url):
        self.navigate(url)
        self.snapshot()

    def image(self):
        return self.result.images[0]

    def memory_mib(self):
        own = [
            each
            for each in self.home.processes()
            if "--user-data-dir" not in " ".join(each.cmdline()) and "crashpad" not in each.name()
        ]
        return sum(each.memory_info().rss for each in own) / 2**20


class Cu(Contender):
    name = "cu"
    # A result holds 40,000 characters, so a page is timed up to its arrival, whole, in the kernel.
    WHOLE = "page = await tab.getAXState({whole: true, emit: false}); page.length"

    def __init__(self):
        super().__init__(Home())
        self.home.env["CU_POLICY"] = "auto"
        self._has_tab = False

    def command(self):
        return None

    def js(self, code):
        return self.tool("js", code=code)

    def _going(self, url):
        first = f"var page, tab = await cua.createBrowserTab('chrome', '{url}', {{emit: false}})"
        code, self._has_tab = f"await tab.goto('{url}')" if self._has_tab else first, True
        return code

    def navigate(self, url):
        self.js(self._going(url))

    def open(self, url):
        self.js(f"{self._going(url)}; {self.WHOLE}")

    def snapshot(self):
        self.js(self.WHOLE)

    def click_and_observe(self, ref):
        self.js(f"await tab.click({ref}); {self.WHOLE}")

    def submit(self, fields, button):
        steps = [f"await tab.setValue({ref}, {json.dumps(text)})" for ref, text in fields.items()]
        return self.js("; ".join([*steps, f"await tab.click({button})"]))

    def screenshot(self):
        self.js("await tab.getScreenshot()")

    def page(self):
        starts = range(0, int(self.client.js("page.length")), 30_000)
        return "".join(
            self.client.js(f"nodeRepl.write(page.substr({at}, 30000) + '.')")[:-1] for at in starts
        )

    def ref(self, page, role, name):
        return re.search(rf"(\d+) {role} {name}", page)[1]


class Playwright(Contender):
    """Tuned: no wait after an action, and no snapshot unless asked."""

    name = "Playwright MCP"

    def __init__(self):
        super().__init__(peer_home())

    def command(self):
        tuning = ["--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none"]
        browser = [
            "--headless",
            "--isolated",
            "--executable-path",
            self.home.path / "browser",
            "--viewport-size",
            "1280x720",
        ]
        return ["playwright-mcp", *browser, *tuning]

    def navigate(self, url):
        self.tool("browser_navigate", url=url)

    def snapshot(self):
        return self.tool("browser_snapshot")

    def click_and_observe(self, ref):
        self.tool("browser_click", target=ref)
        return self.snapshot()

    def submit(self, fields, button):
        self.tool(
            "browser_fill_form",
            fields=[
                {"target": ref, "name": ref, "type": "textbox", "value": text} for ref, text in fields.items()
            ],
        )
        return self.click_and_observe(button)

    def screenshot(self):
        self.tool("browser_take_screenshot", scale="css", type="jpeg")

    def run_code(self, body):
        return self.tool("browser_run_code_unsafe", code=f"async page => {{ {body} }}")


class DevTools(Contender):
    name = "chrome-devtools-mcp"
    ref_pattern = r"uid=(\w+)"

    def __init__(self):
        super().__init__(peer_home())

    def flags(self):
        return [
            "--headless",
            "--isolated",
            "--no-usage-statistics",
            "--no-performance-crux",
            "--executablePath",
            self.home.path / "browser",
        ]

    def command(self):
        return ["chrome-devtools-mcp", *self.flags(), "--viewport", "1280x720"]

    def navigate(self, url):
        self.tool("navigate_page", pageId=1, url=url)

    def snapshot(self):
        return self.tool("take_snapshot", pageId=1)

    def click_and_observe(self, ref):
        return self.tool("click", pageId=1, uid=ref, includeSnapshot=True)

    def submit(self, fields, button):
        self.tool(
            "fill_form", pageId=1, elements=[{"uid": ref, "value": text} for ref, text in fields.items()]
        )
        return self.click_and_observe(button)

    def screenshot(self):
        self.tool("take_screenshot", pageId=1, format="jpeg", quality=80)


class AgentBrowser(Contender):
    """Its native program's CLI, which is quicker than its MCP server."""

    name = "agent-browser"
    tools = None

    def __init__(self):
        super().__init__(peer_home())
        machine = "x64" if platform.machine() == "x86_64" else "arm64"
        self.program = (
            peer_modules() / f"agent-browser/bin/agent-browser-{platform.system().lower()}-{machine}"
        )
        self.program.chmod(0o755)
        self.home.env.update(
            AGENT_BROWSER_SOCKET_DIR=str(self.home.path),
            AGENT_BROWSER_EXECUTABLE_PATH=str(self.home.path / "browser"),
        )

    def start(self):
        """Its first command starts its daemon."""

    def run(self, *arguments):
        done = self.home.run(self.program, *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return self.count(done.stdout)

    def navigate(self, url):
        self.run("open", url)

    def open(self, url):
        self.run("batch", f"open {url}", "snapshot")

    def snapshot(self):
        return self.run("snapshot")

    def click_and_observe(self, ref):
        self.run("batch", f"click @{ref}", "snapshot")

    def submit(self, fields, button):
        return self.run(
            "batch",
            *(f'fill @{ref} "{text}"' for ref, text in fields.items()),
            f"click @{button}",
            "snapshot",
        )

    def screenshot(self):
        self.run("screenshot", "--screenshot-format", "jpeg", self.home.path / "shot.jpeg")

    def image(self):
        return (self.home.path / "shot.jpeg").read_bytes()


ALL = (Cu, Playwright, DevTools, AgentBrowser)
