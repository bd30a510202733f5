"""`exactshap grade`, on exports laid out as Moodle, Canvas and Google Forms lay them out."""

import csv
import datetime
import io
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from exactshap._cli.main import main
from exactshap.exercises import load_exercises

CLASS = Path(__file__).parents[2] / "examples" / "class"
QUIZ = CLASS / "quiz.toml"  # taxi.a is 49/3 and weight is 1/12, for one point each


def grade(path, *options, only="taxi.a,weight"):
    arguments = ["grade", QUIZ, path, *(["--only", only] if only else []), *options]
    return CliRunner().invoke(main, list(map(str, arguments)))


def table(path, name, *options, **only):
    result = grade(path, "--table", name, *options, **only)
    assert result.exit_code in (0, 3), result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.fixture
def export(tmp_path):
    def write(*lines):
        path = tmp_path / "responses.csv"
        path.write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")
        return path

    return write


def test_the_example_class():
    marks = table(CLASS / "responses.csv", "marks", only=None)
    assert [row["total"] for row in marks] == ["6", "2", "3", "0", "6", "0", "4", "2", "2", "0"]
    assert [row["line"] for row in marks if row["counted"] == "no"] == ["5"]
    review = table(CLASS / "responses.csv", "review", only=None)
    assert [row["typed"] for row in review] == ["16 1/3", "12-Jan", "probably"]
    assert {row["points"] for row in review} == {""}
    mistakes = table(CLASS / "responses.csv", "mistakes", only=None)
    assert ["weight", "equal_weights", "2"] in [list(row.values())[:3] for row in mistakes]
    assert grade(CLASS / "responses.csv").exit_code == 2  # five responses for two questions


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Surname,Email address,Question 1,Response 1,Right answer 1,"
            "Question 2,Response 2,Right answer 2",
            "01,s1@example.org,Find it,49/3,49/3,And this,1/8,1/12",
            "Overall average,,,,,,,",
        ],
        [
            "Nachname;E-Mail-Adresse;Frage 1;Antwort 1;Richtige Antwort 1;Frage 2;Antwort 2",
            "01;s1@example.org;;49/3;5;;0,125",
            "Gesamtdurchschnitt;;;;;;",
        ],
        ["ID,Vastaus 2,Vastaus 1", "s1,1/8,49/3"],
        [
            'name,id,section,attempt,"901: Find it, please",1.0,902: And this,1.0,n correct,score',
            "student-01,17,A,1,49/3,0.0,1/8,0.0,0,0.0",
        ],
        ["id,902: [weight] And this,1.0,901: [taxi.a] Find it,1.0", "17,1/8,0,49/3,0"],
        [
            "Timestamp,Username,[taxi.a] Find it,[taxi.a] Find it [Score],"
            "[weight] W,[weight] W [Score]",
            "2026/01/02 9:00:00,s1@example.org,49/3,0.00 / 1,1/8,0.00 / 1",
        ],
        ["Timestamp,1. Find it,2. And this", "1/2/2026 9:00:00,49/3,1/8"],
        ["Quiz 1", "", "STUDENT\tWeight\tTaxi.A", "s1\t1/8\t49/3"],
    ],
)
def test_layouts(export, lines):
    [row] = table(export(*lines), "marks")
    assert (row["taxi.a"], row["weight"]) == ("1", "0")


@pytest.mark.parametrize(
    ("header", "advice", "options"),
    [
        ("id,Answer,Answer,x,y", "--map", ["--map", "taxi.a=#2", "--map", "weight=#3"]),
        ("id,taxi.a,weight,weight,y", "--map", ["--map", "weight=#3"]),
        ("id,Vastaus 1,Vastaus 2,Kysymys 1,Kysymys 2", "--numbered", ["--numbered", "Vastaus"]),
        (
            "id,a,b,Right answer 1,Right answer 2",
            "--map",
            ["--map", "taxi.a=a", "--map", "weight=b"],
        ),
    ],
)
def test_doubtful_columns_stop_the_run_until_mapped(export, header, advice, options):
    path = export(header, "s1,49/3,1/12,0,0")
    assert grade(path).exit_code == 2
    assert advice in grade(path).stderr
    assert table(path, "marks", *options)[0]["total"] == "2"


