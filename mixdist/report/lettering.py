"""Measuring, shortening and wrapping text that may hold any of the user's labels."""

import unicodedata


def printable(text: str) -> str:
    """The text with line breaks and control characters shown as escape sequences."""
    if text.isprintable():
        return text
    return "".join(
        repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") else char
        for char in text
    )


def width(text: str) -> int:
    """The number of terminal columns that the text takes."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def shorten(text: str, room: int) -> str:
    """Cut the middle out of a long label, since long labels often differ only at the end."""
    text = printable(text)
    if width(text) <= room:
        return text
    end = (room - 3) * 2 // 5
    return f"{fitting(text, room - 3 - end)}...{fitting(text[::-1], end)[::-1]}"


def wrap(text: str, room: int) -> list[str]:
    """Lines of at most `room` columns, broken at spaces where there are any."""
    lines = [""]
    for word in printable(text).split(" "):
        if lines[-1] and width(f"{lines[-1]} {word}") > room:
            lines.append("")
        word = f"{lines.pop()} {word}".lstrip()
        while width(word) > room:
            lines.append(fitting(word, room))
            word = word[len(lines[-1]) :]
        lines.append(word)
    return lines


def fitting(text: str, room: int) -> str:
    """As much of the start of the text as fits in `room` columns."""
    text = text[:room]
    while width(text) > room:
        text = text[:-1]
    return text
