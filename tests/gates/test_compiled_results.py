"""A result for each test of `go test` and `cargo test`."""

import re

import pytest

pytestmark = pytest.mark.slow

GO = {
    "go.mod": "module example.com/m\n\ngo 1.21\n",
    "Makefile": "test:\n\tgo test ./...\n",
    "empty/e.go": "package empty",
    "calc/a_test.go": """\
        package calc

        import ("fmt"; "testing")

        func TestPasses(t *testing.T) { t.Log("unseen") }
        func TestSkips(t *testing.T) { t.Skip() }
        func TestParts(t *testing.T) {
            t.Run("good", func(t *testing.T) {})
            t.Run("bad", func(t *testing.T) { t.Errorf("got %s, want 42", fmt.Sprint(41)) })
        }
        """,
}
GO_RESULTS = {
    "example.com/m/calc.TestPasses": "passed",
    "example.com/m/calc.TestSkips": "skipped",
    "example.com/m/calc.TestParts": "failed",
    "example.com/m/calc.TestParts/good": "passed",
    "example.com/m/calc.TestParts/bad": "failed",
}
RUST = {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """\
        /// ```
        /// assert_eq!(calc::one(), 1);
        /// ```
        pub fn one() -> u8 { let unused = 0; 1 }

        #[cfg(test)]
        mod tests {
            #[test] fn passes() {}
            #[test] fn fails() { println!("so far"); assert_eq!(41, 42); }
            #[test] #[ignore = "why"] fn skips() {}
            #[test] #[should_panic] fn panics() { panic!() }
        }
        """,
}
# What it starts keeps the output open.
LEAVES = '#[test] fn leaves() { std::process::Command::new("sleep").arg("600").spawn(); std::process::exit(0) }'
RUST_RESULTS = {
    "calc src/lib.rs > tests::passes": "passed",
    "calc src/lib.rs > tests::fails": "failed",
    "calc src/lib.rs > tests::skips": "skipped",
    "calc src/lib.rs > tests::panics": "passed",
    "calc > src/lib.rs - one": "passed",
}


def steady(output):
    return sorted(re.sub(r"\d+\.\d+s|\(\d+\)", "", output).splitlines())


@pytest.mark.parametrize("command", ["make test", "go test -v ./...", "go -C calc test"])
def test_go(project, command):
    project.write(GO)
    result, plain = project.result(f"run: {command}"), project.unheard(command)
    assert (result.tests, result.complete) == (GO_RESULTS, True)
    [fact] = result.check.facts
    assert (fact.where, fact.actual) == ("calc/a_test.go:9", "a_test.go:9: got 41, want 42")
    assert result.check.exit_code == plain.returncode
    assert steady(result.output) == steady(plain.stdout + plain.stderr)


def test_a_go_package_that_does_not_build(project):
    project.write(GO | {"empty/e_test.go": "package empty\nvar _ = absent"})
    result = project.result("run: go test -json ./...")
    assert result.tests == GO_RESULTS | {"example.com/m/empty": "failed"}
    assert result.faults["example.com/m/empty"].where == "empty/e_test.go:2"
    assert result.output.startswith("{")


@pytest.mark.parametrize(
    "code", ["func init() { os.Exit(0) }", "func init() { var f *os.File; _ = *f }"]
)
def test_a_go_package_that_ends_early(project, code):
    project.write(GO | {"calc/b.go": f'package calc\nimport "os"\n{code}'})
    assert project.result("run: go test ./...").tests["example.com/m/calc"] == "failed"


def test_a_go_panic_leaves_tests_out(project):
    project.write(GO)
    project.write(
        {"calc/0_test.go": 'package calc\nimport "testing"\nfunc TestA(*testing.T) { panic("no") }'}
    )
    result = project.result("run: go test ./...")
    assert not result.complete
    assert result.faults["example.com/m/calc.TestA"].where == "calc/0_test.go:3"


def test_go_without_its_dependencies(project):
    project.write(GO | {"calc/b.go": 'package calc\nimport _ "example.com/other"'})
    project.write({"go.mod": GO["go.mod"] + "require example.com/other v1.0.0\n"})
    assert "missing go.sum entry" in project.result("run: go test ./...").cannot_start


def test_cargo(project):
    project.write(RUST)
    project.unheard("cargo test --no-run")
    command = "cargo test --no-fail-fast"
    result = project.result(f"run: {command}")
    assert (result.tests, result.complete) == (RUST_RESULTS, True)
    assert "Compiling" not in result.output
    [fact] = result.check.facts
    assert (fact.where, fact.output) == ("src/lib.rs:9", "so far")
    assert "left: 41\n right: 42" in fact.actual

    quiet = project.result("run: cargo test -q 2>/dev/null | grep -c 'test result\\|Running'")
    assert (quiet.output, quiet.complete) == ("2\n", True)
    assert quiet.tests == RUST_RESULTS

    uncaptured = project.result("run: cargo test --lib -- --nocapture --test-threads=1")
    in_lib = {name: outcome for name, outcome in RUST_RESULTS.items() if "tests::" in name}
    assert (uncaptured.tests, uncaptured.complete) == (in_lib, True)


def test_cargo_that_does_not_build_or_exits_early(project):
    project.write(RUST | {"src/lib.rs": "\nfn f() -> u8 { absent }"})
    result = project.result("run: cargo test --lib")
    assert (result.faults["cargo build"].where, result.complete) == ("src/lib.rs:2", False)
    assert result.cannot_start is None
    project.write({"src/lib.rs": LEAVES})
    result = project.result("run: cargo test --lib")
    assert not (result.complete or result.check.fired)


def test_cargo_without_its_dependencies(project):
    project.write(RUST | {"Cargo.toml": RUST["Cargo.toml"] + '[dependencies]\nabsent = "1"\n'})
    assert "absent" in project.result("run: cargo test").cannot_start
