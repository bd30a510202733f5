"""Cuts plain text, Unicode and LaTeX into the terminals of grammar.lark."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from lark import Token

from exactshap._numbers.arithmetic import difference
from exactshap._numbers.grammar import spellings
from exactshap._numbers.grammar.coalitions import read_coalition
from exactshap._numbers.grammar.numerals import VULGAR, Numeral, read_numeral
from exactshap._numbers.grammar.scope import MAX_DEPTH, LimitError, ReadError, Scope
from exactshap._numbers.grammar.spellings import LAYOUT, NAME, OPERATORS, RUN, SUPERSCRIPTS, TEXT
from exactshap._numbers.grammar.syntax import token
from exactshap._numbers.grammar.words import Vocabulary
from exactshap._numbers.names import GREEK, is_reserved

Match = re.Match[str]

_ENDS_OPERAND = {"NUMBER", "VALUE", "PI", "CLOSE", "BANG", "PERCENT", "INFINITY", "DOMAIN", "KIND"}
_TAKES_SEVERAL = {
    "max",
    "min",
    "binomial",
    "mod",
    "root",
    "fraction",
    "sum",
    "product",
    "piecewise",
}
_BRACKET_AHEAD = re.compile(rf"{LAYOUT}*(?:[(\[{{]|\\\{{)")
_OPERAND_AHEAD = re.compile(
    rf"(?:{LAYOUT}|\n)*(?:[\w(.¼-¾⅐-⅞'\"]|\\(?!end|right|approx|cdot|times)[A-Za-z]|-\S)"
)
_BOUND = re.compile(rf"(?:\\sum|\\prod|[∑Σ∏])(?:\\limits)?_[{{(] *({NAME}) *=|, *\( *({NAME}) *,")
_KIND = r"(?:(?:non-?)?(?:negative|positive|zero)|integers?|whole|natural|reals?|even|odd)\b"


@dataclass
class _Bracket:
    """An open bracket, or the whole text."""

    opening: Token
    holds_arguments: bool = False
    owed: int = 0
    r"""How many arguments a command such as \frac still waits for, directly inside."""


class Scanner:
    """Tries `_RULES` in order at each place. A rule returns where it stopped, or None to pass."""

    def __init__(self, text: str, scope: Scope) -> None:
        self.typed, self.text, self.scope = text, spellings.plain(text), scope
        has_series = re.search(r"(?i)sum|prod|[∑Σ∏]", self.text)
        indices = _BOUND.findall(self.text) if has_series else []
        self.words = Vocabulary(scope, [spellings.standard_name(a or b) for a, b in indices])
        self.is_latex = "\\" in self.text or "$" in self.text
        self.tokens: list[Token] = []
        self.brackets = [_Bracket(token("OPEN", "", 0))]
        self.silent_braces: set[int] = set()
        self.position = 0

    def scan(self) -> list[Token]:
        try:
            while self.position < len(self.text):
                self.position = self.step()
        except ReadError as error:
            raise error.at(self.position) from None
        if len(self.brackets) > 1:
            opening = self.brackets[-1].opening
            raise ReadError(f"'{opening}' is never closed", opening.start_pos)
        return self.tokens

    def step(self) -> int:
        if self.position in self.silent_braces:
            return self.position + 1
        if self.scope.label and self.at_entry():
            label = self.scope.label(self.text, self.position)
            if label:
                if self.last == "AND":
                    self.tokens[-1].type = "_SEPARATOR"
                self.emit("LABEL", label.text, label)
                return label.end
        for pattern, rule in _RULES:
            match = pattern.match(self.text, self.position)
            if match and (end := rule(self, match)) is not None:
                return end
        raise ReadError(f"{spellings.described(self.typed[self.position])} has no meaning here")

    @property
    def last(self) -> str:
        return self.tokens[-1].type if self.tokens else ""

    def at_entry(self) -> bool:
        is_start = self.last in ("", "LABEL", "_SEPARATOR", "OPEN", "AND")
        in_call = any(each.holds_arguments for each in self.brackets)
        return is_start and len(self.brackets) < 4 and not in_call

    def emit(self, kind: str, typed: str, meaning: object = None) -> None:
        made, bracket = token(kind, typed, self.position, meaning), self.brackets[-1]
        if kind in ("NUMBER", "VALUE", "PI", "OPEN"):
            bracket.owed = max(0, bracket.owed - 1)
        if kind == "OPEN":
            if len(self.brackets) > MAX_DEPTH:
                raise LimitError(f"brackets are nested more than {MAX_DEPTH} deep")
            several = self.last == "FUNCTION" and self.tokens[-1].value in _TAKES_SEVERAL
            self.brackets.append(_Bracket(made, several or bracket.holds_arguments))
        elif kind == "CLOSE":
            if len(self.brackets) == 1:
                raise ReadError(f"'{typed}' closes no bracket")
            self.brackets.pop()
        elif kind in ("_IF", "_OTHERWISE", "AND", "OR") and self.last in ("_SEPARATOR", "_IF"):
            self.tokens.pop()  # as in "a, if" and "b, and c"
        self.tokens.append(made)

    def skip(self, match: Match) -> int:
        return match.end()

    def line_break(self, match: Match) -> int:
        """A new line begins a new entry, unless an operator on either side carries it on."""
        in_table = self.brackets[-1].opening.value in ("cases", "matrix") and match[0] != "\n"
        is_break = self.last in _ENDS_OPERAND and _OPERAND_AHEAD.match(self.text, match.end())
        if (in_table or is_break) and not (match[0] == "\n" and "\\begin" in self.text):
            self.emit("_SEPARATOR", match[0], ",")
        return match.end()

    def environment(self, match: Match) -> int:
        kind = "cases" if "cases" in match[2] else "matrix"
        self.emit("OPEN" if match[1] == "begin" else "CLOSE", match[0], kind)
        return match.end()

    def ampersand(self, match: Match) -> int:
        kind = {"cases": "_IF", "matrix": "_SEPARATOR"}.get(self.brackets[-1].opening.value)
        if kind or "\\begin" not in self.text:
            self.emit(kind or "AND", "&")
        return match.end()

    def tilde(self, match: Match) -> int:
        if not self.is_latex:
            self.emit("RELATION", "~", "≈")
        return match.end()

    def not_equal(self, match: Match) -> int | None:
        if not (self.scope.conditions or self.text[: match.start()].endswith(" ")):
            return None  # 3!=6
        self.emit("RELATION", "!=")
        return match.end()

    def bar(self, match: Match) -> int:
        closes = self.last in _ENDS_OPERAND and self.brackets[-1].opening.value == "abs"
        self.emit("CLOSE" if closes else "OPEN", match[0], "abs")
        return match.end()

    def operator(self, match: Match) -> int:
        kind, meaning = OPERATORS[match[0]]
        self.emit(kind, match[0], meaning)
        if kind == "FUNCTION2":
            self.brackets[-1].owed = 2
        return match.end()

    def root(self, match: Match) -> int:
        self.emit(
            *(("FUNCTION2", match[0], "radical") if match[1] else ("FUNCTION", match[0], "sqrt"))
        )
        self.brackets[-1].owed = 2 if match[1] else 1
        return match.end()

    def logarithm(self, match: Match) -> int | None:
        if self.words.known(match[0]):
            return None
        self.emit("FUNCTION2", match[0], "logarithm")
        if digits := match[1] or match[2]:
            self.integer(spellings.loose_name(digits))
        else:
            self.brackets[-1].owed = 1
        return match.end()

    def series(self, match: Match) -> int:
        self.emit("SERIES", match[0], "product" if match[1] in (r"\prod", "∏") else "sum")
        return match.end()

    def transposed(self, match: Match) -> int | None:
        return (
            match.end()
            if self.last == "CLOSE" and self.scope.label and not self.words.known("T")
            else None
        )

    def superscript(self, match: Match) -> int:
        self.emit("_CARET", match[0])
        self.emit("OPEN", match[0], "{")
        exponent = "".join(map(SUPERSCRIPTS.__getitem__, match[0]))
        for each in Scanner(exponent, self.scope).scan():
            self.tokens.append(token(each.type, each, self.position, each.value))
        self.emit("CLOSE", match[0], "{")
        return match.end()

    def integer(self, digits: str) -> None:
        self.emit("NUMBER", digits, Numeral(Fraction(int(digits)), is_integer=True))

    def one_character(self, match: Match) -> int | None:
        r"""An argument without braces is one character: \frac16 is a sixth."""
        if not self.brackets[-1].owed:
            return None
        if match[0].isdecimal():
            if self.brackets[-1].owed == 1 and re.match(r"\.?[0-9]", self.text[match.end() :][:2]):
                raise ReadError("LaTeX takes only the first digit here: put the number in braces")
            self.integer(match[0])
        else:
            self.emit("VALUE", match[0], self.words.symbol(match[0]))
        return match.end()

    def combinations(self, match: Match) -> int | None:
        """3C2, ³C₂ and {}^3C_2."""
        if self.words.known("C"):
            return None
        self.emit("FUNCTION2", match[0], "binomial")
        for digits in re.findall(
            r"\d+",
            re.sub(
                "[^0-9]",
                lambda c: SUPERSCRIPTS.get(c[0]) or spellings.SUBSCRIPTS.get(c[0], " "),
                match[0],
            ),
        ):
            self.integer(digits)
        return match.end()

    def numeral(self, match: Match) -> int:
        commas: str = self.scope.commas
        if self.brackets[-1].holds_arguments and ";" not in self.text:
            commas = "separate"
            if self.scope.commas != "separate" and _MIXED_COMMAS.match(self.text, self.position):
                raise ReadError("a comma could be a decimal mark here: put ';' between arguments")
        numeral, end = read_numeral(self.text, self.position, commas)
        typed = self.text[self.position : end]
        if (letter := re.search("[0-9.]([eE])[-+0-9]", typed)) and self.words.known(letter[1]):
            raise ReadError(f"'{letter[1]}' could be the symbol or begin an exponent: use '*'")
        self.emit("NUMBER", typed, numeral)
        return end

    def quoted(self, match: Match) -> int:
        name = self.typed[match.start() + 1 : match.end() - 1].replace("``", "`")
        self.emit("VALUE", match[0], self.words.symbol(name))
        return match.end()

    def in_text(self, match: Match) -> int:
        r"""\text{...} holds one name, however odd, or else words that are read as usual."""
        end = spellings.end_of_braces(self.text, match.end())
        if end is None:
            raise ReadError("'{' is never closed")
        name = spellings.unescaped(self.typed[match.end() : end])
        is_call = name in ("v", "C") and _BRACKET_AHEAD.match(self.text, end + 1)
        if is_call and (stop := self.worth_at(name, end + 1)):
            return stop
        if len(name) > 2 and name[0] == name[-1] == "`":
            name = name[1:-1].replace("``", "`")
        elif (
            is_reserved(name.strip())
            or name != name.strip()
            or not name
            or (self.scope.closed and name not in self.scope.symbols)
        ):
            self.silent_braces.add(end)
            return match.end()
        self.emit("VALUE", name, self.words.symbol(name))
        return end + 1

    def kind(self, match: Match) -> int | None:
        if not self.scope.conditions or self.last not in _ENDS_OPERAND:
            return None
        self.emit("KIND", match[0], re.findall(_KIND, match[0].lower()))
        return match.end()

    def domain(self, match: Match) -> int | None:
        if self.last != "IN":
            return None
        self.emit("DOMAIN", match[0], (match[1] or match[2], match[3] or ""))
        return match.end()

    def times(self, match: Match) -> int | None:
        is_free = self.scope.closed and not any(n[0] in "xX" for n in self.scope.symbols if n)
        if not (is_free and self.last in _ENDS_OPERAND):
            return None
        self.emit("TIMES", match[0], "*")
        return match.end()

    def worth(self, match: Match) -> int | None:
        return self.worth_at(match[0], match.end())

    def worth_at(self, letter: str, position: int) -> int | None:
        """v(S), or the contribution C(d|S) = v(S ∪ {d}) − v(S), or the binomial C(n, k)."""
        opening = _BRACKET_AHEAD.match(self.text, position)
        if not opening or (letter != "v" and self.words.known(letter)):
            return None
        start, end = opening.end(), _end_of_brackets(self.text, opening.end())
        bar = _GIVEN.search(self.text, start, end) if letter in "Cc" else None
        if letter in "Cc" and not bar:
            if letter == "c" or not re.search("[,;]", self.text[start:end]):
                return None
            self.emit("FUNCTION", letter, "binomial")
            return position
        if not self.scope.worth or (
            self.words.known("v") and not re.search(r"[{∅,]|\\", self.text[start:end])
        ):
            return None
        if end == len(self.text):
            raise ReadError(f"'{opening[0].strip()}' is never closed", start - 1)
        close = end - (self.text[end - 1] == "\\")
        members = read_coalition(self.text, bar.end() if bar else start, close, self.scope)
        value = self.scope.worth(members)
        if bar:
            joining = read_coalition(self.text, start, bar.start(), self.scope)
            if len(joining) != 1 or joining[0] in members:
                raise ReadError("C(d|S) needs one player d who is not in S")
            value = difference(self.scope.worth((*members, *joining)), value)
        self.emit("VALUE", self.text[self.position : end + 1], value)
        return end + 1

    def word(self, match: Match) -> int:
        typed = match[0]
        if not self.scope.closed:
            typed = re.match(NAME, typed)[0]  # type: ignore[index]
        end = match.start() + len(typed)
        before_bracket = bool(_BRACKET_AHEAD.match(self.text, end))
        meaning = self.words.meaning(typed, before_bracket=before_bracket)
        if meaning is None:
            typed = self.words.first_of(typed, before_bracket=before_bracket)
            meaning = self.words.meaning(typed, before_bracket=False)
            assert meaning
        elif (
            meaning[0] == "VALUE" and self.text.startswith("(", end) and not self.words.known(typed)
        ):
            is_letter = len(typed.partition("_")[0].rstrip("0123456789")) == 1
            if typed == "gamma" or not (is_letter or typed.lstrip("\\") in GREEK):
                raise ReadError(f"'{typed}' is not a known function: for a product, use '*'")
        self.emit(meaning[0], typed, meaning[1])
        return match.start() + len(typed)


_GIVEN = re.compile(r"\\?\||\\(?:mid|vert)(?![a-z])")
_MIXED_COMMAS = re.compile(r"[0-9]+,[0-9]+ *, |(?<=, )[0-9]+,[0-9]")


def _end_of_brackets(text: str, start: int) -> int:
    depth = 1
    for match in re.compile(r"[(\[{]|([)\]}])").finditer(text, start):
        depth += -1 if match[1] else 1
        if not depth:
            return match.start()
    return len(text)


_RULES: list[tuple[re.Pattern[str], Callable[[Scanner, Match], int | None]]] = [
    (re.compile(pattern), rule)
    for pattern, rule in [
        (r"\\(?:left|right)(?:\||\\vert)", Scanner.operator),
        (rf"{LAYOUT}+?", Scanner.skip),
        (r"\n|\\\\", Scanner.line_break),
        (r"\\(begin|end)\{(d?cases|[pbB]?(?:small)?matrix)\}", Scanner.environment),
        (r"[0-9A-Za-z]", Scanner.one_character),
        (
            r"(?:(?:\{\})?\^\{?)?[0-9]{1,9}\}? ?C ?_?\{?[0-9]{1,9}\}?|[⁰¹²³⁴-⁹]{1,9}C[₀-₉]{1,9}",
            Scanner.combinations,
        ),
        (rf"\.?[0-9]|{VULGAR}", Scanner.numeral),
        (r"\^(?:T\b|\\top|\{(?:T|\\top)\})|ᵀ", Scanner.transposed),
        (rf"[{''.join(SUPERSCRIPTS)}]+", Scanner.superscript),
        (r"!=", Scanner.not_equal),
        (spellings.any_of(list(OPERATORS)), Scanner.operator),
        (r"\||\\vert(?![a-z])", Scanner.bar),
        (r"&", Scanner.ampersand),
        (r"~", Scanner.tilde),
        (r"`(?:[^`]|``)+`", Scanner.quoted),
        (r"(?:\\mathbb *\{? *([NZR]) *\}?|([NZR]))([_^]\{?[0+]\}?|[₀₊⁺+])?(?!\w)", Scanner.domain),
        (rf"(?i)(?:(?:is|are) +)?(?:an? +)?(?:{_KIND} *)+(?:numbers?)?", Scanner.kind),
        (TEXT, Scanner.in_text),
        (r"\\sqrt(?![A-Za-z])(?=( *\[)?)", Scanner.root),
        (r"\\?log(?:_?([0-9]{1,9})(?= *[(\\])|([₀-₉]{1,9})|_(?=[{0-9]))", Scanner.logarithm),
        (r"(\\sum|\\prod|[∑Σ∏])(?:\\limits)?_(?=[{(][^=})]*=)", Scanner.series),
        (r"[xX](?= *[0-9(\\]| +\w)", Scanner.times),
        (r"[vVCc]", Scanner.worth),
        (RUN, Scanner.word),
    ]
]
