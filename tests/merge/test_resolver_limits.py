"""Where each resolver answers and where it must not, without the accounting and the fast checks to catch it.

A sketch is one file. Each line starts with who changed it: `o+` and `o-` for the fork, `t+` and `t-` for upstream,
`b-` for a line that both removed. `|` marks a line that nobody changed. The right join is the lines as they stand.
"""

import ast
import subprocess
from types import SimpleNamespace

import pytest

from syncbot.merge.resolvers import BLOCK_RESOLVERS
from syncbot.merge.resolving.site import ConflictedFile, Site
from syncbot.text import conflict_blocks

NO_RULES = SimpleNamespace(of=lambda kind: [])
NO_HISTORY = SimpleNamespace(translated=lambda path, wanted: [])


def version(sketch, *marks):
    rows = [row.lstrip() for row in sketch.split(";;")]
    cut = [("|", row[2:]) if row[0] == "|" else (row[:2], row[3:]) for row in rows]
    return "".join(f"{text}\n" for mark, text in cut if mark in ("|", *marks))


def sides(sketch):
    marks = {"ours": ("o+", "t-"), "base": ("o-", "t-", "b-"), "theirs": ("t+", "o-")}
    return {side: version(sketch, *marks[side]) for side in marks}


def answered(folder, path, versions):
    """The resolver that answers for the one block, the file with its answer, and whom that overrules."""
    for side, text in versions.items():
        (folder / side).write_bytes(text.encode())
    output = subprocess.run(["git", "merge-file", "-p", "--diff3", *versions], cwd=folder, capture_output=True).stdout
    labels = conflict_blocks.Labels(*versions)
    segments = conflict_blocks.parse(output.decode(), labels, versions["base"], versions["theirs"])
    assert len(segments) == 3, "git must find one conflict"
    site = Site(ConflictedFile(path, segments, NO_RULES, NO_HISTORY, versions), 1)
    found = ((each.name, each.resolve(site)) for each in BLOCK_RESOLVERS)
    return next(((name, site.file_with(answer.lines), answer.overrules) for name, answer in found if answer), None)


def table(**groups):
    """Each line of a group is a description, a path and a sketch, whose lines `;;` parts."""
    rows = ((name, *row.strip().split(" :: ")) for name, text in groups.items() for row in text.strip().split("\n\n"))
    return [
        pytest.param(name.replace("_", "-"), path, sketch.strip().replace("\n", ";;"), id=f"{name}: {what}")
        for name, what, path, sketch in rows
    ]


