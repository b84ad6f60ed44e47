"""Loads plugins from entry points and calls their hooks. Pluggy never awaits, so the calling is ours."""

import inspect
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, get_args

import anyio
import pluggy
from msgspec import Struct

from cu_core.contract.approval import ApprovalRequest, Decision
from cu_core.contract.checks import Check
from cu_core.contract.edits import Edit, SetupContext
from cu_core.contract.events import Caller, EndReason, Session, Turn
from cu_core.contract.harness import Harness, Host, HostTool, ToolCall
from cu_core.contract.vision import VisionProvider
from cu_core.drivers.runtime import Runtime, RuntimeGrants
from cu_core.errors import CuError, warn
from cu_core.plugins import hookspecs

GROUP = "cu.adapters"
OWN_PLUGINS = (
    "cu_core.runtimes.builtin.plugin",
    "cu_core.runtimes.codex.plugin",
    "cu_core.runtimes.command",
    "cu_core.default_plugins.slash_commands.plugin",
    "cu_core.default_plugins.activity_log",
    "cu_core.default_plugins.vision.plugin",
)
NOTICE_SECONDS = 5.0


class Plugin(Struct):
    name: str
    entry_point: metadata.EntryPoint | None = None
    harnesses: tuple[Harness, ...] = ()
    hooks: dict[str, list[pluggy.HookImpl]] = {}
    error: str | None = None


def load_plugins(*, quiet: bool = False) -> "Plugins":
    """A plugin that cannot be used is named on stderr, and the others load."""
    bundled = Path(__file__).parents[1] / "_bundled"
    if bundled.is_dir() and str(bundled) not in sys.path:
        sys.path.append(str(bundled))  # Last, so that a separately installed adapter wins.
    manager = pluggy.PluginManager("cu")
    manager.add_hookspecs(hookspecs)
    plugins = [_register(manager, Plugin(name), import_module(name)) for name in OWN_PLUGINS]
    for name, entry in sorted(_entry_points().items()):
        try:
            plugins.append(_register(manager, Plugin(name, entry), entry.load()))
        except (Exception, SystemExit) as error:
            plugins.append(Plugin(name, entry, error=f"{type(error).__name__}: {error}"))
            if not quiet:
                warn(f"plugin {name!r} was not loaded: {plugins[-1].error}")
    return Plugins(plugins)


def _entry_points() -> dict[str, metadata.EntryPoint]:
    """A separately installed adapter replaces the bundled one of its name."""
    chosen: dict[str, metadata.EntryPoint] = {}
    for entry in metadata.entry_points(group=GROUP):
        if entry.name not in chosen or (entry.dist and entry.dist.name != "cu-core"):
            chosen[entry.name] = entry
    return chosen


def _register(manager: pluggy.PluginManager, plugin: Plugin, module: object) -> Plugin:
    """One plugin at a time is in the manager, so that a misspelt hook is blamed on its own."""
    try:
        manager.register(module, plugin.name)
        manager.check_pending()
        for caller in manager.get_hookcallers(module) or ():
            implementations = caller.get_hookimpls()
            if any(found.wrapper or found.hookwrapper for found in implementations):
                raise CuError(f"{caller.name} is a hook wrapper, which cu does not support")
            plugin.hooks[caller.name] = implementations
        plugin.harnesses = tuple(harness for found in manager.hook.cu_harnesses() for harness in found)
    finally:
        if manager.is_registered(module):
            manager.unregister(module)
    return plugin


def _call(hook: pluggy.HookImpl, arguments: dict[str, object]) -> Any:
    return hook.function(*(arguments[name] for name in hook.argnames))


async def _call_and_await(hook: pluggy.HookImpl, arguments: dict[str, object]) -> Any:
    answer = _call(hook, arguments)
    return await answer if inspect.isawaitable(answer) else answer


def _report(hook: pluggy.HookImpl, name: str, error: object) -> None:
    warn(f"plugin {hook.plugin_name!r} failed in {name}: {error!r}")


