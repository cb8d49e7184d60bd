"""Tables whose columns the sample table, or their format, tells apart."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import in_r, kinds

import pymdr
from pymdr._support.machine import allocated_cores
from pymdr.annotation.symbols import GeneNames
from pymdr.cli import main

GENES = [f"gene{number}" for number in range(40)]


def counts(names, genes=GENES):
    rng = np.random.default_rng(0)
    values = rng.poisson(rng.lognormal(5, 1, (len(genes), 1)), (len(genes), len(names)))
    return pd.DataFrame(values, pd.Index(genes, name="gene"), names)


def sheet(names, key="sample"):
    return pd.DataFrame({key: names, "arm": np.array(["a", "b"])[np.arange(len(names)) % 2]})


def saved(table, path, **options):
    table.to_csv(path, **options)
    return path


def test_the_sample_table_says_that_ct_is_a_class(tmp_path):
    names = [f"{kind}_{number}" for kind in ("CT", "KO") for number in range(1, 5)]
    assert pymdr.read(saved(counts(names), tmp_path / "a.csv"), sheet(names)).obs_names.tolist() == names


def test_the_sample_table_says_that_sparse_rows_are_samples(tmp_path):
    names = [f"stool{number}" for number in range(220)]
    table = counts(names) * (np.random.default_rng(0).random((40, 220)) < 0.3)
    assert "only_cells" not in kinds(pymdr.tl.explore(pymdr.read(saved(table, tmp_path / "a.csv"), sheet(names))))


def test_numbered_samples_do_not_join_a_column_of_days(tmp_path):
    table = sheet([f"Sample{number}" for number in range(1, 13)], "SampleID").assign(day=np.arange(12) % 3)
    with pytest.raises(ValueError, match="The data have '1'.*'SampleID' has 'Sample1'.*Add a column"):
        pymdr.read(saved(counts(range(1, 13)), tmp_path / "a.csv"), table)


def test_peaks_are_named_by_their_place_and_calls_are_no_samples(tmp_path):
    table = counts([f"lib{number}.read_cnt" for number in range(4)]).reset_index(drop=True)
    table[[f"lib{number}.occupancy" for number in range(4)]] = 1
    places = pd.DataFrame({"chrom": "chr1", "start": 1000 * np.arange(1, 41), "end": 1000 * np.arange(1, 41) + 400})
    adata = pymdr.read(saved(places.join(table), tmp_path / "a.tsv", sep="\t", index=False))
    assert adata.obs_names.tolist() == ["lib0", "lib1", "lib2", "lib3"] and adata.var_names[0] == "chr1:1000-1400"


def test_chromosomes_under_any_heading_are_annotation(tmp_path):
    table = counts(["s1", "s2", "s3"])
    table.insert(0, "where", ["X", *(str(number % 22 + 1) for number in range(39))])
    assert list(pymdr.read(saved(table, tmp_path / "a.csv")).var) == ["where"]


def test_channels_without_a_plex_are_totals(tmp_path):
    names = [f"Reporter intensity corrected {channel}{plex}" for plex in ("", " A", " B") for channel in range(1, 5)]
    assert pymdr.read(saved(counts(names) * 1000.5, tmp_path / "a.txt", sep="\t")).n_obs == 8


@pytest.mark.parametrize("name", ["憾底疙栗憾", "Ã©", "é", "Ωß"])
def test_valid_utf8_is_never_guessed_at(name, tmp_path):
    names = [f"{name}{number}" for number in range(8)]
    assert pymdr.read(saved(counts(names), tmp_path / "a.csv")).obs_names.tolist() == names


@pytest.mark.parametrize(("made_from", "has_lengths"), [("no", True), ("lengthScaledTPM", False)])
def test_tximports_list(made_from, has_lengths, tmp_path):
    table = counts(["s1", "s2", "s3", "s4"]) + 0.25
    code = f"""x <- as.matrix(x); txi <- list(abundance = x / 7, counts = x, length = x + 500, countsFromAbundance = "{made_from}")
    saveRDS(txi, "{tmp_path / "txi.rds"}")"""
    in_r(code, tmp_path, x=table)
    adata = pymdr.read(tmp_path / "txi.rds")
    assert np.array_equal(adata.X, table.T) and ("avgTxLength" in adata.layers) == has_lengths
    assert not has_lengths or np.array_equal(adata.layers["avgTxLength"], table.T + 500)


def long(table, sample, gene, value):
    return table.rename_axis(index=gene, columns=sample).T.stack().rename(value).reset_index()


def test_diann_quantities_belong_to_the_protein_group(tmp_path):
    table = long(counts(["r1", "r2", "r3"]) * 1000.5, "Run", "Protein.Group", "PG.MaxLFQ")
    table = pd.concat([table.assign(ids=table["Protein.Group"] + end) for end in ("", ";other")])
    table.insert(1, "Protein.Ids", table.pop("ids"))
    table.to_parquet(tmp_path / "report.parquet", index=False)
    assert pymdr.read(tmp_path / "report.parquet").var_names.tolist() == GENES


@pytest.mark.parametrize("has_types", [False, True])
def test_olinks_control_wells_are_no_samples(has_types, tmp_path):
    wells = ["s1", "s2", "control patient", "PC1" if has_types else "CONTROL_SAMPLE_AS 1"]
    table = long(np.log2(counts(wells)), "SampleID", "OlinkID", "NPX")
    if has_types:
        table["SampleType"] = np.where(table["SampleID"] == "PC1", "PLATE_CONTROL", "SAMPLE")
    assert pymdr.read(saved(table, tmp_path / "npx.csv", index=False)).obs_names.tolist() == wells[:3]


def test_fragpipes_gene_is_the_symbol():
    assert GeneNames(pd.DataFrame({"Gene": ["ALB"]}, ["sp|P02768|ALBU_HUMAN"])).short(np.array([0])) == ["ALB"]


def test_a_stored_range_names_the_rows(tmp_path):
    counts(["s1", "s2", "s3"]).set_axis(pd.RangeIndex(1000, 1040, name="entrez")).to_parquet(tmp_path / "a.parquet")
    assert pymdr.read(tmp_path / "a.parquet").var_names.tolist() == list(map(str, range(1000, 1040)))


@pytest.mark.parametrize("value", ["value", "count", "abundance"])
def test_a_samples_own_figure_is_not_a_long_tables_value(value, tmp_path):
    wide = counts(["s1", "s2", "s3"])
    table = long(wide, "sample", "gene", value)
    table.insert(1, "read_count", table["sample"].map(wide.sum()))
    adata = pymdr.read(saved(table, tmp_path / "a.csv", index=False))
    assert np.array_equal(adata.X, wide.T) and adata.obs["read_count"].tolist() == wide.sum().tolist()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(("sample", "gene"), [("sample_id", "gene_id"), ("patient", "gene")])
def test_a_long_table_may_have_whole_numbers_for_names(sample, gene, suffix, tmp_path):
    wide = counts([101, 102, 103], range(7000, 7040))
    getattr(long(wide, sample, gene, "count"), f"to_{suffix}")(tmp_path / f"a.{suffix}", index=False)
    adata = pymdr.read(tmp_path / f"a.{suffix}")
    assert np.array_equal(adata.X, wide.T) and adata.var_names[0] == "7000"


@pytest.mark.parametrize(
    ("attributes", "identifier"),
    [
        ("ID=gene-G{0};Dbxref=GeneID:70{0},HGNC:HGNC:5;Name=G{0}", "70{0}"),
        ("ID=gene-G{0};Dbxref=GeneID:70{0};Name=G{0}", "gene-G{0}"),
        ("ID=gene:AT{0};Name=G{0};gene_id=AT{0}", "gene:AT{0}"),
        ("ID=gene:AT{0};Name=G{0}", "AT{0}"),
    ],
)
def test_gff3_of_refseq_and_ensembl_joins(attributes, identifier, tmp_path):
    lines = [f"1\tsource\tgene\t1\t9\t.\t+\t.\t{attributes.format(number)}" for number in range(40)]
    (tmp_path / "a.gff3").write_text("\n".join(["##gff-version 3", *lines]))
    table = counts(["s1", "s2", "s3"], [identifier.format(number) for number in range(40)])
    adata = pymdr.read(saved(table, tmp_path / "a.csv"), genes=tmp_path / "a.gff3")
    assert adata.var["gene_name"].tolist() == [f"G{number}" for number in range(40)]


def test_multiqc_gets_whole_names_and_a_section_for_each_exploration(tmp_path):
    sections = []
    for kind in ("wt", "ko"):
        names = [f"{kind}.trimmed_{number}" for number in range(6)]
        (tmp_path / kind).mkdir()
        pymdr.tl.explore(pymdr.read(saved(counts(names), tmp_path / "a.csv"))).write_multiqc(tmp_path / kind)
        sections.append(json.loads((tmp_path / kind / "pymdr_samples_mqc.json").read_text()))
    assert sections[0]["id"] != sections[1]["id"] and list(sections[1]["data"][0]) == names


def test_slurms_cores_on_the_node_count(monkeypatch):
    monkeypatch.delenv("SLURM_CPUS_PER_TASK", raising=False)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    assert allocated_cores() == 3


def test_a_linked_work_folder_is_not_cleared(tmp_path, capsys):
    (tmp_path / "mine/new").mkdir(parents=True)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.pymdr-work").symlink_to(tmp_path / "mine")
    assert main(["explore", str(saved(counts(list("abcdef")), tmp_path / "a.csv")), "-o", str(tmp_path / "out")]) != 0
    assert "symbolic link" in capsys.readouterr().err and (tmp_path / "mine/new").is_dir()
