"""A user's own windowed Chromium, on a screen of the test's own, with the test as the person at it."""

import json
import time

from PIL import ImageGrab

from cu_core.browser.chromium.locate import find_browser
from support.waiting import until
from support.xvfb import Screen


class UsersChrome:
    def __init__(self, home, *urls):
        self.screen = Screen(home)
        self.folder = home.path / ".config/chromium"
        # What the box at chrome://inspect/#remote-debugging saves.
        home.write(
            ".config/chromium/Local State",
            json.dumps({"devtools": {"remote_debugging": {"user-enabled": True}}}),
        )
        flags = [
            "--no-sandbox",
            "--no-first-run",
            "--password-store=basic",
            "--disable-background-networking",
            "--disable-component-update",
        ]
        self.process = self.screen.start(find_browser(None), f"--user-data-dir={self.folder}", *flags, *urls)
        until(lambda: (self.folder / "DevToolsActivePort").exists() and self.screen.windows("Chromium$"))

    def title(self):
        return self.screen.run("xdotool", "getwindowname", self.screen.windows("Chromium$")[0])

    def question(self):
        """The box of the consent dialog, which is drawn inside the window and dims the rest of it."""
        picture = ImageGrab.grab(xdisplay=self.screen.display).convert("L")
        if not 50 < picture.getpixel((100, 600)) < 200:
            return None
        return picture.point(lambda shade: shade == 255).getbbox()

    def answer(self, *, allow):
        def click():
            if box := self.question():
                self.screen.run(
                    "xdotool", "mousemove", box[2] - (60 if allow else 150), box[3] - 39, "click", "1"
                )
                time.sleep(1)  # Chrome also ignores a click that closely follows another.
            return not box

        until(self.question)
        until(click)  # Chrome ignores clicks for a moment after the dialog shows.
