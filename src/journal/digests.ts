import { createHmac } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import pLimit from 'p-limit';
import { globFiles, statIfReachable } from '../controller/files.ts';
import type { Task } from '../playbook/model.ts';
import { fingerprint } from '../playbook/written-text.ts';
import type { Data, DataMap } from '../values/data.ts';

/** A larger file is known by its size and time. */
const MAX_HASHED_BYTES = 16 * 2 ** 20;
const MAX_OPEN_FILES = 16;
const DIGEST_LENGTH = 12;

/** Short keyed digests of what tasks are made from. Each is worked out once. */
export class Digests {
  private readonly ofObjects = new WeakMap<object, string>();
  private readonly ofScalars = new Map<Data, string>();
  private readonly ofFiles = new Map<string, Promise<string>>();
  private readonly reading = pLimit(MAX_OPEN_FILES);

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

  /** The items of the includes that loop around a task, if any do. */
  round({ surroundings: { includeParameters } }: Task): string | undefined {
    if (includeParameters.length === 0) return undefined;
    const digest = kept(this.ofObjects, includeParameters, () => {
      const items = includeParameters.flatMap(({ learnt, values }) => (learnt ? [...values.values()].slice(0, 1) : []));
      return items.length > 0 ? this.hash(fingerprint(items)) : '';
    });
    return digest || undefined;
  }

  /** Of a folder or a pattern, that is the names in it. Empty for what is not there, or cannot be read. */
  async file(path: string): Promise<string> {
    const facts = await statIfReachable(path);
    if (!facts?.isFile()) {
      const names = await (facts?.isDirectory() ? readdir(path) : globFiles(path)).catch(() => []);
      return names.length > 0 ? this.hash(names.sort().join('\0')) : '';
    }
    const version = `${facts.size} ${facts.mtimeMs}`;
    if (facts.size > MAX_HASHED_BYTES) return this.hash(version);
    return kept(this.ofFiles, `${version} ${path}`, () =>
      this.reading(() =>
        readFile(path).then(
          (content) => this.hash(content),
          () => '',
        ),
      ),
    );
  }

  private hash(content: string | Buffer): string {
    return createHmac('sha256', this.key).update(content).digest('base64url').slice(0, DIGEST_LENGTH);
  }
}

function kept<Key, Digest>(
  known: { get(key: Key): Digest | undefined; set(key: Key, digest: Digest): unknown },
  key: Key,
  compute: () => Digest,
): Digest {
  let digest = known.get(key);
  if (digest === undefined) {
    digest = compute();
    known.set(key, digest);
  }
  return digest;
}
