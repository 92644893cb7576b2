"""Real installers and compilers in the sandbox, with nothing widened."""

import json
import sys
import tarfile
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.support.programs import ROOT


@pytest.fixture
def registry(project):
    """A folder that is served on loopback, and its address."""
    folder = project.root / "registry"
    folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def in_home(project):
    ours = (".cache/turning", ".local/share/turning", ".config/turning", ".gitconfig")
    files = (path.relative_to(project.home) for path in project.home.rglob("*") if path.is_file())
    return {str(path) for path in files if not str(path).startswith(ours)}


def test_pip_and_npm_install_from_a_registry_and_cache_nothing_in_home(project, registry):
    folder, url = registry
    with zipfile.ZipFile(folder / "word-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("word.py", "WORD = 'fixed'\n")
        wheel.writestr("word-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: word\nVersion: 1")
        wheel.writestr("word-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("word-1.dist-info/RECORD", "")
    package = {"package.json": '{"name": "word", "version": "1.0.0"}', "index.js": "// Empty"}
    project.write(package, under=project.notes)
    with tarfile.open(folder / "word.tgz", "w:gz") as archive:
        archive.add(project.notes, "package")
    needs = {"dependencies": {"word": f"{url}/word.tgz"}}
    project.commit({"package.json": json.dumps(needs), ".gitignore": ".venv\nnode_modules\n"})
    setup = (
        f"{sys.executable} -m venv --without-pip .venv && {sys.executable} -m pip --python .venv "
        f"install --no-index --find-links {url} word && "
        "npm install --no-audit --no-package-lock --no-update-notifier"
    )
    check = """node -e 'require("word")' && grep "$(python -c 'import word; print(word.WORD)')" app.txt"""
    project.run("fixer", "--sandbox", "--setup", setup, "--check", check)
    [caches] = (project.home / ".cache/turning").iterdir()
    assert all((caches / each / ".npm/_cacache").is_dir() for each in ("work", "judge"))
    assert not in_home(project)


def test_go_finds_without_a_network_the_modules_that_the_user_has(project):
    download = project.home / "go/pkg/mod/cache/download/example.com/word/@v"
    project.write({"v1.0.0.mod": "module example.com/word\n"}, under=download)
    with zipfile.ZipFile(download / "v1.0.0.zip", "w") as module:
        module.writestr("example.com/word@v1.0.0/word.go", "package word\n")
    project.commit({"go.mod": "module app\ngo 1.20\nrequire example.com/word v1.0.0\n"})
    project.env |= {"PATH": f"{ROOT}/.tools/go/bin:{project.env['PATH']}", "GOPROXY": "off"}
    project.env |= {"GOFLAGS": "-mod=mod", "GOSUMDB": "off"}
    before = in_home(project)
    project.run("fixer", "--sandbox", "--check", "go list example.com/word && grep fixed app.txt")
    assert in_home(project) == before
