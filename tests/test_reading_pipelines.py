"""Tables as pipelines write them: statistics are no samples, and summary rows are no genes."""

import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import shared

import pymdr
from pymdr.cli import main
from pymdr.errors import PymdrWarning
from pymdr.store.history import reading_notes

SAMPLES, GENES = [f"s{i:02}" for i in range(1, 9)], [f"GX{i:03}" for i in range(60)]
TISSUES = ["liver", "lung", "heart", "brain", "skin", "gut", "blood", "bone"]
GROUPS = ["ctl"] * 4 + ["trt"] * 4
RNG = np.random.default_rng(0)
COUNTS = pd.DataFrame(RNG.poisson(RNG.lognormal(5, 1.2, (60, 1)), (60, 8)), pd.Index(GENES, name="gene"), SAMPLES)
LOGS = np.log2(COUNTS + 1.3).round(3)
P, FOLD, LENGTH = RNG.uniform(size=60).round(4), RNG.normal(size=60).round(3), RNG.integers(2000, 9000, 60)
SHEET = pd.DataFrame({"sample": SAMPLES, "group": GROUPS})


@pytest.fixture
def read(tmp_path):
    def read(table, *args, **options):
        text = table if isinstance(table, str) else table.to_csv(sep="\t")
        (tmp_path / "data.txt").write_text(text)
        return pymdr.read(tmp_path / "data.txt", *args, **options)

    return read


def assert_reads_as(adata, table):
    assert (adata.obs_names.tolist(), adata.var_names.tolist()) == (list(table), GENES)
    np.testing.assert_array_equal(adata.X.T, table)


def beside(table, columns, side):
    extra = pd.DataFrame(columns, table.index)
    return pd.concat([extra, table] if side == "left" else [table, extra], axis=1)


