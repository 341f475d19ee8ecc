"""The errors that users see."""


class SyncbotError(Exception):
    """Bad input: says what is wrong and how to put it right. The command line exits with status 2."""

    def __init__(self, cause: str, fix: str, *, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix
        self.file = file
        self.line = line

    @property
    def message(self) -> str:
        """The cause, led by its place when it has one."""
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause

    def __str__(self) -> str:
        return f"{self.message}\nfix: {self.fix}"


class InvalidValueError(SyncbotError, ValueError):
    """What a struct's own checks raise. msgspec says where in a file a `ValueError` came from."""
