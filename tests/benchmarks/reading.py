"""Reads of long pages: other projects' manuals beside Playwright MCP, and the viewport as a page grows."""

import time
from contextlib import closing
from pathlib import Path

from benchmarks import contenders
from benchmarks.browser import QUIET_SECONDS
from benchmarks.results import Results, shuffled
from support.site import Site

MANUALS = (
    "/usr/share/doc/git-doc/git-config.html",
    "/usr/share/doc/git-doc/user-manual.html",
    "/usr/share/debian-reference/ch09.en.html",
    "/usr/share/doc/git-doc/git-log.html",
    "/usr/share/debian-reference/ch02.en.html",
)
SHAPES = {
    "table": lambda count: (
        "<table>"
        + "".join(f"<tr><td>{n}<td><a href=/{n}>Item</a><td><button>Edit</button>" for n in range(count // 6))
    ),
    "paragraphs": lambda count: "".join(f"<p>Text {n} <a href=/{n}>link</a>" for n in range(count // 2)),
    "sections": lambda count: (
        ("<section><h2>Part</h2>" + "<div><p>Text <b>bold</b></div>" * 33 + "</section>") * (count // 100)
    ),
}


def manuals(rounds):
    results = Results("Manuals")
    live = [contenders.Cu(), contenders.Playwright()]
    with closing(Site(folder="/usr/share")) as site, closing(live[0].home), closing(live[1].home):
        for contender in live:
            contender.start()
        for path in MANUALS:
            for _ in range(rounds):
                for contender in shuffled(live):
                    contender.open(site.origin + path.removeprefix("/usr/share"))
                    time.sleep(QUIET_SECONDS)
                    results.time(f"{Path(path).stem}: snapshot", contender.name, contender.snapshot)
                    assert len(contender.page()) > 50_000, contender.name
    results.print()


def viewport(rounds):
    """Each read follows a change to the page, as a cell's closing read does."""
    results, cu = Results("Viewport"), contenders.Cu()
    change = "<button style=position:fixed;right:0 onclick=this.after(new&#32;Text(1))>Go</button>"
    with closing(Site()) as site, closing(cu.home):
        cu.start()
        for shape, markup in SHAPES.items():
            for count in (1000, 100_000):
                cu.navigate(site.page(f"{change}{markup(count)}<p style=position:fixed;bottom:0>Toast"))
                cu.js("await tab.scroll(null, 'down', 3)")
                for _ in range(rounds):
                    cu.js("await tab.click([1270, 18]); await tab.getScreenshot({clip: [0, 0, 9, 9]})")
                    seen = results.time(
                        shape, f"cu {count:,}", lambda: cu.js("await tab.getAXState({disableDiffing: true})")
                    )
                    assert "Toast" in seen
    results.print()
