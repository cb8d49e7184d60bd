"""Each format against its own definition: one file for each sample, gene tables, 10x, workbooks, GEO, GenePattern."""

import gzip

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scanpy
import xlwt
from scipy import io, sparse
from test_download import geo  # noqa: F401  (a fixture)
from test_reading import SERIES, file  # noqa: F401  (a fixture)
from test_reading_pipelines import COUNTS, GENES, GROUPS, LOGS, SAMPLES, SHEET, assert_reads_as

import pymdr
from pymdr._support import memory
from pymdr.cli import main
from pymdr.errors import PymdrWarning, TooLargeError
from pymdr.store.history import reading_notes

# ruff: noqa: F811


def table_of(identifier, **columns):
    return pd.DataFrame({identifier: GENES, **columns}).to_csv(sep="\t", index=False)


def star(unstranded, forward, reverse):
    counts = pd.DataFrame({"u": unstranded, "f": forward, "r": reverse}, GENES).to_csv(sep="\t", header=False)
    return (
        "N_unmapped\t9\t9\t9\nN_multimapping\t8\t8\t8\nN_noFeature\t70000\t1\t900000\nN_ambiguous\t1\t1\t1\n" + counts
    )


TOOLS = {
    "{}/quant.sf": lambda n: table_of("Name", Length=900, EffectiveLength=750.5, TPM=n / 7, NumReads=n),
    "{}_quant/out/abundance.tsv": lambda n: table_of("target_id", length=9, eff_length=7.5, est_counts=n, tpm=n / 7),
    "{}.genes.results": lambda n: table_of("gene_id", transcripts="T1,T2", length=9.5, expected_count=n, TPM=n / 7, FPKM=n / 9),
    "{}.htseq.counts.txt": lambda n: table_of("gene", count=n).partition("\n")[2] + "__no_feature\t999\n",
    "{}ReadsPerGene.out.tab": lambda n: star(n, n // 2, n - n // 2),
    "{}/ReadsPerGene.out.tab": lambda n: star(n + 5, n // 50, n),
    "{}_ReadsPerGene.out.tab": lambda n: star(n + 5, n, n // 50),
    "{}.featureCounts.txt": lambda n: "# Program:featureCounts\n" + table_of("Geneid", Chr="X", Length=9, **{f"{n[0]}.bam": n}),
}  # fmt: skip


def write_samples(folder, pattern, make=None):
    paths = [folder / pattern.format(sample) for sample in SAMPLES]
    for sample, path in zip(SAMPLES, paths, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text((make or TOOLS[pattern])(COUNTS[sample].to_numpy()))
    return paths


@pytest.mark.parametrize("pattern", TOOLS)
def test_one_file_for_each_sample(pattern, tmp_path):
    paths = write_samples(tmp_path, pattern)
    (tmp_path / "README.txt").write_text("Counted in May.\n")
    SHEET[::-1].to_csv(tmp_path / "groups.txt", index=False)
    adata = pymdr.read(tmp_path, tmp_path / "groups.txt")
    assert_reads_as(adata, COUNTS)
    assert adata.obs["group"].tolist() == GROUPS and "Left out the files 'README.txt'." in reading_notes(adata)
    assert_reads_as(pymdr.read(paths[::-1]), COUNTS[SAMPLES[::-1]])
    if "featureCounts" not in pattern:  # whose column is named after the sample, like any other table's
        with pytest.raises(ValueError, match="It holds one sample"):
            pymdr.read(paths[0])


def test_files_by_pattern_by_name_and_in_the_shell(tmp_path, capsys):
    paths = write_samples(tmp_path, "{}/quant.sf")
    (tmp_path / "s09").mkdir()
    assert "Left out the folders 's09'" in reading_notes(pymdr.read(tmp_path))[-1]
    assert_reads_as(pymdr.read(tmp_path / "*" / "quant.sf", columns="tpm"), COUNTS / 7)
    assert_reads_as(pymdr.read([path.parent for path in paths]), COUNTS)
    assert pymdr.read({"a": paths[3]}).to_df().loc["a"].tolist() == COUNTS["s04"].tolist()
    assert main(["convert", *map(str, paths), str(tmp_path / "all.h5ad")]) == 0
    assert "Read 8 files: 8 samples x 60 genes" in capsys.readouterr().out
    with pytest.raises(ValueError, match="given twice"):
        pymdr.read([paths[0], paths[0]])


def test_files_are_matched_by_gene_and_differences_are_named(tmp_path):
    paths = write_samples(tmp_path, "{}.htseq.counts.txt")
    lines = paths[2].read_text().splitlines(keepends=True)
    paths[2].write_text("".join(lines[::-1]))
    assert_reads_as(pymdr.read(tmp_path), COUNTS)
    paths[2].write_text("".join(lines[1:]) + "other\t1\n")
    with pytest.raises(ValueError, match="different genes: .*s01.*s03.* lacks 'GX000' and adds 'other'"):
        pymdr.read(tmp_path)
    paths[2].write_text("")
    with pytest.raises(ValueError, match="s03.* empty"):
        pymdr.read(tmp_path)


def test_the_strand_is_judged_from_all_samples(tmp_path):
    paths, n = write_samples(tmp_path, "{}/ReadsPerGene.out.tab"), COUNTS["s01"].to_numpy()
    paths[0].write_text(star(0 * n, 0 * n, 0 * n))
    assert_reads_as(pymdr.read(tmp_path), COUNTS.assign(s01=0))
    assert_reads_as(pymdr.read(tmp_path, columns="forward"), COUNTS.assign(s01=0) // 50)
    paths[0].write_text(star(n + 5, n // 2, n // 2))
    adata = pymdr.read(tmp_path)
    assert_reads_as(adata, COUNTS + 5)
    assert "differ in strandedness" in reading_notes(adata)[1]


MAP = pd.DataFrame(
    {"TXNAME": GENES, "GENEID": [f"G{i // 3}" for i in range(60)], "gene_name": [f"n{i // 3}" for i in range(60)]}
)
GTF = "".join(
    f'1\tx\texon\t1\t2\t.\t+\t.\tgene_id "{g}"; transcript_id "{t}"; gene_name "{n}";\n' for t, g, n in MAP.to_numpy()
)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", MAP[::-1].to_csv(index=False)), ("a.tsv", MAP.to_csv(sep="\t", index=False, header=False)), ("a.gtf", GTF)],
    ids=["header", "no header", "GTF"],
)  # fmt: skip
def test_transcripts_are_summed_to_genes(name, text, tmp_path, file):
    write_samples(tmp_path / "salmon", "{}/quant.sf")
    adata = pymdr.read(tmp_path / "salmon", genes=file(text, name))
    np.testing.assert_array_equal(adata.X.T, COUNTS.to_numpy().reshape(20, 3, 8).sum(axis=1))
    assert adata.var["gene_name"].to_dict() == {f"G{i}": f"n{i}" for i in range(20)}


def test_a_transcript_without_a_gene_stays_and_a_plain_table_is_never_summed(tmp_path, file):
    write_samples(tmp_path / "salmon", "{}/quant.sf")
    with pytest.warns(PymdrWarning, match="no gene for 'GX000'"):
        assert pymdr.read(tmp_path / "salmon", genes=MAP[1:]).X.sum() == COUNTS.sum().sum()
    assert_reads_as(pymdr.read(file(LOGS.to_csv()), genes=MAP), LOGS)


def test_a_gene_table_is_joined_by_name(file):
    data = file("id,a,b\nENSG02.7,1,2\nENSG01.1,3,4\nENSG09.1,5,6\nENSG02.7,7,8\n")
    genes = file("No,symbol,ensembl,go\n1,TP53,ENSG01,x\n2,MYC,ENSG02,y\n3,MYC,ENSG02,z\n", "genes.csv")
    var = pymdr.read(data, genes=genes).var.astype(object).fillna("")
    assert var["symbol"].tolist() == ["MYC", "TP53", "", "MYC"] and var["go"].tolist() == ["y///z", "x", "", "y///z"]
    pymdr.write(pymdr.read(data, genes=genes), data.with_suffix(".h5ad"))
    with pytest.raises(ValueError, match="No column of the gene table"):
        pymdr.read(data, genes=MAP)


PLATFORM = '^Annotation\n#ID = probe\n!platform_table_begin\nID\tGene title\tGene symbol\tGO:Process\np0\t"5 end\tA\t\np1\tthe 3" end\tB///C\tx\n!platform_table_end\n'


def test_an_accession_brings_its_symbols(geo):
    series = SERIES.replace("!Sample_title", '!Sample_platform_id\t"GPL97"\t"GPL97"\n!Sample_title')
    geo.put("series/GSEnnn/GSE5/matrix/GSE5_series_matrix.txt.gz", series.format("p1\t1\t2\n"))
    assert "GEO has no annotation file for GPL97" in reading_notes(pymdr.read("GSE5"))[0]
    geo.put("platforms/GPLnnn/GPL97/annot/GPL97.annot.gz", PLATFORM)
    assert pymdr.read("GSE5").var.to_dict("list") == {"Gene title": ['the 3" end'], "Gene symbol": ["B///C"]}


def test_an_accession_without_a_table_brings_counts(geo):
    geo.put("series/GSEnnn/GSE6/matrix/GSE6_series_matrix.txt.gz", SERIES.format(""))
    with pytest.raises(ValueError, match="supplementary files"):
        pymdr.read("GSE6")
    geo.put("download/GSE6_raw_counts_GRCh38.p13_NCBI.tsv.gz", "GeneID\tGSM9\tGSM2\n7157\t1\t2\n4609\t3\t4\n")
    geo.put("download/Human.GRCh38.p13.annot.tsv.gz", 'GeneID\tSymbol\tDescription\n4609\tMYC\t"x\n7157\tTP53\ty\n')
    with pytest.warns(PymdrWarning, match="no counts for 'GSM1'"):
        adata = pymdr.read("GSE6")
    assert (
        adata.X.tolist() == [[2, 4]]
        and adata.var["Symbol"].tolist() == ["TP53", "MYC"]
        and adata.obs["age"].item() == 40
    )


def test_the_files_of_a_series_join_it_by_their_accessions(tmp_path, file):
    (tmp_path / "RAW").mkdir()
    for name in ("GSM2_liver", "GSM1_old_lung"):
        file(gzip.compress(b"g\t1\nh\t2\n"), f"RAW/{name}.txt.gz")
    assert pymdr.read(tmp_path / "RAW", file(SERIES.format(""))).obs["age"].to_dict() == {
        "GSM1_old_lung": 31,
        "GSM2_liver": 40,
    }


def test_a_folder_named_like_an_accession_is_read_locally(geo, tmp_path):
    write_samples(tmp_path / "GSE2034", "{}.genes.results")
    assert_reads_as(pymdr.read(tmp_path / "GSE2034"), COUNTS)
    assert geo.requests == []


@pytest.mark.parametrize("prefix", ["", "GSM1_"])
def test_10x_reads_as_in_scanpy(prefix, tmp_path):
    matrix, kinds = sparse.csc_matrix(COUNTS.to_numpy() // 200), ["Gene Expression"] * 58 + ["Antibody Capture"] * 2
    features = pd.DataFrame({"id": [f"ENSG{i}" for i in range(60)], "name": GENES, "feature_type": kinds})
    with gzip.open(tmp_path / f"{prefix}matrix.mtx.gz", "wb") as packed:
        io.mmwrite(packed, matrix)
    features.to_csv(tmp_path / f"{prefix}features.tsv.gz", sep="\t", header=False, index=False)
    pd.Series(SAMPLES).to_csv(tmp_path / f"{prefix}barcodes.tsv.gz", header=False, index=False)
    with h5py.File(tmp_path / "cells.h5", "w") as h5:
        for name in ("data", "indices", "indptr", "shape"):
            h5[f"matrix/{name}"] = getattr(matrix, name)
        for name, values in {"barcodes": SAMPLES, **{f"features/{c}": features[c] for c in features}}.items():
            h5[f"matrix/{name}"] = np.array(values, dtype="S")
    expected = scanpy.read_10x_mtx(tmp_path, prefix=prefix)
    for path in (tmp_path, tmp_path / f"{prefix}matrix.mtx.gz", tmp_path / "cells.h5"):
        adata = pymdr.read(path)
        assert sparse.issparse(adata.X) and adata.var["gene_ids"].tolist() == expected.var["gene_ids"].tolist()
        pd.testing.assert_frame_equal(
            adata.to_df(), expected.to_df(), check_dtype=False, check_index_type=False, check_column_type=False
        )
        assert "'Antibody Capture'" in reading_notes(adata)[0]
    pd.Series(SAMPLES[1:]).to_csv(tmp_path / f"{prefix}barcodes.tsv.gz", header=False, index=False)
    with pytest.raises(ValueError, match="promises 8 names, but .*barcodes.tsv.gz has 7"):
        pymdr.read(tmp_path)


def test_a_bare_matrix_market_file(file):
    text = "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 2 1.5\n3 1 4\n"
    assert pymdr.read(file(text, "a.mtx")).X.toarray().tolist() == [[0, 0, 4], [1.5, 0, 0]]
    assert pymdr.read(file(text, "a.mtx"), samples_in="rows").shape == (3, 2)
    with pytest.raises(ValueError, match="no complete Matrix Market"):
        pymdr.read(file(text[:-6], "a.mtx"))


def test_the_numbers_of_a_workbook_are_in_no_doubt(tmp_path):
    rows = [["gene", 1, "b"], ["g", 7.123, 8.456], [1007, 8, None]]
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("values")
    for number, row in enumerate(rows):
        new.active.append(row)
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    new.save(tmp_path / "new.xls"), old.save(tmp_path / "old.xls")
    for name in ("new.xls", "old.xls"):
        pymdr.write(pymdr.read(tmp_path / name), tmp_path / "copy.h5ad")
        adata = pymdr.read(tmp_path / "copy.h5ad")
        np.testing.assert_array_equal(adata.X, [[7.123, 8], [8.456, np.nan]])
        assert [*adata.obs_names, *adata.var_names] == ["1", "b", "g", "1007"]


def series(*rows, n=3, table="p\t7.123\t8.456\t8\nsd\t1\t2\t3\n"):
    def line(name, cells):
        return name + "".join(f'\t"{cell}"' for cell in cells) + "\n"

    names = [f"GSM{i}" for i in range(n)]
    fields = "".join(line("!Sample_characteristics_ch1", row) for row in rows)
    return f'!Series_title\t"x"\n{line("!Sample_geo_accession", names)}{fields}!series_matrix_table_begin\n{line("ID_REF", names)}{table}!series_matrix_table_end\n'


@pytest.mark.parametrize("cell", ["a\rb", "a\r\nb", 'a" b', '"a b', 'a b"', "a\tb"])
def test_every_sample_of_a_series_keeps_its_own_label(cell, file):
    adata = pymdr.read(file(series([f"kind: {cell}", "kind: y", "kind: z"])))
    assert adata.obs["kind"].tolist()[1:] == ["y", "z"] and "b" in adata.obs["kind"].iloc[0]
    assert adata.X.tolist() == [[7.123, 1], [8.456, 2], [8, 3]]


def test_a_row_of_a_series_with_the_wrong_number_of_cells(file):
    for row in (["k: x", "k: y"], ["k: x"] * 4):
        with pytest.raises(ValueError, match="characteristics_ch1 has . cells for 3 samples"):
            pymdr.read(file(series(row)))


def test_no_characteristic_is_merged_away(file):
    rows = [["Tissue: a", "tissue: b", "tissue: a"], ["tumour", "", "10:30"], ["old", "young", "old"], ["age: 3; sex: F", "age: 4", "Tissue: c"]]  # fmt: skip
    assert pymdr.read(file(series(*rows))).obs.astype(object).where(pd.notna, "").to_dict("list") == {
        "Tissue": ["a", "b", "a"],
        "characteristics_ch1": ["tumour", "", "10:30"],
        "characteristics_ch1_2": ["old", "young", "old"],
        "age": [3, 4, ""],
        "sex": ["F", "", ""],
        "Tissue_2": ["", "", "c"],
    }


@pytest.mark.parametrize("label", ["10 µM Größe", "plain"])
@pytest.mark.parametrize("byte", [b"\xb5", b"\xe9", b"\x81"])
def test_one_latin_1_byte_in_a_description(byte, label, file):
    text = series([f"dose: {label}", "dose: y", "dose: z"]).encode().replace(b'"x"', b'"5 ' + byte + b'g"')
    assert pymdr.read(file(text)).obs["dose"].tolist() == [label, "y", "z"]


def test_a_series_of_13000_samples(file):
    text = series([f"kind: number {i % 2}" for i in range(13_000)], n=13_000, table="p" + "\t1.5" * 13_000 + "\n")
    assert pymdr.read(file(text)).obs["kind"].value_counts().tolist() == [6500, 6500]


def test_a_sample_in_two_subsets_of_one_kind(file):
    subset = "^SUBSET = x\n!subset_description = {}\n!subset_sample_id = {}\n!subset_type = agent\n"
    text = "^DATASET = GDS1\n" + subset.format("drug", "GSM1,GSM2") + subset.format("diet", "GSM2,GSM3")
    table = '!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\tGSM2\tGSM3\np\t"5\t1\t2\t3\nq\t3"\t4\t5\t6\n!dataset_table_end\n'
    adata = pymdr.read(file(text + table))
    assert adata.obs["agent"].tolist() == ["drug", "drug + diet", "diet"] and adata.shape == (3, 2)


def test_the_null_value_of_gct(file):
    adata = pymdr.read(
        file("#1.3\n2\t2\t1\t1\nid\tsize\ta\tb\ndose\t-666\t-666\t5\ng\t-666\t-666.00\t7.123\nsd\t3\t8\t8.456\n")
    )
    np.testing.assert_array_equal(adata.X, [[np.nan, 8], [7.123, 8.456]])
    assert adata.obs["dose"].isna().tolist() == adata.var["size"].isna().tolist() == [True, False]
    raw = pymdr.read(file('#1.2\n2\t2\nName\tDescription\ta\tb\ng\t"5 end\t-666\t1\nh\t3" end\t2\t3\n'))
    assert raw.X.tolist() == [[-666, 2], [1, 3]]


@pytest.mark.parametrize(
    ("labels", "expected", "stated"),
    [
        ("all all aml aml", "ALL ALL AML AML", None),
        ("0 0 1 1", "AML AML ALL ALL", None),
        ("1 1 0 0", "ALL ALL AML AML", "0 as AML, 1 as ALL, as GenePattern does"),
        ("y y x x", "AML AML ALL ALL", "x as ALL, y as AML"),
        ("ALL ALL x x", "ALL ALL AML AML", "x as AML"),
    ],
)
def test_cls_labels(labels, expected, stated, file):
    adata = pymdr.read(file("id,a,b,c,d\ng,1,2,3,4\n"), file(f"4 2 1\n# AML ALL\n{labels}\n", "x.cls"))
    assert adata.obs["class"].tolist() == expected.split()
    assert stated in reading_notes(adata)[1] if stated else len(reading_notes(adata)) == 1


def test_a_numeric_cls_profile_may_span_lines(file):
    obs = pymdr.read(file("#numeric\n#dose\n1 2.5\n3\n#day\n4 5 6\n", "x.cls")).obs
    assert obs.to_dict("list") == {"dose": [1, 2.5, 3], "day": [4, 5, 6]}


def test_a_backed_file_is_not_charged_for_its_raw(tmp_path, monkeypatch):
    adata = anndata.AnnData(np.ones((3, 2)))
    adata.raw = adata
    adata.write_h5ad(path := tmp_path / "raw.h5ad")
    with h5py.File(path, "r+") as h5:
        del h5["raw/X"]
        h5.create_dataset("raw/X", (3, 10**9), "f8", chunks=(1, 1000))
    monkeypatch.setattr(memory, "free_bytes", lambda: 10**9)
    with pytest.raises(TooLargeError, match="backed"):
        pymdr.read(path)
    pymdr.read(path, backed=True).file.close()
