"""What cu must know of a harness even when its adapter is not installed."""

from typing import NamedTuple


class Shipped(NamedTuple):
    """A harness for which this project has an adapter."""

    program: str | None
    """None if another program has the same name."""
    adapter: str
    """Its folder under `adapters/`."""

    @property
    def package(self) -> str:
        return f"cu-adapter-{self.adapter.replace('_', '-')}"


SHIPPED = {
    "claude-code": Shipped("claude", "claude_code"),
    "codex": Shipped("codex", "codex_cli"),
    "pi": Shipped("pi", "pi"),
    "omp": Shipped("omp", "pi"),
    "hermes": Shipped("hermes", "hermes"),
    "gemini": Shipped("gemini", "mcp_clients"),
    "opencode": Shipped("opencode", "mcp_clients"),
    "copilot": Shipped("copilot", "mcp_clients"),
    "grok": Shipped("grok", "mcp_clients"),
    "vibe": Shipped("vibe", "mcp_clients"),
    "cline": Shipped("cline", "mcp_clients"),
    "goose": Shipped(None, "mcp_clients"),
    "junie": Shipped("junie", "mcp_clients"),
    "dsh": Shipped(None, "mcp_clients"),
    "openclaw": Shipped("openclaw", "mcp_clients"),
    "vscode": Shipped("code", "mcp_clients"),
    "cursor": Shipped("cursor", "mcp_clients"),
    "claude-desktop": Shipped("claude-desktop", "mcp_clients"),
    "antigravity": Shipped("agy", "mcp_clients"),
    "windsurf": Shipped("windsurf", "mcp_clients"),
    "zed": Shipped("zeditor", "mcp_clients"),
}

# Adapters add to these two lists through `Harness`. These entries are here so that they hold with no adapter installed.
KNOWN_HOST_APPS = (
    "com.anthropic.claudefordesktop", "com.anthropic.claude-code", "claude", "claude-desktop",
    "com.openai.codex", "openai.codex", "codex",
    "ai.opencode.desktop", "opencode", "com.nousresearch.hermes", "com.electron.factory",
)  # fmt: skip
KNOWN_AGENT_VARIABLES = ("AI_AGENT", "CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI")
