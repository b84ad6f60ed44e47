"""Writes what is derived from the operations' declarations ahead of time: the CLI's table, and the manual's."""

import json
import re
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from cu_core.browser.commands.spelling import SpelledOperation, kebab
from cu_core.browser.commands.table import COMMANDS
from cu_core.operations.declaration import Declaration
from cu_core.operations.parameters import REQUIRED, Mark, Parameter
from cu_core.runtimes.builtin.calls import OPERATIONS, parameters_of

ROOT = Path(__file__).parents[1]
Entry = dict[str, Any]
# These two run in the CLI's own process, and reach no browser.
LOCAL_COMMANDS: dict[str, Entry] = {
    "serve": {
        "summary": "open the HTTP API on loopback",
        "description": "Open the HTTP API on loopback.",
        "arguments": {"--port": {"type": "int", "metavar": "N", "help": "default 3457; 0 picks one"}},
    },
    "token": {
        "summary": "print the HTTP API's bearer token",
        "description": "Print the HTTP API's bearer token.",
        "arguments": {"--renew": {"action": "store_const", "const": True, "help": "replace it first"}},
    },
}


def argparse_options(parameter: Parameter) -> tuple[str, Entry]:
    """The word or flag for a parameter, and what `add_argument` takes for it. A type is given by its name."""
    parts, field, default = parameter.parts, parameter.field, parameter.default
    options: Entry = {
        "metavar": kebab(field).upper().rpartition("-")[2] if parameter.is_option else kebab(field).upper()
    }
    if parts[0] is bool:
        flag = f"--no-{kebab(field)}" if default else f"--{kebab(field)}"
        words = f"do not {parameter.help}" if default else parameter.help
        return flag, {"dest": field, "action": "store_const", "const": not default, "help": words}
    if Mark.WORDS in parts:
        options = {"nargs": "*", "metavar": f"{field.upper()}…"}
    elif get_origin(parts[0]) is Literal:
        choices = list(map(str, get_args(parts[0])))
        initials = {each[0] for each in choices if len(each) > 1}  # Such as `l` beside `left`.
        options = {"choices": [each for each in choices if each not in initials]}
    elif names := next((part._fields for part in parts if hasattr(part, "_fields")), None):
        options = {"nargs": len(names), "type": "float", "metavar": [name.upper() for name in names]}
    elif parts[0] in (int, float):
        options["type"] = parts[0].__name__
        if parameter.is_option:
            options["metavar"] = "MS" if "milliseconds" in parameter.help else "N"
    elif any(get_origin(part) is list for part in parts) and not parameter.is_option:
        options = {"nargs": "+", "metavar": f"{field.upper()}…"}
    elif any(get_origin(part) is list for part in parts):
        options["metavar"] += ",…"
    if Mark.PATH in parts:
        options["type"] = "path"
    usual = f"default: {default}" if default is not REQUIRED and default else ""
    options["help"] = "; ".join(filter(None, [parameter.help, usual]))
    if parameter.is_option:
        return f"--{kebab(field)}", {"dest": field, **options}
    return field, options if default is REQUIRED else {"nargs": "?", **options}


def cli_entry(command: SpelledOperation) -> Entry:
    listed = [each for each in command.own if Mark.HTTP_ONLY not in each.parts]
    arguments = dict(map(argparse_options, listed))
    for switch in command.command.switches:
        field = next(each.field for each in listed if each.name == switch.parameter)
        same = f"--{kebab(field)}" + ("" if switch.value is True else f" {switch.value}")
        arguments[switch.flag] = {
            "dest": field,
            "action": "store_const",
            "const": switch.value,
            "help": f"the same as {same}",
        }
    description = first_paragraph(command.declaration)
    summary = re.split(r"[.,:] |\.$", description)[0].replace("`", "")
    entry = {"summary": summary[0].lower() + summary[1:], "description": description, "arguments": arguments}
    if any(Mark.WORDS in each.parts and each.default is not REQUIRED for each in listed):
        entry["text_is_optional"] = True
    return entry


def cli_table() -> dict[str, Entry]:
    table = {}
    for name, command in COMMANDS.items():
        table[name] = cli_entry(command)
        for alias in command.command.aliases:
            table[alias] = {**table[name], "summary": f"the same as {name}", "alias_of": name}
    return {**table, **LOCAL_COMMANDS}


def first_paragraph(declared: Declaration) -> str:
    return " ".join(declared.description.partition("\n\n")[0].split())


def usage(word: str, options: Entry, is_optional: bool) -> str:
    shown = "|".join(options["choices"]) if "choices" in options else options.get("metavar", "")
    shown = shown if isinstance(shown, str) else " ".join(shown)
    if word.startswith("-"):
        return f"[{word} {shown}]" if shown else f"[{word}]"
    return f"[{shown}]" if options.get("nargs") == "?" or is_optional else shown


def command_rows() -> list[list[str]]:
    rows = [["Command", "Route", "Does"]]
    for name, entry in cli_table().items():
        words = " ".join(
            [
                name,
                *(
                    usage(word, options, "text_is_optional" in entry)
                    for word, options in entry["arguments"].items()
                ),
            ]
        )
        command = COMMANDS.get(name)
        route = f"{command.method} `{command.route}`" if command and command.route else ""
        if "alias_of" in entry:
            rows.append([f"`{name} …`", "", f"The same as `{entry['alias_of']}`."])
        else:
            rows.append([f"`{words}`", route, entry["description"]])
    return rows


def call_rows(*, for_apps: bool) -> list[list[str]]:
    rows = [["Call", "Does"]]
    for name, declared in OPERATIONS.items():
        is_for_apps = declared.function.__module__.endswith((".apps", "desktop.operations"))
        if name.startswith(("cua.", "tab.", "app.")) and is_for_apps == for_apps:
            parameters = parameters_of(declared)
            # A method of a tab is not told which tab.
            names = [
                each.field for each in parameters.arguments if not (each.name == "tab" and name[:4] == "tab.")
            ]
            options = ", ".join(each.field for each in parameters.options if each.name != "emit")
            prints = "*" if "emit" in parameters.by_field else ""
            signature = ", ".join([*names, *([f"{{{options}}}"] if options else [])])
            rows.append([f"`{name}({signature})`{prints}", first_paragraph(declared)])
    return rows


def with_table(page: Path, rows: list[list[str]]) -> str:
    head, *body = ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows)
    table = "\n".join([head, "|---" * len(rows[0]) + "|", *body])
    marked = r"(?s)(<!-- Written by \./dev generate\. -->\n).*?(<!-- End\. -->)"
    text, count = re.subn(marked, lambda found: f"{found[1]}\n{table}\n\n{found[2]}", page.read_text("utf-8"))
    assert count == 1, page
    return text


def generated() -> dict[Path, str]:
    """What each file should hold."""
    tables = {
        "browser.md": command_rows(),
        "js-api.md": call_rows(for_apps=False),
        "desktop.md": call_rows(for_apps=True),
    }
    lines = (
        f"{json.dumps(name)}: {json.dumps(entry, ensure_ascii=False)}" for name, entry in cli_table().items()
    )
    return {
        ROOT / "core/src/cu_core/cli/commands/browser.json": "{\n" + ",\n".join(lines) + "\n}\n",
        **{ROOT / "docs" / name: with_table(ROOT / "docs" / name, rows) for name, rows in tables.items()},
    }


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content, "utf-8", newline="\n")
