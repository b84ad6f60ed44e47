"""cu's own browser profile: where it is, and how it is made ready for a launch."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from cu_core.system import paths

# The leak warning blocks the page. The others offer to keep what an agent typed, or put lists over its fields.
_OFF_UNLESS_CHOSEN = (
    "profile.password_manager_leak_detection",
    "credentials_enable_service",
    "autofill.profile_enabled",
    "autofill.credit_card_enabled",
    "translate.enabled",
)


def make_profile(confined: Path | None) -> Path:
    """The profile's folder, made if it is missing."""
    usual = paths.private_dir() / paths.BROWSER_PROFILE
    profile = confined / paths.BROWSER_PROFILE if confined else usual
    if confined:
        confined.mkdir(mode=0o700, parents=True, exist_ok=True)
        if usual.exists() and not profile.exists():  # It has the logins so far.
            shutil.copytree(usual, profile, symlinks=True, ignore=shutil.ignore_patterns("Singleton*"))
    profile.mkdir(exist_ok=True)
    profile.chmod(0o700)
    return profile


def quieten(profile: Path) -> None:
    """Turn off Chrome's offers and warnings about what is typed. A setting that a person has changed stays."""
    file = profile / "Default" / "Preferences"
    with suppress(ValueError, AttributeError):  # Chrome starts afresh from a damaged file.
        preferences = json.loads(before := file.read_bytes() if file.exists() else b"{}")
        for name in _OFF_UNLESS_CHOSEN:
            group, _, key = name.rpartition(".")
            (preferences.setdefault(group, {}) if group else preferences).setdefault(key, False)
        if preferences != json.loads(before):
            file.parent.mkdir(exist_ok=True)
            (draft := file.with_suffix(".new")).write_text(json.dumps(preferences))
            draft.replace(file)
