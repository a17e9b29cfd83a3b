"""Cache a function's result on its first argument, so that it lives as long as that does."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

Owner = TypeVar("Owner")
Rest = ParamSpec("Rest")
Value = TypeVar("Value")


def memoized(
    function: Callable[Concatenate[Owner, Rest], Value],
) -> Callable[Concatenate[Owner, Rest], Value]:
    """Keep results in the dict `owner.cache`, under the function and its other arguments.

    No two functions can then share a key, and a result has the type that its function returns.
    """

    @wraps(function)
    def recall(owner: Any, /, *rest: Any, **named: Any) -> Any:
        memo, key = owner.cache, (recall, *rest, *named.items())
        if key not in memo:
            memo[key] = function(owner, *rest, **named)
        return memo[key]

    return recall
