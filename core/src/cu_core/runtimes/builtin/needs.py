"""What the built-in runtime needs on this machine, as far as can be told without starting anything."""

import os
import sys
from pathlib import Path

from cu_core.browser.chromium.locate import closed_folder
from cu_core.browser.chromium.mac_launch import FOR_TESTING, INSTALL_FOR_TESTING
from cu_core.browser.chromium.options import LaunchOptions, browser_options
from cu_core.contract.checks import FULL_DISK_ACCESS_FIX, Check
from cu_core.desktop import permissions, private
from cu_core.errors import CuError
from cu_core.settings import Settings
from cu_core.system.launching import spoken_command


def needs(settings: Settings) -> list[Check]:
    lacking = [name for name, has in permissions.granted().items() if not has]
    found = [
        (browser := _browser(settings)),
        *(Check(name, "fail", "not granted", permissions.how_to_grant(name)) for name in lacking),
    ]
    is_launched = browser.status == "ok" and not settings.chrome
    if sys.platform == "darwin" and is_launched and FOR_TESTING not in browser.detail:
        detail = "while cu's copy of that browser runs and yours does not, its icon in the Dock leads to cu's"
        fix = f"Install Chrome for Testing: {INSTALL_FOR_TESTING}. A profile made by cu 0.1.0 also needs: cu browser reset"
        found.append(Check("browser identity", "warn", detail, fix))
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY") or private.recorded()
    if sys.platform == "linux" and not has_display:
        fix = f"Run: {spoken_command('desktop', 'start')}. Or start the harness from a desktop session."
        found.append(Check("display", "warn", "there is none, so agents can use tabs but not apps", fix))
    return found


def _browser(settings: Settings) -> Check:
    try:
        options = browser_options(settings)
    except CuError as error:
        return Check("browser", "fail", "none can be launched", str(error))
    if isinstance(options, LaunchOptions):
        return Check("browser", "ok", f"{options.program}, {'headless' if options.headless else 'windowed'}")
    if options.url or any(os.path.exists(Path(folder, "DevToolsActivePort")) for folder in options.folders):
        return Check("browser", "ok", "your own; Chrome asks you once before cu connects")
    if closed := closed_folder(options.folders):
        return Check("browser", "fail", f"cu may not read {closed}", FULL_DISK_ACCESS_FIX)
    fix = f"Turn it on at chrome://inspect/#remote-debugging, then run: {spoken_command('browser', 'attach')}"
    return Check("browser", "fail", "your own Chrome has remote debugging off", fix)
