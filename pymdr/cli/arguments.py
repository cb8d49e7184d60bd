"""A specification's options as flags, and the shell's spelling of them in messages."""

import shlex
from argparse import SUPPRESS, Action, ArgumentParser, BooleanOptionalAction, Namespace, _ActionsContainer
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pymdr._support.option_kinds import Choice, Kind, Several, Switch
from pymdr._support.options import FrontEnd, Option, Options
from pymdr._support.wording import Spelling

_COMMANDS = {
    "pp.like": "pymdr project without --as-is, which repeats the reference's steps",
    "pp.prepare": "--prepare",
    "read": "pymdr convert",
    "tl.audit": "pymdr audit",
    "tl.benchmark": "pymdr benchmark",
    "tl.differential_genes": "pymdr differential-genes",
    "tl.embed": "pymdr embed",
    "tl.explore": "pymdr explore",
    "tl.handover": "pymdr explore --handover",
    "tl.project": "pymdr project",
    "tl.select_genes": "pymdr select-genes",
    "tl.evaluate_selection": "pymdr select-genes",
}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_options(parser: _ActionsContainer, specification: type[Options], without: Collection[str] = ()) -> None:
    """Add a flag for each option, unless the command has it already from another specification."""
    for name, declared in specification.declared(FrontEnd.SHELL).items():
        flags = declared.flags or (flag_of(name),)
        if name in without or flags[0] in parser._option_string_actions:
            continue
        kind, help_text = declared.kind, _help(declared)
        if isinstance(kind, Switch) and declared.default is None:
            parser.add_argument(*flags, dest=name, action=BooleanOptionalAction, default=SUPPRESS, help=help_text)
        elif isinstance(kind, Switch):
            opposite = not declared.default
            parser.add_argument(
                *flags, dest=name, action="store_const", const=opposite, default=SUPPRESS, help=help_text
            )
        else:
            is_list = isinstance(kind, Several)  # then a repeated flag adds to the list
            parser.add_argument(
                *flags,
                dest=name,
                action="extend" if is_list else "store",
                nargs="+" if is_list else None,
                default=SUPPRESS,
                metavar=_placeholder(kind),
                help=help_text,
            )


def given_options(args: Namespace, specification: type[Options]) -> dict[str, object]:
    """The values of the flags that were given. The others keep the specification's defaults."""
    declared = specification.declared(FrontEnd.SHELL)
    return {name: _parsed(declared[name].kind, value) for name, value in vars(args).items() if name in declared}


def _parsed(kind: Kind, value: object) -> object:
    if isinstance(value, str):
        return kind.parse(value)
    if isinstance(value, list):  # separated by spaces or by commas
        return [kind.parse(part) for word in value for part in word.split(",") if part]
    return value


def _placeholder(kind: Kind) -> str:
    if isinstance(kind, Several):
        return _placeholder(kind.each)
    if isinstance(kind, Choice):
        return "{" + "|".join(kind.choices) + "}"
    return kind.placeholder


def _help(declared: Option) -> str:
    words = (declared.shell_help or declared.help).replace("`", "").replace("%", "%%")
    default = declared.default
    if declared.is_required or default in (None, ()) or isinstance(default, bool):
        return words
    shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
    return f"{words} Default: {shown}."


@dataclass(frozen=True)
class ShellSpelling(Spelling):
    flags: Mapping[str, str]  # by the option's name
    switches: frozenset[str]  # the options whose flag takes no value
    negatable: frozenset[str] = frozenset()  # those of them that have a --no- form

    @classmethod
    def of(cls, command: ArgumentParser) -> "ShellSpelling":
        actions: list[Action] = [action for action in command._actions if action.option_strings]
        flags = {action.dest: action.option_strings[0] for action in actions}
        switches = frozenset(action.dest for action in actions if action.nargs == 0)
        negatable = frozenset(action.dest for action in actions if isinstance(action, BooleanOptionalAction))
        return cls(flags, switches, negatable)

    def option(self, name: str) -> str:
        return self.flags.get(name, name)

    def setting(self, name: str, value: object) -> str:
        if name not in self.flags:
            return super().setting(name, value)
        flag = self.flags[name]
        if name in self.negatable and not value:
            return "--no-" + flag.removeprefix("--")
        if name in self.switches:
            return flag
        words = value if isinstance(value, list | tuple) else [value]
        if len(words) == 1 and str(words[0]).startswith("-"):  # it would pass for a flag
            return f"{flag}={shlex.quote(str(words[0]))}"
        return f"{flag} {shlex.join(map(str, words))}"

    def function(self, name: str) -> str:
        module, _, function = name.rpartition(".")
        if module == "pp" and function in self.flags and name not in _COMMANDS:
            return self.flags[function]
        return _COMMANDS.get(name, super().function(name))

    def leaving_out(self, names: Sequence[str]) -> str:
        return shlex.join(["--exclude", *names])
