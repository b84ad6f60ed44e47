"""Every adapter that we ship runs the kit that third parties get."""

import itertools

from cu_core.plugins.loading import load_plugins
from cu_core.testing import AdapterKit

FROM_THE_MOD = {"claudecode/toolUseId": "toolu_plugin_01"}
_calls = itertools.count()


class TestClaudeCode(AdapterKit):
    harness = "claude-code"
    existing_files = {".claude.json": '{\n  "numStartups": 3\n}', ".claude/CLAUDE.md": "Be brief."}

    def call_meta(self, harness, session, turn):
        call = f"toolu_{next(_calls)}"
        harness.call("host_event", {"event": "turn.start", "session": session, "turn": turn}, FROM_THE_MOD)
        harness.call("host_event", {"event": "tool.call", "session": session, "call": call}, FROM_THE_MOD)
        return {"claudecode/toolUseId": call}

    def end_turn(self, harness, session, turn, *, interrupted):
        reason = "aborted" if interrupted else "answer"
        harness.call(
            "host_event", {"event": "turn.complete", "session": session, "reason": reason}, FROM_THE_MOD
        )


class TestCodex(AdapterKit):
    harness = "codex"
    existing_files = {".codex/config.toml": '# Mine.\nmodel = "m"\n\n[mcp_servers.a]\ncommand = "a"\n'}

    def call_meta(self, harness, session, turn):
        return {"x-codex-turn-metadata": {"session_id": session, "thread_id": session, "turn_id": turn}}

    def end_turn(self, harness, session, turn, *, interrupted):
        report = {"event": "Interrupt" if interrupted else "Stop", "session": session, "turn": turn}
        harness.call("host_event", report, {"threadId": session})


class TestPi(AdapterKit):
    harness = "pi"

    def call_meta(self, harness, session, turn):
        return {"cu/caller": {"session": session}}

    def end_turn(self, harness, session, turn, *, interrupted):
        harness.call("host_event", {"event": "turn.ended", "session": session, "aborted": interrupted})


class TestOhMyPi(TestPi):
    harness = "omp"
    existing_files = {".omp/agent/config.yml": "# Mine.\ntools:\n  approval:\n    bash: prompt  # Always.\n"}


class TestHermes(AdapterKit):
    harness = "hermes"
    existing_files = {".hermes/config.yaml": "# Mine.\nplugins:\n  enabled:\n  - other\n  disabled: [cu]\n"}

    def call_meta(self, harness, session, turn):
        return {"cu/caller": {"session_id": session, "turn_id": turn}}

    def end_turn(self, harness, session, turn, *, interrupted):
        report = {
            "event": "on_session_end",
            "session_id": session,
            "turn_id": turn,
            "interrupted": interrupted,
        }
        harness.call("host_event", report)

    def answer(self, method, params, decision):
        return {"decision": decision} if method == "cu/ask" else None


class TestGemini(AdapterKit):
    harness = "gemini"
    existing_files = {".gemini/settings.json": '{\n  // Mine.\n  "tools": {"allowed": ["read_file"]}\n}\n'}


class TestOpenCode(AdapterKit):
    harness = "opencode"
    existing_files = {".config/opencode/opencode.jsonc": '{\n\t"mcp": {}, // None yet.\n}\n'}


class TestCursor(AdapterKit):
    harness = "cursor"


class TestCopilot(AdapterKit):
    harness = "copilot"


def test_no_harness_is_left_out():
    tested = {kit.harness for name, kit in globals().items() if name.startswith("Test")}
    assert tested == set(load_plugins().harnesses())
