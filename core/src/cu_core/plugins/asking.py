"""Puts an approval request to the plugins, then to the harness, then to a native dialog."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from cu_core.approvals.chain import ask_by_elicitation, unless_unseen
from cu_core.contract.approval import ApprovalRequest, Decision
from cu_core.contract.harness import Host
from cu_core.errors import Unavailable
from cu_core.plugins.failures import HookFailed
from cu_core.plugins.manager import Plugins


class NoHarness:
    """The `Host` of `cu browser` and the HTTP API."""

    async def request(self, method: str, params: Mapping[str, Any]) -> Any:
        raise Unavailable("there is no harness to ask: this request comes from cu browser or the HTTP API")

    def notify(self, method: str, params: Mapping[str, Any]) -> None:
        pass


async def ask_for_approval(
    request: ApprovalRequest,
    plugins: Plugins,
    host: Host,
    *,
    prompts: str = "dialog",
    can_elicit: bool = False,
    preselects: bool = False,
) -> Decision | None:
    """Returns None if nobody saw the question. `prompts` is the setting of that name."""
    needs_a_person = False
    for hook in plugins.hooks("cu_request_approval"):
        ask, is_adapter = partial(plugins.request_approval, hook, host), plugins.is_adapter_hook(hook)
        if is_adapter and prompts == "dialog":
            continue
        try:
            # A plugin with a policy of its own may refuse at once. Only a harness's quick refusal means "unseen".
            decision = await (unless_unseen(ask, request) if is_adapter else ask(request))
        except HookFailed:
            needs_a_person = (
                True  # It might have refused, so no other plugin's policy may allow in its place.
            )
            continue
        if decision in ("deny", "cancel") or (decision and (is_adapter or not needs_a_person)):
            return decision
    if (
        prompts != "dialog"
        and can_elicit
        and (decision := await ask_by_elicitation(host, request, preselects))
    ):
        return decision
    if prompts == "harness":
        return None
    from cu_core.approvals.dialog import ask_by_dialog

    return await ask_by_dialog(request)
