"""The whole report as Markdown, or as LaTeX."""

import re

from dynaeval.report.model import Report
from dynaeval.report.outline import LEADS, Block, Conclusions, Heading, Notes, outline
from dynaeval.report.sheets import Sheet

# An underscore inside a word, as in foul_rate, is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?=[-+= ]|$)|(?<=\d)[.)](?= )")
_LATEX = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}  # after a row's end, these would be its arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "–": "--",
        "−": "$-$",
        "±": r"$\pm$",
    }
)


def markdown(report: Report) -> str:
    """GitHub-flavoured Markdown."""
    return "\n\n".join(map(_markdown, outline(report, full=True))) + "\n"


def latex(report: Report) -> str:
    """A fragment to paste or `\\input`. It needs the booktabs package."""
    blocks = map(_latex, outline(report, full=True))
    return "\n\n".join([r"% Needs \usepackage{booktabs}", *blocks]) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading():
            return f"## {_md(block.text)}\n\n{_md(block.remark)}".strip()
        case Conclusions():
            return "\n".join(f"- {LEADS[s.kind]}{_md(s.text)}" for s in block.sentences)
        case Notes():
            return "\n\n".join(map(_md, block.lines))
    rule = ["---:" if side == "r" else "---" for side in _sides(block)]
    rows = [list(map(_md, block.header)), rule, *(list(map(_md, row)) for row in block.rows)]
    return f"### {_md(block.title)}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _md(text: str) -> str:
    listlike = re.match(r"\d+[.)] ", text)
    return _MARKUP.sub(lambda m: m[0] if m[0] in ".)" and not listlike else "\\" + m[0], text)


def _latex(block: Block) -> str:
    match block:
        case Heading():
            return f"\\subsection*{{{_tex(block.text)}}}\n{_tex(block.remark)}".strip()
        case Conclusions():
            items = [f"\\item {LEADS[s.kind]}{_tex(s.text)}" for s in block.sentences]
            return "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"]) if items else ""
        case Notes():
            return "{\\footnotesize\n" + "\n\n".join(map(_tex, block.lines)) + "\\par}"
    sides = _sides(block)
    if block.texts:
        sides[-1] = f"p{{{0.7 if len(sides) == 2 else 0.25}\\linewidth}}"
    header, *rows = (" & ".join(map(_tex, row)) + r" \\" for row in (block.header, *block.rows))
    return "\n".join(
        [
            r"\begin{center}\small",
            f"\\textbf{{{_tex(block.title)}}}\\par\\nopagebreak\\smallskip",
            f"\\begin{{tabular}}{{{''.join(sides)}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{center}",
        ]
    )


def _tex(text: str) -> str:
    return re.sub(r"(?<![^\s(])-(?=\d)", "−", text).translate(_LATEX)


def _sides(sheet: Sheet) -> list[str]:
    numbers = len(sheet.header) - sheet.keys - sheet.texts
    return [*"l" * sheet.keys, *"r" * numbers, *"l" * sheet.texts]
