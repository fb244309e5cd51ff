// Finds and compiles the project's files as its bundler or test runner would, and writes none.

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const plan = require("./plan.json");

const ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs"];
const NEEDS_COMPILER = /\.([cm]?ts|[jt]sx)$/;
const HAS_MODULE_SYNTAX = /^\s*(import|export)(\s+\w|\s*["'{*])/m;
const ONLY_IN_MODULES = /\bimport\.meta\b|^(\S.*= )?await /m;

const isFile = (file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
const realPath = (file) => (isFile(file) ? fs.realpathSync(file) : file);
const unsaved = new Map(Object.entries(plan.unsaved).map(([file, text]) => [realPath(file), text]));
const read = (file) => unsaved.get(file) ?? fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
const source = realPath(plan.source);

/** Whether a file is the project's, and not a package's or the driver's. */
function isOwn(file) {
  const way = path.relative(path.dirname(source), file).split(path.sep);
  const isCode = path.isAbsolute(file) && ENDINGS.includes(path.extname(file));
  return isCode && !way.includes("node_modules") && path.dirname(file) !== __dirname;
}

function nearest(from, name) {
  const folder = path.dirname(from);
  if (folder === from) return undefined;
  return isFile(path.join(folder, name)) ? path.join(folder, name) : nearest(folder, name);
}

/** The compiler's options, with those that they extend. `base` is where their paths start. */
function readOptions(file) {
  if (!file || !isFile(file)) return {};
  // It is JSON with comments.
  const { extends: parents = [], compilerOptions: own = {} } = new Function(`return (${read(file)}\n)`)();
  const beside = (name) => path.resolve(path.dirname(file), name);
  const inherited = [parents].flat().map((it) => readOptions(beside(it.replace(/(\.json)?$/, ".json"))));
  const base = (own.baseUrl ?? own.paths) ? { base: beside(own.baseUrl ?? ".") } : {};
  return Object.assign({}, ...inherited, own, base);
}

const options = readOptions(nearest(source, "tsconfig.json") ?? nearest(source, "jsconfig.json"));

/** The file that one of the project's imports means, unless that is a package. */
function locate(specifier, importer) {
  const aliased = Object.entries(options.paths ?? {}).flatMap(([pattern, targets]) => {
    const [start, end] = pattern.split("*");
    const fits = end === undefined ? specifier === start : specifier.startsWith(start);
    return fits ? targets.map((it) => it.replace("*", specifier.slice(start.length))) : [];
  });
  const bases = specifier.startsWith(".")
    ? [path.resolve(path.dirname(importer), specifier)]
    : [...aliased, ...(options.baseUrl ? [specifier] : [])].map((it) => path.resolve(options.base, it));
  const candidates = bases.flatMap((base) => [
    ...(NEEDS_COMPILER.test(importer) ? [base.replace(/\.([cm]?)js$/, ".$1ts")] : []),
    base,
    ...["ts", "tsx"].map((it) => base.replace(/\.([cm]?)jsx?$/, `.$1${it}`)),
    ...["", "/index"].flatMap((index) => ENDINGS.map((ending) => base + index + ending)),
  ]);
  const found = candidates.find((it) => unsaved.has(it) || isFile(it));
  return found && realPath(found);
}

/** One of the project's packages, or one that its test runner brings along. */
function installed(name) {
  const own = Module.createRequire(source);
  for (const holder of [undefined, "tsx", "vite", "vitest"]) {
    try {
      return (holder ? Module.createRequire(own.resolve(`${holder}/package.json`)) : own)(name);
    } catch {
      continue;
    }
  }
}

function findCompiler() {
  const { experimentalDecorators, useDefineForClassFields } = options;
  const shared = { experimentalDecorators, useDefineForClassFields };
  const esbuild = installed("esbuild");
  if (esbuild) {
    return (file, format) =>
      esbuild.transformSync(read(file), {
        loader: path.extname(file).replace(/^\.[cm]?/, ""),
        format: format === "module" ? "esm" : "cjs",
        target: `node${process.versions.node}`,
        jsx: "automatic",
        keepNames: true,
        sourcefile: file,
        tsconfigRaw: { compilerOptions: shared },
      }).code;
  }
  const typescript = installed("typescript");
  if (!typescript?.transpileModule) return null;
  return (file, format) => {
    const module = format === "module" ? "esnext" : "commonjs";
    const compilerOptions = { ...shared, module, target: "es2022", jsx: "react-jsx", esModuleInterop: true };
    const fileName = file.replace(/\.[cm]([jt]s)$/, ".$1");
    return typescript.transpileModule(read(file), { fileName, compilerOptions }).outputText;
  };
}

let compiler;
/** While this is set, what reaches outside the process is the compiler's doing. */
const state = { isCompiling: false };

function withCompiler(use) {
  const before = state.isCompiling;
  state.isCompiling = true;
  try {
    if (compiler === undefined) compiler = findCompiler();
    return use(compiler);
  } finally {
    state.isCompiling = before;
  }
}

function formatOf(file) {
  if (/\.c[jt]s$/.test(file)) return "commonjs";
  const manifest = nearest(file, "package.json");
  if (/\.m[jt]s$/.test(file) || (manifest && JSON.parse(read(manifest)).type === "module")) {
    return "module";
  }
  const text = read(file);
  const staysModule = () => ONLY_IN_MODULES.test(text) || withCompiler((it) => !it);
  return HAS_MODULE_SYNTAX.test(text) && staysModule() ? "module" : "commonjs";
}

/** The JavaScript that Node is given for a file. */
function code(file, format) {
  const text = read(file);
  const isPlain = !NEEDS_COMPILER.test(file);
  if (isPlain && (format === "module" || !HAS_MODULE_SYNTAX.test(text))) return text;
  return withCompiler((compile) => {
    if (compile) return compile(file, format);
    if (isPlain) return text;
    if (Module.stripTypeScriptTypes) return Module.stripTypeScriptTypes(text);
    throw new Error("this Node needs typescript, tsx or esbuild in the project's node_modules");
  });
}

function hookRequire() {
  const resolve = Module._resolveFilename;
  Module._resolveFilename = function (specifier, parent, ...rest) {
    const isOurs = parent?.filename && isOwn(parent.filename) && !state.isCompiling;
    const found = isOurs && !Module.isBuiltin(specifier) && locate(specifier, parent.filename);
    return found || resolve.call(this, specifier, parent, ...rest);
  };
  const usual = Module._extensions[".js"];
  const load = (module, file) =>
    isOwn(file) && !state.isCompiling ? module._compile(code(file, "commonjs"), file) : usual(module, file);
  for (const ending of ENDINGS) Module._extensions[ending] = load;
}

module.exports = { code, formatOf, hookRequire, isOwn, locate, plan, source, state };
