"""What the clipboard of macOS or Windows holds besides plain text, going by the names of its formats."""

import sys
from typing import NamedTuple

_MAC_RICH = {
    *("public.html", "public.rtf", "com.apple.flat-rtfd"),
    *("public.png", "public.tiff", "com.adobe.pdf", "public.file-url"),
}
_MAC_SECRET = "org.nspasteboard.ConcealedType"
_WINDOWS_RICH = ("HTML Format", "Rich Text Format")
_WINDOWS_SECRET = ("ExcludeClipboardContentFromMonitorProcessing", "Clipboard Viewer Ignore")


class Marks(NamedTuple):
    """What the formats say of a copy."""

    is_rich: bool = False
    """It has formatting, a picture or files, which its text does not carry."""
    is_secret: bool = False


def read_marks() -> Marks:
    if sys.platform == "darwin":
        from AppKit import NSPasteboard

        types = set(NSPasteboard.generalPasteboard().types() or ())
        return Marks(bool(types & _MAC_RICH), _MAC_SECRET in types)
    if sys.platform == "win32":
        from win32clipboard import IsClipboardFormatAvailable, RegisterClipboardFormat
        from win32con import CF_DIB, CF_ENHMETAFILE, CF_HDROP

        rich = (CF_DIB, CF_ENHMETAFILE, CF_HDROP, *map(RegisterClipboardFormat, _WINDOWS_RICH))
        secret = map(RegisterClipboardFormat, _WINDOWS_SECRET)
        return Marks(any(map(IsClipboardFormatAvailable, rich)), any(map(IsClipboardFormatAvailable, secret)))
    return Marks()
