"""Which columns drive the samples: the strongest, then the strongest after it is accounted for, and so on."""

from pymdr.exploration.columns import Column
from pymdr.exploration.confounding import determines
from pymdr.exploration.effects import Effect, Tester
from pymdr.scoring.uncertainty import LEVEL

NOTEWORTHY = 0.01  # of the variance, adjusted; with enough samples far less is significant
LARGE = 0.15  # of the variance, adjusted: noise in many genes never explains this much
_MOST_DRIVERS = 3
_MOSTLY_KNOWN = 0.7  # of the samples; a column that more of them lack cannot speak for the whole
_TECHNICAL_DISCOUNT = 0.75  # depth often follows the biology, so it must explain clearly more to be named instead
_TRIED = 3  # candidates at each step


def stands_out(effect: Effect, n_tests: int) -> bool:
    """Beyond chance although `n_tests` columns were tried.

    Few samples allow no p-value small enough for that. There a large effect counts if it passes on its own.
    """
    if not effect.adjusted_share >= NOTEWORTHY or effect.p_value >= LEVEL:
        return False
    return effect.p_value * n_tests < LEVEL or effect.p_value <= 0.002 or effect.adjusted_share >= LARGE


def is_apart_but_unproven(effect: Effect) -> bool:
    """As large and as clear as these few samples allow, as in 3 against 3."""
    return effect.adjusted_share >= LARGE and LEVEL <= effect.p_value <= effect.least_p < 0.5


def find_drivers(tester: Tester, columns: list[Column], alone: dict[str, Effect]) -> list[Effect]:
    """Forward selection by the adjusted share."""
    chosen: list[Column] = []
    drivers: list[Effect] = []
    candidates = _mostly_known(columns)
    while len(drivers) < _MOST_DRIVERS:
        if chosen:
            gains = {column.name: tester.shares(column, chosen)[1] for column in candidates}
        else:
            gains = {column.name: alone[column.name].adjusted_share for column in candidates}
        for column in _in_order_of_preference(candidates, gains)[:_TRIED]:
            effect = tester.after(column, chosen) if chosen else alone[column.name]
            if stands_out(effect, len(candidates)) or (not chosen and is_apart_but_unproven(effect)):
                break
        else:
            return drivers
        drivers.append(effect)
        chosen.append(column)
        candidates.remove(column)
    return drivers


def _mostly_known(columns: list[Column]) -> list[Column]:
    return [column for column in columns if len(column.rows) >= _MOSTLY_KNOWN * len(column.values)]


def _in_order_of_preference(columns: list[Column], gains: dict[str, float]) -> list[Column]:
    """By gain; but a coarse column goes before a finer one inside it if it holds most of that one's gain."""

    def merit(column: Column) -> float:
        return round(gains[column.name], 9) * (_TECHNICAL_DISCOUNT if column.is_technical else 1)

    ranked = sorted((column for column in columns if gains[column.name] >= NOTEWORTHY), key=merit, reverse=True)
    for column in ranked[1:]:
        is_coarser = column.is_categorical and column.n_levels < ranked[0].n_levels
        if is_coarser and merit(column) > 0.5 * merit(ranked[0]) and determines(ranked[0], column):
            return [column, *(other for other in ranked if other is not column)]
    return ranked


def label_effect(tester: Tester, labels: Column, columns: list[Column]) -> Effect:
    """The labels' effect after the other columns that matter.

    Those are found with the labels accounted for, or a strong label would hide them. A column that fixes the labels
    cannot be accounted for, and is reported as confounded instead.
    """
    chosen: list[Column] = []
    candidates = [
        column for column in _mostly_known(columns) if not determines(column, labels) and column is not labels
    ]
    while len(chosen) < _MOST_DRIVERS:
        gains = {column.name: tester.shares(column, [labels, *chosen])[1] for column in candidates}
        tried = _in_order_of_preference(candidates, gains)[:_TRIED]
        standing = (column for column in tried if stands_out(tester.after(column, [labels, *chosen]), len(gains)))
        best = next(standing, None)
        if best is None:
            break
        candidates.remove(best)
        if tester.shares(labels, [*chosen, best])[0] > 0:  # together with the others it may yet fix the labels
            chosen.append(best)
    return tester.after(labels, chosen)
