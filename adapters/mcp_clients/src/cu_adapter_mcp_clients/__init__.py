"""Harnesses whose own MCP client starts the relay. Those with hooks report their turns through `cu hook`."""

from collections.abc import Sequence

from cu_adapter_mcp_clients import editors, terminals
from cu_core import Check, Edit, Event, Harness, HookCall, SetupContext, hookimpl

CLIENTS = {**terminals.CLIENTS, **editors.CLIENTS}


@hookimpl
def cu_harnesses() -> Sequence[Harness]:
    return [client.harness(name) for name, client in CLIENTS.items()]


@hookimpl
def cu_plan_setup(context: SetupContext) -> Sequence[Edit]:
    return CLIENTS[context.harness].plan(context)


@hookimpl
def cu_translate_hook(call: HookCall) -> Sequence[Event] | None:
    hooks = CLIENTS[call.harness].hooks
    return hooks.translate(call) if hooks else None


@hookimpl
def cu_doctor(context: SetupContext) -> Sequence[Check]:
    from cu_adapter_mcp_clients import doctor

    return doctor.checks(CLIENTS[context.harness], context)
