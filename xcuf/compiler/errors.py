"""How a build fails."""


class BuildError(Exception):
    """The build cannot go on. Its text is ready to be shown to the user."""


def failure(message: str) -> BuildError:
    """An error that belongs to no line of a source file."""
    return BuildError(f"xcuf: error: {message}")
