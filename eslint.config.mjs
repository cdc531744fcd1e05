import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** These folders touch no disk and no clock, so they run in a browser too. Each may import those before it. */
const PURE = ['base', 'model', 'analysis', 'render'];

/** Which folders of src/ each may import. docs/architecture.md gives the reasons. */
const LAYERS = {
  ...Object.fromEntries(PURE.map((layer, position) => [layer, PURE.slice(0, position)])),
  disk: [],
  sources: [...PURE, 'disk'],
  store: [...PURE, 'disk'],
  summaries: PURE,
  catalog: [...PURE, 'disk', 'sources', 'store'],
  engine: [...PURE, 'disk', 'sources', 'store', 'summaries', 'catalog', 'webview'],
  editor: [...PURE, 'summaries', 'engine', 'webview'],
  webview: PURE,
  cli: [...PURE, 'engine', 'mcp'],
  mcp: [...PURE, 'engine'],
};

const ENGINE_FRONT_DOOR = { regex: '/engine/(?!api$)', message: 'Import the engine itself, or types from engine/api.' };
const PROTOCOL_ONLY = {
  regex: '/webview/(?!(overview/)?protocol$)',
  message: 'Only the messages are shared with the page.',
};
const noNode = (layer) => ({ regex: '^node:', message: `${layer}/ runs in a browser too.` });

/** What a folder may not import even of the folders that it may use. */
const NARROWED = {
  ...Object.fromEntries(PURE.map((layer) => [layer, [noNode(layer)]])),
  webview: [
    noNode('webview'),
    { regex: '/protocol$', allowTypeImports: true, message: 'Its validation would end up in the page’s bundle.' },
  ],
  engine: [
    PROTOCOL_ONLY,
    { regex: '/tools/agent-trace', message: 'Only engine/traceBridge/ knows that program’s files.' },
  ],
  editor: [
    PROTOCOL_ONLY,
    { regex: '/engine(?!/api$)(/|$)', message: 'The engine runs in a worker. Import its types from engine/api.' },
  ],
  cli: [ENGINE_FRONT_DOOR],
  mcp: [ENGINE_FRONT_DOOR],
};

function importRule(layer, { files = `src/${layer}/**`, narrowed = NARROWED[layer] ?? [] } = {}) {
  const allowed = LAYERS[layer];
  const forbidden = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbidden.join('|')})(/|$)`,
      message: `${layer}/ may import: ${allowed.join(', ') || 'nothing'}.`,
    },
    ...narrowed,
  ];
  if (layer !== 'editor') patterns.push({ regex: '^vscode$', message: 'Only editor/ knows the editor.' });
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
  {
    files: ['src/editor/**'],
    ignores: ['src/editor/questions.ts'],
    rules: {
      'no-restricted-properties': ['error', { property: 'showInputBox', message: 'askForText keeps what was typed.' }],
    },
  },
  Object.keys(LAYERS).map((layer) => importRule(layer)),
  // An agent waits for every hook, so a hook imports only its own part of the engine, which loads sooner.
  importRule('cli', { files: 'src/cli/hook.ts', narrowed: [] }),
  importRule('engine', { files: 'src/engine/traceBridge/**', narrowed: [PROTOCOL_ONLY] }),
);
