"""Offers the built-in runtime to the relay."""

from cu_core import Check, Launch, Runtime, Settings, Surface, clean_environment, hookimpl, module_command
from cu_core.runtimes.builtin.surface import BUILTIN_SURFACE


class BuiltinRuntime(Runtime):
    """cu's own runtime, which runs as `cu runtime`."""

    name = "builtin"

    def surface(self, settings: Settings) -> Surface:
        return BUILTIN_SURFACE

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
