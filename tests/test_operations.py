"""Every interface is made from the one table of operations, and none has drifted from it."""

import json
import re
import runpy
import sys
from collections import defaultdict

import pytest

from cu_core.browser import commands, operations
from cu_core.browser.commands.table import COMMANDS
from cu_core.desktop import operations as app_operations
from cu_core.operations.declaration import declared_in
from cu_core.runtimes.builtin import apps, flows, general, handing_over, tabs
from support.browser_cli import BrowserCli
from support.client import Client, index_of
from support.home import ROOT
from support.http_api import Api
from support.installs import checked
from support.packages import UV, copy_checkout

DECLARED = declared_in(operations, commands, app_operations, flows, general, handing_over, tabs, apps)
RELEASED = json.loads((ROOT / "tests/browser/released_spellings.json").read_text())
SOURCE = ROOT / "core/src/cu_core"


@pytest.fixture(scope="module")
def cli(shared_home):
    return BrowserCli(shared_home, CU_POLICY="auto")


@pytest.fixture(scope="module")
def api(shared_home):
    return Api(shared_home, CU_POLICY="auto")


def http_bodies(api):
    """From the OpenAPI description: each route's fields, by its method and name and then by command."""
    found = {}
    for path, methods in api("openapi.json")["paths"].items():
        [(method, described)] = methods.items()
        route = f"{method.upper()} {path.rpartition('/')[2]}"
        if method == "get":
            [name] = [name for name, each in COMMANDS.items() if each.route == described["operationId"]]
            found[route] = {name: [each["name"] for each in described["parameters"]]}
        else:
            schema = described["requestBody"]["content"]["application/json"]["schema"]
            found[route] = {body["title"]: list(body["properties"]) for body in schema.get("oneOf", [schema])}
    return found


def test_every_operation_is_in_every_interface_or_says_why_not(agent, cli, api):
    agent.open("about:blank")
    members = "(o, owner) => Object.getOwnPropertyNames(o).map(name => `${owner}.${name}`)"
    owners = {
        "cua": "cua",
        "cua.computer": "cua.computer",
        "tab": "tab",
        "cua.flows": "cua.flows",
        "tab.dev": "tab.dev",
        "tab.tools": "tab.tools",
    }
    listing = ", ".join(f"({members})({code}, '{owner}')" for owner, code in owners.items())
    in_js = set(json.loads(agent.js(f"console.log(JSON.stringify([{listing}].flat()))")))
    # The kernel's scripts call the rest by name. An app's methods are made as a tab's are.
    scripts = "".join(each.read_text() for each in SOURCE.glob("runtimes/builtin/kernel/js/**/*.js"))
    in_js |= {
        *re.findall(r"call\w*\('([\w.]+)'", scripts),
        *(each.name for each in declared_in(app_operations)),
    }
    in_cli = re.findall(r"(?m)^  ([a-z-]+)  ", cli("--help").partition("commands:")[2])
    in_http = [name for bodies in http_bodies(api).values() for name in bodies]
    offered = {
        "js": in_js,
        "cli": {COMMANDS[name].declaration.name for name in in_cli if name in COMMANDS},
        "http": {COMMANDS[name].declaration.name for name in in_http},
    }
    excused = {(each.name, interface) for each in DECLARED for interface in each.left_out}
    missing = {
        (each.name, where) for each in DECLARED for where, names in offered.items() if each.name not in names
    }
    assert missing == excused
    assert [each.name for each in DECLARED if not each.description] == []


def test_the_generated_tables_are_up_to_date():
    generated = runpy.run_path(ROOT / "scripts/generate.py")["generated"]()
    assert [path.name for path, text in generated.items() if path.read_text() != text] == [], "./dev generate"


def test_the_released_commands_flags_routes_and_fields_keep_their_spellings(api):
    table = json.loads((SOURCE / "cli/commands/browser.json").read_text())
    for name, flags in RELEASED["flags"].items():
        assert set(flags) <= table[name]["arguments"].keys(), name
    bodies = http_bodies(api)
    for route, fields in RELEASED["fields"].items():
        assert set(fields) - {"json"} <= {field for body in bodies[route].values() for field in body}, route


def test_an_act_may_carry_other_kinds_fields_at_their_defaults_only(api, site):
    api("navigate", {"url": site.page("<button onmouseover=hit(1)>Go</button>")})
    hover = {"kind": "hover", "ref": api("snapshot")["nodes"][0]["ref"]}
    api("act", {**hover, "button": "left", "doubleClick": False, "submit": False, "text": None, "port": None})
    assert site.next_hit() == "1"
    status, fields = api.send("act", {**hover, "submit": True})
    assert (status, fields["kind"]) == (400, "bad_input") and "submit" in fields["error"]


