"""Finds the models, data sets and images that a file fetches as `owner/name`. A word swap would invent one."""

from collections.abc import Callable, Iterator

from syncbot.rewrite.draft import Draft
from syncbot.rewrite.search import compiled
from syncbot.text.spans import merged, widened

_ID = r"[A-Za-z0-9][\w-]*+/\w[\w.-]*+(?![/{$*])"
_KEY = (
    r"(?:repo(?:sitory)?|image|container|model|dataset|tokenizer|hf[-_]checkpoint)"
    r"(?:[-_](?:id|name|repo|tag|path|name[-_]or[-_]path))?"
)
_GIVEN = (
    r"""(?:["']?[ \t]*+(?::[ \t]*+[\w| ]{1,20}=|[:=])[ \t]*+|["'],\s*+(?:\w++=\w++,\s*+)?(?:default=)?)"""
    r"""["']?(?:\$\{\w++:[-=]["']?)?"""
)
_NAMED = (
    rf"(?i)(?:{_KEY}{_GIVEN}|--[\w-]{{0,40}}?{_KEY} ++[\"']?|--from=|\bbuild [^\n]{{0,200}}?(?:-t|--tag) "
    r"""|\b(?:from_pretrained|load_dataset|snapshot_download|hf_hub_download)\(\s*+["'])"""
    rf"({_ID})"
)
_SIZED = r"""(?<![^\s"'`=])[A-Za-z0-9][\w-]*+/[\w.]++(?=[\w.-]*?-\d[\d.]*+[BbMm](?![A-Za-z]))[\w.-]*+(?![/{$*])"""
"""Nothing but a model has a size such as `-7b` in its name."""
_LONGEST_KEY = 80
_LOCAL = (
    r"(?i)(?:models?|checkpoints?|ckpts?|weights|out(?:puts?)?|results|runs|logs|data(?:sets)?|cache|tmp|build|path"
    r"|docs?|assets|images|imgs?|static|configs?|examples|scripts|tests?|src)/.*"
    r"|.*\.(?:png|jpe?g|svg|gif|webp|ico|jsonl?|ya?ml|toml|txt|csv|parquet|py|sh|md|pth?|bin|onnx|safetensors|sif|sqsh)"
)
_IMAGE = r"""^[ \t-]*+(?:FROM(?: --\S++)?|image:|uses:)[ \t]++["']?(?P<name>[\w-][\w.-]*+/[\w./-]++)"""
_COMMAND = (
    r"""\b(?:(?:docker|podman|nerdctl)["', ]++(?:container |image )?(?P<verb>run|create|pull|push)"""
    r"""|(?:hf|huggingface-cli|modelscope)["', ]++download)\b["']?(?P<rest>(?:\\\r?\n|,[ \t]*+\r?\n|[^\n;&|`])*+)"""
)
_COMMAND_WORDS = ("docker", "podman", "nerdctl", "download")
_WORD = r"""(?:"[^"\n]*+"|'[^'\n]*+'|\$\([^()]*+\)|[^\s"'\\])++"""
_SWITCH = r"-[adiqtP]++|--(?:rm|detach|interactive|tty|privileged|init|read-only|quiet|all-tags|no-[\w-]++|model)"
_SWITCH += r"|--(?:force|resume)-download|--dataset|--oom-kill-disable|--publish-all"


def published_names(draft: Draft, is_wanted: Callable[[str], bool], is_path: Callable[[str], bool]) -> set[str]:
    """A path that only looks like such a name is told by its first folder, by its suffix, or by `is_path`."""
    text = draft.text
    found = set(_operands(text)) if any(word in text for word in _COMMAND_WORDS) else set()
    pairs = (widened(text, slash.span(), r"[\w.-]*") for slash in compiled(r"/\w").finditer(text))
    lines = merged(draft.line_span(pair[0]) for pair in pairs if is_wanted(text[slice(*pair)]))
    named = {
        name.rstrip(".")
        for start, end in lines
        for pattern in (_NAMED, _SIZED)
        for name in compiled(pattern).findall(text, max(0, start - _LONGEST_KEY), end)
    }
    found |= {name for name in named if not compiled(_LOCAL).fullmatch(name) and not is_path(name)}
    if draft.language in ("docker", "yaml"):
        found |= set(compiled(_IMAGE).findall(text))
    return set(filter(is_wanted, found))


def _operands(text: str) -> Iterator[str]:
    """The first word of each command that is neither an option nor its value. An image with no owner may be local."""
    for command in compiled(_COMMAND).finditer(text):
        words = (word.strip("\"',[]()") for word in compiled(_WORD).findall(command["rest"]))
        is_value = False
        for word in filter(None, words):
            if not is_value and word[0] not in "-$":
                name = compiled(r"[\w./-]*+").match(word)
                if name and name[0] and ("/" in name[0] or command["verb"] == "pull"):
                    yield name[0]
                break
            is_value = not is_value and word[0] == "-" and "=" not in word and not compiled(_SWITCH).fullmatch(word)
