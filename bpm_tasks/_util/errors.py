"""The error that is shown to the user as one message, with no traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


class Unavailable(UserError):
    """A source or a server cannot be reached. Unlike other errors, trying again may help."""
