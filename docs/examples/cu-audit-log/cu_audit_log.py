"""Writes a line of JSON for each operation, and keeps agents from acting on the sites that you name."""

import json
import os
import time

from cu_core import CuError, Operation, Outcome, hookimpl, private_dir

READ_ONLY_SITES = os.environ.get("AUDIT_READ_ONLY", "").split()


@hookimpl
def cu_before_operation(operation: Operation) -> None:
    site = operation.target and operation.target.id
    is_opening = operation.name in ("cua.createBrowserTab", "tab.goto")
    if site in READ_ONLY_SITES and operation.effect == "act" and not is_opening:
        raise CuError(f"{site} is read-only")


@hookimpl
def cu_after_operation(operation: Operation, outcome: Outcome) -> None:
    entry = {
        "time": time.time(),
        "operation": operation.name,
        "target": operation.target and operation.target.id,
        "turn": operation.turn and operation.turn.id,
        "outcome": outcome,
    }
    with open(private_dir() / "audit.jsonl", "a", encoding="utf-8") as log:
        log.write(json.dumps(entry) + "\n")
