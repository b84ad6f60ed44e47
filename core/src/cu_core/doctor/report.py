"""Doctor's findings, in a form that can be pasted into a bug report."""

import platform
import re
from pathlib import Path

from msgspec.structs import replace

from cu_core import __version__
from cu_core.contract.approval import as_text
from cu_core.contract.checks import Check

_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]+@")
_URL_QUERY = re.compile(r"""(://[^\s?]+)\?[^\s'")]+""")


def about() -> dict[str, str]:
    return {"cu": __version__, "python": platform.python_version(), "system": platform.platform()}


def shareable(check: Check) -> Check:
    return replace(check, detail=_plain(check.detail), fix=check.fix and _plain(check.fix))


def as_lines(check: Check) -> str:
    line = (
        f"{check.status.upper() if check.status == 'fail' else check.status:<5} {check.name}: {check.detail}"
    )
    return f"{line}\n      fix: {check.fix}" if check.fix and check.status != "ok" else line


def _plain(text: str) -> str:
    """One line, without the home folder, which names the user, or the parts of a URL that can hold a token."""
    home = re.escape(str(Path.home()))
    text = _URL_QUERY.sub(r"\1", _URL_PASSWORD.sub("", text))
    return as_text(" ".join(re.sub(rf"{home}(?![\w.-])", "~", text).split()))
