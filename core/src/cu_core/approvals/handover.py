"""The question with which an agent hands a tab or an app to a person. It allows nothing, and is never stored."""

from cu_core.contract.approval import HANDOVER, ApprovalRequest, Target, as_name
from cu_core.contract.events import Turn

NOBODY = "Nobody could be asked, so the user has not done it. Stop, and tell them what you need."
UNASKED = 'The user is never asked under policy = "safe". Stop, and tell them what you need.'
CANCELLED = "The user cancelled, or did not answer. Do not ask for a password or a code: ask what to do next."


def handover_request(place: str, words: str, command: str, turn: Turn | None = None) -> ApprovalRequest:
    """`command` opens the watch page, for a place that has no window on the person's screen."""
    how = (
        f"To get there, run `{as_name(command)}` and choose Take over."
        if command
        else "Its window is in front."
    )
    question = f"The agent needs you in {as_name(place)}. {how} Choose Done when you have finished."
    return ApprovalRequest(Target(HANDOVER, place), question, ("deny", "session"), turn=turn, activity=words)
