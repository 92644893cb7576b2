"""Checks that reach the user's own source through a link prove nothing about the work."""

import json
import os

import pytest

from turning_git.system.environment.project import foreign_code

OFFLINE = "--offline --no-audit --no-fund --no-update-notifier"
CHECK = ("--check", "node test.js")


def manifest(name, **more):
    return json.dumps({"name": name, "version": "1.0.0", **more})


def install(project, *, workspaces):
    """A project that uses one third-party package, and one of its own, installed by npm."""
    vendor = project.root / "vendor"
    project.write({"package.json": manifest("pad"), "index.js": "exports.one = 1"}, vendor)
    assert project.sh(f"npm pack {OFFLINE}", cwd=vendor).code == 0
    own = "@shop/sum" if workspaces else "./packages/sum"
    project.write(
        {
            ".gitignore": "node_modules\n",
            "package.json": manifest(
                "shop",
                workspaces=["packages/*"] * workspaces,
                dependencies={"pad": f"file:{vendor}/pad-1.0.0.tgz"},
            ),
            "packages/sum/package.json": manifest("@shop/sum"),
            "packages/sum/index.js": "exports.sum = (a, b) => a + b\n",
            "test.js": f"require('assert').equal(require('{own}').sum(require('pad').one, 2), 3)\n",
        }
    )
    done = project.sh(f"npm install {OFFLINE}")
    assert done.code == 0, done.text
    project.commit({"README": "A shop\n"})
    project.agent("breaker", "echo 'exports.sum = () => 0' > packages/sum/index.js")
    project.agent("tidier", "echo '// Adds two numbers.' >> packages/sum/index.js")


@pytest.mark.slow
@pytest.mark.parametrize(
    "setup", ["ln -s {}/node_modules .", "mkdir node_modules; ln -s {}/node_modules/* node_modules"]
)
def test_a_broken_package_does_not_complete_on_the_users_copy(project, setup):
    install(project, workspaces=True)
    project.run(
        "breaker", *CHECK, "--setup", setup.format(project.path), expect=3, cause="is a link"
    )
    [doubt] = project.events("review_requested")[0]["doubts"]
    assert "`node_modules/@shop/sum` is a link to `packages/sum` in your checkout" in doubt["what"]
    assert "`npm ci`" in doubt["what"]


@pytest.mark.slow
def test_an_absolute_link_that_is_copied_in_does_not_complete(project):
    install(project, workspaces=True)
    project.sh('ln -sfn "$PWD/packages/sum" node_modules/@shop/sum')
    project.commit({".worktreeinclude": "node_modules\n"})
    project.run("breaker", *CHECK, expect=3, cause="`node_modules/@shop/sum` is a link")


@pytest.mark.slow
def test_npms_own_links_lead_to_the_work_when_they_are_copied_in(project):
    install(project, workspaces=True)
    project.commit({".worktreeinclude": "node_modules\n"})
    project.run("tidier", *CHECK)
    project.turning("remove", "--purge", "--force")
    project.run("breaker", *CHECK, expect=1, cause="AssertionError")


@pytest.mark.slow
def test_the_remedy_works(project):
    install(project, workspaces=True)
    project.run("tidier", *CHECK, "--setup", f"npm ci {OFFLINE}")


@pytest.mark.slow
def test_a_link_to_third_party_packages_alone_completes(project):
    install(project, workspaces=False)
    project.run("tidier", *CHECK, "--setup", f"ln -s {project.path}/node_modules .")


def sentences(root, links):
    """For two checkouts, `user` and `run`. A link to `/x` is an absolute one to `x` under root."""
    files = [
        *(f"{side}/{path}" for side in ("user", "run") for path in ("lib/package.json", "lib/cli")),
        "user/deleted/package.json",
        "user/node_modules/dep/package.json",
        "user/node_modules/.pnpm/dep@1/node_modules/dep/package.json",
        "user/.store/dep/package.json",
        "user/data/big.csv",
        "user/.env.local",
    ]
    for name in (*files, *links):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
    for name in files:
        (root / name).touch()
    for name, target in links.items():
        (root / name).symlink_to(f"{root}{target}" if target.startswith("/") else target)
    return foreign_code(root / "run", root / "user", {"PATH": os.devnull})


SHARED = {"run/node_modules": "/user/node_modules"}


@pytest.mark.parametrize(
    ("links", "named"),
    [
        (SHARED | {"user/node_modules/lib": "../lib"}, "node_modules/lib"),
        (SHARED | {"user/node_modules/self": ".."}, "node_modules/self"),
        (SHARED | {"user/node_modules/old": "../deleted"}, "node_modules/old"),
        (SHARED | {"user/node_modules/.bin/cli": "../../lib/cli"}, "node_modules/.bin/cli"),
        (
            SHARED | {"user/node_modules/dep/node_modules/@a/lib": "/user/lib"},
            "node_modules/dep/node_modules/@a/lib",
        ),
        (
            SHARED | {"user/node_modules/.pnpm/node_modules/lib": "../../../lib"},
            "node_modules/.pnpm/node_modules/lib",
        ),
        (
            {
                "run/node_modules/dep": "/user/node_modules/.pnpm/dep@1/node_modules/dep",
                "user/node_modules/.pnpm/dep@1/node_modules/lib": "/user/lib",
            },
            "node_modules/dep/../lib",
        ),
        (
            {
                "run/apps/web/node_modules": "/user/apps/web/node_modules",
                "user/apps/web/node_modules/lib": "../../../lib",
            },
            "apps/web/node_modules/lib",
        ),
        ({"run/node_modules": "/cache", "cache/lib": "/user/lib"}, "node_modules/lib"),
        ({"run/node_modules/lib": "/global/lib", "global/lib": "/user/lib"}, "node_modules/lib"),
        ({"run/vendor": "/user/vendor", "user/vendor/acme/lib": "../../lib"}, "vendor/acme/lib"),
        ({"run/build/deep/er/than/most/cli": "/user/lib/cli"}, "build/deep/er/than/most/cli"),
    ],
)
def test_every_way_into_the_users_source_is_named(tmp_path, links, named):
    [sentence] = sentences(tmp_path, links)
    assert sentence.startswith(f"`{named}` is a link to ")


@pytest.mark.parametrize(
    "links",
    [
        SHARED | {"user/node_modules/.bin/dep": "../dep/package.json"},
        SHARED | {"user/node_modules/other": ".pnpm/dep@1/node_modules/dep"},
        SHARED | {"user/node_modules/other": "../.store/dep"},
        SHARED | {"user/node_modules/dep/node_modules": "..", "user/node_modules/loop": "loop"},
        SHARED | {"user/node_modules/gone": "../nowhere"},
        {"run/node_modules/dep": "/user/node_modules/dep", "user/node_modules/lib": "../lib"},
        {"run/node_modules/lib": "../lib", "run/here": "."},
        {"run/data": "/user/data", "run/.env": "/user/.env.local"},
    ],
)
def test_links_to_what_is_not_the_users_source_are_left_alone(tmp_path, links):
    assert sentences(tmp_path, links) == ()
