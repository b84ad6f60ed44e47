"""Prompts and progress messages for the person at the terminal."""

import sys
from collections.abc import Mapping

from cu_core.contract.approval import as_text
from cu_core.system.terminals import is_terminal


def is_interactive() -> bool:
    return is_terminal(0) and is_terminal(2)


def progress(step: str) -> None:
    """Says what a slow command is doing, if someone is watching."""
    if sys.stderr.isatty():
        print(f"{step}...", file=sys.stderr, flush=True)


async def choose(question: str, choices: Mapping[str, str]) -> str | None:
    import questionary
    from prompt_toolkit.output import create_output

    options = [questionary.Choice(label, value) for value, label in choices.items()]
    prompt = questionary.select(as_text(question), options, output=create_output(sys.stderr))
    chosen: str | None = await prompt.ask_async(kbi_msg="")
    return chosen
