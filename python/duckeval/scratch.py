"""Temporary files and folders, kept track of so that a sudden stop can still remove them."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_in_use: set[Path] = set()


def new_path(folder: Path | None = None) -> Path:
    """A name that nothing has yet, by default in the system's temporary folder."""
    path = (folder or Path(tempfile.gettempdir())) / f".duckeval-{uuid.uuid4().hex}"
    _in_use.add(path)
    return path


@contextmanager
def path(folder: Path | None = None) -> Iterator[Path]:
    name = new_path(folder)
    try:
        yield name
    finally:
        _remove(name)


def remove_all() -> None:
    for name in list(_in_use):
        _remove(name)


def _remove(name: Path) -> None:
    if name.is_dir():
        shutil.rmtree(name, ignore_errors=True)
    else:
        name.unlink(missing_ok=True)
    _in_use.discard(name)
