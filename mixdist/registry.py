"""Methods by name. Built-in methods and plugins register in the same way."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from mixdist.errors import MixdistError, suggestion


@dataclass(frozen=True, eq=False, kw_only=True)
class Definition:
    """What every measure and algorithm declares."""

    name: str
    function: Callable[..., Any]
    aliases: tuple[str, ...] = ()
    citation: str = ""
    verified: str = ""

    @property
    def arguments(self) -> int:
        """How many arguments mixdist itself passes. The function's others are options."""
        raise NotImplementedError

    @property
    def defaults(self) -> dict[str, Any]:
        """Each option with its default."""
        parameters = list(inspect.signature(self.function).parameters.values())[self.arguments :]
        return {parameter.name: parameter.default for parameter in parameters}

    @property
    def package(self) -> str:
        """The top-level module that provides the method."""
        return str(getattr(self.function, "__module__", "")).partition(".")[0]


Defined = TypeVar("Defined", bound=Definition)


@dataclass(frozen=True)
class Configured(Generic[Defined]):
    """A measure or an algorithm with the options that the user gave."""

    definition: Defined
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The method's first name."""
        return self.definition.name

    def __repr__(self) -> str:
        options = ", ".join(
            f"{name}={'<table>' if hasattr(value, 'columns') else repr(value)}"
            for name, value in self.options.items()
        )
        return f"{self.name}({options})" if options else self.name


class Registry(Generic[Defined]):
    """The measures, or the algorithms, under all their names."""

    def __init__(self, noun: str, sort: type[Defined]) -> None:
        self.noun, self._sort = noun, sort
        self._by_name: dict[str, Defined] = {}

    def add(self, definition: Defined) -> None:
        """Register a method, unless one of its names is taken."""
        names = [name.casefold() for name in (definition.name, *definition.aliases)]
        for name in names:
            if holder := self._by_name.get(name):
                raise MixdistError(
                    f"The {self.noun} name {name!r} is taken by {holder.package}. Choose another."
                )
        self._by_name.update(dict.fromkeys(names, definition))

    def configure(self, method: Any, **options: Any) -> Configured[Defined]:
        """Look up a name, or accept a configured method, and check the names of its options."""
        if isinstance(method, Configured) and isinstance(method.definition, self._sort):
            definition, options = method.definition, {**method.options, **options}
        elif isinstance(method, str):
            definition = self._find(method)
        else:
            raise MixdistError(
                f"{self.noun}= takes a name, or md.{self.noun}(name, **options), not {method!r}."
            )
        if options:
            known = definition.defaults
            for option in options.keys() - known.keys():
                raise MixdistError(
                    f"The {self.noun} {definition.name!r} has no option {option!r}. "
                    + suggestion(option, known)
                )
        return Configured(definition, options)

    def all(self) -> list[Defined]:
        """Every method, once."""
        return list(dict.fromkeys(self._by_name.values()))

    def _find(self, name: str) -> Defined:
        if definition := self._by_name.get(name.strip().casefold()):
            return definition
        raise MixdistError(
            f"There is no {self.noun} {name!r}. {suggestion(name, sorted(self._by_name))}"
        )
