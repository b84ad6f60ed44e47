"""Why a page did not load, in words."""

from urllib.parse import urlsplit

_CERTIFICATE = {
    "AUTHORITY_INVALID": "is not signed by an authority that the browser trusts",
    "COMMON_NAME_INVALID": "is for another host",
    "DATE_INVALID": "has expired or is not valid yet",
    "REVOKED": "has been revoked",
}
_OTHERS = {
    "CACHE_MISS": "It was the answer to a form, and is gone unless the form is sent again.",
    "INVALID_AUTH_CREDENTIALS": "The site asks for a password. Reload, and then answer with authenticate.",
    "BLOCKED_BY_CLIENT": "The browser or an extension stopped it, and the tab may say why.",
    "BAD_SSL_CLIENT_AUTH_CERT": "The site wants a client certificate, which only the user can choose.",
    "SSL_CLIENT_AUTH_CERT_NEEDED": "The site wants a client certificate, which only the user can choose.",
}


def is_certificate_error(code: str) -> bool:
    return code.startswith("net::ERR_CERT")


def is_users_to_pass(code: str, url: str) -> bool:
    """Past the warning, whoever poses as the site gets its cookies. Nobody can pose as this computer."""
    return is_certificate_error(code) and urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1")


def explain(code: str) -> str:
    """Chrome's code for the error, followed by what it means where that is not plain."""
    name = code.removeprefix("net::ERR_")
    if is_certificate_error(code):
        fault = _CERTIFICATE.get(name.removeprefix("CERT_"), "cannot be trusted")
        return (
            f"{code}. The site's certificate {fault}, so someone may be posing as it. "
            "The tab shows the browser's warning. Unless the site is on this computer, only the user can go past it."
        )
    return f"{code}. {_OTHERS[name]}" if name in _OTHERS else code
