"""A gene list, and how well such lists classify."""

from pymdr._support.wording import listed, listed_in_quotes, spelling
from pymdr.findings import Finding, Kind
from pymdr.report.words.template import Words, counted, template

_F_TEST = "an F-test at a false discovery rate of 5%"
_MOST_COMPONENTS_NAMED = 6
_CANDIDATES = "Take these genes as candidates, to be confirmed in new samples."


@template(Kind.GENE_LIST)
def _gene_list(found: Finding) -> Words:
    verb = "is" if found.size == 1 else "are"
    return Words(f"{found.size:,.0f} of {found.numbers['n_considered']:,.0f} genes {verb} selected.")


@template(Kind.LIST_REFUSED)
def _list_refused(found: Finding) -> Words:
    sentence = f"Do not use this list: nothing shows that the classes of {found.columns[0]!r} differ."
    return Words(sentence, advice=f"See with {spelling().function('tl.explore')} what drives the samples instead.")


@template(Kind.GENES_DEPEND_ON_REPEATS)
def _genes_depend_on_repeats(found: Finding) -> Words:
    return Words(
        "The answer depends on whether close samples are repeats of one source: hardly any gene differs if "
        "they are, and "
        f"{found.size:,.0f} if not.",
        advice=f'Set {spelling().option("groups")} to the column that names the source, or to "none".',
    )


@template(Kind.SIGNIFICANT_GENES)
def _significant_genes(found: Finding) -> Words:
    numbers = found.numbers
    return Words(
        f"{counted(found.size, 'gene')} pass{'es' * (found.size == 1)} {_F_TEST}; the list holds "
        f"{numbers['n_held']:,.0f} of them.",
        f"{spelling().option('n_genes')} sets its length. The F-test's own list of this length shares "
        f"{counted(numbers['n_shared'], 'gene')} with it.",
    )


@template(Kind.NO_SIGNIFICANT_GENE)
def _no_significant_gene(_: Finding) -> Words:
    return Words(f"No gene passes {_F_TEST}, so the list only names the likeliest candidates.", advice=_CANDIDATES)


@template(Kind.STABILITY, Kind.UNSTABLE_LIST)
def _stability(found: Finding) -> Words:
    numbers = found.numbers
    count = (
        f"{found.size:,.0f} of the {numbers['n_selected']:,.0f} came back in at least half of "
        f"{numbers['n_resamples']} resamples."
    )
    return (
        Words(f"The list is unstable: {count}", "Other samples would give other genes.", _CANDIDATES)
        if found.is_urgent
        else Words(count)
    )


@template(Kind.ENRICHED_SETS)
def _enriched_sets(found: Finding) -> Words:
    if not found.names:
        return Words(f"None of your {counted(found.size, 'set')} stands out.")
    return Words(f"Of your {counted(found.size, 'set')}, these stand out: {listed_in_quotes(found.names)}.")


@template(Kind.COMPONENTS)
def _components(found: Finding) -> Words:
    numbers = found.names
    named = f"principal component{'s' * (len(numbers) > 1)} {listed(numbers)}"
    named = named if len(numbers) <= _MOST_COMPONENTS_NAMED else f"{len(numbers)} principal components"
    if not found.numbers["is_papers"]:
        return Words(f"The genes are those that load most on the classes' direction in {named}.")
    flaw = "It asks a gene to load on all of them, and so misses genes that follow the classes alone."
    return Words(f"The genes come from {named}, by the rule of Ocampo et al. 2014.", flaw * (len(numbers) > 1))


@template(Kind.CLASSIFIES)
def _classifies(_: Finding) -> Words:
    return Words(
        "Genes chosen this way classify new samples better than chance.", advice="You can go on with these genes."
    )


@template(Kind.MAY_CLASSIFY)
def _may_classify(_: Finding) -> Words:
    return Words("It stays open whether genes chosen this way can classify new samples.", advice=_CANDIDATES)


@template(Kind.DOES_NOT_CLASSIFY)
def _does_not_classify(_: Finding) -> Words:
    return Words("Genes chosen this way classify new samples no better than chance could explain.", advice=_CANDIDATES)


@template(Kind.ACCURACY)
def _accuracy(found: Finding) -> Words:
    low, high, chance = (found.numbers[name] for name in ("low", "high", "chance"))
    return Words(
        f"Balanced accuracy is {found.size:.0%} (95% interval {low:.0%} to {high:.0%}); guessing gives {chance:.0%}.",
        "That is the mean over the classifiers and numbers of components.",
    )


@template(Kind.RIVAL_GENES)
def _rival_genes(found: Finding) -> Words:
    who = "All genes" if found.names[0] == "all" else "As many genes chosen by the F-test"
    outcome = "clearly less" if found.numbers["gain"] > 0 else "clearly more"
    return Words(f"{who} give {found.size:.0%}: {outcome if found.numbers['is_clear'] else 'no clear difference'}.")


@template(Kind.NOT_EVALUATED)
def _not_evaluated(found: Finding) -> Words:
    if found.numbers:
        return Words(
            "No accuracy was measured: the training samples have fewer components than "
            f"{spelling().option('dims')} asks for."
        )
    return Words(
        "How well they classify was not evaluated for these labels, genes, values, split and settings.",
        advice=f"Learn how well they classify with {spelling().function('tl.evaluate_selection')}.",
    )


@template(Kind.UNWEIGHTED)
def _unweighted(_: Finding) -> Words:
    return Words("The classifiers had no class weights, as in the paper, so they favour the largest class.")
