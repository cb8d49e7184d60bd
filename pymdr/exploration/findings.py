"""From the numbers of an exploration to its findings. All that is decided for the reader is decided here."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pymdr.annotation.markers import SEX
from pymdr.core.libraries import MEASURES, N_TOP_GENES, TOP_SHARE
from pymdr.design.effects import Effect, contains, is_part_of
from pymdr.design.findings import column_findings, design_findings, effect_finding
from pymdr.design.relations import Link
from pymdr.design.roles import Role
from pymdr.design.search import DRIVES
from pymdr.design.terms import crossed
from pymdr.exploration.cell_findings import cell_findings, cells_alone
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.flags import FAILED, Action, Flag, FlagKind
from pymdr.exploration.result import Exploration
from pymdr.exploration.sex import FEMALE, MALE, column_like_sex
from pymdr.exploration.swaps import FEWEST_SAMPLES
from pymdr.findings import Check, Finding, Kind, Status

_LARGE = 0.15  # of the variance, adjusted: worth naming even where it cannot be tested
_DOMINANT = 0.4  # of the reads, in the top genes of the median library
_AS_COUNTING = 1.25  # the replicates' scatter over that of counting alone
_GOES_WITH = 0.8  # the correlation of a hidden factor with a measure of the libraries
_KIND_OF_FLAG = {
    FlagKind.FEW_CELLS: Kind.FEW_CELLS,
    FlagKind.STAIN: Kind.STAIN,
    FlagKind.SHALLOW: Kind.SHALLOW,
    FlagKind.QUALITY: Kind.POOR_QUALITY,
    FlagKind.OUTLIER: Kind.OUTLIER,
    FlagKind.DUPLICATE: Kind.DUPLICATE,
    FlagKind.MIXED: Kind.MIXED,
    FlagKind.MISLABELLED: Kind.MISLABELLED,
    FlagKind.SEX: Kind.WRONG_SEX,
    FlagKind.ATYPICAL: Kind.ATYPICAL,
}


def exploration_findings(result: Exploration) -> list[Finding]:
    checks = result.checks
    if checks.are_cells:
        return [
            *result.freshness.findings(),
            *cells_alone(checks),
            *column_findings(checks.model),
            *_axes(result),
            *result.notes,
        ]
    effects = list(_effects(checks))
    main = next(iter(effects[0].columns), "")
    design = design_findings(checks.model, main, checks.term_names)
    if checks.poisson_ratio < _AS_COUNTING:
        design.append(Finding(Kind.TECHNICAL_REPLICATES, Status.LOOK, size=checks.poisson_ratio))
    if lacking := _lacking_terms(checks):
        design.append(Finding(Kind.LACKING_TERMS, Status.LOOK, lacking))
    if checks.leak:
        design.append(Finding(Kind.LEAKED_LABELS, Status.STOP, checks.leak))
    n_columns = sum(not own.is_technical for own in checks.model.variables.values())
    if main and n_columns > 1 and not any(finding.check == Check.DESIGN for finding in design):
        finer = [own.others[0] for own in checks.model.relations if own.column == main and own.link == Link.COARSER]
        finer = [own.column for own in checks.drivers if own.column in finer]
        design.append(Finding(Kind.DESIGN_FINE, columns=(main, *finer[:1])))
    found = [*result.freshness.findings(), *effects, *sample_findings(checks), *design, *column_findings(checks.model)]
    found += [*_hidden(result), *_axes(result), *result.notes]
    found += [] if result.cells is None else cell_findings(result.cells, len(checks.names))
    return found + list(_next_steps(result, found))


def _lacking_terms(checks: SampleChecks) -> tuple[str, ...]:
    """The drivers that the labels were not tested after, since the caller's formula does not have them."""
    model, term, effect = checks.model, checks.model.label_term, checks.label_effect
    if model.given_terms is None or term is None or effect is None:
        return ()
    names = [driver.column for driver in checks.drivers if driver.adjusted_share >= DRIVES]
    drivers = [
        model.term(name) for name in names if name in model.variables and name not in (*effect.after, *term.names)
    ]
    known = [term, *(model.term(name) for name in effect.after if name in model.variables)]
    return tuple(
        driver.name
        for driver in drivers
        if driver.variables[0].role in (Role.COVARIATE, Role.BATCH)
        and not driver.variables[0].is_technical
        and not contains(model, driver, term)
        and not any(is_part_of(driver, other) for other in known)
    )


