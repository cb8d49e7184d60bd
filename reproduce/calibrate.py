"""Every claim that pymdr can make, with its false rate and its power: python reproduce/calibrate.py [RUNS [WORD]]

A trial runs a public function on samples whose truth is known, and says which claims it made. A claim counts once for
a run, whichever column or sample it names. Prints the tables of docs/calibration.md; WORD chooses trials by name.
"""

import sys
import warnings
from collections.abc import Callable

import gene_lists
import joblib
import numpy as np
import pandas as pd
from null_samples import DATA, SOURCES, Source, simulated
from real_studies import HARMS, STUDIES, SWAPS, swap, untouched
from trials import NULLS, PLANTED, Trial

N_RUNS = 100


def _run(trial: Trial, source: Source, seed: int) -> dict[str, float]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return trial(np.random.default_rng(seed), source)


def shares(trial: Trial, source: Source, n_runs: int, n_jobs: int = -1) -> pd.Series:
    """By claim, the share of the runs that made it."""
    runs = joblib.Parallel(n_jobs)(joblib.delayed(_run)(trial, source, seed) for seed in range(n_runs))
    return pd.DataFrame(runs, dtype=float).mean()


def quick_table() -> pd.DataFrame:
    """For the test suite, which has no real sets."""
    chosen = [(True, NULLS, name, 30) for name in ("12 columns", "donors inside arms")]
    chosen += [(False, PLANTED, name, 10) for name in ("an effect", "two labels exchanged")]
    rows = [
        (name, claim, is_null, share)
        for is_null, trials, name, n_runs in chosen
        for claim, share in shares(trials[name], simulated, n_runs, n_jobs=1).items()
        if claim not in HARMS
    ]
    return pd.DataFrame(rows, columns=["trial", "claim", "is_null", "share"])


def print_table(title: str, trials: dict[str, Trial], sources: dict[str, Source], n_runs: int) -> None:
    print(f"\n| {title} | Claim | {' | '.join(sources)} |\n{'|---' * (2 + len(sources))}|")
    for name, trial in trials.items():
        table = pd.DataFrame({column: shares(trial, source, n_runs) for column, source in sources.items()})
        if title == "Swapped":
            print(
                f"| {name} | {'; '.join(f'{claim} {row.item():.0%}' for claim, row in table.iterrows())} |", flush=True
            )
            continue
        for claim, row in table.iterrows():
            print(f"| {name} | {claim} | {' | '.join(f'{share:.0%}' for share in row)} |", flush=True)


def main(n_runs: int, is_chosen: Callable[[str], bool]) -> None:
    sources = SOURCES if DATA.is_dir() else {"simulated": simulated}
    swaps = {title: swap(*arguments) for title, arguments in SWAPS.items() if DATA.is_dir()}
    print("| Untouched | Labels | Said of its samples |\n|---|---|---|")
    for name, labels in STUDIES.items() if DATA.is_dir() else ():
        if is_chosen(f"Untouched {name}"):
            print(f"| {name} | {labels} | {untouched(name, labels)} |", flush=True)
    for title, trials, columns in (
        ("Null", NULLS, sources),
        ("Planted", PLANTED, sources),
        ("Swapped", swaps, {"runs": simulated}),
    ):
        print_table(
            title, {name: trial for name, trial in trials.items() if is_chosen(f"{title} {name}")}, columns, n_runs
        )
    if DATA.is_dir() and is_chosen("Gene lists"):
        gene_lists.print_table(n_runs)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else N_RUNS, lambda name: "".join(sys.argv[2:]) in name)
