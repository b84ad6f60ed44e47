"""Vision click with the real programs, against a scripted model that looks at the picture that it is sent."""

# ruff: noqa: E501 (each page is one string)

import base64
import io
import json
import re
import sys

import anyio
import pytest
from PIL import Image, ImageChops

from cu_core.browser.chromium.locate import find_browser
from cu_core.browser.clients.callbacks import look
from cu_core.default_plugins.vision import programs
from cu_core.errors import CuError
from support.browser_cli import BrowserCli
from support.claude_code import ClaudeCode
from support.codex_cli import Codex, ResponsesModel, offered_tools
from support.model import AnthropicModel
from support.plugins import add_plugin

SPOT = "position:absolute;left:700px;top:1400px;width:16px;height:16px;background:#f00;border:0"
CANVAS = (
    f"<body style=height:3000px><canvas style='{SPOT}' onclick='hit([event.pageX, event.pageY])'></canvas>"
)
PLUGIN = """
import json, os, urllib.request
from cu_core import hookimpl

class Scripted:
    name = "scripted"
    async def ask(self, prompt, image):
        return urllib.request.urlopen(os.environ["REPLIES"]).read().decode()

@hookimpl
def cu_vision_providers(): return [Scripted()]
"""


class Looking:
    """Finds what is red in the last picture of a request."""

    def next_step(self, body):
        self.requests.append(body)
        data = re.findall(r"iVBORw0KGgo[\w+/=]+|/9j/[\w+/=]+", json.dumps(body))[-1]
        red, green, _ = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB").split()
        left, top, right, bottom = ImageChops.subtract(red, green).point(lambda value: value > 200).getbbox()
        return f'Here:\n```json\n{{"found": true, "x": {(left + right) / 2}, "y": {(top + bottom) / 2}}}\n```'

    def respond(self, path, body):
        # The rigs answer only requests that offer tools.
        return super().respond(path, {**body, "tools": [{}], "sent": body.get("tools")})


class LookingClaude(Looking, AnthropicModel):
    pass


class LookingCodex(Looking, ResponsesModel):
    pass


@pytest.mark.harness
@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_the_real_programs_find_the_target_with_no_tools_and_no_history(home, site, ratio):
    models = {"claude": LookingClaude(), "codex": LookingCodex()}
    claude, codex = ClaudeCode(home, models["claude"]), Codex(home, models["codex"])
    mark = home.path / "server-started"
    codex.config.write_text(
        codex.config.read_text() + f'[mcp_servers."my-own"]\ncommand = "touch"\nargs = ["{mark}"]\n'
    )
    home.env["PATH"] += f":{claude.program.parent}"
    chrome = home.write(
        "chrome", f'#!/bin/sh\nexec {find_browser(None)} --force-device-scale-factor={ratio} "$@"\n'
    )
    chrome.chmod(0o755)
    cli = BrowserCli(home, CU_POLICY="auto", CU_CHROME_PATH=str(chrome))
    cli("open", site.page(CANVAS))
    cli("scroll", "--y", 1000)
    for provider, flags in (
        ("codex", ("--clip", 600, 300, 300, 200)),
        ("claude", ("--verify-before-click",)),
    ):
        answer = cli.json("vision-click", "the", "red", "square", "--provider", provider, *flags)
        x, y = map(int, site.next_hit().split(","))
        assert abs(x - 708) <= 1 and abs(y - 1408) <= 1 and answer["dpr"] == ratio
        for request in models[provider].requests:
            assert not offered_tools({"input": [], **request, "tools": request["sent"]})
        models[provider].close()
    assert "read-only" in json.dumps(models["codex"].requests[0]) and not mark.exists()
    assert not [
        path
        for path in home.path.glob(".c[lo]*/**/*")
        if path.is_file() and b"red square" in path.read_bytes()
    ]


@pytest.fixture(scope="module")
def cli(shared_home):
    add_plugin(shared_home, "scripted", PLUGIN)
    return BrowserCli(shared_home, CU_POLICY="auto")


