"""What a harness keeps from its model: part of a runtime's instructions and descriptions, or its images."""

from cu_core.contract.harness import COMPUTER_USE_RULE
from cu_core.drivers.base import with_notes
from cu_core.errors import CuError
from cu_core.relay.context import RelayContext
from cu_core.wire.codec import decode, encode

_MARGIN = 100
"""Room for a harness's own truncation mark, and for its counting in UTF-16."""
_IMAGE_NOTES = {
    "dropped": "An image is left out here, since your harness cannot show you one. Read the tree instead.",
    "varies": "This result is an image. If you cannot see it, read the tree instead.",
}


def with_images_fitted(result: object, images: str) -> object:
    """Without this, a harness that drops a screenshot gives its model an empty result, or pages of base64."""
    if images == "shown":
        return result
    decoded = decode(encode(result))
    blocks = decoded.get("content", [])
    others = [block for block in blocks if block["type"] != "image"]
    if len(others) == len(blocks) or (others and images == "varies"):
        return result
    return with_notes(
        {**decoded, "content": others if images == "dropped" else blocks}, [_IMAGE_NOTES[images]]
    )


async def unseen_text(context: RelayContext) -> list[str]:
    harness = context.traits
    if harness.text_limit is None and harness.shows_instructions:
        return []
    try:
        surface = await context.surface()
    except CuError:
        return []  # The app has gone since the call began, and the call's result matters more.
    instructions = f"{COMPUTER_USE_RULE}\n\n{surface.instructions}"
    rests = {
        "the instructions": _rest(instructions, harness.text_limit if harness.shows_instructions else 0),
        **{
            f"the description of {tool['name']}": _rest(tool.get("description", ""), harness.text_limit)
            for tool in surface.tools
        },
    }
    return [
        f"The rest of {what}, which your harness left out:\n{rest}" for what, rest in rests.items() if rest
    ]


def _rest(text: str, limit: int | None) -> str:
    """The part of the text that the harness cut off, starting from a line or a word that it still showed."""
    if limit is None or len(text.encode("utf-16-le", "replace")) // 2 <= limit:
        return ""
    shown = text[: max(0, limit - _MARGIN)]
    return text[shown.rfind("\n" if "\n" in shown[-500:] else " ") + 1 :]