def _effects(checks: SampleChecks) -> Iterator[Finding]:
    """The first is the answer. Without labels, no column is taken for the biology or for a batch."""
    model = checks.model
    technical = {name for name, own in model.variables.items() if own.is_technical}
    drivers = [driver for driver in checks.drivers if driver.column not in technical]
    columns = [effect for effect in checks.effects if effect.column not in technical]
    untestable = [own for own in columns if not own.can_be_tested]
    untestable = [own for own in untestable if own.adjusted_share >= _LARGE or len(untestable) == len(columns)]

    def answer(effect: Effect, drives: bool, p_if_independent: float | None = None) -> Finding:
        levels = model.variables[effect.column].levels if effect.column in model.variables else []
        kind = Kind.EFFECT if not drives else Kind.DRIVER if effect.adjusted_share >= DRIVES else Kind.WEAK_DRIVER
        return effect_finding(effect, levels, (kind, Kind.NO_EFFECT), p_if_independent)

    # That patients differ is no news. What differs within them is, however much smaller.
    sources = {source.name for source in model.sources}
    is_paired = len(drivers) > 1 and drivers[0].column in sources and drivers[1].column not in sources
    if checks.label_effect:
        yield answer(checks.label_effect, bool(drivers) and drivers[0].column == model.labels, checks.p_if_independent)
    elif is_paired:
        yield answer(drivers.pop(1), drives=False)
    labels = checks.label_effect.column if checks.label_effect else ""
    if drivers and drivers[0].column not in (labels, model.labels):
        yield answer(drivers[0], drives=True)
    elif untestable and not checks.label_effect:
        yield answer(untestable[0], drives=False)
    elif columns and not checks.label_effect:
        yield Finding(
            Kind.NO_DRIVER, names=(columns[0].column,), size=columns[0].share, numbers={"n_columns": len(columns)}
        )
    elif not columns:
        yield Finding(Kind.NO_TABLE, Status.NOT_CHECKED)
    unnamed = {labels, *sources}  # a small effect is one for the table of terms
    further = {own.column: own.adjusted_share for own in drivers[1:] if own.column not in unnamed}
    further = {name: share for name, share in further.items() if share >= DRIVES}
    if further:
        yield Finding(Kind.FURTHER_DRIVERS, columns=tuple(further), numbers=further)
    for own in (driver for driver in checks.drivers if driver.column in technical):
        status = Status.LOOK if own.adjusted_share >= _LARGE / 2 else Status.FINE
        yield Finding(Kind.TECHNICAL_DRIVER, status, (own.column, *own.after), size=own.share, p_value=own.p_value)
    for own in checks.terms:
        yield Finding(Kind.TERM, columns=(own.column, *own.after), size=own.share, p_value=own.p_value)


