"""Clients that speak plain MCP. They report no turns, so a turn ends when it is idle."""

from collections.abc import Sequence

from cu_adapter_mcp_clients.clients import CLIENTS
from cu_core import COMPUTER_USE_RULE, Check, Edit, Harness, SetupContext, SetValue, TextBlock, hookimpl


@hookimpl
def cu_harnesses() -> Sequence[Harness]:
    return [
        Harness(
            name,
            client.title,
            client.is_installed,
            has_project_scope=True,
            config_variables=client.variables,
            host_apps=client.host_apps,
            agent_variables=client.agent_variables,
        )
        for name, client in CLIENTS.items()
    ]


@hookimpl
def cu_plan_setup(context: SetupContext) -> Sequence[Edit]:
    client = CLIENTS[context.harness]
    file, keys = client.file(context.project), (client.servers, "cu")
    rules = client.instruction_file(context.project) if context.instructions else None
    return [
        SetValue(file.path, keys, client.entry(context), file.format),
        *(
            SetValue(file.path, (*keys, *key), value, file.format, overwrite=False)
            for key, value in client.defaults().items()
        ),
        *(client.pre_allow(file) if context.pre_allow else ()),
        *([TextBlock(rules, COMPUTER_USE_RULE)] if rules else ()),
        *file.other_registrations(client.servers),
    ]


@hookimpl
def cu_doctor(context: SetupContext) -> Sequence[Check]:
    client = CLIENTS[context.harness]
    file = client.file(context.project)
    entry = (client.servers, "cu")
    if file.read(*entry, "enabled") is False or file.read(*entry, "disabled") is True:
        detail = f"cu is turned off in {file.path}"
        return [Check(f"{client.title} entry", "fail", detail, f"Turn it on in {client.title}.")]
    return []
