"""An exercise file."""

from __future__ import annotations

import os
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from exactshap._errors import InputError, InputTypeError
from exactshap._formats.reading import PathLike, located, read_text
from exactshap.exercises._course.fields import Fields
from exactshap.exercises._course.question import Credit, Question

if TYPE_CHECKING:
    from exactshap.exercises._course.exercise import Exercise

FORMAT = "exactshap-exercises"
VERSION = 1
MAX_VARIANTS = 1_000


@dataclass(frozen=True)
class Course:
    """A file's title and seed, and the exercise of each question that was chosen, in order."""

    title: str
    seed: int
    exercise_of: Mapping[str, Exercise]
    ids: frozenset[str]
    """Those of all the file's questions and exercises, chosen or not."""

    def exercises(self) -> Sequence[Exercise]:
        return list(dict.fromkeys(self.exercise_of.values()))

    def files(self) -> list[Path]:
        """The game files that the exercises read."""
        return [exercise.file for exercise in self.exercises() if exercise.file]

    def question(self, name: str, variant: int = 0, seed: int | None = None) -> Question:
        worked = self.exercise_of[name].worked(variant, self.seed if seed is None else seed)
        return next(question for question in worked.questions if question.id == name)


def load_exercises(
    path: PathLike, *, only: Iterable[str] = (), variant: int = 0, seed: int | None = None
) -> Mapping[str, Question]:
    """The questions of an exercise file by id, with their keys computed.

    `only` names the exercises or questions that are wanted. `variant` and `seed` are those of a
    sheet: variant 0 has the file's own numbers.

    >>> load_exercises("examples/exercises.toml", only=["notation"])["notation.a"].answer
    'v({1,2}) - v({2})'
    """
    if type(variant) is not int or not 0 <= variant <= MAX_VARIANTS:
        raise InputError(f"variant must be from 0 to {MAX_VARIANTS:,}, not {variant!r}")
    course = read_course(path, only=only, seed=seed)
    with located(os.fspath(path)):
        return MappingProxyType({q: course.question(q, variant) for q in course.exercise_of})


def read_course(path: PathLike, *, only: Iterable[str] = (), seed: int | None = None) -> Course:
    from exactshap.exercises._course.exercise import Exercise, read_credit

    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"expected the path of an exercise file, not {type(path).__name__}")
    text = read_text(path)
    with located(os.fspath(path)):
        fields = _versioned(text)
        title, own_seed = fields.get("title", str, "Exercises"), fields.get("seed", int, 0)
        credit, exercises = read_credit(fields, Credit()), []
        for number, table in enumerate(fields.get("exercise", list), 1):
            with located(f"exercise {number}"):
                exercises.append(Exercise(table, credit, Path(path).parent))
        fields.finish()
        if not exercises:
            raise InputError("there is no exercise in it")
        names = [name for exercise in exercises for name in {exercise.id, *exercise.question_ids}]
        [(name, count)] = Counter(name.casefold() for name in names).most_common(1)
        if count > 1:
            raise InputError(f"the id {name} is used twice")
        wanted = [only] if isinstance(only, str) else list(only)
        if unknown := [name for name in wanted if name not in names]:
            known = ", ".join(exercise.id for exercise in exercises)
            raise InputError(f"nothing has the id {unknown[0]!r}: the exercises are {known}")
    chosen = {
        name: exercise
        for exercise in exercises
        for name in exercise.question_ids
        if not wanted or name in wanted or exercise.id in wanted
    }
    return Course(title, own_seed if seed is None else seed, chosen, frozenset(names))


def _versioned(text: str) -> Fields:
    try:
        fields = Fields(tomllib.loads(text, parse_float=Decimal))
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None
    if fields.get("format", str, "") != FORMAT:
        raise InputError(
            f'an exercise file begins with format = "{FORMAT}" and version = {VERSION}'
        )
    if (version := fields.get("version", int)) != VERSION:
        raise InputError(
            f"this file has format version {version}, and this release of exactshap reads "
            f"version {VERSION}"
        )
    return fields