def sample_findings(checks: SampleChecks) -> list[Finding]:
    """The flags, or the all-clears, which name what was checked."""
    found = [flag_finding(checks, flag) for flag in checks.flags if not _repeats_another(flag)]
    if not any(finding.check == Check.SAMPLES for finding in found):
        sought = [
            "outlier",
            "duplicate",
            *["shallow"] * ("library size" in checks.quality),
            *["mixed"] * checks.sought_mixtures,
        ]
        found.append(Finding(Kind.SAMPLES_FINE, names=tuple(sought)))
    # A wrong label shows only between classes that differ clearly.
    shown = {link.term for link in checks.links}
    telling = [name for name in checks.searched if name in shown and len(checks.names) >= FEWEST_SAMPLES]
    if (top_share := checks.quality.get(TOP_SHARE, pd.Series([0.0])).median()) >= _DOMINANT:
        found.append(Finding(Kind.DOMINANT_GENES, size=top_share, numbers={"n_genes": N_TOP_GENES}))
    if not any(finding.check == Check.LABELS for finding in found) and (telling or checks.searched):
        others = tuple(name for name in checks.searched if name not in telling)
        kind, status = (Kind.LABELS_FINE, Status.FINE) if telling else (Kind.LABELS_NOT_CHECKED, Status.NOT_CHECKED)
        found.append(Finding(kind, status, tuple(telling), names=others))
    if checks.sex_column and not any(checks.sex_column in (flag.column, *flag.also) for flag in checks.flags):
        found.append(Finding(Kind.SEX_AGREES, columns=(checks.sex_column,)))
    if checks.sex is not None and not checks.sex_column:
        counts = {"female": int(np.sum(checks.sex == FEMALE)), "male": int(np.sum(checks.sex == MALE))}
        like_sex = column_like_sex(checks.model, checks.sex)
        found.append(Finding(Kind.SEX_SHOWN, columns=(like_sex,) if like_sex else (), numbers=counts))
    return found


def side_findings(checks: SampleChecks) -> list[Finding]:
    """Those of the samples, for a report on another question, whose answer they must not displace."""
    if checks.are_cells:
        return []
    found = [
        own for own in sample_findings(checks) if own.kind not in (Kind.DOMINANT_GENES, Kind.SEX_SHOWN, Kind.SEX_AGREES)
    ]
    return [replace(own, status=Status.LOOK) if own.is_urgent else own for own in found]


def _repeats_another(flag: Flag) -> bool:
    if flag.candidates:
        return flag.row != flag.candidates[0]
    if flag.kind == FlagKind.DUPLICATE:
        return flag.row < flag.partner
    return 0 <= flag.partner < flag.row


def flag_finding(checks: SampleChecks, flag: Flag) -> Finding:
    kind = _KIND_OF_FLAG[flag.kind]
    if flag.candidates:
        candidates = tuple(checks.names[row] for row in flag.candidates)
        status = Status.LOOK if flag.rival or len(candidates) < 3 else Status.STOP
        return Finding(Kind.EXCHANGED_AMONG, status, (flag.column,), candidates, size=flag.size)
    if kind == Kind.MISLABELLED and flag.partner >= 0:
        kind = Kind.EXCHANGED
    is_grave = kind in (Kind.EXCHANGED, Kind.WRONG_SEX, Kind.MIXED) or (kind == Kind.SHALLOW and flag.size < FAILED)
    # A table that contradicts itself is wrong in any case. A batch that nearly has the classes may just be what shows.
    is_grave = is_grave and not (flag.rival and checks.model.variables[flag.rival].is_batch)
    is_grave = is_grave or (kind == Kind.DUPLICATE and flag.size < 1e-4)
    samples = tuple(checks.names[row] for row in (flag.row, flag.partner) if row >= 0)
    own = str(checks.columns[flag.column].iloc[flag.row]) if flag.fits and flag.column in checks.columns else ""
    columns, names = tuple(filter(None, (flag.column, *flag.also))), (own, flag.fits, flag.rival) if flag.fits else ()
    numbers = {"n_samples": len(checks.names), "is_mended": checks.is_mended(flag.row), "n_markers": flag.n_markers}
    return Finding(kind, Status.STOP if is_grave else Status.LOOK, columns, samples, names, flag.size, numbers=numbers)


