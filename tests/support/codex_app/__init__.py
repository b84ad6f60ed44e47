"""A strict stand-in for the ChatGPT app's runtime, installed into a scratch home as the app installs itself.

It behaves as public records say that the real one does, and punishes each mistake that they list. It plays
macOS, which asks about each app, but keeps Linux's sandbox rule, since the tests run there.
"""

import json
import shutil
import sys
from pathlib import Path

from support.plugins import add_plugin
from support.waiting import until

VERSION = "26.924.22138"
APP_STORE = (
    "Library/Group Containers/2DC432GLL2.com.openai.sky.CUAService/"
    "Library/Application Support/Software/ComputerUseAppApprovals.json"
)
_CLIENT = "Contents/SharedSupport/SkyComputerUseClient.app/Contents/MacOS/SkyComputerUseClient"
_TURN_END_COMMAND = f"""#!{sys.executable}
import json, os, signal, sys
assert sys.argv[1] == "turn-ended"
quirks = json.load(open(os.environ["CODEX_HOME"] + "/stand-in/quirks.json"))
if quirks.get("turnEndCommandFails"):
    sys.exit(1)
if os.getppid() == quirks.get("turnEndCommandFreezes"):
    os.kill(os.getppid(), signal.SIGSTOP)
open(os.environ["CODEX_HOME"] + "/stand-in/told/" + json.loads(sys.argv[2])["turn-id"], "w").close()
with open(os.environ["CODEX_HOME"] + "/stand-in/events.jsonl", "a") as events:
    events.write(json.dumps({{"event": "service told", **json.loads(sys.argv[2])}}) + "\\n")
"""
CURRENT_VERSION = "26.1117.41037"
ACCESS_CHECK = "BROWSER_USE_ACCESS_EXECUTOR_ID"
WRAPPER = f'export {ACCESS_CHECK}="${{{ACCESS_CHECK}-}}"; exec "$@"'
# Laid out as that build's is, in our own words.
_DESCRIPTION = """Control apps or browsers.

Pick a browser as follows:

For a known tab:
Pass its id.

```javascript
let tab = await cua.getTab(id);
```

Browser ids:

- `"chrome"`: see `cua.createBrowserTab`.

For an app:

```javascript
let app = await cua.getApp("Example");
```

When you are done, say only `::browser-complete{title="<headline>"}`.

Write a headline for the observed outcome in a few words."""
_AS_MACOS = """
import os, sys
from cu_core.runtimes.codex import choosing, container
from cu_core.runtimes.codex import locations
locations.MAX_SOCKET_BYTES = 999
choosing.SYSTEMS, container.macos_version = (sys.platform,), lambda: {version}

def guard(event, arguments):
    path = str(arguments[0]) if event == "open" else ""
    if "Group Containers" in path and {version} < 27 and not {full_disk_access}:
        open(os.path.expanduser("~/prompted"), "w").close()
    if ("Group Containers" in path or "TCC.db" in path) and not {full_disk_access}:
        raise PermissionError(1, "Operation not permitted")

sys.addaudithook(guard)
"""


