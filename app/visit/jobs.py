"""How the open visit tells its observers, and keeps slow work off their thread, without knowing Qt."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

from resources.language import Text

Failed: TypeAlias = Callable[[Text], object]


class Event(list[Callable[..., object]]):
    """Its observers, called in the order in which they connected."""

    connect = list.append

    def emit(self, *values: object) -> None:
        for observer in self:
            observer(*values)


class Worker(Protocol):
    """Runs jobs in order, and answers on the observers' thread. The window's is `Background`."""

    def run(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Failed,
        *,
        key: str | None = None,
    ) -> None: ...

    def drop(self, key: str) -> None: ...

    def post(self, call: Callable[[], object]) -> None: ...
