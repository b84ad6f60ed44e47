"""Calls the plugins' hooks, in pluggy's order. pluggy itself cannot await a hook, or go on after one has raised."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import metadata
from typing import Any, get_args

import anyio
from msgspec import Struct
from pluggy import HookImpl

from cu_core.contract.approval import ApprovalRequest, Decision
from cu_core.contract.checks import Check
from cu_core.contract.edits import Edit, SetupContext
from cu_core.contract.events import Caller, EndReason, Event, Session, Turn
from cu_core.contract.harness import Harness, HookCall, Host, HostTool, ToolCall
from cu_core.contract.operation import Operation, Outcome
from cu_core.contract.reports import standard_events
from cu_core.contract.runtime_grants import RuntimeGrants
from cu_core.contract.vision import VisionProvider
from cu_core.drivers.runtime import Runtime
from cu_core.errors import CuError, Refused, warn
from cu_core.plugins.command_host import CommandHost
from cu_core.plugins.failures import HookFailed, describe_failure

HOOK_SECONDS = 5.0
"""For the hooks that wait for no person."""


class Plugin(Struct):
    """One plugin, loaded or not."""

    name: str
    entry_point: metadata.EntryPoint | None = None
    """None for cu's own."""
    module: object = None
    """None if it is disabled or failed to load."""
    harnesses: tuple[Harness, ...] = ()
    error: str | None = None
    is_disabled: bool = False
    files: tuple[str, ...] = ()
    """Its module, and every other that importing it loaded."""


class Plugins:
    """A set of plugins, with a typed method for each hook."""

    def __init__(self, plugins: Sequence[Plugin], hooks: Mapping[str, Iterable[HookImpl]]) -> None:
        self.all = plugins
        names = {plugin.name for plugin in plugins}
        self._hooks = {
            name: [each for each in found if each.plugin_name in names] for name, found in hooks.items()
        }
        self.watches_operations = bool(self.hooks("cu_before_operation") or self.hooks("cu_after_operation"))

    def hooks(self, name: str) -> Sequence[HookImpl]:
        return self._hooks[name]

    def hook_names(self, plugin: Plugin) -> list[str]:
        return sorted(
            name for name, found in self._hooks.items() if any(each.plugin is plugin.module for each in found)
        )

    def is_adapter_hook(self, hook: HookImpl) -> bool:
        return any(plugin.harnesses and plugin.name == hook.plugin_name for plugin in self.all)

    def harnesses(self) -> dict[str, Harness]:
        return {harness.name: harness for plugin in self.all for harness in plugin.harnesses}

    def for_harness(self, name: str | None) -> "Plugins":
        """The named harness's adapter, and every plugin that is not a harness adapter."""
        chosen = [
            plugin
            for plugin in self.all
            if not plugin.harnesses or any(harness.name == name for harness in plugin.harnesses)
        ]
        return Plugins(chosen, self._hooks)

    def runtime_grants(self) -> list[RuntimeGrants]:
        return [store for runtime in self.runtimes().values() if (store := runtime.remembered_grants())]

    def runtimes(self) -> dict[str, Runtime]:
        return self._by_name("cu_runtimes")

    def host_tools(self) -> dict[str, HostTool]:
        return self._by_name("cu_host_tools")

    def vision_providers(self) -> dict[str, VisionProvider]:
        return self._by_name("cu_vision_providers")

    def doctor(self, context: SetupContext) -> list[Check]:
        checks: list[Check] = []
        for hook in self.for_harness(context.harness).hooks("cu_doctor"):
            try:
                with _blaming(hook, "cu_doctor"):
                    checks.extend(_call(hook, {"context": context}) or ())
            except HookFailed as error:
                checks.append(
                    Check(f"plugin {hook.plugin_name}", "fail", str(error), "Report this to its author.")
                )
        return checks

    def plan_setup(self, context: SetupContext) -> list[Edit]:
        """Raises if any plugin does: half a plan must not be applied."""
        edits: list[Edit] = []
        for hook in self.for_harness(context.harness).hooks("cu_plan_setup"):
            with _blaming(hook, "cu_plan_setup", may_refuse=True):
                edits.extend(_call(hook, {"context": context}) or ())
        return edits

    async def command(self, name: str, args: str, host: CommandHost) -> str:
        failures = []
        for hook in self.hooks("cu_command"):
            try:
                with _blaming(hook, "cu_command", may_refuse=True):
                    reply: str | None = await _run(hook, {"name": name, "args": args, "host": host})
                    if reply is not None:
                        _expect(reply, isinstance(reply, str), "text")
                        return reply
            except CuError as error:
                failures.append(_reported(error))
        raise failures[0] if failures else CuError(f"cu has no command {name!r}.")

    async def translate(self, tool: HostTool, call: ToolCall) -> list[Event]:
        """Have a host tool read a report from the harness. Like a synchronous hook, it runs in a thread."""
        try:
            with _time_limit():
                return await anyio.to_thread.run_sync(
                    lambda: list(tool.translate(call)), abandon_on_cancel=True
                )
        except CuError:
            raise
        except (Exception, SystemExit) as error:
            cause = describe_failure(error, tool.translate.__module__, tool.translate)
            raise _reported(HookFailed(f"the host tool {tool.name} failed: {cause}")) from error

    async def translate_hook(self, call: HookCall) -> list[Event]:
        """Raises `CuError` if the payload cannot be read."""
        for hook in self.hooks("cu_translate_hook"):
            with _blaming(hook, "cu_translate_hook"), _time_limit():
                if (events := await _run(hook, {"call": call})) is not None:
                    return list(events)
        return standard_events({**call.payload, "event": call.event})

    async def identify_turn(self, call: ToolCall) -> Caller | None:
        for hook in self.hooks("cu_identify_turn"):
            with _reporting(hook, "cu_identify_turn"), _time_limit():
                caller: Caller | None = await _run(hook, {"call": call})
                if caller is not None:
                    _expect(caller, isinstance(caller, Caller), "a Caller")
                    return caller
        return None

    async def request_approval(self, hook: HookImpl, host: Host, request: ApprovalRequest) -> Decision | None:
        """Ask one plugin. `plugins.asking` decides whom to ask next. May raise `HookFailed`."""
        try:
            with _blaming(hook, "cu_request_approval"):
                answer: Decision | None = await _run(hook, {"request": request, "host": host})
                _expect(answer, answer in (None, *get_args(Decision)), "a decision")
                return answer
        except HookFailed as error:
            raise _reported(error) from None

    async def before_operation(self, operation: Operation) -> None:
        """Every plugin is told, even after one has refused. Raises `Refused` with the first reason."""
        reasons = []
        for hook in self.hooks("cu_before_operation"):
            try:
                with _blaming(hook, "cu_before_operation", may_refuse=True):
                    await _run(hook, {"operation": operation})
            except HookFailed as error:
                reasons.append(
                    f"{_reported(error)}. The user can turn it off with the disabled_plugins setting."
                )
            except CuError as error:
                reasons.append(f"plugin {hook.plugin_name!r} says: {error}")
        if reasons:
            raise Refused(f"{operation.name} was refused: {reasons[0]}")

    async def after_operation(self, operation: Operation, outcome: Outcome) -> None:
        await self._tell("cu_after_operation", operation=operation, outcome=outcome)

    async def session_started(self, session: Session) -> None:
        await self._tell("cu_session_started", session=session)

    async def session_ended(self, session: Session) -> None:
        await self._tell("cu_session_ended", session=session)

    async def turn_started(self, turn: Turn) -> None:
        await self._tell("cu_turn_started", turn=turn)

    async def turn_ended(self, turn: Turn, reason: EndReason) -> None:
        await self._tell("cu_turn_ended", turn=turn, reason=reason)

    def _by_name(self, name: str) -> dict[str, Any]:
        """Where two plugins offer one name, the one that is called later has it, so a plugin can replace cu's own."""
        offered: dict[str, Any] = {}
        for hook in self.hooks(name):
            with _reporting(hook, name):
                offered.update({each.name: each for each in _call(hook, {}) or ()})
        return offered

    async def _tell(self, name: str, **arguments: object) -> None:
        for hook in self.hooks(name):
            # Shielded: starts and ends must pair up even when the call or the relay is cancelled.
            with _reporting(hook, name), _time_limit(shield=True):
                await _run(hook, arguments)


