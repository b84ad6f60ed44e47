"""The hooks that a plugin can implement.

A plugin is a module named by an entry point in the group `cu.adapters`. It marks functions with
`@cu_core.hookimpl`, and each function names only the arguments that it wants. Hook wrappers are refused.

A plugin that implements `cu_harnesses` is a harness adapter, and takes part only in the relays of its own
harnesses. Any other plugin takes part in every relay, and in `cu browser` and the HTTP API.

Order. Hooks marked `tryfirst` run first and those marked `trylast` last. The rest run in this order: cu's own
plugins, other plugins by name, then the adapter.

Async. A hook may be async only where its description says so. Any other that is async is refused as it loads.
In a running relay a synchronous hook is called in a thread, so it may block without freezing anything else.

Errors. A hook that raises is named on stderr, with its file and line, and the other plugins still run.
"""

from collections.abc import Sequence

import pluggy

from cu_core.contract.approval import ApprovalRequest, Decision
from cu_core.contract.checks import Check
from cu_core.contract.edits import Edit, SetupContext
from cu_core.contract.events import Caller, EndReason, Event, Session, Turn
from cu_core.contract.harness import Harness, HookCall, Host, HostTool, ToolCall
from cu_core.contract.operation import Operation, Outcome
from cu_core.contract.vision import VisionProvider
from cu_core.drivers.runtime import Runtime
from cu_core.plugins.command_host import CommandHost

hookspec = pluggy.HookspecMarker("cu")
hookimpl = pluggy.HookimplMarker("cu")


@hookspec
def cu_harnesses() -> Sequence[Harness] | None:
    """Name the harnesses that this adapter serves.

    Called whenever plugins load, so it must be quick and must not look at the disk: that is what
    `Harness.detect` is for.
    """


@hookspec
def cu_runtimes() -> Sequence[Runtime] | None:
    """Offer runtimes that the `runtime` setting can choose by name. cu's own register this way too."""


@hookspec
def cu_plan_setup(context: SetupContext) -> Sequence[Edit] | None:
    """Say what must change for `context.harness` to use cu.

    Called by `cu setup` on the adapter that named the harness. Return the edits and write nothing: cu
    previews, applies and records them. Raise `CuError` to refuse, with the reason.
    """


@hookspec
def cu_doctor(context: SetupContext) -> Sequence[Check] | None:
    """Look for what could keep `context.harness` from using cu, such as a setting that turns it off.

    Called by `cu setup` once it has written the files, and by `cu doctor`. cu has already launched the registered
    command and compared the files with what `cu_plan_setup` gives, so do not repeat that.
    """


@hookspec
def cu_vision_providers() -> Sequence[VisionProvider] | None:
    """Offer models that find things in screenshots, which `cu browser vision-click --provider` chooses by name."""


@hookspec
def cu_command(name: str, args: str, host: CommandHost) -> str | None:
    """Carry out a slash command that the user typed in the harness, and give the reply. May be async.

    The first answer that is not None is used. Raise `CuError` to fail the command with a message, which is
    shown unless a later plugin answers.
    """


@hookspec
def cu_host_tools() -> Sequence[HostTool] | None:
    """Offer tools through which the harness reports its turns.

    Called once as the relay starts, so it must be quick. Each tool translates a call into events; cu decides what they mean.
    """


@hookspec
def cu_translate_hook(call: HookCall) -> Sequence[Event] | None:
    """Turn the payload of one of the harness's command hooks into events.

    Called in the relay when the harness runs a `SetupContext.hook_command`. The first answer that is not None is
    used. With no answer, the event's name and the payload are read as a report in the standard format. The harness
    waits for this hook, so it must be quick. A slash command cannot come this way.
    """


@hookspec
def cu_identify_turn(call: ToolCall) -> Caller | None:
    """Say whose call this is.

    Called before each `js`, `js_reset` and `browser_js`. The first answer that is not None is used. With no answer, all
    calls belong to one agent in one conversation, whose turns end when it is idle or when
    every chat that reported a start has reported an end. Calls and reports keep their order, so later
    ones wait for this hook. It has five seconds.
    """


@hookspec
def cu_session_started(session: Session) -> None:
    """A conversation has made its first call. Comes before its first turn. May be async."""


@hookspec
def cu_session_ended(session: Session) -> None:
    """The conversation is over, or the relay is closing. Comes after its last turn. May be async.

    Some harnesses kill the relay half a second after asking it to close, so be quick.
    """


@hookspec
def cu_turn_started(turn: Turn) -> None:
    """An agent has made the first call of a turn. The call waits for this hook. May be async.

    A turn in which the agent does not use cu's tools is not reported.
    """


@hookspec
def cu_turn_ended(turn: Turn, reason: EndReason) -> None:
    """A turn is over. Called once for each turn that started, never while its call runs. May be async.

    The reason is `stop` or `interrupt` on the harness's word, `idle`, `reset` when the kernel was reset or
    the runtime died, `shutdown`, or `orphaned` for a turn that a dead relay left open. The next relay to
    start reports those.
    """


@hookspec
def cu_request_approval(request: ApprovalRequest, host: Host) -> Decision | None:
    """Ask a person whether the agent may use an app or a site. May be async.

    Called only when no grant, denial or policy settles the matter. Return one of `request.choices`, `once`
    for this operation alone, `cancel` if the question was dismissed, or None to abstain. The first answer
    that is not None is used; if all abstain, cu asks by MCP elicitation, and then in a native dialog. An
    adapter's refusal within 250 ms counts as unseen, and the next way is tried. An async hook is cancelled when
    the call is: take the question down then.

    A target of the kind `handover` is `cua.askUser`, which needs a person to do something: `session` means that
    they have, and `deny` that they will not. A plugin that answers by rule should abstain.

    A hook that raises might have refused, so after it only a person can allow: through the adapter, an
    elicitation or the dialog. For `cu browser` and the HTTP API, `request.turn` is None and `host.request` raises.
    """


@hookspec
def cu_before_operation(operation: Operation) -> None:
    """An operation is about to run, and its target has yet to be approved. It waits for this hook. May be async.

    Raise `CuError` to refuse it, with a reason that the model is told. Any other exception refuses it too, since
    a broken guard must not let things through. The reads with which a cell shows what changed are operations too.
    A runtime that cannot name its operations, such as the Codex runtime, has one for each cell, named `js`.
    """


@hookspec
def cu_after_operation(operation: Operation, outcome: Outcome) -> None:
    """An operation is over. Called once for each `cu_before_operation`, also after a refusal. May be async."""


MAY_BE_ASYNC = frozenset(
    hook.__name__
    for hook in (
        cu_command, cu_session_started, cu_session_ended, cu_turn_started, cu_turn_ended, cu_request_approval,
        cu_before_operation, cu_after_operation,
    )
)  # fmt: skip
