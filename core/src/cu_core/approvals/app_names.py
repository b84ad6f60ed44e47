"""Converts between the ids that app grants are keyed by and the names that people know."""

import os

from msgspec import Struct

from cu_core.contract.approval import Target
from cu_core.system.installed_apps import find_app, installed_apps


class Row(Struct):
    """An app or a site as a list shows it."""

    id: str
    name: str
    installed: bool = True


def resolve_app(typed: str) -> Target:
    """The target for the app that the user named by name, id or path. Raises `CuError` unless exactly one app fits."""
    # The Codex runtime names a Store app by its package, as `Name_publisher!App`, and cu has no list of those.
    is_package = os.name == "nt" and "!" in typed
    return Target("app", typed if is_package else find_app(typed, installed_apps()).id)


def describe_apps(ids: list[str]) -> list[Row]:
    """For each app id, its display name and whether it is still installed."""
    names = {app.id.casefold(): app.name for app in installed_apps()}
    return [
        Row(
            each,
            names.get(each.casefold(), each),
            each.casefold() in names or os.path.isfile(each) or os.name == "nt",
        )
        for each in ids
    ]
