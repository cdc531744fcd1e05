import { basename, dirname, join } from 'node:path';
import { pacer } from '../../../../disk/pace';
import { signatureOf } from '../../../../disk/read';
import { asString } from '../../../../base/json';
import type { Problem } from '../../../../base/problem';
import { byNewest, latest } from '../../../../base/time';
import type { Files } from '../../../files';
import type { Loaded } from '../../../readers/documentReader';
import { documentAt, documentKind, jsonFormat, problemsOf, revisionOf } from '../../../readers/documents';
import type { Scope } from '../../../scope';
import { inAnotherProject, type Found, type FoundSession, type WatchTarget } from '../../../source';
import { outlineOf, UNDER_WAY } from '../progress';
import { endsKind, recordsFormat } from '../recordFiles';
import { interleaved } from '../thread';
import { checklistIn } from './actions';
import { entriesOf } from './entries';
import { placesOf, type Place } from './places';
import { folderIn, reportsIn } from './results';
import { STEPS } from './steps';

// Task folders are the format of Roo Code, of older Kilo Code, and of Cline's CLI 2 and the older build of its extension.

export interface TaskParts {
  folder: string;
  isRoo: boolean;
  /** These are the folders of the tasks that it delegated to. */
  subtasks: string[];
}

interface Task {
  folder: string;
  cwd: string;
  /** The id of the task that delegated to it, or of the first in such a line. */
  parent?: string;
}

const TIMELINE = 'ui_messages.json';
const HISTORY = 'api_conversation_history.json';
const ITEM = 'history_item.json';
const todoFile = (folder: string): string => join(folder, `focus_chain_taskid_${basename(folder)}.md`);

const OUTLINE = endsKind('cline-task', (fromStart, fromEnd) => outlineOf(STEPS, fromStart, fromEnd));
const NAMED_FOLDER = endsKind('cline-task-folder', ([first]) => first && folderIn(first));
const CLINE_LIST = documentKind(
  recordsFormat((items) => new Map(items.map((item) => [item.id, asString(item.cwdOnTaskInitialization)]))),
);
const ROO_ITEM = {
  savedAs: 'roo-item',
  ...documentKind(
    jsonFormat((item) => ({ cwd: asString(item.workspace), parent: asString(item.rootTaskId ?? item.parentTaskId) })),
  ),
};
const ALL_STEPS = documentKind(
  recordsFormat((records) => records.map((record) => STEPS.read(record))),
  { large: true },
);
const REPORTS = documentKind(recordsFormat(reportsIn), { large: true });
const TODOS = documentKind({ parse: checklistIn });

export async function findTasks(scope: Scope, files: Files): Promise<Found<TaskParts>> {
  const found: Found<TaskParts> = { sessions: [], looked: [], skipped: [], problems: [], watch: [] };
  for (const place of placesOf(scope, files, found)) await findIn(place, scope, files, found);
  return { ...found, sessions: found.sessions.sort((a, b) => byNewest(a.updatedAt, b.updatedAt)) };
}

async function findIn(place: Place, scope: Scope, files: Files, found: Found<TaskParts>): Promise<void> {
  const tasksFolder = join(place.folder, 'tasks');
  const stateFolder = join(place.folder, 'state');
  const list = documentAt(CLINE_LIST, stateFolder, join(stateFolder, 'taskHistory.json'), files);
  if (list) found.watch.push({ folder: stateFolder, depth: 0 });
  found.problems.push(...problemsOf([list]));
  const tasks = new Map<string, Task>();
  const foreign = new Set<string>();
  const pace = pacer();
  for (const { name: id } of files.list(tasksFolder, found.problems).filter((entry) => entry.isDirectory())) {
    const folder = join(tasksFolder, id);
    const item = documentAt(ROO_ITEM, folder, join(folder, ITEM), files);
    const listed = item?.value?.cwd || list?.value?.get(id);
    // A new task is not in the list yet, and older versions kept the list in the editor's database.
    const history = listed ? undefined : documentAt(NAMED_FOLDER, folder, join(folder, HISTORY), files);
    const cwd = listed || history?.value;
    if (cwd === undefined) {
      found.problems.push(...problemsOf([item, history]));
      found.skipped.push({ file: folder, cause: 'it does not say which project it belongs to' });
    } else if (scope.includes(cwd)) {
      found.problems.push(...problemsOf([item]));
      tasks.set(id, { folder, cwd, parent: item?.value?.parent });
    } else {
      foreign.add(folder);
      found.skipped.push(inAnotherProject(folder, cwd));
    }
    await pace();
  }
  for (const [task, subtasks] of families(tasks)) {
    const head = headOf(task, subtasks, place.agent, files);
    if (head) found.sessions.push(head);
    else found.skipped.push({ file: task.folder, cause: 'it is empty' });
    await pace();
  }
  found.looked.push(tasksFolder);
  found.watch.push(watchOf(tasksFolder, foreign));
}

