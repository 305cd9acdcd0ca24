"""The signatures that the manual shows for notebooks must have the real parameter names."""

import ast
import inspect
import re
from functools import partial
from importlib import import_module

import pytest

from mmre.paths import BOOK_DIRECTORY
from mmre.presentation.report import Report


def iter_documented_signatures(page_name):
    """Yield the module name and the text of each call that the page shows as inline code.

    The module is the one in the first cell of the call's table row, or else `mmre.presentation`.
    """
    page = (BOOK_DIRECTORY / "manual" / page_name).read_text(encoding="utf-8")
    for line in page.splitlines():
        module_match = re.match(r"\| `(mmre[\w.]*)` \|", line)
        module_name = module_match[1] if module_match else "mmre.presentation"
        for signature_text in re.findall(r"`([\w.]+\([^`]*\))`", line):
            yield module_name, signature_text


def resolve_callable(module_name, dotted_name):
    """Return the callable that the manual writes as `dotted_name`. `report` is a `Report`."""
    prefix, _, name = dotted_name.rpartition(".")
    if dotted_name == "Report":
        return Report
    if prefix == "report":
        return partial(getattr(Report, name), None)
    return getattr(import_module(f"{module_name}.{prefix}" if prefix else module_name), name)


SIGNATURES = [
    *iter_documented_signatures("notebooks.md"),
    *iter_documented_signatures("chapters.md"),
]


@pytest.mark.parametrize(("module_name", "signature_text"), SIGNATURES)
def test_documented_signature_matches_parameters(module_name, signature_text):
    dotted_name, _, argument_text = signature_text.removesuffix(")").partition("(")
    arguments = argument_text.split(", ") if argument_text else []
    signature = inspect.signature(resolve_callable(module_name, dotted_name))

    positional_arguments = [argument for argument in arguments if "=" not in argument]
    expected = [
        f"*{name}" if parameter.kind is parameter.VAR_POSITIONAL else name
        for name, parameter in signature.parameters.items()
        if parameter.kind is not parameter.KEYWORD_ONLY
    ]
    assert positional_arguments == expected[: len(positional_arguments)]

    # `bind` raises TypeError for an unknown or positional-only name, or a missing required one.
    names = [argument.partition("=")[0] for argument in arguments if not argument.startswith("*")]
    signature.bind(**dict.fromkeys(names))

    for name, default_text in re.findall(r"(\w+)=([^,]+)", argument_text):
        assert signature.parameters[name].default == ast.literal_eval(default_text)


def test_iter_documented_signatures_finds_each_form():
    assert {
        ("mmre.presentation", "show.say(*parts)"),
        ("mmre.presentation", "paper.table(frame, name, caption, data=, bold=)"),
        ("mmre.presentation", "Report(projects)"),
        ("mmre.presentation", "report.details(most_rows=)"),
        ("mmre.reproduction", "errata(figures)"),
    } <= set(SIGNATURES)
