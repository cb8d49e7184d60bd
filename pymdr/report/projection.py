"""What the shell says of new samples that were placed."""

import numpy as np
import pandas as pd

from pymdr._support.wording import listed

_UNSURE = 0.7
_FEW_FOREIGN = 0.1
_MOST_FOREIGN = 0.5


def describe_projection(is_foreign: pd.Series, predicted: pd.Series | None, confidence: pd.Series | None) -> list[str]:
    """The columns are indexed by sample."""
    lines = [_foreign(is_foreign)]
    if predicted is None or confidence is None or is_foreign.all():
        return lines
    is_familiar = ~is_foreign.to_numpy()
    counts = predicted[is_familiar].value_counts()
    classes = ", ".join(f"{name} ({count:,})" for name, count in counts.items() if count)
    whose = "The others'" if is_foreign.any() else "Their"
    lines.append(f"{whose} classes, by a vote of the nearest reference samples: {classes}.")
    unsure = predicted.index[is_familiar & (confidence.to_numpy() < _UNSURE)]
    if len(unsure):
        lines.append(f"Unsure, with under {_UNSURE:.0%} of the vote: {listed(list(map(str, unsure)))}.")
    return lines


def _foreign(is_foreign: pd.Series) -> str:
    count, share = int(is_foreign.sum()), np.mean(is_foreign)
    if not count:
        return "Every new sample resembles some of the reference."
    names = listed(list(map(str, is_foreign.index[is_foreign.to_numpy()])))
    sentence = f"Unlike anything in the reference: {count:,} of the {len(is_foreign):,} new samples ({names})."
    if share <= _FEW_FOREIGN:
        return f"{sentence} Up to 1 in 20 ordinary samples is flagged too, so check these before you drop any."
    sentence += " Do not trust their places or classes."
    if share > _MOST_FOREIGN:
        return f"{sentence} So many point to a difference of the whole set, such as a batch, platform or tissue."
    return sentence
