"""A whole study from one TOML file."""

import inspect
import re
import tomllib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list, one_of
from pymdr._support.options import make
from pymdr._support.runner import Runner
from pymdr.benchmark.settings import PROTOCOLS
from pymdr.datasets import load
from pymdr.files import CHECKPOINT, StrPath, write_csv
from pymdr.pp.options import PreprocessingOptions
from pymdr.pp.recipe import apply_steps
from pymdr.report.study.page import report, verdict
from pymdr.study import sweeps
from pymdr.study.comparison import compare, tabulate
from pymdr.tl.benchmark_plan import check_benchmark
from pymdr.tl.benchmarking import benchmark

_BENCHMARK_KEYS = (
    "methods",
    "dims",
    "n_splits",
    "grid",
    "metric",
    "select",
    "n_permutations",
    "max_samples",
    "prepare",
)
_SIMULATION_KEYS = ("n_diff_genes", "variances", "n_sets", "methods", "dims", "n_splits", "n_samples", "n_genes")
_READING_KEYS = ("samples_in", "sheet", "decimal", "annotations", "assay")
_DATA_KEYS = ("path", "name", "labels", "groups", "samples", *_READING_KEYS, "layer", *PreprocessingOptions.declared())
_SECTIONS = {
    "noise": (("variances", "methods", "dims", "n_splits"), {}),
    "simulation": (_SIMULATION_KEYS, {}),
    "simulation_noise": (
        _SIMULATION_KEYS,
        {"n_diff_genes": 300, "variances": (0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2), "n_sets": 50},
    ),
}


@dataclass(frozen=True, repr=False)
class StudyResult:
    """The tidy `tables` of a study by name, and the path of its `report`."""

    tables: dict[str, pd.DataFrame]
    report: Path

    def verdict(self) -> list[str]:
        return verdict(self.tables)

    def __repr__(self) -> str:
        return "\n".join(self.verdict())


def run(
    file: StrPath,
    output: StrPath,
    *,
    data_dir: StrPath | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    announce: Callable[[str], None] = lambda _: None,
) -> StudyResult:
    """Run the study that a TOML file describes, and write its report and tables to the folder `output`.

    All data are read and all settings checked before any work. A run that was killed resumes.

    Parameters
    ----------
    data_dir
        The folder that the file's paths start from; by default its own.
    announce
        Called with a line as each stage starts.
    n_jobs, scheduler, progress
        As for `pymdr.tl.benchmark`.
    """
    file, folder = Path(file), Path(output)
    plan = _read_plan(file)
    Runner(n_jobs)
    protocols = [
        one_of("protocols", protocol, PROTOCOLS) for protocol in as_list(plan.get("protocols", "nested")) or [None]
    ]
    common = {key: plan[key] for key in (*_BENCHMARK_KEYS, "rng") if key in plan}
    noise = {**common, "dims": 2, "n_permutations": 0, **plan.get("noise", {})}
    variances = sweeps.checked_variances(noise.pop("variances", sweeps.NOISE_VARIANCES))
    simulations = {
        name: {**_SECTIONS[name][1], **plan[name], "rng": plan.get("rng", 0)}
        for name in ("simulation", "simulation_noise")
        if name in plan
    }
    data = _load_all(plan.get("data", []), file.parent if data_dir is None else Path(data_dir))
    for protocol in protocols:
        for name, (adata, design) in data.items():
            for settings in (common, noise)[: 1 + ("noise" in plan)]:
                try:
                    check_benchmark(adata, protocol=protocol, **design, **settings)
                except ValueError as error:
                    raise ValueError(f"{name}: {error}") from error
        for settings in simulations.values():
            (call := inspect.signature(sweeps.simulation).bind(protocol=protocol, **settings)).apply_defaults()
            sweeps.plan_simulation(
                **{name: call.arguments[name] for name in inspect.signature(sweeps.plan_simulation).parameters}
            )

    (folder / "reports").mkdir(parents=True, exist_ok=True)
    running: dict[str, Any] = {
        "n_jobs": n_jobs,
        "scheduler": scheduler,
        "progress": progress,
        "checkpoint": folder / CHECKPOINT,
    }
    parts: dict[str, list[pd.DataFrame]] = {}
    n_stages, stage = len(protocols) * (len(data) * (1 + ("noise" in plan)) + len(simulations)), iter(range(1, 10**6))
    for protocol in protocols:
        for name, (adata, design) in data.items():
            announce(f"[{next(stage)}/{n_stages}] {name}, {protocol}")
            result = benchmark(adata, protocol=protocol, key_added="benchmark", **design, **common, **running)
            result.report(folder / "reports" / f"{_file_stem(name)}-{protocol}.html")
            parts.setdefault("benchmarks", []).append(tabulate({name: result}))
            if "noise" in plan:
                announce(f"[{next(stage)}/{n_stages}] {name}, {protocol}, noise")
                table = sweeps.noise(adata, variances=variances, protocol=protocol, **design, **noise, **running)
                parts.setdefault("noise", []).append(pd.DataFrame({"data": name}, table.index).join(table))
        for name, settings in simulations.items():
            announce(f"[{next(stage)}/{n_stages}] {name}, {protocol}")
            parts.setdefault(name, []).append(sweeps.simulation(protocol=protocol, **settings, **running))

    tables = {name: pd.concat(pieces, ignore_index=True) for name, pieces in parts.items()}
    methods = set(tables["benchmarks"].query("dim == 2")["method"]) if data else set()
    if len(data) > 1 and "pca" in methods and len(methods) > 1:
        tables["comparison"] = compare(tables["benchmarks"])
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
    facts = {
        name: f"{adata.n_obs:,} samples x {adata.n_vars:,} genes, by {design['labels']}"
        for name, (adata, design) in data.items()
    }
    facts["Settings"] = "; ".join(f"{key} = {value}" for key, value in plan.items() if key != "data") or "the defaults"
    return StudyResult(tables, report(folder / "report.html", facts, **tables))


