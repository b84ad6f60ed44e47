"""Register cu with your agent harnesses: choose, preview the edits, check the connection, and apply them.

Answers are remembered, so a second run changes nothing.

examples:
  cu setup
  cu setup --agent claude-code --agent codex --yes
  cu setup --agent codex --scope project --approval auto --dry-run
  cu setup --print
"""

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

import anyio

from cu_core.approvals.presence import require_presence
from cu_core.cli import terminal
from cu_core.drivers.browser_tool import needs_with_tabs
from cu_core.drivers.runtime import choose_runtime, hold_trials
from cu_core.errors import CuError, UsageError, warn
from cu_core.plugins.loading import load_plugins
from cu_core.plugins.manager import Plugins
from cu_core.settings import config_path, load_settings, save_settings
from cu_core.setup import changes, chooser, commit
from cu_core.setup.answers import Answers
from cu_core.setup.context import exported_variables, relay_command
from cu_core.setup.plans import Plan, make_plan
from cu_core.system.launching import other_cu_on_path, spoken_command


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", action="append", metavar="NAME", help="a harness to set up; repeatable")
    add(
        "--yes",
        action="store_true",
        help="ask nothing, and turn on no opt-in; without --agent, all that are found",
    )
    add("--dry-run", action="store_true", help="show the edits and write nothing")
    add("--scope", choices=["user", "project"], default="user", help="project: only for the current folder")
    add("--runtime", metavar="NAME", help="auto, builtin, codex, command, or a plugin's")
    add("--chrome", action=BooleanOptionalAction, help="use your own Chrome, with its sign-ins")
    add("--audio", action=BooleanOptionalAction, help="let agents ask to record the computer's sound")
    add(
        "--approval",
        choices=["ask", "auto"],
        help="auto: the harness runs our tools without its own prompt",
    )
    add("--cross-turn", choices=["on", "off"], help="let subagents work past their parent's turn")
    add(
        "--instructions",
        action=BooleanOptionalAction,
        help="add a short passage to the harness's instruction file",
    )
    add(
        "--unattended",
        action="store_true",
        help="on a disposable machine: skip the checks that a person is there",
    )
    add("--print", action="store_true", help="print a snippet for any MCP client, and write nothing")


def run(arguments: Namespace) -> int:
    load_settings()
    plugins = load_plugins()
    answers = _from_flags(arguments)
    answers.check(plugins)
    if arguments.print:
        _print_snippets(plugins, answers, _variables(answers, arguments, asking=False))
        return 0
    asking = terminal.is_interactive() and not arguments.yes
    if not (asking or arguments.yes or arguments.dry_run):
        known = ", ".join(plugins.harnesses()) or "none is installed"
        raise UsageError(f"there is no terminal to ask on. Pass --agent NAME ({known}) and --yes.")
    if other := other_cu_on_path():
        print(f"The cu on your PATH ({other}) is another program. Run this one as: {spoken_command()}")
    # A dry run that names its harnesses shows what the given flags would do, so it asks nothing.
    asking = asking and not (arguments.dry_run and answers.harnesses)
    if not answers.harnesses:
        answers.choose_harnesses(plugins, asking=asking)
    if asking:
        answers.ask_the_rest(plugins)

    variables = _variables(answers, arguments, asking=asking)
    plans, is_pending = _preview(plugins, answers, variables)
    settings = answers.changed_settings()
    if settings and plans:
        print(f"Settings:\n  change {config_path()}")
        print(*(f"    + {key} = {json.dumps(value)}" for key, value in settings.items()), sep="\n")
    if arguments.dry_run or not plans:
        return int(len(plans) < len(answers.harnesses))
    if asking and (is_pending or settings) and not chooser.confirm("Apply these edits?", default=True):
        raise CuError("nothing was changed")
    _require_presence(settings, variables, unattended=arguments.unattended)
    if settings:
        save_settings(settings)
    done = [plan for plan in plans if _apply(plan)]
    if done:
        _say_what_remains(plugins)
    return int(len(done) < len(answers.harnesses))


