"""What the name of a column or row says about its content."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from pymdr.core.scale import Scale

_GENE_FIELD = re.compile(
    r"(gene|probe|probeset|transcript|feature|protein|entrez|entrezgene|ncbi|tax|hgnc|ensembl|ensemblgene)?"
    r"(id|idref|name|symbol|length|type|biotype)|gene|probe|entrez|description|identifier|eff(ective)?length|width|"
    r"(gene|transcript|tx)?(chr|chrom|chromosome(scaffold)?(name)?|strand|(start|end|stop)(position|bp)?)|seqnames?|position|"
    r"gc|gccontent|gweight|entrezgene|arrayaddress(id)?"
)
_SAMPLE_FIELD = re.compile(
    r"(sample|patient|subject)(id|name|class|group|type)?|id|name|class(es|label)?|labels?|groups?|batch|age|sex|"
    r"gender|stage|grade|status|time(point)?|condition|treatment|phenotype|genotype|diagnosis|disease|outcome|"
    r"response|tissue|(cell|sub)type|dose|replicate|donor|eweight"
)
_MEASURED = re.compile(
    r"gene(?!ra)|protein|peptide|detector|uniprot|assay|target|analyte|metabolite|compound|lipid|feature|probe|transcript|symbol"
)
_WIDEST_MARGIN = 100  # columns
# These are searched for among a name's words, so they also find "trt_vs_ctl.adj.P.Val".
_TEST_RESULT = re.compile(
    r"\b([pq] ?val(ue)?s?|p ?adj(ust|usted)?|adj(usted)? ?p( ?val(ue)?)?|fdr|log ?fc|l 2 fc|lfc(se)?|"
    r"(log ?)?fold ?change|base ?mean|ave ?expr)\b"
)
_DESCRIPTIVE = re.compile(
    r"\b(means?|avg|average|median|sum|stdev|stderr|variance|dispersion|lengths?|scores?|statistic|peptides|sequences|"
    r"psms|coverage|weight|kda|ids?|number|rank|probability|vs|"
    r"zscore|bp|charge|proteotypic|prob|freq|lod|[lu]?loq)\b"
)
# A sample may be called FC or B, so these count only beside other evidence.
_ABBREVIATIONS = {
    "sd",
    "std",
    "se",
    "sem",
    "cv",
    "var",
    "min",
    "max",
    "total",
    "fc",
    "ratio",
    "stat",
    "lr",
    "pep",
    "mw",
}
_LETTERS = {"t", "b", "f", "p", "q", "z"}

_QUANTITIES = re.compile(
    r"(read|raw)?counts?|cnt|reads|tpm|[fr]pkm|(log)?cpm|rpm|tmm|vst|rlog|intensit(y|ies)|(max)?lfq|i?baq|signal|abundances?|"
    r"expression|quantity|peptides|psms|coverage|pval(ue)?|value|detection|calls?|stderr|stdev|n?beads|estimate|"
    r"(un)?stranded|ratio|npx|expr|exprs|area|conc(entration)?|c[tq]"
)
_QUALIFIERS = re.compile(
    r"raw|norm(ali[sz]ed)?|scaled|avg|average|mean|total|unique|razor|max|min|log|est|expected|num|read|corrected|"
    r"reporter|ms|sequence|spectral|bead|array|first|second|uq|abs|beta|pg|grouped|gene|protein|[inp]"
)
_CONTROL = re.compile(
    r"\b(blank|ntc|water|neg(ative)?|control|ctrl|qc|pool|empty|mock|fail(ed)?|sample|ref(erence)?)\b"
)


def squashed(name: object) -> str:
    """Only the letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", str(name)).lower()


