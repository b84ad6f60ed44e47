"""Codex CLI. Each chat and each subagent has a relay of its own, and every call says whose it is."""

from collections.abc import Sequence

from cu_adapter_codex_cli import reports
from cu_core import Caller, Check, Edit, Harness, HostTool, SetupContext, ToolCall, hookimpl


def _is_installed() -> bool:
    from cu_adapter_codex_cli import config, program

    return program.find() is not None or (config.codex_home() / "config.toml").exists()


@hookimpl
def cu_harnesses() -> Sequence[Harness]:
    return [
        Harness(
            "codex",
            "Codex CLI",
            _is_installed,
            has_project_scope=True,
            config_variables=("CODEX_HOME",),
            host_apps=("com.openai.codex", "openai.codex", "codex"),
            agent_variables=("CODEX_THREAD_ID",),
            preselects=True,
        )
    ]


@hookimpl
def cu_plan_setup(context: SetupContext) -> Sequence[Edit]:
    from cu_adapter_codex_cli import config, program

    program.require_recent()
    return config.plan(context)


@hookimpl
def cu_doctor(context: SetupContext) -> Sequence[Check]:
    from cu_adapter_codex_cli import doctor

    return doctor.checks(context)


@hookimpl
def cu_host_tools() -> Sequence[HostTool]:
    return [HostTool(reports.TOOL, reports.translate)]


@hookimpl
def cu_identify_turn(call: ToolCall) -> Caller | None:
    return reports.caller_of(call)
