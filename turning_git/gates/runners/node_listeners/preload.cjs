// Loaded into every Node that a rule's command starts. No listener is a reporter named on the
// command line, since that would displace the project's own.
"use strict";

try {
  if (process.env.TURNING_RESULTS && require("worker_threads").isMainThread) {
    const words = process.argv.slice(1).join(" ");
    const isTestFile = Boolean(process.env.NODE_TEST_CONTEXT);
    require("./node_test.cjs")();
    if (!isTestFile && /vitest/.test(words)) require("./vitest.cjs")();
    if (!isTestFile && /jest|test/.test(words)) require("./jest.cjs")();
  }
} catch (_) {
  // A version that we do not know runs unheard.
}
