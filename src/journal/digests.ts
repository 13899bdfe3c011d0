import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Task } from '../playbook/model.ts';
import { fingerprint } from '../playbook/written-text.ts';
import type { Data, DataMap } from '../values/data.ts';
import { statPath } from '../vars/files.ts';

/** A larger file is known by its size and time. */
const MAX_HASHED_BYTES = 16 * 2 ** 20;
const DIGEST_LENGTH = 12;

/** Short keyed digests of what tasks are made from. Each is worked out once. */
export class Digests {
  private readonly ofObjects = new WeakMap<object, string>();
  private readonly ofScalars = new Map<Data, string>();
  private readonly ofFiles = new Map<string, string>();

  constructor(private readonly key: Buffer) {}

  data(data: Data | undefined): string {
    if (data === undefined) return '';
    const compute = (): string => this.hash(fingerprint(data));
    return typeof data === 'object' && data !== null
      ? kept(this.ofObjects, data, compute)
      : kept(this.ofScalars, data, compute);
  }

  /** The role of a task and the keywords that it inherits. Its variables count only when it reads them. */
  context({ surroundings }: Task): string {
    return kept(this.ofObjects, surroundings, () => {
      const { keywords, when, environment, moduleDefaults, role } = surroundings;
      const lists = [when, environment, moduleDefaults].map((list) => list.map(({ data }) => data));
      const single: DataMap = new Map([...keywords].map(([name, { data }]) => [name, data]));
      return this.hash(fingerprint([role?.name ?? null, single, lists]));
    });
  }

  file(path: string): string {
    const stat = statPath(path);
    if (!stat?.isFile()) return '';
    const version = `${stat.size} ${stat.mtimeMs}`;
    return kept(this.ofFiles, `${version} ${path}`, () =>
      this.hash(stat.size > MAX_HASHED_BYTES ? version : readFileSync(path)),
    );
  }

  private hash(content: string | Buffer): string {
    return createHmac('sha256', this.key).update(content).digest('base64url').slice(0, DIGEST_LENGTH);
  }
}

function kept<Key>(
  known: { get(key: Key): string | undefined; set(key: Key, digest: string): unknown },
  key: Key,
  compute: () => string,
): string {
  let digest = known.get(key);
  if (digest === undefined) {
    digest = compute();
    known.set(key, digest);
  }
  return digest;
}
