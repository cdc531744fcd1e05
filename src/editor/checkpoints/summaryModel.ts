import * as vscode from 'vscode';
import { asOneOf, asString } from '../../base/json';
import {
  endpointFault,
  endpointOf,
  HTTP_BACKENDS,
  httpSummarizer,
  MODEL_SERVICES,
  type ModelService,
} from '../../summaries/backends';
import type { Summarizer } from '../../summaries/summarizer';
import { notify, withoutIcons } from '../messages';
import { askForText } from '../questions';

const SECTION = 'baton.summaries';
const TITLE = 'Choose Summary Model';

interface Settings {
  backend: string;
  endpoint?: string;
  model?: string;
  /** An editor's model is named by its vendor and its id together. */
  vendor?: string;
}

const OFF = 'Off';
const EDITOR = "The editor's language model";
const OTHER = 'Another OpenAI-compatible endpoint';

/** Which model writes summaries, if any. The choice is in the user's settings, and each endpoint's key in secret storage. */
export class SummaryModel {
  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Asks the user. Leaving any step changes nothing. */
  async choose(): Promise<void> {
    const before = settings();
    const options: (vscode.QuickPickItem & { ask(): Promise<Settings | undefined> })[] = [
      { label: OFF, description: 'Nothing is sent anywhere', ask: () => Promise.resolve({ backend: 'off' }) },
      { label: EDITOR, ask: askForEditorModel },
      ...MODEL_SERVICES.map((service) => ({
        label: service.name,
        description: service.endpoint,
        ask: () => this.askForModel(service),
      })),
      { label: OTHER, ask: () => this.askForEndpoint() },
    ];
    const items = options.map((option) =>
      option.label === labelOf(before) ? markedInUse(option, before.model) : option,
    );
    const picked = await vscode.window.showQuickPick(items, {
      title: TITLE,
      placeHolder: 'Regenerate Checkpoint sends this model a masked extract of the session',
    });
    const chosen = await picked?.ask();
    if (!chosen) return;
    const configuration = vscode.workspace.getConfiguration(SECTION);
    for (const name of ['endpoint', 'model', 'vendor', 'backend'] as const) {
      await configuration.update(name, chosen[name], vscode.ConfigurationTarget.Global);
    }
    notify('info', describeChoice(chosen));
  }

  /** The model is called from the extension host, because only its `fetch` follows the editor's proxy settings. */
  async current(): Promise<Summarizer | undefined> {
    const { backend: name, model, ...rest } = settings();
    this.log.info(`The summary backend is "${name}", as ${SECTION}.backend says`);
    if (name === 'editor') return editorSummarizer({ model, vendor: rest.vendor });
    const backend = asOneOf(HTTP_BACKENDS, name);
    if (!backend) return undefined;
    if (!model) return { label: name, complete: () => Promise.reject(new Error(`${SECTION}.model is not set`)) };
    const endpoint = endpointOf({ backend, endpoint: rest.endpoint });
    return httpSummarizer({ backend, endpoint, model, apiKey: await this.secrets.get(secretName(endpoint)) });
  }

  private async askForEndpoint(): Promise<Settings | undefined> {
    const endpoint = await ask({
      prompt: 'The base address of the API',
      placeHolder: 'http://127.0.0.1:8080/v1',
      value: settings().endpoint,
      validateInput: (text) => endpointFault(text.trim()),
    });
    if (endpoint === undefined) return undefined;
    return this.askForModel({ backend: 'openai', endpoint: endpointOf({ backend: 'openai', endpoint }) });
  }

  private async askForModel(service: Omit<ModelService, 'name'>): Promise<Settings | undefined> {
    const { backend, endpoint } = service;
    const before = settings();
    const model = await ask({
      prompt: `The name of the model at ${endpoint}`,
      value: before.endpoint === endpoint ? before.model : undefined,
      validateInput: (text) => (text.trim() === '' ? 'Enter a model name.' : undefined),
    });
    if (model === undefined) return undefined;
    const keyless = MODEL_SERVICES.some((known) => known.endpoint === endpoint && !known.keyVariable);
    return keyless || (await this.askForKey(service)) ? { backend, endpoint, model } : undefined;
  }

