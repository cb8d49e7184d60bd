"""The hidden factors, and what they and the axes mean: their genes, and the programs and sets that those make up."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pymdr._support.wording import counted, listed, listed_sets, percent
from pymdr.analysis import AnalysisInput
from pymdr.annotation.axes import GENE_COLUMNS, GeneAxes, NamedAxis
from pymdr.annotation.gene_sets import compare_sets, with_fdr
from pymdr.annotation.markers import PROGRAMS, SEX
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.core.libraries import MEASURES
from pymdr.core.moments import gene_moments
from pymdr.core.samples import Samples
from pymdr.design.hidden import HiddenFactors, find_hidden_factors, recorded_overlaps
from pymdr.design.permanova import orthonormal
from pymdr.design.search import FittedModel
from pymdr.design.terms import crossed, design_matrix
from pymdr.design.variables import Unusable, read_variable
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.drivers import LARGE, axis_title
from pymdr.exploration.flags import Duplicate
from pymdr.exploration.pictures import Drawing
from pymdr.exploration.swaps import Atypical
from pymdr.findings import Check, ColumnNames, Finding, PValue, SampleSets, Size, Status, Unlisted, Words, finding
from pymdr.scoring.uncertainty import LEVEL
from pymdr.store.history import GENE_LENGTHS
from pymdr.viewer.pictures import ByteValues, GeneBytes

_AXES_WITH_GENES = 3
_GENES_PER_AXIS = 10
_SETS_PER_AXIS = 3
_VALUES_TO_COLOUR_BY = 1_000_000
_BYTES_TO_COLOUR_BY = 2_000_000
_N_TELLING = 4  # genes, for each flagged sample
_TELLS = 3.0  # standard deviations
_MOST_TOLD = 50  # samples
_LENGTH_COLUMNS = ("length", "genelength", "gene_length", "basepairs", "effectivelength")
_GOES_WITH = 0.8  # the correlation of a hidden factor with a measure of the libraries


@dataclass(frozen=True, eq=False)
class Meaning:
    axis_genes: pd.DataFrame
    gene_values: pd.DataFrame
    programs: list[NamedAxis]
    gene_set_tests: pd.DataFrame
    all_genes: GeneBytes | None = None

    @classmethod
    def none(cls, n_samples: int) -> "Meaning":
        """For distances, which have no genes."""
        return cls(
            pd.DataFrame(columns=["method", *GENE_COLUMNS]), pd.DataFrame(index=range(n_samples)), [], pd.DataFrame()
        )


def find_meaning(
    samples: Samples,
    names: GeneNames,
    pictures: list[Drawing],
    hidden: HiddenFactors,
    lengths: Array | None,
    gene_sets: Mapping[str, Array],
) -> Meaning:
    """The first picture is the PCA. Only its axes and the hidden factors are named."""
    parts = [(picture.method, picture.coordinates[:, :_AXES_WITH_GENES]) for picture in pictures]
    parts.insert(1, ("hidden", hidden.values))
    owners = [(method, number) for method, axes in parts for number in range(1, axes.shape[1] + 1)]
    titles = [f"PC{number}" for method, number in owners if method == "pca"] + hidden.names
    along = GeneAxes(samples, names, np.hstack([axes for _, axes in parts]))
    programs, markers = along.programs(titles)
    programs += [] if lengths is None else along.length_effects(titles, lengths)
    tests = pd.DataFrame()
    if gene_sets:
        by_axis = {
            title: compare_sets(loadings, gene_sets) for title, loadings in zip(titles, along.loadings, strict=False)
        }
        tests = with_fdr(pd.concat(by_axis, names=["axis"]).reset_index("axis"))
        for test in tests[tests["fdr"] < LEVEL].groupby("axis").head(_SETS_PER_AXIS).itertuples():
            correlation = along.correlations(gene_sets[test.gene_set])[titles.index(test.axis)]
            programs.append(NamedAxis(test.axis, test.gene_set, float(correlation), p_value=test.fdr))
    genes = along.table(_GENES_PER_AXIS, pd.DataFrame(owners, columns=["method", "axis"]))
    wanted = np.concatenate(
        [markers, np.flatnonzero(names.matching(PROGRAMS[SEX])), along.best(_GENES_PER_AXIS).T.ravel()]
    )
    values = along.values(pd.unique(wanted)[: max(_VALUES_TO_COLOUR_BY // samples.n_samples, 1)])
    return Meaning(genes, values, programs, tests, _genes_to_colour_by(samples.part(metric="euclidean"), names))


def _genes_to_colour_by(samples: Samples, names: GeneNames) -> GeneBytes:
    """All of them or, where the page would grow too large, the most variable."""
    genes, count = np.arange(samples.n_genes), max(_BYTES_TO_COLOUR_BY // samples.n_samples, 1)
    if count < len(genes):
        genes = np.sort(np.argsort(-gene_moments(samples)[1], kind="stable")[:count])
    table = pd.DataFrame({"gene": names.var.index[genes].astype(str), "symbol": names.symbols[genes]})
    return GeneBytes(table, ByteValues.of(samples.part(genes=genes).dense()))


def telling_genes(fit: FittedModel, checks: SampleChecks, names: GeneNames) -> dict[int, str]:
    """By flagged sample, the genes in which it departs most from what the others predict for it, as "Dcx +4.1"."""
    samples = fit.tester.space.samples.part(metric="euclidean")
    rows = sorted({flag.row for flag in checks.flags if flag.listed_as not in ("duplicate", "shallow", "few cells")})[
        :_MOST_TOLD
    ]
    everyone = np.arange(samples.n_samples)
    if not rows:
        return {}
    design = np.column_stack([design_matrix(fit.all_terms, everyone), np.ones(len(everyone))])
    others = np.delete(everyone, rows)
    departures = np.zeros((len(rows), len(everyone)))
    departures[np.arange(len(rows)), rows], departures[:, others] = 1, -design[rows] @ np.linalg.pinv(design[others])
    departures -= departures.mean(axis=1, keepdims=True)
    basis = orthonormal(np.column_stack([design, everyone[:, None] == rows]))
    squares = gene_moments(samples)[1] * (len(everyone) - 1) - np.square(samples.weighted_sums(basis.T)).sum(axis=0)
    variances = np.maximum(squares, 0) / max(len(everyone) - 1 - basis.shape[1], 1)
    # With the usual variance added, a large change in a noisy gene does not lose to a trifle in a quiet one.
    deviations, found = np.sqrt(variances + np.quantile(variances, 0.9)) + 1e-12, {}
    for row, changes in zip(rows, samples.weighted_sums(departures), strict=True):
        best = np.argsort(-np.abs(changes) / deviations, kind="stable")[:_N_TELLING]
        best = best[np.abs(changes[best]) > _TELLS * np.sqrt(variances[best])]
        found[row] = ", ".join(
            f"{name} {change:+.1f}" for name, change in zip(names.short(best), changes[best], strict=True)
        )
    return found


def hidden_factors_of(fit: FittedModel, checks: SampleChecks, study: AnalysisInput) -> HiddenFactors:
    model = fit.tester.model
    flagged = [flag.row for flag in checks.flags if not isinstance(flag, Duplicate | Atypical)]
    hidden = find_hidden_factors(fit.tester.space, fit.all_terms, None if checks.sex_column else checks.sex, flagged)
    ignored = [name for name, why in model.left_out.items() if why in (Unusable.IGNORED, Unusable.BOOKKEEPING)]
    recorded = [*model.originals, *(read_variable(study.table.columns[name]) for name in ignored if hidden.names)]
    recorded = [variable for variable in recorded if not variable.is_technical and not variable.why_unusable]
    return replace(hidden, overlaps=recorded_overlaps(hidden, recorded))


def gene_lengths(study: AnalysisInput) -> Array | None:
    """From a gene column, as featureCounts writes one, or from a quantifier's lengths."""
    var, columns = study.gene_names.var, study.data.samples.columns
    for name in (name for name in var if str(name).lower() in _LENGTH_COLUMNS):
        return pd.to_numeric(var[name], errors="coerce").to_numpy(dtype=float)
    if GENE_LENGTHS not in study.adata.layers or "use_rep" in study.data.record:
        return None
    lengths = np.asarray(study.adata.layers[GENE_LENGTHS].mean(axis=0)).ravel()[study.values.genes]
    return lengths if columns is None else lengths[columns]


