"""Apps that are never targets, under any policy: through them an agent could answer its own questions."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from cu_core.approvals.watch_page import TITLE_MARK
from cu_core.contract.known_harnesses import KNOWN_HOST_APPS
from cu_core.errors import CuError, Refused
from cu_core.system import paths
from cu_core.system.installed_apps import InstalledApp, find_app, installed_apps
from cu_core.system.processes import ProcessId

DIALOG_MARK = "CU_APPROVAL_DIALOG"
"""A variable that is set for each dialog that cu opens, so that its window can be recognised and refused."""

_TERMINALS = """com.apple.terminal com.googlecode.iterm2 com.mitchellh.ghostty dev.warp.warp-stable dev.warp.warp-preview
    com.github.wez.wezterm org.alacritty net.kovidgoyal.kitty co.zeit.hyper com.raphaelamorim.rio org.tabby
    dev.commandline.waveterm xterm uxterm rxvt urxvt st stterm foot footclient alacritty kitty ghostty wezterm-gui
    konsole yakuake kgx ptyxis tilix tilda guake terminator terminology sakura qterminal lxterminal mate-terminal
    gnome-terminal gnome-terminal-server xfce4-terminal windowsterminal openconsole conhost cmd powershell pwsh
    powershell_ise mintty microsoft.windowsterminal microsoft.windowsterminalpreview wt conemu conemu64
    warp-terminal waveterm wezterm cosmic-term deepin-terminal cool-retro-term io.elementary.terminal"""
_PROMPTS = """com.apple.usernotificationcenter com.apple.securityagent com.apple.localauthentication.uiagent
    osascript com.apple.osascript"""
_HOSTS_AGENTS = "it hosts agents"
_WHY = {
    **dict.fromkeys(KNOWN_HOST_APPS, _HOSTS_AGENTS),
    **dict.fromkeys(_TERMINALS.split(), "it is a terminal"),
    **dict.fromkeys(_PROMPTS.split(), "it shows approval prompts"),
}
_CONSENT_TITLE = "Allow remote debugging?"
_CHROME_FAMILY = re.compile("chrom|edge|brave", re.IGNORECASE)
_PORTALS = re.compile(r"xdg-desktop-portal|impl\.portal", re.IGNORECASE)


class Protected(Refused):
    """No agent may use this app, under any policy."""

    def __init__(self, app_id: str, why: str) -> None:
        super().__init__(
            f"not approved: {app_id} is never a target, because {why}. Only a person may use it."
        )


def protect_host_apps(app_ids: Iterable[str]) -> None:
    """Add the apps that adapters name. Loading the plugins does this, for the life of the process."""
    _WHY.update(dict.fromkeys((each.lower().removesuffix(".exe") for each in app_ids), _HOSTS_AGENTS))
    _why_by_id.cache_clear()


def refuse_if_protected(app_id: str, *, pid: int | None = None, window_title: str = "") -> None:
    """Raise `Protected` if no agent may use the app.

    The relay knows only the id. The runtime also passes the window's process and title, before each operation.
    """
    why = _why_by_id(app_id) or (pid and _why_by_process(pid))
    if (
        not why
        and _CHROME_FAMILY.search(app_id)
        and (_CONSENT_TITLE in window_title or _consent_is_pending("chrome"))
    ):
        why = "it is asking for your consent to debugging"
    if not why and TITLE_MARK in window_title:
        why = "it shows cu's watch page"
    if not why and _PORTALS.search(app_id) and _consent_is_pending("portal"):
        why = "it is asking for your consent to remote control"
    if why:
        raise Protected(app_id, why)


def is_protected(app_id: str) -> bool:
    """Whether no agent may ever use this app, because it is a terminal, hosts agents or shows approval prompts."""
    return _why_by_id(app_id) is not None


@contextmanager
def awaiting_consent(asker: Literal["chrome", "portal"]) -> Iterator[None]:
    """While a program shows its consent dialog, whose title depends on the language, none of its kind is a target."""
    mark = paths.run_dir() / f"{asker}-consent-{os.getpid()}"
    mark.touch()
    try:
        yield
    finally:
        mark.unlink(missing_ok=True)


def _consent_is_pending(asker: str) -> bool:
    marks = (paths.state_dir() / "run").glob(f"{asker}-consent-*")
    return any(ProcessId.of(int(mark.name.rpartition("-")[2])) for mark in marks)


@cache
def _why_by_id(app_id: str) -> str | None:
    entries = [
        app
        for app in _installed(int(time.monotonic()))
        if app.id == app_id or (os.sep in app_id and app.executable == app_id)
    ]
    programs = [app_id, *filter(None, (app.executable for app in entries))]
    for program in programs:
        # A Windows package id is `Name_publisher!App`.
        name = re.split(r"[/\\]", program)[-1].lower().removesuffix(".exe")
        if why := _WHY.get(name.partition("_")[0] if "!" in name else name):
            return why
    if any("TerminalEmulator" in app.categories or app.in_terminal for app in entries):
        return "it is a terminal"
    hosts = _hosts()
    if any(program.casefold() in hosts for program in programs) or any(_holds(app, hosts) for app in entries):
        return "it hosts this agent"
    return None


def _holds(app: InstalledApp, hosts: frozenset[str]) -> bool:
    """Whether one of the `hosts` programs is part of this app.

    An editor's launcher is often a script in the editor's own folder, so a host in that folder counts. In a folder
    that many programs share, the names must match too.
    """
    launcher = Path((app.executable or "").casefold())
    folder = launcher.parent.parent if launcher.parent.name == "bin" else launcher.parent
    is_own_folder = launcher.stem in folder.name or folder.parent == Path("/opt")
    return any(
        Path(host).is_relative_to(folder) and (is_own_folder or launcher.stem == Path(host).stem)
        for host in (hosts if app.executable else ())
    )


@cache
def _ancestors() -> dict[int, str]:
    """This process's ancestors by pid, each with its program's path, or "" where that cannot be read."""
    import psutil

    programs = {}
    for process in psutil.Process().parents():
        with suppress(psutil.NoSuchProcess):
            programs[process.pid] = process.as_dict(["exe"])["exe"] or ""
    # Windows starts nearly everything from the program that is also its file manager.
    return {pid: path for pid, path in programs.items() if not path.lower().endswith("\\explorer.exe")}


@cache
def _hosts() -> frozenset[str]:
    """The programs above this one, and the ids of the Mac bundles that hold them, wherever those are kept."""
    # macOS names the app that a process descends from, and tmux passes that on.
    hosts = {os.environ.get("__CFBundleIdentifier", "")}  # noqa: SIM112
    for program in map(Path, _ancestors().values()):
        # An interpreter above us says nothing about the other apps that it runs.
        if not re.fullmatch(r"(python[\d.]*w?|node|(ba|da|z|fi)?sh|)(\.exe)?", program.name, re.IGNORECASE):
            hosts |= {str(program), program.name} if os.name == "nt" else {str(program)}
            for bundle in (folder for folder in program.parents if folder.suffix == ".app"):
                with suppress(CuError):
                    hosts.add(find_app(str(bundle), []).id)
    return frozenset(host.casefold() for host in hosts if host)


def _why_by_process(pid: int) -> str | None:
    import psutil

    if pid in _ancestors():
        return "it hosts this agent"
    with suppress(psutil.Error):
        if DIALOG_MARK in psutil.Process(pid).environ():
            return "it is cu's own approval dialog"
    return None


@lru_cache(maxsize=1)
def _installed(second: int) -> list[InstalledApp]:
    """The installed apps, cached for the given second: a burst of calls scans once, and a new app is still seen."""
    return installed_apps()