class Plugins:
    def __init__(self, plugins: list[Plugin]) -> None:
        self.all = sorted(plugins, key=lambda plugin: bool(plugin.harnesses))

    def harnesses(self) -> dict[str, Harness]:
        return {harness.name: harness for plugin in self.all for harness in plugin.harnesses}

    def for_harness(self, name: str | None) -> "Plugins":
        """The named harness's adapter, and every plugin that is not a harness adapter."""
        return Plugins(
            [
                plugin
                for plugin in self.all
                if not plugin.harnesses or any(harness.name == name for harness in plugin.harnesses)
            ]
        )

    def adapters(self) -> "Plugins":
        return Plugins([plugin for plugin in self.all if plugin.harnesses])

    def runtime_grants(self) -> list[RuntimeGrants]:
        return [store for runtime in self.runtimes().values() if (store := runtime.remembered_grants())]

    def runtimes(self) -> dict[str, Runtime]:
        return {runtime.name: runtime for found in self._answers("cu_runtimes") for runtime in found}

    def host_tools(self) -> dict[str, HostTool]:
        return {tool.name: tool for found in self._answers("cu_host_tools") for tool in found}

    def vision_providers(self) -> dict[str, VisionProvider]:
        return {
            provider.name: provider for found in self._answers("cu_vision_providers") for provider in found
        }

    def doctor(self, context: SetupContext) -> list[Check]:
        checks: list[Check] = []
        for hook in self.for_harness(context.harness)._hooks("cu_doctor"):
            try:
                checks.extend(_call(hook, {"context": context}) or ())
            except Exception as error:
                checks.append(
                    Check(f"plugin {hook.plugin_name}", "fail", repr(error), "Report this to its author.")
                )
        return checks

    async def command(self, name: str, args: str, host: Host) -> str | None:
        for hook in self._hooks("cu_command"):
            reply: str | None = await _call_and_await(hook, {"name": name, "args": args, "host": host})
            if reply is not None:
                return reply
        return None

    def identify_turn(self, call: ToolCall) -> Caller | None:
        return next(self._answers("cu_identify_turn", call=call), None)

    def plan_setup(self, context: SetupContext) -> list[Edit]:
        """Raises if any plugin does: half a plan must not be applied."""
        edits: list[Edit] = []
        for hook in self.for_harness(context.harness)._hooks("cu_plan_setup"):
            try:
                edits.extend(_call(hook, {"context": context}) or ())
            except CuError:
                raise
            except Exception as error:
                raise CuError(f"plugin {hook.plugin_name!r} failed in cu_plan_setup: {error!r}") from error
        return edits

    async def session_started(self, session: Session) -> None:
        await self._tell("cu_session_started", session=session)

    async def session_ended(self, session: Session) -> None:
        await self._tell("cu_session_ended", session=session)

    async def turn_started(self, turn: Turn) -> None:
        await self._tell("cu_turn_started", turn=turn)

    async def turn_ended(self, turn: Turn, reason: EndReason) -> None:
        await self._tell("cu_turn_ended", turn=turn, reason=reason)

    async def request_approval(self, request: ApprovalRequest, host: Host) -> Decision | None:
        for hook in self._hooks("cu_request_approval"):
            try:
                answer: Decision | None = await _call_and_await(hook, {"request": request, "host": host})
                if answer is not None and answer not in get_args(Decision):
                    raise ValueError(f"{answer!r} is not a decision")
            except Exception as error:
                _report(hook, "cu_request_approval", error)
                return "cancel"
            if answer is not None:
                return answer
        return None

    def _hooks(self, name: str) -> list[pluggy.HookImpl]:
        return [hook for plugin in self.all for hook in plugin.hooks.get(name, ())]

    def _answers(self, name: str, **arguments: object) -> Iterator[Any]:
        for hook in self._hooks(name):
            try:
                answer = _call(hook, arguments)
            except Exception as error:
                _report(hook, name, error)
            else:
                if answer is not None:
                    yield answer

    async def _tell(self, name: str, **arguments: object) -> None:
        for hook in self._hooks(name):
            try:
                # Shielded: starts and ends must pair up even when the call or the relay is cancelled.
                with anyio.fail_after(NOTICE_SECONDS, shield=True):
                    await _call_and_await(hook, arguments)
            except Exception as error:
                _report(hook, name, error)
