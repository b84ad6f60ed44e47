"""The adapters that this project ships, so that setup can name the one that is missing."""

import shutil

from cu_core.plugins.manager import Plugins

# A harness's name, with its program and its adapter's folder.
_SHIPPED = {
    "claude-code": ("claude", "claude_code"),
    "codex": ("codex", "codex_cli"),
    "pi": ("pi", "pi"),
    "omp": ("omp", "pi"),
    "hermes": ("hermes", "hermes"),
    "gemini": ("gemini", "mcp_clients"),
    "opencode": ("opencode", "mcp_clients"),
    "cursor": ("cursor", "mcp_clients"),
    "copilot": ("copilot", "mcp_clients"),
}


def no_adapter(name: str, plugins: Plugins) -> str:
    if name not in _SHIPPED:
        return (
            f"no installed adapter serves {name!r}. Installed: {', '.join(plugins.harnesses()) or 'none'}. "
            "For any other MCP client, cu setup --print gives a snippet."
        )
    folder = _SHIPPED[name][1]
    return (
        f"{name} needs the package cu-adapter-{folder.replace('_', '-')}. "
        f"Install it beside cu, from its wheel or from a checkout: pip install ./adapters/{folder}"
    )


def found_without_adapter(plugins: Plugins) -> list[str]:
    served = plugins.harnesses()
    return [name for name, (program, _) in _SHIPPED.items() if name not in served and shutil.which(program)]
