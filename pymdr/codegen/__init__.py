"""Writing the source files that follow from the methods' declarations: ``python -m pymdr.codegen``."""

import ast
import inspect
import re
import textwrap
from pathlib import Path

import jinja2

from pymdr._support.options import Options
from pymdr.r.api import all_functions
from pymdr.r.api.declaration import RFunction
from pymdr.reducers import all_methods
from pymdr.reducers.parameters import EmbedOptions, Parameter
from pymdr.version import __version__

ROOT = Path(__file__).parents[2]


def _annotation(parameter: Parameter) -> str:
    name = parameter.kind.__name__
    return f"{name} | None" if parameter.default is None else name


def _annotations_as_written(specification: type[Options]) -> dict[str, str]:
    """Each field's type as the source has it; at run time an alias such as ArrayLike is spelled out."""
    written = {}
    for base in reversed(specification.__mro__[:-1]):
        for node in ast.walk(ast.parse(inspect.getsource(base))):
            if isinstance(node, ast.AnnAssign):
                written[ast.unparse(node.target)] = ast.unparse(node.annotation)
    return written


def _wrapped(text: str, indent: int) -> str:
    return ("\n" + " " * indent).join(textwrap.wrap(text, 116 - indent))


def _formals(function: RFunction, indent: int) -> str:
    visible = [argument for argument in function.arguments if argument.help]
    formals = [a.name if a.default is None else f"{a.name} = {a.default}" for a in visible]
    unbreakable = ", ".join(formal.replace(" ", "\0") for formal in formals)
    return ("\n" + " " * indent).join(textwrap.wrap(unbreakable, 72, break_long_words=False)).replace("\0", " ")


def _rd(prose: str) -> str:
    return re.sub(r"`([^`]+)`", r"\\code{\1}", re.sub(r"([%{}\\])", r"\\\1", prose))


def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("pymdr.codegen"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(annotation=_annotation, wrapped=_wrapped, formals=_formals, rd=_rd)
    return templates


def generated_files() -> dict[Path, str]:
    """Each generated file's path in the checkout, and what it should hold."""
    templates, functions = environment(), list(all_functions().values())
    content = {
        "methods": list(all_methods().values()),
        "options": EmbedOptions.declared(),
        "option_types": _annotations_as_written(EmbedOptions),
        "functions": functions,
        "version": __version__,
    }
    paths = [
        "pymdr/estimators/__init__.py",
        "pymdr/tl/methods.py",
        "r_wrapper/R/functions.R",
        "r_wrapper/NAMESPACE",
        "r_wrapper/DESCRIPTION",
    ]
    files = {}
    for path in paths:
        name = Path(path.replace("/__init__", "")).name
        files[ROOT / path] = templates.get_template(f"{name}.jinja").render(content)
    help_page = templates.get_template("help.Rd.jinja")
    return files | {ROOT / f"r_wrapper/man/{f.name}.Rd": help_page.render(function=f) for f in functions}


def orphans() -> list[Path]:
    """Generated help pages of functions that no longer exist."""
    pages = set((ROOT / "r_wrapper/man").glob("*.Rd")) - set(generated_files())
    return sorted(page for page in pages if page.read_text("utf-8").startswith("% Generated"))


def stale_files() -> list[Path]:
    return [path for path, text in generated_files().items() if not path.exists() or path.read_text("utf-8") != text]
