"""Renders the shipped templates, or a fork's own copies of them.

Every value that a template prints is escaped for its format unless it is marked as safe, so text from upstream
stays text in a template that someone has edited too.
"""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from syncbot.errors import SyncbotError
from syncbot.fork.repository import HOME
from syncbot.system.shipped import shipped

TEMPLATES = f"{HOME}/templates"
_FIX = "Correct the template, or remove it to use the shipped one."


class Templates:
    """`escape` makes any value safe to print. Filters mark what they have already escaped as `Markup`."""

    def __init__(
        self, root: Path, escape: Callable[[Any], str], filters: Mapping[str, Callable[..., Any]] | None = None
    ) -> None:
        self._root = root
        self._environment = SandboxedEnvironment(
            loader=FileSystemLoader([root / TEMPLATES, shipped("templates")], encoding="utf-8-sig"),
            finalize=lambda value: value if isinstance(value, Markup) else escape(value),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters.update(filters or {})

    def render(self, name: str, /, **values: Any) -> str:
        try:
            return self._environment.get_template(name).render(values)
        except TemplateSyntaxError as error:
            file = self._name(error.filename or name)
            raise SyncbotError(f"the template is broken: {error.message}", _FIX, file=file, line=error.lineno) from None
        except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
            if not (self._root / TEMPLATES).is_dir():
                raise  # a shipped template failed, which is no fault of the user's
            frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename.endswith(".j2")]
            file, line = (self._name(frames[-1].filename), frames[-1].lineno) if frames else (name, None)
            raise SyncbotError(f"the template failed: {error}", _FIX, file=file, line=line) from None

    def _name(self, file: str) -> str:
        return file.removeprefix(f"{self._root}/")