STATISTICS = {
    "DESeq2": {"baseMean": COUNTS.mean(axis=1), "log2FoldChange": FOLD, "lfcSE": P, "stat": FOLD, "pvalue": P, "padj": P},
    "limma": {"logFC": FOLD, "AveExpr": LOGS.mean(axis=1), "t": FOLD, "P.Value": P, "adj.P.Val": P, "B": FOLD},
    "edgeR": {"logFC": FOLD, "logCPM": LOGS.mean(axis=1), "F": P, "PValue": P, "FDR": P},
    "contrasts": {f"{pair}_{name}": v for pair in ("a_vs_b", "a_vs_c") for name, v in (("log2FC", FOLD), ("pvalue", P))},
    "group means": {"ctl_mean": COUNTS.mean(axis=1), "ctl_sd": P * 9, "trt_mean": LOGS.sum(axis=1), "trt_sd": P * 8},
    "Discoverer": {"Coverage [%]": LENGTH // 99, "# Peptides": LENGTH // 999, "# PSMs": LENGTH // 9, "MW [kDa]": P * 99},
    "cBioPortal": {"Entrez_Gene_Id": LENGTH},
    "unknown p-value": {"Signifikanz": P},
    "unknown fold change": {"effect": FOLD},
    "unknown length": {"Laenge": LENGTH},
    "unknown numbered": {"k1": P, "k2": P[::-1]},
}  # fmt: skip


@pytest.mark.parametrize(("values", "side"), [(COUNTS, "left"), (LOGS, "right")], ids=["counts", "logs"])
@pytest.mark.parametrize("kind", STATISTICS)
def test_statistics_go_to_var(kind, values, side, read, capsys):
    adata = read(beside(values, STATISTICS[kind], side))
    assert_reads_as(adata, values)
    assert set(adata.var) == set(STATISTICS[kind])
    assert repr(next(iter(STATISTICS[kind]))) in capsys.readouterr().err


def test_the_mean_of_the_samples_is_none_whatever_its_name(read):
    table = LOGS.set_axis(TISSUES, axis=1)
    assert_reads_as(read(table.assign(Mittel=table.mean(axis=1).round(4))), table)


def test_group_means_and_columns_among_the_annotation_are_no_samples(read):
    table = LOGS.set_axis([f"{group}_{letter}" for group in ("WT", "KO") for letter in "ABCD"], axis=1)
    means = {"WT": table.iloc[:, :4].mean(axis=1), "KO": table.iloc[:, 4:].mean(axis=1)}
    assert_reads_as(read(table.assign(**means)), table)
    assert_reads_as(read(beside(table, {"shared": LENGTH % 2, "text": "x", "exons": ["1", "2;3"] * 30}, "left")), table)


def test_an_odd_column_never_makes_a_sample_look_like_a_summary(read):
    table = COUNTS.set_axis(TISSUES, axis=1)
    with pytest.warns(PymdrWarning, match="may be none: 'extent'"):
        assert read(beside(table, {"extent": LENGTH * 100}, "left")).obs_names[1:].tolist() == TISSUES


def test_where_names_cannot_tell_the_reader_is_asked(read):
    table = COUNTS.set_axis(TISSUES, axis=1)
    with pytest.raises(ValueError, match="'odds' are all between 0 and 1.* annotations.* columns"):
        read(table.assign(odds=P))
    assert_reads_as(read(table.assign(odds=P), annotations="odds"), table)
    assert_reads_as(read(table.assign(odds=P), pd.DataFrame({"tissue": TISSUES})), table)
    assert read(table.assign(odds=P), columns="*").n_obs == 9
    with pytest.warns(PymdrWarning, match="may be none: 'size'"):
        assert read(table.assign(size=LENGTH)).n_obs == 9


FAILURES = {
    "empty": np.zeros(60, int),
    "missing": np.full(60, np.nan),
    "shallow": RNG.binomial(COUNTS["s01"], 0.002),
    "background": RNG.poisson(0.7, 60),
    "scrambled": RNG.permutation(COUNTS["s01"]),
}


@pytest.mark.filterwarnings("ignore:Kept as samples")
@pytest.mark.parametrize("names", [SAMPLES, TISSUES, [*SAMPLES[:7], "blank"], [*SAMPLES[:7], "Meier"]])
@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_sample_is_never_dropped(failure, names, read):
    table = COUNTS.assign(s08=FAILURES[failure]).set_axis(names, axis=1)
    adata = read(table)
    assert_reads_as(adata, table)
    assert failure == "shallow" or repr(names[-1]) in reading_notes(adata)[0]


@pytest.mark.parametrize(
    "names",
    [
        [f"p{i}_{kind}" for i in range(4) for kind in ("tumor", "norm")],
        [f"{group}_{i}" for group in ("SD", "total") for i in range(4)],
        [f"{group}_{i}" for group in ("high_score", "peptide") for i in range(4)],
        [f"{tissue} mean" for tissue in TISSUES],
        ["FC", "CB", "HC", "Max", "alpha", "beta", "TPM1", "start1"],
        list("ABCDEFGH"),
        [f"p{i}{again}" for i in range(4) for again in ("", "_repeat")],
    ],
)
def test_samples_with_suggestive_names_stay_samples(names, read):
    table = COUNTS.set_axis(names, axis=1)
    adata = read(table)
    assert_reads_as(adata, table)
    assert reading_notes(adata) == []


def test_a_sample_table_outweighs_a_name(read):
    table = COUNTS.rename(columns={"s08": "Length"})
    assert_reads_as(read(table, SHEET.replace("s08", "Length")), table)


def families(**patterns):
    """Each sample's columns lie side by side."""
    return pd.DataFrame({pattern.replace("*", s): table[s] for s in SAMPLES for pattern, table in patterns.items()})


DETECTED, CALLS = COUNTS.map(lambda value: round(1 / (2 + value), 5)), COUNTS.map(lambda value: "PA"[value % 2])
FAMILIES = {
    "MaxQuant": {"Peptides *": COUNTS % 9, "Sequence coverage * [%]": LOGS, "Intensity *": COUNTS * 9, "LFQ intensity *": COUNTS},
    "FragPipe": {"* Spectral Count": COUNTS % 9, "* Intensity": COUNTS * 9, "* MaxLFQ Intensity": COUNTS},
    "GenomeStudio": {"*.AVG_Signal": COUNTS, "*.Detection Pval": DETECTED, "*.BEAD_STDERR": LOGS, "*.Avg_NBEADS": COUNTS % 9},
    "vendor": {"*_fpkm": LOGS, "*_count": COUNTS},
    "MAS5": {"*_Signal": COUNTS, "*_Detection": CALLS, "*_Detection p-value": DETECTED},
    "bare": {"*": COUNTS, "*.pval": DETECTED},
    "one": {"Abundance: *": COUNTS},
}  # fmt: skip


@pytest.mark.parametrize("kind", FAMILIES)
def test_the_known_family_is_taken(kind, read):
    adata = read(families(**FAMILIES[kind]).assign(Score=P), SHEET)
    assert_reads_as(adata, COUNTS)
    assert adata.obs["group"].tolist() == GROUPS and list(adata.var) == ["Score"]


def test_no_sample_is_lost_from_uneven_families(read):
    table = families(**FAMILIES["MaxQuant"]).assign(**{f"Fraction {name}": 1 for name in SAMPLES[:5]})
    assert_reads_as(read(table), COUNTS)
    assert_reads_as(read(families(**FAMILIES["vendor"]).drop(columns="s03_fpkm")), COUNTS)
    assert_reads_as(
        read(families(**FAMILIES["FragPipe"]).assign(**{"Combined Spectral Count": 1, "Combined Intensity": 2})), COUNTS
    )


def test_families_are_found_among_the_names_of_a_design(read):
    names = [f"{group}_{i}" for group in ("wt", "ko") for i in range(4)]
    table = COUNTS.set_axis(names, axis=1)
    assert_reads_as(
        read(pd.concat([table.add_prefix("Intensity ") * 3, table.add_prefix("LFQ intensity ")], axis=1)), table
    )


@pytest.mark.parametrize(("first", "second"), [("*_TPM", "*_FPKM"), ("roh.*", "skaliert.*"), ("*", "norm.*")])
def test_unknown_families_are_listed_and_can_be_chosen(first, second, read):
    table = families(**{first: COUNTS, second: LOGS})
    with pytest.raises(ValueError, match="several columns for each sample") as error:
        read(table)
    assert repr(first) in str(error.value) and repr(second) in str(error.value) and "columns=" in str(error.value)
    assert_reads_as(read(table, columns=second), LOGS)
    with pytest.raises(ValueError, match="No column of numbers matches .* families"):
        read(table, columns="other *")


def test_columns_are_chosen_by_name_and_pattern(read):
    assert_reads_as(read(COUNTS.assign(start=LENGTH, other=LENGTH), columns="s*"), COUNTS)
    assert_reads_as(read(COUNTS, columns=["S01", "s03"]), COUNTS[["s01", "s03"]])


def test_one_repeated_column_after_each_sample(read):
    table = pd.concat([part for s in SAMPLES for part in (LOGS[s], DETECTED[s].rename("Detection Pval"))], axis=1)
    preamble = "[Header]\nGSGX Version\t1.9.0\nNormalization\tnone\n[Sample Probe Profile]\n"
    assert_reads_as(read(preamble + table.to_csv(sep="\t")), LOGS)


@pytest.mark.parametrize("rows", [["N_unmapped", "N_noFeature"], ["__no_feature", "X__ambiguous"], ["no_feature", "too_low_aQual"], ["*"]])  # fmt: skip
@pytest.mark.parametrize("by_rows", [False, True])
def test_summary_rows_go_to_obs(rows, by_rows, read):
    table = pd.concat([COUNTS[:30], pd.DataFrame(10**6, rows, SAMPLES), COUNTS[30:]])
    adata = read(table.T if by_rows else table, SHEET)
    assert_reads_as(adata, COUNTS)
    assert adata.obs[rows[0]].tolist() == [10**6] * 8


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(("name", "classes"), [("Class", GROUPS), ("label", [0, 1] * 4), ("y", [1, 2] * 4)])
def test_a_row_of_classes_goes_to_obs(name, classes, side, read):
    adata = read(beside(LOGS.T.astype(object), {name: np.array(classes, dtype=object)}, side).T)
    assert_reads_as(adata, LOGS)
    assert adata.obs[name].tolist() == classes


def test_totals_go_to_obs_and_the_gene_sd_stays(read):
    adata = read(pd.concat([COUNTS, COUNTS.sum().rename("Total").to_frame().T]))
    assert_reads_as(adata, COUNTS)
    assert adata.obs["Total"].tolist() == COUNTS.sum().tolist()
    assert read(COUNTS.rename(index={GENES[-1]: "sd"})).var_names[-1] == "sd"


@pytest.mark.parametrize(
    "leading",
    [{"": range(1, 61)}, {"Unnamed: 0": range(60)}, {"": range(2, 122, 2)}, {"CodeClass": ["Endogenous"] * 58 + ["Positive"] * 2}, {"chr": ["chr1", "chrX"] * 30, "start": LENGTH}],
)  # fmt: skip
def test_the_genes_are_named_by_the_first_column_that_can(leading, read):
    assert_reads_as(read(beside(COUNTS.reset_index(), leading, "left").to_csv(index=False)), COUNTS)


def test_a_first_column_of_counts_is_a_sample(read):
    assert_reads_as(read(COUNTS.assign(gene=GENES).to_csv(index=False)), COUNTS)


def test_numeric_identifiers_are_no_row_numbers(read):
    table = beside(COUNTS.reset_index(), {"": np.arange(60) * 977 + 1}, "left")
    assert read(table.to_csv(index=False)).var_names[1] == "978"


def line(*cells):
    return "\t".join(map(str, cells)) + "\n"


def test_more_than_one_header_row(read):
    body, both = (
        LOGS.to_csv(sep="\t", header=False),
        families(**{"*a": COUNTS, "*b": DETECTED}).to_csv(sep="\t", header=False),
    )
    assert_reads_as(read(line("Hybridization REF", *SAMPLES) + line("Reporter REF", *["signal"] * 8) + body), LOGS)
    for header in (
        line("gene", *SAMPLES) + line("age", *range(40, 48)) + line("arm", *GROUPS),
        line("arm", *GROUPS) + line("gene", *SAMPLES),
    ):
        adata = read(header + body)
        assert_reads_as(adata, LOGS)
        assert adata.obs["arm"].tolist() == GROUPS
    quantities = line("gene", *["raw_count", "scaled_estimate"] * 8)
    assert_reads_as(read(line("Hybridization REF", *np.repeat(SAMPLES, 2)) + quantities + both), COUNTS)
    assert_reads_as(read(line("", *(cell for s in SAMPLES for cell in (s, ""))) + quantities + both), COUNTS)


@pytest.mark.parametrize(
    "header",
    ["#Sample\tKind\tAge\n#Which\tKind\tYears\n#STRING\tSTRING\tNUMBER\n#1\t1\t1\nID\tKIND\tAGE\n", "#ID\tKIND\tAGE\n"],
)
def test_the_header_of_a_sheet_with_comment_rows(header, read, tmp_path):
    ages = ["[Not Available]", *range(41, 48)]
    (tmp_path / "sheet.txt").write_text(header + "".join(map(line, SAMPLES, GROUPS, ages)))
    obs = read(COUNTS, tmp_path / "sheet.txt").obs
    assert obs["KIND"].tolist() == GROUPS and obs["AGE"].mean() == 44


def test_a_sheet_with_a_row_for_each_lane(read):
    lanes = pd.concat(
        [SHEET.assign(lane=1, reads=range(8)), SHEET.assign(lane=2, reads=range(9, 17))[:5]], ignore_index=True
    )
    adata = read(COUNTS, lanes)
    assert adata.obs.to_dict("list") == {"group": GROUPS} and "Left out 'lane', 'reads'" in reading_notes(adata)[1]
    lanes.loc[0, "group"] = "trt"
    with pytest.warns(PymdrWarning, match="rows for 's01' differ in 'group'"):
        assert read(COUNTS, lanes).obs["group"].isna().tolist() == [True] + [False] * 7


@pytest.mark.parametrize(("cell", "given"), [("Undetermined", "Undetermined"), ("No Ct", ["No Ct"]), ("-999.0", -999)])
def test_another_word_for_missing(cell, given, read):
    table = LOGS.astype(object)
    table.iloc[0], table.iloc[7, 2] = cell, cell
    assert np.isnan(read(table, na_values=given).X).sum() == 9
    if given != -999:
        with pytest.raises(ValueError, match=f"na_values='{cell}'"):
            read(table)


def test_the_log_of_zero_is_an_error_in_a_sample_only(read):
    assert_reads_as(read(LOGS.assign(logFC=np.where(P < 0.2, -np.inf, FOLD))), LOGS)
    with pytest.raises(ValueError, match="log of zero.* 'GX000' in 's02'"):
        read(LOGS.assign(s02=[-np.inf, *LOGS["s02"][1:]]))


def test_a_table_of_statistics_alone_has_no_samples(read):
    with pytest.raises(ValueError, match="It has no samples"):
        read(pd.DataFrame(STATISTICS["DESeq2"]))


@pytest.mark.parametrize("name", ["44076", "Sep-02", "2-Sep", "9/2/2020", "02.09.2020"])
def test_dates_among_gene_names_are_named(name, read):
    with pytest.warns(PymdrWarning, match=f"look like dates: '{name}'"):
        read(COUNTS.rename(index={"GX005": name}))
    assert read(COUNTS.set_axis(range(44000, 44060))).n_vars == 60


def test_the_shell_prints_what_was_done_and_the_file_keeps_it(tmp_path, capsys):
    families(**{"*_TPM": LOGS, "*_FPKM": COUNTS}).assign(padj=P).to_csv(tmp_path / "in.csv")
    SHEET.to_csv(tmp_path / "sheet.csv", index=False)
    pd.DataFrame({"id": GENES, "symbol": "ACT"}).to_csv(tmp_path / "genes.csv", index=False)
    command = ["convert", str(tmp_path / "in.csv"), str(tmp_path / "out.h5ad"), "-s", str(tmp_path / "sheet.csv")]
    assert main(command) == 1 and "--columns" in capsys.readouterr().err
    assert main([*command, "--columns", "*_TPM", "--genes-table", str(tmp_path / "genes.csv"), "--quiet"]) == 0
    printed, notes = capsys.readouterr().out, reading_notes(pymdr.read(tmp_path / "out.h5ad", verbose=False))
    assert len(notes) == 4 and all(note in printed for note in notes) and capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "name",
    [
        "plain.tsv",
        "de_columns.csv",
        "diann2.pg_matrix.tsv",
        "maxquant_small.txt",
        "vendor_count.xls",
        "maxquant_full.txt",
        "star_merged.tsv",
        "class_row.csv",
        "rownumbers.csv",
        "nanostring.csv",
        "magetab.txt",
        "featurecounts.txt",
        "tenx",
        "tenx.h5",
        "old.xls",
    ],
)
def test_the_shared_cases_read_as_their_plain_table(name):
    plain = pd.read_csv(shared("cases/plain.tsv"), sep="\t", index_col=0)
    adata = pymdr.read(shared(f"cases/{name}"), shared("cases/lanes_sheet.csv"))
    assert adata.var_names.tolist() == plain.index.tolist() and adata.obs["group"].tolist() == ["ctl"] * 6 + ["trt"] * 6
    np.testing.assert_array_equal(adata.to_df().T.rank(), plain.rank())  # some hold logs or multiples


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ct.csv", "na_values"),
        ("log_of_zero.csv", "log of zero"),
        ("tiny.loom", "loom file. Convert"),
        ("tiny_family.soft", "SOFT family .* series matrix"),
        *((name, "one sample") for name in ("quant.sf", "one.genes.results", "one_htseq.txt", "ReadsPerGene.out.tab")),
    ],
)
def test_the_shared_cases_that_are_errors(name, message):
    with pytest.raises(ValueError, match=message):
        pymdr.read(shared(f"cases/{name}"))


@pytest.mark.parametrize("name", ["alon", "nutt", "alizadeh"])
def test_real_samples_are_all_kept_without_a_warning(name, read):
    table = pymdr.read(shared(f"data/sets/{name}.h5ad")).to_df().T[:400]
    letters = [a + b + "x" for a in "abcdefgh" for b in "klmnopqr"]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* look like dates")
        assert read(table.set_axis(letters[: table.shape[1]], axis=1)).n_obs == table.shape[1]
