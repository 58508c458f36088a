"""What reading a run's files raises when they are damaged, gone, or of a newer format."""

from dialtui.errors import InputError

UNREADABLE = (InputError, OSError, ValueError, LookupError, TypeError, AttributeError)


def reason(error: Exception) -> str:
    if isinstance(error, InputError | OSError):
        return str(error)
    return "its files are damaged, or were written by another version of dialtui."
