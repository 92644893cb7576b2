// Hears node:test in the process of each test file, where an early `process.exit(0)` shows.
"use strict";

const EventEmitter = require("events");
const { inspect } = require("util");
const { claim, overhear, quietly, withoutStack } = require("./journal.cjs");

module.exports = () => {
  const flags = process.execArgv.join(" ");
  const isTestFile = Boolean(process.env.NODE_TEST_CONTEXT);
  const onlyStartsFiles = process.execArgv.includes("--test") && !/isolation[= ]none/.test(flags);
  if (onlyStartsFiles && !isTestFile) return;
  // A test file is heard from the start, so that it has an entry if it fails to load.
  let listener = isTestFile ? listen(`node ${process.ppid}`) : null;

  // Node does not export the stream of results, but it is an emitter, and each calls this.
  const { init } = EventEmitter;
  let found = false;
  const notice = quietly((emitter) => {
    if (found || emitter.constructor.name !== "TestsStream") return;
    found = true;
    listener = listener || listen();
    listener(emitter);
  });
  EventEmitter.init = function () {
    const returned = init.apply(this, arguments);
    notice(this);
    return returned;
  };
};

function listen(group) {
  const journal = claim("node:test", group);
  if (!journal) return () => {};
  const main = process.argv[1];
  const printed = overhear(process.stdout, process.stderr);
  const titles = [];
  let count = 0;
  let [anyFailed, ended, running] = [false, true, null];
  const fileOf = (data) => (group ? main : data.file || main);
  const failFile = (fields) => {
    anyFailed = true;
    journal.test("file", [], "failed", { file: main, output: printed(), ...fields });
  };

  const record = (data, outcome) => {
    const { error, type } = data.details || {};
    const inherited = Boolean(error) && error.failureType === "subtestsFailed";
    const given = (mark) => mark !== undefined && mark !== false;
    if (given(data.skip) || given(data.todo) || given(data.expectFailure)) outcome = "skipped";
    if (type === "suite" && (inherited || outcome === "passed")) return;
    anyFailed = anyFailed || outcome === "failed";
    const failure = outcome === "failed" && {
      ...described((error && error.cause) || error),
      output: printed(),
      inherited,
    };
    const path = [...titles.slice(0, data.nesting), data.name].filter((t) => t !== fileOf(data));
    journal.test(count++, path, outcome, { file: fileOf(data), ...failure });
  };

  // A file with no tests is a test itself, unless `process.exit` has cut it short.
  let withoutTests = "skipped";
  process.on("beforeExit", () => (withoutTests = "passed"));
  let uncaught;
  process.on("uncaughtExceptionMonitor", (error) => (uncaught = error));
  process.on(
    "exit",
    quietly((code) => {
      if (code && !anyFailed) failFile(uncaught ? described(uncaught) : { message: `exit ${code}` });
      else if (!ended) failFile({ message: `the process ended${running ? ` in ${running}` : ""}` });
      else if (!count && !anyFailed) journal.test("file", [], withoutTests, { file: main });
      journal.finish(!ended);
    }),
  );

  return (stream) => {
    ended = false;
    const on = (event, action) => stream.on(`test:${event}`, quietly(action));
    on("dequeue", (data) => {
      running = data.name;
      printed();
    });
    on("start", (data) => (titles[data.nesting] = data.name));
    on("pass", (data) => record(data, "passed"));
    on("fail", (data) => record(data, "failed"));
    on("plan", (data) => (ended = ended || !data.nesting));
    on("diagnostic", ({ message }) => {
      if (/^Error: .* asynchronous activity/.test(message)) failFile({ message });
    });
  };
}

function described(error) {
  if (!error || typeof error.stack !== "string") {
    return { message: typeof error === "string" ? error : inspect(error) };
  }
  let message = withoutStack(error.stack);
  // A message of the test's own replaces the values.
  if (error.generatedMessage === false && "expected" in error) {
    message += `\nexpected: ${inspect(error.expected)}\nactual: ${inspect(error.actual)}`;
  }
  return { message, trace: error.stack };
}
