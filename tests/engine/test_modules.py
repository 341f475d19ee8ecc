from syncbot.engine.modules import list_modules

SOURCES = {
    "__init__.py": "from .core import Engine as Motor\nfrom json import loads\n",
    "core.py": "import os\nLIMIT: int = 1\ntry:\n    def fast(): inner = 1\nexcept OSError:\n    class Engine: x = 1\n",
    "lazy.py": "def __getattr__(name): ...\n",
    "broken.py": "def (",
    "kernels/add.py": "def add(): ...\n",
    "_native.abi3.so": "",
    "data-files/tool.py": "",
    "notes.txt": "",
}


def test_lists_modules_with_the_names_that_can_be_known(tmp_path):
    for name, text in SOURCES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list_modules("motor", tmp_path, ["motor.kernels"]) == {
        "motor": "Motor",
        "motor.core": "Engine LIMIT fast",
        "motor.lazy": None,
        "motor.broken": None,
        "motor.kernels": "",
        "motor.kernels.add": None,
        "motor._native": None,
    }


def test_names_that_do_not_outlive_their_statement_are_left_out(tmp_path):
    (tmp_path / "__init__.py").write_text(
        "SIZES = [n for n in (1, 2)]\ntry:\n    pass\nexcept OSError as error:\n    pass\n"
    )
    assert list_modules("motor", tmp_path, []) == {"motor": "SIZES"}
