"""What an exploration found."""

from dataclasses import dataclass, field

import pandas as pd

from pymdr._support.input_records import InputDescription
from pymdr.core import Array
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.pictures import Drawing


class About(InputDescription):
    labels: str  # empty if none were given; likewise `groups`
    groups: str
    notes: list[str]  # what was done to the values before anything was measured


@dataclass(frozen=True, eq=False)
class Before:
    """The samples' first principal components before a batch was removed."""

    batches: list[str]
    coordinates: Array
    variance_ratio: Array


@dataclass(eq=False, repr=False)
class Exploration:
    checks: SampleChecks
    pictures: list[Drawing]
    axis_genes: pd.DataFrame
    gene_values: pd.DataFrame  # samples x the first genes of each axis, to colour the pictures by
    about: About
    before: Before | None  # a batch correction, if there was one
    changes: list[str] = field(default_factory=list)  # in the data, since a stored result was made
