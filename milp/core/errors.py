"""The errors that users see."""


class InputError(ValueError):
    """The input or an option is wrong. The message is one line that names the cause."""


class VerificationError(RuntimeError):
    """An answer failed an independent check, and must not be trusted."""
