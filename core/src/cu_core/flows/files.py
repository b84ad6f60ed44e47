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
from cu_core.system.quotes import curly_quote_advice
from cu_core.system.shared_files import locked, write_atomically

FORMAT = 1
PARAMETER = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)[0-9]")
"""Windows takes a file with such a name for a device. They are refused everywhere, so that flows can be copied."""
_NAME = re.compile(rf"(?!(?:{_DEVICE.pattern})$)(?=.{{1,60}}$)[a-z0-9]+(?:-[a-z0-9]+)*")
_FIRST_LINE = re.compile(r"// *cu flow, format (\d{1,9})")
_TAG = re.compile(r"//\s*@(\w+)\s*(.*)")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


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


def readable_json(value: object) -> str:
    """Letters of any script stay as they are. What could break a line or reorder it is escaped."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def flow_of(name: str, uses: list[Target], params: dict[str, Any], secrets: list[str], script: str) -> Flow:
    header = [
        f"// cu flow, format {FORMAT}",
        *(f"// @{each.kind} {readable_json(each.id)}" for each in uses),
        *(f"// @param {key} {readable_json(example)}" for key, example in params.items()),
        *(f"// @secret {each}" for each in secrets),
    ]
    return Flow(name, "\n".join([*header, "", script, ""]), uses, params, secrets)


def path_of(name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise BadInput(f"{as_name(name)!r} cannot name a flow. {naming_advice(name)}")
    return paths.flows_dir() / f"{name}.js"


def naming_advice(name: str) -> str:
    if _DEVICE.fullmatch(name):
        return "Windows reserves that name for a device."
    return "Use up to 60 small letters, digits and hyphens, as in order-tea."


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
            except BadInput as error:
                raise CuError(f"{path}, line {number}: {error}") from None
            except ValueError:
                raise CuError(
                    f'{path}, line {number}: write @site "ORIGIN", @app "ID", @param NAME EXAMPLE or @secret NAME. '
                    f"An example is JSON{curly_quote_advice(line) or '.'}"
                ) from None
    return flow


def _add_tag(flow: Flow, tag: str, rest: str) -> None:
    key, example = (*rest.split(maxsplit=1), "", "")[:2]
    # Secrets whose names differ only in case would be read from one variable.
    is_same_secret = tag == "secret" and key.upper() in map(str.upper, flow.secrets)
    if is_same_secret or (tag in ("param", "secret") and key in (*flow.params, *flow.secrets)):
        raise BadInput(f"{key} is declared twice. Remove one, or rename it.")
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
