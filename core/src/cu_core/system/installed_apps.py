"""The apps on this machine, by the ids that grants are keyed by: desktop ids, bundle ids, or on Windows paths."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from cu_core.errors import CuError
from cu_core.system.launching import find_program

_MAC_FOLDERS = ("/Applications", "/System/Applications", "/System/Library/CoreServices", "~/Applications")
_INTERPRETER = re.compile(
    r"(?:python|pypy|py|perl|wperl|ruby|lua|wish|electron|gjs-console|gjs|java|mono|node|dotnet|wscript|cscript|mshta"
    r"|rundll|mmc|autohotkeyu?|autoit)w?[\d.]*[wt]?(?:\.exe)?",
    re.IGNORECASE,
)
_TAKES_A_VALUE = ("-X", "-W", "-cp", "-classpath", "--class-path", "--module-path", "-I", "--require")
_SHARED_PREFIXES = ("", "/usr", "/usr/local")


class InstalledApp(Struct, frozen=True):
    """An app, as its desktop entry or bundle describes it, or a bare program."""

    id: str
    """Its desktop id or bundle id. For a program with neither, its path."""
    name: str
    path: str
    """The desktop entry, the bundle or the program."""
    command: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    window_class: str | None = None
    in_terminal: bool = False
    is_listed: bool = True
    """False for an entry that menus leave out, such as a handler for one file type."""
    file_place: int | None = None
    """Where in `command` a file to open goes, if the entry takes one."""
    is_installed: bool = True
    """False for a program that the system lists nowhere, which cu never launches."""

    @property
    def executable(self) -> str | None:
        """What its command runs, past `env` and an interpreter."""
        words = list(self.command)
        if words and os.path.basename(words[0]) == "env":
            words = [word for word in words[1:] if "=" not in word]
        found = find_program(words[0]) if words else None
        return found and program_of([found, *words[1:]])


def installed_apps() -> list[InstalledApp]:
    if sys.platform == "win32":
        from cu_core.system.windows_apps import listed_commands

        apps = [
            InstalledApp(program_of(command), name, path, command)
            for name, path, command in listed_commands()
        ]
        # Of several shortcuts to one program, the plainest stands for it.
        return list({app.id: app for app in sorted(apps, key=_word_count, reverse=True)}.values())
    return list(_bundles() if sys.platform == "darwin" else _desktop_entries())


def _word_count(app: InstalledApp) -> int:
    return len(app.command)


def find_app(typed: str, apps: Sequence[InstalledApp], *, by_word: bool = False) -> InstalledApp:
    """Find an app by id, name, path or command, in that order. Anything but one match is an error that lists candidates.

    With `by_word`, whole words of a name are enough, as "Calc" is for "LibreOffice Calc".
    """
    wanted = typed.strip().casefold()
    if not wanted or "\0" in wanted:
        raise CuError(f"no app is called {typed!r}.")
    path = os.path.realpath(os.path.expanduser(typed.strip()))
    ways: tuple[Callable[[InstalledApp], object], ...] = (
        lambda app: app.id.casefold() in (wanted, wanted.removesuffix(".desktop")),
        lambda app: app.name.casefold() in (wanted, wanted.removesuffix(".app")),
        lambda app: path in (os.path.realpath(app.path), app.executable),
        lambda app: app.command and os.path.basename(app.command[0]).casefold() in (wanted, f"{wanted}.exe"),
        lambda app: by_word and app.is_listed and _has_words(app.name, wanted),
        lambda app: by_word and app.is_listed and _has_words(app.id, wanted),
    )
    for matches in ways:
        found = [app for app in apps if matches(app)]
        if len(found := [app for app in found if app.is_listed] or found) == 1:
            return found[0]
        if found:
            raise CuError(f"{typed!r} fits several apps. Use one of these ids: {_listed(found)}.")
    if bundle := _read_bundle(Path(path)):
        return bundle
    if program := find_program(os.path.expanduser(typed.strip())):
        return app_of_program(os.path.realpath(program), apps)

    import difflib

    close = difflib.get_close_matches(wanted, [app.name.casefold() for app in apps])
    similar = [
        app for app in apps if app.name.casefold() in close or wanted in f"{app.id} {app.name}".casefold()
    ]
    raise CuError(f"no app is called {typed!r}." + (f" Did you mean: {_listed(similar)}?" if similar else ""))


def program_of(command: Sequence[str], folder: Callable[[], str] = os.getcwd) -> str:
    """The executable, or for an interpreter its script, so that one grant does not cover every script."""
    executable = os.path.realpath(command[0])
    if not _INTERPRETER.fullmatch(interpreter := os.path.basename(executable)):
        return executable
    for before, word in pairwise(command):
        if before in _TAKES_A_VALUE or word.startswith(("-", "//")):
            continue
        if before != "-m" and os.path.exists(path := os.path.join(folder(), word)):
            return os.path.realpath(path)
        if re.fullmatch(r"[\w.]{1,100}", word):  # A module or a class.
            return f"{interpreter} {word}"
        import hashlib

        return (
            f"{interpreter} {hashlib.sha256(os.fsencode(word)).hexdigest()[:12]}"  # Code may hold a secret.
        )
    return executable


def app_of_program(
    program: str, apps: Sequence[InstalledApp], window_class: str = "", expected: str = ""
) -> InstalledApp:
    """The app that a program is part of. A window can claim any class, so that only picks among the program's entries.

    Where the class picks none, the entry with the id `expected` comes first.
    """
    for folder in Path(program).parents:
        if bundle := _read_bundle(folder):
            # While it runs, Chrome's program is in a temporary copy of its bundle, whose name ends in .app.bundle.
            is_copy = folder.suffix != ".app"
            return next((app for app in apps if is_copy and app.id == bundle.id), bundle)
    launchers = [(app, launcher) for app in apps if (launcher := app.executable)]
    entries = [app for app, launcher in launchers if launcher == program] or [
        app for app, launcher in launchers if _is_wrapper(launcher, program)
    ]
    return min(
        entries,
        key=lambda app: (
            window_class.casefold() != (app.window_class or app.id).casefold(),
            app.id != expected,
            not app.is_listed,
            len(app.command),
        ),
        default=InstalledApp(program, os.path.basename(program), program, (program,), is_installed=False),
    )


def _is_wrapper(launcher: str, program: str) -> bool:
    """Whether the launcher looks like a wrapper for the program.

    Examples are /usr/bin/chromium for /usr/lib/chromium/chromium, and soffice for the soffice.bin beside it.
    """
    folder, name = os.path.split(launcher)
    prefix = folder.removesuffix("/bin")
    if prefix in _SHARED_PREFIXES or prefix.endswith("/.local"):
        return any(
            program.startswith(f"{prefix}/{lib}/{name}/") for lib in ("lib", "lib64", "libexec", "share")
        )
    stem, own = name.partition(".")[0], os.path.basename(program).partition(".")[0]
    return os.path.dirname(program) in (folder, prefix) and own.removesuffix("-bin") in (
        stem,
        stem.rpartition("-")[2],
    )


def _has_words(name: str, words: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(words)}(?![^\W_])", name.casefold()))


def _listed(apps: Sequence[InstalledApp]) -> str:
    return ", ".join(f"{app.id} ({app.name})" for app in apps[:10])


def _desktop_entries() -> Iterator[InstalledApp]:
    own = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    seen = set()
    for folder in (Path(each, "applications") for each in (own, *shared.split(":")) if each):
        for path in sorted(folder.rglob("*.desktop")):
            desktop_id = "-".join(path.relative_to(folder).with_suffix("").parts)
            # The first folder that has an id hides the rest, also when its entry is marked as deleted.
            if desktop_id not in seen and (app := _read_entry(desktop_id, path)):
                yield app
            seen.add(desktop_id)


def _read_entry(desktop_id: str, path: Path) -> InstalledApp | None:
    import configparser

    parser = configparser.RawConfigParser(delimiters="=", comment_prefixes="#", strict=False)
    with suppress(OSError, ValueError, KeyError, configparser.Error):
        # Translations such as `Name[de]` are most of each file, and are not used.
        lines = path.read_text("utf-8-sig").split("\n")
        parser.read_file(line for line in lines if "]" not in line.partition("=")[0] or "=" not in line)
        entry = parser["Desktop Entry"]
        if entry.get("Type") == "Application" and entry.get("Hidden") != "true":
            words = shlex.split(entry.get("Exec", "").replace("\\\\", "\\"))
            words = [word for word in words if not re.fullmatch("%[^fFuU]", word)]
            places = [place for place, word in enumerate(words) if re.fullmatch("%.", word)]
            command = tuple(word.replace("%%", "%") for word in words if not re.fullmatch("%.", word))
            categories = tuple(filter(None, entry.get("Categories", "").split(";")))
            in_terminal = entry.get("Terminal") == "true"
            window_class = entry.get("StartupWMClass")
            is_listed = entry.get("NoDisplay") != "true"
            return InstalledApp(
                desktop_id,
                entry["Name"],
                str(path),
                command,
                categories,
                window_class,
                in_terminal,
                is_listed,
                next(iter(places), None),
            )
    return None


def _bundles() -> Iterator[InstalledApp]:
    seen = set()
    for folder in (Path(each).expanduser() for each in _MAC_FOLDERS):
        for path in [*sorted(folder.glob("*.app")), *sorted(folder.glob("*/*.app"))]:
            if (app := _read_bundle(path)) and app.id not in seen:
                seen.add(app.id)
                yield app


def _read_bundle(path: Path) -> InstalledApp | None:
    if not path.name.endswith((".app", ".app.bundle")):
        return None
    import plistlib
    from xml.parsers.expat import ExpatError

    with suppress(OSError, ValueError, KeyError, ExpatError):
        info = plistlib.loads((path / "Contents/Info.plist").read_bytes())
        # Any bundle can claim any id, so one that lies elsewhere must not be launched under that id's grant.
        is_installed = any(path.is_relative_to(Path(each).expanduser()) for each in _MAC_FOLDERS)
        name = path.name.rpartition(".app")[0]
        return InstalledApp(info["CFBundleIdentifier"], name, str(path), is_installed=is_installed)
    return None
