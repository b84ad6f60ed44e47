"""What a slash command is handed."""

from collections.abc import Mapping, Sequence, Set
from typing import Protocol

from cu_core.approvals.grants import Grants
from cu_core.approvals.lasting import LastingGrants
from cu_core.contract.approval import Target
from cu_core.contract.events import CommandGiven, Session
from cu_core.contract.harness import Host
from cu_core.errors import Unavailable


class CannotAsk(Unavailable):
    """The harness cannot show a list to choose from."""


class CommandHost(Host, Protocol):
    """The harness's end of the connection, and the conversation that the command was typed in."""

    command: CommandGiven
    session: Session

    async def choose(self, question: str, labels: Sequence[str]) -> int | None:
        """Show a list. Return the chosen label's position, or None if it was dismissed. May raise `CannotAsk`."""

    async def in_use(self) -> Mapping[Target, str]:
        """The apps, sites and tabs that the conversation's open turns have used, with their names."""

    async def stop(self, targets: Set[Target] | None = None) -> int:
        """Stop the agents that use any of `targets`, or all, for the rest of their turn. Return their number."""

    async def run_cell(self, code: str) -> list[str]:
        """Run JavaScript for the user, in a runtime of its own, and return its text.

        Its listings name every tab and window, approved or not. It can use no app or site.
        """

    def answers(self) -> Grants:
        """What the person has allowed and denied for this conversation."""

    def lasting_grants(self) -> LastingGrants:
        """What is always allowed. Its methods can block, so call them from a synchronous hook or in a thread."""
