"""Libraries that are partly another class's, as after a contamination.

Genes that are all but off in a sample's own class and high in another show what share of it is that other.
"""

from itertools import permutations

import numpy as np

from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.design.variables import Variable
from pymdr.exploration.flags import Action, Flag
from pymdr.findings import Check, ColumnName, SampleName, Size, Status, Words, finding

_MARKER_GAP = 4  # in doublings, between the classes' medians
_FEWEST_MARKERS, _MOST_MARKERS = 20, 200
_LEAST_SHARE = 0.05
_ALONE = 4  # times the share in any classmate; tumours that all hold some normal tissue are no mixtures
_EVEN = 0.25  # of the median marker's share, which three markers in four must show
_MOST_CLASSES = 8
_MOST_OF_ONE = 0.8


def can_show_mixtures(factor: Variable) -> bool:
    return (
        factor.has_classes
        and factor.n_levels <= _MOST_CLASSES
        and np.bincount(factor.codes[factor.is_known]).min() >= 3
    )


def find_mixtures(
    samples: Samples, names: list[str], factor: Variable, base: float, zero_is_off: bool
) -> list[Flag] | None:
    """`base` is that of the values' logarithm. None if no two classes differ enough to show a mixture."""
    members = factor.columns(np.arange(samples.n_samples)).T

    def doublings(logs: Array) -> Array:
        """The 1 that was added before the logarithm of counts would hide the gaps between weak genes."""
        return np.log2(base ** np.maximum(logs, 0) - _MOST_OF_ONE) if zero_is_off else logs * np.log2(base)

    means, shares = doublings(samples.weighted_sums(members / members.sum(axis=1, keepdims=True))), {}
    for home, other in permutations(range(factor.n_levels), 2):
        # The mixture itself narrows the gap between the means, so they only shortlist the genes.
        shortlist = np.argsort(means[home] - means[other])[:_MOST_MARKERS]
        logs = samples.part(genes=shortlist).dense()
        low, high = (doublings(np.median(logs[factor.codes == code], axis=0)) for code in (home, other))
        logs = logs[:, high - low >= _MARKER_GAP]
        if logs.shape[1] >= _FEWEST_MARKERS:
            levels = base ** (logs - logs.max(axis=0))
            shares[home, other] = _shares(levels, factor.codes == home, factor.codes == other)
    flags: dict[int, Flag] = {}
    for (home, other), share in shares.items():
        rows = np.flatnonzero(factor.codes == home)
        next_highest, row = rows[np.argsort(share[rows])[-2:]].tolist()
        keeps_its_own = (other, home) in shares and shares[other, home][row] >= 2 * _LEAST_SHARE  # or it is a swap
        if share[row] >= max(_LEAST_SHARE, _ALONE * share[next_highest]) and keeps_its_own:
            size = share[row] / (share[row] + shares[other, home][row])
            flags.setdefault(
                row, Mixture(row, names[row], factor.name, factor.levels[home], factor.levels[other], float(size))
            )
    return list(flags.values()) if shares else None


def _shares(levels: Array, is_home: Array, is_other: Array) -> Array:
    """How far each sample is on the way from its own class's levels to the other's, in the median marker.

    A mixture has all of the other's markers. A sample with only some of them is of a third kind, and gets 0.
    """
    home, other = np.median(levels[is_home], axis=0), np.median(levels[is_other], axis=0)
    quartile, median = np.quantile((levels - home) / np.maximum(other - home, 1e-12), [0.25, 0.5], axis=1)
    return np.where(quartile >= _EVEN * median, median, 0)


@finding("mixed", Check.SAMPLES, Status.STOP)
class Mixture(Flag):
    listed_as = "mixed"

    sample: SampleName
    column: ColumnName
    recorded: str
    other_class: str
    share: Size

    @property
    def action(self) -> Action:
        return Action.DROP

    def words(self) -> Words:
        return Words(
            f"{self.sample} looks like a mixture: about {self.share:.0%} of it is of the {self.column!r} "
            f"{self.other_class}.",
            "It has that class's marker genes beside its own, and its classmates do not.",
            "Check how that library was made.",
            "Mixtures",
            self.sample,
        )
