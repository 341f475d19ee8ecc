"""The author and the message that a pull request has in the fork."""

import re

from syncbot.fork.pending_merge import Authorship
from syncbot.fork.repository import Fork
from syncbot.git.history import Commit, read_commit, read_commits, read_identity
from syncbot.git.upstream import Range
from syncbot.system.encoding import decode, encode
from syncbot.translate.translator import Translator

_MESSAGE_FILE = "COMMIT_EDITMSG.txt"
_PERSON = re.compile(r"(?im)^((?:[\w-]+-by|cc|from|author): .*)")
_CREDIT = re.compile(r"(?i)^(?:signed-off|co-authored)-by: .*")
_TRAILER = re.compile(r"[\w-]+: .*|\(cherry picked from .*")
_OWN_TRAILER = re.compile(r"(?im)^(Syncbot-[\w-]+:)")
_CLOSING = re.compile(r"(?i)\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[ :]+)(?:#|GH-)(?=\d)")
_ON_GITHUB = re.compile(r"github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?$")


def authorship(fork: Fork, span: Range, pr: int | None) -> Authorship:
    """A pull request of several commits is the work of the first one's author, and not of whoever merged it."""
    git = fork.upstream.git
    last = read_commit(git, span.new)
    inside = read_commits(git, "..".join(span), detail="messages", first_parent=False)
    merges = set(git.text("rev-list", "--merges", "..".join(span)).split())
    parts = [commit for commit in inside if commit.id not in merges] or [last]
    people = [read_identity(git, commit.id) for commit in parts]
    text = f"{last.subject}\n\n{last.body}" if parts == [last] else _joined(last, parts, merges, pr)
    if pr and f"#{pr}" not in text.partition("\n")[0]:
        text = text.replace("\n", f" (#{pr})\n", 1)
    others = [f"Co-authored-by: {each.name} <{each.email}>" for each in people if each.email != people[0].email]
    credits = [line for commit in (*parts, last) for line in commit.body.splitlines() if _CREDIT.match(line)]
    message = _with_trailers(_in_the_forks_words(fork, text), [*credits, *others])
    return Authorship(name=people[0].name, email=people[0].email, date=people[0].date, message=message)


def _joined(last: Commit, parts: list[Commit], merges: set[str], pr: int | None) -> str:
    title = last.title if last.id in merges and (last.pr or not pr) else parts[0].subject
    paragraphs = []
    for commit in parts:
        paragraphs += [] if len(parts) == 1 and commit.subject == title else [f"* {commit.subject}"]
        paragraphs.append("\n".join(line for line in commit.body.splitlines() if not _CREDIT.match(line)).strip())
    return "\n\n".join([title, *filter(None, paragraphs)]) + "\n"


def _in_the_forks_words(fork: Fork, text: str) -> str:
    """People keep their names. `Fixes #7` would close the fork's own issue 7, so it says whose issue that is."""
    translator, settings = Translator(fork.rules), fork.config.upstream
    source = _ON_GITHUB.search(settings.url or settings.source)
    owner = source[1] if source else f"{settings.name} "
    runs = _PERSON.split(text)
    runs[::2] = [decode(translator.translate(_MESSAGE_FILE, encode(each)).data) for each in runs[::2]]
    return _OWN_TRAILER.sub(r"Upstream-\1", _CLOSING.sub(lambda match: f"{match[1]}{owner}#", "".join(runs)))


def _with_trailers(text: str, trailers: list[str]) -> str:
    """It ends so that more trailers can follow at once: git reads only the last paragraph for them."""
    text = text.strip() or "(no message)"
    head, _, last = text.rpartition("\n\n")
    has_trailers = head and all(map(_TRAILER.fullmatch, last.splitlines()))
    known = last.splitlines() if has_trailers else []
    added = [each for each in dict.fromkeys(trailers) if each not in known]
    text = "\n".join(line for line in text.split("\n") if line not in added).rstrip()
    return text + ("\n" if has_trailers else "\n\n") + "".join(f"{each}\n" for each in added)
