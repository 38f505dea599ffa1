"""Each module writes programs in one language. In a program, `NAME` stands for its own name."""

import random
from dataclasses import dataclass

from shapes import COLUMN, HOLE, Shape

Files = dict[str, str]


@dataclass
class Task:
    chance: random.Random
    framework: str
    kind: str
    # The database's driver, for a query.
    library: str
    shape: Shape

    def pick(self, *choices: str) -> str:
        return self.chance.choice(choices)

    def parts(self, value: str, text: str | None = None) -> list[tuple[str, bool]]:
        """The pieces of the text, each with whether it is code."""
        marked = (text or self.shape.text).replace(HOLE, f"\2{value}\2").replace(COLUMN, "\2column\2")
        return [(it, at % 2 == 1) for at, it in enumerate(marked.split("\2")) if it]

    def sum(self, value: str, text: str | None = None) -> str:
        return " + ".join(it if is_code else f'"{it}"' for it, is_code in self.parts(value, text))

    def formatted(self, value: str, field: str, text: str | None = None) -> tuple[str, str]:
        """A format with `field` for each value, and the values."""
        parts = self.parts(value, text)
        doubled = "%%" if field.startswith("%") else "%"
        fields = "".join(field if is_code else it.replace("%", doubled) for it, is_code in parts)
        return f'"{fields}"', ", ".join(it for it, is_code in parts if is_code)

    def halves(self) -> tuple[str, str] | None:
        """Sometimes, a start that holds no input and the rest, for a text that is built in two steps."""
        at = self.shape.text.find({"sql": " WHERE", "page": "<"}.get(self.kind, HOLE * 2))
        if at < 0 or self.chance.random() > 0.3:
            return None
        return self.shape.text[:at] or "<hr>", self.shape.text[at:]


def indented(lines: list[str], step: str) -> list[str]:
    return [step + it for it in lines]
