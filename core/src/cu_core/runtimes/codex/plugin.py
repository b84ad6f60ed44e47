"""Offers the Codex runtime to the relay. Every relay imports this, so the rest is imported where it is used."""

from cu_core import Availability, Check, CuError, Launch, Runtime, RuntimeGrants, Settings, Surface, hookimpl
from cu_core.runtimes.codex import locations


class CodexRuntime(Runtime):
    """The runtime inside the ChatGPT desktop app."""

    name = "codex"

    def __init__(self) -> None:
        self._listed: Surface | None = None
        self._listing_error: CuError | None = None
        self._availability: Availability | None = None
        self._used_turn_ids: set[str] = set()

    def availability(self, settings: Settings) -> Availability:
        from cu_core.runtimes.codex.choosing import availability

        # The first answer stands. Neither an update of the app nor a trial may switch a session's runtime.
        self._availability = self._availability or availability()
        return self._availability

    async def try_for_auto(self, settings: Settings, *, afresh: bool) -> None:
        from cu_core.runtimes.codex.choosing import needs_trial

        if needs_trial(afresh=afresh):
            from cu_core.runtimes.codex.trial import try_out

            await try_out(settings)
        if afresh:
            self._availability = None

    def has_tabs(self, settings: Settings) -> bool:
        from cu_core.runtimes.codex.choosing import has_tabs

        return has_tabs(settings)

    def surface(self, settings: Settings) -> Surface:
        from cu_core.runtimes.codex.discovery import discover
        from cu_core.runtimes.codex.surface import cached_surface, fetch_surface

        install = discover().require()
        if cached := cached_surface(install, settings):
            self._listed = cached
            return cached
        if self._listing_error:  # A harness asks twice as it starts, and will not wait twice.
            raise self._listing_error
        try:
            self._listed = fetch_surface(install, settings)
        except CuError as error:
            self._listing_error = error
            raise
        return self._listed

    def launch(self, settings: Settings) -> Launch:
        from functools import partial

        from cu_core.runtimes.codex.discovery import discover
        from cu_core.runtimes.codex.driver import CodexDriver
        from cu_core.runtimes.codex.launching import launch_of

        install = discover().require()
        driver = partial(CodexDriver, install, settings, self._listed, self._used_turn_ids)
        return launch_of(install, settings, driver)

    def remembered_grants(self) -> RuntimeGrants:
        from cu_core.runtimes.codex.stores import CodexGrants

        return CodexGrants()

    def checks(self, settings: Settings) -> list[Check]:
        from cu_core.runtimes.codex.checks import checks

        return checks(settings)

    async def live_checks(self, settings: Settings) -> list[Check]:
        from cu_core.runtimes.codex.trial import try_out

        return await try_out(settings)

    def recover(self) -> None:
        if locations.journal().exists():
            from cu_core.runtimes.codex.journal import has_orphans, start_sweeper

            if has_orphans() and (sweeper := start_sweeper()):
                sweeper.wait()  # Plugins must hear of an orphaned turn only once its tabs are free.


@hookimpl
def cu_runtimes() -> list[Runtime]:
    return [CodexRuntime()]
