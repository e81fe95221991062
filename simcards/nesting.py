"""Refusing JSON and TOML that is nested too deeply, before a parser spends its stack or memory on it."""

import re

MAX_NESTING = 64

_JSON_TOKENS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]', re.DOTALL)
_TOML_TOKENS = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?|#[^\n]*+|[][{}.,=\n]",
    re.DOTALL,
)


def is_json_too_deep(text: str) -> bool:
    """Of the first value in the text."""
    depth = 0
    for token in _JSON_TOKENS.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not 0 < depth <= MAX_NESTING:
            break
    return depth > MAX_NESTING


def toml_line_too_deep(text: str) -> int | None:
    """The first line at which brackets, or the dotted parts of a key, pass the limit."""
    depth = dots = 0
    for token in _TOML_TOKENS.finditer(text):
        depth = max(depth + (token[0] in "[{") - (token[0] in "]}"), 0)
        dots = 0 if token[0] in ",=\n" else dots + (token[0] == ".")
        if depth + dots > MAX_NESTING:
            return text.count("\n", 0, token.start()) + 1
    return None
