"""The genes along a picture's axes, as a page shows them."""

from textwrap import shorten

import pandas as pd

from pymdr.viewer import Column, Section, Table

GENE_COLUMNS = (Column("gene", "ID"), Column("name", "Name"))
_LONGEST_LINE = 60


def shown_genes(
    title: str, genes: pd.DataFrame, before: list[Column], after: list[Column], folded: bool = False
) -> Table:
    """With the plain identifier, and the name that the label has beside it."""
    genes = genes.assign(
        name=[label[len(gene) + 2 : -1] for gene, label in zip(genes["gene"], genes["label"], strict=True)]
    )
    naming = GENE_COLUMNS if genes["name"].any() else GENE_COLUMNS[:1]
    return Table(title, genes, [*before, *naming, *after], folded=folded, copied="gene")


def axis_lines(genes: pd.DataFrame) -> list[list[str]]:
    """For each axis of one picture."""
    return [
        [
            f"{gene.correlation:+.2f} {shorten(gene.label, _LONGEST_LINE, placeholder='…)')}"
            for gene in of_axis.itertuples()
        ]
        for _, of_axis in genes.groupby("axis")
    ]


def axis_genes_section(genes: pd.DataFrame, pictures: list[str], *others: Table) -> list[Section]:
    """`pictures` has the title of each row's picture."""
    if genes.empty:
        return []
    numbers = [Column(key, key.capitalize(), "+.2f") for key in ("loading", "correlation") if key in genes]
    before = [Column("picture", "Picture"), Column("axis", "Axis", "d")]
    table = shown_genes("Genes along the axes", genes.assign(picture=pictures), before, numbers)
    note = "The genes that rise (+) or fall (−) most along each axis. This is no test of any gene."
    return [Section("Genes along the axes", [*others, table], note)]


def gene_set_table(tests: pd.DataFrame) -> Table:
    columns = [
        Column(key, key.capitalize().replace("_", " ")) for key in ("axis", "cell_type", "contrast") if key in tests
    ]
    columns += [Column("gene_set", "Set"), Column("n_genes", "Genes", "d")]
    columns += [Column("direction", "Direction"), Column("p_value", "p", ".2g"), Column("fdr", "FDR", ".2g")]
    return Table("Your gene sets", tests, columns, max_rows=30)