JOINED = table(
    neighbours="""
    constants :: a.py :: o- A = 1;;o+ A = 2;;t- B = 1;;t+ B = 3

    both only read one name :: a.py :: | def f(n):;;o-     a = n;;o+     a = n + 1;;t-     b = n;;t+     b = -n

    attributes :: a.py :: | def f(self, n):;;o-     self.a = 1;;o+     self.a = 2;;t-     self.b = n;;t+     self.b = -n

    other arguments :: a.py :: o- a = load(1);;o+ a = load(2);;t- b = parse(1);;t+ b = parse(3)

    a literal after a call :: a.py :: | def f():;;o-     start();;o+     begin();;t-     n = 1;;t+     n = 2

    a read before a call :: a.py :: | def f(c):;;o-     n = c.a;;o+     n = c.b;;t+     start()

    a deletion :: a.py :: | X = 0;;o- A = 1;;t- B = 1;;t+ B = 2

    a function after a changed return :: a.py :: | def f():;;o-     return 1;;o+     return 2
    t+ ;;t+ def g():;;t+     return 3

    a default and a new field :: a.py :: | @dataclass;;| class C:;;o-     a: int = 1;;o+     a: int = 2
    t+     b: int = 5

    a directive on its own statement :: a.py :: o- A = 1;;o+ A = 2  # noqa;;t- B = 1;;t+ B = 3

    variables :: a.sh :: o- A=1;;o+ A="$HOME/x";;t- export B=1;;t+ export B=${C:-2}

    keys :: a.yaml :: | job:;;o-   size: 1;;o+   size: 2;;t-   seed: 1;;t+   seed: 3

    keys of TOML :: a.toml :: | [job];;o- size = 1;;o+ size = 2;;t+ seed = 3

    keys of JSON :: a.json :: | {;;o- "a": 1,;;o+ "a": 2,;;t- "b": 1;;t+ "b": 3;;| }
    """,
    insertions="""
    functions :: a.py :: | X = 1;;o+ def f():;;o+     return X;;t+ def g():;;t+     return -X

    methods :: a.py :: | class C(Base):;;|     x = 1;;o+     @property;;o+     def f(self): ...;;t+     def g(self): ...

    tests :: a.py :: | import pytest;;o+ @pytest.mark.slow;;o+ def test_a(): ...;;t+ def test_b(): ...

    constants :: a.py :: | X = 0;;o+ A = 1;;t+ B = 2

    one registered function :: a.py :: | X = 0;;o+ @route("/");;o+ def f(): ...;;t+ def g(): ...

    an import goes first :: a.py :: | import os;;t+ import re;;o+ A = 1

    options :: a.py :: | def f(p):;;o+     p.add_argument("--a", const=1);;t+     p.add_argument("--b");;|     return p

    only one order keeps the indentation :: a.py :: | def f():;;|     a();;t+     b();;o+ def g():;;o+     c()

    the end of a branch and a new branch :: a.py :: | if x:;;|     a();;o+     y.b = c(y)
    t+ elif y:;;t+     y.d = 0;;| else:;;|     e()

    a set :: a.py :: | S = {;;|     "a",;;o+     "b",;;t+     "c",;;| }

    variables :: a.sh :: | set -e;;o+ A=1;;t+ B=2

    TOML :: a.toml :: | [job];;o+ size = 1;;t+ seed = 2

    patterns :: .gitignore :: | *.pyc;;o+ build/;;t+ dist/
    """,
    page_items="""
    an edit and a new item :: a.md :: o- - It is slow.;;o+ - It is fast.;;t+ - Use a pool.;;| ;;| End.

    sorted items :: a.md :: | - apple;;t+ - cherry;;o+ - pear;;| - quince

    rows :: a.md :: | | a | b |;;| | - | - |;;o+ | one | first |;;t+ | two | second |
    """,
    comments="""
    a comment above changed code :: a.py :: o- # Wait.;;o+ # Wait for it.;;t- sleep(1);;t+ sleep(2)

    a new comment :: a.py :: | x = 0;;o+ # Wait for it.;;t- sleep(1);;t+ sleep(2)

    two parameters :: a.py :: | def f():;;|     '''Go.;;o+     seed: Where to start.;;t+     size: How many.;;|     '''

    shell :: a.sh :: t- # Serve.;;t+ # Serve it.;;o- serve 1;;o+ serve 2

    YAML :: a.yaml :: t- # Size.;;t+ # The size.;;o- size: 1;;o+ size: 2
    """,
)

