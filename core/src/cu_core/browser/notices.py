"""Things that happened beside an operation, which its caller is told of with the result."""

from msgspec import Struct


class Notice(Struct, frozen=True):
    text: str


class DownloadNotice(Notice, frozen=True):
    """A download has begun, ended or failed."""


class ChooserNotice(Notice, frozen=True):
    """A file chooser is waiting for an upload."""


class NewTabNotice(Notice, frozen=True):
    """The page has opened another tab."""


class PendingNotice(Notice, frozen=True):
    """What an action set off has outlasted the wait for it."""


class ValueNotice(Notice, frozen=True):
    """A field holds what it was given, but in another form."""
