"""Offers the `codex` and `claude` programs as vision providers. Every relay imports this, so the work is elsewhere."""

from collections.abc import Sequence

from cu_core import VisionProvider, hookimpl


@hookimpl
def cu_vision_providers() -> Sequence[VisionProvider]:
    from cu_core.default_plugins.vision.programs import Claude, Codex

    return [Codex(), Claude()]
