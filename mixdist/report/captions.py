"""Captions: the texts that stand for columns in summaries and plots, whole or abridged."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from mixdist.report.lettering import fitting, printable, width

# Up to the last place where the stem of a matrix question may end.
_STEM = re.compile(r".*(?:[-:?.\u2013\u2014] | (?=\[))")
_LONGEST_PHRASE, _LONGEST_NAME = 24, 44  # with and without spaces, to pass for a mere name
_MENTION = 38  # characters for a caption in a sentence
_TOO_NARROW = 16  # for three pieces of a text


def captions(columns: pd.DataFrame) -> dict[Hashable, str]:
    """Each column's label, or else its name. A label that is not unique is followed by the name."""
    labels = dict(zip(columns.index, columns.get("label", [""] * len(columns)), strict=True))
    uses = Counter(label or str(name) for name, label in labels.items())
    return {
        name: f"{label} ({name})" if label and uses[label] > 1 else label or str(name)
        for name, label in labels.items()
    }


def mentions(columns: pd.DataFrame) -> dict[Hashable, object]:
    """What a sentence quotes for each column: its abridged caption, or a short name as it is."""
    whole = captions(columns)
    short = {name: text for name, text in abridged(whole, _MENTION).items() if is_long(whole[name])}
    return {name: name if text == str(name) else text for name, text in whole.items()} | short


def is_long(caption: str) -> bool:
    """Whether a caption is more like a question than a name."""
    return width(caption) > (_LONGEST_PHRASE if " " in caption else _LONGEST_NAME)


def abridged(texts: Mapping[Any, str], room: int) -> dict[Any, str]:
    """Each text in at most `room` columns, keeping what tells it from the others."""
    whole = sorted(set(map(printable, texts.values())))  # so that neighbors share the most
    short = {text: text for text in whole if width(text) <= room}
    taken, alike = set(short), defaultdict(list)
    for before, text, after in zip(["", *whole], whole, [*whole[1:], ""], strict=False):
        if text not in short:
            shared = max(_shared(text, before), _shared(text, after))
            stem = _stem(text, shared, room)
            alike[_joined(stem, text[len(stem) :], room)].append((text, stem))
    for cut, group in alike.items():
        fork = _shared(group[0][0], group[-1][0])
        for text, stem in group:
            own, number = cut, 1
            if len(group) > 1 and room > _TOO_NARROW:
                # Such as one item under two stems: start where those part.
                start = _word_start(text, fork)
                item = text[max(start, len(stem)) :]
                own = "..." + _joined(stem[start:], item, room - 3, kept=room // 4)
            short[text] = own
            while short[text] in taken:
                number += 1
                short[text] = f"{fitting(own, room - len(f' #{number}'))} #{number}"
            taken.add(short[text])
    return {key: short[printable(text)] for key, text in texts.items()}


def _shared(a: str, b: str) -> int:
    """The length of the start that two texts have in common."""
    return next((i for i, char in enumerate(a) if char != b[i : i + 1]), len(a))


def _stem(text: str, shared: int, room: int) -> str:
    """The start that a text can best do without, given that another has `shared` characters too."""
    found = _STEM.match(text, max(min(shared - room // 3, len(text) - room), 0), shared + 1)
    end = found.end() if found else _word_start(text, min(shared, len(text) - room * 2 // 3))
    return text[:end] if end >= room // 3 else ""


def _joined(stem: str, item: str, room: int, kept: int = 0) -> str:
    """An item, after as much of its stem as then fits. The stem has `kept` columns at least."""
    if not stem:
        return _cut(item, room)
    item = _cut(item, room - 3 - kept)
    head = _first_words(stem, room - 3 - width(item))
    return f"{head if width(head) > 2 else ''}...{item}"  # a letter or two say nothing


def _word_start(text: str, place: int) -> int:
    """Where the word at `place` starts, or `place` itself in a text that has no words."""
    starts = [gap.end() for gap in re.finditer("[ _]", text[:place]) if gap.end() > place - 15]
    return max(starts, default=place)


def _cut(text: str, room: int) -> str:
    """The text without its middle, cut between words where it has any."""
    if width(text) <= room:
        return text
    head = _first_words(text, (room - 3) // 2)
    return f"{head}...{_first_words(text[::-1], room - 3 - width(head))[::-1]}"


def _first_words(text: str, room: int) -> str:
    return fitting(text, room + 1).rpartition(" ")[0] or fitting(text, room)
