"""The trials of `calibrate.py`. In a null every claim is false, and where an effect is planted it is true."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd
from anndata import AnnData
from null_samples import DATA, Source, cells, shifted
from real_studies import swapped

import pymdr
from pymdr.annotation.markers import PROGRAMS
from pymdr.core import Array
from pymdr.viewer import Answering

Rng = np.random.Generator
Claims = dict[str, float]
Trial = Callable[[Rng, Source], Claims]
SIZES = (6, 8, 12, 20, 40, 200)
QUICK = {"n_jobs": 1, "progress": False}
_WRONG_LABEL = {"exchanged", "exchanged_among", "mislabelled", "atypical"}
_MARKERS = [name for pattern in PROGRAMS.values() for name in pattern.split("|") if name.isalnum()]


def _data(X: Array, columns: Mapping[str, Array]) -> AnnData:
    obs = pd.DataFrame(
        {
            name: codes if codes.dtype == float else np.char.add("x", np.array(list("abcdefghij" * 20))[codes])
            for name, codes in columns.items()
        }
    )
    for name in {"donor", "patient"} & set(columns):
        obs[name] = [f"p{code}" for code in columns[name]]
    return AnnData(X, obs.set_axis([f"s{row}" for row in range(len(X))]))


def _kinds(result: Answering) -> set[str]:
    return set(result.findings["kind"])


def _claims_on(adata: AnnData, labels: str | None, null: set[str]) -> Claims:
    """Those of an exploration that name a column without an effect."""
    result = pymdr.tl.explore(adata, labels, progress=False)
    found, drivers = result.found(), [name for name in result.drivers["column"] if name != labels]
    claims = {
        "driver": any(null & set(name.split(":")) for name in drivers),
        "axis": any(finding.kind == "axis" and finding.columns[0] in null for finding in found),
        "wrong label": bool(_kinds(result) & _WRONG_LABEL),
    }
    return claims | ({} if labels is None else {"term": result.terms.loc[labels, "p_value"] < 0.05})


def random_columns(count: int, rng: Rng, source: Source) -> Claims:
    X = source(rng, int(rng.choice(SIZES)))
    n = len(X)
    columns = {
        f"c{place}": rng.normal(size=n) if place % 4 == 3 else rng.permutation(n) % (2 + place % 4 // 2)
        for place in range(count)
    }
    adata = _data(X, columns)
    claims = _claims_on(adata, None, set(columns))
    kinds = _kinds(pymdr.tl.stored_exploration(adata))
    return claims | {"confounded": "confounded" in kinds, "leak": "leaked_labels" in kinds}


def samples_alone(rng: Rng, source: Source) -> Claims:
    """Real sets do hold some outliers and repeats, so their shares are upper bounds."""
    X = source(rng, int(rng.choice(SIZES)))
    adata = _data(X, {"arm": rng.permutation(len(X)) % 2, "sex": rng.permutation(len(X)) % 2})
    adata.obs["sex"] = np.where(adata.obs["sex"] == "xa", "female", "male")
    adata.var_names = rng.permutation([*_MARKERS, *(f"g{gene}" for gene in range(adata.n_vars))][: adata.n_vars])
    sets = {f"set{place}": rng.choice(adata.var_names, 30, replace=False).tolist() for place in range(20)}
    kinds = _kinds(pymdr.tl.explore(adata, gene_sets=sets, progress=False))
    return {
        kind.replace("_", " "): kind in kinds
        for kind in ("outlier", "duplicate", "mixed", "repeats", "wrong_sex", "program", "gene_set")
    }


def design(name: str, rng: Rng, source: Source) -> AnnData:
    """The column `arm` has no effect; the others have."""
    X = source(rng, int(rng.choice((12, 18, 24, 36))))
    X = X[: len(X) // 6 * 6]
    rows = np.arange(len(X))
    others = {
        "unequal": ({}, (rows < len(X) // 4).astype(int)),
        "factorial": ({"genotype": rows * 2 // len(X)}, rows % 2),
        "paired": ({"patient": rows // 2}, rows % 2),
        "nested": ({"donor": rows // 3}, rows // 3 % 2),
        "confounded": ({"batch": rows * 2 // len(X)}, (rows * 2 // len(X)) ^ (rows % min(len(X) // 4, 6) == 0)),
        "time course": ({"time": rows * 3 // len(X)}, rows % 2),
    }
    columns, arm = others[name]
    for codes in columns.values():
        X = shifted(X, codes, 0.8, rng)
    return _data(X, {**columns, "arm": arm})


def in_design(name: str, rng: Rng, source: Source) -> Claims:
    return _claims_on(design(name, rng, source), "arm", {"arm"})


def _scores(adata: AnnData, formula: str | None = None) -> Claims:
    result = pymdr.tl.benchmark(adata, "arm", "pca", 2, n_splits=20, design=formula, **QUICK)
    pymdr.tl.select_genes(adata, "arm", n_resamples=0, design=formula, **QUICK)
    return {
        "difference": "difference" in _kinds(result),
        "gene list": "significant_genes" in _kinds(pymdr.tl.stored_selection(adata)),
    }


def scored(name: str, rng: Rng, source: Source) -> Claims:
    adata = design(name, rng, source)
    return _scores(adata, "~ " + " + ".join(adata.obs) if name in ("paired", "confounded") else None)


def _two_arms(rng: Rng, source: Source, size: float, n: int = 12) -> AnnData:
    X = source(rng, n)
    arm = np.arange(len(X)) % 2
    return _data(shifted(X, arm, size, rng), {"arm": arm})


def beside_a_batch(rng: Rng, source: Source) -> Claims:
    """A strong batch, under a name that does not say so, which a fifth of the samples do not follow."""
    X = source(rng, int(rng.choice((18, 30, 48))))
    group, arm = np.arange(len(X)) % 3, np.arange(len(X)) // 3 % 2
    followed = np.where(rng.permutation(len(X)) < len(X) / 5, (group + rng.integers(1, 3, len(X))) % 3, group)
    adata = _data(shifted(shifted(X, followed, 0.7, rng), arm, 0.7, rng), {"group": group, "arm": arm})
    return {"wrong label": _claims_on(adata, "arm", set())["wrong label"]}


def alike_classes(rng: Rng, source: Source) -> Claims:
    X = source(rng, int(rng.choice((9, 18, 30))))
    arm = np.arange(len(X)) % 3
    return {"wrong label": _claims_on(_data(shifted(X, arm // 2, 1, rng), {"arm": arm}), None, set())["wrong label"]}


def new_samples(size: float, rng: Rng, source: Source) -> Claims:
    X = source(rng, int(rng.choice((9, 12, 20, 40))))
    reference = pymdr.tl.pca(AnnData(X[3:]), copy=True)
    new = pymdr.tl.project(AnnData(shifted(X, np.zeros(len(X), dtype=int), size, rng)[:3]), reference, "pca", copy=True)
    return {"foreign, of the samples": new.obs["pca_foreign"].mean()}


def picture(n_moved: int, rng: Rng, source: Source) -> Claims:
    X = source(rng, 40)
    arm = np.arange(len(X)) % 3
    adata = pymdr.tl.tsne(AnnData(shifted(X, arm, 1, rng)), copy=True)
    adata.obsm["X_tsne"][:n_moved] = adata.obsm["X_tsne"][1 : n_moved + 1]
    flags = pymdr.tl.audit(adata, "X_tsne", progress=False).pictures["X_tsne"].misplaced
    return {"misplaced": flags[0] if n_moved else flags.any()}


def an_effect(rng: Rng, source: Source) -> Claims:
    adata = _two_arms(rng, source, 0.7)
    claims = _claims_on(adata, None, {"arm"})
    return {"driver": claims["driver"], "axis": claims["axis"], **_scores(adata)}


def an_interaction(rng: Rng, source: Source) -> Claims:
    rows = np.arange(12)
    adata = _data(shifted(source(rng, 12), rows % 2 ^ rows // 6, 0.7, rng), {"a": rows % 2, "b": rows // 6})
    return {"term": "a:b" in pymdr.tl.explore(adata, progress=False).terms.index}


def a_paired_effect(rng: Rng, source: Source) -> Claims:
    adata = design("paired", rng, source)
    adata.X = shifted(adata.X, np.arange(adata.n_obs) % 2, 0.3, rng)
    return {"term": _claims_on(adata, "arm", set())["term"], "difference": _scores(adata)["difference"]}


def bad_samples(rng: Rng, source: Source) -> Claims:
    def finds(kind: str, change: Callable[[Array], Array], row: int = 0) -> bool:
        adata = _two_arms(rng, source, 1)
        adata.X[row] = change(adata.X)
        return (f"s{row}", kind) in pymdr.tl.explore(adata, progress=False).flags[["sample", "kind"]].itertuples(
            index=False
        )

    return {
        "outlier": finds("outlier", lambda X: X[0] + 2.5 * X.std(axis=0) * rng.normal(size=X.shape[1])),
        "duplicate": finds("duplicate", lambda X: X[2] + 0.05 * X.std(axis=0) * rng.normal(size=X.shape[1])),
    }


def unrecorded(rng: Rng, source: Source) -> Claims:
    adata, batch = _two_arms(rng, source, 0.7), np.arange(12) // 6
    adata.X = shifted(adata.X, batch, 0.8, rng)
    factors = pymdr.tl.explore(adata, "arm", progress=False).hidden_factors
    X = source(rng, 10).repeat(2, axis=0)
    repeated = AnnData(X + 0.5 * X.std(axis=0) * rng.normal(size=X.shape))
    return {
        "hidden factor": any(abs(np.corrcoef(values, batch)[0, 1]) > 0.9 for _, values in factors.items()),
        "repeats": "repeats" in _kinds(pymdr.tl.explore(repeated, progress=False)),
    }


def a_batch(rng: Rng, source: Source) -> Claims:
    X = source(rng, 20)
    arm = np.arange(len(X)) * 2 // len(X)
    adata = _data(shifted(X, arm, 0.7, rng), {"arm": arm, "batch": np.roll(arm, 1)})
    is_named = "confounded" in _kinds(pymdr.tl.explore(adata, "arm", progress=False))
    adata = _data(X, {"arm": arm, "batch": np.roll(arm, 2)})
    corrected = AnnData(pymdr.pp.remove_batch(adata, "batch", keep="arm", copy=True).X, adata.obs)
    return {
        "confounded": is_named,
        "leak": "leaked_labels" in _kinds(pymdr.tl.explore(corrected, "arm", progress=False)),
    }


def in_cell_types(size: float, rng: Rng, source: Source) -> Claims:
    """With a `size`, the first type is commoner in one arm, and has other genes there."""
    X = source(rng, int(rng.choice((8, 12, 16))))
    arm = np.arange(len(X)) % 2
    X, samples, types = cells(X, rng, 1 + np.outer(arm, [1.5 * size, 0, 0, 0]))
    X[types == 0] = shifted(X, arm[samples], 0.3 * size, rng)[types == 0]
    adata = _data(X, {"sample_id": samples, "arm": arm[samples], "type": types})
    adata.obs["sample_id"] = [f"m{code}" for code in samples]
    result = pymdr.tl.explore(adata, "arm", sample="sample_id", by="type", progress=False)
    tests = result.cell_types[: 1 if size else None]
    claims = {
        "proportions": (tests["proportion_p"] < 0.05).any(),
        "genes in a type": (tests["expression_p"] < 0.05).any(),
    }
    if size:
        return claims
    return claims | {"term": result.terms.loc["arm", "p_value"] < 0.05, "few cells": "few_cells" in _kinds(result)}


def integration(is_forced: bool, rng: Rng, source: Source) -> Claims:
    """A batch effect is taken out exactly; or the two types that only one batch each has are laid on each other."""
    X, samples, types = cells(source(rng, 4), rng)
    batch = samples % 2
    is_kept = types != batch
    X, batch, types = X[is_kept, :30], batch[is_kept], types[is_kept]
    adata = _data(X, {"batch": batch, "type": types})
    merged = X - np.array([X[types == code].mean(axis=0) * (code < 2) for code in range(4)])[types]
    adata.obsm = {"X_pca": shifted(X, batch, 1, rng), "X_new": merged if is_forced else X}
    result = pymdr.tl.audit(adata, ["X_pca", "X_new"], batch="batch", labels="type")
    return {"types merged": "types_merged" in _kinds(result)}


def partial_integration(is_partial: bool, rng: Rng, source: Source) -> Claims:
    """Four batches lie inside two arms. They are taken out exactly; or not from one type, and the arms with them."""
    X, _, types = cells(source(rng, 4), rng)
    X, batch = X[:, :30], rng.integers(4, size=len(X))
    with_arms = shifted(X, batch // 2, 1, rng)
    uncorrected = shifted(with_arms, batch, 1.5, rng)
    adata = _data(X, {"batch": batch, "arm": batch // 2, "type": types})
    adata.obsm = {
        "X_pca": uncorrected,
        "X_new": np.where(types[:, None] == 0, uncorrected, X) if is_partial else with_arms,
    }
    result = pymdr.tl.audit(adata, ["X_pca", "X_new"], batch="batch", labels="type")
    is_apart = result.batches.query("embedding == 'X_new'")["apart"].any()
    return {"a batch apart": is_apart, "a condition erased": "condition_erased" in _kinds(result)}


def clusters(is_planted: bool, rng: Rng, source: Source) -> Claims:
    """Types on their first two components. Planted: one is drawn far away, and is of one sample's shallow cells."""
    X, samples, types = cells(source(rng, 6), rng)
    samples, depth = rng.permutation(samples), rng.lognormal(8, 0.4, len(X))
    adata = _data(X[:, :30], {"type": types})
    picture = pymdr.tl.pca(adata, copy=True).obsm["X_pca"][:, :2].copy()
    if is_planted:
        centres = np.array([adata.X[types == code].mean(axis=0) for code in range(4)])
        central = np.linalg.norm(centres[:, None] - centres, axis=2).sum(axis=1).argmin()
        picture[types == central] += 4 * np.ptp(picture)
        samples[types == central], depth[types == central] = 0, depth[types == central] / 4
    adata.obs["sample_id"], adata.obs["total_counts"], adata.obsm["X_drawn"] = samples.astype(str), depth, picture
    result = pymdr.tl.audit(adata, "X_drawn", use_rep="X", labels="type")
    follows = " ".join(result.origins["follows"])
    return {
        "look far": "look_far" in _kinds(result),
        "of one sample": "one sample" in follows,
        "follows depth": "depth" in follows,
    }


