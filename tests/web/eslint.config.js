import js from "@eslint/js";
import globals from "globals";

// What the tests hand to `page.evaluate` runs in the browser.
export default [js.configs.recommended, { languageOptions: { globals: { ...globals.node, ...globals.browser } } }];
