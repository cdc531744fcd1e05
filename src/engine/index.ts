// What the CLI and the MCP server run in their own process. It leaves out the watcher and the timeline, which would
// slow the start of every command.

export { openAllProjectsEngine } from './allProjects';
export { createEngine, openEngine, openFolderEngine } from './engine';

// These choose a folder, or describe and check arguments, before there is an engine.
export { enabledCheckout } from '../actions/agents/enabledRoot';
export { AGENT_INSTRUCTIONS, RECOGNISED_AGENTS } from '../actions/agents/otherClients';
export { CONNECTABLE_AGENTS } from '../actions/agents/setup';
export { withTicked } from '../actions/files/restore';
export { VIEW_FORMATS } from '../actions/look/show';
export { AGENT_NAMES } from '../actions/resume/options';
export { checkAgentName } from '../actions/sessions/connect';
export { workspacePath } from '../actions/sessions/record';
export { summarizerFromEnv } from '../actions/summarizers';
export { findRoot } from '../workspace/folders';

// A command that ends after its search leaves the indexing to a process of its own.
export { runDetached, startDetached } from '../actions/look/searchIndexer';
