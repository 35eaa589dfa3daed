"""Text for a terminal."""


def printable(text: object) -> str:
    """Names from a bag or a disk cannot send the terminal escape codes."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in str(text))
