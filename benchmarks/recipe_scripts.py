"""Reads the arguments that a shell script gives to its trainer. The script is never run.

Every statement counts, whatever the condition around it. Of commands, only `seq` and `mktemp` are worked out.
"""

import re
import tempfile
from pathlib import Path

from syncbot.text.shell.words import Lexer, unquoted

TRAINER = re.compile(r"(?:^|/)train(?:_async)?\.py$")
UNKNOWN = "8"
"""Most commands whose output reaches the trainer count GPUs."""
_ASSIGNMENT = re.compile(r"(\w+)(\+?)=(.*)", re.DOTALL)
_INNERMOST = re.compile(r"\$\(\(([^$]*?)\)\)|\$\(([^$()]*)\)|\$\{(\w+)(?:\[[@*]\])?(?::?([-=+?])([^${}]*))?\}|\$(\w+)")
_ARITHMETIC = re.compile(r"[\d\s+*/%()-]+")


class Script:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.arguments: list[str] = []
        self._scratch = scratch
        self._values: dict[str, list[str]] = {}
        text = path.read_text()
        lexer = Lexer(text, 0, len(text))
        array = ""
        for statement in lexer.statements:
            words = [unquoted(text, word) for word in statement.arguments]
            if statement.is_array:
                self._values.setdefault(array, []).extend(self._split(words))
            elif start := next((index for index, word in enumerate(words) if TRAINER.search(word)), None):
                self.arguments = self._split(words[start + 1 :]) if "python" in " ".join(words) else self.arguments
            elif words == ["cat"] and {">", "<<"} <= set(statement.redirections.values()):
                target = next(statement.words[index] for index, how in statement.redirections.items() if how == ">")
                body = next(text[start:end] for start, end in lexer.heredocs if start >= statement.end)
                self._write(Path(self._expand(unquoted(text, target))), self._expand(body))
            else:
                array = self._assign(words) or array

    def _assign(self, words: list[str]) -> str | None:
        words = [word for word in words if word not in ("export", "local", "then", "else", "do")]
        if len(words) != 1 or not (match := _ASSIGNMENT.fullmatch(words[0])):
            return None
        value = self._expand(match[3])
        self._values[match[1]] = (self._values.get(match[1], []) if match[2] else []) + ([value] if value else [])
        return match[1]

    def _write(self, path: Path, text: str) -> None:
        if path.parent == self._scratch:
            path.write_text(text)

    def _split(self, words: list[str]) -> list[str]:
        result = []
        for word in words:
            if whole_array := re.fullmatch(r"\$\{(\w+)\[@\]\}", word):
                result += self._values.get(whole_array[1], [])
            else:
                result += self._expand(word).split() if word.startswith("$(seq") else [self._expand(word) or UNKNOWN]
        return result

    def _expand(self, text: str) -> str:
        while (expanded := _INNERMOST.sub(self._value, text)) != text:
            text = expanded
        return UNKNOWN if text.startswith("$(") else text

    def _value(self, match: re.Match[str]) -> str:
        arithmetic, command, name, operator, other, bare_name = match.groups()
        if arithmetic is not None:
            numbers = re.sub(r"[A-Za-z_]\w*", lambda name: " ".join(self._values.get(name[0], [UNKNOWN])), arithmetic)
            if not _ARITHMETIC.fullmatch(numbers):
                return UNKNOWN
            return str(eval(numbers.strip().replace("/", "//")))
        if command is not None:
            match command.split():
                case ["seq", first, step, last]:
                    return " ".join(map(str, range(int(first), int(last) + 1, int(step))))
                case ["mktemp", *_]:
                    return tempfile.mkstemp(dir=self._scratch)[1]
            return UNKNOWN
        value = " ".join(self._values.get(name or bare_name, []))
        if operator == "+":
            return other if value else ""
        return value or (other if operator in ("-", "=") else "")
