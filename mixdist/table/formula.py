"""Parse a formula into terms. Nothing in it is ever run, and the table is not consulted."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from mixdist.errors import MixdistError, suggestion

Kind = Literal["ordinal", "nominal", "numeric"]

_KINDS: dict[str, Kind] = {
    "ordinal": "ordinal",
    "ordered": "ordinal",
    "nominal": "nominal",
    "C": "nominal",
    "numeric": "numeric",
}
MULTI = "multi"  # not a kind: the column becomes several
_QUOTED = re.compile(r"""`[^`]*`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)
_STRING = re.compile(r"""([rR]?)("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""", re.DOTALL)
_BACKSLASH = re.compile(r"""(\\[\n\\'"abfnrtv0-7xNuU])|\\""")
_MASK = re.compile(r"_quoted_(\d+)_")
_CALL = re.compile(r"([\w.]+)\(\s*([\w.]+)\s*(?:,(.*))?\)", re.DOTALL)
_GRAMMAR = (
    "A formula has column names (in backticks if they hold spaces or symbols), '.', '+', '-', "
    "ordinal(x), ordinal(x, ['low', 'high']), nominal(x), numeric(x) and multi(x)."
)


@dataclass(frozen=True)
class Term:
    """One term of a formula: a column that is added or `removed`. A `name` of None is the dot."""

    name: str | None
    removed: bool = False
    kind: Kind | None = None
    levels: list[object] | None = None
    separator: str | None = None  # of a multi-select column; empty if it is to be found


@dataclass(frozen=True)
class Formula:
    """A formula's text, the name on the left of `~` if any, and the terms on its right."""

    text: str
    truth: str | None
    terms: list[Term]


def parse_formula(text: str) -> Formula:
    """Split a formula into its terms."""
    return _Parser(text).formula()


class _Parser:
    """The parser of one formula, on formulaic's tokenizer."""

    def __init__(self, text: str) -> None:
        # formulaic loses count of the brackets in a level such as "(0, 10]", so quoted text is
        # masked before the tokenizer sees it.
        self.text = text
        self.quoted: list[str] = []
        self.masked = _QUOTED.sub(self._mask, text)
        if len(_MASK.findall(self.masked)) != len(self.quoted):
            raise self._refusal("it has a name of the form _quoted_1_, which needs backticks")

    def formula(self) -> Formula:
        left, _, right = self.masked.rpartition("~")
        if "~" in left:
            raise self._refusal("it has more than one '~'")
        terms = list(self._terms(right))
        if not left.strip():
            return Formula(self.text, None, terms)
        truth, *others = self._terms(left)
        if others or truth.name is None or truth.removed:
            raise self._refusal("the left of '~' must be the one column of known classes")
        return Formula(self.text, truth.name, terms)

    def _terms(self, side: str) -> Iterator[Term]:
        brackets = [False]  # whether the terms of each open bracket are being removed
        minus, wants_term = False, True
        for kind, token in self._tokens(side):
            if kind == "operator" and token in ("+", "-") and not minus:
                minus, wants_term = token == "-", True
            elif token == "(" and wants_term:
                brackets.append(brackets[-1] != minus)
                minus = False
            elif token == ")" and not wants_term and len(brackets) > 1:
                brackets.pop()
            elif kind in ("operator", "context"):
                raise self._refusal(f"{token!r} has no meaning there")
            elif not wants_term:
                raise self._refusal(f"a '+' or '-' is missing before {self._unmask(token)}")
            else:
                yield self._term(token, kind == "python", brackets[-1] != minus)
                minus, wants_term = False, False
        if wants_term or len(brackets) > 1:
            raise self._refusal("it ends too early")

    def _tokens(self, side: str) -> list[tuple[str, str]]:
        # Not by submodule: threads that import different ones can see the package half initialized.
        import formulaic

        try:
            tokens = formulaic.parser.algos.tokenize(side)
            return [(token.kind.value, token.token) for token in tokens if token.kind]
        except formulaic.errors.FormulaicError:
            raise self._refusal("a bracket or a quotation mark is not closed") from None

    def _term(self, token: str, is_call: bool, removed: bool) -> Term:
        if not is_call:
            return Term(None if token == "." else self._name(token), removed)
        call = _CALL.fullmatch(token)
        if not call:
            raise self._refusal(f"{self._unmask(token)} is not a column, and no code is run")
        function, name, arguments = call.groups()
        column = None if name == "." else self._name(name)
        if function == MULTI:
            return Term(column, removed, separator=self._separator(self._unmask(arguments or "")))
        if function not in _KINDS:
            hint = suggestion(function, [*_KINDS, MULTI])
            raise self._refusal(f"{self._unmask(function)}() is not a kind of column", hint)
        levels = None
        if arguments and arguments.strip():
            if _KINDS[function] != "ordinal":
                raise self._refusal(f"{function}() takes a column and nothing else")
            levels = self._levels(self._unmask(arguments))
        return Term(column, removed, _KINDS[function], levels)

    def _separator(self, argument: str) -> str:
        separator = _literal(argument, "sep") if argument.strip() else ""
        if not isinstance(separator, str):
            raise self._refusal("multi() takes a column and at most a separator in quotes")
        return separator

    def _levels(self, argument: str) -> list[object]:
        if not isinstance(levels := _literal(argument, "levels"), list | tuple):
            literal = re.sub(r"^\s*levels\s*=", "", argument).strip()
            raise self._refusal(f"the levels {literal} are not a plain list of values")
        return list(levels)

    def _name(self, token: str) -> str:
        name = self._unmask(token)
        return name[1:-1] if _MASK.fullmatch(token) else name

    def _mask(self, match: re.Match[str]) -> str:
        self.quoted.append(match[0])
        return f"_quoted_{len(self.quoted) - 1}_"

    def _unmask(self, text: str) -> str:
        return _MASK.sub(lambda match: self.quoted[int(match[1])], text)

    def _refusal(self, cause: str, remedy: str = _GRAMMAR) -> MixdistError:
        return MixdistError(f"Cannot read the formula {self.text!r}: {cause}. {remedy}")


def _literal(argument: str, keyword: str) -> object:
    """The plain value that an argument spells, with or without its keyword, or else None."""
    text = re.sub(rf"^\s*{keyword}\s*=", "", argument).strip()
    try:
        return ast.literal_eval(_STRING.sub(_with_plain_backslashes, text))
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None


def _with_plain_backslashes(string: re.Match[str]) -> str:
    """Double any stray backslash: Python warns of it, and warning filters are not thread-safe."""
    if string[1]:
        return string[0]
    return _BACKSLASH.sub(lambda found: found[1] or r"\\", string[0])
