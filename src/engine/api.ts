// The engine's types. This file holds no code, so importing it puts nothing of the engine into the extension host.

export type { CallerOptions, ToolCall } from '../actions/agents/caller';
export type { Connection } from '../actions/agents/connections';
export type { Installation } from '../actions/agents/launcher';
export type { SetupPlan } from '../actions/agents/setup';
export type { Comparison, Side } from '../actions/files/diff';
export type { Ownership } from '../actions/files/owners';
export type { Preview, PreviewFile, Skipped } from '../actions/files/restore';
export type { Undone, UndoRecord } from '../actions/files/undo';
export type { Found } from '../actions/find';
export type { Hit } from '../actions/look/search';
export type { ViewFormat } from '../actions/look/show';
export type { Launch } from '../actions/resume/launch';
export type { TrashBatch } from '../actions/tidy/trash';
export type { AllProjectsEngine } from './allProjects';
export type { Engine, EngineOptions } from './engine';
export type { ClientGuide } from './methods/agents';
export type { Against } from './methods/files';
export type { HandoffSummary, ResumeWay } from './methods/resume';
export type { SessionContents } from './methods/sessions';
export type { FolderChange, FolderState, ListedSession } from './live/changeFeed';
export type { Policy } from './live/folderWatch';
export type { LiveEngine } from './live/liveEngine';
export type { TimelineView } from './live/presenter';
export type { EngineWorker } from './worker/engineWorker';
