"""The options of placing new samples."""

from dataclasses import KW_ONLY, dataclass

from pymdr._support.option_kinds import Name, Switch
from pymdr._support.options import PYTHON_ONLY, FrontEnd, Options, no_default, option


@dataclass(frozen=True)
class ProjectionOptions(Options):
    key: str = option(
        no_default(),
        Name("KEY"),
        "The method's name, or the `key_added` of its call.",
        r_name="name",
        r_help="Name of the embedding, by default the method's.",
    )
    _: KW_ONLY
    layer: str | None = option(
        None, Name(), "The layer of `new` to use; by default the one that the reference used.", not_in=(FrontEnd.R,)
    )
    key_added: str | None = option(None, Name("KEY"), "Another key to store the result under.", not_in=PYTHON_ONLY)
    copy: bool = option(False, Switch(), "Return a changed copy of `new` instead of changing it.", not_in=PYTHON_ONLY)
