"""Check that everything works, by trying it. Each failure comes with its fix, and the exit code is then 1.

The output holds no secrets, so it can be pasted into a bug report.

examples:
  cu doctor
  cu doctor --runtime codex --tcc
"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator

import anyio
import msgspec
from msgspec.structs import replace

from cu_core.cli.terminal import progress
from cu_core.contract.checks import Check
from cu_core.doctor.harnesses import harness_checks
from cu_core.doctor.report import about, as_lines, shareable
from cu_core.doctor.runtime import runtime_checks
from cu_core.drivers.runtime import choose_runtime
from cu_core.errors import CuError, UsageError
from cu_core.plugins.loading import load_plugins
from cu_core.plugins.manager import Plugins
from cu_core.settings import Settings, config_path, load_settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--runtime", metavar="NAME", help="check this runtime in place of the one in use")
    parser.add_argument("--tcc", action="store_true", help="also check macOS's privacy permissions")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(arguments: Namespace) -> int:
    plugins = load_plugins()
    names = ["auto", *plugins.runtimes()]
    if arguments.runtime not in (None, *names):
        raise UsageError(f"there is no runtime {arguments.runtime!r}. Choose from {', '.join(names)}.")
    return anyio.run(_report, arguments, plugins)


async def _report(arguments: Namespace, plugins: Plugins) -> int:
    if not arguments.json:
        print(", ".join(f"{name} {value}" for name, value in about().items()), flush=True)
    found = []
    async for check in _checks(arguments, plugins):
        found.append(shareable(check))
        if not arguments.json:
            print(as_lines(found[-1]), flush=True)
    failures = sum(check.status == "fail" for check in found)
    if arguments.json:
        print(json.dumps({"ok": not failures, **about(), "checks": msgspec.to_builtins(found)}, indent=2))
    else:
        print(f"{failures} of {len(found)} checks failed." if failures else "No check failed.")
    return int(bool(failures))


async def _checks(arguments: Namespace, plugins: Plugins) -> AsyncIterator[Check]:
    try:
        settings = load_settings()
    except CuError as error:
        yield Check(
            "settings", "fail", str(error), f"Repair {config_path()}, or the CU_ variable that is named."
        )
        return
    yield Check("settings", "ok", _summary(settings))
    progress("Starting each harness's command")
    async for check in harness_checks(plugins):
        yield check
    settings = replace(settings, runtime=arguments.runtime or settings.runtime)
    progress("Trying the runtime, which can take a minute")
    async for check in runtime_checks(plugins.runtimes(), settings):
        yield check
    if arguments.tcc and settings.runtime in ("auto", *plugins.runtimes()):
        from cu_core.doctor.tcc import tcc_checks

        for check in tcc_checks(choose_runtime(plugins.runtimes(), settings).name):
            yield check


def _summary(settings: Settings) -> str:
    switches = (f"{name} {'on' if getattr(settings, name) else 'off'}" for name in ("chrome", "audio"))
    return ", ".join([f"policy {settings.policy}", *switches])
