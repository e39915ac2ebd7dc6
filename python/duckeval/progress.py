"""A progress bar on standard error, for work that lasts."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PATIENCE = 0.7  # seconds before the bar appears


@contextmanager
def progress_bar(task: str, percent_done: Callable[[], float]) -> Iterator[None]:
    finished = threading.Event()

    def draw() -> None:
        if finished.wait(PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = (task, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            line = bar.add_task(task)
            while not finished.wait(0.1):
                bar.update(line, completed=min(max(percent_done(), 0), 99))

    watcher = threading.Thread(target=draw, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
