"""One program uses each call, command and route of the release's manual, first on the release and then on this version.

Answers may gain fields. A difference that is meant needs its upgrade step in the changelog, and the program then takes
that step.
"""

import json
import re
import shlex
import sys

import pytest

from support.browser_cli import BrowserCli
from support.client import Client
from support.home import CU, Home
from support.http_api import Api
from support.installs import checked
from support.release import release, use_program
from support.site import Site, served_as

pytestmark = pytest.mark.heavy

PAGE = """<h1>Order</h1><script>console.warn('low stock')</script>
<p><label>Name <input id=who placeholder=Ada onkeydown="event.key == 'Enter' && hit(value)"></label>
<p><label>Size <select onchange=hit(value)><option value=s>Small<option value=l>Large</select></label>
<p><label><input type=checkbox onchange=hit(checked)> Gift</label>
<p><label>Photo <input type=file onchange=hit(files[0].name)></label>
<p><button title=Send data-testid=go onclick="hit(who.value)" ondblclick="hit('twice')">Order</button>
<p><button onclick="hit(prompt('Why?'))">Cancel</button>
<p><a href=/receipt.bin download>Receipt</a>
<p><button draggable=true>Tea</button> <button ondragover="return false" ondrop="hit('dropped')">Basket</button>
<p><img alt=Logo width=9 height=9><p style="height: 200vh">End"""

COMMANDS = """start --headless; status; navigate {origin}/other --wait-until load --timeout 60000; open {origin}/order; back;
forward; reload; resize 900 700; snapshot; snapshot --interactive --max-nodes 3; snapshot --interactive;
type {Name} Ada Lovelace --submit; press Enter; select {Size} Large; click {Gift}; hover {Order}; click {Order} --double;
click {Cancel}; dialog; dialog accept too late; upload {Photo} {photo}; download {Receipt} --timeout 60000;
drag {Tea} {Basket}; move-mouse 700 5; mouse-down; mouse-up; mouse-click 700 5; scroll --y 50; scroll --ref {Name};
screenshot --ref {Order} --type jpeg; text; get-dom --selector h1 --max-chars 9; evaluate [1, who.value];
wait-for-selector h1 --state attached; wait-for-text End; console --limit 1 --clear; network --filter /order --limit 1;
active-tab; tabs; tab-switch 1; new-tab --no-activate; tab-cleanup --idle-after 30m --max-tabs 9; doctor;
cleanup-runtimes; click e999; wait-for-text Never --timeout 1; stop"""

REQUESTS = [
    *[("navigate", {"url": f"{{origin}}/{page}", "waitUntil": "load"}) for page in ("other", "order")],
    *[(route, {}) for route in ("back", "forward", "reload")],
    ("resize", {"width": 900, "height": 700}),
    ("snapshot", None),
    ("act", {"kind": "type", "ref": "{Name}", "text": "Ada", "submit": True}),
    ("act", {"kind": "press", "key": "Enter"}),
    ("act", {"kind": "select", "ref": "{Size}", "values": ["l"]}),
    ("act", {"kind": "hover", "ref": "{Order}"}),
    ("act", {"kind": "click", "ref": "{Order}", "doubleClick": True}),
    ("act", {"kind": "click", "ref": "{Cancel}"}),
    ("dialog", {"action": "dismiss"}),
    ("act", {"kind": "drag", "fromRef": "{Tea}", "toRef": "{Basket}"}),
    *[("act", {"kind": kind, "x": 700, "y": 5}) for kind in ("move-mouse", "mouse-click", "scroll")],
    *[("act", {"kind": kind}) for kind in ("mouse-down", "mouse-up")],
    ("upload", {"ref": "{Photo}", "paths": ["{photo}"]}),
    ("download", {"ref": "{Receipt}"}),
    ("screenshot", {"fullPage": True}),
    ("evaluate", {"expression": "({sum: 1 + 1})"}),
    ("wait-for-selector", {"selector": "h1"}),
    ("wait-for-text", {"text": "End"}),
    *[
        (route, None)
        for route in ("text", "dom?selector=h1", "console?limit=1", "network?filter=/order&limit=1")
    ],
    *[(route, None) for route in ("tabs", "active-tab", "status", "doctor")],
    ("tab-switch", {"target": 1}),
    ("tab-new", {}),
    *[(route, {}) for route in ("tab-cleanup", "cleanup-runtimes")],
    ("wait-for-text", {"text": "Never", "timeout": 1}),
    ("tab-close", {"targetId": "00000000"}),
    ("navigate", {}),
    ("stop", {}),
]

