"""The steps of a study: reading its TOML file, checking all that it names, and running each stage."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr._support.option_kinds import Choice, Several, StrPath
from pymdr._support.options import FrontEnd, make, takes
from pymdr._support.outputs import OutputFolder, Writer, output_folder
from pymdr._support.runner import Runner
from pymdr._support.shared_options import LongRunOptions, SampleValues
from pymdr.benchmark.options import PROTOCOLS, BenchmarkOptions
from pymdr.benchmark.result import BenchmarkResult
from pymdr.benchmark.run import check_benchmark, run_benchmark
from pymdr.datasets import load
from pymdr.files import write_csv
from pymdr.io.options import ReadOptions, TableFile
from pymdr.pp.options import PreprocessingOptions
from pymdr.pp.recipe import Preparing, apply_steps
from pymdr.study import sweeps
from pymdr.study.comparison import compare, tabulate
from pymdr.study.options import NOISE_DIMS, NoiseOptions, SimulationOptions, StudyOptions
from pymdr.study.page import TABLES, report
from pymdr.study.result import StudyResult
from pymdr.study.sweeps import check_simulation

Keywords = dict[str, object]  # as the file has them; a specification checks them

_OF_ONE_DATA_SET = ("labels", "groups", "layer", "use_rep", "n_pcs", "mask_var", "embeddings")
_COMMON = [name for name in BenchmarkOptions.declared(FrontEnd.STUDY) if name not in (*_OF_ONE_DATA_SET, "protocol")]
_READING = ReadOptions.declared(FrontEnd.STUDY)
_TABLES = [name for name, declared in _READING.items() if isinstance(declared.kind, TableFile)]
_STEPS = PreprocessingOptions.declared(FrontEnd.STUDY)
_DATA_KEYS = ("path", "name", *_OF_ONE_DATA_SET, *_READING, *_STEPS)


_SIMULATIONS: dict[str, Keywords] = {  # with their defaults, which are the paper's two sweeps
    "simulation": {},
    "simulation_noise": {"n_diff_genes": 300, "variances": (0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2), "n_sets": 50},
}


@dataclass(frozen=True)
class DataSet:
    adata: AnnData
    settings: Keywords  # of the benchmark


@dataclass(frozen=True)
class Study:
    protocols: list[str]
    data: dict[str, DataSet]
    benchmark: Keywords
    noise: Keywords | None  # of the benchmark under noise
    variances: list[float]
    simulations: dict[str, Keywords]
    as_written: Keywords  # all but the data
    files: list[Path]  # that the data come from


@takes(StudyOptions)
def run(file: StrPath, options: StudyOptions) -> StudyResult:
    """Run the study that a TOML file describes, and write its report and tables to the folder `output`.

    All data are read and all settings checked before any work. A run that was killed resumes.

    Parameters
    ----------
    file
        The TOML file.
    {parameters}

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = Path(folder, "study.toml")
    ...     _ = file.write_text("simulation = {n_diff_genes = 50, n_genes = 100, n_sets = 1, methods = 'pca'}")
    ...     list(run(file, folder, n_jobs=1, progress=False).tables)
    ['simulation']
    """
    file = Path(file)
    Runner(options.n_jobs)  # checks the number
    study = read_study(file, Path(options.data_dir or file.parent))
    _check(study)
    reports = [_report_name(name, protocol) for name in study.data for protocol in study.protocols]
    outputs = ["report.html", *reports, *(f"{name}.csv" for name in TABLES)]
    with output_folder(options.output, outputs, Writer("study", [file, *study.files], options.overwrite)) as folder:
        tables = _run_stages(study, options, folder)
        methods = set(tables["benchmarks"].query("dim == 2")["method"]) if study.data else set()
        if len(study.data) > 1 and "pca" in methods and len(methods) > 1:
            tables["comparison"] = compare(tables["benchmarks"])
        for name, table in tables.items():
            write_csv(table, folder.draft / f"{name}.csv")
        report(folder.draft / "report.html", _facts(study), **tables)
    return StudyResult(tables, folder.path / "report.html")


def _report_name(data: str, protocol: str) -> str:
    return f"reports/{file_stem(data)}-{protocol}.html"


def _facts(study: Study) -> dict[str, str]:
    facts = {
        name: f"{data.adata.n_obs:,} samples x {data.adata.n_vars:,} genes, by {data.settings['labels']}"
        for name, data in study.data.items()
    }
    facts["Settings"] = "; ".join(f"{key} = {value}" for key, value in study.as_written.items()) or "the defaults"
    return facts


def _check(study: Study) -> None:
    benchmarks = [study.benchmark] if study.noise is None else [study.benchmark, study.noise]
    for protocol in study.protocols:
        for name, data in study.data.items():
            try:
                for settings in benchmarks:
                    options = make(BenchmarkOptions, {"protocol": protocol, **data.settings, **settings})
                    sweeps.require_classes(check_benchmark(data.adata, options))
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from error
        for settings in study.simulations.values():
            check_simulation(make(SimulationOptions, {"protocol": protocol, **settings}))


def _run_stages(study: Study, options: StudyOptions, folder: OutputFolder) -> dict[str, pd.DataFrame]:
    (folder.draft / "reports").mkdir()
    running = {**options.as_keywords(LongRunOptions), "checkpoint": options.checkpoint or folder.checkpoint}
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    stages_per_data_set = 1 if study.noise is None else 2
    n_stages = len(study.protocols) * (len(study.data) * stages_per_data_set + len(study.simulations))

    def announce(*words: str) -> None:
        if options.announce:
            n_done = sum(map(len, parts.values()))
            options.announce(f"[{n_done + 1}/{n_stages}] {', '.join(words)}")

    for protocol in study.protocols:
        shared: Keywords = {"protocol": protocol, **running}
        for name, data in study.data.items():
            announce(name, protocol)
            asked = make(BenchmarkOptions, {**shared, **data.settings, **study.benchmark, "key_added": "benchmark"})
            result = cast(BenchmarkResult, run_benchmark(data.adata, asked))
            result.report(folder.draft / _report_name(name, protocol))
            parts["benchmarks"].append(tabulate({name: result}).assign(report=_report_name(name, protocol)))
            if study.noise is not None:
                announce(name, protocol, "noise")
                settings = {**shared, **data.settings, **study.noise}
                labels = cast(SampleValues, settings.pop("labels"))
                table = sweeps.noise(data.adata, labels, study.variances, **settings)
                parts["noise"].append(pd.DataFrame({"data": name}, table.index).join(table))
        for name, settings in study.simulations.items():
            announce(name, protocol)
            parts[name].append(sweeps.run_sweep(make(SimulationOptions, {**shared, **settings})))
    return {name: pd.concat(pieces, ignore_index=True) for name, pieces in parts.items()}


def read_study(file: Path, data_dir: Path) -> Study:
    """Read the file, and every data set that it names."""
    try:
        plan = tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{file} is no valid TOML: {error}") from error
    _require_keys(plan, (*_COMMON, "protocols", "data", "noise", *_SIMULATIONS), f"{file}")
    _require_keys(plan.get("noise", {}), (*NoiseOptions.declared(), *_COMMON), "[noise]")
    for name in _SIMULATIONS:
        _require_keys(plan.get(name, {}), SimulationOptions.declared(FrontEnd.STUDY), f"[{name}]")
    entries = plan.pop("data", [])
    simulations = {
        name: {**defaults, **plan[name], "rng": plan.get("rng", 0)}
        for name, defaults in _SIMULATIONS.items()
        if name in plan
    }
    if not isinstance(entries, list) or not (entries or simulations):
        raise ValueError(f"{file} needs one or more [[data]] tables, or a [simulation].")
    protocols = Several(Choice(PROTOCOLS)).check("protocols", plan.get("protocols", "nested"))
    common = {key: plan[key] for key in _COMMON if key in plan}
    noise = {**common, "dims": NOISE_DIMS, "n_permutations": 0, **plan.get("noise", {})}
    variances = NoiseOptions(noise.pop("variances")) if "variances" in noise else NoiseOptions()
    is_prepared = common.get("prepare", True) and "paper" not in as_list(protocols)
    return Study(
        [str(protocol) for protocol in as_list(protocols)],
        _load_all(entries, data_dir, Preparing.FOR_A_REPORT if is_prepared else Preparing.FOR_A_BATCH),
        common,
        noise if "noise" in plan else None,
        as_list(variances.variances),
        simulations,
        plan,
        [data_dir / str(entry[key]) for entry in entries for key in ("path", *_TABLES) if key in entry],
    )


def _require_keys(table: object, known: Collection[str], where: str) -> None:
    if not isinstance(table, dict):
        raise ValueError(f"{where} must be a table; got {table!r}.")
    unknown = [key for key in table if key not in known]
    if unknown:
        raise ValueError(f"{where} has no setting {unknown[0]!r}; it has {', '.join(map(repr, known))}.")


def file_stem(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)


def _load_all(entries: list[Mapping], base: Path, prepare: Preparing) -> dict[str, DataSet]:
    data: dict[str, DataSet] = {}
    for entry in entries:
        _require_keys(entry, _DATA_KEYS, "[[data]]")
        if not all(isinstance(entry.get(key), str) for key in ("path", "labels")):
            raise ValueError("Each [[data]] needs a path and labels, as text.")
        name = str(entry.get("name", Path(entry["path"]).name.partition(".")[0]))
        if file_stem(name).casefold() in (file_stem(other).casefold() for other in data):
            raise ValueError(f"Two data sets are called {name!r}; give each a name.")
        reading = {key: entry[key] for key in _READING if key in entry}
        reading |= {key: base / str(path) for key, path in reading.items() if key in _TABLES}
        adata = load(entry["path"], base, **reading)
        steps = make(PreprocessingOptions, {key: entry[key] for key in _STEPS if key in entry})
        apply_steps(adata, steps, entry.get("layer"), prepare=prepare)
        adata.uns["title"] = name
        data[name] = DataSet(adata, {key: entry[key] for key in _OF_ONE_DATA_SET if key in entry})
    return data
