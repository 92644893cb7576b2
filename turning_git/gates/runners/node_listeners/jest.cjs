// Hears jest as it adds each file's results to its total, whatever its reporters are.
"use strict";

const Module = require("module");
const { claim, overhear, quietly, withoutStack } = require("./journal.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };

module.exports = () => {
  const load = Module._load;
  let wrapped;
  Module._load = function (request, parent) {
    const loaded = load.apply(this, arguments);
    if (request !== "@jest/test-result" || !/@jest[/-]core/.test(parent && parent.filename)) {
      return loaded;
    }
    return (wrapped = wrapped || quietly(wrap)(loaded) || loaded);
  };
};

function wrap(original) {
  let journal, total, printed;
  let [files, count] = [0, 0];

  const start = quietly((empty) => {
    total = empty;
    if (journal || !(journal = claim("jest"))) return;
    // With one file, jest prints the console at once and keeps none of it.
    printed = overhear(process.stdout);
    process.on("exit", quietly(finish));
  });

  const finish = () => {
    const stale = total.snapshot.failure && !total.snapshot.unmatched;
    const problem = total.runExecError ? "jest failed" : stale ? "snapshots are obsolete" : "";
    journal.finish(total.wasInterrupted || files < total.numTotalTestSuites, problem);
  };

  const hear = quietly((result) => {
    files++;
    const file = result.testFilePath;
    const project = result.displayName ? [`[${result.displayName.name || result.displayName}]`] : [];
    const output = (result.console || []).map((entry) => `${entry.message}\n`).join("") + printed();
    const failure = (texts) => ({
      message: texts.map(withoutStack).join("\n"),
      trace: texts.join("\n"),
      output,
    });
    for (const test of result.testResults) {
      const isExpected = test.failing && test.status === "passed";
      const outcome = (!isExpected && OUTCOMES[test.status]) || "skipped";
      const fields = outcome === "failed" && failure(test.failureMessages);
      const titles = [...project, ...test.ancestorTitles, test.title];
      journal.test(count++, titles, outcome, { file, ...fields });
    }
    if (result.testExecError) {
      const text = result.failureMessage || result.testExecError.stack || result.testExecError.message;
      const fields = failure([withoutAdvice(text)]);
      journal.test(count++, project, "failed", { file, ...fields });
    }
  });

  return {
    ...original,
    makeEmptyAggregatedTestResult() {
      const empty = original.makeEmptyAggregatedTestResult();
      start(empty);
      return empty;
    },
    addResult(aggregated, result) {
      hear(result);
      return original.addResult(aggregated, result);
    },
  };
}

// A syntax error comes after a page on how to configure Babel.
function withoutAdvice(text) {
  const last = text.lastIndexOf("Test suite failed to run");
  return text.slice(Math.max(last, 0)).replace(/^Test suite failed to run|[^]*Details:/g, "").trim();
}
