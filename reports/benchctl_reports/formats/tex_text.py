"""Any text as ASCII that pdfLaTeX sets as it stands, with no package."""

import re
import unicodedata

from benchctl import one_line

_MATH = {
    "µ": "mu",
    "≤": "leq",
    "≥": "geq",
    "±": "pm",
    "×": "times",
    "→": "rightarrow",
    "≈": "approx",
    "≠": "neq",
    "·": "cdot",
    "†": "dagger",
    "∞": "infty",
    "~": "sim",
    "\\": "backslash",
}
SYMBOLS = {
    **{letter: f"\\{letter}" for letter in "#$%&_"},
    **{letter: f"${letter}$" for letter in "<>|"},
    **{letter: f"$\\{name}$" for letter, name in _MATH.items()},
}
SYMBOLS |= {"{": r"$\{$", "}": r"$\}$", "^": r"\^{}", "`": r"\`{}", '"': "''"}
# After a row's end, a bracket or a star would be read as its argument.
SYMBOLS |= {"[": "{[}", "]": "{]}", "*": "{*}"}
SYMBOLS |= {"−": "$-$", "–": "--{}", "—": "---{}", "…": r"\ldots{}", "°": r"$^\circ$"}
SYMBOLS |= {"‘": "`", "’": "'", "“": "``", "”": "''", "²": "$^2$", "³": "$^3$"}
SYMBOLS |= {"ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ø": r"\o{}", "Ø": r"\O{}"}
SYMBOLS |= {"ł": r"\l{}", "Ł": r"\L{}", "œ": r"\oe{}", "Œ": r"\OE{}"}
GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu pi rho sigma tau phi chi omega"
)
SYMBOLS |= {c: f"$\\{name}$" for c, name in zip("αβγδεζηθκλμπρστφχω", GREEK.split(), strict=True)}
SYMBOLS |= {"Δ": r"$\Delta$", "Σ": r"$\Sigma$", "Ω": r"$\Omega$"}
ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "=",
    "\u0306": "u",
    "\u0307": ".",
    "\u0308": '"',
    "\u030a": "r",
    "\u030b": "H",
    "\u030c": "v",
    "\u0327": "c",
}


def escape(text: str) -> str:
    """A letter that the standard fonts lack is given by its code, as in U+4E2D."""
    letters = unicodedata.normalize("NFC", one_line(text))
    # Two dashes, as in --quick, must not join into one.
    pieces = re.split(r"(?<=-)(?=-)", letters)
    return "{}".join("".join(map(_letter, piece)) for piece in pieces)


def _letter(letter: str) -> str:
    if letter in SYMBOLS:
        return SYMBOLS[letter]
    if letter.isascii():
        return letter
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(letter):04X}{{]}}"
