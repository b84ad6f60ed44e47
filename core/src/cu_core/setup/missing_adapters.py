"""Names the package to install for a harness whose adapter is missing."""

from cu_core.contract.known_harnesses import SHIPPED
from cu_core.plugins.manager import Plugins
from cu_core.system.launching import find_program, spoken_command


def no_adapter(name: str, plugins: Plugins) -> str:
    if name not in SHIPPED:
        return (
            f"no installed adapter serves {name!r}. Installed: {', '.join(plugins.harnesses()) or 'none'}. "
            "For any other MCP client, cu setup --print gives a snippet."
        )
    shipped = SHIPPED[name]
    if any(plugin.is_disabled and f"cu-adapter-{plugin.name}" == shipped.package for plugin in plugins.all):
        return f"the adapter for {name} is turned off by the disabled_plugins setting."
    return f"{name} needs the package {shipped.package}. Run: {spoken_command('adapters', 'add', name)}"


def found_without_adapter(plugins: Plugins) -> list[str]:
    served = plugins.harnesses()
    return [
        name
        for name, each in SHIPPED.items()
        if name not in served and each.program and find_program(each.program)
    ]
