// Calls a function for each case that is asked for, and writes a line of JSON for each outcome.

const fs = require("node:fs");
const Module = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { code, formatOf, hookRequire, isOwn, locate, plan, source, state } = require("./loader.cjs");

const MAX_DEPTH = 6;
const MAX_SIZE = 2000;
const WRITING = `writeFile appendFile createWriteStream mkdir mkdtemp rm rmdir unlink rename cp
  copyFile truncate chmod chown link symlink utimes`.split(/\s+/);

const answers = fs.openSync(process.env.FENCEPOST_ANSWERS, "a");
const answer = (outcome) => fs.writeSync(answers, `${JSON.stringify(outcome)}\n`);
let effectSeen;

function stop(effect, owner, names, hasIt = () => true) {
  for (const name of names.flatMap((it) => [it, `${it}Sync`]).filter((it) => owner[it])) {
    const usual = owner[name];
    owner[name] = function (...args) {
      if (state.isCompiling || !hasIt(...args)) return usual.apply(this, args);
      effectSeen ??= effect;
      throw new Error(`stopped, since it ${effect}`);
    };
  }
}

function stopEffects() {
  const writes = (_, flags) => (typeof flags === "number" ? flags & 3 : /^(w|a|rs?\+)/.test(flags));
  for (const owner of [fs, fs.promises]) {
    stop("changes files", owner, WRITING);
    stop("changes files", owner, ["open"], writes);
  }
  stop("starts processes", require("node:child_process"), ["spawn", "exec", "execFile", "fork"]);
  stop("uses the network", require("node:net").Socket.prototype, ["connect"]);
  stop("uses the network", require("node:net").Server.prototype, ["listen"]);
  stop("uses the network", require("node:dgram"), ["createSocket"]);
  stop("uses the network", globalThis, ["fetch"]);
  Module.syncBuiltinESMExports();
}

/** A kind and its parts. What no test can write is "other". */
function encode(value, depth = 0) {
  const inner = (it) => encode(it, depth + 1);
  if (depth > MAX_DEPTH || value?.length > MAX_SIZE) return ["other", "very large value"];
  if (value === undefined) return ["undefined"];
  if (value === null || typeof value === "boolean") return ["plain", value];
  if (typeof value === "string") return /\p{Cs}/u.test(value) ? ["other", "broken text"] : ["plain", value];
  if (Object.is(value, -0)) return ["float", "-0"];
  if (typeof value === "number") return [Number.isSafeInteger(value) ? "int" : "float", String(value)];
  if (typeof value !== "object") return ["other", typeof value];
  if (Array.isArray(value)) {
    const isPlain = Object.keys(value).length === value.length;
    return isPlain ? ["list", ...value.map(inner)] : ["other", "array with holes or fields"];
  }
  const kind = Object.getPrototypeOf(value);
  if (kind === Set.prototype) return ["set", ...[...value].map(inner)];
  if (kind === Map.prototype && depth === 0) return ["dict", ...[...value].flat().map(inner)];
  const fields = Object.fromEntries(Object.entries(value).map(([name, it]) => [name, inner(it)]));
  return kind === Object.prototype ? ["record", fields] : ["object", "", kind?.constructor?.name ?? "object", fields];
}

/** Whether the project's own code made the error, and not the engine or a package. */
function isDeliberate(error) {
  const frame = /^\s+at (?:.*? \()?((?:file:|\/|\w:\\).*):(\d+):(\d+)\)?$/;
  const [, place, line, column] = error.stack?.split("\n").find((it) => /^\s+at /.test(it))?.match(frame) ?? [];
  const isModule = place?.startsWith("file:");
  const file = isModule ? fileURLToPath(place) : place;
  if (!file || !isOwn(file) || /^Maximum call stack/.test(error.message)) return false;
  if (globalThis[error.constructor.name] !== error.constructor) return true;
  const written = code(file, isModule ? "module" : "commonjs").split(/\r\n?|\n/)[line - 1] ?? "";
  return /^(new\s+)?\w*Error\b/.test(written.slice(column - 1));
}

async function attempt(work, isCall) {
  effectSeen = undefined;
  let outcome;
  try {
    outcome = { returns: await work() };
  } catch (error) {
    if (isCall && !(error instanceof Error)) outcome = { returns: ["other", "it throws what is no Error"] };
    else if (isCall && isDeliberate(error)) outcome = { raises: ["", error.constructor.name] };
    else outcome = { fails: String(error).slice(0, 200) };
  }
  return effectSeen ? { stopped: effectSeen } : outcome;
}

async function load([specifier, exported, local]) {
  const file = locate(specifier, source);
  const isModule = formatOf(file) === "module";
  const whole = isModule ? await import(pathToFileURL(file)) : require(file);
  return [local, exported === null ? (isModule ? whole.default : whole) : whole[exported]];
}

async function main() {
  const numbers = fs.readFileSync(0, "utf8").split(" ");
  const names = new Map();
  const loading = await attempt(async () => {
    hookRequire();
    if (formatOf(source) === "module") Module.register?.("./hooks.mjs", pathToFileURL(__filename));
    if (!plan.allowsEffects) stopEffects();
    for (const binding of plan.imports) names.set(...(await load(binding)));
    return null;
  });
  answer(loading);
  for (const number of "returns" in loading ? numbers : []) {
    const call = async () => {
      const result = new Function(...names.keys(), `return ${plan.calls[number]}`)(...names.values());
      if (!plan.isAsync && result instanceof Promise) result.catch(() => {});
      return encode(plan.isAsync ? await result : result);
    };
    answer(await attempt(call, true));
  }
  // Waits for no timer of the user's.
  process.exit(0);
}

main();