REFUSED = table(
    names="""
    one reads what the other writes :: a.py :: o- A = 1;;o+ A = 2;;t- B = A;;t+ B = A + 1

    one name twice :: a.py :: | X = 0;;o+ def f(): return 1;;t+ def f(): return 2

    a function uses the other's name :: a.py :: o- A = 1;;o+ A = 2;;t+ def f(): return A

    through a function of the file :: a.py :: | def g(): return A;;| def f(n): g();;o- A = 1;;o+ A = 2;;t+ f(1)

    through a property :: a.py :: | class C:;;|     @property;;|     def size(self): return self.a;;|     def f(self):
    o-         self.a = 1;;o+         self.a = 2;;t-         n = 1;;t+         n = self.size

    limits that are compared :: a.py :: o- size = 1;;o+ size = 5;;t- cap = 9;;t+ cap = 2;;| assert size < cap

    the ends of a range :: a.py :: o- MIN_SIZE = 1;;o+ MIN_SIZE = 5;;t- MAX_SIZE = 9;;t+ MAX_SIZE = 2

    a range in a script :: a.sh :: o- PORT_START=1;;o+ PORT_START=5;;t- PORT_END=9;;t+ PORT_END=2

    a range in YAML :: a.yaml :: o- minReplicas: 1;;o+ minReplicas: 5;;t- maxReplicas: 9;;t+ maxReplicas: 2

    a star :: a.py :: | X = 0;;o+ from m import *;;t+ A = 1

    every name :: a.py :: o- A = 1;;o+ A = 2;;t+ B = len(globals())

    a global :: a.py :: | def f():;;o+     global A;;t+     B = 1;;|     pass

    one code for two errors :: a.py :: | OK = 0;;o+ BUSY = 1;;t+ LOST = 1

    a code that is taken :: a.py :: o- BUSY = 1;;o+ BUSY = 2;;t+ LOST = 2

    special methods :: a.py :: | class C:;;|     x = 1;;o+     def __eq__(a, b): ...;;t+     def __hash__(a): ...

    one destination :: a.py :: | p = P();;o+ p.add_argument("--a");;t+ p.add_argument("--b", dest="a")

    a caller of the changed function :: a.py :: | def f():;;o-     return 1;;o+     return 2;;t+ X = f()
    """,
    control_flow="""
    an early return :: a.py :: | def f(x):;;|     pass;;o+     if x: return;;t+     n = 1

    a return and an edit :: a.py :: | def f(x):;;o+     if x: raise E;;t-     n = 1;;t+     n = 2

    continue :: a.py :: | for x in y:;;|     pass;;o+     continue;;t+     n = 1

    an exit :: a.py :: | def f():;;|     pass;;o+     sys.exit();;t+     n = 1

    a condition and its body :: a.py :: o- if a:;;o+ if not a:;;t-     n = 1;;t+     n = 2

    a new block around the other's line :: a.py :: | if a:;;|     b = 1;;o+ if d:;;o+     e = 2;;t+     c = 3
    |     f = 4

    two handlers :: a.py :: | try:;;|     f();;o+ except A:;;o+     pass;;t+ except B:;;t+     n = 1;;| finally: pass

    two branches :: a.py :: | if a:;;|     n = 1;;o+ elif b:;;o+     m = 2;;t+ elif c:;;t+     k = 3

    two cases :: a.py :: | match x:;;|     case 0: pass;;o+     case int(): a = 1;;t+     case 2: b = 2

    what every branch sets :: a.py :: | if x:;;|     a();;o+     n = 1;;t+ elif y:;;t+     b();;| else:;;|     n = 2

    the tests that main finds :: a.py :: | import unittest;;o+ unittest.main();;t+ def test_a(): ...
    """,
    effects="""
    two calls :: a.py :: | def f():;;|     pass;;o+     lock();;t+     save()

    two changed calls :: a.py :: o- set_unit(1);;o+ set_unit(1000);;t- wait(5);;t+ wait(6)

    another callee :: a.py :: o- a = peek();;o+ a = pop();;t- b = size(1);;t+ b = size(2)

    an alias :: a.py :: | b = a;;o+ a.append(1);;t+ n = b[0]

    an alias of an attribute :: a.py :: | b = a;;o- a.x = 1;;o+ a.x = 2;;t- n = 0;;t+ n = b.x

    an item through an alias :: a.py :: | b = a;;o- a[0] = 1;;o+ a[0] = 2;;t- n = 0;;t+ n = b[0]

    a change in place :: a.py :: | b = a;;o- a += [1];;o+ a += [2];;t- n = 0;;t+ n = len(b)

    the environment :: a.py :: | def f():;;|     pass;;o+     os.environ["A"] = "1";;t+     import torch

    an iterator :: a.py :: | b = a;;o+ x, y = a;;t+ z = [*b]

    a call in a default :: a.py :: | X = 0;;o+ def f(a=next_id()): ...;;t+ def g(a=other_id()): ...

    the file's own len :: a.py :: | def len(): ...;;o+ A = len();;t+ B = len()

    an object that is read whole :: a.py :: o- job.a = 1;;o+ job.a = 2;;t- s = 0;;t+ s = f"{job}"

    a setter :: a.py :: | class C:;;|     @a.setter;;|     def a(self, v): ...;;|     def f(self):;;|         pass
    o+         self.a = 1;;t+         self.b = 2

    a flag for a handler :: a.py :: | def f():;;|     try:;;|         pass;;o+         done = True;;t+         save()
    |     finally: pass

    layers :: a.py :: | def f(self, a, b):;;|     pass;;o+     self.one = a;;t+     self.two = b
    """,
    order="""
    two decorators :: a.py :: | X = 0;;o+ @cache;;t+ @staticmethod;;| def f(): ...

    a decorator would move :: a.py :: | X = 0;;o+ @route("/");;t+ @cache;;t+ def g(): ...;;t+ @trace;;| def f(): ...

    two registered functions :: a.py :: | X = 0;;o+ @get("/a");;o+ def f(): ...;;t+ @post("/b");;t+ def g(): ...

    two registered classes :: a.py :: | X = 0;;o+ class A(Plugin): ...;;t+ class B(Handler): ...

    fields :: a.py :: | @dataclass;;| class C:;;|     a: int = 0;;o+     b: int = 1;;t+     c: int = 2

    a field without a default :: a.py :: | @dataclass;;| class C:;;o-     a: int;;o+     a: int = 1;;t+     b: int

    members :: a.py :: | class E(Enum):;;|     A = auto();;o+     B = auto();;t+     C = auto()

    members that become aliases :: a.py :: | class E(Enum):;;o-     A = 1;;o+     A = 3;;t-     B = 2;;t+     B = 3

    a dict :: a.py :: | D = {;;|     "a": 1,;;o+     "b": 2,;;t+     "c": 3,;;| }

    one key twice :: a.py :: | D = {;;o-     "a": 1,;;o+     "c": 1,;;t-     "b": 2,;;t+     "c": 2,;;| }

    a tuple in a set :: a.py :: | S = {(;;|     "a",;;o+     "b",;;t+     "c",;;| )}

    positional arguments :: a.py :: | f(;;o-     a,;;o+     c,;;t-     b,;;t+     d,;;| )

    positional options :: a.py :: | p = P();;o+ p.add_argument("source");;t+ p.add_argument("target")

    a docstring :: a.py :: | class C:;;|     a = 1;;t+     b = 2;;o+     '''About a.'''

    YAML :: a.yaml :: | steps:;;|   load: 1;;o+   crop: 2;;t+   resize: 3

    a pattern that undoes others :: .gitignore :: | *.pyc;;o+ !keep.log;;t+ *.log
    """,
    text="""
    code in a string :: a.py :: | S = ''';;o- A = 1;;o+ A = 2;;t- B = 1;;t+ B = 3;;| '''

    a comment in a string :: a.py :: | S = ''';;b- # one;;o+ # two;;t+ # three;;| '''

    a comment in a here-document :: a.sh :: | cat <<E;;b- # one;;o+ # two;;t+ # three;;| E

    a comment in a block of YAML :: a.yaml :: | run: |;;|   a;;b-   # one;;o+   # two;;t+   # three

    a directive above :: a.py :: | # pylint: disable-next=invalid-name;;o+ a = 1;;t+ B = 2;;| C = 3

    a directive :: a.py :: b- x = 1  # noqa: E1;;o+ x = 1  # noqa: E2;;t+ x = 2

    a type :: a.py :: b- x = []  # type: list;;o+ x = []  # type: set;;t+ x = []  # type: dict

    a scheduler's options :: a.sh :: b- #SBATCH -N 1;;o+ #SBATCH -N 2;;t+ #SBATCH -N 4

    a shebang :: a.sh :: b- #!/bin/sh;;o+ #!/bin/bash;;t+ #!/bin/zsh

    a script's dependencies :: a.py :: | # /// script;;| # dependencies = [;;b- # "a",;;o+ # "b",;;t+ # "c",;;| # ]

    a licence :: a.py :: | # Copyright 2020;;b- # Ann;;o+ # Bo;;t+ # Cy

    a doctest :: a.py :: | def f():;;|     ''';;|     >>> f();;b-     1;;o+     2;;t+     3;;|     '''

    a docstring that is read :: a.py :: b- '''Use: a''';;o+ '''Use: b''';;t+ '''Use: c''';;| ;;| parse(__doc__)

    a docstring that is a prompt :: a.py :: | @tool;;| def f():;;b-     '''A.''';;o+     '''B.''';;t+     '''C.'''

    two comments that grew :: a.py :: | A = 1;;b- # Old.;;o+ # Ours,;;o+ # and more.;;t+ # Theirs,;;t+ # and other.

    a comment that may go stale :: a.py :: b- T = 60;;o+ T = 60  # a minute;;t+ T = 120

    a comment that only one side changed :: a.py :: b- T = 1  # a;;o+ T = 1  # b;;t+ T = 2  # a

    a comment on what is deleted :: a.py :: | A = 1;;o+ # We need this.;;t- B = 2;;| C = 3

    code that is commented out :: a.py :: b- f(1);;o+ # f(1);;t+ f(2)

    a comment that ends a command :: a.sh :: | run \\;;b- # a;;t+ --b \\;;o+ # c;;| --d

    a rewritten comment on what is deleted :: a.py :: | A = 1;;b- # a;;o+ # b;;o+ # c;;o+ # d;;t- B = 2

    an edit of what is deleted :: a.py :: | A = 1;;b- B = f(2, 3);;o+ B = f(3, 2)

    an indented line that is deleted :: a.py :: | if a:;;|     b();;b- c();;o+     c()
    """,
    others="""
    a variable that is read :: a.sh :: o- A=1;;o+ A=2;;t- B=1;;t+ B=$A

    a command in a value :: a.sh :: o- A=1;;o+ A=$(next);;t- B=1;;t+ B=`next`

    after a condition :: a.sh :: | test -f x &&;;o+ A=1;;t+ B=2;;| true

    an array :: a.sh :: | X=(;;o+ A=1;;t+ B=2;;| )

    variables in a here-document :: a.sh :: | cat <<E;;o+ A=1;;t+ B=2;;| E

    a list of YAML :: a.yaml :: | steps:;;o- - a;;o+ - c;;t- - b;;t+ - d

    a key that is referred to :: a.yaml :: o- size: 1;;o+ size: 2;;t- half: 1;;t+ half: ${size}

    an anchor :: a.yaml :: | a: &x;;o-   b: 1;;o+   b: 2;;t-   c: 1;;t+   c: 3;;| d: *x

    a key that would move :: a.toml :: | [a];;| x = 1;;o+ [b];;o+ y = 2;;t+ x2 = 3;;t+ [b]

    one key in TOML :: a.toml :: | [a];;o+ x = 1;;t+ x = 2

    steps :: a.md :: | 1. Start.;;o+ 2. Load.;;t+ 2. Save.

    an item with more below :: a.md :: | - One;;o+ - Two;;t+ - Three;;|   - nested

    items in a fence :: a.md :: | ```yaml;;o+ - load;;t+ - save;;| - end;;| ```

    one topic :: a.md :: | - One;;o+ - `--size`: how many;;t+ - `--size`: the number of workers

    one item in two wordings :: a.md :: | - One;;o+ - Fix the crash on empty input;;t+ - Fix a crash on empty input

    an import that must be first :: a.py :: o+ import zpatch  # first;;t+ import torch;;| import a

    an option and its negation :: a.py :: | p = P();;o+ p.add_argument("--a", action=Optional)
    t+ p.add_argument("--no-a", action="store_true")

    an alias by arithmetic :: a.py :: | class E(Enum):;;o-     A = 1;;o+     A = 1 << 2;;t-     B = 2;;t+     B = 4

    two reads of one queue :: a.py :: | f(;;o-     a=1,;;o+     a=q.pop(),;;t-     b=2,;;t+     b=q.pop(),;;| )

    a flag after the command's argument :: a.sh :: | run \\;;o+   --entry sh image \\;;t+   --net host \\;;|   --last

    opposite flags :: a.sh :: | ARGS=(;;o+   --enable-x;;t+   --disable-x;;| )

    blank lines that YAML keeps :: a.yaml :: | a: |+;;|   x;;o- ;;t+   y
    """,
)


