"""A plot of the clusters on a map, beside the convergence of ICA's search for them."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from waymoot.arrays import Floats
from waymoot.clustering.summaries import ClusterMap, ClusterSummary
from waymoot.world.geo import centre_of

COLOURS = colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])


def draw(clusters: ClusterMap, summaries: list[ClusterSummary], caption: str) -> Figure:
    figure = Figure((12, 5.5), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    _places(left, clusters, summaries)
    _convergence(right, clusters.convergence)
    figure.legend(*left.get_legend_handles_labels(), loc="outside left upper", frameon=False)
    figure.supxlabel(caption, size="small")
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _places(axes: Axes, clusters: ClusterMap, summaries: list[ClusterSummary]) -> None:
    """Draw the places by cluster. Without positions, it plots their visits instead."""
    catalogue, places = clusters.evidence.places, clusters.places
    if np.isnan(catalogue.lat[places]).all():
        x, y = clusters.evidence.popularity[places], clusters.number.astype(float)
        axes.set(xlabel="visits", ylabel="cluster", yticks=np.unique(clusters.number))
    else:
        lat, lon = centre_of(catalogue.points[places[clusters.shapes_clusters]])
        x, y = lon + (catalogue.lon[places] - lon + 180) % 360 - 180, catalogue.lat[places]
        axes.set(xlabel="longitude", ylabel="latitude")
        axes.set_aspect(1 / max(np.cos(np.radians(lat)), 0.1), adjustable="datalim")
        axes.ticklabel_format(useOffset=False)
    for summary in summaries:
        members = (clusters.number == summary.number) & clusters.shapes_clusters
        colour = COLOURS[(summary.number - 1) % len(COLOURS)]
        usual = "".join(f", {summary.usual[name].word}" for name in ("weather", "daytime") if name in summary.usual)
        label = f"{summary.number}: {summary.size:,} place{'s' * (summary.size > 1)}{usual}"
        size = np.clip(20_000 / len(places), 8, 40)
        axes.scatter(x[members], y[members], size, color=colour, alpha=0.8, linewidths=0, label=label)
    axes.set_title("Clusters")


def _convergence(axes: Axes, convergence: Floats) -> None:
    axes.set(title="ICA's convergence", xlabel="round", ylabel="cost")
    if len(convergence):
        axes.plot(convergence[:, 1], color="#9aa7b6", label="median country")
        axes.plot(convergence[:, 0], color="#0b6bcb", label="best country")
        axes.set_ylim(0.9 * convergence[-1, 0], 1.3 * max(convergence[0, 0], np.median(convergence[:, 1]), 1e-9))
        axes.legend(frameon=False)
