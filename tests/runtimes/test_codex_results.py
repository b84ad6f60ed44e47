"""What the model gets from the Codex runtime."""

import base64
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import anyio
import pytest

from cu_core.runtimes.codex import driver
from cu_core.runtimes.codex.advice import advice_for
from support.client import Client
from support.codex_app import VERSION
from support.plugins import add_plugin

KNOWN_ERRORS = {
    "Missing required Codex turn metadata: session_id, turn_id": "report",
    "js execution timed out; kernel reset, rerun your request": "timeout_ms",
    "js execution reset": "not undone",
    "trusted Node process exited unexpectedly; kernel reset, rerun your request": "Variables are gone",
    "js sandbox changed; kernel reset, rerun your request": "Variables are gone",
    "node_repl kernel unhandled rejection: x; kernel reset. More.": "await every promise",
    "nodeRepl.createElicitation is unavailable because the MCP client does not support form elicitation": "report",
    "Computer Use was not approved to use Notes": "ask the user",
    "Computer Use was not approved to record computer audio": "ask the user",
    "Computer Use is not allowed to use the app 'x' for safety reasons.": "forbids",
    "Computer Use is blocked from using the app 'x' by your organization's policy.": "administrator",
    "Computer Use is unavailable because the current turn ended. More.": "again",
    "This application session has been explicitly stopped by the user for this turn. More.": "pressed Stop",
    "Computer Use server error -10000: Sender process is not authenticated": "reinstall",
    "Computer Use server error -10005: noWindowsAvailable": "no window",
    "Computer Use server error -10005: codex app-server exited before returning a response": "leave it running",
    "Computer Use server error -10009: Computer Use permissions are not granted": "Accessibility",
    "Computer Use server error -10014: x": "Accessibility",
    "Computer Use server error -10015: x": "URL",
    "Computer Use server error -10016: x": "taken over",
    "Computer Use server error -10018: x": "bundle id",
    "Computer Use server error -10020: x": "unlock",
    "Computer Use server error -10099: x": "cu doctor",
    "Sky Computer Use native pipe startup failed": "quit ChatGPT",
    "Trusted RPC service is not configured: sky": "precondition failed: no Computer Use surface",
    "Tab 3 is already part of browser session s": "new tab",
    "Debugger unattached": "js_reset",
    "No. The user has requested that https://a.example should not be used. More.": "cu sites forget",
    "Browser is not available: chrome": "--runtime builtin",
    "The browser access host is unavailable.": "browser_js",
    "Codex auth token is unavailable": "no sign-in",
}


@pytest.mark.parametrize("error", KNOWN_ERRORS)
def test_each_known_error_has_one_line_of_advice(error):
    [line] = advice_for(error)
    assert KNOWN_ERRORS[error] in line and "\n" not in line


def test_a_page_s_own_words_get_no_advice():
    assert not advice_for(
        "4 text This API is old and should not be used.\n5 text Browser is not available offline"
    )


def test_advice_follows_the_runtime_s_own_text_whether_thrown_or_printed(app, home):
    client, error = Client(home), "Sky Computer Use native pipe startup failed"
    app.behave(appError=error)
    thrown = client.call("js", {"code": "var kept = 1\nawait cua.listApps()"})
    assert thrown.is_error and thrown.blocks[0].startswith(f"{error}\n## Computer Use")
    assert thrown.blocks[1:] == [f"cu: {advice_for(error)[0]}"]
    printed = client.js("await cua.listApps().catch(error => nodeRepl.write(kept + error.message))")
    assert printed == f"1{error}\n{thrown.blocks[1]}"
    assert not app.events("turn ended")  # The documentation quotes errors that would have ended it.


