"""A table as LaTeX or Markdown. Whatever a name holds stays text."""

import re
from collections.abc import Callable

from milp.bench.tables import Table

# What a page holds. A longer table goes on in another float.
LATEX_ROWS = 35
LATEX_PREAMBLE = "% For \\input. Needs \\usepackage{booktabs,graphicx}.\n"

_LATEX_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    # After \\ these would be its arguments, and after one another some would make a ligature.
    | {sign: "{" + sign + "}" for sign in "[*`"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def as_latex(table: Table, caption: str) -> str:
    """Floats that shrink to the width of the line where they must."""
    rows = [" & ".join(row) + r" \\" for row in _marked(table, _latex, r"\textbf{%s}")]
    rows[-table.totals] = "\\midrule\n" + rows[-table.totals]
    sides = "".join("l" if column in table.left else "r" for column in table.columns)
    legend = " ".join(f"\\emph{{{_latex(k)}}}: {_latex(v)}." for k, v in table.meanings.items())
    starts = range(0, len(rows) - table.totals, LATEX_ROWS)
    lines = []
    for start in starts:
        lines += [
            r"\begin{table}[tbp]\centering\small",
            f"\\caption{{{_latex(caption)}{', continued.' if start else '. ' + legend}}}",
            r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            f"\\begin{{tabular}}{{{sides}}}\n\\toprule",
            " & ".join(map(_latex, table.columns)) + " \\\\\n\\midrule",
            *rows[start : None if start == starts[-1] else start + LATEX_ROWS],
            "\\bottomrule\n\\end{tabular}}\n\\end{table}",
            # LaTeX can hold back only so many floats.
            r"\clearpage" * (len(starts) > 1),
        ]
    return "\n".join(lines) + "\n"


def as_markdown(table: Table, caption: str) -> str:
    sides = [":--" if column in table.left else "--:" for column in table.columns]
    rows = [list(map(_markdown, table.columns)), sides, *_marked(table, _markdown, "**%s**")]
    lines = [f"## {_markdown(caption)}", "", *(f"| {' | '.join(row)} |" for row in rows), ""]
    lines += [f"- *{_markdown(name)}*: {_markdown(text)}" for name, text in table.meanings.items()]
    return "\n".join(lines) + "\n"


def _marked(table: Table, escaped: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [(bold if (i, j) in table.bold else "%s") % escaped(text) for j, text in enumerate(row)]
        for i, row in enumerate(table.cells)
    ]


def _latex(text: str) -> str:
    return re.sub(r"([-',])(?=\1)", r"\1{}", text.translate(_LATEX_ESCAPES))


def _markdown(text: str) -> str:
    """A tag's brackets become entities, since not every dialect lets a backslash escape them."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", text)
