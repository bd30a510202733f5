import json
from pathlib import Path

import pytest

NOTEBOOK = Path(__file__).parents[2] / "examples" / "guided-tour.ipynb"

# Worked out from the notebook's own text, in the order of its exercises.
ANSWERS = ["-150", "v({1,2,3}) - v({1,2})", "1/60", "4, 4, 4, 0, 0", "3(a - 1)", "4/2145"]

# What the notebook's prose claims, and the panel after its sliders have moved.
CLAIMS = """
assert fits["fit with k"].map(str).equals(fits["Shapley value"].map(str))
assert not fits["fit with equal weights"].map(str).equals(fits["Shapley value"].map(str))
assert explain(rent, walk_up, background=town)["high"] < 0
assert explain(rent, penthouse, background=town)["high"] > 0
assert list(explain(first, [1, 1], background=data, removal="conditional").values()) == [0.25] * 2
for rule in choices:
    show(rule, **start | {"13": 4, "123": 5})
"""


def test_the_notebook_is_stored_without_outputs():
    cells = json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


@pytest.mark.slow
def test_the_notebook_runs_and_its_exercises_accept_the_right_answers():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip("ipywidgets")
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    exercises = [cell for cell in notebook.cells if 'check_answer("?"' in cell.source]
    for cell, answer in zip(exercises, ANSWERS, strict=True):
        *setup, question = cell.source.splitlines()
        cell.source = "\n".join([*setup, f"display({question})", question.replace("?", answer)])
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS))
    nbclient.NotebookClient(notebook, timeout=300).execute()

    def verdicts(cell):
        return [output.data["text/html"].partition("</strong>")[0] for output in cell.outputs]

    for cell in exercises:
        unanswered, answered = verdicts(cell)
        assert unanswered.endswith(">unreadable")
        assert answered.endswith(">correct")
    proofs = [cell for cell in notebook.cells if cell.source.startswith("checker.prove")]
    assert [verdicts(cell)[0].endswith(">proved") for cell in proofs] == [True] * 5
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
