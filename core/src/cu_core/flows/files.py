"""A flow's file: comments that say what it needs, and then its script."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from cu_core.contract.approval import Target, as_name
from cu_core.errors import BadInput, CuError
from cu_core.system import paths
from cu_core.system.shared_files import locked, write_atomically

FORMAT = 1
PARAMETER = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_NAME = re.compile(r"(?=.{1,60}$)[a-z0-9]+(?:-[a-z0-9]+)*")
_FIRST_LINE = re.compile(r"// *cu flow, format (\d{1,9})")
_TAG = re.compile(r"//\s*@(\w+)\s*(.*)")


class Flow(Struct):
    name: str
    text: str
    uses: list[Target] = []
    params: dict[str, Any] = {}
    """Each with an example, which gives its type."""
    secrets: list[str] = []

    def variable_of(self, secret: str) -> str:
        """A flow's name holds no double hyphen, so no flow can name another's variable."""
        return f"CU_SECRET_{self.name.replace('-', '_')}__{secret}".upper()

    def summary(self) -> dict[str, object]:
        return {
            "name": self.name,
            "uses": [each.id for each in self.uses],
            "params": self.params,
            "secrets": {each: self.variable_of(each) for each in self.secrets},
        }


def flow_of(name: str, uses: list[Target], params: dict[str, Any], secrets: list[str], script: str) -> Flow:
    header = [
        f"// cu flow, format {FORMAT}",
        *(f"// @{each.kind} {json.dumps(each.id)}" for each in uses),
        *(f"// @param {key} {json.dumps(example)}" for key, example in params.items()),
        *(f"// @secret {each}" for each in secrets),
    ]
    return Flow(name, "\n".join([*header, "", script, ""]), uses, params, secrets)


def path_of(name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise BadInput(
            f"{as_name(name)!r} cannot name a flow. Use up to 60 small letters, digits and hyphens, as in order-tea."
        )
    return paths.flows_dir() / f"{name}.js"


def flow_names() -> list[str]:
    files = paths.flows_dir().glob("*.js")
    return sorted(each.stem for each in files if _NAME.fullmatch(each.stem))


def misnamed_files() -> list[Path]:
    return sorted(each for each in paths.flows_dir().glob("*.js") if not _NAME.fullmatch(each.stem))


def readable_flows() -> list[Flow]:
    flows = []
    for name in flow_names():
        with suppress(CuError):  # `cu flows` names the fault, and so does running it.
            flows.append(load_flow(name))
    return flows


def existing_path(name: str) -> Path:
    if not os.path.lexists(path := path_of(name)):
        raise BadInput(f"there is no flow {name}. The flows: {', '.join(flow_names()) or 'none'}.")
    return path


def text_of(name: str) -> str:
    path = existing_path(name)
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise CuError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise CuError(f"cannot read {path}: {error.strerror}") from None


def load_flow(name: str) -> Flow:
    flow, path = Flow(name, text_of(name)), path_of(name)
    lines = ((number, line.strip()) for number, line in enumerate(flow.text.split("\n"), 1) if line.strip())
    if not (found := _FIRST_LINE.fullmatch(next(lines, (1, ""))[1])):
        raise CuError(f"{path} must begin with the line: // cu flow, format {FORMAT}")
    if int(found[1]) > FORMAT:
        raise CuError(f"{path} has format {found[1]}, which a newer cu wrote. Update cu to run it.")
    for number, line in lines:
        if not line.startswith("//"):
            break
        if tag := _TAG.fullmatch(line):
            try:
                _add_tag(flow, tag[1], tag[2])
            except ValueError:
                raise CuError(
                    f'{path}, line {number}: write @site "ORIGIN", @app "ID", @param NAME EXAMPLE or @secret NAME. '
                    "An example is JSON."
                ) from None
    return flow


def _add_tag(flow: Flow, tag: str, rest: str) -> None:
    key, example = (*rest.split(maxsplit=1), "", "")[:2]
    if tag in ("site", "app") and isinstance(target := json.loads(rest), str):
        flow.uses.append(Target(tag, target))
    elif tag == "param" and PARAMETER.fullmatch(key):
        flow.params[key] = json.loads(example or '""')
    elif tag == "secret" and PARAMETER.fullmatch(rest):
        flow.secrets.append(rest)
    else:
        raise ValueError(tag)


def refuse_if_taken(name: str) -> None:
    if os.path.lexists(path_of(name)):
        raise BadInput(f"there is a flow {name} already. Choose another name, or pass {{overwrite: true}}.")


def store_flow(flow: Flow, *, overwrite: bool) -> Path:
    path = path_of(flow.name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked("flows"):
        if not overwrite:  # Another agent may have taken the name while the person was being asked.
            refuse_if_taken(flow.name)
        write_atomically(path, flow.text.encode())
    return path
