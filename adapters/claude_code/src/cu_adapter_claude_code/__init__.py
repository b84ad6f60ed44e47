"""Claude Code. One relay serves all its agents, and a call does not say whose it is, so a mod reports that."""

from collections.abc import Sequence

from cu_adapter_claude_code import config, hooks, reports
from cu_core import Caller, Check, Edit, Harness, HostTool, SetupContext, ToolCall, find_program, hookimpl

# Otherwise the tools hide behind a search, and a long result is moved to a file.
TOOL_META = {"anthropic/alwaysLoad": True, "anthropic/maxResultSizeChars": 200_000}


def _is_installed() -> bool:
    return find_program("claude") is not None or config.state_file().exists()


@hookimpl
def cu_harnesses() -> Sequence[Harness]:
    claude_code = Harness(
        "claude-code",
        "Claude Code",
        _is_installed,
        tool_meta=TOOL_META,
        subagents_need_cross_turn=True,
        has_project_scope=True,
        config_variables=("CLAUDE_CONFIG_DIR",),
        text_limit=4096,
        host_apps=("com.anthropic.claude-code", "com.anthropic.claudefordesktop", "claude", "claude-desktop"),
        agent_variables=("CLAUDECODE",),
        client_name="claude-code",
        loads_entries_of=("copilot", "claude-desktop"),
    )
    return [claude_code]


@hookimpl
def cu_plan_setup(context: SetupContext) -> Sequence[Edit]:
    return config.plan(context)


@hookimpl
def cu_doctor(context: SetupContext) -> Sequence[Check]:
    return config.check(context)


@hookimpl
def cu_host_tools() -> Sequence[HostTool]:
    return [
        HostTool("host_event", reports.translate, listed=True),
        HostTool(hooks.TOOL, hooks.translate),
    ]


@hookimpl
def cu_identify_turn(call: ToolCall) -> Caller | None:
    return call.announced(call.meta_as(reports.CALL_ID, str) or "")
