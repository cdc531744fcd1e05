import { searchSessions } from '../../src/engine/search/search';

export async function hitsIn(workspaces, text, options = {}) {
  const hits = [];
  await searchSessions([workspaces].flat(), text, { onHit: (hit) => hits.push(hit), ...options });
  return hits;
}

/** The hits of a search that parses every session, as it does when it knows of no files. */
export async function plainHitsIn(workspace, text) {
  workspace.logs.filesOf = () => undefined;
  try {
    return await hitsIn(workspace, text);
  } finally {
    delete workspace.logs.filesOf;
  }
}