/** A task's folder also holds a git repository of checkpoints and temporary files, which tell nothing. */
const watchOf = (folder: string, foreign: ReadonlySet<string>): WatchTarget => ({
  folder,
  depth: 1,
  ignored(path) {
    const task = dirname(path);
    if (dirname(task) !== folder) return foreign.has(path);
    return foreign.has(task) || !([TIMELINE, HISTORY, ITEM].includes(basename(path)) || path === todoFile(task));
  },
});

/** Gives each task that the user started, with the folders of all tasks below it. */
function families(tasks: ReadonlyMap<string, Task>): Map<Task, string[]> {
  const grouped = new Map<Task, string[]>();
  for (const task of tasks.values()) {
    const line = new Set([task]);
    let root = task;
    for (let above; (above = tasks.get(root.parent ?? '')) && !line.has(above); root = above) line.add(above);
    grouped.set(root, [...(grouped.get(root) ?? []), ...(root === task ? [] : [task.folder])]);
  }
  return grouped;
}

/** Gives the files besides the timeline that a task's entries come from. */
const companionOf = (folder: string, isRoo: boolean): string => (isRoo ? join(folder, HISTORY) : todoFile(folder));

function headOf(task: Task, subtasks: string[], agent: string, files: Files): FoundSession<TaskParts> | undefined {
  const { folder, cwd } = task;
  const isRoo = agent !== 'cline';
  const folders = [folder, ...subtasks];
  const timelines = folders.map((each) => documentAt(OUTLINE, each, join(each, TIMELINE), files));
  const [own, ...delegated] = timelines;
  const problems: Problem[] = problemsOf(timelines);
  if (!own || (!own.value?.startedAt && problems.length === 0)) return undefined;

  const companions = folders.map((each) => companionOf(each, isRoo));
  const { progress = UNDER_WAY, firstPrompt = null, startedAt = null } = own.value ?? {};
  const updatedAt = latest('', ...timelines.map((timeline) => timeline?.value?.updatedAt)) || own.modifiedAt;
  // A task rests while its subtask works, and its last step then looks like a request for approval.
  const atWork = progress.stop ? undefined : delegated.find((timeline) => timeline?.value?.updatedAt === updatedAt);
  const { turn, detail } = atWork?.value?.progress ?? progress;
  const paths = [...folders.map((each) => join(each, TIMELINE)), ...companions];
  const stats = paths.map((path) => files.stat(path, problems));
  return {
    source: 'cline',
    id: basename(folder),
    agent,
    title: null,
    firstPrompt,
    cwd,
    startedAt,
    updatedAt,
    liveness: { turn, detail, presence: 'unknown', seenAt: updatedAt },
    stop: progress.stop,
    file: join(folder, TIMELINE),
    files: paths.filter((_, index) => stats[index]),
    revision: [revisionOf(timelines), ...stats.slice(folders.length).map(signatureOf)].join(' '),
    problems,
    parts: { folder, isRoo, subtasks },
  };
}

export function loadTask({ folder: main, isRoo, subtasks }: TaskParts, files: Files): Loaded {
  const tasks = [main, ...subtasks].map((folder) => {
    const [timeline, companion] = [join(folder, TIMELINE), companionOf(folder, isRoo)];
    for (const path of [timeline, companion]) files.doubt(path);
    return {
      subagent: folder === main ? undefined : basename(folder),
      steps: documentAt(ALL_STEPS, folder, timeline, files),
      reports: isRoo ? documentAt(REPORTS, folder, companion, files) : undefined,
      todos: isRoo ? undefined : documentAt(TODOS, folder, companion, files),
    };
  });
  const all = tasks.flatMap(({ steps, reports, todos }) => [steps, reports, todos]);
  return {
    revision: revisionOf(all),
    contents() {
      const threads = tasks.map(({ subagent, steps, reports, todos }) =>
        entriesOf({
          steps: steps?.value ?? [],
          reports: reports?.value ?? [],
          savedTodos: todos?.value,
          isRoo,
          subagent,
        }),
      );
      return { entries: interleaved(threads), problems: problemsOf(all) };
    },
  };
}
