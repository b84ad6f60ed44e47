"""Operations that answer what the browser itself asks: for a password, or for a permission."""

from cu_core.browser.chromium import loading
from cu_core.browser.chromium.proxies import Login
from cu_core.browser.notices import Notice
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import CuError
from cu_core.operations.declaration import Command, operation


@operation("tab.authenticate", "act", Command(says="answered → {url}"))
async def authenticate(access: TabAccess, username: str, password: str) -> None:
    """Answer a site or a proxy that asks for a password by HTTP authentication, and load the page again if it needs that."""
    tab, interception = access.tab, access.tab.interception
    await access.enter()
    if (challenge := interception.challenge) is None:
        raise CuError("no site or proxy has asked this tab for a password")
    if not challenge.is_proxy:
        await access.require_site(challenge.origin)
    tab.set_acted_on(True)
    await tab.covers.end_held_requests()
    interception.give(challenge, Login(username, password))
    if not (challenge.is_for_document and not tab.is_form_result):
        tab.tell(Notice("The password is ready. Now repeat the step that needed it."))
        return
    await loading.reload(tab)
    if (again := interception.challenge) and again.was_refused:
        raise CuError(f"{again.origin} refused that user name and password")


@operation("tab.deny", "act", Command(says="denied"))
async def deny(access: TabAccess) -> None:
    """Refuse the permission or the password that the page is asking for. Only the user can grant a permission."""
    tab = access.tab
    async with access.acting():
        if tab.covers.outlasts_reload:
            tab.covers.refuse_input()  # It says how that question is closed.
        if not (
            await tab.browser_ui.refuse_permissions()
            or tab.interception.challenge
            or tab.covers.holds_request
        ):
            raise CuError("the page is not asking for a permission or a password")
        await tab.covers.end_held_requests()
