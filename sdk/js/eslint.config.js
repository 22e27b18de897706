// For all the JavaScript in the repository. Most runs in the script engine and has its globals.

import js from "@eslint/js";

const GLOBALS = [
  "AbortController",
  "AbortSignal",
  "DOMException",
  "Headers",
  "Response",
  "TextDecoder",
  "TextEncoder",
  "URL",
  "URLSearchParams",
  "atob",
  "btoa",
  "clearInterval",
  "clearTimeout",
  "console",
  "crypto",
  "fetch",
  "performance",
  "queueMicrotask",
  "self",
  "setInterval",
  "setTimeout",
  "structuredClone",
];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: Object.fromEntries(GLOBALS.map((name) => [name, "readonly"])) },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  {
    // These files are where the globals come from.
    files: ["sdk/js/engine/prelude/*.js"],
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  {
    // These run in a browser, whose globals tsc checks.
    files: ["host/server/console/*.js"],
    rules: { "no-undef": "off" },
  },
];
