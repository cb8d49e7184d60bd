"""Tables with annotation on any side, samples in rows, long tables, and the tables that go with them."""

import datetime
import unicodedata

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

import pymdr
from pymdr.errors import PymdrWarning
from pymdr.scoring.labels import encode

SAMPLES, GENES = [f"s{place:02}" for place in range(12)], [f"AX{place}" for place in range(20)]
GROUPS = ["ctl"] * 6 + ["trt"] * 6
SHEET = pd.DataFrame({"sample": SAMPLES, "group": GROUPS})


def matrix(seed=0):
    """Samples by genes."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(np.ceil(rng.lognormal(5, 1.2, 20) * rng.lognormal(0, 0.25, (12, 20))), SAMPLES, GENES)


@pytest.fixture(params=["csv", "xlsx"])
def saved(request, tmp_path):
    def save(rows, name="data"):
        path = tmp_path / f"{name}.{request.param}"
        write = pd.DataFrame.to_csv if request.param == "csv" else pd.DataFrame.to_excel
        write(pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object), path, header=False, index=False)
        return path

    return save


def rows_of(table, corner):
    return [
        [corner, *table.columns],
        *([name, *row] for name, row in zip(table.index, table.to_numpy(object), strict=True)),
    ]


def assert_reads(path, samples=None, expected=None, **options):
    adata = pymdr.read(path, samples, verbose=False, **options)
    pd.testing.assert_frame_equal(
        adata.to_df(), matrix() if expected is None else expected, check_index_type=False, check_column_type=False
    )
    return adata


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("corner", ["", "SampleID", "sample", "id"])
def test_a_table_is_read_whichever_way_it_lies(saved, corner, seed):
    table = matrix(seed)
    assert_reads(saved(rows_of(table, corner)), expected=table)
    assert_reads(saved(rows_of(table.T, corner)), expected=table)


def test_real_doubt_is_an_error_and_a_sample_table_settles_it(saved):
    centred = (matrix() - matrix().mean()).round()
    path = saved(rows_of(centred, "sample"))
    with pytest.raises(ValueError, match="samples_in='rows' or samples_in='columns'"):
        pymdr.read(path)
    assert_reads(path, SHEET, centred)
    lipids = matrix().T
    lipids.insert(0, "Class", ["PC", "TG"] * 10)
    assert list(assert_reads(saved(rows_of(lipids, "Name"))).var) == ["Class"]


def test_annotation_on_all_four_sides(saved):
    table = matrix()
    table.insert(0, "Scale_20", np.linspace(0.9, 1.1, 12))
    table.insert(0, "Group", GROUPS)
    table.insert(0, "SlideId", [900001] * 6 + [900002] * 6)
    header, *rows = rows_of(table.assign(Plate=["p1", "p2"] * 6), "SampleId")
    pad = [None] * 3
    below = [[None], ["LOD", *pad, *range(20)], ["Method", *pad, *["raw", "bridged"] * 10]]
    adata = assert_reads(saved([header, ["Uniprot ID", *pad, *(f"Q{n}" for n in range(20))], *rows, *below]))
    assert list(adata.obs) == ["SlideId", "Group", "Scale_20", "Plate"]
    assert set(adata.var) == {"Uniprot ID", "LOD", "Method"}


@pytest.mark.parametrize("names", [SAMPLES, GROUPS])
def test_rows_above_the_header_describe_the_samples(saved, names):
    above = [[None, None, None, "NAME", *SAMPLES], [None, None, None, "RUN_DAY", *["b1", "b2"] * 6]]
    rows = [[gene, 100.5 + place, "lipid", f"H{place}", *matrix()[gene]] for place, gene in enumerate(GENES)]
    adata = assert_reads(saved([*above, ["metabolite", "RI", "pathway", "HMDB", *names], *rows]))
    assert adata.obs["RUN_DAY"].tolist() == ["b1", "b2"] * 6 and list(adata.var) == ["RI", "pathway", "HMDB"]


def test_columns_that_are_no_samples(saved):
    table = matrix().T.assign(**{"Matched.Ions": 0, "ReferenceIntensity": matrix().iloc[0] + 3})
    assert set(assert_reads(saved(rows_of(table, "feature")), SHEET).var) == {"Matched.Ions", "ReferenceIntensity"}


@pytest.mark.parametrize("chosen", ["", "Razor "])
def test_one_familys_name_ends_anothers(saved, chosen):
    factors = {f"{chosen}Intensity": 1, "Unique Intensity": 0.5, "Total Intensity": 2, "Total Spectral Count": 0}
    table = pd.concat([(matrix().T * factor).add_suffix(f" {name}") for name, factor in factors.items()], axis=1)
    assert_reads(saved(rows_of(table, "Protein")))
    assert_reads(saved(rows_of(table, "Protein")), expected=2 * matrix(), columns="* Total Intensity")


def test_a_sheet_without_a_header_or_turned(saved):
    for rows in (SHEET.to_numpy().tolist(), [[None, *SAMPLES], ["group", *GROUPS]]):
        for table in (matrix().T, matrix()):
            assert assert_reads(saved(rows_of(table, "")), saved(rows, "sheet")).obs["group"].tolist() == GROUPS


def test_of_two_matching_worksheets_that_of_the_samples_counts(tmp_path):
    centred = (matrix() - matrix().mean()).round()
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"CHEM_ID": GENES, "PATHWAY": "lipid"}).to_excel(book, sheet_name="Chemicals", index=False)
        SHEET.to_excel(book, sheet_name="Samples", index=False)
        centred.to_excel(book, sheet_name="Peaks")
    assert assert_reads(path, path, centred, sheet="Peaks").obs["group"].tolist() == GROUPS


def test_names_inside_longer_ones_join_only_as_whole_parts(saved):
    sheet = pd.DataFrame({"sample": [f"s{place}" for place in range(12)], "place": range(100, 112)})[::-1]
    table = matrix().set_axis([f"bam/s{place}_S{place + 3}_L00{place % 2}.bam" for place in range(12)])
    assert assert_reads(saved(rows_of(table.T, "Geneid")), sheet, table).obs["place"].tolist() == list(range(100, 112))


def test_cells_left_off_the_ends_of_rows(tmp_path):
    table = matrix()
    table.iloc[-1, [2, 5]] = np.nan
    lines = table.T.assign(note=["x;y"] + [""] * 19).to_csv(sep="\t").splitlines()
    (tmp_path / "a.txt").write_text("".join(line.rstrip("\t") + "\n" for line in lines))
    assert_reads(tmp_path / "a.txt", expected=table)


def test_a_number_shown_as_a_date_is_read_but_not_a_day_that_replaced_one(tmp_path):
    matrix().T.to_excel(path := tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(path)
    book.active["B3"].number_format = "d-mmm"
    book.save(path)
    assert_reads(path)
    book.active["B3"] = datetime.datetime(2024, 5, 1)
    book.save(path)
    with pytest.raises(ValueError, match="turned a number into a date"):
        pymdr.read(path)


def long_table():
    table = matrix().rename_axis(index="mouse", columns="gene").stack().rename("count").reset_index()
    return table.assign(group=np.repeat(GROUPS, 20), length=np.tile(np.arange(20) + 500, 12), well=np.arange(240) % 7)


@pytest.mark.parametrize("order", [["mouse", "gene"], ["gene", "mouse"]])
def test_a_long_table_is_a_pivot(saved, order):
    table = long_table().sort_values(order[0], key=lambda own: pd.factorize(own)[0], kind="stable")
    table = table[[*order, "group", "count", "length", "well"]]
    adata = assert_reads(saved([list(table), *table.to_numpy()]))
    assert adata.obs.to_dict("list") == {"group": GROUPS} and adata.var["length"].tolist() == list(range(500, 520))
    with pytest.warns(PymdrWarning, match="1 pairs .* taken as 0"):
        assert pymdr.read(saved([list(table), *table.to_numpy()[:-1]])).X[-1, -1] == 0
    twice = pd.concat([table, table[:1].assign(count=1)])
    with pytest.raises(ValueError, match="several values for 's00' and 'AX0'"):
        pymdr.read(saved([list(twice), *twice.to_numpy()]))


def test_parquet(tmp_path):
    SHEET.to_parquet(tmp_path / "sheet.parquet")
    for table in (
        matrix().T,
        matrix().astype(int),
        matrix().T.reset_index(names="gene"),
        long_table().drop(columns="group"),
    ):
        table.to_parquet(tmp_path / "a.parquet")
        assert assert_reads(tmp_path / "a.parquet", tmp_path / "sheet.parquet").obs["group"].tolist() == GROUPS


@pytest.mark.parametrize(
    ("content", "name"),
    [("^HEADER\n", "SomaDataIO"), ("#METABOLOMICS WORKBENCH\n", "mwtab"), ("<Header>\n", "nSolver")],
)
def test_other_formats_are_named_with_their_tool(tmp_path, content, name):
    (tmp_path / "a.dat").write_text(content)
    for path in (tmp_path / "a.dat", tmp_path):
        with pytest.raises(ValueError, match=name):
            pymdr.read(path)


def test_only_a_word_for_missing_gets_that_advice(saved):
    for word, is_advised in (("Undetermined", True), ("liver", False)):
        rows = rows_of(matrix().T, "gene")
        rows[9][3] = word
        with pytest.raises(ValueError, match="is no number") as error:
            pymdr.read(saved(rows))
        assert ("na_values" in str(error.value)) == is_advised


@pytest.mark.parametrize(
    "columns", [["transcript_id", "transcript_biotype", "ens_gene"], ["REFSEQ", "kind", "ENTREZID"], ["tx", "a", "b"]]
)
def test_a_matrix_of_transcripts_is_summed_to_what_holds_genes(tmp_path, columns):
    matrix().T.to_csv(path := tmp_path / "a.csv")
    genes = [
        (7000 if "ENTREZID" in columns else "G") + (place // 2 if "ENTREZID" in columns else str(place // 2))
        for place in range(20)
    ]
    table = pd.DataFrame(dict(zip(columns, [GENES, ["coding"] * 17 + ["other"] * 3, genes], strict=True)))
    assert_reads(path, expected=matrix().T.groupby(np.array(genes).astype(str)).sum().T, genes=table)
    assert_reads(path, genes=table, keep_transcripts=True)
    (logged := np.log2(matrix()).round(2)).T.to_csv(path)
    assert_reads(path, expected=logged, genes=table)


def test_gff3(tmp_path):
    lines = ["##gff-version 3"]
    for place, name in enumerate(GENES):
        start = "1\tx\t{}\t1\t9\t.\t+\t.\t"
        lines += [start.format("gene") + f"ID=gene:G{place // 2};Name=N{place // 2};gene_id=G{place // 2}"] * (
            1 - place % 2
        )
        lines += [start.format("mRNA") + f"ID=transcript:{name};Parent=gene:G{place // 2};transcript_id={name}"]
        lines += [start.format("exon") + f"Parent=transcript:{name};Name=E{place}"]
    (tmp_path / "a.gff3").write_text("\n".join(lines))
    matrix().T.to_csv(tmp_path / "a.csv")
    adata = pymdr.read(tmp_path / "a.csv", genes=tmp_path / "a.gff3")
    assert (
        adata.var["gene_name"].to_dict() == {f"G{n}": f"N{n}" for n in range(10)}
        and adata.X.sum() == matrix().sum().sum()
    )


def test_two_genomes_are_joined_by_barcode(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for genome, barcodes, counts in (("hg", "AC", [[1], [2]]), ("mm", "GCT", [[3], [4], [5]])):
            own = sparse.csr_matrix(counts)
            parts = {"data": own.data, "indices": own.indices, "indptr": own.indptr, "shape": own.shape[::-1]}
            names = {"barcodes": list(barcodes), "genes": [genome], "gene_names": [genome]}
            for name, part in (parts | {name: np.array(part, "S") for name, part in names.items()}).items():
                file[f"{genome}/{name}"] = part
    assert pymdr.read(tmp_path / "a.h5").to_df().T.to_dict("list") == {
        "A": [1, 0],
        "C": [2, 4],
        "G": [0, 3],
        "T": [0, 5],
    }


def test_a_samples_file_is_known_by_its_genes(tmp_path):
    names = ["designer_1", "log-1", "stationary-1"]
    for name, (_, counts) in zip(names, matrix().iterrows(), strict=False):
        counts.to_csv(tmp_path / f"{name}.txt", sep="\t", header=False)
    SHEET.to_csv(tmp_path / "design.txt", sep="\t", index=False)
    assert_reads(tmp_path, expected=matrix()[:3].set_axis(names))


def test_decomposed_letters_are_the_same_letters(saved):
    names = [unicodedata.normalize(form, "traité") for form in ("NFC", "NFD")]
    path = saved([["sample", "group"], *zip(SAMPLES, names * 6, strict=True)], "sheet")
    assert set(assert_reads(saved(rows_of(matrix().T, "gene")), path).obs["group"]) == {"traité"}
    with pytest.warns(PymdrWarning, match="taken as one"):
        assert len(encode([*names, "ctl"], 3).classes) == 2


@pytest.mark.parametrize("first", ["s00", "pool_sd", unicodedata.normalize("NFD", "Muçnösé")])
@pytest.mark.parametrize("step", [1, -1])
def test_samples_in_rows_are_named_from_either_side_and_none_is_lost(first, step, tmp_path):
    table = matrix().rename(index={"s00": first})
    whole = pd.concat([pd.DataFrame({"SampleID": table.index, "Class": GROUPS}, table.index), table], axis=1)
    whole.iloc[:, ::step].to_csv(tmp_path / "data.csv", index=False)
    adata = pymdr.read(tmp_path / "data.csv")
    assert adata.to_df()[GENES].equals(table) and adata.obs["Class"].tolist() == GROUPS


def test_a_long_table_loses_its_empty_rows_and_its_total(tmp_path):
    lines = [f"{sample},{gene},{value}" for (sample, gene), value in matrix().stack().items()]
    (tmp_path / "long.csv").write_text("\n".join(["sample,gene,count", *lines[:40], ",,", *lines[40:], "Total,,99999"]))
    with pytest.warns(PymdrWarning, match="Left out 1 of its values"):
        assert pymdr.read(tmp_path / "long.csv").to_df().equals(matrix())
