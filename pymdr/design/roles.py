"""The part that each column plays in a study.

Values cannot tell a second name for the treatment from a batch that coincides with it, or a donor from a subtype.
So here, and only here, a column's name has a say. The caller's word goes before it.
"""

import re
from enum import StrEnum

import pandas as pd

_INDIVIDUALS = {
    *("donor", "patient", "subject", "individual", "participant", "person", "volunteer", "pair", "twin", "family"),
    *("mouse", "rat", "animal", "fish", "plant", "litter", "dam", "mother", "cage", "tank", "pen", "clone"),
    *("sample", "specimen", "biosample", "ind", "pt"),
}
_BATCHES = {
    *("batch", "run", "lane", "flowcell", "plate", "chip", "slide", "kit", "lot", "pool", "prep", "extraction"),
    *("site", "centre", "center", "lab", "hospital", "operator", "technician", "instrument", "machine", "platform"),
    *("sequencer", "date", "study", "dataset", "cohort", "experiment", "protocol", "block", "layout", "plex"),
    *("channel", "scan", "rin", "rqn", "adapter", "primer", "arrival", "shipment", "mix"),
    *("tech", "technology", "chemistry", "assay"),
}
_REPLICATES = {"replicate", "rep", "repl", "repeat"}
_LAYOUTS = re.compile(r"(?i)(single|paired)[\W_]?(end|read)s?")
# What archives and pipelines note of a file, as SRA's run table and GEO's records do.
_BOOKKEEPING_STARTS = {"datastore", "contact", "submitter", "fastq", "consent", "pymdr"}
_BOOKKEEPING_ENDS = {
    *("file", "filename", "filetype", "path", "url", "uri", "ftp", "md", "checksum", "bytes", "bases", "spots", "mb"),
    *("version", "comment", "comments", "note", "notes", "remarks"),
}
_FILING = re.compile(r"creat|upload|releas|^load|submi|updat|modif|publi|regist")
_TRAITS = {"sex", "gender", "day", "month", "year"}
_NUMBERING = {"id", "ids", "no", "nr", "num", "number", "name", "code", "barcode", "s"}
_CONDITIONS = re.compile(
    r"(?i)time|day|week|hour|minute|dose|conc|stage|grade|age|type|group|cond|treat|drug|diet|clust|leiden|louv"
)
_SAMPLE_NAME = re.compile(
    r"(parent|client)?(sample|patient|subject|specimen|participant|mouse|animal)s?(id|name|identifier|no)?|"
    r"(r?file|run|replicate)name|run|rawfile|(depmap|model)id|cellline(name)?"
)


class Role(StrEnum):
    LABELS = "labels"  # what is studied
    COVARIATE = "covariate"  # other biology
    BATCH = "batch"  # the laboratory's doing
    SUBJECT = "subject"  # its samples are not independent
    IGNORED = "ignored"


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _last_word(name: str) -> str:
    words = [re.sub(r"(?<=...)(id|s)$", "", word) for word in _words(name) if word not in _NUMBERING]
    return words[-1] if words else ""


def names_samples(name: str) -> bool:
    """As "sample_id" and Seurat's "orig.ident" do."""
    return name == "orig.ident" or _last_word(name) in ("sample", "specimen", "biosample", "library")


def heads_sample_names(name: str) -> bool:
    """Whether a file's column of this name may tell its rows' samples apart. There a patient or a run will do."""
    return _SAMPLE_NAME.fullmatch(re.sub(r"[\W_]", "", name).lower()) is not None


def names_individuals(name: str) -> bool:
    """As "donor" and "Patient ID" do, but not "donor sex"."""
    return _last_word(name) in _INDIVIDUALS


def names_batches(name: str, levels: list[str]) -> bool:
    """As "SeqRun" does, and a column of "single-read" and "paired-end" under any name."""
    are_layouts = bool(levels) and all(map(_LAYOUTS.fullmatch, levels))
    words = {word.removesuffix("id") for word in _words(name)}
    return are_layouts or not _BATCHES.isdisjoint(words) or "batch" in name.lower()


def names_replicates(name: str) -> bool:
    """Replicates of one number are often made together."""
    return _last_word(name) in _REPLICATES


def names_traits(name: str) -> bool:
    """These are no other name for a treatment, even where they follow it."""
    return _last_word(name) in _TRAITS


def is_bookkeeping(name: str, values: pd.Series, is_date: bool) -> bool:
    """As the time of an upload is, or the size of a file.

    Examples
    --------
    >>> [is_bookkeeping(name, pd.Series([1]), False) for name in ("create_date", "Bytes", "harvest_date")]
    [True, True, False]
    """
    words = _words(name) or [""]
    if any(map(_FILING.search, words)) and (is_date or "date" in words):
        return True
    if str(values.iloc[0]).startswith("Public on "):  # GEO's "status"
        return True
    is_named = name == "AvgSpotLen" or words[0] in _BOOKKEEPING_STARTS or words[-1] in _BOOKKEEPING_ENDS
    return is_named and not names_batches(name, [])


def names_conditions(name: str) -> bool:
    return _CONDITIONS.search(name) is not None


def are_mere_codes(name: str, levels: list[str]) -> bool:
    """Whether the classes are such as P1 to P9, under a name that speaks of no condition."""
    stems = {re.sub(r"\d+$", "#", level) for level in levels}
    return len(stems) == 1 and stems.pop().endswith("#") and not names_conditions(name)
