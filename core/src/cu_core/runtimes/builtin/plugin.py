"""Offers the built-in runtime to the relay."""

from cu_core.contract.checks import Check
from cu_core.drivers.runtime import Launch, Runtime, Surface
from cu_core.plugins.hookspecs import hookimpl
from cu_core.runtimes.builtin.surface import SURFACE
from cu_core.settings import Settings
from cu_core.system.launching import clean_environment, module_command


class BuiltinRuntime(Runtime):
    name = "builtin"

    def surface(self, settings: Settings) -> Surface:
        return SURFACE

    def launch(self, settings: Settings) -> Launch:
        return Launch(module_command("cu_core", "runtime"), clean_environment())

    def checks(self, settings: Settings) -> list[Check]:
        from cu_core.runtimes.builtin.needs import needs

        return needs(settings)

    async def live_checks(self, settings: Settings) -> list[Check]:
        from cu_core.runtimes.builtin.trial import try_builtin_runtime

        return await try_builtin_runtime(self)


@hookimpl
def cu_runtimes() -> list[Runtime]:
    return [BuiltinRuntime()]