  /** False where the user left the step. */
  private async askForKey({ endpoint, keyVariable }: Omit<ModelService, 'name'>): Promise<boolean> {
    const name = secretName(endpoint);
    const required = keyVariable !== undefined;
    const key = await ask({
      prompt: `The API key for ${endpoint}${required ? '' : ', if it needs one'}. It is kept in the editor's secret storage.`,
      password: true,
      value: await this.secrets.get(name),
      validateInput: (text) => (required && text.trim() === '' ? 'Enter a key.' : undefined),
    });
    if (key === undefined) return false;
    await (key === '' ? this.secrets.delete(name) : this.secrets.store(name, key));
    return true;
  }
}

/** Gives the row of the first list that stands for these settings. */
function labelOf(chosen: Settings): string {
  if (chosen.backend === 'editor') return EDITOR;
  const backend = asOneOf(HTTP_BACKENDS, chosen.backend);
  if (!backend) return OFF;
  const endpoint = endpointOf({ backend, endpoint: chosen.endpoint });
  return MODEL_SERVICES.find((service) => service.endpoint === endpoint)?.name ?? OTHER;
}

const markedInUse = <T extends vscode.QuickPickItem>(item: T, model?: string): T => ({
  ...item,
  description: `$(check) In use${model && item.label !== OFF ? `: ${withoutIcons(model)}` : ''}`,
});

const describeChoice = ({ model, vendor, endpoint }: Settings): string =>
  model === undefined
    ? 'Model summaries are off, so nothing is sent anywhere.'
    : `Regenerate Checkpoint now asks ${model} (${vendor ?? endpoint ?? ''}) for a summary.`;

/** A key is filed under its endpoint, so that changing the address never sends it elsewhere. */
const secretName = (endpoint: string): string => `${SECTION}.apiKey:${endpoint}`;

/** These are machine-scoped in the manifest, so a workspace's own settings file cannot set them. */
function settings(): Settings {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const read = (name: keyof Settings): string | undefined => asString(configuration.get(name))?.trim() || undefined;
  return {
    backend: read('backend') ?? 'off',
    endpoint: read('endpoint'),
    model: read('model'),
    vendor: read('vendor'),
  };
}

async function ask(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return (await askForText({ title: TITLE, ...options }))?.trim();
}

type EditorChoice = Pick<Settings, 'model' | 'vendor'>;

async function editorModels({ model: id, vendor }: EditorChoice = {}): Promise<vscode.LanguageModelChat[]> {
  // Some forks leave the API out.
  const { lm } = vscode as { lm?: Partial<typeof vscode.lm> };
  const models = (await lm?.selectChatModels?.({ id, vendor })) ?? [];
  if (models.length > 0) return models;
  throw new Error(`This editor offers no language model${id ? ` named ${id}` : ''}${vendor ? ` from ${vendor}` : ''}.`);
}

/** Settings that name no vendor are followed only where they leave no doubt about who gets the session's text. */
async function chosenEditorModel(choice: EditorChoice): Promise<vscode.LanguageModelChat> {
  const [model, ...others] = await editorModels(choice);
  if (model && others.every(({ vendor }) => vendor === model.vendor)) return model;
  throw new Error(`Several vendors offer it. Run ${TITLE} to choose one.`);
}

async function askForEditorModel(): Promise<Settings | undefined> {
  const before = settings();
  const items = (await editorModels()).map(({ id, name, vendor }) => {
    const item = { id, vendor, label: withoutIcons(name), detail: withoutIcons(vendor) };
    return id === before.model && vendor === before.vendor ? markedInUse(item) : item;
  });
  const picked = await vscode.window.showQuickPick(items, { title: TITLE, matchOnDetail: true });
  return picked && { backend: 'editor', model: picked.id, vendor: picked.vendor };
}

function editorSummarizer(choice: EditorChoice): Summarizer {
  return {
    label: choice.model ?? "the editor's model",
    async complete({ system, prompt }, signal) {
      const cancellation = new vscode.CancellationTokenSource();
      signal.addEventListener('abort', () => cancellation.cancel());
      try {
        const model = await chosenEditorModel(choice);
        const response = await model.sendRequest(
          // The API has no system role.
          [vscode.LanguageModelChatMessage.User(`${system}\n\n${prompt}`)],
          { justification: 'Baton asks the model to summarise a session for its checkpoint.' },
          cancellation.token,
        );
        let text = '';
        for await (const piece of response.text) text += piece;
        return text;
      } finally {
        cancellation.dispose();
      }
    },
  };
}