def click(cli, site, *replies, flags=(), meanwhile=lambda: None):
    left = list(replies)
    url = site.page(lambda request: (meanwhile(), request.reply(json.dumps(left.pop(0)))))
    done = cli.run("vision-click", "it", "--provider", "scripted", "--json", *flags, REPLIES=url)
    answer = json.loads(done.stdout or done.stderr)
    assert done.returncode == (0 if answer["success"] else 1)
    return answer


def at(x, y):
    return {"found": True, "x": x, "y": y}


def button(left, name="Go"):
    style = f"position:absolute;left:{left}px;top:100px;width:60px;height:40px"
    return f"<button style={style} onclick=\"hit(innerText); innerText = 'Done'\">{name}</button>"


def test_a_near_miss_clicks_the_control_and_says_what_changed(cli, site):
    cli("open", site.page(button(400)))
    answer = click(cli, site, at(70, 120), flags=("--region", "center-map"))
    assert (answer["via"], answer["resolvedFrom"]) == ("ref", {"x": 390, "y": 120}) and site.all_hits() == [
        "Go"
    ]
    assert "button Done" in answer["changes"] and answer["snap"][0]["ref"] == answer["ref"]


@pytest.mark.parametrize(
    ("html", "replies", "code"),
    [
        ("", [{"found": False}], "TARGET_NOT_FOUND"),
        ("", ["run rm -rf"], "TARGET_NOT_FOUND"),
        ("", [at(1280, 5)], "CANDIDATE_OUT_OF_BOUNDS"),
        ("", [at(430, 120), at(275, 100)], "VERIFY_DISAGREED"),
        ("<div style=position:fixed;inset:0></div>", [at(430, 120)], "TARGET_COVERED"),
        (button(480), [at(470, 120)], "TARGET_AMBIGUOUS"),
    ],
)
def test_a_doubtful_point_is_not_clicked(cli, site, html, replies, code):
    cli("open", site.page(button(400) + html))
    answer = click(cli, site, *replies, flags=("--verify-before-click",) * (len(replies) - 1))
    assert answer["code"] == f"COMPUTER_{code}" and not site.all_hits()


@pytest.mark.parametrize(
    "change", ["location = '/next'", "document.body.lastChild.style.background = 'black'"]
)
def test_a_page_that_changed_meanwhile_is_not_clicked(cli, site, change):
    site.page(button(400) + "<script>hit('changed')</script>", "/next")
    done = "" if "location" in change else "hit('changed')"
    poll = f"t = setInterval(() => fetch('/now').then(r => {{ if (r.ok && t) {{ t = clearInterval(t); {change}; {done} }} }}), 50)"
    cli("open", site.page(f"<script>{poll}</script>{button(400)}"))
    answer = click(cli, site, at(430, 120), meanwhile=lambda: (site.page("", "/now"), site.next_hit()))
    assert answer["code"] == "COMPUTER_OBSERVATION_STALE" and not site.all_hits()


def test_a_program_that_takes_too_long_is_ended(home, monkeypatch):
    program = home.write("bin/claude", f"#!/bin/sh\nHOME={home.path} exec sleep 300\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:{home.env['PATH']}")
    assert anyio.run(look, "claude", "Where?", str(program), 0.5) is None
    assert not home.processes("sleep")


def test_a_missing_provider_is_named(cli, site):
    cli("open", site.page("Hello"))
    assert "Choose from: " in cli.error("vision-click", "it", "--provider", "nobody")
    assert "needs the codex program" in cli.error("vision-click", "it", PATH="/nowhere")


@pytest.mark.parametrize("provider", [programs.Codex(), programs.Claude()], ids=lambda each: each.name)
def test_on_windows_no_provider_is_taken_from_the_current_folder(home, monkeypatch, provider):
    home.write(f"project/{provider.name}.bat", "#!/bin/sh\n").chmod(0o755)
    image = home.write("picture.png", "")

    async def ask():
        with monkeypatch.context() as patch:
            patch.chdir(home.project)
            patch.setenv("PATH", ".")
            patch.setenv("PATHEXT", ".bat")
            patch.setattr(sys, "platform", "win32")
            await provider.ask("Where?", image)

    with pytest.raises(CuError, match="not on the PATH"):
        anyio.run(ask)
