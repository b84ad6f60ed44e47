"""Register cu with your agent harnesses: choose, read a summary, and confirm. It then checks the connection.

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
from cu_core.cli.commands.uninstall import remove, title_of
from cu_core.doctor.harnesses import adapter_checks
from cu_core.drivers.browser_tool import needs_with_tabs
from cu_core.drivers.runtime import choose_runtime, hold_trials
from cu_core.errors import CuError, UsageError, warn
from cu_core.plugins.loading import load_plugins
from cu_core.plugins.manager import Plugins
from cu_core.settings import load_settings, save_settings
from cu_core.setup import changes, chooser, commit, summary
from cu_core.setup.answers import Answers
from cu_core.setup.chooser import say
from cu_core.setup.context import exported_variables, relay_command, variable_of
from cu_core.setup.plans import Plan, make_plan
from cu_core.setup.record import record_store
from cu_core.system.launching import other_cu_on_path, spoken_command

_PROMPTS = {
    True: "cu's tools are pre-allowed in {}, as recommended: cu itself asks you about each app and site.",
    False: "{} will ask before every call. To be asked only about apps and sites, pre-allow cu's tools in the options.",
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", action="append", metavar="NAME", help="a harness to set up; repeatable")
    add(
        "--yes",
        action="store_true",
        help="ask nothing, and turn on no opt-in; without --agent, all that are found",
    )
    add("--dry-run", action="store_true", help="show the full edits and write nothing")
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
        say(f"The cu on your PATH ({other}) is another program. Run this one as: {spoken_command()}")
    # A dry run that names its harnesses shows what the given flags would do, so it asks nothing.
    asking = asking and not (arguments.dry_run and answers.harnesses)
    if not answers.harnesses:
        answers.choose_harnesses(plugins, asking=asking)
    # Under the auto policy cu asks nothing, so the harness's prompt is the only one.
    answers.recommends_pre_allow = asking and load_settings().policy != "auto"
    variables = _variables(answers, arguments, asking=asking)
    plans, is_pending = _preview(plugins, answers, variables, in_full=arguments.dry_run)
    if arguments.dry_run or not (plans or answers.removals):
        return int(len(plans) < len(answers.harnesses))
    while asking and (step := _next_step(plugins, answers, is_pending=is_pending)) != "apply":
        if step == "cancel":
            raise CuError("nothing was changed")
        if step == "options":
            answers.ask_options(plugins)
            superseded = [variable_of(key) for key in answers.settings]
            variables = {name: value for name, value in variables.items() if name not in superseded}
        plans, is_pending = _preview(plugins, answers, variables, in_full=step == "edits")

    settings = answers.changed_settings()
    _require_presence(settings, variables, unattended=arguments.unattended)
    if settings:
        save_settings(settings)
    removed = [remove(plugins, each) for each in answers.removals]
    done: list[Plan] = []
    for plan in plans:
        if _apply(plugins, plan, after=done):
            done.append(plan)
    if done:
        _say_what_remains(plugins)
    return int(len(done) < len(answers.harnesses) or not all(removed))


def _next_step(plugins: Plugins, answers: Answers, *, is_pending: bool) -> str:
    for is_on in (True, False):
        titles = [
            plugins.harnesses()[name].title
            for name in answers.harnesses
            if answers.context(name, {}).pre_allow == is_on and answers.can_pre_allow(plugins, name)
        ]
        if titles:
            say(_PROMPTS[is_on].format(", ".join(titles)))
    steps = {"apply": "Apply" if is_pending else "Nothing to change: check the connection"}
    steps |= {"edits": "Show the full edits"} if is_pending else {}
    return chooser.choose("Go ahead?", {**steps, "options": "Change options", "cancel": "Cancel"})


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


def _preview(
    plugins: Plugins, answers: Answers, variables: dict[str, str], *, in_full: bool
) -> tuple[list[Plan], bool]:
    """The plans that can be applied, and whether anything would change."""
    plans, is_pending = [], False
    for name in answers.harnesses:
        plan = None
        try:
            plan = make_plan(plugins, answers.context(name, variables))
            found = plan.changes()
        except CuError as error:
            warn(plan.explain(error) if plan else f"{plugins.harnesses()[name].title}: {error}")
            continue
        summary.show_plan(plan, found, in_full=in_full)
        plans.append(plan)
        is_pending |= any(change.before != change.after for change in found)
    for each in answers.removals:
        found = changes.work_out(record_store().read(), each, None)
        summary.show_removal(title_of(plugins, each), found, in_full=in_full)
    settings = answers.changed_settings() if plans or answers.removals else {}
    summary.show_settings(settings)
    return plans, is_pending or bool(settings or answers.removals)


def _apply(plugins: Plugins, plan: Plan, *, after: list[Plan]) -> bool:
    from cu_core.setup.check import check_connection

    context = plan.installation.context
    is_here = plugins.harnesses()[context.harness].detect()  # Before our own files can pass for its.
    try:
        if any(set(each.installation.files) & set(plan.installation.files) for each in after):
            plan = make_plan(plugins, context)  # It may rest on what that file held before.
        # First, so that a server which does not start is never registered.
        anyio.run(check_connection, context)
        copies = commit.install(plan.installation)
    except CuError as error:
        warn(plan.explain(error))
        return False
    noted = [note.text for note in plan.notes]
    faults = [
        each for each in adapter_checks(plugins, context) if each.status != "ok" and each.detail not in noted
    ]
    has_failed = any(check.status == "fail" for check in faults)
    if has_failed or any(check.keeps_cu_off for check in faults):
        say(f"{plan.title}: its files are written, but it will not load cu yet.")
    elif not is_here:
        say(f"{plan.title}: cu's server connected, but {plan.title} itself was not found on this machine.")
    else:
        say(f"{plan.title}: connected. Restart it to get the js and js_reset tools.")
    for check in faults:
        say(summary.from_home(f"{check.detail.rstrip('.')}. {check.fix or ''}".strip()), 2)
    for copy in copies:
        say(f"Your edited file was kept as {copy}", 2)
    return not has_failed


def _say_what_remains(plugins: Plugins) -> None:
    settings = load_settings()
    try:
        runtimes = plugins.runtimes()
        anyio.run(hold_trials, runtimes, settings)
        checks = needs_with_tabs(runtimes, choose_runtime(runtimes, settings), settings)
        needs = [
            f"{check.name}: {check.detail}. {check.fix or ''}" for check in checks if check.status != "ok"
        ]
    except CuError as error:
        needs = [str(error)]
    if needs:
        say("Still needed:")
    for need in needs:
        say(need.strip(), 2)
    say(f"To check the browser and the desktop: {spoken_command('doctor')}")
