"""The command `clusters`."""

from pathlib import Path
from typing import Annotated

import typer

from interfaces.cli.terminal import out, plain, print_json, say
from ontology.accounts import CLUSTERAG
from ontology.errors import WaymootError
from waymoot import demo as town
from waymoot.home import Home

commands = typer.Typer()
FORMATS = (".png", ".svg", ".pdf")


@commands.command()
def clusters(
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Also draw them, beside ICA's convergence. Or .svg, .pdf.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with every cluster's places.")] = False,
) -> None:
    """Describe the clusters that ClusterAg found at its latest tuning."""
    if plot and (plot.suffix.lower() not in FORMATS or not plot.parent.is_dir()):
        raise WaymootError(f"--plot takes a file ending in {', '.join(FORMATS)} in a folder that exists, not {plot}")
    from waymoot.clustering.summaries import ClusterMap
    from waymoot.store import generations
    from waymoot.store.database import Store
    from waymoot.store.mirror import Mirror

    home = Home.find()
    store = Store.open(home)
    found = ClusterMap(Mirror(store).latest(), generations.load_model(store, CLUSTERAG))
    summaries = found.summaries()
    if json:
        ids = found.evidence.places.named(found.places)
        described = [p.model_dump() | {"places": ids[found.number == p.number].tolist()} for p in summaries]
        print_json(
            {"clusters": described, "convergence": [{"best": b, "median": m} for b, m in found.convergence.tolist()]}
        )
    for summary in () if json else summaries:
        out.print(plain(f"Cluster {summary.number}. Places: {summary.size:,}. Visits: {summary.visits:,}.", "bold"))
        for line in summary.in_words():
            out.print(plain(f"  {line}"), soft_wrap=True)
    if home.demo:
        say(f"{town.NOTICE}.")
    if plot:
        from interfaces.cluster_plot import draw

        draw(found, summaries, town.NOTICE if home.demo else "").savefig(plot, dpi=130)
        say(f"Wrote {plot}.")