@lru_cache(maxsize=2**16)
def words(name: str) -> tuple[str, ...]:
    """log2FoldChange gives log, fold and change; s01 gives s and 01."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", unicodedata.normalize("NFC", name)).lower()
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"log(2|10)(?!\d)", "log ", spaced)))


@lru_cache(maxsize=2**16)
def shape(name: str) -> str:
    """The name with its numbers masked. Samples that are numbered share it."""
    return re.sub(r"\d+", "#", name).casefold()


def in_a_series(names: Sequence[str]) -> list[bool]:
    """Whether each name differs from another one only by a number."""
    shapes = Counter(map(shape, set(names)))
    return [shapes[shape(name)] > 1 for name in names]


def in_a_scheme(names: Sequence[str]) -> list[bool]:
    """Whether each name is in a series, or shares its first or last word with another, as WT_A and WT_B do."""
    parts = [words(name) for name in names]
    ends = [{(0, found[0]), (-1, found[-1])} if len(found) > 1 else set() for found in parts]
    uses = Counter(end for found in ends for end in found)
    shares = [any(uses[end] > 1 for end in found) for found in ends]
    return [numbered or shared for numbered, shared in zip(in_a_series(names), shares, strict=True)]


def describes_genes(name: str) -> bool:
    return _GENE_FIELD.fullmatch(squashed(name)) is not None


def describes_samples(name: str) -> bool:
    return _SAMPLE_FIELD.fullmatch(squashed(name)) is not None


def names_genes(name: str) -> bool:
    """Or whatever else was measured."""
    return _MEASURED.search(squashed(name)) is not None


def is_summary(name: str) -> bool:
    return re.fullmatch("mean|average|avg|median|sum|stdev|sd|cv", squashed(name)) is not None


def has_quantity(name: str) -> bool:
    return any(map(_QUANTITIES.fullmatch, words(name)))


def gene_columns(names: Sequence[str], is_text: Sequence[bool]) -> list[bool]:
    """Of a table with samples in rows. Any name can be a gene's, so only the margins annotate by their names."""
    usual, count = Counter(map(shape, names)).most_common(1)[0] if names else ("", 0)
    has_scheme = count >= max(0.7 * len(names), 4)
    annotates = [text or describes_samples(name) for name, text in zip(names, is_text, strict=True)]
    near = min(len(names) // 2, _WIDEST_MARGIN)
    first = max((place + 1 for place in range(near) if annotates[place]), default=0)
    end = min((place for place in range(len(names) - near, len(names)) if is_text[place]), default=len(names))
    numbered = in_a_series(names)

    def is_margin(place: int) -> bool:
        return annotates[place] or (has_scheme and shape(names[place]) != usual and not numbered[place])

    while first < end and is_margin(first):
        first += 1
    while first < end and is_margin(end - 1):
        end -= 1
    is_usual = [has_scheme and shape(name) == usual for name in names]
    return [(first <= place < end or is_usual[place]) and not is_text[place] for place in range(len(names))]


def is_test_result(name: str) -> bool:
    return _TEST_RESULT.search(" ".join(words(name))) is not None


def is_quantity(name: str) -> bool:
    """Whether the name says only what was measured, as "LFQ intensity" does, and not in which sample."""
    parts = words(name)
    others = [word for word in parts if not _QUANTITIES.fullmatch(word)]
    return len(others) < len(parts) and all(map(_QUALIFIERS.fullmatch, others))


def is_qualifier(name: str) -> bool:
    return bool(words(name)) and all(len(word) > 2 and _QUALIFIERS.fullmatch(word) for word in words(name))


def is_processing(name: str) -> bool:
    """Whether the name says no more than how far the values were processed."""
    return all(re.fullmatch("raw|norm(ali[sz]ed)?|log|scaled|corrected|imputed", word) for word in words(name))


def could_name_a_sample(name: str) -> bool:
    """By itself: it has a number, or is what laboratories call their controls."""
    parts = words(name)
    return any(map(str.isdecimal, parts)) or _CONTROL.search(" ".join(parts)) is not None


def named_as_annotation(names: Sequence[str]) -> list[bool]:
    """Which of a table's numeric columns describe the genes, to judge by all their names."""
    parts, numbered = [words(name) for name in names], in_a_series(names)
    tests = [is_test_result(name) for name in names]
    # A word that most columns have, as in "liver mean" and "lung mean", says how the samples were measured.
    usage = Counter(word for name in parts for word in set(name))
    found, are_numbered = [], sum(numbered) > len(names) / 2
    for place, name in enumerate(names):
        telling = " ".join(word for word in parts[place] if usage[word] <= max(len(names) / 2, 1))
        is_figure = "%" in name[:1] + name[-2:] and not any(map(str.isdecimal, name))
        # "ReferenceIntensity" beside "s1" and "s2" names a quantity, and they name samples.
        is_measure = is_quantity(name) or (are_numbered and any(map(_QUANTITIES.fullmatch, telling.split()[1:])))
        is_descriptive = not numbered[place] and (is_figure or is_measure or bool(_DESCRIPTIVE.search(telling)))
        found.append(tests[place] or is_descriptive or describes_genes(name))

    rest = [place for place in range(len(names)) if not found[place] and parts[place]]
    letters = {place for place in rest if len(names[place]) == 1 and names[place].isalpha()}
    are_statistics = any(tests) and all(names[place].lower() in _LETTERS for place in letters)
    doubtful = {place for place in rest if parts[place][-1] in _ABBREVIATIONS and not numbered[place]}
    doubtful |= letters if are_statistics else set()
    others = [numbered[place] for place in rest if place not in doubtful]
    if any(tests) or (others and all(others)):
        return [is_found or place in doubtful for place, is_found in enumerate(found)]
    return found


def scale_named_by(header: str) -> Scale | None:
    """What a column's own header says that it holds, as "NumReads" or "LFQ intensity *" do."""
    name = squashed(header)
    if re.fullmatch("numreads|(est|expected|raw|read)(counts?|cnt)|unstranded|forward|reverse", name):
        return Scale.COUNTS
    is_intensity = re.search("intensity|ibaq|^(tpm|[fr]pkm)$", name) is not None and "log" not in name
    return Scale.INTENSITIES if is_intensity else None
