import os
import shutil
import subprocess
import venv

import pytest

from turning_git.system.environment.project import foreign_code, project_env, setup_env

FINDER = """\
import os, sys
from importlib.util import spec_from_file_location

MAPPING = {{"calc": {package!r}}}

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING and os.path.exists(MAPPING[name]):
            return spec_from_file_location(name, MAPPING[name] + "/__init__.py")

sys.meta_path.append(Finder)
"""


class Checkouts:
    """The user's, with an active environment inside it, and the run's."""

    def __init__(self, root):
        self.users, self.run = root / "the user's", root / "run"
        for checkout, owner in ((self.users, "user"), (self.run, "run")):
            (checkout / "src/calc").mkdir(parents=True)
            (checkout / "src/calc/__init__.py").write_text("")
            (checkout / "src/calc/core.py").write_text(f"print({owner!r})")
        self.venv = self.users / ".venv"
        venv.create(self.venv, symlinks=True)
        [self.site] = self.venv.glob("lib/*/site-packages")
        self.env = {"PATH": f"{self.venv}/bin:{os.defpath}", "VIRTUAL_ENV": str(self.venv)}

    def install(self, style):
        source = self.users / "src"
        if style == "pth":
            (self.site / "calc.pth").write_text(str(source))
        elif style == "links":
            tree = self.users / "build/__editable__.calc-1-py3-none-any"
            shutil.copytree(source, tree, copy_function=os.symlink)
            (self.site / "calc.pth").write_text(str(tree))
        elif style == "PYTHONPATH":
            self.env["PYTHONPATH"] = str(source)
        else:
            (self.site / f"{style}.py").write_text(FINDER.format(package=str(source / "calc")))
            (self.site / "calc.pth").write_text(f"import {style}")

    def output(self, command, env=None):
        env = env or project_env(self.run, self.users, self.env)
        done = subprocess.run(
            command, shell=True, cwd=self.run, env=env, capture_output=True, text=True
        )
        return (done.stdout + done.stderr).strip()

    def foreign(self, *commands):
        return foreign_code(self.run, self.users, self.env, commands)


@pytest.fixture
def checkouts(tmp_path):
    return Checkouts(tmp_path)


@pytest.mark.parametrize("style", ["pth", "__editable___calc_1_finder", "links", "PYTHONPATH"])
def test_the_users_copy_is_never_imported(checkouts, style):
    checkouts.install(style)
    command = f"\"{checkouts.venv}/bin/python\" -B -c 'import calc.core'"
    assert checkouts.output(command, checkouts.env) == "user"
    assert checkouts.output(command) == "run"
    assert checkouts.foreign() == ()
    (checkouts.run / "src/calc/core.py").unlink()
    assert "No module named 'calc.core'" in checkouts.output(command)
    shutil.rmtree(checkouts.run / "src")
    assert "No module named 'calc'" in checkouts.output(command)


def test_libraries_and_an_existing_sitecustomize_still_load(checkouts):
    (checkouts.site / "library.py").write_text("print('library')")
    (checkouts.run / "src/sitecustomize.py").write_text("print('theirs')")
    checkouts.install("PYTHONPATH")
    assert checkouts.output("python -c 'import library'") == "theirs\nlibrary"


def test_a_checkout_inside_the_users_is_left_alone(checkouts):
    checkouts.run = checkouts.run.rename(checkouts.users / "worktree")
    checkouts.install("PYTHONPATH")
    assert checkouts.output("python -c 'import calc.core'") == "run"


def test_an_install_that_cannot_be_redirected_is_named(checkouts):
    checkouts.install("some_other_finder")
    [sentence] = checkouts.foreign()
    assert sentence.startswith("`calc` is installed from your checkout")


def test_a_command_that_drops_the_redirection_is_named(checkouts):
    assert checkouts.foreign("PYTHONPATH=. pytest") == ()
    checkouts.install("pth")
    assert checkouts.foreign("PYTHONPATH=$PYTHONPATH:. pytest", "python -m pytest") == ()
    assert len(checkouts.foreign("PYTHONPATH=. pytest", "python -I check.py")) == 2


def test_the_checkouts_own_programs_come_first_however_often_it_is_applied(checkouts):
    env = project_env(checkouts.run, checkouts.users, checkouts.env)
    own = f"{checkouts.run}/.venv/bin:{checkouts.run}/node_modules/.bin"
    assert env["PATH"] == f"{own}:{checkouts.env['PATH']}"
    assert project_env(checkouts.run, checkouts.users, env) == env


def test_setup_has_the_users_programs_but_not_their_environment(checkouts):
    (checkouts.venv / "bin/tool").write_text("#!/bin/sh\necho tool")
    (checkouts.venv / "bin/tool").chmod(0o755)
    env = setup_env(checkouts.run, checkouts.env | {"UV_PROJECT_ENVIRONMENT": "x"})
    prefix = "python -c 'import sys; print(sys.prefix)'"
    assert not any(str(checkouts.venv) in value or value == "x" for value in env.values())
    assert checkouts.output("tool", env) == "tool"
    assert checkouts.output(prefix, env) != str(checkouts.venv)
    checkouts.output("python -m venv --without-pip .venv", env)
    assert checkouts.output(prefix, env) == str(checkouts.run / ".venv")
