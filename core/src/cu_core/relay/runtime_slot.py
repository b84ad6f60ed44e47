"""One runtime process of one agent, across its restarts."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

import anyio.abc

from cu_core.drivers.base import Driver
from cu_core.system.tasks import OnDemand

_RESTARTED = "The runtime had ended and was started again, so earlier variables are gone."


class RuntimeSlot:
    """What stands behind one tool. An agent has a slot for `js`, and one for `browser_js`."""

    def __init__(
        self, tasks: anyio.abc.TaskGroup, open_driver: Callable[[], AbstractAsyncContextManager[Driver]]
    ) -> None:
        self.owed_note: str | None = None
        self.turn_driver: Driver | None = None
        """The driver to tell when the open turn ends, even if it has died. None until a call of that turn reaches it."""
        self._open_driver = open_driver
        self._driver = OnDemand(tasks, Driver.is_alive)
        self._last_driver: Driver | None = None
        """The last call's driver. If it has died since, the model must be told that its variables are gone."""

    async def driver(self) -> Driver:
        self._last_driver = self.turn_driver = await self._driver.get(self._open_driver)
        return self._last_driver

    def restart_note(self) -> str | None:
        if self._last_driver is None:
            return None
        return self._last_driver.restart_note() if self._last_driver.is_alive() else _RESTARTED

    def release(self) -> None:
        self._driver.release()

    def forget_variables(self) -> None:
        """The model knows that they are gone, and needs no note."""
        self._last_driver = self.owed_note = None

    async def reset(self) -> object:
        """The runtime's result for `js_reset`, or None if none is running."""
        if self.restart_note():
            self.release()
        self.owed_note = None
        if driver := self._driver.current:
            return await driver.reset()
        self.forget_variables()
        return None
