"""YAML values that know where they stand, so that every mistake is reported with its line and field.

Values are read as the text that was typed. YAML's own types would turn the glosses NO and ON into booleans.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import NoReturn

import yaml

from spoken2sign.errors import InputError

MAX_FILE_BYTES = 5_000_000
MAX_DEPTH = 20
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(slots=True)
class Field:
    node: yaml.Node
    path: Path
    names: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: Path) -> Field:
        if not path.is_file():
            raise InputError(f"There is no file at {path}. Give the path of a YAML file of signs.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it.")
        content = path.read_bytes()
        try:
            _refuse_deep_nesting(content)
            node = yaml.compose(content, _LOADER)
        except yaml.YAMLError as error:
            cause = " ".join(str(error).replace('in "<byte string>",', "at").split())
            raise InputError(
                f"{path} is not valid YAML: {cause}. Correct it, with plain spaces for tabs and no-break "
                "spaces, and save it as UTF-8."
            ) from error
        if node is None:
            raise InputError(f"{path} is empty. List the signs under `signs:`.")
        return cls(node, path)

    @property
    def where(self) -> str:
        return ", ".join([str(self.path), f"line {self.node.start_mark.line + 1}", *self.names])

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.where}: {problem}")

    @property
    def is_text(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    def text(self) -> str:
        if not self.is_text or not self.node.value.strip():
            self.fail("expected a word or a number here.")
        return " ".join(self.node.value.split())

    def items(self) -> list[Field]:
        """The entries of a list. A single value counts as a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [self]
        return [Field(node, self.path, self.names) for node in self.node.value]

    def mapping(self, allowed: Collection[str] | None = None) -> dict[str, "Field"]:
        if not isinstance(self.node, yaml.MappingNode):
            self.fail("expected `name: value` pairs" + (f" of {', '.join(allowed)}." if allowed else "."))
        fields = {}
        for key_node, node in self.node.value:
            key = Field(key_node, self.path, self.names)
            name = key.choice(allowed, "field") if allowed else key.text()
            if name in fields:
                key.fail(f"{name} appears twice. Remove or rename one.")
            fields[name] = Field(node, self.path, (*self.names, name))
        return fields

    def choice(self, choices: Collection[str], what: str, word: str | None = None) -> str:
        """This value, or one word of it, as `choices` spells it."""
        word = word or self.text()
        if word in choices:
            return word
        spellings = {choice.casefold(): choice for choice in choices}
        if (folded := word.casefold()) not in spellings:
            near = "".join(f" Did you mean {spellings[m]}?" for m in get_close_matches(folded, spellings, 1))
            self.fail(f"there is no {what} `{word}`.{near} Choose from: {', '.join(choices)}.")
        return spellings[folded]

    def number(self, low: float, high: float, word: str | None = None) -> float:
        word = word or self.text()
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            self.fail(f"expected a number from {low:g} to {high:g}, not `{word}`.")
        return value

    def amounts(
        self, names: Collection[str], what: str, high: float, default: float | None
    ) -> dict[str, float]:
        """Names that are each followed by an amount, as in `up 5 forward 2`."""
        amounts, words = {}, self.text().split()
        while words:
            name = self.choice(names, what, words.pop(0))
            if name in amounts:
                self.fail(f"{name} appears twice. Give it once.")
            if words and not words[0][0].isalpha():
                amounts[name] = self.number(0, high, words.pop(0))
            elif default is None:
                self.fail(f"`{name}` needs a distance in centimetres, as in `{name} 5`.")
            else:
                amounts[name] = default
        return amounts


def _refuse_deep_nesting(content: bytes) -> None:
    """The C parser builds nested values by recursion, and would overflow the stack."""
    depth = 0
    for event in yaml.parse(content, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise yaml.YAMLError(f"it nests more than {MAX_DEPTH} levels deep")
