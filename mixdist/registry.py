"""The registry of measures and algorithms by name. Built-in ones and plugins register alike."""

import inspect
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, fields
from typing import Any, Generic, TypeVar

from mixdist.errors import MixdistError, counted, suggestion, warn
from mixdist.plugins import Advertised, advertised

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False, kw_only=True)
class Definition:
    """A registered measure or algorithm: its name, its function and its declared properties."""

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

    def check(self) -> None:
        """Refuse a declaration that cannot work."""
        try:
            inspect.signature(self.function).bind_partial(*[None] * self.arguments)
        except TypeError:
            raise MixdistError(
                f"The function of {self.name!r} must take {counted(self.arguments, 'argument')} "
                "before its options."
            ) from None

    def redefines(self, other: "Definition") -> bool:
        """Whether this is `other` again, as when a notebook's cell is run twice."""
        return self.package != "mixdist" and all(
            getattr(self.function, attribute, 0) == getattr(other.function, attribute, 1)
            for attribute in ("__module__", "__qualname__")
        )


Defined = TypeVar("Defined", bound=Definition)


@dataclass(frozen=True)
class Configured(Generic[Defined]):
    """A measure or an algorithm with the options that the user gave."""

    definition: Defined
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The method's registered name, not an alias."""
        return self.definition.name

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run the function. An exception in a plugin is reported under that plugin's name."""
        try:
            return self.definition.function(*arguments, **options)
        except Exception as error:
            ours = self.definition.package == "mixdist"
            if ours or isinstance(error, MixdistError | MemoryError | CancelledError):
                raise
            raise MixdistError(
                f"{self.name!r}, from {self.definition.package}, failed. "
                f"{type(error).__name__}: {error}"
            ) from error

    def __repr__(self) -> str:
        options = ", ".join(
            f"{name}={'<table>' if hasattr(value, 'columns') else repr(value)}"
            for name, value in self.options.items()
        )
        return f"{self.name}({options})" if options else self.name


class Registry(Generic[Defined]):
    """A lookup of the measures, or of the algorithms, by name or alias, in any letter case.

    A plugin is imported only when its name is asked for, or when all methods are listed.
    """

    def __init__(self, noun: str, cls: type[Defined], reserved: tuple[str, ...] = ()) -> None:
        self.noun, self._cls, self._reserved = noun, cls, reserved
        self._by_name: dict[str, Defined] = {}
        self._added_by: dict[Defined, int] = {}  # the thread that registered each

    def decorator(self, name: str, declared: Mapping[str, Any]) -> Callable[[Function], Function]:
        """The decorator that registers a function with these properties."""
        if not isinstance(name, str) or not name.strip():
            raise MixdistError(f'Give a name first, as in @md.register_{self.noun}("mine").')
        known = [each.name for each in fields(self._cls) if each.name not in ("name", "function")]
        for unknown in declared.keys() - set(known):
            raise MixdistError(f"{name!r} cannot declare {unknown!r}. {suggestion(unknown, known)}")
        aliases = declared.get("aliases", ())
        declared = {**declared, "aliases": (aliases,) if isinstance(aliases, str) else (*aliases,)}

        def register(function: Function) -> Function:
            self._add(self._cls(name=name.strip(), function=function, **declared))
            return function

        return register

    def configure(self, method: Any, /, **options: Any) -> Configured[Defined]:
        """Look up a name, or accept a configured method, and check the names of its options."""
        if isinstance(method, Configured) and isinstance(method.definition, self._cls):
            definition, options = method.definition, {**method.options, **options}
        elif isinstance(method, str):
            definition = self._find(method)
        elif registered := [each for each in self._registered() if each.function is method]:
            definition = registered[0]
        else:
            raise MixdistError(
                f"{self.noun}= takes a name, or md.{self.noun}(name, **options), not {method!r}. "
                f"To use a function of your own, register it with @md.register_{self.noun}."
            )
        known = definition.defaults if options else {}
        for option in options.keys() - known.keys():
            hint = suggestion(option, known)
            raise MixdistError(
                f"The {self.noun} {definition.name!r} has no option {option!r}. {hint}"
            )
        return Configured(definition, options)

    def all(self) -> list[Defined]:
        """Every method, once. A plugin that cannot be loaded is skipped with a warning."""
        self._load(advertised(f"mixdist.{self.noun}s"))
        return self._registered()

    def _registered(self) -> list[Defined]:
        # A copy, since another thread may be registering. No lock is held: plugins register while
        # they are imported, so it could deadlock with Python's own.
        return list(dict.fromkeys(self._by_name.copy().values()))

    def _add(self, definition: Defined) -> None:
        definition.check()
        names = [name.casefold() for name in (definition.name, *definition.aliases)]
        for name in names:
            existing = self._by_name.get(name)
            if name in self._reserved or (existing and not definition.redefines(existing)):
                owner = existing.package if existing else "mixdist"
                raise MixdistError(
                    f"The {self.noun} name {name!r} is taken by {owner}. Choose another."
                )
        self._added_by[definition] = threading.get_ident()
        self._by_name.update(dict.fromkeys(names, definition))

    def _find(self, name: str) -> Defined:
        key = name.strip().casefold()
        if key not in self._by_name:
            plugins = advertised(f"mixdist.{self.noun}s")
            self._load([plugin for plugin in plugins if plugin.name == key], needed=key)
            if key not in self._by_name:
                known = sorted({*self._by_name, *self._reserved, *(each.name for each in plugins)})
                raise MixdistError(f"There is no {self.noun} {name!r}. {suggestion(name, known)}")
        return self._by_name[key]

    def _load(self, plugins: list[Advertised], needed: str | None = None) -> None:
        failures = {}
        for plugin in plugins:
            before = self._registered()
            try:
                plugin.load()
                self._check_provides(plugin)
            except (Exception, SystemExit) as error:
                if plugin.module not in sys.modules:  # a failed import leaves nothing behind
                    self._forget_all_but(before)
                failures[plugin.module] = error
        for module, cause in failures.items():
            message = (
                f"The {self.noun} plugin {module!r} could not be loaded. "
                f"{type(cause).__name__}: {str(cause).rstrip('.')}. Fix or uninstall it."
            )
            if needed and needed not in self._by_name:
                raise MixdistError(message) from cause
            warn(message)

    def _forget_all_but(self, kept: list[Defined]) -> None:
        """Undo this thread's registrations, and leave those that others made meanwhile."""
        for name, definition in self._by_name.copy().items():
            if definition not in kept and self._added_by[definition] == threading.get_ident():
                del self._by_name[name]

    def _check_provides(self, plugin: Advertised) -> None:
        existing = self._by_name.get(plugin.name)
        if existing is None:
            raise MixdistError(f"It advertises {plugin.name!r} but does not register it")
        if existing.package == "mixdist":
            raise MixdistError(f"The name {plugin.name!r} is taken by mixdist")
