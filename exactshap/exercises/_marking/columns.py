"""Which column holds the answers to which question. Where two could, nothing is guessed."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from exactshap._errors import InputError

TAG = re.compile(
    r"\[([A-Za-z0-9][\w.-]*)(?:,\s+variant\s+([0-9]{1,9}),\s+seed\s+(-?[0-9]{1,30}))?\]", re.I
)
"""What a sheet puts before each question: [taxi.a], or [taxi.a, variant 2, seed 7]."""

_NUMBERED = re.compile(r"(?P<word>[^\W\d][^\d]{0,30}?)\s*(?P<number>[0-9]{1,4})")
_LEADING = re.compile(r"(?P<word>q|question|)\s*(?P<number>[0-9]{1,3})[.):]\s.*", re.DOTALL)
_CANVAS = re.compile(r"[0-9]+: .*", re.DOTALL)
_POINTS = re.compile(r"[0-9]+([.,][0-9]+)?|")
_RESPONSE = {"response", "answer", "antwort", "réponse", "respuesta", "risposta", "resposta"}
_RESPONSE |= {"antwoord", "svar", "odpowiedź"}
_THE_KEY = re.compile("right|correct|corret|richtig|juste|juist|bonne|esatta|certa|key")


def tag(name: str, variant: int, seed: int) -> str:
    return f"[{name}, variant {variant}, seed {seed}]" if variant else f"[{name}]"


def column_named(header: Sequence[str], name: str) -> int:
    """The one column with this header, or the one at this place, as in #7."""
    found = [i for i, cell in enumerate(header) if folded(cell) == folded(name)]
    if not found and re.fullmatch("#[0-9]{1,5}", name) and 1 <= int(name[1:]) <= len(header):
        return int(name[1:]) - 1
    if len(found) != 1:
        problem = "several columns are" if found else "no column is"
        raise InputError(f"{problem} called {name!r}. {_listed(header)}")
    return found[0]


def answer_columns(
    header: Sequence[str], questions: Sequence[str], mapped: Mapping[str, str], word: str | None
) -> dict[str, int]:
    """Each question's column: as mapped, or by its id in the header, or else by its number."""
    if strangers := [name for name in mapped if name not in questions]:
        raise InputError(f"--map names {strangers[0]!r}, which is not a question being marked")
    columns = {name: column_named(header, column) for name, column in mapped.items()}
    headers = _without_echoes(header)
    named = {
        name: [i for i, cell in headers.items() if _names(cell, name)]
        for name in questions
        if name not in columns and word is None
    }
    for name, found in named.items():
        if len(found) > 1:
            raise InputError(f"several columns name {name}: choose with --map. {_listed(header)}")
        columns |= {name: found[0]} if found else {}
    if len(columns) < len(questions) and not any(named.values()):
        in_order = _in_order(header, headers, len(questions), word)
        columns = dict(zip(questions, in_order, strict=False)) | columns
    if missing := [name for name in questions if name not in columns]:
        raise InputError(
            f"no column was found for {', '.join(missing[:6])}{', …' * (len(missing) > 6)}. Name "
            f"one with --map {missing[0]}=COLUMN, or pick questions with --only. {_listed(header)}"
        )
    if len(set(columns.values())) < len(columns):
        raise InputError(f"two questions would share a column: use --map. {_listed(header)}")
    return {name: columns[name] for name in questions}


def wording_columns(header: Sequence[str], column: int) -> list[int]:
    """The columns numbered as this one is. Moodle puts each student's own question in one."""
    own = _NUMBERED.fullmatch(folded(header[column]))
    return [
        i
        for i, cell in enumerate(header)
        if own and i != column and (other := _NUMBERED.fullmatch(folded(cell)))
        if other["number"] == own["number"]
    ]


def describing_columns(header: Sequence[str], taken: Collection[int]) -> list[int]:
    """The columns that may say who answered: all but those taken, and the platform's own points."""
    return [
        i
        for i, cell in _without_echoes(header).items()
        if i not in taken and not (i - 1 in taken and _POINTS.fullmatch(cell))
    ]


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _without_echoes(header: Sequence[str]) -> dict[int, str]:
    """Google Forms follows a question X with "X [Score]" and "X [Feedback]", in any language."""
    cells = dict(enumerate(map(folded, header)))
    present = set(cells.values()) - {""}
    return {
        i: c for i, c in cells.items() if not (c[-1:] == "]" and c.rpartition(" [")[0] in present)
    }


def _names(cell: str, name: str) -> bool:
    name = name.casefold()
    is_first = cell == name or (cell.startswith(f"{name}:") and not name.isdigit())
    return is_first or any(match[1] == name for match in TAG.finditer(cell))


def _in_order(
    header: Sequence[str], headers: Mapping[int, str], count: int, word: str | None
) -> list[int]:
    """The columns of questions 1, 2, …, if the export has one such series of the right length."""
    # Canvas follows each "id: question" with a column whose header is the points possible.
    canvas = [
        i
        for i, cell in enumerate(header[:-1])
        if _CANVAS.fullmatch(cell) and _POINTS.fullmatch(header[i + 1])
    ]
    series: dict[str, list[tuple[int, int]]] = {}
    for i, cell in headers.items():
        if match := _NUMBERED.fullmatch(cell) or _LEADING.fullmatch(cell):
            series.setdefault(match["word"], []).append((int(match["number"]), i))
    if canvas and word is None:
        numbered = list(enumerate(canvas, 1))
    else:
        words = [each for each in series if not _THE_KEY.search(each)]
        words = [each for each in words if each in _RESPONSE] or words
        words = words if word is None else [each for each in series if each == folded(word)]
        if len(words) > 1:
            raise InputError(
                f"the answers may be in any of {', '.join(f'“{each} 1”' for each in words)}: "
                "give the word with --numbered"
            )
        numbered = sorted(series[words[0]]) if words else []
    if numbered and [number for number, _ in numbered] != list(range(1, count + 1)):
        raise InputError(
            f"the {len(numbered)} columns from {header[numbered[0][1]][:40]!r} on are not one for "
            f"each of the {count} questions: choose questions with --only, or give each its "
            f"column with --map ID=COLUMN. {_listed(header)}"
        )
    return [column for _, column in numbered]


def _listed(header: Sequence[str]) -> str:
    shown = (f"#{i} {' '.join(cell.split())[:30]}" for i, cell in enumerate(header[:60], 1))
    return f"The columns are: {', '.join(shown)}"