@pytest.mark.parametrize(("resolver", "path", "sketch"), JOINED)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_independent_changes_are_both_kept(resolver, path, sketch, newline, tmp_path):
    versions = {side: text.replace("\n", newline) for side, text in sides(sketch).items()}
    joined = version(sketch, "o+", "t+").replace("\n", newline)

    assert answered(tmp_path, path, versions) == (resolver, joined, None)


@pytest.mark.parametrize(("hazard", "path", "sketch"), REFUSED)
def test_no_resolver_answers_where_the_changes_may_bear_on_each_other(hazard, path, sketch, tmp_path):
    ours, base, theirs = sides(sketch).values()
    assert not path.endswith(".py") or all(map(ast.parse, (ours, base, theirs))), "it must be refused for its hazard"

    for one, other in ((ours, theirs), (theirs, ours)):
        assert answered(tmp_path, path, {"ours": one, "base": base, "theirs": other}) is None


@pytest.mark.parametrize(
    ("sketch", "stands", "overruled"),
    [
        ("b- # Wait.;;o+ # Wait here.;;t+ # Sleep until it is up.;;| f()", "theirs", "fork"),
        ("b- # Wait.;;o+ # Sleep until it is up.;;t+ # Wait here.;;| f()", "ours", "upstream"),
        ("| A = 1;;b- def f():;;b-     '''Old.''';;o+ def f():;;o+     '''New.''';;t+ B = 2", "theirs", "fork"),
        ("| A = 1;;b- # Old.;;t+ # New.;;o- B = 2", "ours", "upstream"),
        ("| A = 1;;b- # Old.;;t+ # New.;;| B = 2", "ours", "upstream"),
        ("b- A = 1;;o+ A = 2;;t+ A = 2  # Twice.", "theirs", "fork"),
    ],
)
def test_a_rewording_gives_way_and_says_so(sketch, stands, overruled, tmp_path):
    versions = sides(sketch)

    assert answered(tmp_path, "a.py", versions) == ("comments", versions[stands], overruled)


@pytest.mark.parametrize(("path", "own", "new"), [("a.sh", "A=5", "B=7"), ("a.py", "A = 5", "B = 7")])
def test_a_new_first_line_that_names_the_interpreter_stays_first(path, own, new, tmp_path):
    found = answered(tmp_path, path, sides(f"o+ {own};;t+ #!/bin/run;;t+ {new};;| exit"))

    assert found is None or found[1].startswith("#!")
