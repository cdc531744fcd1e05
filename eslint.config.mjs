import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Which folders of src/ each may import. docs/architecture.md gives the reasons. */
const LAYERS = {
  session: [],
  disk: [],
  sources: ['session', 'disk'],
  store: ['session', 'disk'],
  summaries: ['session'],
  workspace: ['session', 'disk', 'sources', 'store'],
  actions: ['session', 'disk', 'sources', 'store', 'summaries', 'workspace'],
  editor: ['session', 'workspace', 'actions', 'webview'],
  webview: ['session'],
  cli: ['session', 'workspace', 'actions', 'mcp'],
  mcp: ['session', 'workspace', 'actions'],
};

function importRule(layer, allowed, folder = layer) {
  const forbidden = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbidden.join('|')})/`,
      message: `${layer}/ may import: ${allowed.join(', ') || 'nothing'}.`,
    },
  ];
  if (layer !== 'editor') patterns.push({ regex: '^vscode$', message: 'Only editor/ knows the editor.' });
  if (layer === 'session' || layer === 'webview')
    patterns.push({ regex: '^node:', message: `${layer}/ runs in a browser too.` });
  if (layer === 'editor')
    patterns.push({ regex: '/webview/(?!protocol$)', message: 'Only the message types are shared.' });
  if (folder === 'actions')
    patterns.push({ regex: '/sources/agent-trace', message: 'Only actions/traceBridge/ knows that program’s files.' });
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', '.cache', 'test/fixtures'] },
  js.configs.recommended,
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  { files: ['{test,bench}/**/*.ts'], extends: [ts.configs.recommended] },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  Object.entries(LAYERS).map(([layer, allowed]) => importRule(layer, allowed)),
  importRule('actions', LAYERS.actions, 'actions/traceBridge'),
);
