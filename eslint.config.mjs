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
  engine: ['session', 'disk', 'sources', 'store', 'summaries', 'workspace', 'actions', 'webview'],
  editor: ['session', 'summaries', 'engine', 'webview'],
  webview: ['session'],
  cli: ['session', 'engine', 'mcp'],
  mcp: ['session', 'engine'],
};

const ENGINE_FRONT_DOOR = { regex: '/engine/(?!api$)', message: 'Import the engine itself, or types from engine/api.' };
const PROTOCOL_ONLY = { regex: '/webview/(?!protocol$)', message: 'Only the messages are shared with the page.' };
const noNode = (layer) => ({ regex: '^node:', message: `${layer}/ runs in a browser too.` });

/** What a folder may not import even of the folders that it may use. */
const NARROWED = {
  session: [noNode('session')],
  webview: [
    noNode('webview'),
    { regex: '/protocol$', allowTypeImports: true, message: 'Its validation would end up in the page’s bundle.' },
  ],
  engine: [PROTOCOL_ONLY],
  editor: [
    PROTOCOL_ONLY,
    { regex: '/engine(?!/api$)(/|$)', message: 'The engine runs in a worker. Import its types from engine/api.' },
  ],
  cli: [ENGINE_FRONT_DOOR],
  mcp: [ENGINE_FRONT_DOOR],
};

function importRule(layer, allowed, files = `src/${layer}/**`) {
  const forbidden = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbidden.join('|')})(/|$)`,
      message: `${layer}/ may import: ${allowed.join(', ') || 'nothing'}.`,
    },
    ...(NARROWED[layer] ?? []),
  ];
  if (layer !== 'editor') patterns.push({ regex: '^vscode$', message: 'Only editor/ knows the editor.' });
  if (files === 'src/actions/**')
    patterns.push({ regex: '/sources/agent-trace', message: 'Only actions/traceBridge/ knows that program’s files.' });
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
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
  // An agent waits for every hook, so a hook goes round the engine, which takes longer to load.
  importRule('cli', ['session', 'actions'], 'src/cli/hook.ts'),
  importRule('actions', LAYERS.actions, 'src/actions/traceBridge/**'),
);
