"""Every kind of finding, and the check that it belongs to."""

from enum import Enum, StrEnum
from typing import Self


class Check(StrEnum):
    """Each gets one line of the first screen, in this order. Details are a click away."""

    FRESHNESS = "Stored result"
    EFFECTS = "Effects"
    MIXING = "Mixing"
    CELL_TYPES = "Cell types"
    PICTURE = "Picture"
    PLACES = "Places"
    CLUSTERS = "Clusters"
    METHODS = "Methods"
    GENES = "Genes"
    ACCURACY = "Accuracy"
    SAMPLES = "Samples"
    LABELS = "Labels"
    DESIGN = "Design"
    HIDDEN = "Unrecorded"
    AXES = "Axes"
    VALUES = "Values"
    NOTES = "Notes"
    NEXT = "Next"
    DETAIL = "Detail"


class Kind(Enum):
    """Of two findings of one status, the earlier kind comes first."""

    check: Check

    OUT_OF_DATE = "out_of_date", Check.FRESHNESS
    UNVERIFIED = "unverified", Check.FRESHNESS

    LEAKED_LABELS = "leaked_labels", Check.DESIGN
    CONFOUNDED = "confounded", Check.DESIGN

    FEW_CELLS = "few_cells", Check.SAMPLES
    STAIN = "stain", Check.SAMPLES
    MIXED = "mixed", Check.SAMPLES
    DUPLICATE = "duplicate", Check.SAMPLES
    SHALLOW = "shallow", Check.SAMPLES
    POOR_QUALITY = "poor_quality", Check.SAMPLES
    OUTLIER = "outlier", Check.SAMPLES
    SAMPLES_FINE = "samples_fine", Check.SAMPLES
    DOMINANT_GENES = "dominant_genes", Check.SAMPLES

    EXCHANGED = "exchanged", Check.LABELS
    EXCHANGED_AMONG = "exchanged_among", Check.LABELS
    WRONG_SEX = "wrong_sex", Check.LABELS
    MISLABELLED = "mislabelled", Check.LABELS
    ATYPICAL = "atypical", Check.LABELS
    LABELS_FINE = "labels_fine", Check.LABELS
    LABELS_NOT_CHECKED = "labels_not_checked", Check.LABELS
    SEX_AGREES = "sex_agrees", Check.LABELS
    SEX_SHOWN = "sex_shown", Check.LABELS

    ONLY_CELLS = "only_cells", Check.SAMPLES
    DEPENDS_ON_REPEATS = "depends_on_repeats", Check.EFFECTS
    GENES_DEPEND_ON_REPEATS = "genes_depend_on_repeats", Check.GENES
    UNTESTABLE = "untestable", Check.EFFECTS
    LIST_REFUSED = "list_refused", Check.GENES
    NO_SIGNIFICANT_GENE = "no_significant_gene", Check.GENES
    GENE_LIST = "gene_list", Check.GENES
    CLASSIFIES = "classifies", Check.ACCURACY
    MAY_CLASSIFY = "may_classify", Check.ACCURACY
    DOES_NOT_CLASSIFY = "does_not_classify", Check.ACCURACY
    DIFFERENCE = "difference", Check.EFFECTS
    NO_DIFFERENCE = "no_difference", Check.EFFECTS
    SEEN_EFFECT = "seen_effect", Check.EFFECTS
    EFFECT = "effect", Check.EFFECTS
    NO_EFFECT = "no_effect", Check.EFFECTS
    DRIVER = "driver", Check.EFFECTS
    WEAK_DRIVER = "weak_driver", Check.EFFECTS
    NO_DRIVER = "no_driver", Check.EFFECTS
    NO_TABLE = "no_table", Check.EFFECTS
    FURTHER_DRIVERS = "further_drivers", Check.EFFECTS
    TECHNICAL_DRIVER = "technical_driver", Check.EFFECTS

    AMONG_CELLS = "among_cells", Check.EFFECTS

    INTEGRATED = "integrated", Check.EFFECTS
    NOT_INTEGRATED = "not_integrated", Check.EFFECTS
    NO_SHARED_TYPE = "no_shared_type", Check.EFFECTS
    MIXING = "mixing", Check.MIXING
    TYPES_OF_ONE_BATCH = "types_of_one_batch", Check.MIXING
    TYPES_MERGED = "types_merged", Check.CELL_TYPES
    STRUCTURE_LOST = "structure_lost", Check.CELL_TYPES
    TYPES_APART = "types_apart", Check.CELL_TYPES
    TYPES_NOT_CHECKED = "types_not_checked", Check.CELL_TYPES
    PROPORTIONS = "proportions", Check.CELL_TYPES
    EXPRESSION_IN_TYPES = "expression_in_types", Check.CELL_TYPES

    NO_REPLICATES = "no_replicates", Check.DESIGN
    TECHNICAL_REPLICATES = "technical_replicates", Check.DESIGN
    MISSPELLING = "misspelling", Check.DESIGN
    BATCH_INSIDE = "batch_inside", Check.DESIGN
    UNEVEN_DEPTH = "uneven_depth", Check.DESIGN
    LACKING_TERMS = "lacking_terms", Check.DESIGN
    FROM_TITLES = "from_titles", Check.DESIGN
    CELLS_COUNTED = "cells_counted", Check.DESIGN
    DIVIDED_REPEATS = "divided_repeats", Check.DESIGN
    REPEATS = "repeats", Check.DESIGN
    UNIT = "unit", Check.DESIGN
    PAIRED = "paired", Check.DESIGN
    SAME_DIVISION = "same_division", Check.DESIGN
    ADJUSTED = "adjusted", Check.DESIGN
    SMALL_CLASSES = "small_classes", Check.DESIGN
    SPELLINGS = "spellings", Check.DESIGN
    CASE_TWINS = "case_twins", Check.DESIGN
    DESIGN_FINE = "design_fine", Check.DESIGN
    PRESUMED_BATCHES = "presumed_batches", Check.DESIGN
    LEFT_OUT = "left_out", Check.DESIGN

    GROUPS = "groups", Check.HIDDEN
    HIDDEN_FACTORS = "hidden_factors", Check.HIDDEN
    NO_HIDDEN_FACTOR = "no_hidden_factor", Check.HIDDEN

    PROGRAM = "program", Check.AXES
    GENE_SET = "gene_set", Check.AXES

    RAW = "raw", Check.VALUES
    POOLED = "pooled", Check.VALUES
    PREPARED = "prepared", Check.VALUES
    AS_GIVEN = "as_given", Check.VALUES
    GAPS = "gaps", Check.VALUES
    MARKED_ROWS = "marked_rows", Check.VALUES
    BATCH_REMOVED = "batch_removed", Check.VALUES
    SUBSAMPLE = "subsample", Check.VALUES
    UNCORRECTED = "uncorrected", Check.VALUES
    REFERENCE = "reference", Check.VALUES

    NO_STRUCTURE = "no_structure", Check.PICTURE
    MOST_FAITHFUL = "most_faithful", Check.PICTURE
    NOTHING_SCORED = "nothing_scored", Check.PICTURE
    PAPER_PROTOCOL = "paper_protocol", Check.PICTURE
    BEST_PICTURE = "best_picture", Check.PICTURE
    NO_CLEAR_PICTURE = "no_clear_picture", Check.PICTURE
    NO_WINNER = "no_winner", Check.PICTURE
    SETTINGS = "settings", Check.PICTURE
    MISSED = "missed", Check.PICTURE
    MISPLACED_SAMPLES = "misplaced_samples", Check.PICTURE

    PREFERRED = "preferred", Check.PICTURE
    UNRELIABLE_PICTURE = "unreliable_picture", Check.PICTURE
    ROUGH_PICTURE = "rough_picture", Check.PICTURE
    FAITHFUL_PICTURE = "faithful_picture", Check.PICTURE
    BETTER_LAYOUT = "better_layout", Check.PICTURE

    MISPLACED = "misplaced", Check.PLACES
    NEIGHBOURS_KEPT = "neighbours_kept", Check.PLACES

    LOOK_MIXED = "look_mixed", Check.CLUSTERS
    LOOK_NEAR = "look_near", Check.CLUSTERS
    LOOK_APART = "look_apart", Check.CLUSTERS
    GAP = "gap", Check.CLUSTERS
    TORN = "torn", Check.CLUSTERS
    WRONG_SIZE = "wrong_size", Check.CLUSTERS
    WRONG_DENSITY = "wrong_density", Check.CLUSTERS
    NO_GAP = "no_gap", Check.CLUSTERS
    CLUSTERS_FINE = "clusters_fine", Check.CLUSTERS
    DIVIDED = "divided", Check.CLUSTERS
    CLUSTERS_NOT_CHECKED = "clusters_not_checked", Check.CLUSTERS

    SIGNIFICANT_GENES = "significant_genes", Check.GENES
    UNSTABLE_LIST = "unstable_list", Check.GENES
    STABILITY = "stability", Check.GENES
    ENRICHED_SETS = "enriched_sets", Check.GENES

    ACCURACY = "accuracy", Check.ACCURACY
    NOT_EVALUATED = "not_evaluated", Check.ACCURACY

    ACROSS_DATA = "across_data", Check.METHODS
    MEAN_SCORES = "mean_scores", Check.METHODS
    NOTE = "note", Check.NOTES

    GO_ON = "go_on", Check.NEXT
    EXCLUSION = "exclusion", Check.NEXT
    FORMULA = "formula", Check.NEXT

    MODEL = "model", Check.DETAIL
    RELATED_COLUMNS = "related_columns", Check.DETAIL
    TERM = "term", Check.DETAIL
    AXIS = "axis", Check.DETAIL
    NOT_TO_SCALE = "not_to_scale", Check.PICTURE
    HIGHER_SCORE = "higher_score", Check.DETAIL
    ABOVE_CHANCE = "above_chance", Check.DETAIL
    AGAINST_PCA = "against_pca", Check.DETAIL
    SHARE = "share", Check.DETAIL
    BASELINE = "baseline", Check.DETAIL
    SHUFFLES = "shuffles", Check.EFFECTS
    LEADERS = "leaders", Check.DETAIL
    METHOD_FAILED = "method_failed", Check.PICTURE
    RIVAL_GENES = "rival_genes", Check.DETAIL
    COMPONENTS = "components", Check.DETAIL
    UNWEIGHTED = "unweighted", Check.DETAIL
    AXES_TAKEN = "axes_taken", Check.VALUES

    def __new__(cls, key: str, check: Check) -> Self:
        kind = object.__new__(cls)
        kind._value_, kind.check = key, check
        return kind


# These answer the question that was asked, and so can be the verdict without being a fault.
ANSWERS = {
    *(Kind.DEPENDS_ON_REPEATS, Kind.UNTESTABLE, Kind.DIFFERENCE, Kind.NO_DIFFERENCE, Kind.SEEN_EFFECT, Kind.EFFECT),
    *(Kind.NO_EFFECT, Kind.DRIVER, Kind.WEAK_DRIVER, Kind.NO_DRIVER, Kind.NO_TABLE, Kind.NO_STRUCTURE),
    *(Kind.MOST_FAITHFUL, Kind.GENES_DEPEND_ON_REPEATS, Kind.GENE_LIST, Kind.CLASSIFIES, Kind.MAY_CLASSIFY),
    *(Kind.DOES_NOT_CLASSIFY, Kind.PREFERRED, Kind.UNRELIABLE_PICTURE, Kind.ROUGH_PICTURE, Kind.FAITHFUL_PICTURE),
    *(Kind.ONLY_CELLS, Kind.NO_SIGNIFICANT_GENE, Kind.ACROSS_DATA, Kind.MEAN_SCORES),
    *(Kind.INTEGRATED, Kind.NOT_INTEGRATED, Kind.NO_SHARED_TYPE),
}
