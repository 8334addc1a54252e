"""The mistakes that have an HTTP status of their own. Any other `SoftgradeError` is a 400."""

from softgrade.errors import SoftgradeError


class NotFound(SoftgradeError):
    """There is no such draft or sentence."""


class Conflict(SoftgradeError):
    """The request was made for a state that the draft, or the server, is not in."""
