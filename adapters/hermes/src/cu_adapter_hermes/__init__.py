"""Hermes. Its own MCP client drops images and gives up after three script errors, so a plugin is the client."""

from collections.abc import Sequence

from cu_adapter_hermes import config
from cu_core import (
    ApprovalRequest,
    Check,
    CuError,
    Decision,
    Edit,
    Harness,
    Host,
    SetupContext,
    find_program,
    hookimpl,
)


def _is_installed() -> bool:
    return find_program("hermes") is not None or config.settings_file().exists()


@hookimpl
def cu_harnesses() -> Sequence[Harness]:
    return [
        Harness(
            "hermes",
            "Hermes",
            _is_installed,
            config_variables=("HERMES_HOME",),
            host_apps=("com.nousresearch.hermes",),
            has_shim=True,
        )
    ]


@hookimpl
def cu_plan_setup(context: SetupContext) -> Sequence[Edit]:
    return config.plan(context)


@hookimpl
def cu_doctor() -> Sequence[Check]:
    return config.check()


@hookimpl
async def cu_request_approval(request: ApprovalRequest, host: Host) -> Decision | None:
    """Ask through the plugin's own request. An elicitation could not say which of a gateway's chats to ask in."""
    if request.turn is None:
        return None
    question = {
        "session_id": request.turn.agent or request.turn.session.id,
        "message": request.message,
        "choices": request.choices,
        "labels": request.labels,
    }
    try:
        decision: Decision | None = (await host.request("cu/ask", question)).get("decision")
    except CuError:
        return None
    return decision
