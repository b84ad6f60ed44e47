"""The questions of an interactive setup. Ctrl+C raises, and nothing here writes."""

import shutil
import sys
import textwrap
from collections.abc import Collection, Mapping

from cu_core.contract.harness import Harness

RUNTIMES = {
    "auto": "codex where it can drive this desktop, else builtin",
    "builtin": "cu's own; needs no account, and no other app",
    "codex": "the ChatGPT app's; needs that app, installed and signed in",
    "command": "what the runtime_command setting starts, such as over SSH",
}
SWITCHES = {
    "pre_allow": "Pre-allow cu's tools; cu still asks about each app and site (recommended)",
    "chrome": "Use your own Chrome, so that agents act as you on sites that you approve",
    "audio": "Let agents ask to record the computer's sound",
    "cross_turn": "Let background subagents work on after their parent has answered",
}


def say(text: str, indent: int = 0) -> None:
    """Print a line. On a terminal it is wrapped between words, and a path or a command's word is never cut."""
    margin = " " * indent
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns - 1 - indent
        lines = textwrap.wrap(
            text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        text = f"\n{margin}".join(lines)
    print(margin + text, flush=True)


def choose_harnesses(
    harnesses: Mapping[str, Harness], set_up: Collection[str], found: Collection[str]
) -> list[str]:
    """Those that are set up come first, then those that were found. After a first setup, only the former are ticked."""
    import questionary

    marks = {**dict.fromkeys(found, "found"), **dict.fromkeys(set_up, "set up; untick to remove")}
    width = max(len(each.title) for each in harnesses.values())
    order = sorted(
        harnesses, key=lambda name: (name not in set_up, name not in found, harnesses[name].title.lower())
    )
    options = [
        questionary.Choice(
            f"{harnesses[name].title:<{width}}  {marks.get(name, '')}".rstrip(),
            name,
            checked=name in (set_up or found),
        )
        for name in order
    ]
    prompt = questionary.checkbox(
        "Which harnesses should get computer use?",
        options,
        instruction="(Space ticks, Enter goes on)",
        erase_when_done=True,
    )
    return list(prompt.unsafe_ask())


def choose_switches(current: Mapping[str, bool]) -> dict[str, bool]:
    import questionary

    options = [questionary.Choice(SWITCHES[key], key, checked=is_on) for key, is_on in current.items()]
    prompt = questionary.checkbox(
        "Which options?", options, instruction="(Space ticks, Enter goes on)", erase_when_done=True
    )
    chosen = prompt.unsafe_ask()
    return {key: key in chosen for key in current}


def choose_runtime(names: Collection[str], current: str) -> str:
    options = {name: f"{name}: {RUNTIMES.get(name, 'from a plugin')}" for name in names}
    return choose("Which runtime should drive the computer?", options, current if current in names else None)


def choose(question: str, options: Mapping[str, str], default: str | None = None) -> str:
    import questionary

    choices = [questionary.Choice(label, value) for value, label in options.items()]
    return str(questionary.select(question, choices, default).unsafe_ask())


def confirm(question: str, consequence: str = "", *, default: bool) -> bool:
    import questionary

    # Wait for Enter. Otherwise the Enter that people type after "y" would answer the next question.
    prompt = questionary.confirm(f"{question} {consequence}".strip(), default=default, auto_enter=False)
    return bool(prompt.unsafe_ask())
