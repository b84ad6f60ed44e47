"""Every command, by name: the tab operations, and the functions of this package."""

from cu_core.browser import operations
from cu_core.browser.commands import lifecycle, pages, tabs, vision_click
from cu_core.browser.commands.spelling import SpelledOperation
from cu_core.operations.declaration import declared_in

_ON_TABS = {each.name: each for each in declared_in(operations)}
_SPELLED = [
    SpelledOperation(each, each.command, _ON_TABS.get(each.name))
    for each in declared_in(lifecycle, tabs, pages, operations, vision_click)
    if each.command
]
COMMANDS = {each.name: each for each in _SPELLED}
