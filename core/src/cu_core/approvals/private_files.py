"""Which files are never uploaded, and which are uploaded only after a warning."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cu_core.system import paths

_OWN = "cu's own state and settings"
_PROFILE = "a browser's profile"
_HANDED_OVER = ("downloads", "screenshots")
"""The folders of cu's state whose files are there for the agent to use."""

_USUAL_PROFILES = re.compile(
    r"/(?:\.config|config|common|application support|appdata/(?:local|roaming))/"
    r"(?:google-chrome[\w-]*|google/chrome[\w ]*|chromium|microsoft[ /-]edge[\w -]*|bravesoftware|vivaldi|opera"
    r"|opera software|com\.operasoftware\.\w+|arc/user data|(?:mozilla/)?firefox)/"
    r"|/\.(?:mozilla/firefox|librewolf|waterfox)/"
    r"|/library/(?:safari\w*|cookies|(?:containers|webkit|caches)/com\.apple\.safari[\w.]*)/"
)
_PROFILE_FILES = (
    ("Local State", "Preferences", "Secure Preferences", "Cookies", "Network/Cookies", "Login Data", "Web Data",
     "Last Version", "Default/Preferences", "Default/Cookies"),
    ("prefs.js", "cookies.sqlite", "places.sqlite", "key4.db", "logins.json", "cert9.db", "profiles.ini",
     "compatibility.ini"),
    ("History.db", "Bookmarks.plist", "TopSites.plist", "LastSession.plist", "Cookies.binarycookies"),
)  # fmt: skip
"""For Chromium, Firefox and Safari. Any project may have one of these names, so it takes two to mark a profile."""

_CREDENTIALS = re.compile(
    r"""/(?: \.(?:ssh|gnupg|aws|azure|kube|oci|pki|password-store|mcp-auth) | keyrings | keychains | kwalletd | \.?secrets
           | \.config/(?:gcloud|gh|glab-cli|op|rclone|sops|github-copilot) | microsoft/(?:credentials|protect|vault) )/
      | /(?: [._]netrc | \.(?:envrc|npmrc|pypirc|pgpass|my\.cnf|s3cfg|boto|htpasswd|git-credentials|vault-token|xauthority)
           | \.env(?:\.(?!example$|sample$|template$)[^/]+)? | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | kubeconfig
           | \.?(?:credentials?|secrets?|auth|tokens?|mcp-auth|oauth_creds)(?:\.(?:json|toml|ya?ml|ini|xml|csv|tfrc\.json))?
           | (?:client_secret|service[_-]?account)[^/]*\.json | \.claude\.json | \.(?:docker|copilot)/config\.json
           | \.omp/agent/agent\.db | login\ data | cookies(?:\.(?:txt|sqlite|binarycookies))? | logins\.json | key[34]\.db
           | wallet\.dat | etc/g?shadow-? | proc/[^/]+/(?:task/[^/]+/)?environ )$
      | \.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx?|keychain(?:-db)?|keyring|kwl|1pux|ovpn|tfstate)$""",
    re.VERBOSE,
)
_KEY_HEADER = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-")
_HEADER_BYTES = 4096


def forbidden_by_name(path: str) -> str | None:
    """What the path is part of, if its spelling alone rules it out. The disk is not looked at, so this reveals nothing."""
    written = Path(os.path.normpath(path))
    if any(written.is_relative_to(paths.state_dir() / folder) for folder in _HANDED_OVER):
        return None
    if any(map(written.is_relative_to, _own_folders())):
        return _OWN
    return _PROFILE if _USUAL_PROFILES.search(written.as_posix().lower()) else None


def forbidden_on_disk(real: str) -> str | None:
    """The same for a path without links, by what lies around it. Folders are compared by identity, not by spelling."""
    file = Path(real)
    above = _identities(file.parents)
    # With `lstat`, since a link from `downloads` to the state folder must not open all of that.
    if above & _identities((paths.state_dir() / folder for folder in _HANDED_OVER), follow=False):
        return None
    if above & _identities(_own_folders()) or _identities([file]) & _identities(_settings_files()):
        return _OWN
    for names in _PROFILE_FILES:
        if sum(any(os.path.isfile(folder / name) for folder in file.parents) for name in names) > 1:
            return _PROFILE
    return forbidden_by_name(real)


def forbidden_by_hard_link(real: str, profiles: Iterable[str]) -> str | None:
    """The same for a file's other names. Only a search finds them, so it covers cu's folders and `profiles`."""
    if os.stat(real).st_nlink < 2:
        return None
    wanted = _identities([Path(real)])
    for top in (*map(str, _own_folders()), *profiles):
        for folder, _, names in os.walk(top):
            files = (Path(folder, name) for name in names)
            twin = next((each for each in files if _identities([each], follow=False) == wanted), None)
            if twin and (what := forbidden_on_disk(str(twin))):
                return what
    return None


def holds_credentials(real: str) -> bool:
    """Whether it is a key or a store of credentials, by its name or by how it begins."""
    if _CREDENTIALS.search(Path(real).as_posix().lower()):
        return True
    with suppress(OSError, ValueError):
        if os.path.isfile(real) and os.path.getsize(real):  # A pipe or a file of /proc could block.
            with open(real, "rb") as file:
                return bool(_KEY_HEADER.search(file.read(_HEADER_BYTES)))
    return False


def _own_folders() -> tuple[Path, Path]:
    return paths.state_dir(), paths.config_dir()


def _settings_files() -> list[Path]:
    """A manager of dotfiles keeps these elsewhere, and leaves links to them."""
    with suppress(OSError):
        return list(paths.config_dir().iterdir())
    return []


def _identities(files: Iterable[Path], *, follow: bool = True) -> set[tuple[int, int]]:
    found = set()
    for file in files:
        with suppress(OSError, ValueError):
            status = os.stat(file, follow_symlinks=follow)
            found.add((status.st_dev, status.st_ino))
    return found
