"""What was done to the values, and whether a stored result still holds."""

from pymdr._support.wording import listed, listed_in_quotes, spelling
from pymdr.core.scale import Scale
from pymdr.findings import Finding, Kind
from pymdr.report.words.template import Words, counted, template


@template(Kind.OUT_OF_DATE)
def _out_of_date(found: Finding) -> Words:
    sentence = f"This result is out of date: the {listed(found.names)} changed after it was made."
    return Words(sentence, "What follows describes the earlier data.", "Run it again.")


@template(Kind.UNVERIFIED)
def _unverified(_: Finding) -> Words:
    return Words("An earlier pymdr stored it, with too little record, so it cannot be checked against these data.")


@template(Kind.PREPARED)
def _prepared(found: Finding) -> Words:
    (scale, gene_factors), numbers = found.names, found.numbers
    if "cpm_offset" in numbers:
        what, offset = "Raw counts", float(format(numbers["cpm_offset"], ".2g"))
        steps = (
            f"The {numbers['n_genes']:,.0f} of {numbers['n_genes_before']:,.0f} genes with enough reads "
            "were scaled for "
            f"library size (TMM){gene_factors and f' and by {gene_factors}'}, and taken as log2(CPM/{offset:g} + 1)."
        )
    elif scale == Scale.COUNTS:
        what, steps = "Low counts", "Each sample was scaled to the median library size, and taken as log2(x + 1)."
    elif scale == Scale.CYTOMETRY:
        what, steps = "Raw cytometry values", f"They were taken as arcsinh(x/{numbers['cofactor']:g})."
    else:
        what, steps = "Unlogged intensities", "They may be TPM or FPKM too, and were taken as log2(x + 1)."
        if "floor" in numbers:
            steps += f" Since some are negative, values below a floor of {numbers['floor']:g} were raised to it."
    return Words(f"{what} were prepared{' on a copy' * bool(numbers['on_a_copy'])}.", steps)


@template(Kind.AS_GIVEN)
def _as_given(found: Finding) -> Words:
    return Words("", f"The values ({found.names[0]}) were used as they are.")


@template(Kind.RAW)
def _raw(found: Finding) -> Words:
    if found.numbers["standardized"]:
        sentence = f"The values are raw: they were {found.names[0]}, and were standardised without a logarithm."
        return Words(
            sentence,
            "So each sample's total still moves all its genes.",
            f"Use {spelling().function('pp.prepare')} first.",
        )
    return Words(f"The values are raw: they look like {found.names[0]}, so a few abundant genes decide.")


@template(Kind.GAPS)
def _gaps(found: Finding) -> Words:
    numbers = found.numbers
    share = f"{found.size:.0%}" if found.size >= 0.01 else f"{100 * found.size:.1g}%"
    detail = "Gaps do not follow abundance, so each was filled with its feature's median."
    if numbers["are_filled_low"]:
        detail = "Gaps are commoner in weak features, so they were filled with low values."
    sentence = f"{share} of the values are missing{', counting zeros' * bool(numbers['were_zeros'])}"
    if numbers["n_genes_dropped"]:
        sentence += f"; left out {counted(numbers['n_genes_dropped'], 'feature')} that most samples lack"
    return Words(f"{sentence}.", detail)


@template(Kind.MARKED_ROWS)
def _marked_rows(found: Finding) -> Words:
    return Words(f"Left out: {counted(found.size, 'row')} marked as reverse, contaminant or site-only.")


@template(Kind.BATCH_REMOVED)
def _batch_removed(found: Finding) -> Words:
    sentence = f"The effect of {listed_in_quotes(found.columns)} was removed"
    if not found.names:
        return Words(f"{sentence}.")
    kept = listed_in_quotes(found.names)
    detail = f"This can make the samples look more divided by {kept} than they are."
    return Words(f"{sentence}, keeping that of {kept}.", detail, "Use these values for pictures only.")


@template(Kind.SUBSAMPLE)
def _subsample(found: Finding) -> Words:
    return Words(
        f"The scores are for a random subsample of {found.size:,.0f} of the {found.numbers['n_samples']:,.0f} rows."
    )


@template(Kind.NOTE)
def _note(found: Finding) -> Words:
    return Words(found.names[0])
