"""One user of the release runs its `cu update` in the middle of their work.

Each fixture is the next step of that day, so the tests run in the order in which they are written.
"""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from cu_core import __version__
from support.browser_cli import BrowserCli
from support.client import Client
from support.home import ROOT, Home
from support.http_api import Api
from support.installs import UV, checked
from support.packages import copy_checkout, installer_environment
from support.release import release, succeeding, use_program
from support.site import Site
from support.waiting import until

pytestmark = [pytest.mark.heavy, pytest.mark.install, pytest.mark.timeout(900)]

USERS_FILES = {
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {"notes": {"command": "notes"}}\n}',
    ".claude/settings.json": '{\r\n\t"permissions": {"allow": ["Bash(ls)"]}\r\n}\r\n',
    ".codex/config.toml": '# Mine.\nmodel = "m"\n\n[mcp_servers.a]\ncommand = "a"  # Café.\n',
    ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "chime"}]}]}}\n',
    ".codex/AGENTS.md": "Be brief.",
    ".pi/agent/extensions/mine.js": "export default () => {}\n",
    ".omp/agent/config.yml": "# Mine.\ntools:\n  approval:\n    bash: prompt  # Always.\n",
    ".hermes/config.yaml": "# Mine.\nplugins:\n  enabled:\n  - other\n  disabled: [cu]\n",
    ".gemini/settings.json": '{\n  // Mine.\n  "tools": {"allowed": ["read_file"]}\n}\n',
    ".gemini/GEMINI.md": "\ufeff# Mine\r\n",
    ".config/opencode/opencode.jsonc": '{\n\t"mcp": {}, // None yet.\n}\n',
    ".cursor/mcp.json": '{"mcpServers": {"cu": {"command": "my-own-cu"}}}',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}',
    ".copilot/mcp-config.json": '{\n    "mcpServers": {}\n}\n',
    ".qwen/settings.json": '{\n  // Mine.\n  "ui": {"theme": "GitHub"}\n}\n',
    "work-codex/config.toml": 'model = "w"',
    "project/CLAUDE.md": "Run the tests.\n",
    "project/.mcp.json": '{"mcpServers": {"db": {"command": "db"}}}\n',
}
HARNESSES = ("claude-code", "codex", "pi", "omp", "hermes", "gemini", "opencode", "cursor", "copilot", "qwen")
SETTINGS = (
    '# Mine.\nprompts = "harness"\nidle_turn_ms = 3600000\nbrowser_idle_ms = 3600000\nheadless = true\n'
)
GRANTS = [("sites", "*.example.com"), ("sites", "bücher.example"), ("apps", "Mousepad")]
DRAFT = "<label>Draft <input oninput=hit(value)></label>"


def files_of_harnesses(home):
    """Their bytes and modes, and None for a folder."""
    tops = {Path(name).parts[0] for name in USERS_FILES} - {".config"} | {".config/opencode"}
    paths = [each for top in tops for each in (home.path / top, *(home.path / top).rglob("*"))]
    return {
        str(path.relative_to(home.path)): (path.read_bytes(), path.stat().st_mode) if path.is_file() else None
        for path in paths
    }


def set_up_everything(home):
    def set_up(harnesses, *flags, **variables):
        agents = [f"--agent={name}" for name in harnesses]
        succeeding(home, "setup", *agents, "--yes", *flags, **variables)

    set_up(HARNESSES, "--approval=auto")
    set_up([name for name in HARNESSES if name != "hermes"], "--scope=project", "--approval=auto")
    set_up(["codex"], "--approval=auto", CODEX_HOME=str(home.path / "work-codex"))


def stored(home):
    settings = json.loads(succeeding(home, "status", "--json"))["settings"]
    grants = [json.loads(succeeding(home, kind, "--json"))["always"] for kind in ("sites", "apps")]
    return SimpleNamespace(settings=settings, grants=grants, token=succeeding(home, "browser", "token"))


def log(home):
    return succeeding(home, "log", "--json", "--lines=9999")


def add_login(site):
    cookie = {"Set-Cookie": "user=ada; Max-Age=86400; HttpOnly"}
    site.page(lambda request: request.reply("Welcome", headers=cookie), "/login")
    site.page(lambda request: request.reply(f"You are {request.headers['Cookie']}"), "/account")


@pytest.fixture(scope="module")
def user():
    home, site = Home(), Site()
    del home.env["CU_HOME"]  # So that a change of the usual folders would be noticed.
    home.env.update(installer_environment(home), UV_CONSTRAINT=str(ROOT / "constraints.txt"))
    yield SimpleNamespace(home=home, site=site, cu=home.path / "env/bin/cu", clone=home.path / "clone")
    home.close()
    site.close()


