// Writing results as they happen, in the format that `gates/runners/journal.py` reads.
"use strict";

// Taken now, since tests replace them.
const { openSync, writeSync } = require("fs");
const { stringify } = JSON;
const { now } = Date;

const LONGEST_TEXT = 20000;
const OPTION = `--require ${stringify(`${__dirname}/preload.cjs`)}`;

// Null inside another runner. From here on, any runner that a test starts is inside this one.
exports.claim = (runner, group) => {
  const { env } = process;
  const folder = env.TURNING_RESULTS;
  if (!folder) return null;
  delete env.TURNING_RESULTS;
  if (env.PATH) env.PATH = env.PATH.replace(`${folder}/bin:`, "");
  env.NODE_OPTIONS = (env.NODE_OPTIONS || "").replace(OPTION, "").trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;

  const file = openSync(`${folder}/${process.pid}-${now()}.jsonl`, "a");
  const write = exports.quietly((line) => writeSync(file, `${stringify(line, shorten)}\n`));
  write({ event: "start", runner, time: now() / 1000, group });
  return {
    test: (key, titles, outcome, fields) => {
      const name = titles.map((title) => ` > ${title}`).join("");
      write({ event: "test", key: String(key), name, outcome, ...fields });
    },
    finish: (stoppedEarly, problem) =>
      write({ event: "finish", stopped_early: Boolean(stoppedEarly), problem }),
  };
};

// A fault of ours must not become the runner's.
exports.quietly = (action) =>
  function (...args) {
    try {
      return action.apply(this, args);
    } catch (_) {
      return undefined;
    }
  };

// Returns a function that gives what was printed as text since it was last called.
exports.overhear = (...streams) => {
  let text = "";
  for (const stream of streams) {
    const { write } = stream;
    stream.write = function (chunk) {
      if (typeof chunk === "string") text = (text + chunk).slice(-LONGEST_TEXT);
      return write.apply(this, arguments);
    };
  }
  return () => ([text, (text = "")])[0];
};

exports.withoutStack = (text) => String(text).split(/\n\s+at .*(?::\d+|\))$/m)[0].trim();

function shorten(_, value) {
  if (typeof value !== "string" || value.length <= LONGEST_TEXT) return value;
  return `${value.slice(0, LONGEST_TEXT / 2)}\n...\n${value.slice(-LONGEST_TEXT / 2)}`;
}
