"""Checks Codex's version, that our entry is on, and that Codex itself sees our hooks and trusts them."""

import os
import re
import sys
from pathlib import Path

from cu_adapter_codex_cli import config, hooks, program, reports
from cu_core import Check, CuError, SetupContext, ask_harness, not_listed


def checks(context: SetupContext) -> list[Check]:
    entry, hooks_off = _entry(context), _hooks_off(context)
    found = [entry, *hooks_off, *(Check("Codex's plugin", "warn", note.text) for note in config.own_plugin())]
    if (codex := program.find()) is None:
        return [
            *found,
            Check("Codex version", "warn", "codex is not on PATH, so its version and hooks were not checked"),
        ]
    found += [_version(), *_stale_daemons()]
    if entry.status != "ok":  # Asking Codex would only show the effects of that.
        return found
    said = ask_harness(context, codex, "mcp", "get", "cu", "--json")
    if said is not None and not re.search(r'"enabled":\s*true', said):
        return [*found, not_listed("Codex CLI", "codex mcp get cu")]
    return found if hooks_off else [*found, _hooks(codex, context)]


def _hooks_off(context: SetupContext) -> list[Check]:
    for file in (config.scope_config(context), config.user_config()):
        for key in ("hooks", "codex_hooks"):
            if (is_on := file.read("features", key)) is not None:
                detail = f"{file.path} has {key} = false under [features], so turns end only by idle time"
                return [] if is_on else [Check("Codex hooks", "warn", detail, "Remove that line.")]
    return []


def _version() -> Check:
    if (version := program.version()) is None:
        return Check("Codex version", "warn", "codex --version gave no version")
    if version < program.OLDEST:
        return Check("Codex version", "fail", f"{program.spoken(version)} is too old", program.UPDATE)
    return Check("Codex version", "ok", program.spoken(version))


def _entry(context: SetupContext) -> Check:
    name, file = "Codex entry", config.scope_config(context)
    entry = file.read(*config.SERVER)
    entry = entry if isinstance(entry, dict) else {}
    if entry.get("enabled") is False:
        return Check(
            name, "fail", f"cu is turned off in {file.path}", "Remove enabled = false from its table."
        )
    if context.project and not config.is_trusted(context.project):
        detail = f"Codex does not trust {context.project}, so it does not read {file.path}"
        return Check(name, "warn", detail, "Start Codex there, and trust the folder.", keeps_cu_off=True)
    if reports.TOOL not in entry.get("enabled_tools", [reports.TOOL]):
        return Check(
            name, "fail", "enabled_tools blocks cu's hooks", f"Remove enabled_tools from {file.path}."
        )
    return Check(name, "ok", f"nothing in {file.path} turns it off")


def _hooks(codex: str, context: SetupContext) -> Check:
    try:
        loaded = program.loaded_hooks(codex, context.project or Path.home())
    except CuError as error:
        return Check("Codex hooks", "warn", str(error))
    working = {
        hook["eventName"].lower()
        for hook in loaded
        if (hook.get("server"), hook.get("trustStatus"), hook.get("enabled")) == ("cu", "trusted", True)
    }
    if missing := [event for event in hooks.EVENTS if event.lower() not in working]:
        return Check("Codex hooks", "fail", f"not loaded, or not trusted: {', '.join(missing)}", context.fix)
    return Check("Codex hooks", "ok", f"{', '.join(hooks.EVENTS)} are trusted")


def _stale_daemons() -> list[Check]:
    """Codex's terminal leaves a daemon running, and every later server gets that daemon's display."""
    display = os.environ.get("DISPLAY")
    if not display or sys.platform != "linux":
        return []
    import psutil

    for process in psutil.process_iter(["cmdline", "environ"]):
        words, variables = process.info["cmdline"] or [""], process.info["environ"] or {}
        is_daemon = "app-server" in words and Path(words[0]).is_relative_to(config.codex_home())
        if is_daemon and variables.get("DISPLAY") != display:
            detail = (
                f"Codex's daemon has DISPLAY={variables.get('DISPLAY', '')}, and this shell has {display}"
            )
            return [Check("Codex daemon", "warn", detail, "Run: codex app-server daemon stop")]
    return []