@pytest.fixture(scope="module")
def on_the_release(user):
    home, site = user.home, user.site
    shutil.copytree(release() / "env", home.path / "env", symlinks=True)
    shutil.copytree(release() / "source", user.clone)
    adapter = shutil.copytree(user.clone / "docs/examples/cu-adapter-qwen", home.path / "cu-adapter-qwen")
    install = (UV, "pip", "install", "--python", home.path / "env", "--compile-bytecode", "--no-deps")
    checked(*install, user.clone, adapter, env=home.env)
    use_program(home, user.cu)

    for name, text in {**USERS_FILES, ".config/cu/config.toml": SETTINGS}.items():
        home.write(name, text)
    (home.path / ".claude.json").chmod(0o600)
    user.own_files = files_of_harnesses(home)
    set_up_everything(home)
    succeeding(home, "cross-turn", "on", "--unattended")
    for kind, name in GRANTS:
        succeeding(home, kind, "allow", name, "--unattended")

    succeeding(home, "desktop", "start")
    add_login(site)
    user.working, user.waiting = (Client(home, command=[user.cu, "serve"], elicits=True) for _ in range(2))
    user.working.answer = "always"
    user.working.open(f"{site.origin}/login")
    user.working.open(site.page(DRAFT))
    user.working.js("await tab.typeText(1, 'a')")
    user.api = Api(home, user.cu)
    user.stored, user.log = stored(home), log(home)
    user.config = {path: path.read_bytes() for path in (home.path / ".config/cu").iterdir()}


@pytest.fixture(scope="module")
def update(user, on_the_release):
    shutil.rmtree(user.clone)
    copy_checkout(user.clone)
    return succeeding(user.home, "update", timeout=600)


def test_the_update_refreshes_each_harness_and_says_what_to_restart(user, update):
    assert {line.partition(":")[0] for line in update.splitlines()} >= set(HARNESSES)
    assert all(f"(relay {each.process.pid})" in update for each in (user.working, user.waiting))
    assert "browser stop" in update
    assert not (user.home.project / "AGENTS.md").exists(), "it hides the user's CLAUDE.md"


def test_settings_grants_the_token_and_the_log_open_whole(user, update):
    now = stored(user.home)
    assert user.stored.settings.items() <= now.settings.items() and now.settings["cross_turn"]["value"]
    assert (now.grants, now.token) == (user.stored.grants, user.stored.token)
    assert [len(each) for each in now.grants] == [3, 1]
    assert {path: path.read_bytes() for path in user.config} == user.config
    assert log(user.home).startswith(user.log) and user.site.origin in user.log
    assert len(succeeding(user.home, "log", "--lines=9999").splitlines()) >= len(user.log.splitlines())


def test_a_session_of_the_release_is_seen_and_told_to_restart(user, update):
    assert "restart the harness" in user.waiting.js_error("1")
    assert user.site.origin in succeeding(user.home, "status")


def test_the_old_browser_service_is_told_to_restart_and_keeps_its_tabs(user, update):
    agent, api = Client(user.home, command=[user.cu, "serve"]), Api(user.home, user.cu)
    untouched = user.site.page("Never opened")
    for cell in (
        "cua.listTabs()",
        f"cua.createBrowserTab('chrome', '{untouched}')",
        "cua.getTab('00000000')",
    ):
        assert "browser stop" in agent.js_error(f"await {cell}"), cell
    assert "browser stop" in BrowserCli(user.home).error("tabs")
    status, answer = api.send("tabs")
    assert status == 503 and "browser stop" in answer["error"]
    assert not any(map(untouched.endswith, user.site.requests))
    assert agent.close() == 0

    user.working.js("await tab.typeText(1, 'b')")
    assert user.site.all_hits() == ["a", "ab"]


@pytest.fixture(scope="module")
def new_service(user, update):
    BrowserCli(user.home)("stop")
    until(lambda: not user.home.processes("cu_core.browser.service"))
    BrowserCli(user.home)("open", f"{user.site.origin}/account")


def test_the_login_and_its_grant_are_still_good(user, new_service):
    assert BrowserCli(user.home)("text") == "You are user=ada"


def test_programs_of_the_release_that_meet_the_new_service_are_told_to_restart(user, new_service):
    for cell in ("await tab.getAXState()", f"await cua.createBrowserTab('chrome', '{user.site.origin}')"):
        assert "restart" in user.working.js_error(cell), cell
    assert "restart" in user.api.send("tabs")[1]["error"]
    assert len(BrowserCli(user.home).json("tabs")["tabs"]) == 1


def test_the_private_desktop_of_the_release_is_found_and_stopped(user, new_service):
    assert "DISPLAY" in succeeding(user.home, "desktop", "status", "--json")
    succeeding(user.home, "desktop", "stop")
    assert not user.home.processes("Xvfb")


def test_the_refreshed_files_are_those_of_a_new_setup_and_uninstall_byte_for_byte(user, update):
    refreshed = files_of_harnesses(user.home)
    succeeding(user.home, "uninstall", "--yes")
    assert files_of_harnesses(user.home) == user.own_files != refreshed
    set_up_everything(user.home)
    assert files_of_harnesses(user.home) == refreshed


def test_the_example_adapter_is_added_again_and_updated_though_it_asks_for_an_older_cu(user, update):
    adapter = user.home.path / "cu-adapter-qwen"
    assert "<0.2" in (adapter / "pyproject.toml").read_text()
    succeeding(user.home, "adapters", "add", adapter, timeout=300)
    with open(adapter / "cu_adapter_qwen.py", "a") as source:
        source.write("# Newer.\n")
    assert "Installing cu-adapter-qwen" in succeeding(user.home, "update", timeout=300)
    [installed] = (user.home.path / "env").rglob("cu_adapter_qwen.py")
    assert installed.read_text().endswith("# Newer.\n")
    assert succeeding(user.home, "--version").startswith(f"cu {__version__}")


def test_a_checkout_without_the_release_fails_and_says_what_to_do(tmp_path):
    checked("git", "init", tmp_path)
    with pytest.raises(AssertionError, match=r"lacks commit c4ce618.*git fetch --unshallow"):
        release(tmp_path)
