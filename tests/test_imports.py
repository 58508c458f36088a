"""What the import contracts of `make lint` cannot say."""

import graphlib

import grimp


def test_no_module_imports_itself_by_way_of_others():
    graph = grimp.build_graph("dialtui", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # a cycle raises, and is named
    assert order.index("dialtui.engine.loop") < order.index("dialtui.engine.worker")
