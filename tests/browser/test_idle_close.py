# ruff: noqa: E501 (each page is one string)
"""Closing an idle browser loses no work, and signs nobody out."""

import pytest

from support.browser_cli import BrowserCli
from support.client import Client
from support.waiting import until

CHANGED = {
    "a hidden step": ("<div><input aria-label=A></div><button onclick=previousSibling.hidden=true>B</button>", [("type", "A", "text"), ("click", "B")]),
    "a removed step": ("<div><input aria-label=A></div><button onclick=previousSibling.remove()>B</button>", [("type", "A", "text"), ("click", "B")]),
    "a check box": ("<input type=checkbox aria-label=A>", [("click", "A")]),
    "a date": ("<input type=date aria-label=A>", [("type", "A", "2030-01-02")]),
    "a choice": ("<select aria-label=A><option>x<option>y</select>", [("select", "A", "y")]),
    "a file": ("<input type=file aria-label=A>", [("upload", "A", __file__)]),
    "a switch": ("<div role=switch aria-checked=false onclick=ariaChecked=true>A</div>", [("click", "A")]),
    "a beforeunload handler": ("<script>addEventListener('beforeunload', event => event.preventDefault())</script>", []),
}  # fmt: skip
ALSO_CHANGED = {
    "a date picker": ("<input readonly><button onclick=previousSibling.value=2030>B</button>", [("click", "B")]),
    "a field that is used again": ("<form onsubmit='reset(); return false'><input aria-label=A></form>", [("type", "A", "text", "--submit")]),
    "a slider": ("<div role=slider tabindex=0 aria-label=A aria-valuenow=1>1</div>", [("press", None, "Tab"), ("press", None, "ArrowRight")]),
    "a dialog's form": ("<dialog open><form method=dialog><input aria-label=A></form></dialog>", [("type", "A", "text", "--submit")]),
}  # fmt: skip
UNCHANGED = {
    "a click": ("<input value=a><button>B</button>", [("click", "B")]),
    "text that was deleted": ("<input aria-label=A>", [("type", "A", "text"), ("type", "A", "")]),
    "a message that was sent": ("<form onsubmit=\"fetch('/submit', {method: 'POST'}).then(r => r.text()); reset(); return false\"><input aria-label=A></form>", [("type", "A", "text", "--submit")]),
}  # fmt: skip


@pytest.fixture
def browser(home):
    return BrowserCli(home, CU_POLICY="auto", CU_BROWSER_IDLE_MS="4000")


def is_open(home):
    return bool(home.processes("--remote-debugging-pipe"))


@pytest.mark.parametrize("case", CHANGED)
def test_a_changed_page_keeps_the_browser_open(home, browser, site, case):
    page, steps = CHANGED[case]
    browser(
        "open",
        site.page(f"{page}<script>setTimeout(function beat() {{ hit(1); setTimeout(beat, 1000) }})</script>"),
    )
    for command, name, *words in steps:
        browser(command, browser.ref(name), *words)
    beats = len(site.all_hits())
    until(lambda: len(site.all_hits()) > beats + 7 or not is_open(home))
    assert is_open(home)


def test_a_submitted_form_lets_it_close_and_the_session_cookie_survives(home, browser, site):
    sign_in = site.page(
        lambda request: request.reply(
            "<form action=/submit method=post><input aria-label=A></form>",
            headers={"Set-Cookie": "session=abc; HttpOnly"},
        )
    )
    browser("open", sign_in)
    browser("type", browser.ref("A"), "text", "--submit")
    until(lambda: not is_open(home))
    browser("open", site.page(lambda request: request.reply(f"Sent: {request.headers['Cookie']}")))
    assert "Sent: session=abc" in browser("snapshot")


@pytest.mark.parametrize("case", [*ALSO_CHANGED, *UNCHANGED])
def test_what_counts_as_unsaved(shared_home, site, case):
    browser, (page, steps) = BrowserCli(shared_home, CU_POLICY="auto"), {**ALSO_CHANGED, **UNCHANGED}[case]
    browser("open", site.page(page))
    for command, name, *words in steps:
        browser(command, *[browser.ref(name)] if name else [], *words)
    until(lambda: ("nothing is unsaved" in browser("unsaved")) == (case in UNCHANGED))


def test_closing_the_last_tab_signs_nobody_out(home, site):
    agent = Client(home, CU_POLICY="auto")
    agent.open(site.page("<script>document.cookie = 'session=1'</script>"))
    agent.js("await tab.close()")
    agent.open(site.page("<script>hit(document.cookie)</script>"))
    assert site.next_hit() == "session=1"
