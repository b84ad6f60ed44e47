"""Settles each request from the grants, or by asking a person once."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager

import anyio
import anyio.lowlevel
import anyio.to_thread

from cu_core.activity import log_activity
from cu_core.approvals import handover
from cu_core.approvals.grants import Ruling, rule
from cu_core.approvals.stores import ConversationStore, lasting_store
from cu_core.contract.approval import HANDOVER, ApprovalRequest, Decision, Target, as_name, subject_of
from cu_core.errors import Refused
from cu_core.settings import Settings
from cu_core.system.launching import spoken_command
from cu_core.system.shared_files import WatchedFile

Ask = Callable[[ApprovalRequest], Awaitable[Decision | None]]
"""Asks a person. It returns None when nobody could be asked."""

_POLL_SECONDS = 0.05
_NOBODY = "Nobody could be asked."
_DISMISSED = "The question was dismissed or went unanswered. Ask the user before trying again."


class NotApproved(Refused):
    """The target may not be used. The message tells the model why."""

    def __init__(self, target: Target, why: str) -> None:
        what = "" if target.kind in ("site", "app") else f"{target.kind} "
        # An upload's id holds the real path, which would tell where a link leads.
        which = f"to {subject_of(target).id}" if target.kind == "upload" else target.id
        super().__init__(f"not approved: {what}{as_name(which)}. {why}")


class Broker:
    """The approvals of one conversation."""

    def __init__(self, settings: WatchedFile[Settings], answers: ConversationStore, ask: Ask) -> None:
        self.answers = answers
        self.waiting: list[ApprovalRequest] = []
        """The questions that are in front of a person now."""
        self._settings = settings
        self._denials: list[Target] = []
        self._ask = ask
        self._lasting = lasting_store()
        self._asking: defaultdict[Target, anyio.Lock] = defaultdict(anyio.Lock)
        self._last_answer: dict[Target, tuple[object, Decision | None]] = {}

    def ruling(self, target: Target) -> Ruling:
        return rule(target, self._settings.read().policy, self._lasting.read(), self.answers.read())

    def take_denials(self) -> list[Target]:
        """What the person has denied since this was last called, and has not yet taken back."""
        denials, self._denials = self._denials, []
        return [target for target in denials if self.ruling(target) == "denied"]

    def allows_unasked(self, target: Target) -> bool:
        if self.ruling(target) != "allow":
            return False
        if target.kind != "app":
            return True
        from cu_core.approvals.protected import is_protected

        return not is_protected(target.id)

    async def require(self, request: ApprovalRequest) -> Decision | None:
        """Raise `CuError`, in words for the model, unless the operation may go ahead.

        Returns the person's decision if this call asked them.
        """
        target = request.target
        if target.kind == HANDOVER:
            return await self._hand_over(request)
        if target.kind == "app":
            from cu_core.approvals.protected import refuse_if_protected

            refuse_if_protected(target.id)
        if self.ruling(target) == "allow":
            return None
        answer_before = self._last_answer.get(target)
        async with self._asking[target], self._among_relays(target):
            ruling, answer = self.ruling(target), self._last_answer.get(target)
            if ruling == "allow":
                return None
            if ruling != "ask":
                self._log(request, "denied earlier" if ruling == "denied" else "refused by policy")
            if ruling == "denied":
                raise _denied(target)
            if ruling == "unasked":
                raise NotApproved(
                    target, f"Only what is already granted may be used. {_how_to_grant(target)}"
                )
            # If the question that this call waited behind went unanswered, do not ask it again. After `once`, do.
            shared = answer is not answer_before and answer is not None and answer[1] in (None, "cancel")
            decision = answer[1] if answer and shared else await self._ask_and_record(request)
        if decision is None:
            raise NotApproved(target, f"{_NOBODY} {_how_to_grant(target)}")
        if decision == "cancel":
            raise NotApproved(target, _DISMISSED)
        if decision == "deny":
            raise _denied(target)
        return decision

    @asynccontextmanager
    async def _among_relays(self, target: Target) -> AsyncIterator[None]:
        """Subagents with relays of their own wait for the question that one of them has open."""
        import filelock

        with ExitStack() as held:
            while self.ruling(target) == "ask":
                try:
                    held.enter_context(filelock.FileLock(self.answers.question_lock(target), timeout=0))
                    break
                except filelock.Timeout:
                    await anyio.sleep(_POLL_SECONDS)
                except OSError:
                    break  # On a full disk, two questions are better than none.
            yield

    async def _hand_over(self, request: ApprovalRequest) -> Decision:
        """No grant or policy can stand in for the person, so they are asked each time."""
        if self._settings.read().policy == "safe":
            raise Refused(handover.UNASKED)
        decision = await self._ask_and_log(request)
        if decision in (None, "deny", "cancel"):
            raise Refused(handover.CANCELLED if decision else handover.NOBODY)
        return "once"

    async def _ask_and_log(self, request: ApprovalRequest) -> Decision | None:
        self.waiting.append(request)
        asked_at, outcome = time.monotonic(), "withdrawn"
        try:
            decision = await self._ask(request)
            outcome = decision or "nobody to ask"
            if request.target.kind == HANDOVER and decision:
                outcome = "cancel" if decision in ("deny", "cancel") else "done"
        finally:
            self.waiting.remove(request)
            self._log(request, outcome, asked_at)
        return decision

    async def _ask_and_record(self, request: ApprovalRequest) -> Decision | None:
        decision = await self._ask_and_log(request)
        # An answer that arrives after its call was cancelled is not stored.
        await anyio.lowlevel.checkpoint_if_cancelled()
        if decision == "always" and "always" not in request.choices:
            decision = "session"
        if decision in ("always", "session", "deny"):
            # In a thread, since another process may hold the files' lock.
            await anyio.to_thread.run_sync(self._store, request.target, decision, abandon_on_cancel=True)
        if decision == "deny":
            self._denials.append(request.target)
        self._last_answer[request.target] = (object(), decision)
        return decision

    def _store(self, target: Target, decision: Decision) -> None:
        if decision == "always":
            with self._lasting.editing() as lasting:
                lasting.record(target, decision)
        else:
            self.answers.record(target, decision)

    def _log(self, request: ApprovalRequest, outcome: str, since: float | None = None) -> None:
        session, agent, target = (
            self.answers.session,
            request.turn.agent if request.turn else None,
            request.target,
        )
        log_activity(
            "approval", target.kind, session=session, agent=agent, target=target, since=since, outcome=outcome
        )


def _command(verb: str, target: Target) -> str:
    # `--` because an id comes from a page or an app, and must not be read as a flag.
    guard = ["--"] if target.id.startswith("-") else []
    return spoken_command("sites" if target.kind == "site" else "apps", verb, *guard, target.id)


def how_to_undo(target: Target) -> str:
    """For the user, who has denied it."""
    return as_name(
        f"Denied for this conversation. To undo that, run: {_command('forget', subject_of(target))}"
    )


def _denied(target: Target) -> NotApproved:
    undo = f"Tell them that, if it was a mistake, they can run: {_command('forget', subject_of(target))}"
    return NotApproved(
        target, f"The user denied it for this conversation. Do not reach it another way. {undo}"
    )


def _how_to_grant(target: Target) -> str:
    if target.kind not in ("site", "app"):
        return "It needs the user's answer in each conversation."
    return f"The user can allow it by running: {_command('allow', target)}"
