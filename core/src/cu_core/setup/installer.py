"""Changes the packages in cu's own environment, so that the tool which made it keeps the change."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import tomlkit

from cu_core.errors import CuError
from cu_core.system.launching import find_program
from cu_core.system.shared_files import write_atomically

_PIP = (sys.executable, "-P", "-m", "pip")


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def install(requirements: Sequence[str], options: Sequence[str] = (), *, afresh: Sequence[str] = ()) -> None:
    """`afresh` names the packages to build and install again, even if their version is the same."""
    if uv := _uv():
        command = [uv, "pip", "install", "--python", sys.executable, "--compile-bytecode"]
        command += [f"--reinstall-package={name}" for name in afresh]
    else:
        # pip can only reinstall everything that it is given.
        is_forced = afresh and "--no-deps" in options
        command = [*_PIP, "install", *(["--force-reinstall"] if is_forced else [])]
    _run([*command, *options, *requirements])


def add(name: str, requirement: str, dependencies: Sequence[str]) -> None:
    """Install one more package. It cannot replace cu-core with something of that name from an index."""
    install([*dependencies, f"cu-core=={metadata.version('cu-core')}"])
    if _is_pipx():
        _pipx("inject", "--force", "--pip-args=--no-deps", Path(sys.prefix).name, requirement)
    else:
        install([requirement], ["--no-deps"], afresh=[name])
    _amend_uv_receipt(name, requirement)


def remove(name: str) -> None:
    if _is_pipx() and canonical(name) in (Path(sys.prefix) / "pipx_metadata.json").read_text("utf-8"):
        # pipx would also take dependencies that only look unused.
        _pipx("uninject", "--leave-deps", Path(sys.prefix).name, name)
    elif uv := _uv():
        _run([uv, "pip", "uninstall", "--python", sys.executable, name])
    else:
        _run([*_PIP, "uninstall", "--yes", name])
    _amend_uv_receipt(name, None)


def _uv() -> str | None:
    if (metadata.distribution("cu-core").read_text("INSTALLER") or "").strip() != "uv":
        return None
    if not (uv := find_program("uv")):
        raise CuError("uv installed cu, but it is not on PATH")
    return uv


def _is_pipx() -> bool:
    return (Path(sys.prefix) / "pipx_metadata.json").exists() and find_program("pipx") is not None


def _pipx(*arguments: str) -> None:
    _run([find_program("pipx") or "pipx", *arguments], PIPX_HOME=str(Path(sys.prefix).parents[1]))


def _amend_uv_receipt(name: str, requirement: str | None) -> None:
    """`uv tool upgrade` removes what its receipt lacks. uv can amend that only by installing cu again."""
    path = Path(sys.prefix) / "uv-receipt.toml"
    if not path.exists():
        return
    receipt = tomlkit.parse(path.read_text("utf-8"))
    listed = receipt["tool"]["requirements"]
    for each in [each for each in listed if canonical(each["name"]) == canonical(name)]:
        listed.remove(each)
    if requirement:
        listed.append(entry := tomlkit.inline_table())
        entry.update(name=canonical(name), **_uv_source(requirement))
    write_atomically(path, receipt.as_string().encode())


def _uv_source(requirement: str) -> dict[str, str]:
    from urllib.parse import parse_qsl, urlencode, urlsplit
    from urllib.request import url2pathname

    _, has_url, url = requirement.partition(" @ ")
    if not has_url:
        specifier = re.sub(r"^[\w.-]+(\[.*\])?", "", requirement).strip()
        return {"specifier": specifier} if specifier else {}
    parts = urlsplit(url)
    if parts.scheme == "file":
        path = url2pathname(parts.path)
        return {"directory" if os.path.isdir(path) else "path": path}
    if not parts.scheme.startswith("git+"):
        return {"url": url}
    path, _, revision = parts.path.partition("@")
    query = urlencode([*parse_qsl(parts.fragment), *([("rev", revision)] if revision else [])])
    return {
        "git": f"{parts.scheme.removeprefix('git+')}://{parts.netloc}{path}" + (f"?{query}" if query else "")
    }


def _run(command: Sequence[str], **variables: str) -> None:
    # It runs outside the current folder, since uv would read a project's settings there.
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        cwd=sys.prefix,
        env={**os.environ, **variables},
        check=False,
    )
    if done.returncode:
        raise CuError(f"the installer failed:\n{(done.stderr or done.stdout).strip()[-2000:]}")
