"""The two ways in which input, rather than merflow, can be at fault."""


class InputError(Exception):
    """A problem that stops the run. The message names the file, the cause and the way out."""


class UnusableError(Exception):
    """One song's file cannot be used. The song is skipped, and the message is the reason."""
