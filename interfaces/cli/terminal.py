"""Printing. Results go to standard output and all else to standard error. Text from users is always escaped."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic_core import to_json
from rich import box, progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from waymoot.progress import Progress

PIPE_WIDTH = 160
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

out = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else PIPE_WIDTH)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def escaped(text: str) -> str:
    """Escape the characters that would move the cursor, change colours or reverse the direction of a line."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def plain(text: str, style: str = "") -> Text:
    """Escaped text, which Rich does not read as markup."""
    return Text(escaped(text), style)


def lines(texts: Iterable[str]) -> Text:
    return Text("\n").join(map(plain, texts))


def say(text: str) -> None:
    """Print a message that is not a result, to standard error."""
    err.print(lines(text.split("\n")))


def print_error(text: str) -> None:
    err.print(Text("waymoot: ", "red") + lines(text.split("\n")))


def print_json(value: Any) -> None:
    print(to_json(value, ensure_ascii=True).decode(), flush=True)


def table(*columns: str | Column) -> Table:
    columns = tuple(Column(column, overflow="fold") if isinstance(column, str) else column for column in columns)
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def figures(header: str) -> Column:
    """A right-aligned column, for numbers."""
    return Column(plain(header), justify="right", no_wrap=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Show a progress bar, if standard error is a terminal. It pulses until the work first reports its progress."""
    columns = "{task.description}", progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(
        *columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda share: bar.update(task, total=1, completed=share)
