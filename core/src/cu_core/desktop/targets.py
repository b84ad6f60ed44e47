"""Turns a target's name into its index. A path such as "File > Save As" opens the menus and tabs on its way."""

from collections.abc import Sequence

import anyio

from cu_core.desktop.app_window import AppWindow
from cu_core.desktop.engine import Click, Node
from cu_core.desktop.names import MAX_LISTED, Purpose, fitting, nearest
from cu_core.errors import BadInput
from cu_core.flows.trace import patience
from cu_core.operations.parameters import STEP, At, Index, Named

APPEARING_SECONDS = 3
"""For this long after an action, an element that is not there yet is waited for."""
Target = Index | str | Named
"""With a least length on `str`, msgspec 0.23 crashes on a union that also has a tuple."""
Place = Target | tuple[float, float]


async def place_of(window: AppWindow, at: Place) -> At:
    return at if isinstance(at, tuple) else await index_of(window, at, "click")


async def index_of(window: AppWindow, target: Target, purpose: Purpose) -> int:
    if isinstance(target, int):
        await window.note_aim(target, purpose)
        return target
    return window.indexes.of(await element(window, target, purpose))


async def element(window: AppWindow, target: str | Named, purpose: Purpose) -> Node:
    named = Named(name=target) if isinstance(target, str) else target
    if not (named.name or named.role):
        raise BadInput("a target needs a name or a role")
    if named.row is not None or named.column:
        raise BadInput('row and column are for tabs. In an app, write "Row > Name".')
    root = (await window.look())[1].root
    *steps, last = named.name.split(STEP)
    if not steps or fitting(root, named.name, named.role, purpose):
        return await _one(window, root, None, named, purpose)
    within = None
    for step in steps:
        within = await _one(window, root, within, Named(name=step), "open")
        if _is_shut(within):
            await window.click(window.indexes.of(within), Click())
            root = (await window.look())[1].root
    return await _one(window, root, within, Named(named.role, last), purpose)


def _is_shut(node: Node) -> bool:
    if node.role == "page tab":
        return not (node.children or {"selected", "focused"} & set(node.flags))
    return "collapsed" in node.flags or not node.children


async def _one(window: AppWindow, root: Node, within: Node | None, named: Named, purpose: Purpose) -> Node:
    """What is in sight comes first. Then closed menus and what is scrolled away, and then what is about to appear."""

    def scope_in(root: Node) -> Node:
        # A popup, or in Qt a tab's page, is not below the element that opens it.
        return next(
            (each for each in root.walk() if within and each.key == within.key and each.children), root
        )

    found = fitting(scope_in(root), named.name, named.role, purpose)
    if not found:
        root = (await window.look(whole=True))[1].root
        found = fitting(scope_in(root), named.name, named.role, purpose)
    is_last_look = False
    while not (found or is_last_look):
        is_last_look = anyio.current_time() > window.settler.acted_at + patience(APPEARING_SECONDS)
        await anyio.sleep(0.1)
        found = fitting(scope_in((await window.look())[1].root), named.name, named.role, purpose)
    if len(found) == 1:
        return found[0]
    what = f"{named.role or ('field' if purpose == 'fill' else 'element')} {named.name!r}"
    if found:
        raise BadInput(
            f'{len(found)} elements fit the {what}. Use an index, {{role, name}} or "Group > Name":'
            + _listed(window, found[:MAX_LISTED])
        )
    front, tree = await window.look()
    # The window may well be another than the caller thinks, so a small one is shown in full.
    similar = (
        nearest(scope_in(root), named.name) or [each for each in scope_in(tree.root).walk() if each.name][:30]
    )
    raise BadInput(f"{front.title!r} has no {what}. The nearest:{_listed(window, similar)}")


def _listed(window: AppWindow, nodes: Sequence[Node]) -> str:
    return "".join(f"\n{window.indexes.describe(node)[:150]}" for node in nodes)