def test_images_get_their_real_type_and_audio_becomes_a_file(app, home):
    sound = b"RIFF....WAVEfmt "
    code = f"""await (await cua.getApp('com.apple.Notes')).getScreenshot()
        nodeRepl.emitAudio('data:audio/wav;base64,{base64.b64encode(sound).decode()}')"""
    result = Client(home, CU_AUDIO="on").call("js", {"code": code})
    *_, image, audio = result.raw["content"]
    assert (image["mimeType"], image["_meta"]) == ("image/jpeg", {"codex/imageDetail": "original"})
    assert Path(audio["text"].removeprefix("Audio saved to ")).read_bytes() == sound
    assert "emitAudio is not a function" in Client(home).js_error(code)


def test_a_reply_of_an_unknown_shape_names_the_app_s_version(app, home):
    client = Client(home)
    for reply in (
        {"output": "hi"},
        {"content": [{"type": "video"}]},
        {"content": [{"type": "audio", "data": "a"}]},
    ):
        app.behave(reply=reply)
        assert f"ChatGPT {VERSION} replied in a way that cu does not know" in client.js_error("1")


def test_a_first_app_call_that_blocks_is_given_up_and_the_next_one_works(app, home):
    add_plugin(home, "hasty", "from cu_core.runtimes.codex import driver; driver.FIRST_APP_CALL_SECONDS = 10")
    client = Client(home)
    client.js("1")
    app.behave(appsBlock=True)
    error = client.js_error("await cua.getApp('com.apple.Notes')", timeout_ms=1000)
    assert error.startswith("precondition failed: computer-use app access blocked") and "--tcc" in error
    app.wait_for("turn ended")
    app.behave()
    assert "App: com.apple.Notes" in client.js("await cua.getApp('com.apple.Notes')")


def test_a_cold_service_gets_a_minute_for_the_first_app_call(monkeypatch):
    waits = iter(range(round(60 / driver.WATCH_SECONDS)))

    async def reply_after_a_minute():
        if next(waits, None) is not None:
            raise TimeoutError

    # Each wait runs out at once, and the driver counts waits and not the clock.
    monkeypatch.setattr(driver, "anyio", Mock(move_on_after=lambda _: suppress(TimeoutError)))
    cold = Mock(_reached_an_app=False, gate=Mock(is_asking=False), restart_note=lambda: None)
    cold._install.entry.tool_timeout_sec = None
    cell, call = Mock(done=Mock(wait=reply_after_a_minute)), Mock(arguments={})
    anyio.run(lambda: driver.CodexDriver._watch(cold, cell, call, is_app_call=True))


def test_a_slow_cell_is_not_taken_for_a_blocked_first_app_call(app, home):
    add_plugin(home, "hasty", "from cu_core.runtimes.codex import driver; driver.FIRST_APP_CALL_SECONDS = 2")
    approved, browsing, blocked = Client(home), Client(home), Client(home)
    app.behave(appIsBusy=True, tabIsBusy=True)
    calls = {
        approved: approved.begin_js("await cua.getApp('com.apple.Notes')", timeout_ms=1000),
        browsing: browsing.begin_js("await cua.getTab('computer')", timeout_ms=1000),
    }
    app.wait_for("answer")
    app.wait_for("cell", 2)
    app.behave(appIsBusy=True, tabIsBusy=True, appsBlock=True)
    assert "access blocked" in blocked.js_error("await cua.listApps()", timeout_ms=1500)
    app.behave()
    assert not any(client.result(call).is_error for client, call in calls.items())


def test_arguments_that_the_runtime_refuses_are_not_blamed_on_the_app(app, home):
    error = Client(home).js_error("1", title="x" * 81)
    assert error.startswith("invalid arguments for js") and "title is too long" in error


def test_the_entry_s_own_time_limit_stands_still_while_a_person_is_asked(app, home):
    app.install(VERSION, tool_timeout_sec=2)
    client = Client(home, elicits=True, CU_POLICY="ask")
    call = client.begin_js("await cua.getApp('com.apple.Notes')")
    client.decide(client.next_question(), "session")
    question = client.next_question()
    slower = Client(home).js_error("await new Promise(() => {})")
    assert "gave no answer in 2 s" in slower
    client.decide(question, "session")
    assert not client.result(call).is_error