CELLS = """(tab = await cua.createBrowserTab('chrome', '{origin}/other'), page = tab.playwright, tab.url())
tab.goto('{origin}/order')
tab.back()
tab.forward()
tab.reload()
tab.title()
cua.listBrowsers({emit: false})
(browser = await cua.getBrowser(), (await browser.tabs.get(tab.id)).id === tab.id)
(await browser.tabs.selected()).id === (await browser.user.claimTab(tab.id)).id
(await tab.getAXState({whole: true, urls: true, disableDiffing: true, emit: false})).match(/(?<=^\\d+ ).*/gm)
(field = await page.getByLabel('Name').index(), tab.setValue(field, 'a cat'))
tab.selectText(field, 'cat', {prefix: 'a ', selectionType: 'text'})
tab.paste(null, 'dog', {format: 'text'})
tab.typeText(field, 's')
tab.pressKey(field, 'Return', {durationMs: 1})
tab.click(await page.getByTestId('go').index(), {mouseButton: 'left', clickCount: 2, key: 'shift'})
tab.hover([700, 5])
tab.drag(await page.getByText('Tea').index(), await page.getByText('Basket').index())
tab.upload(await page.getByLabel('Photo').index(), ['{photo}'])
page.getByRole('button', {name: 'Cancel'}).click()
(dialog = await tab.getJsDialog(), [dialog.type, dialog.message, await dialog.accept('no')])
tab.getJsDialog()
(await tab.dev.logs({limit: 1, filter: 'stock'})).map(each => [Object.keys(each).sort(), each.level, each.message])
tab.scroll(null, 'down', 1)
(await tab.getScreenshot({clip: {x: 0, y: 0, width: 9, height: 9}, fullPage: true, emit: false})).constructor.name
(await tab.screenshot()).constructor.name
Object.keys(await tab.getAXStateAndScreenshot({emit: false}))
[await tab.markDeliverable(), await tab.markHandoff()]
page.getByPlaceholder('Ada').clear()
page.getByPlaceholder('Ada').fill('A', {timeoutMs: 60000})
page.locator('#who').pressSequentially('d')
page.locator('#who').type('a')
page.locator('#who').press('Enter')
page.getByLabel('Size').selectOption('Large')
page.getByLabel('Gift').check()
page.getByLabel('Gift').uncheck()
page.getByLabel('Gift').setChecked(true)
page.getByTitle('Send').dblclick()
page.getByText('Tea').dragTo(page.getByText('Basket'))
page.getByAltText('Logo').scrollIntoViewIfNeeded()
page.locator('p').filter({hasText: 'a', hasNotText: 'Tea', hasNot: page.locator('a'), visible: true}).count()
page.locator('button').and(page.getByTitle('Send')).or(page.locator('h1')).allInnerTexts()
page.locator('p').filter({has: page.locator('a')}).allTextContents()
Promise.all((await page.locator('button').all()).map(each => each.innerText()))
[await page.locator('button').first().getAttribute('title'), await page.locator('button').nth(1).textContent()]
[await page.getByLabel('Name').inputValue(), await page.getByLabel('Gift').isChecked()]
[await page.locator('button').last().isVisible(), await page.locator('button').last().isEnabled()]
[await page.evaluate(n => n * 2, 4), await page.locator('h1').evaluate(node => node.tagName)]
page.locator('option').evaluateAll(nodes => nodes.map(node => node.value))
(await page.domSnapshot()).includes('heading Order')
(saving = page.waitForEvent('download'), await page.getByText('Receipt').click(), typeof await (await saving).path())
[await cua.listTabs({emit: false}), await browser.tabs.list(), await browser.user.openTabs()]
(await cua.getTab({url: '{origin}/order'}, {emit: false})).id === (await cua.getTab(tab.id)).id
page.locator('nav').waitFor({state: 'detached'})
page.waitForLoadState({state: 'load'})
page.expectNavigation(() => tab.goto('{origin}/other'))
page.waitForURL('**/other')
page.waitForTimeout(1)
[Buffer.from('é').toString('base64'), new URL('/a?b=1', 'https://bücher.example').href, structuredClone({a: [1]})]
tab.close()"""


def filled(text, values):
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), text)


