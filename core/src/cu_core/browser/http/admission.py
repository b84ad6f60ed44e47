"""What cu's servers on loopback have in common. Any page in any browser can send them requests."""

import hmac
from collections.abc import Mapping

from cu_core.errors import Refused
from cu_core.wire.peer import RpcError


def refuse_foreign(headers: Mapping[str, str], port: int | str) -> None:
    """Refuse a request that names another host, or that another site's page sent."""
    hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
    if headers.get("host", "").lower() not in hosts:
        raise RpcError("Host not allowed", 403, Refused.kind)
    if headers.get("origin") not in (None, *(f"http://{host}" for host in hosts)):
        raise RpcError("Origin not allowed", 403, Refused.kind)


def is_token(given: str, token: str) -> bool:
    return bool(token) and hmac.compare_digest(given.encode(errors="replace"), token.encode())
