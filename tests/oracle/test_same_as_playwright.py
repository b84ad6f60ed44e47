"""Each snippet of `snippets/` runs in `tab.playwright` and in the real Playwright, on the same page of `pages/`.

They must agree in what it returns or whether it throws, in what the page heard, and in what the page then holds.
A file's first line names its page, and an empty line ends a snippet. One that is meant to throw says `// throws`.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cu_core.browser.chromium.locate import find_browser
from support.home import PATIENCE
from support.installs import node_24, npm_install
from support.site import Site

HERE = Path(__file__).parent
RUN = """(async () => {
  const outcome = await (async () => { %s
  })().then(value => ({ value }), ({ name, message }) => ({ threw: name === 'TimeoutError' ? name : 'Error', message }));
  const holds = await page.evaluate(() => ({
    place: location.pathname + location.search + location.hash,
    fields: [...document.querySelectorAll('input, textarea, select, [contenteditable]')].map(each =>
      [each.value ?? each.innerText, each.checked, [...each.selectedOptions ?? []].map(option => option.value)].join()),
  }));
  return JSON.stringify({ ...outcome, ...holds }, (key, value) => (value === undefined ? '(undefined)' : value));
})()"""
NEW_TAB = """await globalThis.used?.context().close()
    var page = used = (await (await cua.getBrowser()).tabs.new()).playwright"""
LASTING = re.compile(r"\.(on|once|route|context|emulateMedia|addInitScript|set[DV]\w+)\(|popup")


def snippets():
    for file in sorted(HERE.glob("snippets/*.js")):
        head, *codes = file.read_text().strip().split("\n\n")
        for code in codes:
            words = "_".join(re.findall(r"\w+", re.sub(r"\b(await|return|const|page)\b", "", code)))
            yield pytest.param(re.search(r"\w+\.html", head)[0], code, id=f"{file.stem}-{words[:60]}")


def answer(body, status=200, **headers):
    return lambda request: request.reply(
        body(request) if callable(body) else body,
        status,
        {
            "Content-Type": "application/json",
            **{name.replace("_", "-"): each for name, each in headers.items()},
        },
    )


def echo(request):
    sent = getattr(request, "body", b"").decode()
    return json.dumps(
        {"method": request.command, "path": request.path, "sent": sent, "mark": request.headers["X-Mark"]}
    )


class Sites:
    """The pages, served from two sites. In them, OTHER stands for the second."""

    def __init__(self):
        self.first, self.other = Site(), Site("localhost" if sys.platform == "darwin" else "127.0.0.2")
        for site in (self.first, self.other):
            site.routes |= {
                f"/{file.name}": file.read_text().replace("OTHER", self.other.origin)
                for file in HERE.glob("pages/*.html")
            }
            site.routes |= {
                "/api/items": answer('{"items": ["tea", "jam"], "total": 2}', X_Total="2"),
                "/api/echo": answer(echo),
                "/api/broken": answer('{"error": "no such order"}', 422),
                "/api/moved": answer("", 302, Location="/api/items"),
                "/report.csv": answer(
                    "a,b\n1,2\n", Content_Type="text/csv", Content_Disposition="attachment"
                ),
            }

    def outcome(self, printed):
        found = json.loads(printed.replace(self.first.origin, "FIRST").replace(self.other.origin, "OTHER"))
        found["heard"] = [site.all_hits() for site in (self.first, self.other)]
        found["submitted"] = list(self.first.submitted)
        return found.pop("message", ""), found

    def forget(self):
        for site in (self.first, self.other):
            site.hits.queue.clear()
            site.submitted.clear()

    def close(self):
        self.first.close()
        self.other.close()


@pytest.fixture(scope="module")
def sites():
    """A pair for each browser, so that they can run at once."""
    ours, theirs = Sites(), Sites()
    yield ours, theirs
    ours.close()
    theirs.close()


@pytest.fixture(scope="module")
def playwright(shared_home):
    command = [
        node_24() / "node",
        HERE / "real_playwright.mjs",
        npm_install("playwright", "playwright@1.66.1"),
        find_browser(None),
    ]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        encoding="utf-8",
        env=shared_home.env,
        cwd=shared_home.project,
    ) as process:
        shared_home.write("project/notes.txt", "some notes")
        yield process
        process.stdin.close()
        process.wait(PATIENCE)


@pytest.fixture(scope="module")
def latest():
    """A new tab takes longer than most snippets, so one is opened only if the latest may have left something in it."""
    return SimpleNamespace(is_spoilt=True)


@pytest.mark.heavy
@pytest.mark.parametrize(("page", "code"), list(snippets()))
def test_a_snippet_does_what_it_does_in_playwright(agent, playwright, sites, latest, page, code):
    ours, theirs = sites
    ours.forget()
    theirs.forget()
    is_fresh, latest.is_spoilt = latest.is_spoilt or "consoleMessages" in code, True
    asked = {"url": f"{theirs.first.origin}/{page}", "code": RUN % code, "isFresh": is_fresh}
    print(json.dumps(asked), file=playwright.stdin, flush=True)
    try:
        printed = agent.js(
            f"{NEW_TAB * is_fresh}; await page.goto('{ours.first.origin}/{page}'); console.log('=' + await {RUN % code})",
            timeout_ms=PATIENCE * 1000,
        )
    finally:
        their_message, expected = theirs.outcome(playwright.stdout.readline())
    our_message, found = ours.outcome(re.search(r"(?m)^=(.*)", printed)[1])
    assert ("threw" in expected) == ("// throws" in code), their_message
    assert found == expected, our_message
    latest.is_spoilt = bool(LASTING.search(code))
