"""The questions of an interactive setup. Ctrl+C raises, and nothing here writes."""

import textwrap
from collections.abc import Collection, Mapping

from cu_core.contract.harness import Harness
from cu_core.errors import CuError

_RUNTIMES = {
    "auto": "codex where it can drive this desktop, else builtin",
    "builtin": "cu's own; needs no account, and no other app",
    "codex": "the ChatGPT app's; needs that app, installed and signed in",
    "command": "what the runtime_command setting starts, such as over SSH",
}
SWITCHES = {
    "chrome": (
        "Use your own Chrome?",
        "Agents then act as you on the sites that you approve. If not, they get a separate, empty profile.",
    ),
    "audio": (
        "Let agents record the computer's sound?",
        "It needs the codex runtime, and each recording still needs your approval.",
    ),
    "pre_allow": (
        "Let the agent call cu without asking each time?",
        "If not, some harnesses ask on every call. Either way, cu still asks you about each app and site.",
    ),
    "cross_turn": (
        "Let subagents work after their parent's turn has ended?",
        "{} runs every subagent in the background, so with No they are refused once the parent has answered.",
    ),
}


def choose_harnesses(harnesses: Mapping[str, Harness], preselected: Collection[str]) -> list[str]:
    import questionary

    options = [
        questionary.Choice(each.title, name, checked=name in preselected) for name, each in harnesses.items()
    ]
    chosen: list[str] = questionary.checkbox("Which harnesses should get computer use?", options).unsafe_ask()
    if not chosen:
        raise CuError("no harness was chosen, so nothing was changed")
    return chosen


def choose_runtime(names: Collection[str], current: str) -> str:
    import questionary

    options = [questionary.Choice(f"{name}: {_RUNTIMES.get(name, 'from a plugin')}", name) for name in names]
    default = current if current in names else None
    return str(questionary.select("Which runtime should drive the computer?", options, default).unsafe_ask())


def confirm(question: str, consequence: str = "", *, default: bool) -> bool:
    import questionary

    if consequence:
        questionary.print("\n" + textwrap.indent(consequence, "  "), style="italic")
    # Wait for Enter. Otherwise the Enter that people type after "y" would answer the next question.
    return bool(questionary.confirm(question, default=default, auto_enter=False).unsafe_ask())
