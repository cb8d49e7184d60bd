"""What the gene selection and its evaluation both start from: values, classes and independent samples."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from anndata import AnnData

from pymdr._support.checks import flag
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale
from pymdr.pp.preparation import Prepared, prepared
from pymdr.report.preparation import describe_preparation
from pymdr.report.sample_notes import repeat_notes, spelling_notes
from pymdr.report.selection import verdict
from pymdr.scoring.labels import Labels
from pymdr.scoring.repeats import Repeats, find_repeats
from pymdr.scoring.splits import Split, group_codes
from pymdr.selection.rule import Rule
from pymdr.store.columns import read_classes, read_groups, read_split
from pymdr.store.inputs import Input, describe_input, read_input
from pymdr.store.provenance import provenance_of

Column = str | Iterable[object]  # the name of a sample column, or one value for each sample

_MOST_COMPARED = 2000  # the search for repeats needs all distances; larger studies are of cells, which have none


@dataclass(frozen=True)
class SelectionInput:
    given: Input  # the user's own values
    samples: Samples  # what to compute on: those, or a prepared copy
    genes: Array  # the position of each gene of `samples` in the user's object
    classes: Labels  # without those that are too small to split
    repeats: Repeats  # as given or as found
    split: Split | None
    about: dict[str, Any]  # what a report says of the input; stored as JSON
    origin: dict[str, object]  # entries of a stored result that tie it to the input


def selection_input(
    adata: AnnData,
    labels: Column,
    rule: Rule,
    *,
    split: Column | None,
    groups: Column | None,
    layer: str | None,
    mask_var: str | Array | None,
    prepare: bool,
) -> SelectionInput:
    given = read_input(adata, layer, mask_var=mask_var)
    all_classes, grouping = read_classes(adata, labels), read_groups(adata, groups)
    # The paper's rule belongs to the published procedure, which takes the values as they are.
    if flag("prepare", prepare) and not rule.is_papers:
        values = prepared(adata, layer=layer, mask_var=mask_var)
    else:
        values = Prepared(adata, mask_var, np.arange(adata.n_vars), None)
    data = read_input(values.adata, layer, mask_var=values.mask_var)
    columns = data.samples.columns

    group_of = group_codes(all_classes, grouping)
    classes = all_classes.without_small_classes(group_of)
    repeats = Repeats(group_of, group_of)
    notes = spelling_notes(classes) + verdict.classes_left_out(classes)
    if grouping is not None:
        notes += spelling_notes(grouping)
    elif adata.n_obs <= _MOST_COMPARED:
        data.samples.part(classes.labelled).require_finite()
        repeats = _repeats_among_labelled(data.samples, classes)
        notes += repeat_notes(repeats, adata.obs_names[classes.labelled].tolist())
    given_split = None if split is None else read_split(adata, split, classes)

    about = {
        **describe_input(values.adata, data),
        "labels": classes.name,
        "preparation": describe_preparation(values.preparation),
        "notes": notes,
    }
    # Library sizes come from all genes, so the whole matrix is recorded, and the mask beside it.
    provenance = provenance_of(
        read_input(adata, layer).samples,
        given.source,
        labels=all_classes,
        split=None if given_split is None else [*given_split.train, "test", *given_split.test],
    )
    origin: dict[str, object] = {"provenance": provenance.to_uns(), "is_prepared": values.preparation is not None}
    if given.samples.columns is not None:
        origin["mask"] = given.samples.columns
    genes = values.genes if columns is None else values.genes[columns]
    return SelectionInput(given, data.samples, genes, classes, repeats, given_split, about, origin)


def _repeats_among_labelled(samples: Samples, classes: Labels) -> Repeats:
    """Its `sets` count the labelled samples; its `groups` and `units` cover all, the others being -1."""
    rows = classes.labelled
    labelled = samples.part(rows)
    if Scale.of(labelled).is_unlogged:  # between raw values, libraries of one depth would pass for repeats
        labelled = Samples(prepared(AnnData(labelled.dense())).adata.X)
    found = find_repeats(Geometry(labelled).sq_distances, classes.codes[rows])
    groups, units = np.full((2, samples.n_samples), -1)
    groups[rows], units[rows] = found.groups, found.units
    return Repeats(groups, units, found.sets, found.doubtful, found.too_few)