def _from_flags(arguments: Namespace) -> Answers:
    settings = {
        "runtime": arguments.runtime,
        "chrome": arguments.chrome,
        "audio": arguments.audio,
        "cross_turn": arguments.cross_turn and arguments.cross_turn == "on",
    }
    return Answers(
        harnesses=list(dict.fromkeys(arguments.agent or ())),
        project=Path.cwd() if arguments.scope == "project" else None,
        pre_allow=arguments.approval and arguments.approval == "auto",
        instructions=arguments.instructions,
        settings={key: value for key, value in settings.items() if value is not None},
    )


def _variables(answers: Answers, arguments: Namespace, *, asking: bool) -> dict[str, str]:
    """The variables to save for the relay. One that turns a safeguard off needs a confirmation, or `--unattended`."""
    variables = exported_variables(overruled=answers.settings)
    for name, consequence in _lifted_safeguards(variables).items():
        setting = f"{name}={variables[name]}"
        if not (
            arguments.unattended
            or (asking and chooser.confirm(f"Save {setting}?", f"It {consequence}.", default=False))
        ):
            del variables[name]
            message = f"{setting} was left out, since it {consequence}. --unattended saves it."
            (warn if arguments.print else print)(message)
    return variables


def _lifted_safeguards(variables: dict[str, str]) -> dict[str, str]:
    settings = load_settings()
    lifted = {
        "CU_POLICY": settings.policy == "auto" and "approves every app and site",
        "CU_CROSS_TURN": settings.cross_turn and "lets subagents use the computer after a turn has ended",
    }
    return {name: consequence for name, consequence in lifted.items() if consequence and name in variables}


def _require_presence(settings: dict[str, object], variables: dict[str, str], *, unattended: bool) -> None:
    actions = [f"save {name}={variables[name]}" for name in _lifted_safeguards(variables)]
    if settings.get("cross_turn"):
        actions.append("let subagents use the computer after a turn has ended")
    if actions:
        require_presence(" and ".join(actions), unattended=unattended)


def _print_snippets(plugins: Plugins, answers: Answers, variables: dict[str, str]) -> None:
    for name in answers.harnesses:
        print(changes.by_hand(make_plan(plugins, answers.context(name, variables)).installation.edits))
    if not answers.harnesses:
        program, *words = relay_command(None)
        print(
            json.dumps(
                {"mcpServers": {"cu": {"command": program, "args": words, "env": variables}}}, indent=2
            )
        )


def _preview(plugins: Plugins, answers: Answers, variables: dict[str, str]) -> tuple[list[Plan], bool]:
    """The plans that can be applied, and whether any would change a file."""
    plans, is_pending = [], False
    for name in answers.harnesses:
        plan = None
        try:
            plan = make_plan(plugins, answers.context(name, variables))
            lines = plan.preview()
        except CuError as error:
            warn(plan.explain(error) if plan else f"{plugins.harnesses()[name].title}: {error}")
            continue
        notes = [f"Note: {note.text}" for note in plan.notes if not note.at_uninstall]
        if saved := plan.installation.context.environment:
            notes.insert(
                0, f"Its server starts with {' '.join(f'{key}={value}' for key, value in saved.items())}"
            )
        print(f"{plan.title}:", *(lines or ["already set up"]), *notes, sep="\n  ", flush=True)
        plans.append(plan)
        is_pending |= bool(lines)
    return plans, is_pending


def _apply(plan: Plan) -> bool:
    from cu_core.setup.check import check_connection

    try:
        # First, so that a server which does not start is never registered.
        anyio.run(check_connection, plan.installation.context)
        copies = commit.install(plan.installation)
    except CuError as error:
        warn(plan.explain(error))
        return False
    print(f"{plan.title}: connected. Restart it to get the js and js_reset tools.", flush=True)
    for copy in copies:
        print(f"  Your edited file was kept as {copy}")
    return True


def _say_what_remains(plugins: Plugins) -> None:
    settings = load_settings()
    try:
        runtimes = plugins.runtimes()
        anyio.run(hold_trials, runtimes, settings)
        checks = needs_with_tabs(runtimes, choose_runtime(runtimes, settings), settings)
        needs = [
            f"{check.name}: {check.detail}" + (f"\n    {check.fix}" if check.fix else "")
            for check in checks
            if check.status != "ok"
        ]
    except CuError as error:
        needs = [str(error)]
    if needs:
        print("Still needed:", *needs, sep="\n  ")
    print(f"To check the browser and the desktop: {spoken_command('doctor')}")
