"""Compares syncbot's reader of shell with tree-sitter-bash. shfmt's parser is the judge. No script is run.

    python benchmarks/shell_readers.py CLONE [COMMIT]... [--shfmt PATH] [--show]

Needs `pip install tree-sitter tree-sitter-bash` and shfmt 3.6 or later. It reads the distinct shell scripts, Markdown
shell blocks, `RUN` instructions and Python strings with flags of the commits. A text counts if both shfmt and `bash -n`
accept it. A reader is right about it if it finds the same words in each command and array, the same comments and the
same here-documents. Texts that are no valid shell are only counted, after syncbot's reader has been through them.
"""

import argparse
import ast
import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tree_sitter
import tree_sitter_bash
from harness import git

from syncbot.text.markdown import fences
from syncbot.text.shell.words import lexers
from syncbot.text.source import SourceFile
from syncbot.text.syntax_faults import syntax_fault

Item = tuple[str, tuple[tuple[int, int], ...]]
"""`words`, `comment` or `heredoc`, and where. A comment or here-document is known by the ends of its lines."""

RESERVED = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "time", "!", "{", "}"}
NO_COMMAND = re.compile(r"(?:for|case|select|function|\[\[?|export|local|declare|readonly|unset|let)$|\(\(")
ASSIGNMENT = re.compile(r"\w+(?:\[.*\])?\+?=")
PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def texts_of(file: SourceFile) -> Iterator[tuple[str, str]]:
    if file.language == "shell":
        yield "scripts", file.text
    elif file.language == "markdown":
        yield from (("blocks", each.code) for each in fences(file.text) if each.language in ("bash", "sh", "shell"))
    elif file.language == "docker":
        uncommented = re.sub(r"(?m)^\s*#.*\n", "", file.text)
        yield from (("RUN", run) for run in re.findall(r"(?m)^RUN ((?:.*\\\n)*.*)", uncommented))
    elif file.syntax:
        strings = (node.value for node in ast.walk(file.syntax) if isinstance(node, ast.Constant))
        yield from (("strings", each) for each in strings if isinstance(each, str) and re.search(r"\s--\w", each))


def corpus(clone: Path, commits: list[str]) -> dict[tuple[str, str], str]:
    rows = (row for commit in commits for row in git(clone, "ls-tree", "-rz", commit).decode().split("\0") if row)
    paths = {row.split()[2]: row.partition("\t")[2] for row in rows if row.startswith("100")}
    wanted = {blob: path for blob, path in paths.items() if re.search(r"\.(sh|md|py)$|Dockerfile", path)}
    files = (SourceFile(path, git(clone, "cat-file", "blob", blob)) for blob, path in wanted.items())
    # In ASCII, offsets in bytes and in characters are the same.
    return {
        (kind, re.sub(r"[^\0-\x7f]", "x", text) + "\n"): file.path for file in files for kind, text in texts_of(file)
    }


def command(text: str, spans: list[tuple[int, int]]) -> Iterator[Item]:
    """Parsers differ on whether a declaration or a test is a command, so neither is compared."""
    while spans and ASSIGNMENT.match(text, *spans[0]):
        spans = spans[1:]
    if spans and not NO_COMMAND.match(text, *spans[0]):
        yield "words", tuple(spans)


def lines(kind: str, text: str, start: int, end: int) -> Item:
    return kind, ((start if kind == "comment" else text.find("\n", start), text.find("\n", end - 1)),)


def by_shfmt(text: str, node: Any) -> Iterator[Item]:
    def span(each: Any) -> tuple[int, int]:
        return each["Pos"]["Offset"], each["End"]["Offset"]

    if isinstance(node, dict):
        if node.get("Type") == "CallExpr":
            yield from command(text, [span(word) for word in node.get("Args", [])])
        if "Elems" in node:
            yield "words", tuple(span(each) for each in node["Elems"])
        if "Hash" in node:
            yield lines("comment", text, span(node)[0], span(node)[0] + 1)
        if "Hdoc" in node:  # its end takes in the delimiter, and what is substituted in it is not compared
            start, end = span(node.pop("Hdoc"))
            yield lines("heredoc", text, start, text.rfind("\n", 0, end) + 1)
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from by_shfmt(text, child)


def by_tree_sitter(text: str, node: Any = None) -> Iterator[Item]:
    node = node or PARSER.parse(text.encode()).root_node
    if node.type == "command":
        words = node.children_by_field_name("name") + node.children_by_field_name("argument")
        if node.parent.type == "redirected_statement":  # it files the words after a redirection under that
            words += [word for each in node.parent.children for word in each.children_by_field_name("destination")[1:]]
        yield from command(text, [word.byte_range for word in words])
    elif node.type == "array" and (items := [each for each in node.named_children if each.type != "comment"]):
        yield "words", tuple(item.byte_range for item in items)
    elif node.type == "comment":
        yield lines("comment", text, *node.byte_range)
    elif node.type == "heredoc_body":
        yield lines("heredoc", text, node.start_byte, text.rfind("\n", 0, node.end_byte) + 1)
        return
    for child in node.children:
        yield from by_tree_sitter(text, child)


def by_syncbot(text: str) -> Iterator[Item]:
    for lexer in lexers(text):
        yield from (lines("comment", text, *span) for span in lexer.comments)
        yield from (lines("heredoc", text, *span) for span in lexer.heredocs)
        for statement in lexer.statements:
            spans = [(word[0][0], word[-1][1]) for word in statement.arguments]
            if statement.is_array and spans:
                yield "words", tuple(spans)
            elif not statement.is_pattern and not re.match(r"\(\s*\)", text[statement.end : statement.end + 9]):
                while spans and text[slice(*spans[0])] in RESERVED:
                    spans.pop(0)
                yield from command(text, spans)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("commits", nargs="*", default=["HEAD"])
    parser.add_argument("--shfmt", default="shfmt")
    parser.add_argument("--show", action="store_true", help="print each disagreement")
    options = parser.parse_args()
    readers = {"syncbot": by_syncbot, "tree-sitter": by_tree_sitter}
    counts: dict[str, Counter[str]] = {}
    seconds = dict.fromkeys(readers, 0.0)
    for (kind, text), path in corpus(options.clone, options.commits).items():
        count = counts.setdefault(kind, Counter())
        judge = [options.shfmt, "--language-dialect", "bash", "--to-json"]
        judged = subprocess.run(judge, input=text.encode(), capture_output=True)
        if judged.returncode or syntax_fault("shell", text):
            list(lexers(text))
            count["not shell"] += 1
            continue
        expected = set(by_shfmt(text, json.loads(judged.stdout)))
        count.update({"texts": 1, "items": len(expected)})
        for name, reader in readers.items():
            started = time.process_time()
            found = set(reader(text))
            seconds[name] += time.process_time() - started
            count[f"{name} right"] += found == expected
            for item in sorted(found ^ expected) if options.show else ():
                words = [text[start:end][:40] for start, end in item[1]]
                print(f"{name} {'adds' if item in found else 'lacks'} in {path}: {item[0]} {words[:12]}")
    for kind, count in counts.items():
        print(f"{kind}: {', '.join(f'{name} {number}' for name, number in sorted(count.items()))}")
    print("CPU seconds:", ", ".join(f"{name} {spent:.2f}" for name, spent in seconds.items()))


if __name__ == "__main__":
    main()
