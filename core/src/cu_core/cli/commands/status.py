"""Show the version, the runtime in use and why, each setting with its source, live sessions and any debugging port.

examples:
  cu status
  cu status --json
"""

import json
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from cu_core import __version__
from cu_core.contract.approval import as_text
from cu_core.drivers.runtime import Choice, explain_choice
from cu_core.errors import CuError, warn
from cu_core.plugins.loading import load_plugins
from cu_core.relay.status import AgentStatus, RelayStatus, ask_relays
from cu_core.settings import config_path, load_settings, setting_sources
from cu_core.system import paths
from cu_core.system.launching import spoken_command


class Report(msgspec.Struct):
    """Everything that `cu status` prints."""

    version: str
    config: str
    relays: list[RelayStatus]
    silent_relays: list[int]
    runtime: Choice | None = None
    settings: dict[str, dict[str, object]] = {}
    debugging_ports: list[int] = []
    error: str | None = None


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print it as JSON")


def run(arguments: Namespace) -> None:
    answers = ask_relays("status", {}, RelayStatus)
    report = Report(__version__, str(config_path()), answers.given, answers.silent)
    _keep_held_tabs(report.relays)
    report.debugging_ports = _debugging_ports()
    try:
        settings = load_settings()
        report.settings = {
            key: {"value": getattr(settings, key), "source": source}
            for key, source in setting_sources().items()
        }
        report.runtime = explain_choice(load_plugins().runtimes(), settings)
    except CuError as error:  # Sessions are still shown: that may be what the user came for.
        report.error = str(error)
    if arguments.json:
        print(msgspec.json.format(msgspec.json.encode(report).decode()))
    else:
        print(*map(as_text, _lines(report)), sep="\n")
    if report.error:
        raise CuError(report.error)


def _debugging_ports() -> list[int]:
    """The ports of the browsers that cu launched and that still run, even if their service has died."""
    # A glance at the record saves the common case the imports that judging a process needs.
    with suppress(OSError):
        if re.search(rb'"port":\s*[0-9]', (paths.state_dir() / "browser-launches.json").read_bytes()):
            from cu_core.browser.chromium.ownership import candidates

            try:
                running = [
                    each for each in candidates() if each.reason == "current-runtime" or each.closeable
                ]
                return [each.port for each in running if each.port]
            except CuError as error:
                warn(f"a debugging port may be open: {error}")
    return []


def _keep_held_tabs(relays: list[RelayStatus]) -> None:
    """Drop the tabs that are no longer held. A relay knows which a turn has used, but not which have closed since."""
    agents = [agent for relay in relays for session in relay.sessions for agent in session.agents]
    if any(used.target.kind == "tab" for agent in agents for used in agent.using):
        import anyio

        from cu_core.browser.clients.connection import service_report

        if service := anyio.run(service_report):  # Otherwise the tabs are on another machine.
            for agent in agents:
                agent.using = [
                    used
                    for used in agent.using
                    if used.target.kind != "tab" or used.target.id in service["leases"]
                ]


def _lines(report: Report) -> Iterator[str]:
    yield f"cu {report.version}"
    if report.runtime:
        yield f"Runtime: {report.runtime.runtime} ({report.runtime.reason})"
        for name, found in report.runtime.considered.items():
            yield from [f"  {name}: version {found.version}"] if found.version else []
            yield from (f"  {name}: passed over {each}" for each in found.passed_over)
    for port in report.debugging_ports:
        yield f"Debugging port: {port} is open, so any user of this machine can drive cu's browser, with no approval."
        yield f"  To close it: {spoken_command('browser', 'stop')}"
    yield f"Settings ({report.config}):"
    for key, setting in report.settings.items():
        value = "unset" if setting["value"] is None else json.dumps(setting["value"], ensure_ascii=False)
        yield f"  {f'{key} = {value}':<36} {setting['source']}"
    yield "Sessions:" if report.relays or report.silent_relays else "Sessions: none"
    for relay in report.relays:
        outdated = "" if relay.version == report.version else f", still on cu {relay.version}"
        yield f"  {relay.harness or 'MCP client'} (relay {relay.pid}{outdated})"
        for session in relay.sessions:
            for agent in session.agents:
                yield from _agent_lines(session.id, agent)
            yield from (f"      waiting for you: {question}" for question in session.waiting)
            if session.stopped:
                yield f"      stopped by you. To let it go on: {spoken_command('resume')}"
    yield from (f"  relay {pid} does not answer" for pid in report.silent_relays)


def _agent_lines(session: str, agent: AgentStatus) -> Iterator[str]:
    state = (
        "between turns"
        if agent.turn is None
        else f"turn {agent.turn}, {'running a call' if agent.running else 'thinking'}"
    )
    yield f"    session {session}{f', subagent {agent.agent}' if agent.agent else ''}: {state}"
    for used in agent.using:
        yield f"      {used.target.kind} {used.target.id}" + (
            "" if used.name == used.target.id else f" ({used.name})"
        )
