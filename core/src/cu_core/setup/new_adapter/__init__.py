"""Writes the package of a new adapter, from the templates in this folder."""

import re
from pathlib import Path
from string import Template

from cu_core import __version__
from cu_core.errors import UsageError


def write_package(name: str, parent: Path) -> Path:
    """Returns the folder that it made."""
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise UsageError(
            f"{name!r} will not do as a name. Use small letters, digits and hyphens, as in my-agent."
        )
    folder, word = parent / f"cu-adapter-{name}", name.replace("-", "_")
    if folder.exists():
        raise UsageError(f"{folder} already exists")
    major, minor = __version__.split(".")[:2]
    title = name.replace("-", " ").title()
    fields = {
        "name": name,
        "module": f"cu_adapter_{word}",
        "title": title,
        "class_name": title.replace(" ", ""),
        "versions": f">={major}.{minor}",
    }
    files = {"pyproject.toml": "pyproject", f"cu_adapter_{word}.py": "adapter", f"test_{word}.py": "test"}
    folder.mkdir()
    for file, template in files.items():
        text = Path(__file__).with_name(f"{template}.txt").read_text("utf-8")
        (folder / file).write_text(Template(text).substitute(fields), "utf-8")
    return folder
