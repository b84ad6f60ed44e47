"""Operations on the tools that a page offers through WebMCP."""

from contextlib import suppress
from typing import Annotated

import msgspec

from cu_core.browser.chromium.cdp import Params
from cu_core.browser.chromium.document import Document
from cu_core.browser.errors import PageRefusal
from cu_core.browser.notices import Notice
from cu_core.browser.operations.entering import quoted
from cu_core.browser.tabs.access import TabAccess
from cu_core.errors import BadInput
from cu_core.operations.declaration import Command, operation
from cu_core.operations.parameters import Filled, TimeoutMs
from cu_core.operations.results import Listing


async def offered(access: TabAccess) -> list[tuple[Document, Params]]:
    """Those of the page and of its approved frames."""
    await access.enter()
    checked = await access.refusals(
        [each for each in access.tab.frames.by_id.values() if each.document.tools]
    )
    return [
        (document, tool)
        for document, refused in checked.values()
        if not refused
        for tool in document.tools.values()
    ]


@operation("tab.tools.list", "read", Command("tools", gives="tools"))
async def list_tools(access: TabAccess) -> Listing:
    """The tools that the page offers through WebMCP, each with its description and the schema of its input."""
    kept = ("name", "description", "inputSchema", "annotations")
    return Listing([{key: tool[key] for key in kept if tool.get(key)} for _, tool in await offered(access)])


@operation("tab.tools.call", "act", Command("call-tool"))
async def call_tool(
    access: TabAccess,
    name: Filled,
    input: Annotated[str | Params, "an object, or its JSON"] = "{}",
    *,
    timeout: TimeoutMs = 25_000,
) -> object:
    """Call one of the page's own tools, and return its answer."""
    try:
        given = msgspec.json.decode(input, type=Params) if isinstance(input, str) else input
    except msgspec.DecodeError as error:
        raise BadInput(f"the input is not a JSON object: {error}") from None
    tools = await offered(access)
    if not (documents := [document for document, tool in tools if tool["name"] == name]):
        names = ", ".join(tool["name"] for _, tool in tools)
        raise BadInput(f"the page offers no tool {quoted(name)}." + (names and f" It has: {quoted(names)}."))
    if documents[1:]:
        raise BadInput(
            f"{len(documents)} frames offer a tool {quoted(name)}. Open the one that you mean in a tab."
        )
    response = None
    async with access.acting():
        await access.before_input(document := await access.enter(documents[0]))
        if (response := await access.tab.page_tools.invoke(document, name, given, timeout / 1000)) is None:
            access.tab.tell(Notice("The tool filled in a form, which is not yet submitted."))
    if response and response["status"] != "Completed":
        cause = response.get("errorText") or response.get("exception", {}).get(
            "description", response["status"]
        )
        raise PageRefusal(f"the tool failed: {quoted(cause.partition(chr(10))[0])}")
    output = response and response.get("output")
    with suppress(msgspec.DecodeError):  # Chrome gives an object as its JSON.
        return (
            msgspec.json.decode(output)
            if isinstance(output, str) and output.startswith(("{", "["))
            else output
        )
    return output
