import { join } from 'node:path';
import pLimit from 'p-limit';
import { pacer } from '../disk/pace';
import { KnownSecrets, maskAll } from '../analysis/secrets/mask';
import type { Entry } from '../model/entry';
import type { Session } from '../model/session';
import { sourceById } from '../sources';
import { LinesReader, type LinesFile } from '../sources/readers/linesReader';
import type { SessionReader } from '../sources/source';
import type { TranscriptCopy } from '../store/transcriptCopy';
import { pathInCheckout } from './sessionStream';

/** These fields tie entries together, and masking could take a long id for a secret. */
const ID_FIELDS = new Set(['key', 'subagent', 'from', 'requestId']);

export interface CopyUpdate {
  /** The entries are masked. */
  entries: Entry[];
  /** The entries take the place of the whole copy. */
  replaces: boolean;
}

/** Follows a pinned session's transcript, and works out what its copy lacks. It writes nothing itself. */
export class TranscriptCopier {
  private reader?: SessionReader;
  private savedBytes = 0;
  private readonly secrets = new KnownSecrets();
  private readonly inTurn = pLimit(1);

  constructor(
    readonly copy: TranscriptCopy,
    private readonly openTranscript: () => SessionReader | undefined,
  ) {}

  /** Reads what is new, and hands it to `save`. After a failure, the next call starts from the beginning. */
  update(session: Session, save: (update: CopyUpdate) => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      try {
        await save(await this.nextUpdate(session));
        this.savedBytes = this.copy.size();
      } catch (error) {
        this.reader = undefined;
        throw error;
      }
    });
  }

  private async nextUpdate(session: Session): Promise<CopyUpdate> {
    const { keys, isDamaged } = await this.copy.contents();
    if (isDamaged || this.copy.size() < this.savedBytes) this.reader = undefined;
    const { entries, isWhole } = await this.readTranscript();
    const isRevised = sourceById(session.source)?.revisesEntries === true;
    const mendsDamage = isDamaged && entries.filter(({ key }) => keys.has(key)).length >= keys.size;
    const replaces = isWhole && (isRevised || mendsDamage);
    const wanted = replaces ? entries : entries.filter(({ key }) => !keys.has(key));
    const masked: Entry[] = [];
    const pace = pacer();
    for (const entry of wanted) {
      masked.push(this.masked(placed(session, entry)));
      await pace();
    }
    return { entries: masked, replaces };
  }

  /** `isWhole` tells that these are all of the transcript's entries, and that nothing in it was damaged. */
  private async readTranscript(): Promise<{ entries: Entry[]; isWhole: boolean }> {
    const entries: Entry[] = [];
    let isWhole = this.reader === undefined;
    this.reader ??= this.openTranscript();
    const outcome = await this.reader?.read({
      entry: (entry) => {
        this.secrets.learnFrom(entry);
        entries.push(entry.kind === 'file' ? { ...entry, written: undefined } : entry);
      },
      // The session's own log reports damage in the transcript.
      problem: () => (isWhole = false),
    });
    if (outcome !== 'rewritten') return { entries, isWhole: isWhole && entries.length > 0 };
    this.reader = undefined;
    return this.readTranscript();
  }

  private masked(entry: Entry): Entry {
    const ids = Object.entries(entry).filter(([name]) => ID_FIELDS.has(name));
    return { ...this.secrets.hideIn(maskAll(entry)), ...Object.fromEntries(ids) };
  }
}

/** Makes an entry's path relative to the checkout, which may move while the copy lasts. */
function placed(session: Session, entry: Entry): Entry {
  if (entry.kind === 'file') {
    const path = pathInCheckout(session, entry.path);
    return path ? { ...entry, path } : { ...entry, outside: true };
  }
  if (entry.kind !== 'note' || entry.note.file === undefined) return entry;
  return { ...entry, note: { ...entry.note, file: pathInCheckout(session, entry.note.file) ?? entry.note.file } };
}

/** Reads a copy as if it were the transcript. `exists` is asked on each read, since a clean-up can take the copy. */
export function copyReader(copy: TranscriptCopy, { checkout }: Session, exists: () => boolean): SessionReader {
  const createParser: LinesFile['createParser'] = () => {
    // Undoing a clean-up can join two copies that overlap.
    const seen = new Set<string>();
    return (record, emit) => {
      const entry = copy.parse(record);
      if (seen.has(entry.key)) return;
      seen.add(entry.key);
      emit(entry.kind === 'file' && !entry.outside ? { ...entry, path: join(checkout, entry.path) } : entry);
    };
  };
  return new LinesReader(() => (exists() ? [{ path: copy.locate(), createParser }] : []));
}
