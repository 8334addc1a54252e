"""Imports point down the layout in CONTRIBUTING.md, wherever in a file they stand."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("softgrade", "data_prep", "experiments")
# From the top down. A module may import from its own package and from the layers below.
LAYERS = [
    {"experiments"},
    {"data_prep"},
    {"__main__", "train", "decode", "level", "serve", "check", "evaluate", "grade", "weights"},
    {"cli"},
    {"web"},
    {"__init__"},
    {"api"},
    {"simplifier"},
    {"export"},
    {"leveling"},
    {"verification"},
    {"engines"},
    {"training"},
    {"search"},
    {"metrics"},
    {"models"},
    {"lexical"},
    {"corpus"},
    {"devices"},
    {"documents"},
    {"text"},
    {"config"},
    {"limits", "notices", "progress"},
    {"errors"},
]
FREE_OF_JAX = ("export", "leveling", "documents", "text", "config")
JAX = ("jax", "flax", "optax", "jaxtyping", "orbax")
TERMINAL_CALLS = {"print", "input", "sys.exit", "exit", "os._exit", "os.execve"}


def layer_of(module):
    package, *rest = module.split(".")
    if package != "softgrade":
        return package
    return rest[0] if rest else "__init__"


def depth(module):
    return next(index for index, layer in enumerate(LAYERS) if layer_of(module) in layer)


def imports_in(source):
    """Also those inside functions, `from softgrade import cli`, and `import_module("...")`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import"
            for alias in node.names:
                is_layer = node.module == "softgrade" and any(alias.name in layer for layer in LAYERS)
                yield f"softgrade.{alias.name}" if is_layer else node.module
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            yield from (name.value for name in node.args[:1] if isinstance(name, ast.Constant))


def upward_imports(module, source):
    # `python -m softgrade.NAME` runs a package's `__main__`, which stands with the commands.
    own = depth("softgrade.__main__" if module.endswith(".__main__") and module.startswith("softgrade") else module)
    return [name for name in imports_in(source) if name.split(".")[0] in PACKAGES and depth(name) < own]


def modules():
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    assert len(paths) > 100
    return {".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text("utf-8") for path in paths}


def test_imports_point_down():
    assert {module: found for module, source in modules().items() if (found := upward_imports(module, source))} == {}


@pytest.mark.parametrize(
    "statement",
    ["import softgrade.cli.decode", "from softgrade import cli", "import_module('softgrade.cli.decode')"],
)
def test_an_upward_import_inside_a_function_is_caught(statement):
    assert upward_imports("softgrade.text.words", f"def late():\n    {statement}")


def test_the_rewriting_layers_are_free_of_jax():
    found = [
        (module, name)
        for module, source in modules().items()
        if layer_of(module) in FREE_OF_JAX and not module.endswith("__main__")
        for name in imports_in(source)
        if name.split(".")[0] in JAX or layer_of(name) in ("models", "search", "training")
    ]
    assert found == []


def test_only_the_commands_print_prompt_or_exit():
    found = [
        (module, ast.unparse(node.func))
        for module, source in modules().items()
        if module.startswith("softgrade.") and layer_of(module) != "cli"
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in TERMINAL_CALLS
    ]
    assert found == []
