"""The kinds of plot that a result offers, and the choice among them."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes

from mixdist.errors import MixdistError, listing, suggestion
from mixdist.report.plots.canvas import canvas_for
from mixdist.table.roles import as_names


@dataclass(frozen=True)
class PlotKind:
    """One kind of plot that a result offers.

    `draw` takes a canvas and the keywords in `options`. `obstacle`, unless empty, says why this
    result cannot be plotted so.
    """

    draw: Callable[..., Axes]
    options: tuple[str, ...] = ()
    obstacle: str = ""


def plot(kinds: Mapping[str, PlotKind], kind: str, ax: Axes | None, **options: Any) -> Axes:
    """Draw one kind with those options that are not None. A refusal opens no figure."""
    apply = [name for name, each in kinds.items() if not each.obstacle]
    offer = f"The kinds that apply here are {listing(apply)}." if apply else "No kind applies here."
    if not isinstance(kind, str) or kind not in kinds:
        nearest = suggestion(kind, kinds)
        hint = f"{nearest} " if nearest.endswith("?") else ""
        raise MixdistError(f"There is no plot of kind {kind!r}. {hint}{offer}")
    if obstacle := kinds[kind].obstacle:
        raise MixdistError(f"Cannot plot {kind!r}: {obstacle}. {offer}")
    given = {name: value for name, value in options.items() if value is not None}
    if stray := [name for name in given if name not in kinds[kind].options]:
        takes = " and ".join(f"{name}=" for name in kinds[kind].options) or "no options"
        raise MixdistError(f"The plot {kind!r} does not take {stray[0]}=. It takes {takes}.")
    return kinds[kind].draw(canvas_for(ax), **given)


def select(given: Any, known: Iterable[Hashable], noun: str) -> list[Any]:
    """The `given` name or names without repeats. Each must be among the `known` ones."""
    own = {name: name for name in known}
    names = list(as_names(given))
    if not names:
        raise MixdistError(f"No {noun} was given. Choose from {listing(own)}.")
    for name in names:
        if not isinstance(name, Hashable) or name not in own:
            raise MixdistError(f"There is no {noun} {name!r} to plot. {suggestion(name, own)}")
    return list(dict.fromkeys(own[name] for name in names))


def select_one(given: Any, known: Iterable[Hashable], noun: str) -> Any:
    """Exactly one of the `known` names."""
    if len(names := select(given, known, noun)) > 1:
        raise MixdistError(f"This plot shows one {noun} at a time, not {listing(names)}.")
    return names[0]
