"""What a benchmark really ran, for the methods section of a paper."""

from typing import TYPE_CHECKING

from pymdr._support.wording import listed_in_quotes, listing
from pymdr.benchmark.figures import has_labels, scores_classes
from pymdr.benchmark.options import AUTO
from pymdr.design.adjustment import Adjusted
from pymdr.design.permanova import FEW
from pymdr.exploration.page import checks_method
from pymdr.reducers import all_methods
from pymdr.viewer import cite, software_sentence
from pymdr.viewer.citations import cited_method, values_sentences

if TYPE_CHECKING:
    from pymdr.benchmark.result import LabelledResult, Result


_FITTED_ON = {
    "nested": "All samples were embedded without their labels, and parameters were chosen on each training part",
    "inductive": "Each training part was embedded and its test samples placed; parameters were chosen on that part",
    "paper": "All samples were embedded, and parameters were chosen on all of them, which makes the scores optimistic,",
}


def methods_paragraph(result: "Result") -> str:
    about = result.about
    sentences = [*values_sentences(about), _embedded(result)]
    if has_labels(result):
        sentences += [*_scored(result), *_tested(result)]
    else:
        sentences.append(f"Parameters were chosen, and methods ranked, by the area under the R_NX curve {cite('rnx')}.")
    if result.checks is not None:
        sentences.append(checks_method(result.checks))
    return " ".join([*sentences, software_sentence(about["versions"])])


def _embedded(result: "Result") -> str:
    about, n_used = result.about, len(result.samples)
    samples = f"{n_used:,} samples"
    if n_used < about["n_samples"]:
        samples = f"A random subsample of {n_used:,} of {about['n_samples']:,} samples"
    ours = [cited_method(name) for name in about["methods"] if name in all_methods()]
    others = [repr(name) for name in about["methods"] if name not in all_methods()]
    sizes = [str(dim) for dim in about["dims"] if dim != AUTO]
    if AUTO in about["dims"]:
        sizes.append("a chosen number (at most 15) of")
    sentence = (
        f"{samples} with {about['n_genes']:,} features were embedded in {listing(sizes)} dimensions, from "
        f"{about['metric'].replace('euclidean', 'Euclidean')} distances, by {listing(ours)}."
    )
    return f"{sentence} The analyst's own {listing(others)} competed as well." if others else sentence


def _scored(result: "LabelledResult") -> list[str]:
    about, has_classes = result.about, scores_classes(result)
    labelled = result.samples.dropna(subset="class" if has_classes else "value")
    kept = ""
    if labelled["group"].duplicated().any():
        together = f"of one {about['groups']!r}" if about["groups"] else "that were found to be repeats"
        kept = f", keeping samples {together} together"
    sentences = [
        f"Following the benchmark of dimension reduction for expression data {cite('bartenhagen')}, the "
        f"{len(labelled):,} samples with a value of {about['labels']!r} were split {about['n_splits']} times into two "
        f"thirds for training and one third for testing{kept} (seed: {about['rng']})."
    ]
    if about["select"]:
        sentences.append(f"Genes were selected afresh in each training part, by principal components {cite('ocampo')}.")
    for adjusted in (note for note in result.notes if isinstance(note, Adjusted)):
        sentences.append(
            f"The effects of {listed_in_quotes(adjusted.terms)} were fitted on each training part and subtracted."
        )
    fitted = _FITTED_ON[about["protocol"]]
    if not has_classes:
        return [
            *sentences,
            f"{fitted} by the leave-one-out correlation of a Gaussian kernel smoother.",
            "Kernel ridge regression, tuned by its leave-one-out error on the training part, was scored by R² on the "
            "test part.",
        ]
    is_weighted = about["protocol"] != "paper" and result.difference is not None  # pymdr 0.1 weighted no classes
    weighted = ", with classes weighted to count alike," if is_weighted else ""
    return [
        *sentences,
        f"{fitted} by the leave-one-out accuracy of a Gaussian support vector machine (SVM).",
        f"An SVM{weighted} was tuned on the training part {cite('span')} and scored by its balanced accuracy on the "
        f"test part. The Davies-Bouldin index {cite('davies_bouldin')} measured how compact the classes are.",
    ]


def _tested(result: "LabelledResult") -> list[str]:
    about, difference = result.about, result.difference
    sentences = [
        f"Intervals and p-values of the scores allow for the overlap of the splits {cite('nadeau_bengio')}, and the "
        f"p-values for the number of comparisons {cite('holm')}."
    ]
    if about["n_permutations"]:
        sentences.append(f"The whole tuning was repeated on {about['n_permutations']} permutations of the labels.")
    if difference is None:
        return sentences
    statistics = f"the share of variance explained {cite('permanova')}"
    if difference.least_p <= FEW:
        statistics += ", the best principal component, the best gene and the nearest neighbours together"
    return [*sentences, f"An overall association with {about['labels']!r} was tested by permutation, on {statistics}."]
