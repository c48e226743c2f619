"""A bar on stderr for work that goes clip by clip."""

from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def track[Item](items: Iterable[Item], count: int, description: str) -> Iterator[Item]:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        yield from bar.track(items, count, description=description)
