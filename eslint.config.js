import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", ".fuzz/target", ".fuzz/corpus", "tests/fixtures"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { ignores: ["www/**"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["www/**"], languageOptions: { globals: { BUILD: "readonly", BUILD_BASE: "readonly" } } },
  { files: ["www/worker/**"], languageOptions: { globals: { ...globals.worker, ...globals.serviceworker } } },
  // Tests and benchmarks hand functions to the page.
  {
    files: ["www/**", "tests/**", "benches/**"],
    ignores: ["www/worker/**"],
    languageOptions: { globals: globals.browser },
  },
];
