"""The real MCP clients that install from a registry, after nothing but `cu setup`."""

import base64
import contextlib
import json

import pytest

from support.harness import WAITING, filling, opening, say, wait_for_a_running_call
from support.mcp_clients import Cline, Copilot, Gemini, Grok, OpenClaw, OpenCode, Vibe
from support.model import js
from support.plugins import RECORDER, add_plugin, end_reasons
from support.site import FORM
from support.terminal import Terminal
from support.waiting import until

# OpenClaw is slow to install and to start.
pytestmark = [pytest.mark.harness, pytest.mark.heavy, pytest.mark.timeout(900)]


@pytest.fixture
def client(request, home):
    with contextlib.closing(request.param(home)) as client:
        yield client


def each_of(*clients):
    return pytest.mark.parametrize("client", clients, indirect=True)


def set_up(home, name, *flags, status=0, **variables):
    done = home.cu("setup", "--agent", name, "--yes", *flags, **variables)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def turn_ends(home):
    """From the log, since a harness that filters the environment hides a test's plugin."""
    entries = map(json.loads, home.cu("log", "--json").stdout.splitlines())
    return [each["outcome"] for each in entries if (each["event"], each["kind"]) == ("turn", "ended")]


@each_of(Gemini, OpenCode, Copilot, Grok, Vibe, Cline, OpenClaw)
def test_it_fills_a_form_receives_a_screenshot_and_ends_its_turn(client, home, site):
    assert "connected" in set_up(home, client.name, "--approval", "auto", "--unattended", CU_POLICY="auto")
    authorities = []

    def look(seen):
        authorities.extend(each.environ().get("XAUTHORITY") for each in home.processes("cu_core runtime"))
        return filling("Ada")(seen)

    client.model.scripts["form"] = [opening(site.page(FORM)), look]
    seen = client.headless("form", XAUTHORITY=str(home.path / "cookie"))
    assert site.submitted == [{"name": "Ada", "colour": "g"}] and authorities == [str(home.path / "cookie")]
    if client.name in ("copilot", "vibe", "cline"):  # Copilot drops images only with a custom provider.
        assert "read the tree instead" in seen[1].text.lower()
    else:
        assert base64.b64decode(seen[1].images[0]).startswith(b"\xff\xd8\xff")
    assert "precondition failed: no Computer Use surface" in json.dumps(client.model.requests)
    [reason] = until(lambda: turn_ends(home))
    # With one prompt, Cline closes its servers as it runs its hooks. Its terminal is tested below.
    assert reason == "stop" or (client.name == "cline" and reason != "idle")


@each_of(Cline)
def test_in_cline_s_terminal_a_turn_ends_and_esc_ends_the_call(client, home):
    add_plugin(home, "recorder", RECORDER)
    set_up(home, client.name)
    client.model.scripts.update(quick=[js("1")], slow=[js("1"), WAITING])
    terminal = Terminal(home, client.program, CLINE_DISABLE_CLINE_PASS_NOTICE="1")
    terminal.wait_for("Auto-approve")
    say(terminal, "go RUN:quick")
    assert end_reasons(home, 1) == ["stop"]
    terminal.wait_for("DONE-quick")
    say(terminal, "go RUN:slow")
    until(lambda: client.model.seen.get("slow"))
    wait_for_a_running_call(home)
    terminal.press("Escape")
    assert end_reasons(home, 2) == ["stop", "interrupt"]


@each_of(Grok)
@pytest.mark.parametrize("harnesses", [["claude-code"], ["claude-code", "cursor", "grok"]])
def test_grok_is_named_and_has_one_server_whichever_entries_it_loads(client, home, harnesses):
    for name in harnesses:
        set_up(home, name, "--approval", "auto")
    relays = []

    def look(seen):
        relays.extend(json.loads(home.cu("status", "--json").stdout)["relays"])
        return js("2")

    client.model.scripts["look"] = [js("1"), look]
    client.headless("look")
    assert [relay["harness"] for relay in relays] == ["grok"]


@each_of(Gemini, Grok, Copilot)
def test_a_folder_that_is_not_trusted_is_named(client, home):
    home.write(".copilot/config.json", "{}")
    scope = "user" if client.name == "gemini" else "project"
    printed = set_up(home, client.name, "--scope", scope, GEMINI_CLI_TRUST_WORKSPACE="")
    assert "connected" not in printed and f"does not trust {home.project}" in printed


@each_of(Copilot)
def test_a_project_s_own_servers_do_not_hide_cu_from_copilot(client, home):
    home.write("project/.mcp.json", json.dumps({"mcpServers": {"theirs": {"command": "true"}}}))
    assert "connected" in set_up(home, "copilot", "--scope", "project")
    client.model.scripts["sum"] = [js("6 * 7")]
    assert "42" in client.headless("sum")[0].text


@each_of(Gemini, OpenCode, Copilot)
def test_in_a_project_it_passes_the_display_on_and_approves_nothing(client, home, site):
    done = home.cu("setup", "--agent", client.name, "--yes", "--approval", "auto", "--scope", "project")
    assert done.returncode == 0, done.stderr
    authorities = []

    def look(seen):
        authorities.extend(relay.environ().get("XAUTHORITY") for relay in home.processes("serve --harness"))
        return opening(site.page(FORM))

    client.model.scripts["open"] = [js("1"), look]
    assert "not approved" in client.headless("open", XAUTHORITY=str(home.path / "cookie"))[1].text
    assert set(authorities) == {str(home.path / "cookie")} and not site.requests
