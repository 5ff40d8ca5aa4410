import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["assets/*.js"], languageOptions: { globals: globals.browser } },
  // The adapter that the command line prints. It is linted from its own folder.
  { files: ["*.mjs"], languageOptions: { globals: globals.node } },
  // Tests run in Node, and send functions to the browser.
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
