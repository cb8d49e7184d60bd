"""Running a whole study."""

from collections import defaultdict
from pathlib import Path
from typing import cast

import pandas as pd

from pymdr._support.option_kinds import StrPath
from pymdr._support.options import call, make, takes
from pymdr._support.outputs import OutputFolder, Writer, output_folder
from pymdr._support.runner import Runner
from pymdr._support.shared_options import LongRunOptions, SampleValues
from pymdr.benchmark.options import BenchmarkOptions
from pymdr.benchmark.simulation import check_simulation
from pymdr.benchmark.study_options import SimulationOptions, StudyOptions
from pymdr.files import write_csv
from pymdr.report.benchmark.results import BenchmarkResult
from pymdr.report.study.page import TABLES, report
from pymdr.report.study.result import StudyResult
from pymdr.study import sweeps
from pymdr.study.comparison import compare, tabulate
from pymdr.study.study_file import Settings, Study, file_stem, read_study
from pymdr.tl.benchmark_plan import check_benchmark
from pymdr.tl.benchmarking import benchmark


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
        shared: Settings = {"protocol": protocol, **running}
        for name, data in study.data.items():
            announce(name, protocol)
            asked = make(BenchmarkOptions, {**shared, **data.settings, **study.benchmark, "key_added": "benchmark"})
            result = cast(BenchmarkResult, call(benchmark, data.adata, asked))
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