def _call(hook: HookImpl, arguments: Mapping[str, object]) -> Any:
    return hook.function(*(arguments[name] for name in hook.argnames))


async def _run(hook: HookImpl, arguments: Mapping[str, object]) -> Any:
    if inspect.iscoroutinefunction(hook.function):
        return await _call(hook, arguments)
    answer = await anyio.to_thread.run_sync(_call, hook, arguments, abandon_on_cancel=True)
    return await answer if inspect.isawaitable(answer) else answer


def _expect(answer: object, is_right: bool, wanted: str) -> None:
    if not is_right:
        raise TypeError(f"{answer!r} is not {wanted}")


@contextmanager
def _time_limit(*, shield: bool = False) -> Iterator[None]:
    with anyio.move_on_after(HOOK_SECONDS, shield=shield) as waiting:
        yield
    if waiting.cancelled_caught:
        raise TimeoutError(f"it took over {HOOK_SECONDS:g} s")


@contextmanager
def _blaming(hook: HookImpl, name: str, *, may_refuse: bool = False) -> Iterator[None]:
    """Turns what the hook raises into `HookFailed`. With `may_refuse`, a `CuError` is its answer and passes."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if may_refuse and isinstance(error, CuError):
            raise
        cause = describe_failure(error, hook.function.__module__, hook.function)
        raise HookFailed(f"plugin {hook.plugin_name!r} failed in {name}: {cause}") from error


@contextmanager
def _reporting(hook: HookImpl, name: str) -> Iterator[None]:
    try:
        with _blaming(hook, name):
            yield
    except HookFailed as error:
        warn(str(error))


def _reported(error: CuError) -> CuError:
    if isinstance(error, HookFailed):
        warn(str(error))
    return error
