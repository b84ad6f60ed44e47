"""The manual's examples work, and its links and tables are true. The adapter tutorial has a test of its own."""

import re
import shlex
import socket

import pytest

from cu_core.cli import COMMANDS, build_parser
from cu_core.settings import Settings
from support.client import Client
from support.desktop import NO_TIP, Desk
from support.home import ROOT
from support.manual import SHOP, in_a_terminal

PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
]


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
    parser = build_parser(COMMANDS)
    for line in re.findall(r"(?m)^cu ([^&\n]*)", "".join(examples(page, "sh"))):
        parser.parse_args(shlex.split(line, comments=True))
    for command in re.findall(r"`cu ([a-z][a-z-]+)", text):
        assert command in COMMANDS or command == "has"  # Or it begins a message.


def test_the_readme_links_every_page_and_every_setting_is_described():
    readme, settings = (ROOT / "README.md").read_text(), (ROOT / "docs/settings.md").read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []
    assert [key for key in Settings.__struct_fields__ if f"| `{key}` |" not in settings] == []


@pytest.mark.parametrize("page", ["docs/settings.md", "docs/runtimes.md"])
def test_the_settings_examples_load(home, page):
    home.configure(examples(page, "toml")[0])
    done = home.cu("status")
    assert done.returncode == 0 and re.search(r"(?m) config.toml$", done.stdout)


def test_the_js_examples(home, site):
    client = Client(home, CU_POLICY="auto")
    for example in examples("docs/js-api.md", "js"):
        client.js(example.replace("example.com", site.page(SHOP)))
    assert site.all_hits() == ["Ada"] and "Your basket is empty" in client.js("await tab.find('basket')")


def test_the_readme_s_task_and_the_recipe_for_a_web_app(home, site):
    client = Client(home, CU_POLICY="auto")
    client.js(examples("README.md", "js")[0].replace("example.com", site.page(SHOP)), timeout_ms=80_000)
    form = site.page(
        "<label>Email <input id=to></label><button onclick=\"hit([to.value, innerWidth]); fetch('/api')\">Sign up</button>"
    )
    seen = client.js(examples("docs/recipes.md", "js")[0].replace("localhost:3000", form), timeout_ms=80_000)
    assert site.all_hits() == ["Ada", "ada@example.com,375"] and "Failed: GET /api → 404" in seen


@pytest.mark.heavy
def test_the_desktop_example(home):
    home.write(".config/libreoffice/4/user/registrymodifications.xcu", NO_TIP)
    table = home.write("sales.csv", "Region,Units,Price\nNorth,2,5\nSouth,3,7\n")
    home.run("soffice", "--headless", "--convert-to", "ods", "--outdir", home.path, table)
    desk, client = Desk(home), Client(home, CU_POLICY="auto")
    client.js(examples("docs/desktop.md", "js")[0], timeout_ms=85_000)
    assert '[["Region","Total"],["South","21"],["North","10"]]' in client.js(
        "console.log(JSON.stringify((await calc.getRange('A1:D3', {emit: false})).map(row => [row[0], row[3]])))"
    )
    desk.close()


def test_the_private_desktop_example(home):
    script = examples("docs/desktop.md", "sh")[0].partition("\n")[2].replace("notes.txt", "--version")
    assert "Mousepad" in in_a_terminal(home, script)
    assert not home.processes("Xvfb")


def test_the_granting_example(home):
    assert "Text Editor (org.gnome.TextEditor)" in in_a_terminal(home, examples("docs/security.md", "sh")[0])
    assert "https://*.example.com" in home.cu("sites").stdout


def test_the_setup_and_uninstall_examples(home):
    home.write(".codex/config.toml", "# Mine.\n")
    setting_up, removing = examples("docs/install.md", "sh")
    unasked = [line for line in (setting_up + removing).splitlines() if "--" in line.partition("#")[0]]
    assert "connected" in in_a_terminal(home, "\n".join(unasked))
    assert (home.path / ".codex/config.toml").read_text() == "# Mine.\n"


def test_the_browser_examples(home, site):
    url = site.page(SHOP)
    commands, http = (
        each.replace("https://example.com", url).replace("example.com", url)
        for each in examples("docs/browser.md", "sh")
    )
    assert ".png" in in_a_terminal(home, commands) and site.all_hits() == [""]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    home.cu("sites", "allow", site.origin, "--unattended")
    patient = http.replace("serve", f"serve --port {port}").replace("3457", str(port))
    assert '"ok":true' in in_a_terminal(home, patient.replace("curl", "curl --retry 9 --retry-connrefused"))