def real_proportions(name: str, rng: Rng, _: Source) -> Claims:
    """The mice or donors of a real table of cells, whatever their condition, with arbitrary labels."""
    table = pd.read_csv(DATA / f"studies/cells/{name}_cell_counts.csv")
    chosen = rng.permutation(table["sample"].unique())[: rng.choice((6, 8, 10))]
    table = table[table["sample"].isin(chosen)].assign(
        arm=lambda rows: np.where(rows["sample"].isin(chosen[::2]), "a", "b")
    )
    obs = table.loc[table.index.repeat(table["n_cells"]), ["sample", "arm", "cell_type"]].reset_index(drop=True)
    result = pymdr.tl.explore(AnnData(obs=obs.rename(str)), "arm", sample="sample", by="cell_type", progress=False)
    return {"proportions": (result.composition["fdr"] <= 0.05).any()}


def trajectory(gap: float, rng: Rng, source: Source) -> Claims:
    """A path through real samples, drawn whole or with a gap; and clusters, rightly drawn apart."""
    X, time = source(rng, 6)[:, :30], np.sort(rng.random(400)) * 5
    path = np.array([np.interp(time, range(6), gene) for gene in X.T]).T + 0.03 * X.std(axis=0) * rng.normal(
        size=(400, 30)
    )
    places = np.column_stack([time + gap * (time > rng.uniform(1, 4)), 0.02 * rng.normal(size=400)])
    clouds = pymdr.tl.tsne(AnnData(cells(source(rng, 2), rng)[0]), copy=True)
    torn = {"gap in a path": "gap" in _kinds(pymdr.tl.audit(AnnData(path, obsm={"X_line": places})))}
    return torn if gap else torn | {"gap between clusters": "gap" in _kinds(pymdr.tl.audit(clouds, "X_tsne"))}


