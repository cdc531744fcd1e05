import { join } from 'node:path';
import { digest, randomHex } from '../../disk/digest';
import { listFolder, readText } from '../../disk/read';
import { createExclusive, makeFolder, writeAtomic } from '../../disk/write';
import { briefingNamedIn, handedOver, handoffTag } from '../../model/handoff';
import type { Session } from '../../model/session';
import { firstRequest } from '../../model/state';
import { storyText } from '../../render/story/storyText';
import { outsideBriefingFolder } from '../../catalog/briefingFolders';
import { sessionDigest } from '../../catalog/listing';
import type { Workspace } from '../../catalog/workspace';
import { findCheckpoint, type Found } from '../sessions/find';
import type { Handoff } from './briefing';

/** Where one handoff's files lie. */
export class BriefingFiles {
  readonly folder: string;
  private readonly stem: string;
  private readonly inStore: boolean;

  /** The files go outside the workspace on request, and where the workspace is not enabled. */
  constructor(
    private readonly workspace: Workspace,
    private readonly handoff: Handoff,
    outside = false,
  ) {
    const { session, checkpoint, input } = handoff;
    this.inStore = workspace.store.isEnabled() && !outside;
    if (this.inStore) workspace.store.current.checkFormat();
    this.stem = checkpoint ? `${input.tag}-${checkpoint.id}` : input.tag;
    this.folder = this.inStore
      ? workspace.store.path('briefings')
      : outsideBriefingFolder(workspace.scope, sessionDigest(session.key));
    makeFolder(this.folder, 0o700);
  }

  /** Writes the uncut story, masked, and returns its file. */
  saveStory(): string {
    const { session, memory, later } = this.handoff.input;
    const file = this.pathOf(`${this.stem}.story.md`);
    const turns = [memory, ...later.map((link) => link.memory)].flatMap((one) => one.turns);
    if (turns.length > 0) writeAtomic(file, storyText(session.title, turns, firstRequest(memory)));
    return file;
  }

  /** Returns the briefing's file. One that the user has edited is never replaced. */
  saveBriefing(text: string): string {
    for (let suffix = digest(text, 6); ; suffix = randomHex(6)) {
      const file = this.pathOf(`${this.stem}-${suffix}.md`);
      if (createExclusive(file, text) || readText(file) === text) return file;
    }
  }

  private pathOf(name: string): string {
    return this.inStore ? this.workspace.store.path('briefings', name) : join(this.folder, name);
  }
}

/** Finds a briefing's session by the file's name. It gives undefined where this workspace has no such session. */
export function subjectOfBriefing(workspace: Workspace, file: string): Found | undefined {
  const { name = '', checkpoint } = briefingNamedIn(file) ?? {};
  const session = workspace.sessions().find(({ key }) => sessionDigest(key) === handedOver(name));
  return session && (checkpoint ? findCheckpoint(workspace, checkpoint) : { session });
}

/** The briefings and stories of a session that lie in the store. */
export function savedBriefings(workspace: Workspace, session: Session): string[] {
  const folder = workspace.store.path('briefings');
  const tag = handoffTag(sessionDigest(session.key));
  return listFolder(folder).flatMap(({ name }) => (name.startsWith(tag) ? join(folder, name) : []));
}
