"""What a relay says about itself, and how other cu commands ask every relay at once."""

import json
import time
from contextlib import ExitStack, closing
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from cu_core.contract.approval import Target
from cu_core.system import paths
from cu_core.wire.address import Stream

ANSWER_SECONDS = 3
T = TypeVar("T")


class InUse(Struct):
    """Something that an open turn has used, with its name."""

    target: Target
    """An app, a site, or a tab by its id."""
    name: str


class AgentStatus(Struct):
    """One agent's open turn, and what it is using."""

    agent: str | None
    turn: str | None
    running: bool
    using: list[InUse]


class SessionStatus(Struct):
    """One conversation's agents and open questions."""

    id: str
    agents: list[AgentStatus]
    waiting: list[str]
    """The questions that a person has yet to answer."""


class RelayStatus(Struct):
    """A relay's answer to `status`."""

    pid: int
    version: str
    harness: str | None
    sessions: list[SessionStatus]


class RelayReplies(Struct, Generic[T]):
    """The answers of all the relays that were asked."""

    given: list[T] = []
    silent: list[int] = []
    """The process ids of relays that are alive and did not answer."""


def ask_relays(method: str, params: object, shape: type[T]) -> RelayReplies[T]:
    """Send a request to every relay, and collect the replies.

    All are asked before any is waited for, so a frozen relay delays no other. There is no event loop, since importing
    one would slow `cu stop`.
    """
    answers: RelayReplies[T] = RelayReplies()
    line = msgspec.json.encode({"id": 1, "method": method, "params": params})
    deadline = time.monotonic() + ANSWER_SECONDS
    with ExitStack() as stack:
        asked = {}
        for path in (paths.state_dir() / "run").glob("relay-*.sock"):
            try:
                pid = int(path.stem.removeprefix("relay-"))
                stream = stack.enter_context(closing(Stream(path, ANSWER_SECONDS)))
                stream.send(line)
                asked[pid] = stream
            except TimeoutError:
                answers.silent.append(pid)
            except (ConnectionRefusedError, FileNotFoundError):
                path.unlink(missing_ok=True)  # Its relay was killed.
            except OSError:
                continue  # Its relay is closing.
        for pid, stream in asked.items():
            stream.wait_at_most(max(0.05, deadline - time.monotonic()))
            try:
                if reply := stream.lines.readline():
                    answers.given.append(msgspec.convert(json.loads(reply)["result"], shape))
            except (TimeoutError, KeyError, ValueError):
                answers.silent.append(pid)
            except OSError:
                continue
    return answers