class CodexApp:
    def __init__(self, home):
        self.home = home
        self.codex_home = home.path / "codex home"
        self.folder = home.path / "chatgpt"
        self.resources = self.folder / "resources"
        self.cache = self.codex_home / "plugins/cache/openai-bundled/unified-computer-use"
        self._world = self.codex_home / "stand-in"
        self._modules = self.resources / "cua_node/lib/node_modules"
        self.service = self.codex_home / "computer-use/Codex Computer Use.app"
        scripts = self._modules / "@oai/cua-repl/bin"
        shutil.copytree(Path(__file__).with_name("js"), scripts)
        self._program(self.resources / "cua_node/bin/node", f'#!/bin/sh\nexec {shutil.which("node")} "$@"\n')
        self._program(
            self.resources / "cua_node/bin/node_repl",
            f'#!/bin/sh\nexec "$NODE_REPL_NODE_PATH" {scripts}/server.mjs\n',
        )
        self._program(self.service / _CLIENT, _TURN_END_COMMAND)
        home.write(
            self.resources / "cua_node/manifest.json", '{"runtime_archive_version": "0.0.27/2026-b77d"}'
        )
        for part in ("tabs", "ended", "told"):
            (self._world / part).mkdir(parents=True)
        home.write(self._world / "events.jsonl", "")
        self.behave()
        self.install(VERSION)
        home.env.update(CODEX_HOME=str(self.codex_home), CU_RUNTIME="codex")

    def _program(self, path, text):
        self.home.write(path, text).chmod(0o755)

    def install(self, version, env=None, **fields):
        node = self.resources / "cua_node/bin/node"
        services = {"browser": "@oai/browser-desktop/service", "sky": "@oai/sky/service"}
        entry = {
            "command": str(node),
            "args": [str(self._modules / "@oai/cua-repl/bin/cua-repl.mjs")],
            "enabled": True,
            "enabled_tools": ["js", "js_reset", "turn_ended"],
            "omit_tools_from": ["code_mode", "deferred"],
            "startup_timeout_sec": 120,
            "tools": {"js": {"output_token_limit": 25000}},
            "env_vars": [],
            "env": {
                "CODEX_HOME": str(self.codex_home),
                "CUA_REPL_NODE_REPL_PATH": str(node.with_name("node_repl")),
                "CUA_REPL_ENABLED_SURFACES": "browser,computer",
                "NODE_REPL_NODE_PATH": str(node),
                "NODE_REPL_TRUSTED_SERVICES": json.dumps(services),
                "SKY_CUA_SERVICE_PATH": str(self.service),
                "BROWSER_USE_CODEX_APP_VERSION": version,
                **(env or {}),
            },
            **fields,
        }
        return self.home.write(
            self.cache / version / ".mcp.json", json.dumps({"mcpServers": {"cua_repl": entry}})
        )

    def install_current(self, script=WRAPPER, program=None, version=CURRENT_VERSION):
        """The entry that builds since 26.1029 write."""
        overrides = json.dumps({"tools": {"js": {"description": _DESCRIPTION}}})
        file = self.install(
            version,
            {"NODE_REPL_TOOL_OVERRIDES": overrides},
            command="/bin/sh",
            args=["-c", script, "cua-repl", program or str(self.resources / "cua_node/bin/node_repl")],
            env_vars=[ACCESS_CHECK, "BROWSER_USE_ACCESS_PIPE_PATH", "BROWSER_USE_ACCESS_VERIFYING_IDENTITY"],
        )
        written = json.loads(file.read_text())
        del written["mcpServers"]["cua_repl"]["env"]["CUA_REPL_NODE_REPL_PATH"]
        file.write_text(json.dumps(written))
        return written["mcpServers"]["cua_repl"]

    def on_macos(self, version, *, full_disk_access):
        """With the runtime left to `auto`. Without that access, a read fails, and a prompt leaves `~/prompted`."""
        self.home.write("Library/Application Support/com.apple.TCC/TCC.db", "")
        add_plugin(self.home, "macos", _AS_MACOS.format(version=version, full_disk_access=full_disk_access))
        self.home.env["CU_RUNTIME"] = "auto"

    def behave(self, **quirks):
        """For running processes too. The quirks are those that js/ reads from `quirks()`."""
        self.home.write(self._world / "quirks.new", json.dumps(quirks)).replace(self._world / "quirks.json")

    def events(self, kind):
        lines = (self._world / "events.jsonl").read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def wait_for(self, kind, count=1):
        until(lambda: len(self.events(kind)) >= count, lambda: (self._world / "events.jsonl").read_text())
        return self.events(kind)

    def held_tabs(self):
        return sorted(path.name for path in (self._world / "tabs").iterdir())

    def journal(self):
        path = self.home.cu_home / "state/codex/turns.json"
        return json.loads(path.read_text())["turns"] if path.exists() else []
