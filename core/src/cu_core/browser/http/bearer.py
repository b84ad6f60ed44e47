"""The HTTP API's bearer token, kept in a private file."""

import secrets

from cu_core.system import paths
from cu_core.system.versioned_json import Versioned, VersionedFile


class Token(Versioned):
    token: str = ""


def token_store() -> VersionedFile[Token]:
    return VersionedFile(paths.private_dir() / "browser-token.json", Token)


def bearer_token(*, renew: bool = False) -> str:
    with token_store().editing() as stored:
        stored.token = stored.token if stored.token and not renew else secrets.token_urlsafe(32)
        return stored.token
