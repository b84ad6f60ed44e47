"""The text of a PDF. It is parsed in a process of its own, since a file from a site may take for ever."""

import io
import json
import logging
import sys

import anyio

from cu_core.errors import CuError
from cu_core.system.launching import module_command

MAX_BYTES = 64 * 2**20
PARSE_SECONDS = 60


async def pages_of(data: bytes) -> list[str]:
    with anyio.move_on_after(PARSE_SECONDS):
        done = await anyio.run_process(module_command(__name__), input=data, check=False)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise CuError(f"the PDF cannot be read: {cause[:200]}")
        return list(json.loads(done.stdout))
    raise CuError(f"the PDF was not read within {PARSE_SECONDS} s")


def as_markdown(pages: list[str]) -> str:
    scanned = "[No text on this page. It may be a picture.]"
    return "\n\n".join(f"[Page {number}]\n{text.strip() or scanned}" for number, text in enumerate(pages, 1))


if __name__ == "__main__":
    import pypdf

    logging.disable(logging.WARNING)
    reader = pypdf.PdfReader(io.BytesIO(sys.stdin.buffer.read()))
    print(json.dumps([page.extract_text().encode(errors="replace").decode() for page in reader.pages]))