def _hidden(result: Exploration) -> Iterator[Finding]:
    hidden, checks = result.hidden, result.checks
    if hidden is None:
        return
    if not hidden.names:
        yield Finding(Kind.NO_HIDDEN_FACTOR)
        return
    is_largest = hidden.shares[0] >= max([_LARGE, *(own.share for own in (*checks.drivers, *checks.terms))])
    meanings = {program.axis: program.name for program in reversed(result.named_axes)}
    meanings |= {name: repr(column) for name, (column, _) in hidden.overlaps.items()}
    measures = checks.quality.filter(MEASURES).loc[:, lambda table: table.std() > 0]
    for name, values in zip(hidden.names, hidden.values.T, strict=True):
        correlations = measures.corrwith(measures.assign(factor=values)["factor"]).abs()
        if name not in meanings and len(correlations) and correlations.max() >= _GOES_WITH:
            meanings[name] = correlations.idxmax()
    yield Finding(
        Kind.HIDDEN_FACTORS,
        Status.LOOK if is_largest else Status.FINE,
        tuple(hidden.names),
        names=tuple(meanings.get(name, "") for name in hidden.names),
        size=float(hidden.shares.sum()),
        numbers=dict(zip(hidden.names, hidden.shares.tolist(), strict=True)),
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


def _groups(groups: np.ndarray, names: list[str], factors: tuple[str, ...]) -> Finding:
    """With the stems of the samples' names, if the groups follow those."""
    order = np.argsort(groups, kind="stable")
    stems = [
        {re.sub(r"[\W_]*\d+$", "", names[row]) for row in np.flatnonzero(groups == group)}
        for group in np.unique(groups)
    ]
    follow_names = all(len(own) == 1 for own in stems) and len(set.union(*stems) - {""}) == len(stems)
    sizes = {str(group): int(size) for group, size in enumerate(np.bincount(groups))}
    titles = tuple(own.pop() for own in stems) if follow_names else ()
    return Finding(
        Kind.GROUPS, Status.LOOK, factors, tuple(names[row] for row in order), titles, len(sizes), numbers=sizes
    )


def _axes(result: Exploration) -> Iterator[Finding]:
    shown = {own.column for own in (*result.checks.drivers, *result.checks.terms) if own.is_significant}
    links = [link for link in result.checks.links if link.term in shown]
    for term in dict.fromkeys(link.term for link in links):
        yield Finding(Kind.AXIS, columns=(term,), names=tuple(f"PC{link.axis}" for link in links if link.term == term))
    programs = [own for own in result.named_axes if np.isnan(own.p_value)]
    for axis in sorted({own.axis for own in programs if own.axis.startswith("PC")}):
        named = {own.name: own.correlation for own in programs if own.axis == axis}
        markers = (marker for own in programs if own.axis == axis for marker in own.markers)
        yield Finding(Kind.PROGRAM, names=(axis, *markers), size=max(named.values(), key=abs), numbers=named)
    for own in (own for own in result.named_axes if not np.isnan(own.p_value)):
        yield Finding(Kind.GENE_SET, names=(own.axis, own.name), size=own.correlation, p_value=own.p_value)


def _next_steps(result: Exploration, found: list[Finding]) -> Iterator[Finding]:
    if not any(finding.is_urgent for finding in found):
        yield Finding(Kind.GO_ON)
    if names := samples_to_leave_out(result.checks):
        yield Finding(Kind.EXCLUSION, columns=(result.cells.sample,) if result.cells else (), samples=tuple(names))
    advice = result.recommendation
    if advice.terms and not any(finding.status == Status.STOP for finding in found):
        reference = advice.references.get(advice.question)
        words = (advice.formula, reference.level, reference.choice.value) if reference else (advice.formula,)
        yield Finding(Kind.FORMULA, columns=tuple(":".join(term.columns) for term in advice.terms), names=words)


def samples_to_leave_out(checks: SampleChecks) -> list[str]:
    """Those that pymdr would drop itself."""
    return [checks.names[row] for row in sorted({flag.row for flag in checks.flags if flag.action == Action.DROP})]
