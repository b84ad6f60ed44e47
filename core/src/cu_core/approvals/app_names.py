"""Between the ids that app grants are keyed by and the names that people know."""

import os

from msgspec import Struct

from cu_core.contract.approval import Target
from cu_core.system.installed_apps import find_app, installed_apps


class Row(Struct):
    id: str
    name: str
    installed: bool = True


def resolve_app(typed: str) -> Target:
    # Windows has no list of apps to check an id against.
    return Target("app", typed if os.name == "nt" else find_app(typed, installed_apps()).id)


def describe_apps(ids: list[str]) -> list[Row]:
    names = {app.id.casefold(): app.name for app in installed_apps()}
    return [
        Row(
            each,
            names.get(each.casefold(), each),
            each.casefold() in names or os.path.isfile(each) or os.name == "nt",
        )
        for each in ids
    ]
