"""The MCP elicitations with which runtimes ask the relay. They are told apart by `_meta`, never by their words."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cu_core.approvals.handover import handover_request
from cu_core.approvals.kinds import KINDS, build_request
from cu_core.contract.approval import ApprovalRequest, Target, as_name, upload_target
from cu_core.contract.events import Turn


class _Named(Struct):
    """How cu's own runtime says what it asks for."""

    kind: str
    id: str
    name: str = ""
    tab: str | None = None


class _Handover(Struct):
    place: str
    words: str
    command: str


class _Shown(Struct):
    value: object = ""


class _Meta(Struct):
    named: _Named | None = msgspec.field(default=None, name="cu/target")
    handover: _Handover | None = msgspec.field(default=None, name="cu/handover")
    connector_id: str = ""
    tool_name: str = ""
    tool_params: dict[str, Any] = {}
    tool_params_display: list[_Shown] = []
    origin: str = ""
    sensitive_data: str = ""
    persist: list[str] | str = []
    risk_level: str = msgspec.field(default="", name="riskLevel")
    subtitle: str | None = None
    warning: str | None = msgspec.field(default=None, name="warningSubtitle")


class _Schema(Struct):
    properties: dict[str, Any] = {}


class Elicitation(Struct):
    """A runtime's `elicitation/create` request, from which cu works out what it wants approved."""

    message: str = ""
    mode: str = "form"
    schema: _Schema = msgspec.field(default_factory=_Schema, name="requestedSchema")
    meta: _Meta = msgspec.field(default_factory=_Meta, name="_meta")

    @property
    def is_approval(self) -> bool:
        """Whether a plain yes answers it. A form with fields, or a link, asks for more than that."""
        return self.mode == "form" and not self.schema.properties

    @property
    def name(self) -> str:
        if self.meta.named:
            return self.meta.named.name
        is_app = self.meta.connector_id == "computer-use" and self.meta.tool_params_display
        return str(self.meta.tool_params_display[0].value) if is_app else ""

    @property
    def tab(self) -> str | None:
        return self.meta.named.tab if self.meta.named else None

    @property
    def target(self) -> Target:
        meta = self.meta
        origin = meta.origin or str(meta.tool_params.get("origin", ""))
        if meta.named and meta.named.kind in KINDS:
            return Target(meta.named.kind, meta.named.id)
        match meta.connector_id, meta.tool_name:
            case "computer-use", "start_audio_recording":
                return Target("audio", "computer-audio")
            case "computer-use", _ if isinstance(app := meta.tool_params.get("app"), str) and app:
                return Target("app", app)
            case "browser-use", _ if meta.sensitive_data == "browsing_history":
                return Target("history", "browsing-history")
            case "browser-use", "access_browser_origin" if origin:
                return Target("site", origin)
            case "browser-use", "access_browser_origin_with_raw_cdp" if origin:
                return Target("evaluate", origin)
            case "browser-use", "download_browser_files" if origin:
                return Target("download", origin)
            case "browser-use", "upload_browser_files" if origin:
                return upload_target(origin, "files")
        return Target("other", self.message)

    def request(self, turn: Turn | None) -> ApprovalRequest:
        meta, target = self.meta, self.target
        if asked := meta.handover:
            return handover_request(asked.place, asked.words, asked.command, turn)
        request = build_request(
            target,
            self.name,
            offers_always="always" in ([meta.persist] if isinstance(meta.persist, str) else meta.persist),
            high_risk=meta.risk_level == "high",
            turn=turn,
        )
        if own_words := meta.warning or (meta.risk_level == "high" and meta.subtitle):
            return replace(
                request, warning=f"{request.warning or ''} The runtime says: {as_name(own_words)}".lstrip()
            )
        return request


def handover_elicitation(place: str, words: str, command: str) -> dict[str, Any]:
    """The params with which cu's own runtime asks a person to step in."""
    return {
        "mode": "form",
        "message": handover_request(place, words, command).message,
        "requestedSchema": {"type": "object", "properties": {}},
        "_meta": {"cu/handover": _Handover(place, words, command)},
    }


def runtime_request(target: Target, name: str, tab: str | None = None) -> dict[str, Any]:
    """The params with which cu's own runtime asks."""
    named = {"kind": target.kind, "id": target.id, "name": name, "tab": tab}
    return {
        "mode": "form",
        "message": build_request(target, name).question,
        "requestedSchema": {"type": "object", "properties": {}},
        "_meta": {"cu/target": named, "persist": ["session", "always"]},
    }
