"""Answers one runtime's approval requests from the conversation's grants, or by asking."""

import anyio
import msgspec
from msgspec import Raw, Struct

from cu_core.approvals.broker import Broker
from cu_core.approvals.elicitation import Elicitation
from cu_core.contract.approval import Target
from cu_core.contract.events import Turn
from cu_core.errors import CuError
from cu_core.wire.codec import decode
from cu_core.wire.mcp import GRANTED_METHOD, REFUSAL_REASON, STANDING
from cu_core.wire.peer import Handler, parse_params

# Never `decline`: a runtime may store that, and only the relay keeps denials.
_REFUSED = {"action": "cancel"}
_NOT_UNDERSTOOD = "not approved: the runtime asked a kind of question that cu cannot put to the user."


class _Granted(Struct):
    requests: list[Elicitation]


class ApprovalGate:
    """Answers the approval requests of one runtime, and keeps track of what its turn has used."""

    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self.used: dict[Target, str] = {}
        """The apps, sites and tabs of the open turn, with their names."""
        self.refusals: list[str] = []
        """What the model should be told about the requests of this call that were refused."""
        self.answered = 0
        self._turn: Turn | None = None
        self._activity: str | None = None
        self._asking: set[anyio.CancelScope] = set()

    @property
    def handlers(self) -> dict[str, Handler]:
        return {"elicitation/create": self._approve, GRANTED_METHOD: self._granted}

    @property
    def is_asking(self) -> bool:
        return bool(self._asking)

    def open(self, turn: Turn, activity: str | None = None) -> None:
        """A call of this turn is starting. Until then, and after `close`, every request is refused."""
        self._turn, self._activity = turn, activity
        self.refusals.clear()

    def close(self) -> None:
        """Withdraw the questions of the call that has ended."""
        self._turn = None
        for question in self._asking:
            question.cancel()

    async def _approve(self, params: Raw) -> object:
        try:
            asked = decode(params, Elicitation)
        except msgspec.DecodeError:
            return self._refuse(_NOT_UNDERSTOOD)
        if self._turn is None:
            return _REFUSED
        if not asked.is_approval:
            return self._refuse(_NOT_UNDERSTOOD)
        request = asked.request(self._turn)
        request = msgspec.structs.replace(request, activity=request.activity or self._activity)
        with anyio.CancelScope() as question:
            self._asking.add(question)
            try:
                decision = await self.broker.require(request)
            except CuError as refusal:
                return self._refuse(str(refusal))
            finally:
                self.answered += 1
                self._asking.discard(question)
            if request.target.kind in ("app", "site"):
                self.used[request.target] = asked.name or request.target.id
            if asked.tab:
                self.used[Target("tab", asked.tab)] = request.target.id
            meta: dict[str, object] = {"persist": "always"} if decision == "always" else {}
            if asked.meta.named and decision != "once":
                meta[STANDING] = True
            return {"action": "accept", "content": {}, **({"_meta": meta} if meta else {})}
        return _REFUSED

    def _refuse(self, reason: str) -> object:
        if reason not in self.refusals:
            self.refusals.append(reason)
        return {**_REFUSED, "_meta": {REFUSAL_REASON: reason}}

    async def _granted(self, params: Raw) -> object:
        requests = parse_params(params, _Granted).requests
        return {"granted": [self.broker.allows_unasked(asked.target) for asked in requests]}
