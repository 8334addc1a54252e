"""What softgrade raises and warns with."""

import warnings


class SoftgradeError(ValueError):
    """A mistake that the user can put right. The message is one line and names the cause."""


class SoftgradeWarning(UserWarning):
    """Something to check in a result that was still produced."""


def warn(message: str) -> None:
    warnings.warn(message, SoftgradeWarning, stacklevel=3)
