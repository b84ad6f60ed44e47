"""Whether a client will load cu: by its settings and, where it can list its servers, by its own word."""

import re
from typing import Any

from msgspec.structs import replace

from cu_adapter_mcp_clients.client import Client
from cu_core import Check, ConfigFile, SetupContext, ask_harness, not_listed


def checks(client: Client, context: SetupContext) -> list[Check]:
    file, listing = client.file(context.project), client.listing
    entry = _entry(client, file)
    if entry.get("enabled") is False or entry.get("disabled") is True:
        setting = "enabled" if entry.get("enabled") is False else "disabled"
        detail = f"cu is turned off by its entry's {setting} in {file.path}"
        return [
            Check(f"{client.title} entry", "fail", detail, f"Turn it on in {client.title}, or in that file.")
        ]
    listed = listing and ask_harness(context, client.programs[0], *listing.arguments)
    causes = client.diagnose(context, client.folder(), listed)
    found = [replace(check, name=f"{client.title} {check.name}") for check in causes]
    if (
        listing is None
        or listed is None
        or any(check.status == "fail" or check.keeps_cu_off for check in found)
    ):
        return found
    if re.search(listing.is_on, listed):
        return [*found, Check(f"{client.title} servers", "ok", "it lists cu")]
    return [*found, not_listed(client.title, " ".join([client.programs[0], *listing.arguments]))]


def _entry(client: Client, file: ConfigFile) -> dict[str, Any]:
    servers = file.read(*client.servers)
    if isinstance(servers, list):
        servers = {each.get("name"): each for each in servers if isinstance(each, dict)}
    entry = servers.get("cu") if isinstance(servers, dict) else None
    return entry if isinstance(entry, dict) else {}
