"""`cu watch`, and two people for it: one at a real browser, and one who speaks its WebSocket."""

import base64
import io
import itertools
import json
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
from PIL import Image
from websockets.sync.client import connect

from cu_core.browser.chromium.locate import find_browser
from support.home import CU, PATIENCE, Home
from support.waiting import until

_KEY_CODES = {"Enter": 13, "Tab": 9, "Escape": 27}


def picture_in(text):
    return Image.open(io.BytesIO(base64.b64decode(text.rpartition(",")[2])))


class Watch:
    def __init__(self, home, **variables):
        self.process = subprocess.Popen(
            [CU, "watch", "--port", "0"],
            env={**home.env, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.stderr.read()
        self.port, self.token = urlsplit(self.url).port, urlsplit(self.url).fragment

    def close(self):
        """Gives what it printed."""
        self.process.terminate()
        return "".join(self.process.communicate(timeout=PATIENCE))


class Remote:
    """Sends what the page would, for the agent of one client."""

    def __init__(self, watch, client, port=None):
        self._relay = psutil.Process(client.process.pid)
        address = f"127.0.0.1:{port or watch.port}"
        self._open = ExitStack()
        opening = connect(
            f"ws://{address}/cu-watch/socket",
            origin=f"http://{address}",
            proxy=None,
            open_timeout=PATIENCE,
            max_queue=None,
        )
        self.socket = self._open.enter_context(opening)
        self.socket.send(watch.token)
        self.agents, self.frame, self.problems = [], {}, []
        self._picture = None

    def receive(self):
        message = json.loads(self.socket.recv(PATIENCE))
        if message["type"] == "agents":
            self.agents = message["agents"]
        elif message["type"] == "frame":
            self.frame = message
            self._picture = message["picture"] or self._picture
            self.socket.send(json.dumps({"type": "seen", "agent": message["agent"]}))
        else:
            self.problems.append(message["text"])
        return message

    def wait_for(self, condition):
        def is_met():
            return condition() or (self.receive() and condition())

        return until(is_met, lambda: f"{self.agents} {self.problems} {str(self.frame)[-300:]}")

    def agent(self, condition=lambda agent: agent["report"]["place"]):
        def found():
            runtimes = {child.pid for child in self._relay.children(recursive=True)}
            return next(
                (each for each in self.agents if each["runtime"] in runtimes and condition(each)), None
            )

        return self.wait_for(found)

    def order(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, "agent": self.agent()["id"], **fields}))

    def look(self):
        self.order("show")
        return picture_in(self.wait_for(lambda: self.frame.get("picture")))

    def take_over(self):
        self.order("take")
        self.agent(lambda agent: agent["control"] == "person")

    def give_back(self):
        self.order("give")
        self.agent(lambda agent: agent["control"] == "agent" and not agent["report"]["is_handed_over"])

    def do(self, kind, **fields):
        self.order("gesture", gesture={"type": kind, **fields})

    def click(self, x, y):
        """At a point of the latest picture."""
        width, height = picture_in(self._picture).size
        for step in ("down", "up"):
            self.do("mouse", step=step, x=x / width, y=y / height)

    def press(self, *keys):
        for key in keys:
            self.do("key", key=key)

    def close(self):
        self._open.close()


class PersonsBrowser:
    """A Chromium that cu knows nothing of, given trusted input."""

    def __init__(self, width=1440, height=900):
        self._home, self._ids = Home(), itertools.count(1)
        profile = self._home.path / "profile"
        flags = [
            "--headless",
            "--no-sandbox",
            "--no-first-run",
            "--disable-background-networking",
            "--hide-scrollbars",
        ]
        subprocess.Popen(
            [
                find_browser(None),
                *flags,
                "--remote-debugging-port=0",
                f"--user-data-dir={profile}",
                "about:blank",
            ],
            env=self._home.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        found = profile / "DevToolsActivePort"
        port, path = until(lambda: found.exists() and len(lines := found.read_text().split()) == 2 and lines)
        self._open = ExitStack()
        opening = connect(f"ws://127.0.0.1:{port}{path}", proxy=None, max_size=None, open_timeout=PATIENCE)
        self._socket, self._session = self._open.enter_context(opening), {}
        target = self.call("Target.createTarget", url="about:blank", newWindow=True)
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(width, height)

    def call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params, **self._session}))
        while (reply := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            pass
        return reply.get("result", {})

    def resize(self, width, height, scale=1):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=scale,
            mobile=False,
        )

    def open(self, url):
        self.call("Page.navigate", url=url)

    def value(self, expression):
        """None while the page cannot answer."""
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        return reply.get("result", {}).get("value")

    def text(self):
        return self.value("document.body.innerText") or ""

    def wait_for(self, text):
        until(lambda: text in self.text(), self.text)

    def picture(self):
        return picture_in(
            until(lambda: self.value("(p => p.naturalWidth && p.src)(document.querySelector('.picture'))"))
        )

    def click(self, selector, x=0.5, y=0.5):
        left, top, width, height = self.value(
            f"(b => [b.left, b.top, b.width, b.height])(document.querySelector('{selector}').getBoundingClientRect())"
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call(
                "Input.dispatchMouseEvent",
                type=kind,
                x=left + x * width,
                y=top + y * height,
                button="left",
                clickCount=1,
            )

    def press(self, *keys, **fields):
        for key in keys:
            text = {"text": "\r" if key == "Enter" else key} if len(key) == 1 or key == "Enter" else {}
            common = {"key": key, "windowsVirtualKeyCode": _KEY_CODES.get(key, 0), **fields}
            self.call("Input.dispatchKeyEvent", type="keyDown", **common, **({} if fields else text))
            self.call("Input.dispatchKeyEvent", type="keyUp", **common)

    def paste(self, text):
        self.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self.value(f"navigator.clipboard.writeText({json.dumps(text)})")
        self.press("v", modifiers=2, commands=["paste"])

    def screenshot(self):
        return picture_in(self.call("Page.captureScreenshot")["data"])

    def close(self):
        self._open.close()
        self._home.close()
