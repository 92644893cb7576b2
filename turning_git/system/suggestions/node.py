"""The setup and the check of a project that has a package.json."""

import re

from turning_git.system.suggestions.project_files import ProjectFiles, Suggestion, table

# A lock file, how to install what it lists, and how to run the script that is named `test`.
_LOCK_FILES = (
    ("package-lock.json", "npm ci", "npm test"),
    ("npm-shrinkwrap.json", "npm ci", "npm test"),
    ("pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm test"),
    ("yarn.lock", "yarn install", "yarn test"),
    ("bun.lock*", "bun install", "bun run test"),
)
_WITHOUT_A_LOCK = {
    "npm": ("npm install --no-package-lock", "npm test"),
    "pnpm": ("pnpm install --no-lockfile", "pnpm test"),
    "yarn": ("yarn install", "yarn test"),
    "bun": ("bun install --no-save", "bun run test"),
}
_AUDIT = re.compile(r"\baud(?:it)?\b")
_WATCHES_OUTSIDE_CI = re.compile(r"\b(?:react-scripts|craco) test\b")


def node_suggestion(files: ProjectFiles) -> Suggestion | None:
    package = files.data("package.json")
    scripts = {name: str(script) for name, script in table(package, "scripts").items()}
    has_tests = "test" in scripts and "no test specified" not in scripts["test"]
    for lock, install, test in _LOCK_FILES:
        if files.has(lock):
            return Suggestion(install, _check(test, scripts) if has_tests else None, "node_modules")
    if not has_tests:
        return None
    manager = str(package.get("packageManager")).partition("@")[0]
    install, test = _WITHOUT_A_LOCK.get(manager, _WITHOUT_A_LOCK["npm"])
    if any(package.get(key) for key in ("dependencies", "devDependencies", "workspaces")):
        return Suggestion(install, _check(test, scripts), "node_modules")
    return Suggestion(check=_check(test, scripts))


def _check(test: str, scripts: dict[str, str]) -> str:
    if _WATCHES_OUTSIDE_CI.search(scripts["test"]):
        return f"CI=true {test}"
    # An audit needs the network, and fails on news that has nothing to do with the change.
    if test == "npm test" and _AUDIT.search(scripts.get("posttest", "")):
        before = "npm run pretest && " if "pretest" in scripts else ""
        return f"{before}npm test --ignore-scripts"
    return test
