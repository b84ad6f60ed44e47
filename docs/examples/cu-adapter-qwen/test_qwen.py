from cu_core.testing import AdapterKit


class TestQwen(AdapterKit):
    harness = "qwen"
    existing_files = {".qwen/settings.json": '{\n  // Mine.\n  "ui": {"theme": "GitHub"}\n}\n'}
    reports_interrupts = False

    def call_meta(self, harness, session, turn):
        harness.hook("UserPromptSubmit", {"session_id": session, "prompt_id": turn})
        return {}

    def end_turn(self, harness, session, turn, *, interrupted):
        harness.hook("Stop", {"session_id": session, "prompt_id": turn})