def another_study(size: float, rng: Rng, source: Source) -> Claims:
    """The reference lacks one type of the new cells, which are shifted by `size`."""
    X, _, types = cells(source(rng, 4), rng)
    is_new = rng.random(len(X)) < 0.5
    X = shifted(X, is_new.astype(int), size, rng)
    reference = pymdr.tl.pca(AnnData(X[~is_new & (types > 0)]), copy=True)
    new = pymdr.tl.project(AnnData(X[is_new]), reference, "pca", copy=True)
    flags, is_unknown = new.obs["pca_foreign"], types[is_new] == 0
    claims = {"shifted as a whole": new.uns["pca"]["is_shifted"]}
    if not size:
        return claims
    return claims | {
        "foreign, of the missing type": flags[is_unknown].mean(),
        "not foreign, of the others": 1 - flags[~is_unknown].mean(),
    }


def stains(factor: float, rng: Rng, _: Source) -> Claims:
    """Half of the cells of a real experiment, with every stain of one sample divided by `factor`."""
    adata = pymdr.read(DATA / "studies/cells/cytof.h5ad", verbose=False)
    adata = adata[rng.random(adata.n_obs) < 0.5].copy()
    adata.X[(adata.obs["sample_id"] == rng.choice(adata.obs["sample_id"].unique())).to_numpy()] /= factor
    return {"stain": "stain" in _kinds(pymdr.tl.explore(adata, "condition", progress=False))}


