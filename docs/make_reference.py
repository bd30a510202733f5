"""Write the command and API references from the code: python docs/make_reference.py"""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path

import click

import exactshap
from exactshap._cli.main import main
from exactshap.validation import strategies

CONSTRUCTED = ("Allocation", "Discrete", "Game", "Gaussian")
"""The classes that users make themselves. The others are results."""

API = """\
# API reference

The public names are these: the `__all__` of `exactshap` and of its folders without an underscore.
Anything else may change. `help(name)` has the details and an example. `limit=` is explained under
[limits](limits.md), and `floats=` under [numbers](games.md#numbers).
"""

COMMANDS = """\
# Command reference

Results go to standard output, and progress and warnings to standard error. `python -m exactshap` is
the same command.

| Exit code | Meaning |
|---|---|
| 0 | success |
| 1 | a check failed |
| 2 | bad input |
| 3 | nothing failed, but something is undecided or undefined |
| 130 | interrupted |
"""


def modules():
    folders = (getattr(exactshap, name) for name in exactshap.__all__)
    return [exactshap, *filter(inspect.ismodule, folders), strategies]


def names_in(module):
    """(name, thing) for each public name, followed by the members of each class."""
    for name in module.__all__:
        thing = getattr(module, name)
        if not inspect.ismodule(thing):
            yield name, thing
        if inspect.isclass(thing):
            yield from ((f"{name}.{key}", member) for key, member in _members(thing))


def _members(cls):
    """Our own, apart from those that a public base class lists already. A field is None."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("exactshap")]
    keys = {key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}
    for base in ours[1:]:
        if base.__name__ in CONSTRUCTED:
            keys -= set(dir(base))
    data = {field.name for field in fields(cls)} if is_dataclass(cls) else set()
    for key in sorted(key for key in keys if not key.startswith("_")):
        yield key, None if key in data else getattr(cls, key, None)


def parameters(name, thing):
    """Without annotations or `self`. None for what is not called."""
    if not (name in CONSTRUCTED or inspect.isfunction(thing) or inspect.ismethod(thing)):
        return None
    listed = inspect.signature(thing).parameters.values()
    return [_plain(parameter) for parameter in listed if parameter.name != "self"]


class _Named(str):
    __repr__ = str.__str__


def _plain(parameter):
    default = parameter.default
    if inspect.isfunction(default):
        default = _Named(default.__name__)
    elif type(default) is int and default >= 10**6:
        default = _Named(f"{default:_}")
    return parameter.replace(annotation=parameter.empty, default=default)


def commands():
    context = click.Context(
        main, info_name="exactshap", terminal_width=100, **main.context_settings
    )
    for name in main.list_commands(context):
        command = main.get_command(context, name)
        yield command, click.Context(command, context, name, **command.context_settings)


def _summary(thing):
    """The first paragraph of the docstring, fit for a table's cell. Plain data has none."""
    is_code = callable(thing) or hasattr(thing, "__get__") or inspect.ismodule(thing)
    text = inspect.cleandoc(thing.__doc__ or "") if is_code else ""
    return " ".join(text.split("\n\n")[0].split()).replace("|", r"\|")


def api_page():
    lines = [API]
    for module in modules():
        lines += [f"## {module.__name__}\n", f"{_summary(module)}\n", "| Name | |", "|---|---|"]
        plain = {}
        rows = []
        for name, thing in names_in(module):
            owner, _, member = name.partition(".")
            if member and not _summary(thing):
                plain.setdefault(owner, []).append(f"`{member}`")
            else:
                rows.append((name, thing))
        for name, thing in rows:
            listed = parameters(name, thing)
            call = "" if listed is None else inspect.Signature(listed)
            also = f" It has {', '.join(plain[name])}." if name in plain else ""
            lines.append(f"| `{name}{call}` | {_summary(thing)}{also} |")
        lines.append("")
    return "\n".join(lines)


def commands_page():
    parts = [
        f"## {context.info_name}\n\n```text\n{command.get_help(context)}\n```\n"
        for command, context in commands()
    ]
    return "\n".join([COMMANDS, *parts])


PAGES = {"api.md": api_page, "commands.md": commands_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
