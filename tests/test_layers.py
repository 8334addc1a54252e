import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
# From the top down. A module may import from its own layer and those below.
LAYERS = [
    {"experiments"},
    {"data_prep"},
    {"__main__", "train", "decode", "evaluate", "grade", "weights"},
    {"command_line"},
    {"process"},
    {"__init__"},
    {"api"},
    {"leveling"},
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
    {"limits"},
    {"errors"},
]


def depth(module):
    package, *rest = module.split(".")
    name = (rest or ["__init__"])[0] if package == "softgrade" else package
    return next(index for index, layer in enumerate(LAYERS) if name in layer)


def imports():
    for package in ("softgrade", "data_prep", "experiments"):
        for path in (ROOT / package).rglob("*.py"):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.ImportFrom):
                    assert node.level == 0, f"{module} has a relative import"
                    yield module, node.module
                elif isinstance(node, ast.Import):
                    yield from ((module, alias.name) for alias in node.names)


def test_imports_point_down():
    own = [(a, b) for a, b in imports() if b.split(".")[0] in ("softgrade", "data_prep", "experiments")]
    assert len(own) > 100
    assert [(a, b) for a, b in own if depth(b) < depth(a)] == []


def test_the_lowest_layers_are_free_of_jax():
    low = [(a, b) for a, b in imports() if depth(a) >= depth("softgrade.documents")]
    assert [(a, b) for a, b in low if b.split(".")[0] in ("jax", "flax", "optax", "jaxtyping")] == []
