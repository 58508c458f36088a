"""Errors that are the user's to mend, and so are shown without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad input. The message is one sentence that names the cause and the remedy."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key  # the setting at fault, so that a form can show the error beside it


class MissingDataError(InputError):
    """A dataset is known by name, but is not on this machine."""

    def __init__(self, message: str, dataset: str) -> None:
        super().__init__(message)
        self.dataset = dataset


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """Lay errors, those of the file system too, at the door of a setting."""
    try:
        yield
    except InputError as error:
        error.key = error.key or key
        raise
    except OSError as error:
        raise InputError(
            f"Cannot use {error.filename} ({error.strerror}); mend that, or change {key}.", key
        ) from None
