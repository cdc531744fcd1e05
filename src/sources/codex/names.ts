import { JsonLinesFollower } from '../../disk/jsonLines';
import { problemFrom, type Problem } from '../../session/problem';

/** The names that users and Codex gave to threads. The last row for an id wins. */
export class ThreadNames {
  private readonly names = new Map<string, string>();
  private readonly follower: JsonLinesFollower;
  private damage: Problem[] = [];
  private failure: Problem[] = [];

  constructor(readonly path: string) {
    this.follower = new JsonLinesFollower(path);
  }

  get(id: string): string | undefined {
    return this.names.get(id) || undefined;
  }

  problems(): Problem[] {
    return [...this.damage, ...this.failure];
  }

  async update(): Promise<void> {
    this.failure = [];
    try {
      await this.follower.read({
        record: ({ id, thread_name: name }) => {
          if (typeof id === 'string' && typeof name === 'string') this.names.set(id, name.trim());
        },
        damage: (cause, line) => this.damage.push({ file: this.path, line, cause }),
        restart: () => {
          this.names.clear();
          this.damage = [];
        },
      });
    } catch (error) {
      this.failure = [problemFrom(error, this.path)];
    }
  }
}
