"""A long text in parts that can be continued."""

from collections.abc import Iterable

from cu_core.errors import BadInput

PART = 8000


def part_of(text: str, start: int, length: int, remarks: Iterable[str]) -> str:
    """It ends between lines if it can, and then says where the next starts."""
    if start > len(text):
        raise BadInput(f"start is past the end: the text has {len(text)} characters")
    end = start + length
    if end < len(text):
        end = text.rfind("\n", start + length // 2, end) + 1 or end
        remarks = [
            f"Characters {start}-{end} of {len(text)}. Go on with {{start: {end}}}, or use find(text).",
            *remarks,
        ]
    return "\n".join([text[start:end].removesuffix("\n"), *(f"[{each}]" for each in remarks)])
