// Paths are from the repository's root, where `./dev lint` runs ESLint.
import js from '@eslint/js';
import globals from 'globals';

const PAGE = 'core/src/cu_core/browser/chromium/page/**/*.js';
const KERNEL = 'core/src/cu_core/runtimes/builtin/kernel/js';
const readonly = (...names) => Object.fromEntries(names.map(name => [name, 'readonly']));

// The page scripts run joined in one scope, so a top-level `origin` in one would hide the browser's from all.
const noHiddenGlobal = {
  create: context => ({
    Program(program) {
      for (const { name, identifiers } of context.sourceCode.scopeManager.acquire(program, true).variables) {
        if (Object.hasOwn(globals.browser, name) || Object.hasOwn(globals.es2025, name)) {
          context.report({ node: identifiers[0], message: `'${name}' would hide a global from the other page scripts.` });
        }
      }
    },
  }),
};

const replaceable = Object.keys(globals.es2025).filter(name => !['globalThis', 'undefined', 'NaN', 'Infinity'].includes(name));

export default [
  { ignores: ['.venv', '.cache', 'dist', 'tests/oracle/snippets'] },
  js.configs.recommended,
  { linterOptions: { reportUnusedDisableDirectives: 'error' } },
  {
    files: [PAGE],
    languageOptions: { globals: { ...globals.browser, ...readonly('cuEarly', 'cuReceipt') } },
    plugins: { cu: { rules: { 'no-hidden-global': noHiddenGlobal } } },
    rules: { 'cu/no-hidden-global': 'error', 'no-throw-literal': 'error' },
  },
  {
    files: [`${KERNEL}/**/*.js`],
    languageOptions: { globals: readonly('host', 'native', 'replyTo', 'operations') },
    rules: {
      'no-restricted-globals': ['error', ...replaceable.map(name => ({ name, message: 'A cell can replace it: import it from builtins.js.' }))],
    },
  },
  { files: ['adapters/pi/**/*.js', 'adapters/mcp_clients/**/*.js', 'tests/**/*.mjs'], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ['core/src/cu_core/runtimes/codex/*.js'], languageOptions: { globals: readonly('cua', 'nodeRepl') } },
  { files: ['core/src/cu_core/watch/page/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['adapters/claude_code/**/*.js'], languageOptions: { globals: readonly('h') } },
  { files: ['core/src/cu_core/desktop/linux/wayland/*.js'], languageOptions: { sourceType: 'script' } },
  {
    files: ['core/src/cu_core/approvals/scripts/*.js'],
    languageOptions: { sourceType: 'script', globals: readonly('ObjC', '$') },
  },
];
