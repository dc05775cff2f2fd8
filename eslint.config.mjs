import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "public/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-eval": "error", "no-implied-eval": "error", "no-var": "error", "prefer-const": "error" } },
  {
    // Classic scripts, which share the `casebook` object that site.js declares.
    files: ["static/**/*.js", "src/**/*.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, casebook: "readonly" } },
    rules: { strict: ["error", "global"] },
  },
  { files: ["static/site.js"], languageOptions: { globals: { casebook: "off" } } },
  { files: ["editors/vscode/*.js"], languageOptions: { sourceType: "commonjs" } },
  {
    // Tests run in Node, and hand functions to the browser.
    files: ["**/*.mjs"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
