"""The examples in the release's manual, read from that commit, run on this version."""

import re
import shlex
import shutil
import sys

import pytest

from cu_core.cli import COMMANDS, build_parser
from support.client import Client
from support.desktop import Desk
from support.http_api import Api
from support.installs import UV, checked
from support.manual import SHOP, in_a_terminal
from support.release import release, released_examples, succeeding

pytestmark = pytest.mark.heavy


def test_every_command_line_parses():
    parser, pages = build_parser(COMMANDS), (release() / "source/docs").glob("*.md")
    scripts = "".join(script for page in pages for script in released_examples(page.name, "sh"))
    lines = re.findall(r"(?m)^cu ([^&\n]*)", scripts)
    assert len(lines) > 20
    for line in lines:
        parser.parse_args(shlex.split(line, comments=True))


@pytest.mark.parametrize(
    ("page", "shown"), [("settings.md", 'policy = "safe"'), ("runtimes.md", 'runtime = "command"')]
)
def test_the_settings(home, page, shown):
    home.configure(released_examples(page, "toml")[0])
    assert shown in succeeding(home, "status")


def test_the_cells_the_commands_and_the_request(home, site):
    url = site.page(SHOP)
    succeeding(home, "sites", "allow", site.origin, "--unattended")
    agent = Client(home)
    for cell in released_examples("js-api.md", "js"):
        agent.js(cell.replace("example.com", url), timeout_ms=80_000)
    assert site.all_hits() == ["Ada"] and "Your basket is empty" in agent.js("await tab.find('basket')")

    commands, http = (
        re.sub(r"(https://)?example\.com", url, each) for each in released_examples("browser.md", "sh")
    )
    assert ".png" in in_a_terminal(home, commands) and site.all_hits() == ["Ada", ""]
    request = http.partition("\n")[2].replace("3457", str(Api(home).port))
    assert '"ok":true' in in_a_terminal(home, request)


def test_a_runtime_on_a_machine_that_still_has_the_release(home, site):
    home.configure(f'runtime = "command"\nruntime_command = ["{release()}/env/bin/cu", "runtime"]')
    agent = Client(home, elicits=True)
    agent.answer = "session"
    agent.js(
        released_examples("js-api.md", "js")[0].replace("example.com", site.page(SHOP)), timeout_ms=80_000
    )
    assert site.all_hits() == ["Ada"] and site.origin in agent.asked[0]["message"]


def test_the_desktop_cell(home):
    desk = Desk(home)
    seen = Client(home, CU_POLICY="auto").js(released_examples("desktop.md", "js")[0], timeout_ms=80_000)
    assert "Save As" in seen.rpartition("Window:")[2] and "file chooser" in seen
    desk.close()


def test_the_granting_commands(home):
    script = released_examples("security.md", "sh")[0]
    assert "Text Editor (org.gnome.TextEditor)" in in_a_terminal(home, script)
    assert "https://*.example.com" in succeeding(home, "sites")


@pytest.mark.install
def test_the_example_adapter_passes_its_own_tests(home):
    example = shutil.copytree(release() / "source/docs/examples/cu-adapter-qwen", home.path / "example")
    checked(
        UV, "pip", "install", "--python", sys.executable, "--no-deps", "--target", home.path / "lib", example
    )
    done = home.run(sys.executable, "-m", "pytest", example, timeout=280, PYTHONPATH=str(home.path / "lib"))
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout
