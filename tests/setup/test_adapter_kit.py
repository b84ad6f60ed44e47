"""Every adapter that we ship runs the kit that third parties get."""

import itertools

import pytest

from cu_core.contract.known_harnesses import SHIPPED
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
        harness.call("host_event", {"event": "turn.ended", "session": session, "interrupted": interrupted})


class TestOhMyPi(TestPi):
    harness = "omp"
    existing_files = {".omp/agent/config.yml": "# Mine.\ntools:\n  approval:\n    bash: prompt  # Always.\n"}


class TestHermes(TestPi):
    harness = "hermes"
    existing_files = {".hermes/config.yaml": "# Mine.\nplugins:\n  enabled:\n  - other\n  disabled: [cu]\n"}

    def answer(self, method, params, decision):
        return {"decision": decision} if method == "cu/ask" else None


@pytest.mark.heavy
class Hooked(AdapterKit):
    """A harness with command hooks. Each payload has the fields that its documentation gives."""

    session_field = "session_id"
    reports_starts = True
    reports_interrupts = False

    def call_meta(self, harness, session, turn):
        if self.reports_starts:
            harness.hook("turn.started", {self.session_field: session})
        return {}

    def end_turn(self, harness, session, turn, *, interrupted):
        event = "turn.interrupted" if interrupted and self.reports_interrupts else "turn.ended"
        harness.hook(event, {self.session_field: session})


class TestGemini(Hooked):
    harness = "gemini"
    existing_files = {".gemini/settings.json": '{\n  // Mine.\n  "tools": {"allowed": ["read_file"]}\n}\n'}


class TestOpenCode(Hooked):
    harness, session_field, reports_interrupts = "opencode", "session", True
    existing_files = {".config/opencode/opencode.jsonc": '{\n\t"mcp": {}, // None yet.\n}\n'}

    def end_turn(self, harness, session, turn, *, interrupted):
        harness.hook("turn.ended", {"session": session, "interrupted": interrupted})


class TestCursor(Hooked):
    harness, session_field, reports_interrupts = "cursor", "conversation_id", True
    existing_files = {".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}'}

    def end_turn(self, harness, session, turn, *, interrupted):
        harness.hook(
            "turn.ended", {"conversation_id": session, "status": "aborted" if interrupted else "completed"}
        )


class TestCopilot(Hooked):
    harness, session_field = "copilot", "sessionId"


class TestGrok(Hooked):
    harness, session_field, reports_interrupts = "grok", "sessionId", True
    existing_files = {".grok/config.toml": '# Mine.\n[permission]\nallow = [\n  "Bash(git *)",\n]\n'}


class TestVibe(Hooked):
    harness, reports_starts = "vibe", False
    existing_files = {".vibe/config.toml": "# Mine.\nmcp_servers = []\n\n[tools.bash]\npermission = 'ask'\n"}


class TestCline(Hooked):
    harness, session_field, reports_interrupts = "cline", "taskId", True
    existing_files = {".cline/hooks/TaskError.bash": "echo mine\n"}


class TestGoose(Hooked):
    harness = "goose"
    existing_files = {
        ".config/goose/config.yaml": "extensions:\n  developer:\n    enabled: true\nGOOSE_MODE: auto\n"
    }


class TestJunie(Hooked):
    harness = "junie"


class TestDeepSeek(AdapterKit):
    harness = "dsh"
    existing_files = {
        ".dsh/cordis.patch.yml": "# Mine.\n- id: llm\n  config:\n    key: !!js process.env.KEY\n"
    }


class TestOpenClaw(Hooked):
    harness, session_field = "openclaw", "session"
    existing_files = {".openclaw/openclaw.json": "{\n  // Mine.\n  plugins: {allow: ['a']},\n}\n"}


class TestVsCode(Hooked):
    harness = "vscode"
    existing_files = {".config/Code/User/mcp.json": '{\n\t"servers": {},\n\t"inputs": []\n}'}


class TestClaudeDesktop(AdapterKit):
    harness = "claude-desktop"


class TestAntigravity(Hooked):
    harness, session_field, reports_starts = "antigravity", "conversationId", False
    existing_files = {".gemini/config/mcp_config.json": ""}


class TestWindsurf(Hooked):
    harness = "windsurf"


class TestZed(AdapterKit):
    harness = "zed"
    existing_files = {".config/zed/settings.json": '// Zed settings\n{\n  "vim_mode": true,\n}\n'}


def test_no_harness_is_left_out():
    tested = {kit.harness for name, kit in globals().items() if name.startswith("Test")}
    assert tested == set(load_plugins().harnesses()) == set(SHIPPED) and len(tested) == 21
