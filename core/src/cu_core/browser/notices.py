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


class PasswordNotice(Notice, frozen=True):
    """A site or a proxy asks for a password."""


class ErrorPageNotice(Notice, frozen=True):
    """The tab shows one of the browser's own error pages."""


class QuotingNotice(Notice, frozen=True):
    """Its `quote` is added only if all of `sites` are approved."""

    sites: frozenset[str]
    quote: str