def _read_plan(file: Path) -> dict[str, Any]:
    try:
        plan = tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{file} is no valid TOML: {error}") from error
    _require_keys(plan, (*_BENCHMARK_KEYS, "protocols", "rng", "data", *_SECTIONS), f"{file}")
    for name, (keys, _) in _SECTIONS.items():
        _require_keys(plan.get(name, {}), keys, f"[{name}]")
    if not isinstance(plan.get("data", []), list) or not (
        plan.get("data") or set(plan) & {"simulation", "simulation_noise"}
    ):
        raise ValueError(f"{file} needs one or more [[data]] tables, or a [simulation].")
    return plan


def _require_keys(table: Any, known: Collection[str], where: str) -> None:
    if not isinstance(table, dict):
        raise ValueError(f"{where} must be a table; got {table!r}.")
    if unknown := [key for key in table if key not in known]:
        raise ValueError(f"{where} has no setting {unknown[0]!r}; it has {', '.join(map(repr, known))}.")


def _file_stem(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)


def _load_all(entries: list[Any], base: Path) -> dict[str, tuple[AnnData, dict[str, Any]]]:
    data: dict[str, tuple[AnnData, dict[str, Any]]] = {}
    for entry in entries:
        _require_keys(entry, _DATA_KEYS, "[[data]]")
        if not all(isinstance(entry.get(key), str) for key in ("path", "labels")):
            raise ValueError("Each [[data]] needs a path and labels, as text.")
        name = str(entry.get("name", Path(entry["path"]).name.partition(".")[0]))
        if _file_stem(name).casefold() in (_file_stem(other).casefold() for other in data):
            raise ValueError(f"Two data sets are called {name!r}; give each a name.")
        reading = {"samples": base / entry["samples"]} if "samples" in entry else {}
        adata = load(entry["path"], base, **reading, **{key: entry[key] for key in _READING_KEYS if key in entry})
        steps = {key: entry[key] for key in PreprocessingOptions.declared() if key in entry}
        apply_steps(adata, make(PreprocessingOptions, steps), entry.get("layer"))
        adata.uns["title"] = name
        data[name] = adata, {key: entry[key] for key in ("labels", "groups", "layer") if key in entry}
    return data
