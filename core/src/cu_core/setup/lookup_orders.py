"""The lists of files from which a harness reads only the first. They hold whether or not cu is set up for it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cu_core.contract.edits import SetupContext
from cu_core.setup.lookup import ConfigFile


class Order(NamedTuple):
    """Files of which `reader` takes the first that it finds."""

    reader: str
    files: list[Path]


_IN_A_PROJECT = [
    ("Pi", "AGENTS.override.md AGENTS.md AGENTS.MD CLAUDE.md CLAUDE.MD"),
    (
        "Hermes",
        ".hermes.md HERMES.md AGENTS.md agents.md CLAUDE.md claude.md .cursorrules .cursor/rules/*.mdc",
    ),
    (
        "Oh My Pi",
        ".omp/AGENTS.md .claude/CLAUDE.md .agent/AGENTS.md .agents/AGENTS.md .gemini/GEMINI.md "
        ".github/copilot-instructions.md AGENTS.md CLAUDE.md",
    ),
    (
        "Zed",
        ".rules .cursorrules .windsurfrules .clinerules .github/copilot-instructions.md AGENT.md AGENTS.md "
        "CLAUDE.md GEMINI.md",
    ),
    ("Copilot CLI", ".mcp.json .github/mcp.json"),
]
_CODEX = ("AGENTS.override.md", "AGENTS.md")
_OPENCODE = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_OMP_PROVIDERS = {
    "codex": ".codex/AGENTS.md",
    "gemini": ".gemini/GEMINI.md",
    "opencode": ".config/opencode/AGENTS.md",
    "github": ".copilot/copilot-instructions.md",
}


def lookup_orders(path: Path, context: SetupContext) -> Iterator[Order]:
    """The orders that `path` may be in."""
    if project := context.project:
        for reader, names in _IN_A_PROJECT:
            yield Order(reader, [file for name in names.split() for file in _matching(project, name)])
        yield Order("Codex", [project / name for name in (*_CODEX, *_codex_fallbacks(project))])
        if path == project / _OPENCODE[0]:
            yield from _opencode_orders(project)
        return
    yield Order("Codex", [_codex_home() / name for name in _CODEX])
    yield _omp_user_order()
    if context.harness == "omp":
        yield Order(
            "Oh My Pi", [path.with_name(name) for name in ("config.yml", "config.yaml", "settings.json")]
        )


def _matching(folder: Path, name: str) -> list[Path]:
    return sorted(folder.glob(name)) if "*" in name else [folder / name]


def _codex_home() -> Path:
    moved = os.environ.get("CODEX_HOME")
    return Path(moved).expanduser().resolve() if moved else Path.home() / ".codex"


def _codex_fallbacks(project: Path) -> Iterator[str]:
    for folder in (*(each / ".codex" for each in _up_to_the_repository(project)), _codex_home()):
        names = ConfigFile(folder / "config.toml", "toml").read("project_doc_fallback_filenames")
        yield from map(str, names if isinstance(names, list) else ())


def _up_to_the_repository(project: Path) -> Iterator[Path]:
    for folder in (project, *project.parents):
        yield folder
        if os.path.exists(folder / ".git"):
            return


def _opencode_orders(project: Path) -> Iterator[Order]:
    """OpenCode looks for one name in every folder up from where it starts, before it tries the next name."""
    above = list(_up_to_the_repository(project))
    yield Order("OpenCode", [folder / name for name in _OPENCODE for folder in above])
    if os.path.exists(above[-1] / ".git"):
        # Two levels down is where a monorepo has its packages.
        for file in (*project.glob("[!.]*/CLAUDE.md"), *project.glob("[!.]*/[!.]*/CLAUDE.md")):
            if "node_modules" not in file.relative_to(project).parts:
                folders = list(_up_to_the_repository(file.parent))
                yield Order("OpenCode", [folder / name for name in _OPENCODE for folder in folders])


def _omp_user_order() -> Order:
    """Oh My Pi reads one file of the user's, from among those of the harnesses that its settings turn on."""
    folder = Path.home() / ".omp" / "agent"
    settings = [
        ConfigFile(folder / name, "yaml").read("enabledProviders") for name in ("config.yml", "config.yaml")
    ]
    enabled = {str(each) for listed in settings if isinstance(listed, list) for each in listed}
    files = [
        Path.home() / name for provider, name in _OMP_PROVIDERS.items() if enabled & {provider, "*", "all"}
    ]
    return Order("Oh My Pi", [folder / "AGENTS.md", *files])
