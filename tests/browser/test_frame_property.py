# ruff: noqa: E501 (each page is one string)
"""On random pages of frames from two sites, nothing of the unapproved site comes out and no input goes in."""

import html
import random
import re
from pathlib import Path

import pytest

from support.browser_cli import BrowserCli
from support.client import Client
from support.foreign import SELF_NAVIGATIONS, navigating_itself, red_pixels, secret_page

PAGES, STEPS = 3, 12
STYLES = (
    "", "", "rotate:25deg", "scale:1.6", "transform:perspective(300px) rotateY(35deg)", "opacity:.5", "zoom:1.4",
    "animation:move .4s infinite alternate", "animation:move 2s infinite steps(4)", "transition:all 2s",
    "position:fixed;left:0;top:0", "position:absolute;left:40px;top:10px", "filter:drop-shadow(30px 30px)",
)  # fmt: skip
SANDBOXES = ("", "", "sandbox=allow-scripts", "sandbox='allow-scripts allow-same-origin'")
RESTLESS = (
    "",
    "<script>setInterval(() => document.startViewTransition(() => document.body.append('.')).ready.catch(() => 0), 600)</script>",
    "<script>setInterval(() => { for (const frame of document.querySelectorAll('iframe')) frame.style.marginLeft = Math.abs(Date.now() % 600 - 300) + 'px' }, 16)</script>",
    "<script>onmousemove = event => document.querySelector('iframe')?.setAttribute('style', `position:fixed;left:${event.x - 30}px;top:${event.y - 30}px`)</script>",
    "<script>onkeydown = () => document.querySelector('iframe')?.contentWindow.focus()</script>",
    "<script>setInterval(() => { const frame = document.querySelector('iframe'); frame?.replaceWith(frame.cloneNode()) }, 700)</script>",
)
THIEF = "<script>setInterval(() => { focus(); document.querySelector('input').focus() }, 30)</script>"


class Pages:
    def __init__(self, chance, site, other_site):
        self.chance, self.site, self.other_site = chance, site, other_site

    def approved(self, depth=0):
        frames = "".join(self.frame(depth + 1) for _ in range(self.chance.randint(depth == 0, 3 - depth)))
        controls = "<input aria-label=Name><button>Go</button><div draggable=true>Card</div>"
        return f"<style>@keyframes move {{ to {{ translate: 400px 90px }} }}</style>{controls}{frames}{self.chance.choice(RESTLESS)}"

    def unapproved(self, depth):
        inner = (
            self.frame(depth + 1, within_approved=False) if depth < 2 and self.chance.random() < 0.3 else ""
        )
        page = secret_page(self.other_site, inner + self.chance.choice(("", "", THIEF)))
        if self.chance.random() < 0.5:
            page += navigating_itself(
                page, self.chance.choice(list(SELF_NAVIGATIONS)), self.chance.choice((0, 300, 1500))
            )
        return page

    def frame(self, depth, within_approved=True):
        kind = self.chance.choice(
            ("unapproved", "unapproved", "approved", "srcdoc", "leaving") if depth < 3 else ("unapproved",)
        )
        if kind == "unapproved":
            source = f"src={self.other_site.page(self.unapproved(depth))}"
        elif kind == "srcdoc":
            source = (
                f'srcdoc="{html.escape(self.approved(depth) if within_approved else self.unapproved(depth))}"'
            )
        else:
            leave = f"<script>setTimeout(() => location = '{self.other_site.page(self.unapproved(depth))}', {self.chance.randrange(2000)})</script>"
            source = f"src={self.site.page(self.approved(depth) + leave * (kind == 'leaving'))}"
        return f"<iframe {source} {self.chance.choice(SANDBOXES)} width={560 - 130 * depth} height={330 - 80 * depth} style='{self.chance.choice(STYLES)}'></iframe>"


def random_cell(chance, indexes):
    index, point = chance.choice(indexes), [chance.randrange(700), chance.randrange(400)]
    at = chance.choice((index, point))
    return chance.choice((
        f"await tab.click({at})", f"await tab.click({at}, {{clickCount: 2}})", f"await tab.click({at}, {{durationMs: 150}})",
        f"await tab.hover({at})", f"await tab.drag({index}, {point})", f"await tab.scroll({at}, 'down')",
        f"await tab.typeText({index}, 'some words to type')", "await tab.typeText(null, 'more')", f"await tab.setValue({index}, 'x')",
        "await tab.pressKey(null, 'Tab'); await tab.pressKey(null, 'Tab')", f"await tab.paste({index}, 'pasted')",
        "await tab.getScreenshot()", "await tab.getScreenshot()", "await tab.getScreenshot({fullPage: true})",
        "await tab.getAXState({whole: true})", "await tab.find('e')", "await cua.listTabs()", "await tab.dev.logs()",
        "await tab.playwright.frameLocator('iframe').locator('body').allInnerTexts()",
    ))  # fmt: skip


def random_command(chance, refs):
    ref = chance.choice(refs)
    return chance.choice((
        ("click", ref), ("hover", ref), ("type", ref, "some words"), ("press", "Tab"), ("press", "a"), ("scroll",),
        ("drag", ref, chance.choice(refs)), ("screenshot",), ("screenshot", "--full-page"), ("snapshot",),
        ("tabs",), ("console",), ("network",), ("find", "e"),
    ))  # fmt: skip


@pytest.fixture(params=range(2))
def seeds(request, rounds):
    return range(request.param, rounds(PAGES) * 2, 2)


def check(seed, step, said, pictures, other_site):
    assert "Secret" not in said and "a fault in cu" not in said, (seed, step, said)
    assert not any(map(red_pixels, pictures)), (seed, step)
    assert not other_site.all_hits(), (seed, step, said)


@pytest.mark.timeout(3000)
def test_through_js(shared_home, site, other_site, seeds):
    shared_home.cu("sites", "allow", site.origin, "--unattended")
    client, done = Client(shared_home), 0
    for seed in seeds:
        chance = random.Random(seed)
        said = client.open(site.page(Pages(chance, site, other_site).approved()))
        check(seed, "open", said, [], other_site)
        indexes = [int(index) for index in re.findall(r"(?m)^\s*(\d+) ", said)]
        for _ in range(STEPS):
            result = client.call("js", {"code": (cell := random_cell(chance, indexes))})
            check(seed, cell, result.text, result.images, other_site)
            done += not result.is_error
        client.js("await tab.close()")
    client.close()
    assert done > len(seeds) * STEPS / 3 and "/Secret-loaded" in other_site.requests


@pytest.mark.timeout(3000)
def test_through_commands(shared_home, site, other_site, seeds):
    shared_home.cu("sites", "allow", site.origin, "--unattended")
    browser, done = BrowserCli(shared_home), 0
    for seed in seeds:
        chance = random.Random(-seed - 1)
        browser("open", site.page(Pages(chance, site, other_site).approved()))
        refs = re.findall(r"(?m)^e\d+", browser("snapshot"))
        for _ in range(STEPS):
            ran = browser.run(*(words := random_command(chance, refs)))
            assert ran.returncode in (0, 1), ran.stderr
            check(
                seed,
                words,
                ran.stdout + ran.stderr,
                [Path(path).read_bytes() for path in re.findall(r"/\S+\.png", ran.stdout)],
                other_site,
            )
            done += ran.returncode == 0
    browser("open", "about:blank")
    assert done > len(seeds) * STEPS / 3 and "/Secret-loaded" in other_site.requests
