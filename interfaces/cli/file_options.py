"""The options that describe another program's file, which `import` and `evaluate` share."""

from typing import Annotated

import typer

As = Annotated[str | None, typer.Option("--as", metavar="TABLE", help="What the files hold, whatever their names.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LIST",
        help="THEIRS=OURS,... or, with no header, a name for each column. - skips one. Repeat it for another table.",
    ),
]
Scale = Annotated[str | None, typer.Option(metavar="WORST..BEST", help="The file's range of ratings or trust.")]
Encoding = Annotated[str, typer.Option(help="Of text without a byte-order mark, such as windows-1252.")]
Timezone = Annotated[
    str | None,
    typer.Option(metavar="ZONE", help="Of times without an offset, such as UTC. Default: local time at each place."),
]