def hidden_findings(hidden: HiddenFactors, checks: SampleChecks, programs: Sequence[NamedAxis]) -> Iterator[Finding]:
    if not hidden.names:
        yield NoHiddenFactor()
        return
    is_largest = hidden.shares[0] >= max([LARGE, *(effect.share for effect in (*checks.drivers, *checks.terms))])
    meanings = {program.axis: program.name for program in reversed(programs)}
    meanings |= {name: repr(column) for name, (column, _) in hidden.overlaps.items()}
    measures = checks.quality.filter(MEASURES).loc[:, lambda table: table.std() > 0]
    for name, values in zip(hidden.names, hidden.values.T, strict=True):
        correlations = measures.corrwith(pd.Series(values, measures.index)).abs()
        if name not in meanings and len(correlations) and correlations.max() >= _GOES_WITH:
            meanings[name] = correlations.idxmax()
    yield Unrecorded(
        factors=tuple(hidden.names),
        meanings=tuple(meanings.get(name, "") for name in hidden.names),
        overlapping=tuple(hidden.overlaps),
        share=float(hidden.shares.sum()),
        shares=dict(zip(hidden.names, hidden.shares.tolist(), strict=True)),
        status=Status.LOOK if is_largest else Status.FINE,
    )
    dividing = [
        place
        for place, name in enumerate(hidden.names)
        if hidden.groups[0, place] >= 0
        and meanings.get(name) != SEX
        and hidden.overlaps.get(name, ("", 0))[1] < _GOES_WITH
    ]
    if dividing:
        groups = crossed(*hidden.groups.T[dividing])
        yield _groups(groups, checks.names, tuple(hidden.names[place] for place in dividing))


