// Finds the usual mistakes in a script's exports, and says how to mend each.

import { KINDS } from "./extensions.js";
import { isObject, kindOf } from "./values.js";

const EXAMPLE = "`export const tools = { NAME: { description, parameters, run(input) {} } }`";
const KNOWN = Object.keys(KINDS).join(", ");

/**
 * Other exports are allowed, since a script may share its functions with its tests.
 *
 * @param {Record<string, unknown>} script
 * @param {string} file
 */
export function checkExports(script, file) {
  if ("default" in script) {
    throw new Error(`${file} has \`export default\`. Export each kind by name, as in ${EXAMPLE}`);
  }
  for (const kind of Object.keys(KINDS)) {
    if (kind in script && !isObject(script[kind])) {
      throw new Error(
        `\`${kind}\` in ${file} is ${kindOf(script[kind])}. Make it an object with a key for ` +
          `each name: \`export const ${kind} = { NAME: { ... } }\``,
      );
    }
    const near = Object.keys(script).find((name) => isNear(name, kind) && isObject(script[name]));
    if (near && !(kind in script)) {
      throw new Error(`${file} exports \`${near}\`. Rename it \`${kind}\`, or do not export it`);
    }
  }
  if (!Object.keys(KINDS).some((kind) => kind in script)) {
    throw new Error(`${file} exports none of ${KNOWN}. Export one, as in ${EXAMPLE}`);
  }
}

/**
 * Other keys are allowed, since its functions may use them through `this`.
 *
 * @param {string} kind
 * @param {any} definition
 * @param {string} place
 */
export function checkDefinition(kind, definition, place) {
  const { method, details } = KINDS[kind];
  const keys = ["description", ...details];
  const shape = `\`{ ${[...keys, ...(method ? [`${method}() {}`] : [])].join(", ")} }\``;
  if (!isObject(definition)) {
    throw new Error(`${place} is ${kindOf(definition)}. Make it an object: ${shape}`);
  }
  if (method && typeof definition[method] !== "function") {
    throw new Error(`${place} has no function \`${method}\`. Write it as ${shape}`);
  }
  for (const key of keys.filter((key) => !(key in definition))) {
    const standsFor = (/** @type {string} */ other) =>
      isNear(other, key) || (key === "parameters" && /schema$|^(params|args|input)$/i.test(other));
    const near = Object.keys(definition).find(standsFor);
    if (near) {
      throw new Error(`${place} has the key \`${near}\`. Rename it \`${key}\``);
    }
  }
}

/**
 * Whether the words differ by no more than letter case and one slip of the fingers.
 *
 * @param {string} written
 * @param {string} meant
 * @returns {boolean}
 */
function isNear(written, meant) {
  const [a, b] = [written.toLowerCase(), meant.toLowerCase()];
  let same = 0;
  while (same < a.length && a[same] === b[same]) {
    same += 1;
  }
  const [restA, restB] = [a.slice(same), b.slice(same)];
  return (
    restA.slice(1) === restB.slice(1) ||
    restA.slice(1) === restB ||
    restA === restB.slice(1) ||
    restA === restB[1] + restB[0] + restB.slice(2)
  );
}
