// Hears vitest through a reporter that joins in when any of vitest's own is started.
"use strict";

const { existsSync, readFileSync, realpathSync } = require("fs");
const { dirname, join } = require("path");
const { pathToFileURL } = require("url");
const { claim, quietly } = require("./journal.cjs");

const OUTCOMES = { pass: "passed", fail: "failed", skip: "skipped", todo: "skipped" };

module.exports = () => {
  const root = dirname(realpathSync(process.argv[1]));
  if (!existsSync(join(root, "vitest.mjs"))) return;
  const [major, minor] = JSON.parse(readFileSync(join(root, "package.json"))).version.split(".");
  const entry = major > 4 || (major === "4" && minor > 0) ? "node.js" : "reporters.js";
  const journal = claim("vitest");
  let reporter;
  process.on("exit", () => reporter || journal.finish(false));
  // This is done long before vitest has read its configuration.
  import(pathToFileURL(join(root, "dist", entry)).href)
    .then(({ ReportersMap }) => {
      const joinIn = quietly((vitest) => {
        if (!reporter) vitest.reporters.push((reporter = listener(journal, vitest)));
      });
      for (const { prototype } of Object.values(ReportersMap)) {
        const { onInit } = prototype;
        prototype.onInit = function (vitest) {
          joinIn(vitest);
          return onInit && onInit.apply(this, arguments);
        };
      }
    })
    .catch(() => {});
};

function listener(journal, vitest) {
  const printed = new Map();
  let [anyFailed, ended, written] = [false, false, 0];

  const write = (task) => {
    const { state, errors = [] } = task.result || {};
    const outcome = OUTCOMES[state] || OUTCOMES[task.mode];
    // A file or a suite has an entry only for an error of its own.
    if (!outcome || (task.tasks && !errors.length)) return;
    const file = task.file || task;
    const titles = [];
    for (let each = task; each && !each.filepath; each = each.suite) titles.unshift(each.name);
    if (file.projectName) titles.unshift(`[${file.projectName}]`);
    anyFailed = anyFailed || outcome === "failed";
    const failure = outcome === "failed" && { ...described(errors), output: printed.get(task.id) };
    const isExpected = task.fails && outcome === "passed";
    journal.test(task.id, titles.filter(Boolean), isExpected ? "skipped" : outcome, {
      file: file.filepath,
      order: ended ? written++ : 0,
      ...failure,
    });
  };
  const writeAll = (task) => {
    write(task);
    (task.tasks || []).forEach(writeAll);
  };
  const isUnfinished = (task) =>
    task.tasks
      ? !(task.result && task.result.errors) && task.tasks.some(isUnfinished)
      : !OUTCOMES[task.result && task.result.state] && !OUTCOMES[task.mode];

  const end = quietly((_, errors = [], reason) => {
    if (ended) return;
    ended = true;
    const files = vitest.state.getFiles();
    files.forEach(writeAll);
    errors.forEach((error, index) => {
      const file = error.VITEST_TEST_PATH || vitest.config.root;
      journal.test(`error ${index}`, ["unhandled error"], "failed", { file, ...described([error]) });
    });
    const bailed = vitest.config.bail && anyFailed;
    journal.finish(bailed || reason === "interrupted" || files.some(isUnfinished));
  });

  return {
    onUserConsoleLog: quietly(({ taskId, content }) => {
      printed.set(taskId, ((printed.get(taskId) || "") + content).slice(-4000));
    }),
    onTaskUpdate: quietly((packs) => packs.forEach(([id]) => write(vitest.state.idMap.get(id)))),
    onTestRunEnd: end,
    onFinished: end,
  };
}

function described(errors) {
  const text = (error) => [`${error.name || "Error"}: ${error.message}`, error.diff || ""].join("\n");
  // `stacks` has been through the source maps.
  const frames = (error) =>
    error.stacks && error.stacks.length
      ? error.stacks.map(({ file, line }) => `    at ${file}:${line}`).join("\n")
      : error.stack;
  return { message: errors.map(text).join("\n"), trace: errors.map(frames).join("\n") };
}