def test_find_paste_and_select_text_are_commands(cli, api, site):
    cli(
        "open",
        site.page(
            "<p>Top<p style=margin-top:3000px><input aria-label=Pet value='a cat, a cat' oninput=hit(value)>"
        ),
    )
    found = cli("find", "a", "cat")
    assert "Top" not in found and api("find?text=a+cat")["result"] == found
    field = index_of(found, "textbox Pet")
    cli("select-text", field, "cat", "--prefix", ", a ")
    cli("paste", field, "big", "dog")
    api("select-text", {"ref": f"e{field}", "text": "cat", "selectionType": "cursor_after"})
    api("paste", {"text": "fish"})
    cli("type-text", field, "!")
    assert site.all_hits() == ["a cat, a big dog", "a catfish, a big dog", "a catfish!, a big dog"]


@pytest.mark.parametrize(
    "call",
    [
        "tab.getAXState({wohle: true})",
        "tab.getAXStateAndScreenshot({wohle: true})",
        "tab.getScreenshot({wohle: true})",
        "tab.find('a', {wohle: true})",
        "tab.hover(1, {wohle: true})",
        "tab.reload({wohle: true})",
        "tab.dev.network({wohle: true})",
        "tab.title({wohle: true})",
        "tab.playwright.locator('a').count({wohle: true})",
        "tab.playwright.getByTestId('a', {wohle: true}).count()",
        "cua.getBrowser({wohle: true})",
        "cua.listTabs({wohle: true})",
        "cua.getTab(tab.id, {wohle: true})",
        "cua.getApp('Mousepad', {wohle: true})",
        "tab.playwright.getByRole('button', {wohle: true}).click()",
        "tab.playwright.getByText('Buy', {wohle: true}).click()",
        "tab.playwright.locator('button', {wohle: true}).click()",
        "tab.playwright.locator('button').click({wohle: true})",
        "tab.playwright.locator('button').fill('a', {wohle: true})",
        "tab.playwright.locator('button').waitFor({wohle: true})",
        "tab.playwright.waitForLoadState('load', {wohle: true})",
        "tab.playwright.waitForURL('**', {wohle: true})",
        "tab.playwright.waitForEvent('download', {wohle: true})",
    ],
)
def test_an_unknown_option_is_refused_by_name(agent, site, call):
    agent.open(site.page("<button onclick=hit(1)>Buy</button>"))
    assert "no option `wohle`" in agent.js_error(f"await {call}") and not site.all_hits()


def test_a_trial_click_presses_nothing_and_a_position_is_not_ignored(agent, site):
    agent.open(site.page("<button onclick=hit(1)>Buy</button>"))
    agent.js("var buy = tab.playwright.getByRole('button'); await buy.click({trial: true})")
    assert "covered" in agent.js_error("buy.click({position: {x: 500, y: 5}, timeout: 50}); 'not awaited'")
    assert not site.all_hits()


def test_the_codex_runtime_s_options_are_known(agent):
    agent.js(
        "var tab = await cua.createBrowserTab('chrome', 'about:blank', {visible: true, sessionName: 'a'})"
    )
    assert "about:blank" in agent.js(
        "await cua.listTabs({browser: 'chrome'}); await cua.getTab(tab.id, {browser: 'chrome'})"
    )


def test_operations_name_no_cdp_method():
    files = [
        file
        for folder in ("operations", "commands", "tabs")
        for file in SOURCE.glob(f"browser/{folder}/*.py")
    ]
    assert (
        files and [file.name for file in files if re.search(r'"[A-Z]\w+\.[a-z]\w+"', file.read_text())] == []
    )


def test_no_two_public_classes_share_a_name():
    places = defaultdict(list)
    for file in SOURCE.rglob("*.py"):
        for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text()):
            places[name].append(file.name)
    assert places and {name: files for name, files in places.items() if files[1:]} == {}


@pytest.mark.install
def test_the_contributor_s_recipe_gives_a_new_operation_to_every_interface(home, site, tmp_path):
    checkout, programs = copy_checkout(tmp_path / "checkout"), tmp_path / "env/bin"
    recipe = re.search(r"(?s)```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text())[1]
    (checkout / "core/src/cu_core/browser/operations/counting.py").write_text(recipe)
    checked(UV, "venv", "--python", sys.executable, tmp_path / "env")
    checked(
        UV, "pip", "install", "--python", tmp_path / "env", "-c", ROOT / "constraints.txt", "-e", checkout
    )
    checked(programs / "python", checkout / "scripts/generate.py")
    home.env["CU_POLICY"], url = "auto", site.page("<p>Tea<p>More tea")

    client = Client(home, command=[programs / "cu", "serve"])
    client.open(url)
    assert client.js("await tab.countText('tea', {matchCase: true})") == "1"
    assert "no option `case`" in client.js_error("await tab.countText('tea', {case: true})")
    home.run(programs / "cu", "browser", "open", url)
    assert home.run(programs / "cu", "browser", "count-text", "tea").stdout == "2\n"
    assert home.run(programs / "cu", "browser", "count-text", "tea", "--match-case").stdout == "1\n"
    api = Api(home, program=programs / "cu")
    assert (
        api("count-text?text=tea")["result"] == 2
        and "/api/browser/count-text" in api("openapi.json")["paths"]
    )
    assert "`tab.countText(text, {matchCase})`" in (checkout / "docs/js-api.md").read_text()
    assert "`count-text TEXT… [--match-case]`" in (checkout / "docs/browser.md").read_text()
