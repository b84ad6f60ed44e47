"""The passwords in the proxy variables. Chrome takes a proxy's address from those, and drops the password."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


class Login(NamedTuple):
    username: str
    password: str


def _place(url: str) -> tuple[str | None, int]:
    parts = urlsplit(url)
    return parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


class ProxyLogins:
    """Each is given only to the proxy that its variable names."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._logins: dict[tuple[str | None, int], Login] = {}
        for name, value in sorted(environment.items()):  # Lower case comes last, and wins.
            url = value if "://" in value else f"http://{value}"
            with suppress(ValueError):
                if name.lower() in _VARIABLES and (parts := urlsplit(url)).username:
                    self._logins[_place(url)] = Login(unquote(parts.username), unquote(parts.password or ""))
        self.is_sign_in_due = bool(self._logins)

    def login_for(self, origin: str) -> Login | None:
        return self._logins.get(_place(origin))