def _groups(groups: Array, names: list[str], factors: tuple[str, ...]) -> Finding:
    """With the stems of the samples' names, if the groups follow those."""
    members = [tuple(names[row] for row in np.flatnonzero(groups == group)) for group in np.unique(groups)]
    stems = [{re.sub(r"[\W_]*\d+$", "", name) for name in group} for group in members]
    follow_names = all(len(of_group) == 1 for of_group in stems) and len(set.union(*stems) - {""}) == len(stems)
    titles = tuple(of_group.pop() for of_group in stems) if follow_names else ()
    return HiddenGroups(factors, tuple(members), titles, len(members))


def program_findings(named_axes: Sequence[NamedAxis]) -> Iterator[Finding]:
    """The user's gene sets have a p-value, and the bundled programs none."""
    programs = [program for program in named_axes if np.isnan(program.p_value)]
    for axis in sorted({program.axis for program in programs if program.axis.startswith("PC")}):
        along = [program for program in programs if program.axis == axis]
        correlations = {program.name: program.correlation for program in along}
        markers = tuple(marker for program in along for marker in program.markers)
        yield GoesWith(axis, markers, max(correlations.values(), key=abs), correlations)
    for gene_set in named_axes:
        if not np.isnan(gene_set.p_value):
            yield SetAlongAxis(gene_set.axis, gene_set.name, gene_set.correlation, gene_set.p_value)


@finding("hidden_factors", Check.HIDDEN)
class Unrecorded(Finding):
    factors: ColumnNames
    meanings: tuple[str, ...]  # of each; empty if it has none
    overlapping: Unlisted[tuple[str, ...]]  # the factors whose meaning is a recorded column
    share: Size
    shares: dict[str, float]

    def words(self) -> Words:
        verb = "holds" if len(self.factors) == 1 else "hold"
        said = [f"{counted(len(self.factors), 'hidden factor')} {verb} {percent(self.share)} of the variance"]
        details = ["A hidden factor is a pattern in many genes that the model does not explain: a batch, or biology"]
        meanings = dict(zip(self.factors, self.meanings, strict=True))
        for column in dict.fromkeys(meanings[factor] for factor in self.overlapping):
            factors = [factor for factor in self.overlapping if meanings[factor] == column]
            said.append(f"{listed(factors)} {'overlaps' if len(factors) == 1 else 'overlap'} {column}")
        for factor, meaning in meanings.items():
            if meaning and factor not in self.overlapping:
                (said if self.is_urgent else details).append(f"{factor} goes with {meaning}")
        advice = "Look for what the hidden factors follow, such as a date."
        return Words(f"{'; '.join(said)}.", f"{'; '.join(details)}.", advice)


@finding("no_hidden_factor", Check.HIDDEN)
class NoHiddenFactor(Finding):
    def words(self) -> Words:
        return Words("", "No hidden factor stands out.")


@finding("groups", Check.HIDDEN, Status.LOOK)
class HiddenGroups(Finding):
    factors: ColumnNames
    members: SampleSets
    stems: tuple[str, ...]  # of the samples' names, if the groups follow those
    n_groups: Size

    def words(self) -> Words:
        opening, members = f"The samples fall into {self.n_groups:.0f} clear groups", list(map(listed, self.members))
        advice = "Find out what these groups are, and add it to the sample table."
        if self.stems:
            sentence = f"{opening}, as their names do: {listed(self.stems)}."
        elif len("".join(members)) > 120:
            sentence = f"{opening}, of {listed([str(len(group)) for group in self.members])}."
        else:
            return Words(f"{opening}: {listed_sets(members)}.", advice=advice)
        return Words(sentence, f"They are: {listed_sets(members)}.", advice)


@finding("program", Check.AXES)
class GoesWith(Finding):
    axis: str
    markers: tuple[str, ...]
    strongest: Size
    correlations: dict[str, float]  # by program

    def words(self) -> Words:
        detail = f"The correlation is {listed([f'{value:+.2f}' for value in self.correlations.values()])}"
        if self.markers:
            detail += f", led by {listed(self.markers)}"
        return Words(f"{axis_title(self.axis)} goes with {listed(list(self.correlations))}.", f"{detail}.")


@finding("gene_set", Check.AXES)
class SetAlongAxis(Finding):
    axis: str
    gene_set: str
    correlation: Size
    fdr: PValue

    def words(self) -> Words:
        axis = axis_title(self.axis)
        sentence = f"Your set {self.gene_set!r} changes along {axis}."
        return Words(sentence, f"FDR {self.fdr:.2g}.", topic="Your sets", subject=f"{self.gene_set!r} on {axis}")
