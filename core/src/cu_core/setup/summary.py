"""Shows what setup is about to do: in a line for each harness, or in full."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from cu_core.settings import config_path
from cu_core.setup.changes import Change, describe
from cu_core.setup.chooser import say
from cu_core.setup.plans import Plan


def show_plan(plan: Plan, changes: Sequence[Change], *, in_full: bool) -> None:
    notes = [note.text for note in plan.notes if not note.at_uninstall]
    notes += [f"{change.skipped}. cu works without that file." for change in changes if change.skipped]
    saved = " ".join(f"{key}={value}" for key, value in plan.installation.context.environment.items())
    _show(f"{plan.title}:", changes, "already set up", in_full=in_full)
    for note in [f"Its server starts with {saved}"] * bool(saved) + [f"Note: {note}" for note in notes]:
        say(note if in_full else from_home(note), 2)


def show_removal(title: str, changes: Sequence[Change], *, in_full: bool) -> None:
    _show(f"{title}: remove cu;", changes, "no file needs to change", in_full=in_full)


def show_settings(settings: Mapping[str, object]) -> None:
    if settings:
        chosen = ", ".join(f"{key} = {json.dumps(value)}" for key, value in settings.items())
        say(f"Settings: {chosen}, in {from_home(str(config_path()))}")


def from_home(text: str) -> str:
    """Shorten paths for a person. A program that reads the output gets them whole."""
    if not sys.stdout.isatty():
        return text
    return re.sub(rf"(?<![^\s=]){re.escape(str(Path.home()))}(?=[/\\])", "~", text)


def _show(heading: str, changes: Sequence[Change], if_none: str, *, in_full: bool) -> None:
    pending = [change for change in changes if change.before != change.after]
    if not pending:
        say(f"{heading} {if_none}")
    elif in_full:
        print(heading, *describe(pending), sep="\n  ", flush=True)
    else:
        more = len(pending) - 1
        others = f" and {more} more file{'s' * (more > 1)}" if more else ""
        say(f"{heading} edits {from_home(str(pending[0].path))}{others}")
        for change in pending:
            for caution in change.cautions:
                say(f"{from_home(str(change.path))}: {caution}", 2)
