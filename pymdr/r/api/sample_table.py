"""A data frame that describes the samples of a matrix, which has no columns of its own for that."""

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.spelling import spelling
from pymdr.errors import OptionError
from pymdr.io.r.values import RValue
from pymdr.io.sample_tables import SampleTable
from pymdr.r.api.annotated import python_value


def add_sample_table(adata: AnnData, samples: RValue) -> None:
    if samples.type == "NULL":
        return
    table = python_value(samples)
    if not isinstance(table, pd.DataFrame):
        raise OptionError("samples", "must be a data frame with a row for each sample.")
    if samples.attrs["row.names"].type == "integer":  # row numbers name no sample
        table = table.reset_index(drop=True)
    is_nameless = adata.obs_names.equals(pd.Index(np.arange(1, adata.n_obs + 1)).astype(str))
    if not is_nameless:
        SampleTable.from_frame(table).join_to(adata)
    elif len(table) == adata.n_obs:
        adata.obs = adata.obs.assign(**{str(name): column.array for name, column in table.items()})
    else:
        orientation = f"A matrix has samples in rows; {spelling().option('adata')} has {adata.n_obs} of them"
        raise OptionError("samples", f"has {len(table)} rows. {orientation}.")
