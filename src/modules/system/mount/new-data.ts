import { posix } from 'node:path';
import type { PathFacts } from '../../../host/contract.ts';
import { pathOf } from '../../../host/undo/paths.ts';
import type { PathRecord } from '../../../host/undo/record.ts';
import type { StoredRecord } from '../../../host/undo/store.ts';
import { type Script, sh } from '../../../transport/script.ts';
import { decodeText } from '../../../values/bytes.ts';

/** The runs may have reached a file through the source of a bind mount, so it is known by its inode. */
const identityOf = (facts: PathFacts | undefined): string => `${facts?.device}:${facts?.inode}`;

interface OwnWork {
  /** What the runs wrote, and is as they wrote it. */
  readonly written: ReadonlySet<string>;
  /** All that they touched, and the folders that it is in. */
  readonly touched: ReadonlySet<string>;
}

async function ownWork(records: readonly StoredRecord[]): Promise<OwnWork> {
  const [written, touched] = [new Set<string>(), new Set<string>()];
  await Promise.all(
    records.map(async (record) => {
      const { sha1 } = (record.data as PathRecord).after;
      const [{ facts }, folder] = await Promise.all([
        record.host.observe(pathOf(record), { literal: true, sha1: sha1 !== undefined }),
        record.host.observe(posix.dirname(pathOf(record)), { literal: true, follow: true }),
      ]);
      for (const each of [facts, folder.facts]) if (each) touched.add(identityOf(each));
      if (sha1 !== undefined && facts?.sha1 === sha1) written.add(identityOf(facts));
    }),
  );
  return { written, touched };
}

/** Something below `path` that others have written or put there since the record. `own` are the runs' records of paths. */
export async function findNewData(
  { host, folder, sequence }: StoredRecord,
  path: string,
  own: readonly StoredRecord[],
): Promise<string | undefined> {
  const { written, touched } = await ownWork(own);
  const firstOther = async (test: Script, excused: ReadonlySet<string>): Promise<string | undefined> => {
    const finding = sh`cd ${path} && find . -xdev -mindepth 1 ${test} ${`${folder}/${sequence}.record`}`;
    const { stdout } = await host.query(sh`{ ${finding}; } 2>/dev/null | head -n ${2 * own.length + 1}`);
    const found = decodeText(stdout).split('\n').filter(Boolean);
    const paths = found.map((name) => posix.join(path, name));
    const states = await Promise.all(paths.map((each) => host.observe(each, { literal: true })));
    return paths.find((_, index) => !excused.has(identityOf(states[index]?.facts)));
  };
  // What is moved or unpacked keeps its old modification time. BusyBox has no -cnewer, and so does not see that.
  const others = await Promise.all([
    firstOther(sh`-type f -newer`, written),
    firstOther(sh`-newer`, touched),
    firstOther(sh`-cnewer`, touched),
  ]);
  return others.find(Boolean);
}
