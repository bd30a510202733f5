"""Use an installed exactshap that has no extra: python installed.py EXAMPLES"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

EXAMPLES = Path(sys.argv[1])
RENT = EXAMPLES / "trees/rent.txt", "--data", EXAMPLES / "flats/to-explain.csv"
QUIZ = EXAMPLES / "class/quiz.toml"


def expect(text, *arguments, code=0):
    command = [Path(sys.executable).with_name("exactshap"), *arguments]
    with TemporaryDirectory() as folder:
        ran = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    output = ran.stdout + ran.stderr
    if ran.returncode != code or text not in output or "Traceback" in output:
        sys.exit(f"{arguments} should print {text!r} and exit with {code}:\n{ran}")


expect("421/2145", "solve", EXAMPLES / "un-security-council.json")
expect("(3*a + b)/3", "solve", EXAMPLES / "parameters.txt")
expect("<math", "solve", EXAMPLES / "taxi.csv", "--steps", "--format", "html")
expect("violated", "check", "[51; 50, 49, 1]", "--rule", "banzhaf", code=1)
expect("base value", "explain", *RENT)
expect("No row", "audit", *RENT, "--claimed", EXAMPLES / "flats/claimed.csv")
expect('"cases"', "vectors")
expect("correct", "answer", "a + b - min(a, b)", "max(a, b)")
expect("<quiz>", "sheet", QUIZ, "--format", "moodle")
expect("", "grade", QUIZ, EXAMPLES / "class/responses.csv", "-o", "marks.xlsx", code=3)

expect('".[plot]"', "solve", EXAMPLES / "taxi.csv", "--plot", "taxi.png", code=2)
expect('".[scoreboard]"', "validate", "--library", "shap", code=2)
expect('".[scoreboard]"', "validate", "--library", "lightgbm", code=2)
