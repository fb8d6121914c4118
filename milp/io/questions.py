"""What a reader asks where the data does not show how it is meant."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from milp.core.errors import InputError

AS_FEATURES = [
    ("rows of features, compared by direction", {"features": "cosine"}),
    ("rows of features, compared by closeness", {"features": "rbf"}),
]
AS_EDGES = "a list of edges", {"format": "edges"}
AS_MATRIX = "a matrix", {"format": "matrix"}


class Answer(NamedTuple):
    """Plain words, and the keywords of `milp.load` or `milp.solve` that say the same."""

    label: str
    options: dict[str, Any]


class AmbiguousInput(InputError):
    """`question` names no option. The message adds each answer's flags for the command line."""

    def __init__(self, question: str, answers: Sequence[tuple[str, dict[str, Any]]]) -> None:
        super().__init__(question, answers)
        self.question = question
        self.answers = [Answer(*answer) for answer in answers]
        keywords = (", ".join(f"{k}={v!r}" for k, v in a.options.items()) for a in self.answers)
        self.add_note(f"In Python, say {' or '.join(keywords)}.")

    def __str__(self) -> str:
        ways: list[str] = []
        for at, (label, options) in enumerate(self.answers):
            flags = " ".join(_flag(*option) for option in options.items())
            alike = [
                n for n, other in enumerate(self.answers) if other.options.keys() == options.keys()
            ]
            if " " not in flags or len(alike) == 1:
                ways.append(f"{flags} ({label})")
            elif at == alike[0]:
                ways.append(flags)
            else:
                ways[-1] += f"|{flags.partition(' ')[2]}"
        # With one answer, the question itself names the other way out: to mend the file.
        return f"{self.question}{':' if len(self.answers) > 1 else ', or'} say {' or '.join(ways)}"


def _flag(keyword: str, value: Any) -> str:
    from shlex import quote

    flag = keyword.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else "--minimize" if flag == "maximize" else f"--no-{flag}"
    text = quote(",".join(value) if isinstance(value, tuple) else str(value))
    return f"--{flag} {text if text.isprintable() else ascii(text)}"
