"""What pymdr raises and warns with, besides plain ValueError."""

from pymdr._support.wording import spelling


class OptionError(ValueError):
    """The value of one option is not allowed. `option` is its name in Python; the message starts with its spelling."""

    def __init__(self, option: str, problem: str) -> None:
        super().__init__(option, problem)
        self.option = option
        self._message = f"{spelling().option(option)} {problem}"

    def __str__(self) -> str:
        return self._message


class DegenerateError(ValueError):
    """These data and parameters have no meaningful embedding."""


class EmptySelectionError(ValueError):
    """These settings select no gene."""


class TooLargeError(ValueError):
    """The problem does not fit in this machine's memory."""


class DownloadError(ValueError):
    """A server could not be reached, refused, or did not deliver the file."""


class PymdrWarning(UserWarning):
    """The base of every warning of pymdr."""


class DisconnectedGraphWarning(PymdrWarning):
    """The neighbour graph fell into parts, which were joined."""


class ConversionWarning(PymdrWarning):
    """Something could not be carried between R and Python unchanged."""


class RawValuesWarning(PymdrWarning):
    """A reducer was given counts or intensities that no logarithm has been taken of."""
