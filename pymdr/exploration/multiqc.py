"""An exploration as MultiQC's custom content: a file for each of its sections."""

import json
from html import escape

import pandas as pd

from pymdr.core import Array
from pymdr.store.provenance import digest
from pymdr.viewer.answer import Answer

MULTIQC_FILES = ("pymdr_checks_mqc.json", "pymdr_samples_mqc.json", "pymdr_pca_mqc.json")


def multiqc_files(
    name: str, answer: Answer, quality: pd.DataFrame, flags: pd.DataFrame, scores: Array, titles: list[str]
) -> dict[str, str]:
    """By file name. MultiQC shows text as HTML, so users' names are escaped.

    It joins sections that have one identifier, and shortens the names in data that are not wrapped in a list.
    """
    own_id = f"pymdr_{digest([name, *quality.index, *answer.sentences(), *map(str, scores[:, 0].round(6))])[:8]}"
    names = list(map(escape, quality.index))
    kinds = flags.groupby("sample")["kind"].agg(", ".join).reindex(quality.index, fill_value="none")
    samples = quality.assign(flags=kinds.to_numpy()).set_axis(names).loc[lambda table: ~table.index.duplicated()]
    lines = "".join(f"<li>{escape(line)}</li>" for line in answer.sentences()[1:])
    sections: tuple[dict[str, object], ...] = (
        {
            "section_name": "Checks",
            "plot_type": "html",
            "data": f"<p><b>{escape(answer.verdict)}</b></p><ul>{lines}</ul>",
        },
        {
            "section_name": "Samples",
            "plot_type": "table",
            "pconfig": {"id": f"{own_id}_samples_table", "title": "pymdr: samples"},
            "data": [json.loads(samples.to_json(orient="index"))],
        },
        {
            "section_name": "PCA",
            "plot_type": "scatter",
            "pconfig": {"id": f"{own_id}_pca_plot", "title": "pymdr: PCA", "xlab": titles[0], "ylab": titles[:2][-1]},
            "data": [
                {
                    sample: {"x": point[0], "y": point[:2][-1]}
                    for sample, point in zip(names, scores.tolist(), strict=True)
                }
            ],
        },
    )
    shared = {"parent_id": own_id, "parent_name": escape(f"pymdr: {name}".removesuffix(": the data"))}
    return {
        file: json.dumps({"id": file.removesuffix("_mqc.json").replace("pymdr", own_id), **shared, **section})
        for file, section in zip(MULTIQC_FILES, sections, strict=True)
        if section["data"] != [{}]
    }
