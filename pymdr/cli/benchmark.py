"""Find out whether the classes differ and which pictures show it, and write a report."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import pymdr
from pymdr.benchmark.settings import PROTOCOLS
from pymdr.cli import files, options
from pymdr.files import CHECKPOINT, write_csv

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: ArgumentParser) -> None:
    files.add_data_arguments(parser)
    files.add_label_arguments(parser, "pictures are ranked by truthfulness")
    parser.add_argument(
        "--output",
        "-o",
        type=Path,
        required=True,
        metavar="DIR",
        help="folder for report.html, result.h5ad and CSV tables",
    )
    parser.add_argument("--dims", nargs="+", default=["2", "3", "auto"], metavar="D", help="default: 2 3 auto")
    parser.add_argument("--n-splits", type=int, default=100, metavar="N", help="default: 100")
    parser.add_argument("--protocol", choices=PROTOCOLS, default="nested", help="default: nested")
    parser.add_argument(
        "--n-permutations", type=int, default=0, metavar="N", help="shuffles of the labels to test against"
    )
    parser.add_argument(
        "--embeddings", nargs="+", metavar="KEY", help="obsm entries, such as X_umap, that also compete"
    )
    parser.add_argument(
        "--max-samples",
        type=int,
        default=500,
        metavar="N",
        help="size of the subsample of data with over twice as many (default: 500)",
    )
    parser.add_argument("--select", action="store_true", help="select genes first, afresh in each split")
    parser.add_argument("--as-is", action="store_true", help="do not normalise and log raw values first")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    options.add_selector_arguments(parser)
    options.add_run_arguments(parser)
    options.add_method_arguments(parser, as_grid=True)


def run(args: Namespace) -> None:
    files.protect_inputs(
        args,
        args.output / "result.h5ad",
        *(args.output / f"{name}.csv" for name in ("scores", "embeddings", "axis_genes")),
    )
    adata = files.load_data(args, titled=True)
    folder = files.output_folder(args.output)
    result = pymdr.tl.benchmark(
        adata,
        files.chosen_labels(args.labels, args.classes),
        methods=options.listed(args.methods),
        dims=[int(dim) if dim.isdecimal() else dim for dim in options.listed(args.dims) or []],
        n_splits=args.n_splits,
        protocol=args.protocol,
        rng=args.rng,
        n_jobs=args.n_jobs,
        groups=args.groups,
        grid=options.given_parameters(args),
        select=options.selector_parameters(args) or args.select,
        embeddings=options.listed(args.embeddings) or (),
        n_permutations=args.n_permutations,
        max_samples=args.max_samples,
        prepare=not args.as_is,
        scheduler=args.scheduler,
        checkpoint=folder / CHECKPOINT,
        progress=not args.quiet,
        **options.input_options(args),
    )
    for picture in result.pictures:
        if len(picture.embedding) == adata.n_obs and not result.about["select"]:
            adata.obsm[f"X_benchmark_{picture.method}_{picture.dim}d"] = picture.embedding
    write_csv(result.scores, folder / "scores.csv")
    write_csv(result.embedding_table(), folder / "embeddings.csv")
    write_csv(result.axis_genes, folder / "axis_genes.csv")
    report = result.report(folder / "report.html")
    pymdr.write(adata, folder / "result.h5ad")
    shutil.rmtree(folder / CHECKPOINT)
    print(f"\n{(_ranking if args.labels else _quality_ranking)(result.summary())}")
    files.conclude(result.verdict(), report)


def _quality_ranking(summary: "pd.DataFrame") -> str:
    columns = ["method", "dim", "rnx_auc", "trustworthiness", "continuity"]
    return summary[columns].to_string(index=False, float_format="{:.3f}".format, na_rep="failed")


def _ranking(summary: "pd.DataFrame") -> str:
    lines = [f"{'method':<21}{'dim':<6}{'balanced':>8}{'95% interval':>16}{'accuracy':>10}"]
    for row in summary.itertuples():
        interval = f"{row.ci_low:.0%} to {row.ci_high:.0%}"
        scores = f"{row.balanced_accuracy:>8.1%}{interval:>16}{row.accuracy:>10.1%}" if row.n_splits else "  failed"
        lines.append(f"{row.method:<21}{row.dim!s:<6}{scores}")
    return "\n".join(lines)
