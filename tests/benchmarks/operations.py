"""Operations through each interface, on a small page and on one with ten times the rows of a long table."""

import json
from contextlib import ExitStack, closing
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks import contenders
from benchmarks.results import Results, shuffled
from support.browser_cli import BrowserCli
from support.http_api import Api
from support.site import Site

SIZES = {"small": 20, "large": 10_000}
TOP = """<h1>Orders</h1><section><h2>Search</h2>
<p><label>Customer <input></label> <label>Notes <textarea>An urgent order</textarea></label>
<p><label>Comment <input></label> <label>State <select><option>Open<option>Paid</select></label>
<p><button onclick="done.value++">Apply</button> <output id=done>0</output></section>
<script>document.modelContext?.registerTool({name: 'sum', description: 'Adds', inputSchema: {type: 'object'},
  execute: async () => ({sum: 42})})</script>"""
LAST = "Last order"


class Work(NamedTuple):
    """One piece of work in each interface's words, and some text that its answer must hold."""

    js: str
    command: tuple[str, ...] = ()
    request: tuple[str, dict | None] | None = None
    peer: str = ""
    shows: str = ""


def _get(route, **query):
    return f"{route}?{urlencode(query)}", None


WORK = {
    "click by name": Work(
        "tab.click('Apply')",
        ("click", "Apply"),
        ("act", {"kind": "click", "ref": "Apply"}),
        "page.getByRole('button', {name: 'Apply'}).click()",
    ),
    "click in a named row": Work(
        f"tab.click('{LAST} > Edit')",
        ("click", f"{LAST} > Edit"),
        ("act", {"kind": "click", "ref": f"{LAST} > Edit"}),
        f"page.getByRole('row', {{name: '{LAST}'}}).getByRole('button').click()",
    ),
    "set a field by its label": Work(
        "tab.fill({Customer: 'Ada'})",
        ("type", "Customer", "Ada"),
        ("act", {"kind": "type", "ref": "Customer", "text": "Ada"}),
        "page.getByLabel('Customer').fill('Ada')",
    ),
    "selectOption": Work(
        "tab.selectOption('State', ['Paid'])",
        ("select", "State", "Paid"),
        ("act", {"kind": "select", "ref": "State", "values": ["Paid"]}),
        "page.locator('select').selectOption('Paid')",
    ),
    "typeText": Work(
        "tab.typeText('Comment', 'hello')",
        ("type-text", "Comment", "hello"),
        ("type-text", {"ref": "Comment", "text": "hello"}),
        "page.getByLabel('Comment').pressSequentially('hello')",
    ),
    "paste": Work(
        "tab.paste('Comment', 'hello')",
        ("paste", "Comment", "hello"),
        ("paste", {"ref": "Comment", "text": "hello"}),
    ),
    "selectText": Work(
        "tab.selectText('Notes', 'urgent')",
        ("select-text", "Notes", "urgent"),
        ("select-text", {"ref": "Notes", "text": "urgent"}),
    ),
    "getValue": Work(
        "tab.getValue('Notes')",
        ("get-value", "Notes"),
        ("get-value", {"ref": "Notes"}),
        "page.getByLabel('Notes').inputValue()",
        "urgent",
    ),
    "find": Work(f"tab.find('{LAST}')", ("find", LAST), _get("find", text=LAST), shows=LAST),
    "getText": Work("tab.getText()", ("get-text",), _get("get-text"), shows="Orders"),
    "getText of a section": Work(
        "tab.getText({within: 'Search'})",
        ("get-text", "--within", "Search"),
        _get("get-text", within="Search"),
        shows="Customer",
    ),
    "getTable": Work(
        "tab.getTable().then(rows => rows.at(-1))", ("get-table",), ("get-table", {}), shows=LAST
    ),
    "tools.call": Work(
        "tab.tools.call('sum')", ("call-tool", "sum"), ("call-tool", {"name": "sum"}), shows="42"
    ),
    "dev.vitals": Work("tab.dev.vitals()", ("vitals",), _get("vitals"), shows="ttfb"),
    "dev.network": Work("tab.dev.network()", ("network",), _get("network")),
    **{
        name: Work(script, peer=script, shows=shows)
        for name, script, shows in [
            ("Playwright: click by role", "page.getByRole('button', {name: 'Apply'}).click()", ""),
            ("Playwright: click by CSS", "page.click('section button')", ""),
            ("Playwright: fill by label", "page.getByLabel('Customer').fill('Ada')", ""),
            ("Playwright: text", f"page.getByText('{LAST}').innerText()", LAST),
            ("Playwright: a row by its text", f"page.locator('tr', {{hasText: '{LAST}'}}).innerText()", LAST),
            ("Playwright: ariaSnapshot", "page.locator('section').ariaSnapshot()", "Apply"),
        ]
    },
}


def _page(rows):
    names = [*(f"Order {number}" for number in range(1, rows)), LAST]
    lines = "".join(f"<tr><td>{name}<td>{len(name) * 7}.50<td><button>Edit</button>" for name in names)
    return f"{TOP}<table><tr><th>Name<th>Total<th>Action{lines}</table>"


def _ways(work, cu, cli, api, peer):
    ways = {"cu js": lambda: cu.js(f"await {work.js}")}
    if work.command:
        ways |= {"cu CLI": lambda: cli(*work.command), "cu HTTP": lambda: json.dumps(api(*work.request))}
    if work.peer:
        ways[peer.name] = lambda: peer.run_code(f"return await {work.peer}")
    return ways


def operations(rounds):
    results, cu, peer = Results("Operations"), contenders.Cu(), contenders.Playwright()
    with ExitStack() as stack:
        site = stack.enter_context(closing(Site()))
        for contender in (cu, peer):
            stack.callback(contender.home.close)
            contender.start()
        cli, api = BrowserCli(cu.home), Api(cu.home)
        for size, rows in SIZES.items():
            url = site.page(_page(rows))
            cu.navigate(url)
            cu.js("page = tab.playwright; 0")
            peer.navigate(url)
            cli("navigate", url)
            api("navigate", {"url": url})
            for name, work in WORK.items():
                for _ in range(rounds):
                    for way, action in shuffled(_ways(work, cu, cli, api, peer).items()):
                        assert work.shows in results.time(f"{size}: {name}", way, action), (name, way)
    results.print()
