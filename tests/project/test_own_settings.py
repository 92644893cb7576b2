import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_this_projects_own_settings_are_sound(project):
    shutil.copytree(
        ROOT / ".turning", project.path / ".turning", ignore=shutil.ignore_patterns("run*")
    )
    project.configure(default="fixer")
    assert project.faults(expect=0) == {}
