"""Errors that a user can act on. Each message is one line that names the cause."""


class SlotfillError(Exception):
    """Something the user can mend; the command line prints it without a traceback."""


class InputError(SlotfillError):
    """A bad file, query or option."""


class SetupError(SlotfillError):
    """A missing or broken model, index, Java, device or server."""
