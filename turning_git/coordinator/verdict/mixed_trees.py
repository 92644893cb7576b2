"""Trees that have the code of one version and the tests of another."""

from turning_git.gates.guards.test_files import belongs_to_tests, with_rust_tests
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import Entry, Tree, differences


def with_tests_from(objects: Objects, code: str, tests: str, *, tests_are_newer: bool) -> str:
    """The tree `code`, with the tests and test data of the tree `tests`."""
    mixed, changes = Tree(objects, code), []
    for change in differences(objects, code, tests):
        path, ours, theirs = change
        # Going back, a new file may be the change itself, and does no harm if it is a test's data.
        if belongs_to_tests(path, is_new=tests_are_newer and ours is None):
            changes.append(change)
        elif ours and theirs and path.endswith(".rs"):
            data = with_rust_tests(objects.read(ours.oid), objects.read(theirs.oid))
            changes.append(change._replace(new=Entry(ours.mode, objects.add("blob", data))))
    mixed.apply(changes)
    return mixed.write()


def changes_old_tests(objects: Objects, base: str, tree: str) -> bool:
    with_new_tests = with_tests_from(objects, base, tree, tests_are_newer=True)
    return any(change.old for change in differences(objects, base, with_new_tests))
