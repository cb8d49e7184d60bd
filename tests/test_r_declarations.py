"""How the R package's functions are declared. Nothing here starts R."""

from dataclasses import dataclass

import pytest
from helpers import ROOT

from pymdr._support.option_kinds import Several, Whole
from pymdr._support.options import Options, option
from pymdr.errors import OptionError
from pymdr.io.r.values import NULL, RValue, text
from pymdr.r.api import all_functions
from pymdr.r.api.declaration import ASSAY, arguments_of, r_function

RELEASED = dict(line.split(": ") for line in (ROOT / "tests/released_r_formals.txt").read_text().splitlines())


@pytest.mark.parametrize("name", RELEASED)
def test_new_formals_follow_the_released_ones(name):
    released = RELEASED[name].split()
    formals = [argument.name for argument in all_functions()[name].arguments if argument.help]
    assert formals[: len(released)] == released


@dataclass(frozen=True)
class Trial(Options):
    n_tries: int = option(3, Whole(1, 9), "How often to try.", r_name="tries")
    dims: tuple = option((2,), Several(Whole(1, word="auto")), "Dimensions.")


def test_the_answer_gets_a_checked_specification_and_the_other_arguments():
    @r_function("trial", "", "", *arguments_of(Trial), ASSAY, value="", examples="", specification=Trial)
    def trial(options, assay):
        return options, assay

    given = {"tries": NULL, "dims": text(["3", "auto"]), "assay": text("counts")}
    assert trial.call(given) == (Trial(3, (3, "auto")), "counts")
    with pytest.raises(OptionError, match="from 1 to 9; got 10"):
        trial.call({**given, "tries": RValue("double", [10])})
