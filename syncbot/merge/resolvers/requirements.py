"""A file of requirements, one package on each line."""

from syncbot.merge.resolving.lists import merge_items
from syncbot.merge.resolving.resolver import Answer, Resolver
from syncbot.merge.resolving.site import Site
from syncbot.text.requirements import is_requirements_file, required_package


def resolve(site: Site) -> Answer | None:
    return merge_items(site, _package) if is_requirements_file(site.path) else None


def _package(line: str) -> str | None:
    return None if "\\" in line else required_package(line)


RESOLVER = Resolver(
    name="requirements",
    settles="Both sides edited different packages of a requirements file.",
    resolve=resolve,
    rank=80,
)
