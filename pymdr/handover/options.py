"""The options of a handover."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

from pymdr._support.option_kinds import FilePath, Name, StrPath
from pymdr._support.options import no_default, option
from pymdr._support.shared_options import OverwriteOptions, contrasts_option, reference_option


@dataclass(frozen=True)
class HandoverOptions(OverwriteOptions):
    folder: StrPath = option(no_default(), FilePath("DIR"), "The folder to write.")
    _: KW_ONLY
    reference: str | Iterable[str] = reference_option()
    contrasts: str | Iterable[str] = contrasts_option()
    key: str = option("exploration", Name("KEY"), "The key of the exploration in `uns`.")
