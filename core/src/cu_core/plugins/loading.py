"""Finds the plugins, checks their hooks, and has pluggy put those in order."""

import inspect
import sys
from collections.abc import Container
from importlib import import_module, metadata
from pathlib import Path
from types import SimpleNamespace

import pluggy

from cu_core.approvals.protected import protect_host_apps
from cu_core.contract.harness import Harness
from cu_core.errors import CuError, warn
from cu_core.plugins import hookspecs
from cu_core.plugins.failures import HookFailed, describe_failure
from cu_core.plugins.manager import Plugin, Plugins
from cu_core.settings import load_settings

GROUP = "cu.adapters"
OWN_PLUGINS = (
    "cu_core.runtimes.builtin.plugin",
    "cu_core.runtimes.codex.plugin",
    "cu_core.runtimes.command",
    "cu_core.default_plugins.slash_commands.plugin",
    "cu_core.default_plugins.activity_log",
    "cu_core.default_plugins.vision.plugin",
)


def load_plugins(*, quiet: bool = False) -> Plugins:
    """A plugin that cannot be used is named on stderr, and the others load. A disabled one is never imported."""
    bundled = Path(__file__).parents[1] / "_bundled"
    if bundled.is_dir() and str(bundled) not in sys.path:
        sys.path.append(str(bundled))  # Last, so that a separately installed adapter wins.
    manager = pluggy.PluginManager("cu")
    manager.add_hookspecs(hookspecs)
    plugins = [Plugin(name, module=import_module(name)) for name in OWN_PLUGINS]
    disabled = _disabled()
    for name, entry in sorted(_entry_points().items()):
        plugins.append(plugin := Plugin(name, entry, is_disabled=name in disabled))
        try:
            if not plugin.is_disabled:
                _load(manager, plugin, entry)
        except (Exception, SystemExit) as error:
            plugin.error = (
                str(error) if isinstance(error, HookFailed) else describe_failure(error, entry.module)
            )
            if not quiet:
                warn(f"plugin {name!r} was not loaded: {plugin.error}")
    plugins.sort(key=lambda plugin: bool(plugin.harnesses))
    for plugin in reversed(plugins):  # pluggy calls the last to be registered first.
        if plugin.module and not manager.is_registered(plugin.module):
            manager.register(plugin.module, plugin.name)
    protect_host_apps(app for plugin in plugins for harness in plugin.harnesses for app in harness.host_apps)
    return Plugins(plugins, {name: hook.get_hookimpls()[::-1] for name, hook in vars(manager.hook).items()})


def _disabled() -> Container[str]:
    try:
        return load_settings().disabled_plugins
    except CuError:
        return ()  # Whatever goes on to use the settings reports what is wrong with them.


def _entry_points() -> dict[str, metadata.EntryPoint]:
    """A separately installed adapter replaces the bundled one of its name."""
    chosen: dict[str, metadata.EntryPoint] = {}
    for entry in metadata.entry_points(group=GROUP):
        if entry.name not in chosen or (entry.dist and entry.dist.name != "cu-core"):
            chosen[entry.name] = entry
    return chosen


def _load(manager: pluggy.PluginManager, plugin: Plugin, entry: metadata.EntryPoint) -> None:
    known = sys.modules.keys() - {entry.module}
    module = entry.load()
    plugin.files = tuple(
        filter(None, (getattr(sys.modules[name], "__file__", None) for name in sys.modules.keys() - known))
    )
    try:
        harnesses = _check_hooks(manager, module, plugin.name)
    except Exception:
        for name in dir(module):  # Each hook by itself, so that the mistake is traced to its line.
            function = getattr(module, name)
            try:
                _check_hooks(manager, SimpleNamespace(**{name: function}), plugin.name)
            except Exception as error:
                raise HookFailed(describe_failure(error, entry.module, function)) from None
        raise
    plugin.module, plugin.harnesses = module, tuple(harnesses)


def _check_hooks(manager: pluggy.PluginManager, holder: object, plugin_name: str) -> list[Harness]:
    """Registers them only to check them. Returns the harnesses that they name."""
    try:
        manager.register(holder, plugin_name)
        for caller in manager.get_hookcallers(holder) or ():
            for hook in caller.get_hookimpls():
                if not (caller.has_spec() or hook.optionalhook):
                    raise CuError(f"there is no hook {caller.name}")
                if hook.wrapper or hook.hookwrapper:
                    raise CuError(f"{caller.name} is a hook wrapper, which cu does not support")
                is_async = inspect.iscoroutinefunction(hook.function)
                if is_async and caller.has_spec() and caller.name not in hookspecs.MAY_BE_ASYNC:
                    raise CuError(f"{caller.name} may not be async")
                if inspect.isasyncgenfunction(hook.function):
                    raise CuError(f"{caller.name} may not be an async generator")
        harnesses = [harness for found in manager.hook.cu_harnesses() for harness in found]
    finally:
        manager.unregister(name=plugin_name)
    if not all(isinstance(harness, Harness) for harness in harnesses):
        raise CuError("cu_harnesses must return a list of Harness")
    return harnesses
