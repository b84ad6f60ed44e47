import sys

import pytest

from support.client import Client

RUNTIME = """
import sys
from cu_core.cli import main
from cu_core.errors import CuError
from cu_core.runtimes.builtin.calls import OPERATIONS
from cu_core.runtimes.builtin.cell import Cell
from cu_core.operations.declaration import declaration_of, operation

async def divide(): 1 / 0

@operation("cua.getTab", "read")
async def faulty(cell: Cell, how: str) -> object:
    match how:
        case "raises": await divide()
        case "answers": return object()
        case "names a file": raise CuError("cannot read caf\\udce9")
        case "reads": cell.unseen["tab"] = divide

OPERATIONS["cua.getTab"] = declaration_of(faulty)
sys.argv[1:] = ["runtime"]
main()
"""


@pytest.mark.parametrize(
    ("how", "told", "fails"),
    [
        ("raises", "a fault in cu while handling cua.getTab: ZeroDivisionError", True),
        ("answers", "a fault in cu while handling cua.getTab: TypeError", True),
        ("names a file", "cannot read caf", True),
        ("reads", "could not be read: a fault in cu", False),
    ],
)
def test_a_bug_in_an_operation_costs_only_that_call(home, how, told, fails):
    client = Client(home, command=[sys.executable, "-c", RUNTIME])
    result = client.call("js", {"code": f"let kept = 7; await cua.getTab('{how}')"})
    assert told in result.text and result.is_error == fails
    assert client.js("kept") == "7"
