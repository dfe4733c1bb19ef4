import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "datasets/", "src/report/vendor/"] },
  js.configs.recommended,
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  { files: ["src/language/**"], languageOptions: { globals: globals.node } },
  { files: ["tests/**", "benches/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
