"""The real Claude Code, in a scratch home, against a scripted model."""

import json

from support.harness import Harness, say
from support.installs import npm_install
from support.model import Call
from support.waiting import until

VERSION = "2.1.358"
KEY = "sk-ant-dummy-00000000000000000000"


def claude_program(version=VERSION):
    return next(
        npm_install("claude-code", f"@anthropic-ai/claude-code@{version}").glob(
            "@anthropic-ai/*-*-*-*/claude"
        )
    )


def subagent(script, background=False):
    arguments = {"description": script, "prompt": f"RUN:{script}", "subagent_type": "general-purpose"}
    return Call("Agent", {**arguments, "run_in_background": background})


class ClaudeCode(Harness):
    name = "claude-code"
    ready = "for shortcuts"
    numbered_lists = True

    def __init__(self, home, model, version=VERSION):
        super().__init__(home, model)
        self.program = claude_program(version)
        self.command = [self.program]
        home.env.update(
            PATH=f"{self.program.parent}:{home.env['PATH']}",
            ANTHROPIC_BASE_URL=model.url,
            ANTHROPIC_API_KEY=KEY,
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_AUTOUPDATER="1",
            DISABLE_ERROR_REPORTING="1",
            DISABLE_TELEMETRY="1",
        )
        state = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(home.project): {"hasTrustDialogAccepted": True}},
        }
        home.write(".claude.json", json.dumps(state, indent=2))
        permissions = {
            "defaultMode": "default",
            "allow": ["mcp__cu__js", "mcp__cu__js_reset", "mcp__cu__browser_js"],
        }
        home.write(".claude/settings.json", json.dumps({"permissions": permissions}, indent=2))

    def start_afresh(self, terminal):
        say(terminal, "/clear")
        until(lambda: "DONE-" not in terminal.screen(), terminal.screen)
