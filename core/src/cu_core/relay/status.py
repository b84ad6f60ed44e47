"""What a relay says about itself, and how other cu commands ask every relay at once."""

import json
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from cu_core.contract.approval import Target
from cu_core.relay.sockets import replies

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
    stopped: bool = False
    """Whether calls are being refused because the user stopped them."""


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


def ask_each(
    method: str, params: object, shape: type[T], seconds: float, prefix: str = "relay"
) -> dict[int, T | None]:
    """By process id, the reply of each process with such a socket. None if it is alive and did not answer."""
    answers: dict[int, T | None] = {}
    request = msgspec.json.encode({"id": 1, "method": method, "params": params})
    for pid, reply in replies(request, seconds, prefix):
        try:
            answers[pid] = msgspec.convert(json.loads(reply or "{}")["result"], shape)
        except (KeyError, ValueError):
            answers[pid] = None
    return answers


def ask_relays(method: str, params: object, shape: type[T]) -> RelayReplies[T]:
    """Send a request to every relay, and collect the replies."""
    answers = ask_each(method, params, shape, ANSWER_SECONDS)
    given = [answer for answer in answers.values() if answer is not None]
    return RelayReplies(given, [pid for pid, answer in answers.items() if answer is None])
