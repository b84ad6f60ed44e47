"""Asks an installed harness about itself, which is the only way to know that it will load cu."""

from pathlib import Path

from cu_core.contract.checks import Check
from cu_core.contract.edits import SetupContext
from cu_core.system.launching import find_program

ANSWER_SECONDS = 40


def ask_harness(context: SetupContext, program: str, *arguments: str, errors_too: bool = True) -> str | None:
    """What the program prints in the project, or else in the current folder.

    None if it is not on PATH or does not finish, since then nothing is known.
    """
    import subprocess
    import tempfile

    if (found := find_program(program)) is None:
        return None
    # A file, since a server or a daemon that it starts would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            subprocess.run(
                [found, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output if errors_too else subprocess.DEVNULL,
                cwd=context.project or Path.cwd(),
                timeout=ANSWER_SECONDS,
                start_new_session=True,  # It must not ask anything on our terminal.
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        output.seek(0)
        return output.read().decode(errors="replace")


def not_listed(title: str, command: str) -> Check:
    """The finding for a harness that leaves cu out, although its files are right and no known setting explains it."""
    fix = f"Run `{command}` to see why. A policy, or another file of settings, may override cu's entry."
    return Check(f"{title} servers", "fail", f"{title} does not list cu as a server that is on", fix)
