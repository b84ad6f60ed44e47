"""What `cu doctor` finds out about the desktop, by really reading and capturing a window."""

from cu_core.approvals.protected import is_protected
from cu_core.contract.checks import Check
from cu_core.desktop import permissions
from cu_core.desktop.engine import Engine, Window
from cu_core.desktop.session import open_desktop
from cu_core.errors import CuError

WINDOWS_TRIED = 3


async def check_desktop() -> list[Check]:
    """Read and capture a window. This sends no input, and reports only counts and sizes.

    Having no desktop is only a warning, since tabs still work.
    """
    checks = [
        Check(name, "ok", "granted")
        if has
        else Check(name, "fail", "not granted", permissions.how_to_grant(name))
        for name, has in permissions.granted().items()
    ]
    try:
        async with open_desktop() as desktop:
            checks += await desktop.engine.checks()
            windows = await desktop.engine.windows()
            where = "the private desktop" if desktop.private else "your desktop"
            if not windows:
                return [
                    *checks,
                    Check(
                        "desktop",
                        "warn",
                        f"{where} has no window to try",
                        "Open an app there. On the private desktop: cu desktop exec -- PROGRAM",
                    ),
                ]
            tried = sorted(windows, key=lambda window: is_protected(window.app.id))[:WINDOWS_TRIED]
            checks.append(Check("desktop", "ok", f"{where} has {len(windows)} window(s)"))
            for probe in (_read, _capture):
                for window in tried:
                    if (found := await probe(desktop.engine, window)).status == "ok":
                        break
                checks.append(found)
    except CuError as error:
        checks.append(Check("desktop", "warn", "agents cannot use apps", str(error)))
    return checks


async def _read(engine: Engine, window: Window) -> Check:
    try:
        tree = await engine.read(window, whole=False)
    except CuError as error:
        return Check("window tree", "fail", f"{window.app.id} could not be read", str(error))
    if not tree.root.children:
        return Check(
            "window tree", "warn", f"{window.app.id} has no tree", " ".join([tree.remark, *tree.advice])
        )
    return Check("window tree", "ok", f"read {len(list(tree.root.walk()))} elements of {window.app.id}")


async def _capture(engine: Engine, window: Window) -> Check:
    try:
        image = await engine.capture(window)
    except CuError as error:
        return Check("window capture", "fail", f"{window.app.id} could not be captured", str(error))
    if image.getcolors(1):
        return Check("window capture", "warn", f"the capture of {window.app.id} is all one colour")
    return Check("window capture", "ok", f"captured {window.app.id} at {image.width}x{image.height}")
