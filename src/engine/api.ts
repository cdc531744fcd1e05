// The engine's types. This file holds no code, so importing it puts nothing of the engine into the extension host.

export type { CallerOptions, ToolCall } from './agents/caller';
export type { Connection } from './agents/connections';
export type { Installation } from './agents/launcher';
export type { SetupPlan } from './agents/setup';
export type { Reach } from '../sources/connector';
export type { Comparison, Side } from './files/diff';
export type { Ownership } from './files/owners';
export type { Preview, PreviewFile } from './files/preview';
export type { Skipped } from '../store/snapshots/manifest';
export type { Progress } from '../store/snapshots/privateIndex';
export type { Undone, UndoRecord } from './files/undo';
export type { Found } from './sessions/find';
export type { Hit } from './search/search';
export type { ViewFormat } from './look/show';
export type { Launch } from './resume/launch';
export type { TrashBatch } from './tidy/trash';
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
