"""The plugin that the kit adds to a relay. It logs turn ends, and offers the kit's runtime."""

import json
from pathlib import Path

from cu_core import (
    BUILTIN_SURFACE,
    EndReason,
    Launch,
    Runtime,
    Settings,
    Surface,
    Turn,
    clean_environment,
    hookimpl,
    module_command,
)

LOG = "turn-ends.jsonl"
SITE = "https://kit.test"
USE_SITE = "use the site"
"""The one cell that needs an approval."""


class ProbeRuntime(Runtime):
    """The kit's runtime, which runs no code and needs no browser."""

    name = "probe"

    def surface(self, settings: Settings) -> Surface:
        return BUILTIN_SURFACE

    def launch(self, settings: Settings) -> Launch:
        return Launch(module_command("cu_core.testing.runtime"), clean_environment())


@hookimpl
def cu_runtimes() -> list[Runtime]:
    return [ProbeRuntime()]


@hookimpl
def cu_turn_ended(turn: Turn, reason: EndReason) -> None:
    with (Path.home().parent / LOG).open("a", encoding="utf-8") as log:
        log.write(json.dumps(reason) + "\n")
