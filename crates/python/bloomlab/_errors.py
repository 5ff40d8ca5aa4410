"""The package's exceptions."""

from __future__ import annotations

from ._results import Results


class Error(Exception):
    """Bad input, or a failure of bloomlab's own. The message gives the cause and the cure."""

    __module__ = "bloomlab"

    results: Results | None = None
    """What `inspect` found in the other files, if only some could not be read."""


class Refused(Exception):
    """Raise this from your filter's `add` to say that it has no room for the key.

    The key is then counted in the column `refused`, and not as a false negative.
    """

    __module__ = "bloomlab"
