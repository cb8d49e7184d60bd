"""One declaration gives an option to Python, the shell and R, and each spells it its own way."""

import argparse
import inspect
import pickle
from dataclasses import dataclass

import pytest

from pymdr._support.option_kinds import Several, Switch, Whole
from pymdr._support.options import Options, option, takes
from pymdr._support.shared_options import PrepareOptions
from pymdr._support.wording import spelled_as, spelling
from pymdr.cli.arguments import ShellSpelling, add_options, given_options
from pymdr.errors import OptionError
from pymdr.r.api.declaration import arguments_of
from pymdr.r.api.spelling import RSpelling


@dataclass(frozen=True)
class Trial(PrepareOptions):
    n_tries: int = option(3, Whole(1, 9), "How often to try.", r_name="tries")
    dims: tuple = option((2, "auto"), Several(Whole(1, word="auto")), "Dimensions.")


@takes(Trial)
def trial(data, options):
    """Try.

    {parameters}
    """
    return data, options


def shell():
    parser = argparse.ArgumentParser()
    add_options(parser, Trial)
    return parser


def test_python_gets_a_signature_and_a_docstring():
    assert list(inspect.signature(trial).parameters) == ["data", "n_tries", "dims", "prepare"]
    assert "n_tries\n    How often to try." in trial.__doc__
    assert trial("x", 4.0, dims=5) == trial(data="x", n_tries=4, dims=[5]) == ("x", Trial(4, (5,)))
    with pytest.raises(TypeError, match="trial.*'tries'"):
        trial("x", tries=1)


def test_the_shell_gets_flags():
    args = shell().parse_args(["--dims", "3,auto", "--dims", "4", "--as-is"])
    assert given_options(args, Trial) == {"dims": [3, "auto", 4], "prepare": False}
    assert "Default: 2 auto." in shell().format_help()


def test_r_gets_formals_with_the_released_ones_first():
    formals = [(argument.name, argument.default) for argument in arguments_of(Trial, ["dims"])]
    assert formals == [("dims", 'c(2, "auto")'), ("tries", "3"), ("prepare", "TRUE")]


@pytest.mark.parametrize(
    ("front_end", "name", "setting"),
    [
        (spelling(), "n_tries", "prepare=False"),
        (ShellSpelling.of(shell()), "--n-tries", "--as-is"),
        (RSpelling({"n_tries": "tries"}), "tries", "prepare = FALSE"),
    ],
)
def test_an_error_carries_its_option_and_leaves_the_users_text_alone(front_end, name, setting):
    with spelled_as(front_end), pytest.raises(OptionError) as caught:
        assert spelling().setting("prepare", False) == setting
        Trial("n_tries")
    error = pickle.loads(pickle.dumps(caught.value))  # as it comes from a worker
    assert error.option == "n_tries"
    assert str(error).replace('"', "'") == f"{name} must be a whole number from 1 to 9; got 'n_tries'."


def test_a_switch_without_a_default_can_be_set_either_way():
    @dataclass(frozen=True)
    class Automatic(Options):
        shrink: bool | None = option(None, Switch(), "Shrink.")

    parser = argparse.ArgumentParser()
    add_options(parser, Automatic)
    for value in (True, False):
        flag = ShellSpelling.of(parser).setting("shrink", value)
        assert given_options(parser.parse_args([flag]), Automatic) == {"shrink": value}
    assert given_options(parser.parse_args([]), Automatic) == {}
