"""List, show, remove and run flows: tasks that an agent has saved, which run again with no model.

A run asks about each app and site as a cell does. If it stops, it names the step, shows the page and exits with 1.

examples:
  cu flows
  cu flows show order-tea
  cu flows run order-tea name="Grace Hopper" packets=2
  cu flows run arrivals --json
"""

import json
import os
import sys
from argparse import ArgumentParser, Namespace

from cu_core.cli import terminal
from cu_core.contract.approval import as_name, as_text
from cu_core.errors import CuError, UsageError, warn
from cu_core.flows.files import existing_path, flow_names, load_flow, misnamed_files, naming_advice, text_of
from cu_core.settings import load_settings
from cu_core.system.launching import module_command
from cu_core.ui.untrusted import is_marker, mark_untrusted

PART = 30_000
"""A result is fetched in parts, since a cell prints only so much."""
_AS_ASCII = r"replace(/[^ -~]/g, each => '\\u' + each.charCodeAt(0).toString(16).padStart(4, '0'))"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    helps = {"show": "print a flow's script", "rm": "remove a flow", "run": "run a flow"}
    for action, words in helps.items():
        actions.add_parser(action, help=words).add_argument("name", metavar="NAME")
    running = actions.choices["run"]
    running.add_argument("values", nargs="*", metavar="KEY=VALUE", help="a value for each parameter")
    running.add_argument(
        "--json", action="store_true", dest="run_json", help="print {ok, result} or {ok, error, page}"
    )
    running.add_argument(
        "--wait-ms", type=int, metavar="N", help="the wait for a missing target (default 10000)"
    )
    running.add_argument("--timeout-ms", type=int, metavar="N", help="the flow's time limit (default 300000)")


def run(arguments: Namespace) -> int:
    match arguments.action:
        case "show":
            print(_shown(text_of(arguments.name).rstrip("\n")))
        case "rm":
            existing_path(arguments.name).unlink()
            print(f"Removed the flow {arguments.name}.")
        case "run":
            return _run(arguments)
        case _:
            _list(as_json=arguments.json)
    return 0


def _list(*, as_json: bool) -> None:
    flows = []
    for name in flow_names():
        try:
            flows.append(load_flow(name))
        except CuError as error:
            warn(str(error))
    for path in misnamed_files():
        warn(f"{as_name(str(path))} is left out. Rename it. {naming_advice(path.stem)}")
    if as_json:
        print(json.dumps([each.summary() for each in flows]))
    elif not flows:
        print("No flows. When an agent has done a task, ask it to save that as a flow.")
    for flow in () if as_json else flows:
        print(
            flow.name,
            *(f"{key}={as_name(json.dumps(each, ensure_ascii=False))}" for key, each in flow.params.items()),
        )
        print(f"  uses {as_name(', '.join(each.id for each in flow.uses)) or 'no site or app'}")
        for secret in flow.secrets:
            print(f"  needs {flow.variable_of(secret)}")


def _run(arguments: Namespace) -> int:
    import anyio

    load_settings()
    if bare := [each for each in arguments.values if "=" not in each]:
        raise UsageError(f"write each value as KEY=VALUE, and not as {as_name(bare[0])!r}")
    values = dict(each.split("=", 1) for each in arguments.values)
    if len(values) < len(arguments.values):
        raise UsageError("a parameter is given twice")
    options = {"waitMs": arguments.wait_ms, "timeoutMs": arguments.timeout_ms}
    try:
        flow = load_flow(arguments.name)
        for secret in values.keys() & flow.secrets:
            raise CuError(
                f"{secret} is a secret, and other programs and your shell's history can see an argument. "
                f"Set it in the environment variable {flow.variable_of(secret)}."
            )
        result, error, page = anyio.run(_replay, json.dumps([arguments.name, values, options]))
    except CuError as failure:
        result, error, page = None, str(failure), ""
    if arguments.json or arguments.run_json:
        print(
            json.dumps(
                {"ok": False, "error": error, "page": page} if error else {"ok": True, "result": result}
            )
        )
        return int(bool(error))
    if result is not None:
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, indent=2)
        page = "\n".join(filter(None, [page, text]))
    if page:  # An agent with a shell may be the reader.
        print(as_text(page) if sys.stdout.isatty() else mark_untrusted(page))
    if error:
        print(as_text(error), file=sys.stderr)
    return int(bool(error))


async def _replay(call: str) -> tuple[object, str | None, str]:
    """What the flow returned, why it stopped, and what it showed."""
    from cu_core.wire.mcp import GUIDE_HEADING
    from cu_core.wire.sdk_client import error_of, open_relay, texts_of

    choose = terminal.choose if terminal.is_interactive() else None
    environment = {**os.environ, "CU_RUNTIME": "builtin"}
    async with open_relay(module_command("cu_core", "serve"), environment, choose) as relay:
        code = f"var out = JSON.stringify(await cua.flows.run(...{call}) ?? null).{_AS_ASCII}"
        ran = await relay.call_tool("js", {"code": code})
        error = error_of(ran) if ran.is_error else None
        texts = (text for text in texts_of(ran) if text != error and not text.startswith(GUIDE_HEADING))
        page = "\n".join(line for text in texts for line in text.splitlines() if not is_marker(line))
        parts: list[str] = []
        while not error and parts[-1:] != [""]:
            part = f"nodeRepl.write(`[${{out.substr({len(parts) * PART}, {PART})}}]`)"
            printed = texts_of(await relay.call_tool("js", {"code": part}))
            parts.append(next(text for text in printed if not is_marker(text))[1:-1])
    return None if error else json.loads("".join(parts)), error, page


def _shown(text: str) -> str:
    return as_text(text) if sys.stdout.isatty() else text
