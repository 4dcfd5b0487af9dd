"""The imperialist competitive algorithm, searching for the number of clusters and their centres (ica-fcm, 4.2).

A country is a K x (d + 1) matrix: K candidate centres, each with an activation in its last column.
"""

import numpy as np

from waymoot.arrays import Floats, Indices, Mask
from waymoot.clustering.validity import Partitions, cs_measure, davies_bouldin
from waymoot.settings import Paper

COSTS = {"davies-bouldin": davies_bouldin, "cs": cs_measure}
PENALTY = 10
"""Added for each cluster that is too small, as both costs reward splitting off an outlier. It exceeds any fair cost."""


def find_centres(points: Floats, settings: Paper) -> tuple[Floats, Floats]:
    """The centres of the best clustering found for points in the unit cube; one centre if they are all alike.

    It also returns the convergence: the best and the median cost, at the start and after each round.
    """
    random = np.random.default_rng(settings.seed)
    if len(points) > settings.sample:
        points = points[np.sort(random.choice(len(points), settings.sample, replace=False))]
    if (points == points[0]).all():
        return points[:1], np.zeros((0, 2))
    world = World(points, settings, random)
    costs = [world.costs.copy()]
    for _ in range(settings.rounds):
        world.assimilate()
        world.revolt()
        world.recentre()
        world.swap()
        world.compete()
        costs.append(world.costs.copy())
    winner = world.countries[[world.costs.argmin()]]
    return winner[partition(points, winner).used][:, :-1], np.percentile(costs, (0, 50), axis=1).T


def active(countries: Floats) -> Mask:
    """A centre counts when its activation is above 0.5. The two highest always do."""
    activation = countries[..., -1]
    return (activation > 0.5) | (activation >= np.sort(activation, axis=1)[:, [-2]])


def partition(points: Floats, countries: Floats) -> Partitions:
    """Give each point to the nearest active centre."""
    centres = countries[..., :-1]
    squared_norms = np.where(active(countries), (centres**2).sum(axis=2), np.inf)
    squared = points @ (-2 * centres.reshape(-1, points.shape[1]).T)
    squared += squared_norms.ravel()
    labels = squared.reshape(len(points), *squared_norms.shape).argmin(axis=2).T
    return Partitions(points, labels, countries.shape[1])


def cost(points: Floats, countries: Floats, settings: Paper) -> Floats:
    """Each country's cost: the validity index of its clustering, plus penalties. Lower is better."""
    partitions = partition(points, countries)
    too_small = (partitions.used & (partitions.sizes < settings.smallest * len(points))).sum(axis=1)
    costs = COSTS[settings.cost](partitions) + PENALTY * too_small
    return np.where(partitions.used.sum(axis=1) > 1, costs, PENALTY * (settings.centres + 1))


def power(costs: Floats) -> Floats:
    """Normalised power: p_n = (max c - c_n) / sum_i (max c - c_i)."""
    lead = costs.max() - costs
    return lead / lead.sum() if lead.any() else np.full(len(costs), 1 / len(costs))


class World:
    """Countries in empires. `ruler[c]` is the imperialist over country c, and an imperialist rules itself."""

    def __init__(self, points: Floats, settings: Paper, random: np.random.Generator) -> None:
        self.points = points
        self.settings = settings
        self.random = random
        self.countries = self._random_rows((settings.countries, settings.centres))
        self.costs = cost(points, self.countries, settings)
        self.ruler = self._found_empires()

    @property
    def imperialists(self) -> Indices:
        return np.unique(self.ruler)

    @property
    def colonies(self) -> Indices:
        return np.flatnonzero(self.ruler != np.arange(len(self.ruler)))

    def assimilate(self) -> None:
        """Each colony moves U(0, beta) times its distance towards its imperialist, off course by U(-angle, angle)."""
        colonies = self.colonies
        towards = (self.countries[self.ruler[colonies]] - self.countries[colonies]).reshape(len(colonies), -1)
        length = np.linalg.norm(towards, axis=1, keepdims=True)
        ahead = towards / np.maximum(length, np.finfo(float).tiny)
        aside = self.random.normal(size=ahead.shape)
        aside -= (aside * ahead).sum(axis=1, keepdims=True) * ahead
        aside /= np.linalg.norm(aside, axis=1, keepdims=True)
        angle = np.radians(self.settings.angle) * self.random.uniform(-1, 1, length.shape)
        step = length * self.random.uniform(0, self.settings.beta, length.shape)
        move = step * (np.cos(angle) * ahead + np.sin(angle) * aside)
        self.countries[colonies] = (self.countries[colonies] + move.reshape(-1, *self.countries.shape[1:])).clip(0, 1)

    def revolt(self) -> None:
        """Each centre of each colony is drawn afresh with the revolution rate."""
        colonies = self.colonies
        shape = len(colonies), self.settings.centres
        revolts = self.random.random(shape) < self.settings.revolution
        self.countries[colonies] = np.where(revolts[..., None], self._random_rows(shape), self.countries[colonies])

    def recentre(self) -> None:
        """Each colony's centres move to the means of their members (equation 10), and it is costed."""
        colonies = self.colonies
        countries = self.countries[colonies]
        partitions = partition(self.points, countries)
        countries[partitions.used, :-1] = partitions.centres[partitions.used]
        self.countries[colonies], self.costs[colonies] = countries, cost(self.points, countries, self.settings)

    def swap(self) -> None:
        """A colony that has become better than its imperialist takes its place."""
        for imperialist in self.imperialists:
            empire = np.flatnonzero(self.ruler == imperialist)
            strongest = empire[self.costs[empire].argmin()]
            if self.costs[strongest] < self.costs[imperialist]:
                self.ruler[empire] = strongest

    def compete(self) -> None:
        """The weakest empire loses its weakest colony, most likely to the strongest, and collapses with its last.

        An empire's total cost is its imperialist's plus xi times the mean of its colonies'.
        """
        imperialists, colonies = self.imperialists, self.colonies
        if len(imperialists) == 1:
            return
        empires = [colonies[self.ruler[colonies] == imperialist] for imperialist in imperialists]
        totals = self.costs[imperialists] + self.settings.xi * np.array([self.costs[own].mean() for own in empires])
        weakest = totals.argmax()
        chances = power(totals) - self.random.random(len(totals))
        chances[weakest] = -np.inf
        victor, losing = imperialists[chances.argmax()], empires[weakest]
        self.ruler[losing[self.costs[losing].argmax()]] = victor
        if len(losing) == 1:
            self.ruler[imperialists[weakest]] = victor

    def _found_empires(self) -> Indices:
        """The best countries rule. Each gets one colony, and a share of the rest by its normalised power."""
        imperialists, colonies = np.split(self.costs.argsort(kind="stable"), [self.settings.imperialists])
        spare = len(colonies) - len(imperialists)
        shares = 1 + np.diff((power(self.costs[imperialists]).cumsum() * spare).round().astype(int), prepend=0)
        ruler = np.arange(len(self.costs))
        ruler[self.random.permutation(colonies)] = np.repeat(imperialists, shares)
        return ruler

    def _random_rows(self, shape: tuple[int, int]) -> Floats:
        """Centres on points drawn at random, with random activations."""
        centres = self.points[self.random.integers(len(self.points), size=shape)]
        return np.concatenate([centres, self.random.random((*shape, 1))], axis=2)
