"""The operations of a cell that are about neither one tab nor one app."""

from collections.abc import Awaitable
from functools import cache
from pathlib import Path

from cu_core.errors import CuError
from cu_core.operations.declaration import operation
from cu_core.operations.results import Listing
from cu_core.runtimes.builtin import apps, tabs
from cu_core.runtimes.builtin.cell import Cell

_FOR_A_MODEL = "it writes to a cell's result"


@cache
def guide(has_apps: bool = True) -> str:
    parts = sorted(Path(__file__).parent.glob("guide/*.md"))
    return "".join(part.read_text("utf-8") for part in parts if has_apps or "apps" not in part.name).strip()


@operation("cua.getState", "read", not_in_commands="commands drive only the browser, whose tabs `tabs` lists")
async def get_state(cell: Cell) -> Listing:
    """The running apps and the open tabs."""
    errors = []

    async def listed(listing: Awaitable[Listing]) -> Listing:
        """Turn a failed listing into an empty one, so that tabs are listed with no desktop, and apps with no browser."""
        try:
            return await listing
        except CuError as error:
            errors.append(str(error))
            return Listing([])

    running = await listed(apps.running_apps(cell)) if cell.agent.has_apps else Listing([])
    open_tabs = await listed(tabs.list_tabs(cell))
    state = {"apps": running.value, "browsers": [{**tabs.BROWSER, "tabs": open_tabs.value}]}
    return Listing({**state, "errors": errors} if errors else state, running.note)


@operation("cua.rewriteDocumentation", "read", not_in_commands=_FOR_A_MODEL)
async def print_guide(cell: Cell) -> None:
    """Print the guide that came with the first result again."""
    cell.output.advise(guide(cell.agent.has_apps))


@operation("nodeRepl.emitImage", "read", not_in_commands=_FOR_A_MODEL)
async def emit_image(cell: Cell, image: str) -> None:
    """Add an image to the result."""
    cell.output.add_image(image)
