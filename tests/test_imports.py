from graphlib import TopologicalSorter

import grimp


def test_modules_can_be_imported_in_any_order():
    """Forked commands find all modules loaded, so they would not stumble on a cycle."""
    graph = grimp.build_graph("turning_git", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # It imports the fleet only inside its functions.
    imports["turning_git.coordinator.sharing"] = {
        name for name in imports["turning_git.coordinator.sharing"] if ".fleet." not in name
    }
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("turning_git.errors") < order.index("turning_git.cli.main")


def test_status_loads_nothing_that_only_writing_needs(project):
    project.start("fixer")
    loaded = project.turning("status", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "turning_git.record.fold" in loaded
    assert [name for name in ("asyncio", "jinja2", "ruamel", "watchdog") if name in loaded] == []


def test_a_run_on_one_machine_loads_nothing_of_the_fleet(project):
    traced = {"PYTHONPROFILEIMPORTTIME": "1"}
    loaded = project.run("fixer", env=traced).err
    loaded += project.turning("say", "Hello", env=traced).err
    loaded += project.turning("land", env=traced).err
    assert "turning_git.coordinator.loop" in loaded
    assert "turning_git.fleet" not in loaded
