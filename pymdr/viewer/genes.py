"""The genes along a picture's axes, as a page shows them."""

import pandas as pd

from pymdr.viewer import Column, Section, Table

GENE_COLUMNS = (Column("gene", "ID"), Column("name", "Name"))
_LONGEST_LINE = 60


def shown_genes(
    title: str, genes: pd.DataFrame, before: list[Column], after: list[Column], folded: bool = False
) -> Table:
    """With the plain identifier, and the name that the label has beside it."""
    genes = genes.assign(name=list(map(_name_in, genes["gene"], genes["label"])))
    naming = GENE_COLUMNS if genes["name"].any() else GENE_COLUMNS[:1]
    return Table(title, genes, [*before, *naming, *after], folded=folded, copied="gene")


def axis_lines(genes: pd.DataFrame) -> list[list[tuple[str, str]]]:
    """For each axis of one picture, each gene's line of text and its identifier. A name goes before that."""

    def line(gene: str, label: str, correlation: float) -> tuple[str, str]:
        name = _name_in(gene, label)
        text = f"{name} ({gene})" if name else gene
        return f"{correlation:+.2f} {text if len(text) <= _LONGEST_LINE else text[: _LONGEST_LINE - 1] + '…'}", gene

    return [
        list(map(line, of_axis["gene"], of_axis["label"], of_axis["correlation"]))
        for _, of_axis in genes.groupby("axis")
    ]


def axis_genes_section(genes: pd.DataFrame, pictures: list[str], *others: Table) -> list[Section]:
    """`pictures` has the title of each row's picture."""
    if genes.empty:
        return []
    numbers = [Column(key, key.capitalize(), "+.2f") for key in ("loading", "correlation") if key in genes]
    before = [Column("picture", "Picture"), Column("axis", "Axis", "d")]
    table = shown_genes("Genes along the axes", genes.assign(picture=pictures), before, numbers, folded=True)
    note = "The genes that rise (+) or fall (−) most along each axis. This is no test of any gene."
    return [Section("Genes along the axes", [*others, table], note)]


def gene_set_table(tests: pd.DataFrame) -> Table:
    columns = [
        Column(key, key.capitalize().replace("_", " ")) for key in ("axis", "cell_type", "contrast") if key in tests
    ]
    columns += [Column("gene_set", "Set"), Column("n_genes", "Genes", "d")]
    columns += [Column("direction", "Direction"), Column("p_value", "p", ".2g"), Column("fdr", "FDR", ".2g")]
    return Table("Your gene sets", tests, columns, max_rows=30)


def _name_in(gene: str, label: str) -> str:
    return label[len(gene) + 2 : -1]
