// Hands the project's ES modules to the loader.

import { isBuiltin } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import loader from "./loader.cjs";

function ownFile(url) {
  const file = url?.startsWith("file:") && fileURLToPath(url);
  return file && loader.isOwn(file) && file;
}

export function resolve(specifier, context, next) {
  const importer = ownFile(context.parentURL);
  const found = importer && !isBuiltin(specifier) && loader.locate(specifier, importer);
  return found ? { url: pathToFileURL(found).href, shortCircuit: true } : next(specifier, context);
}

export function load(url, context, next) {
  const file = ownFile(url);
  if (!file) return next(url, context);
  const format = loader.formatOf(file);
  // Without a source, Node hands the file to `require`.
  return { format, source: format === "module" ? loader.code(file, format) : null, shortCircuit: true };
}
