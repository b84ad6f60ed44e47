"""What the user had copied, once an agent has copied over it."""

import anyio
import pyperclip
import pytest
import win32clipboard

from cu_core.clipboard.keeper import Keeper
from cu_core.clipboard.text_only import TextBoard
from cu_core.clipboard.uses import Action, Use


def copy_with(other_format):
    win32clipboard.OpenClipboard()
    try:
        win32clipboard.EmptyClipboard()
        win32clipboard.SetClipboardText("mine", win32clipboard.CF_UNICODETEXT)
        win32clipboard.SetClipboardData(win32clipboard.RegisterClipboardFormat(other_format), b"data")
    finally:
        win32clipboard.CloseClipboard()


@pytest.mark.parametrize(
    ("other_format", "need", "afterwards"),
    [
        ("An app's own note", "", "mine"),
        ("ExcludeClipboardContentFromMonitorProcessing", "", ""),
        ("Rich Text Format", "overwrite", "mine"),
    ],
)
def test_text_is_put_back_a_password_is_cleared_and_formatting_is_asked_about(other_format, need, afterwards):
    async def turn():
        async with anyio.create_task_group() as tasks:
            keeper = Keeper(TextBoard(), tasks)
            needed = await keeper.begin(Action("agent", Use(copies=True), None, True), id)
            if not needed:
                pyperclip.copy("the agent's")
                await keeper.end("agent")
                await keeper.end_turn("agent")
            return needed

    copy_with(other_format)
    assert (anyio.run(turn), pyperclip.paste()) == (need, afterwards)
