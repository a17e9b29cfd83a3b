"""Match labels that differ only in stray spaces, Unicode form, letter case or a full stop."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import date
from typing import Any

import pandas as pd

from mixdist.errors import MixdistError, listing
from mixdist.table.labels import MISSING, Factor, sorted_labels

UNKNOWN = -2  # the code of a label that matches no level

_MEANINGFUL_SHARE = 0.25  # a second spelling this common is unlikely to be a typing error
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
_INVISIBLE = " \u200b\u200e\u200f\u2060\ufeff"


def tidy(text: str) -> str:
    """Text without outer spaces, in composed Unicode form, with one kind of space."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", text).strip().strip(_INVISIBLE))


def folded(text: str) -> str:
    """Tidy text in lower case and ordinary width, without a full stop after its last word."""
    text = text.casefold() if text.isascii() else text.translate(_NARROW).casefold()
    return text[:-1] if text[-1:] == "." and text[-2:-1].isalpha() else text


def merge_spellings(
    factor: Factor, name: Hashable, *, ignores_case: bool = False
) -> tuple[Factor, list[str]]:
    """The factor with each label's spellings merged and blanks made missing, and notes on that.

    Two common spellings in different letter case are an error, unless it `ignores_case`.
    """
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    texts = [tidy(str(label)) for label in factor.labels]
    keys = list(map(folded, texts))
    for key, text, count in zip(keys, texts, factor.counts, strict=False):
        if key:
            spellings[key][text] += count

    levels = [_most_frequent(counts, name, ignores_case) for counts in spellings.values()]
    code_of = {key: code for code, key in enumerate(spellings)}
    codes = [code_of.get(key, MISSING) for key in keys]
    return factor.recoded(codes, levels), respelling_notes(name, factor.labels, codes, levels)


def match_levels(labels: Sequence[Any], levels: Sequence[Any], *, digits: bool) -> list[int]:
    """The code of each label among `levels`: MISSING for a blank, UNKNOWN if none fits.

    An exact match comes first, then one up to spaces and Unicode form, then one up to letter
    case. A number matches its digits as text; with `digits`, text matches a number too. The
    text "True" always matches True.
    """
    exact = {level: code for code, level in enumerate(levels)}
    if all(label in exact for label in labels):
        return [exact[label] for label in labels]

    # A column of dates is read as Timestamps, which do not equal them.
    exact |= {pd.Timestamp(level): code for level, code in exact.items() if type(level) is date}
    tidied: dict[str, int] = {}
    loose: dict[str, int] = {}
    for code, level in enumerate(levels):
        if isinstance(level, str | bool) or digits:
            text = tidy(str(level))
            tidied[text] = UNKNOWN if text in tidied else code
            loose[folded(text)] = UNKNOWN if folded(text) in loose else code

    def match(label: Any) -> int:
        label = pd.Timestamp(label) if type(label) is date else label
        if label in exact:
            return exact[label]
        text = tidy(str(label))
        return tidied.get(text, loose.get(folded(text), UNKNOWN)) if text else MISSING

    return [match(label) for label in labels]


def unmatched_labels(labels: Sequence[Any], codes: Sequence[int]) -> list[Any]:
    """The labels for which `match_levels` found no level, sorted."""
    return sorted_labels([labels[i] for i, code in enumerate(codes) if code == UNKNOWN])


def respelling_notes(
    name: Hashable, labels: Sequence[Any], codes: Sequence[int], levels: Sequence[Any]
) -> list[str]:
    """A note on the labels that were read as a level spelt otherwise, if there are any."""
    changes = sorted(
        f"{label!r} as {levels[code]!r}"
        for label, code in zip(labels, codes, strict=True)
        if code >= 0 and isinstance(label, str) and label != str(levels[code])
    )
    if not changes:
        return []
    more = f" and {len(changes) - 3:,} more" if len(changes) > 3 else ""
    return [f"Spellings were merged in column {name!r}: {', '.join(changes[:3])}{more}."]


def _most_frequent(counts: Counter[str], name: Hashable, ignores_case: bool) -> str:
    ranked = sorted(counts, key=lambda spelling: (-counts[spelling], spelling))
    if ignores_case or len({spelling.casefold() for spelling in ranked[:2]}) > 1:
        return ranked[0]
    if len(ranked) > 1 and counts[ranked[1]] >= _MEANINGFUL_SHARE * counts.total() > 0:
        fold = "lower" if len({spelling.lower() for spelling in ranked}) == 1 else "casefold"
        raise MixdistError(
            f"Column {name!r} has {listing(ranked)}, which differ only in letter case, and more "
            f"than one is common. If they mean the same, use df[{name!r}].str.{fold}(). If they "
            f'do not, use df[{name!r}].astype("category").'
        )
    return ranked[0]
