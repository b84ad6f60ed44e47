"""Settings from `config.toml`. The variable `CU_<KEY>` overrides a key."""

import codecs
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from cu_core.errors import CuError
from cu_core.system import paths
from cu_core.system.quotes import curly_quote_advice
from cu_core.system.shared_files import WatchedFile, locked, write_atomically
from cu_core.system.versioned_json import refuse_newer

FORMAT_VERSION = 1
_SWITCH_WORDS = {"on": True, "yes": True, "true": True, "off": False, "no": False, "false": False}


class Settings(msgspec.Struct, frozen=True):
    """The user's settings. docs/settings.md describes each one."""

    runtime: str = "auto"
    runtime_command: tuple[str, ...] = ()
    policy: Literal["ask", "auto", "safe"] = "ask"
    prompts: Literal["auto", "harness", "dialog"] = "auto"
    idle_turn_ms: Annotated[int, msgspec.Meta(gt=0)] = 180_000
    cross_turn: bool = False
    chrome: bool = False
    audio: bool = False
    chrome_path: str | None = None
    chrome_sandbox: bool = True
    headless: bool | None = None
    browser_idle_ms: Annotated[int, msgspec.Meta(gt=0)] = 600_000
    disabled_plugins: tuple[str, ...] = ()


def config_path() -> Path:
    """The path of `config.toml`, which need not exist."""
    return paths.config_dir() / "config.toml"


def watch_settings() -> WatchedFile[Settings]:
    """Settings for a long-lived process. An edit to the file applies at the next read."""
    path = config_path()
    return WatchedFile(path, lambda raw: _combine(path, parse_config(path, raw)))


def load_settings() -> Settings:
    return watch_settings().read()


def setting_sources() -> dict[str, str]:
    """Where each setting's value comes from: its variable's name, `config.toml`, or `default`."""
    path = config_path()
    in_file = parse_config(path, WatchedFile(path, bytes).read())
    return {
        key: _variable(key) if os.environ.get(_variable(key)) else path.name if key in in_file else "default"
        for key in Settings.__struct_fields__
    }


def _variable(key: str) -> str:
    return f"CU_{key.upper()}"


def parse_config(path: Path, raw: bytes) -> dict[str, Any]:
    """The keys that the file sets. An unknown key is an error: it may be a misspelt `policy`."""
    if not raw:
        return {}
    import tomllib

    try:
        values = tomllib.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise CuError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        text, place = raw.decode("utf-8-sig"), re.search(r"\(at line (\d+)", str(error))
        advice = curly_quote_advice(text, int(place[1]) if place else text.rstrip().count("\n") + 1)
        raise CuError(f"{path} is not valid TOML: {error}{advice}") from None
    version = _convert(values.pop("version", FORMAT_VERSION), int, f"version in {path}")
    refuse_newer(path, version, FORMAT_VERSION)
    for key in values:
        if key not in Settings.__struct_fields__:
            import difflib

            close = difflib.get_close_matches(key.lower(), Settings.__struct_fields__, n=1)
            hint = (
                f"Did you mean {close[0]}?" if close else f"Known: {', '.join(Settings.__struct_fields__)}."
            )
            raise CuError(f"{path} has an unknown setting {key!r}. {hint}")
    return values


def _combine(path: Path, in_file: dict[str, Any]) -> Settings:
    values = {}
    for key, kind in get_type_hints(Settings, include_extras=True).items():
        variable = _variable(key)
        if text := os.environ.get(variable):
            values[key] = _convert(_from_variable(variable, text, kind), kind, variable)
        elif key in in_file:
            values[key] = _convert(in_file[key], kind, f"{key} in {path}")
    return Settings(**values)


def _from_variable(variable: str, text: str, kind: Any) -> object:
    """Parse a variable's text. A list is comma-separated, or a JSON array if its items hold commas."""
    if bool in (kind, *get_args(kind)):
        return _SWITCH_WORDS.get(text.lower(), text)
    if get_origin(kind) is not tuple:
        return text
    if not text.lstrip().startswith("["):
        return [item.strip() for item in text.split(",") if item.strip()]
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise CuError(f"{variable} starts with [ but is not a JSON array: {error}") from None


def _convert(value: object, kind: Any, where: str) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        expected = f"Choose from {', '.join(get_args(kind))}" if get_origin(kind) is Literal else error
        raise CuError(f"{where} cannot be {value!r}. {expected}.") from None


def save_settings(changes: Mapping[str, object]) -> None:
    """Change keys in `config.toml`, and leave the user's comments and layout."""
    import tomlkit

    path = config_path()
    with locked("settings"):
        raw = WatchedFile(path, bytes).read()
        parse_config(path, raw)
        document = tomlkit.parse(raw.decode("utf-8-sig"))
        document.update({"version": FORMAT_VERSION, **changes})
        text = re.sub(r"\r?\n", "\r\n", document.as_string()) if b"\r\n" in raw else document.as_string()
        write_atomically(path, text.encode("utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else "utf-8"))
