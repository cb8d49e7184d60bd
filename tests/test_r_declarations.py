"""How the R package's functions are declared. Nothing here starts R."""

import re
from dataclasses import dataclass

import pytest
from helpers import METHODS, ROOT

from pymdr._support.option_kinds import Several, Whole
from pymdr._support.options import Options, option
from pymdr.errors import OptionError
from pymdr.io.r.values import NULL, RValue, text
from pymdr.r.api import all_functions
from pymdr.r.api.declaration import ASSAY, arguments_of, r_function
from pymdr.r.api.spelling import RSpelling

RELEASED = dict(line.split(": ") for line in (ROOT / "tests/released_r_formals.txt").read_text().splitlines())


@pytest.mark.parametrize("name", RELEASED)
def test_new_formals_follow_the_released_ones(name):
    released = RELEASED[name].split()
    formals = [argument.name for argument in all_functions()[name].arguments if argument.help]
    assert formals[: len(released)] == released


def test_every_function_that_a_message_names_exists_in_r():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "pymdr").rglob("*.py"))
    names = set(re.findall(r"""\.function\(["']([\w.]+)["']\)""", source))
    assert len(names) > 10
    for name in names:
        function, argument = re.match(r"(\w+)\((?:(\w+) = )?", RSpelling({}).function(name)).groups()
        assert argument in [None, *(formal.name for formal in all_functions()[function].arguments)], name
        assert function != "runDR" or name.removeprefix("tl.") in ["embed", *METHODS], name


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
