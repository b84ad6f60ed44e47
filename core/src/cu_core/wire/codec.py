"""JSON decoding for text from JavaScript, which may hold half of a surrogate pair."""

from typing import Any, TypeVar, overload

import msgspec

T = TypeVar("T")
Encoded = bytes | bytearray | msgspec.Raw
encode = msgspec.json.Encoder().encode
"""Encode a value as JSON bytes. msgspec structs are accepted too."""


@overload
def decode(raw: Encoded) -> Any: ...
@overload
def decode(raw: Encoded, shape: type[T]) -> T: ...
def decode(raw: Encoded, shape: Any = Any) -> Any:
    """Decode JSON, checked against `shape` if one is given. Raises `msgspec.DecodeError`.

    A lone surrogate, which msgspec and model APIs refuse, becomes U+FFFD.
    """
    try:
        return msgspec.json.decode(raw, type=shape)
    except msgspec.ValidationError:
        raise
    except RecursionError:
        raise msgspec.DecodeError("JSON is nested too deeply") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        import json

        try:
            text = json.dumps(json.loads(bytes(raw)), ensure_ascii=False)
        except (ValueError, RecursionError):
            raise msgspec.DecodeError(str(error)) from None
        return msgspec.json.decode(
            text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), type=shape
        )
