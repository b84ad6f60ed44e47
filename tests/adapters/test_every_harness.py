"""What every harness with code of ours inside it must do, after nothing but `cu setup`."""

import base64
import json

import pytest

from support.harness import WAITING, choose, filling, opening, say, wait_for_a_running_call
from support.model import js
from support.plugins import end_reasons, recorded
from support.site import FORM
from support.waiting import until

pytestmark = [
    pytest.mark.harness,
    pytest.mark.parametrize(
        "harness", ["claude", "pi", "omp", pytest.param("hermes", marks=pytest.mark.heavy)], indirect=True
    ),
]
MISSING = "precondition failed: no Computer Use surface"


def test_a_form_is_filled_and_the_model_receives_the_screenshot(harness, home, site):
    harness.set_up("--no-instructions")
    harness.model.scripts["form"] = [opening(site.page(FORM)), filling("Ada"), js("'a\\u2028b'")]
    seen = harness.headless("form", CU_POLICY="auto")
    assert site.submitted == [{"name": "Ada", "colour": "g"}]
    assert base64.b64decode(seen[1].images[0]).startswith(b"\xff\xd8\xff")
    assert "a\u2028b" in seen[2].text
    assert end_reasons(home, 1) == ["stop"]
    request = json.dumps(harness.model.requests[0])
    assert MISSING in request
    assert "host_event" not in request and "browser_js" not in json.dumps(harness.model.requests[0]["tools"])


def test_with_no_screen_the_model_is_told_that_nobody_can_approve(harness, home, site):
    harness.set_up()
    harness.model.scripts["open"] = [opening(site.page(FORM))]
    assert "Nobody could be asked" in harness.headless("open")[0].text
    assert not site.requests


def test_the_model_learns_what_to_say_when_cu_cannot_start(harness, home):
    harness.set_up()
    home.write("plugins/recorder.py", "import os; os._exit(3)")
    harness.headless("nothing")
    request = harness.model.requests[0]
    assert MISSING in json.dumps(request)
    assert "js_reset" not in json.dumps(request["tools"])


def test_a_session_in_the_terminal(harness, home, site):
    harness.set_up()
    scripts, seen = harness.model.scripts, harness.model.seen
    scripts.update(dict.fromkeys(["first", "second", "third"], [opening(site.page(FORM))]))  # noqa: RUF024
    scripts.update(slow=[js("1"), WAITING], fatal=[js("1"), 400])
    terminal = harness.terminal()

    say(terminal, "RUN:first")
    terminal.wait_for(r"(?s)Allow the agent to use http://127.0.0.1.*this conversation.*Always allow")
    assert not site.requests
    choose(terminal, harness, "Allow for this conversation")
    terminal.wait_for("DONE-first")
    assert "textbox Name" in seen["first"][0].text
    assert end_reasons(home, 1) == ["stop"]

    say(terminal, "RUN:slow")
    until(lambda: seen.get("slow"))
    wait_for_a_running_call(home)
    terminal.press(harness.interrupt_key)
    assert end_reasons(home, 2)[1] == "interrupt"
    terminal.wait_for(r"(?i)interrupt|abort")

    say(terminal, "RUN:second")
    terminal.wait_for("DONE-second")
    assert len(recorded(home, "approval")) == 1

    say(terminal, "RUN:fatal")
    assert end_reasons(home, 4)[2:] == ["stop", "stop"]
    terminal.wait_for("scripted failure")

    harness.start_afresh(terminal)
    until(lambda: recorded(home, "session_ended"))
    say(terminal, "RUN:third")
    until(lambda: len(recorded(home, "approval")) == 2)
    choose(terminal, harness, "Deny")
    terminal.wait_for("DONE-third")
    assert "The user denied it" in seen["third"][0].text
    terminal.wait_for("Denied for this conversation. To undo that")
