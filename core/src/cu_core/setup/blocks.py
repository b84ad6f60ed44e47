"""Our passage in a Markdown file of the user's."""

import re
from pathlib import Path

from cu_core.errors import FileProblem

BEGIN = "<!-- cu:begin (cu setup rewrites this passage, and cu uninstall removes it) -->"
END = "<!-- cu:end -->"
_BLOCK = re.compile(rf"^<!-- cu:begin\b.*?{END}[ \t\r]*\n", re.DOTALL | re.MULTILINE)


def marked(passage: str) -> str:
    return f"{BEGIN}\n{passage.strip()}\n{END}\n"


def is_blank_but_for_ours(content: bytes) -> bool:
    return not _BLOCK.sub("", content.decode("utf-8-sig", "replace") + "\n").strip()


def replace(path: Path, text: str, passage: str | None) -> str:
    """Add our passage to the text, or replace it. With None, remove it and the blank line above it."""
    marks = list(re.finditer(rf"<!-- cu:begin\b|{END}", text))
    found = _BLOCK.search(text)
    if len(marks) != (2 if found else 0):
        line = text.count("\n", 0, marks[-1].start()) + 1
        raise FileProblem(
            path, f"{path} has a cu marker without its pair (line {line}), so it was left alone"
        )
    if found is None:
        return text if passage is None else text + ("\n" if text else "") + marked(passage)
    above, below = text[: found.start()], text[found.end() :]
    if passage is None:
        return (above[:-1] if above.endswith("\n\n") else above) + below
    return above + marked(passage) + below
