"""Pi and Oh My Pi. Their own MCP clients can show no question and report no turn, so an extension does both."""

from collections.abc import Sequence

from cu_adapter_pi import config
from cu_core import Check, Edit, Harness, SetupContext, find_program, hookimpl


def _harness(name: str, title: str, *variables: str) -> Harness:
    def is_installed() -> bool:
        return find_program(name) is not None or config.agent_dir(name).is_dir()

    return Harness(
        name,
        title,
        is_installed,
        has_project_scope=True,
        config_variables=variables,
        has_shim=True,
        preselects=name == "omp",
        client_name="omp-coding-agent" if name == "omp" else "",
        loads_entries_of=(
            "claude-code",
            "codex",
            "copilot",
            "cursor",
            "gemini",
            "opencode",
            "vscode",
            "windsurf",
        ),
    )


@hookimpl
def cu_harnesses() -> Sequence[Harness]:
    return [
        _harness("pi", "Pi", "PI_CODING_AGENT_DIR"),
        _harness("omp", "Oh My Pi", "PI_CODING_AGENT_DIR", "PI_CONFIG_DIR", "OMP_PROFILE", "PI_PROFILE"),
    ]


@hookimpl
def cu_plan_setup(context: SetupContext) -> Sequence[Edit]:
    return config.plan(context)


@hookimpl
def cu_doctor(context: SetupContext) -> Sequence[Check]:
    return config.check(context)