def run_commands(home, values):
    for line in re.split(r";\s+", COMMANDS):
        done = BrowserCli(home).run(*shlex.split(filled(line, values)))
        values.update(
            {name: ref for ref, name in re.findall(r'(?m)^(e\d+) +(?!text)\w+ +"(\w+)"', done.stdout)}
        )
        yield f"cu browser {line}", [done.returncode, done.stdout]


def send_requests(home, values):
    api = Api(home, values["cu"])
    for route, body in REQUESTS:
        status, answer = api.send(route, json.loads(filled(json.dumps(body), values)))
        values.update({node["name"]: node["ref"] for node in answer.get("nodes", ())})
        answer.pop("error", None)  # Programs go by the status. The words are for people.
        yield f"{route} {body}", [status, answer]


def run_cells(home, values):
    agent = Client(home, command=[values["cu"], "serve"])
    for cell in CELLS.splitlines():
        code = f"var tab, page, browser, field, dialog, saving; console.log('=' + JSON.stringify([await ({cell})]))"
        printed = agent.js(filled(code, values), timeout_ms=80_000)
        yield cell, json.loads(re.search(r"(?m)^=(.*)", printed)[1])


def generalised(value, varying):
    if isinstance(value, dict):
        return {key: generalised(each, varying) for key, each in value.items()}
    if isinstance(value, list):
        return [generalised(each, varying) for each in value]
    return re.sub(varying, "…", value) if isinstance(value, str) else value


def transcript(program, run):
    """Each step's answer, and all that the page heard."""
    home, site = Home(), Site()
    try:
        use_program(home, program)
        home.configure('policy = "auto"')
        site.routes.update(
            {"/order": PAGE, "/other": "Other", "/receipt.bin": served_as("application/zip", b"paid")}
        )
        values = {"cu": program, "origin": site.origin, "photo": home.write("cat.png", "")}
        steps = {**dict(run(home, values)), "heard": site.all_hits()}
        ids = r"127\.0\.0\.1:\d+|\d{8}-\d{6}-\w+|\b[0-9a-f]{8}\b|(?<=pid )\d+"
        return generalised(steps, f"{re.escape(str(home.path))}|{ids}")
    finally:
        home.close()
        site.close()


VARYING = {"ts", "pid", "startedAt", "lastUsedAt", "lastActiveAt"}
"""Fields of which only the type is compared."""


def differences(old, new, place=""):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in VARYING or type(value) is not type(new.get(key)):
                yield from differences(value, new.get(key, "(missing)"), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from differences(*pair, place)
    elif old != new:
        yield f"{place}: {old!r} is now {new!r}"


@pytest.mark.parametrize("run", [run_commands, send_requests, run_cells])
def test_the_answers_and_the_effects_are_the_same(run):
    old, new = transcript(release() / "env/bin/cu", run), transcript(CU, run)
    assert "dropped" in old["heard"]
    found = list(differences(old, new))
    assert not found, "\n".join(found)


SIGNATURES = """
import importlib, inspect, json, sys
import cu_core

def parameters(thing):
    return [[each.name, each.default is each.empty] for each in inspect.signature(thing).parameters.values()]

def fields(struct):
    required = len(struct.__struct_fields__) - len(struct.__struct_defaults__)
    return [[name, place < required] for place, name in enumerate(struct.__struct_fields__)]

found = {}
exported = {name: getattr(cu_core, name) for name in importlib.import_module(sys.argv[1]).__all__}
for name, thing in exported.items():
    found[name] = fields(thing) if hasattr(thing, "__struct_fields__") else []
    for member, value in vars(thing).items() if inspect.isclass(thing) else ():
        if inspect.isfunction(value) and not member.startswith("_"):
            found[f"{name}.{member}"] = parameters(value)
for name, hook in vars(importlib.import_module(sys.argv[2])).items():
    if hasattr(hook, "cu_spec"):
        found[name] = parameters(hook)
print(json.dumps(found))
"""


def test_plugins_find_every_name_and_can_call_it_as_before():
    old = json.loads(
        checked(release() / "env/bin/python", "-c", SIGNATURES, "cu_core.api", "cu_core.hookspecs")
    )
    new = json.loads(checked(sys.executable, "-c", SIGNATURES, "cu_core", "cu_core.plugins.hookspecs"))
    assert {"Harness", "ToolCall.meta_as", "cu_turn_ended"} <= old.keys() <= new.keys()
    for name, before in old.items():
        kept, added = new[name][: len(before)], new[name][len(before) :]
        assert kept == before and not any(is_required for _, is_required in added), name
