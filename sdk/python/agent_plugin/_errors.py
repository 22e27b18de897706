"""The errors that are meant to be read as they are, with no file and line."""


class Error(Exception):
    """Ends a call with this message. The model reads a tool's, so say what to do next."""


class RefusedError(Error):
    """The manifest, the user's rules or the mode forbid it. The text says what would allow it."""

    def __str__(self) -> str:
        return f"refused: {super().__str__()}"


class TooLargeError(Error):
    """It is over a limit: a file's size, the store's quota, the model's window."""

    def __str__(self) -> str:
        return f"too large: {super().__str__()}"


class FailedError(Error):
    """It was allowed, and went wrong."""
