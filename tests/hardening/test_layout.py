"""What import-linter cannot hold of the code's layout."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

import grimp

from tests.support import ROOT

FOLDERS = ("bench_spec", "core", "plugins", "reports", "tui")
PACKAGES = [path.parent for folder in FOLDERS for path in (ROOT / folder).glob("*/__init__.py")]


def test_no_imports_go_in_a_circle_at_run_time():
    names = [package.name for package in PACKAGES]
    graph = grimp.build_graph(*names, exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_one_word_names_one_class():
    trees = [ast.parse(path.read_bytes()) for folder in PACKAGES for path in folder.rglob("*.py")]
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    # Each PQC back end has these two, and they are looked up by name.
    assert {name for name, count in names.items() if count > 1} == {"Ed25519", "X25519"}
