// What the CLI and the MCP server run in their own process. It leaves out the watcher and the timeline, which would
// slow the start of every command.

export { openAllProjectsEngine } from './allProjects';
export { createEngine, openEngine, openFolderEngine } from './engine';

// These choose a folder, or describe and check arguments, before there is an engine.
export { callerFolder } from './agents/caller';
export { findEnabledRoot } from './agents/enabledRoot';
export { refreshOlderLauncher } from './agents/launcher';
export { AGENT_INSTRUCTIONS, RECOGNISED_AGENTS } from './agents/otherClients';
export { CONNECTABLE_AGENTS } from './agents/setup';
export { PROJECT_VARIABLE } from '../sources/connector';
export { withTicked } from './files/restore';
export { VIEW_FORMATS } from './look/show';
export { AGENT_NAMES } from './resume/options';
export { checkAgentName } from './sessions/connect';
export { workspacePath } from './sessions/record';
export { summarizerFromEnv } from './checkpoints/summarizers';
export { findRoot } from '../disk/gitFolders';

// A command that ends after its search leaves the indexing to a process of its own.
export { runDetached, startDetached } from './search/indexer';
