"""Check the answers to exercises as mathematics."""

from exactshap.exercises._asserting import assert_answer
from exactshap.exercises._check import check_answer
from exactshap.exercises._course.file import load_exercises
from exactshap.exercises._course.question import Question
from exactshap.exercises._mark import Mark

__all__ = ["Mark", "Question", "assert_answer", "check_answer", "load_exercises"]