NULLS: dict[str, Trial] = {
    **{f"{count} column{'s' * (count > 1)}": partial(random_columns, count) for count in (1, 12, 30)},
    "ordinary samples": samples_alone,
    "a column that many do not follow": beside_a_batch,
    "two alike classes of three": alike_classes,
    **{name: partial(in_design, name) for name in ("unequal", "factorial", "paired", "confounded", "time course")},
    "donors inside arms": partial(in_design, "nested"),
    **{f"{name}, scored": partial(scored, name) for name in ("unequal", "factorial", "paired", "nested", "confounded")},
    "new samples": partial(new_samples, 0),
    "a t-SNE": partial(picture, 0),
    "cells in samples": partial(in_cell_types, 0),
    "cytometry": partial(stains, 1),
    "an integration": partial(integration, False),
    "an integration within arms": partial(partial_integration, False),
    "clusters of cells": partial(clusters, False),
    **{
        f"{name}'s cells, all conditions": partial(real_proportions, name)
        for name in ("haber", "liao")
        if DATA.is_dir()
    },
    "a trajectory": partial(trajectory, 0),
    "new cells": partial(another_study, 0),
}
PLANTED: dict[str, Trial] = {
    "an effect": an_effect,
    "a pure interaction": an_interaction,
    "a weak paired effect": a_paired_effect,
    "two labels exchanged": lambda rng, source: swapped(_two_arms(rng, source, 1), ("arm",), False, rng),
    "bad samples": bad_samples,
    "what is not recorded": unrecorded,
    "a batch": a_batch,
    "new samples": partial(new_samples, 1.5),
    "a t-SNE": partial(picture, 1),
    "cells in samples": partial(in_cell_types, 1),
    "cytometry": partial(stains, 10),
    "an integration": partial(integration, True),
    "an integration within arms": partial(partial_integration, True),
    "clusters of cells": partial(clusters, True),
    "a trajectory": partial(trajectory, 1),
    "new cells": partial(another_study, 0.5),
}
