"""`cua.flows`: saving what a cell did, and running it again."""

from typing import Any

from cu_core.contract.approval import Target
from cu_core.errors import BadInput, CuError
from cu_core.flows.files import load_flow, path_of, readable_flows, refuse_if_taken, store_flow
from cu_core.flows.steps import digest_of
from cu_core.flows.values import Substitution
from cu_core.flows.writing import FlowWriter
from cu_core.operations.declaration import operation
from cu_core.operations.parameters import Filled, TimeoutMs
from cu_core.operations.results import Listing
from cu_core.runtimes.builtin.cell import Cell
from cu_core.runtimes.builtin.recording import MAX_STEPS
from cu_core.runtimes.builtin.replaying import Ending, FlowCell, replay

_BY_CU_FLOWS = "`cu flows` lists and runs flows, and only a cell's steps are remembered"
Value = str | int | float | bool | list[str | int | float]


@operation("cua.flows.start", "read", not_in_commands=_BY_CU_FLOWS)
async def start(cell: Cell) -> None:
    """Forget the steps so far, so that the next flow begins here."""
    cell.agent.recording.start(is_asked_for=True)


@operation("cua.flows.save", "act", not_in_commands=_BY_CU_FLOWS)
async def save(
    cell: Cell,
    name: str,
    *,
    params: dict[str, Value] | None = None,
    secrets: dict[str, Filled] | None = None,
    inside: dict[str, bool] | None = None,
    overwrite: bool = False,
    points: bool = False,
    skip: list[int] | None = None,
) -> None:
    """Save the steps since the last save as a [flow](flows.md), once the user agrees, and print it. `params` names the
    values that vary.
    """
    recording, is_replacing = cell.agent.recording, overwrite and path_of(name).exists()
    if not overwrite:
        refuse_if_taken(name)
    recording.note_visits()
    if recording.has_overflowed:
        raise BadInput(
            f"a flow has at most {MAX_STEPS} steps. Call cua.flows.start(), and do the task again."
        )
    if not recording.steps:
        raise BadInput("there is nothing to save: no step has been done since the last save or start()")
    if skip is None and not recording.is_started and (others := recording.steps_of_other_tasks()):
        used = dict.fromkeys(each.id for number in others for each in recording.steps[number - 1].uses)
        raise BadInput(
            f"some steps answered an earlier prompt, on {', '.join(used)}, and may be another task. "
            f"Leave them out with {{skip: {others}}}, or keep them with {{skip: []}}."
        )
    secrets = secrets or {}
    replayed = {key: value for key, value in recording.secrets.items() if value not in secrets.values()}
    values = Substitution(params or {}, {**replayed, **secrets}, inside)
    writer = FlowWriter(recording.steps, values, points=points, skip=skip or ())
    flow = writer.flow(name)
    uses = ", ".join(each.id for each in flow.uses) or "no site or app"
    # The answer is kept for its target, so each text is a target of its own.
    target = Target("flow", f"{name} {digest_of([flow.text, is_replacing])}")
    await cell.agent.require(target, f"{name}{' in place of the old one' * is_replacing}, which uses {uses}")
    store_flow(flow, overwrite=is_replacing)
    recording.start(is_asked_for=False)
    cell.output.show(flow.text.rstrip())
    usage = "".join(f" {key}=…" for key in flow.params)
    cell.output.advise(f"Saved. The user can run it with: cu flows run {name}{usage}")
    for secret in flow.secrets:
        cell.output.advise(
            f"Its {secret} was not saved. They set it in the variable {flow.variable_of(secret)}."
        )
    for note in writer.notes:
        cell.output.advise(note)


@operation("cua.flows.list", "read", not_in_commands=_BY_CU_FLOWS)
async def list_flows(cell: Cell) -> Listing:
    """The saved flows, each with the sites and apps that it uses and an example of each parameter."""
    return Listing([each.summary() for each in readable_flows()])


@operation("cua.flows.run", "act", not_in_commands=_BY_CU_FLOWS)
async def run(
    cell: Cell,
    name: str,
    params: dict[str, Any] | None = None,
    *,
    wait_ms: TimeoutMs = 10_000,
    timeout_ms: TimeoutMs = 300_000,
) -> object:
    """Run a flow, and return what it read. It waits `waitMs` for a missing target, and then stops and shows the page."""
    return await replay(cell, load_flow(name), params or {}, wait_ms / 1000, timeout_ms / 1000)


@operation("cua.flows.unchanged", "read", not_in_commands=_BY_CU_FLOWS)
async def unchanged(cell: Cell, value: object, digest: str) -> None:
    """In a flow: stop unless a read gives what it gave when the flow was saved."""
    if digest_of(value) != digest:
        raise CuError(
            "this read has changed since the flow was saved, and a later step's text was worked out from it"
        )


@operation("flow.end", "read", not_in_commands=_BY_CU_FLOWS)
async def end(cell: Cell, ending: Ending) -> None:
    """How a flow's kernel hands over its result, which may be longer than a cell can print."""
    if isinstance(cell, FlowCell):
        cell.ending = ending