@pytest.mark.parametrize(
    ("policy", "lines"), [("best", "35"), ("first", "45"), ("last", "25"), ("all", "2345")]
)
def test_attempts(export, policy, lines):
    """Canvas lists the newest attempt first."""
    rows = ["s1,3,0,0", "S1,2,49/3,1/12", "s1,1,49/3,0", "s2,1,-,-"]
    marks = table(export("id,attempt,taxi.a,weight", *rows), "marks", "--attempts", policy)
    assert len(marks) == 4
    assert "".join(row["line"] for row in marks if row["counted"] == "yes") == lines


def test_namesakes_and_students_without_an_id_are_not_merged(export):
    path = export("name,id,taxi.a,weight", "x,,1,1", "x,,2,2", "Mean,7,3,3")
    assert [row["counted"] for row in table(path, "marks")] == ["yes"] * 3


def test_names_are_kept_and_averages_set_aside_in_any_column(export):
    path = export("taxi.a,weight,name,id", "1,1,student-01,7", "0.5,0.5,Overall average,")
    assert [row["name"] for row in table(path, "marks")] == ["student-01"]
    assert "Line 3" in grade(path).stderr


def test_semicolons_in_every_answer_are_not_the_delimiter(export):
    path = export("id,taxi.b", *[f"s{i},4/3; 13/3; 49/3" for i in range(5)])
    assert {row["total"] for row in table(path, "marks", only="taxi.b")} == {"2"}


def test_no_answer_stops_the_run_or_is_guessed(export):
    rows = [f"s1,{'9' * 200_000},9^9^9^9", "s2,13-Mar,01.12.2026", "s3,4,33,1/12", "s4,49/3"]
    answers = table(export("id,taxi.a,weight", *rows[1:]), "answers")
    assert [row["points"] for row in answers] == ["", "", "", "", "1", "0"]
    assert "2 unreadable" in grade(export("id,taxi.a,weight", rows[0])).stdout


def test_an_open_quote_loses_no_row_in_silence(export):
    result = grade(export("id,taxi.a,weight", 's1,1,"2', "s2,1,2", "s3,1,2"))
    assert (result.exit_code, "line 2" in result.stderr) == (2, True)


def test_what_rounding_earns(export):
    answers = table(export("id,taxi.a,weight", "s1,16.33,0.1"), "answers")
    assert [(row["verdict"], row["points"]) for row in answers] == [
        ("rounded", "0.5"),
        ("rounded", "0"),
    ]


def test_variants(export):
    key = load_exercises(QUIZ, only="taxi", variant=2, seed=5)["taxi.a"].answer
    assert key != "49/3"
    path = export("id,variant,taxi.a", f"s1,2,{key}", f"s2,0,{key}", f"s3,,{key}")
    marks = table(path, "marks", "--seed", 5, only="taxi.a")
    assert [row["taxi.a"] for row in marks] == ["1", "0", ""]
    rows = [
        f's1,"[taxi.a, variant 2, seed 5] Find it",{key}',
        f's2,"[weight, variant 2, seed 5]",{key}',
    ]
    marks = table(export("id,Question 1,Response 1", *rows), "marks", only="taxi.a")
    assert [row["taxi.a"] for row in marks] == ["1", ""]


def test_workbooks_in_and_out(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["id", "taxi.a", "weight"],
        [1001, "=49/3", datetime.datetime(2026, 1, 12)],
        ['=HYPERLINK("x")', 16.33, "@SUM(1)"],
    ]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    assert grade(tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx").exit_code == 3
    marked = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert marked.sheetnames == ["marks", "answers", "mistakes", "review"]
    assert [row[3] for row in marked["marks"].values] == ["total", 1, 0.5]
    assert "date" in marked["review"]["L2"].value
    assert not [cell for sheet in marked for row in sheet for cell in row if cell.data_type == "f"]

    grade(tmp_path / "in.xlsx", "-o", tmp_path / "out.csv")
    files = list(tmp_path.glob("out*.csv"))
    rows = [row for file in files for row in csv.reader(file.read_text("utf-8-sig").splitlines())]
    assert len(files) == 4
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "@", "+"))]


def test_the_input_is_never_overwritten(export, tmp_path):
    path = export("id,taxi.a,weight", "s1,1,2").rename(tmp_path / "marks-answers.csv")
    before = path.read_bytes()
    for output in path, tmp_path / "marks.csv":
        assert "overwrite" in grade(path, "-o", output).stderr
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
