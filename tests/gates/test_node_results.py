"""A result for each test of node:test, jest and vitest."""

import json

import pytest

pytestmark = pytest.mark.slow

RUNNERS = {
    "node --test": "const { describe, it } = require('node:test'); const same = require('assert').deepStrictEqual;",
    "jest": "const same = (a, b) => expect(a).toEqual(b);",
    "vitest run": "import { describe, it, expect } from 'vitest'; const same = (a, b) => expect(a).toEqual(b);",
}
SUITE = """
describe('sums', () => {
  it('adds', () => {});
  it('adds', () => { console.log('so far'); same({ n: 41 }, { n: 42 }); });
  describe('later', () => { it.skip('skips', () => {}); it.todo('waits'); });
});
it('starts another', () => {
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  require('child_process').execFileSync('node', ['--test', 'inner.cjs'], { env });
});
"""
RESULTS = {
    "a.test.js > sums > adds": "passed",
    "a.test.js > sums > adds #2": "failed",
    "a.test.js > sums > later > skips": "skipped",
    "a.test.js > sums > later > waits": "skipped",
    "a.test.js > starts another": "passed",
    "b.test.js": "failed",
}


def write(project, runner, suite, script=None, **package):
    scripts = {"test": script or runner}
    project.link_node_modules()
    project.write(
        {
            "package.json": json.dumps({"scripts": scripts, **package}),
            "a.test.js": RUNNERS[runner] + suite,
            "inner.cjs": "require('node:test')('inner', () => {});",
        }
    )


@pytest.mark.parametrize("runner", RUNNERS)
def test_behind_npm_with_node_options_of_its_own(project, runner):
    write(project, runner, SUITE, f"NODE_OPTIONS=--no-warnings {runner}")
    project.write({"b.test.js": "\nthrow new Error('at load');"})
    result = project.result("run: npm test")
    assert (result.tests, result.complete) == (RESULTS, True)
    fault = result.faults["a.test.js > sums > adds #2"]
    assert "41" in fault.actual and "42" in fault.actual
    assert fault.where.startswith("a.test.js:")
    assert "so far" in fault.output
    assert result.faults["b.test.js"].where == "b.test.js:2"
    assert "at load" in result.faults["b.test.js"].actual


@pytest.mark.parametrize("runner", ["node --test", "jest"])
def test_exit_zero_is_incomplete(project, runner):
    write(project, runner, "it('leaves', () => process.exit(0)); it('fails', () => same(1, 2));")
    result = project.result(f"run: {runner}")
    assert not (result.complete or result.check.fired)


def test_a_node_test_file_that_is_run_by_itself(project):
    write(project, "node --test", "it('outer', async (t) => t.test('inner', () => same(1, 2)));")
    result = project.result("run: node a.test.js")
    assert result.tests == {"a.test.js > outer > inner": "failed", "a.test.js > outer": "failed"}
    assert len(result.check.facts) == 1


def test_jest_below_its_coverage_threshold(project):
    settings = {"coverageThreshold": {"global": {"functions": 100}}, "coverageReporters": []}
    write(project, "jest", "require('./m'); it('fails', () => same(1, 2));", jest=settings)
    project.write({"m.js": "exports.f = () => 1;"})
    result = project.result("run: jest --coverage")
    assert result.unexplained == ("jest --coverage (coverage is too low)",)


def test_vitest_keeps_its_own_reporter_and_tells_of_a_stray_error(project):
    write(project, "vitest run", "it('leaks', () => { Promise.reject(new Error('stray')); });")
    config = "export default { test: { reporters: ['junit'], outputFile: 'r.xml' } };"
    project.write({"vitest.config.mjs": config})
    result = project.result("run: vitest run")
    assert result.tests == {"a.test.js > leaks": "passed", "a.test.js > unhandled error": "failed"}
    assert (project.directory / "r.xml").exists()


def test_without_node_modules(project):
    project.write({"package.json": '{"scripts": {"test": "mocha"}, "dependencies": {"a-b": "1"}}'})
    assert project.result("run: npm test").cannot_start == "mocha: not found"
    project.write({"a.test.mjs": "import 'a-b';"})
    assert project.result("run: node --test").cannot_start == "Cannot find package 'a-b'"
    project.write({"a.test.mjs": "import './unwritten.mjs';"})
    assert project.result("run: node --test").cannot_start is None
