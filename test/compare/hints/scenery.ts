// Starting states as real hosts have them.
import type { Random } from '../../safety/generated/random.ts';
import type { Entry } from '../case.ts';
import type { Draft, Hints } from '../draft.ts';

const NAMES = ['app.conf', 'app.conf', 'data', 'two words.txt', "it's", 'café', '-dash', '.hidden', 'a[1]*'];
const OWNERS = ['root:root', 'ops:ops', 'daemon:adm', 'ops:adm', '4321:4321'];

export const LINES: string[] = [
  ...['port=80', 'port = 8080', '#port=22', 'name=web', 'name=web', '  indented yes', 'Listen 80', 'a.b*c'],
  ...['', '# comment', 'trailing ', 'path=C:\\dir', 'caf\xc3\xa9=1'],
];

/** Lines as files are really saved. */
export function textOf(random: Random, lines = random.several(0, 6, () => random.pick(LINES))): string {
  const ending = random.chance(0.12) ? '\r\n' : '\n';
  const all = random.chance(0.06) ? [...lines, 'latin \xe9\xff'] : lines;
  const text = (random.chance(0.04) ? '\xef\xbb\xbf' : '') + all.map((line) => line + ending).join('');
  return random.chance(0.2) ? text.replace(/\r?\n$/, '') : text;
}

function sometimes<T>(random: Random, chance: number, choices: readonly T[]): T | undefined {
  return random.chance(chance) ? random.pick(choices) : undefined;
}

export function fileAt(random: Random, path: string, content = textOf(random)): Entry {
  return {
    path,
    kind: 'file',
    content,
    mode: sometimes(random, 0.4, ['600', '640', '755', '444', '664', '666', '4755', '2755']),
    owner: sometimes(random, 0.2, OWNERS),
    acl: sometimes(random, 0.07, ['u:daemon:rw', 'g:adm:r']),
  };
}

export function folderAt(random: Random, path: string): Entry {
  return {
    path,
    kind: 'directory',
    mode: sometimes(random, 0.4, ['2775', '2775', '700', '750', '1777', '555']),
    owner: sometimes(random, 0.25, OWNERS),
    acl: sometimes(random, 0.12, ['d:u:daemon:rwx', 'd:g:adm:rx,d:o::-', 'u:daemon:rx']),
  };
}

/** A folder with files, folders and links in it. */
export function treeAt(random: Random, path: string): Entry[] {
  const parts: Entry[][] = [
    [fileAt(random, `${path}/app.conf`)],
    [fileAt(random, `${path}/data.db`)],
    [fileAt(random, `${path}/${random.pick(NAMES.slice(2))}`)],
    [folderAt(random, `${path}/sub`), fileAt(random, `${path}/sub/note.txt`)],
    [folderAt(random, `${path}/empty`)],
    [{ path: `${path}/link`, kind: 'link', target: random.pick(['app.conf', 'app.conf', 'sub', 'nowhere']) }],
  ];
  return [folderAt(random, path), ...parts.filter((_, index) => random.chance(index === 0 ? 0.9 : 0.45)).flat()];
}

/** The same entries as the controller's user would have them. */
export function onController(draft: Draft, entries: Entry[]): void {
  draft.controllerFiles.push(...entries.map((entry) => ({ ...entry, owner: undefined, acl: undefined })));
}

/** One of the ways to write a path below the case's folder. */
export function spelling({ random }: Draft, path: string): string {
  const folder = random.weighted([
    [16, '@DIR@'],
    [2, '~/cases/@ID@'],
    [1, '$HOME/cases/@ID@'],
    [1, 'cases/@ID@'],
  ]);
  return `${folder}/${path}`;
}

/** How often each thing is found at a path. */
export type Odds = Partial<
  Record<'file' | 'absent' | 'noParent' | 'folder' | 'link' | 'folderLink' | 'brokenLink' | 'hard', number>
>;

export const MOSTLY_FILES: Odds = { file: 30, absent: 4, noParent: 1, folder: 1, link: 3, brokenLink: 1, hard: 1 };
export const ANYTHING: Odds = {
  file: 6,
  absent: 6,
  noParent: 3,
  folder: 5,
  link: 2,
  folderLink: 2,
  brokenLink: 1,
  hard: 1,
};

/** Puts something, or nothing, in the folder `parent` on the host, and gives its path as a task would. */
export function place(draft: Draft, parent: string, odds: Odds, content?: string): string {
  const { random, files } = draft;
  const name = random.pick(NAMES);
  const [path, real] = [`${parent}/${name}`, `${parent}/real`];
  const link: Entry = { path, kind: 'link', target: random.chance(0.7) ? 'real' : `@DIR@/${real}` };
  const scenes: Record<keyof Odds, () => Entry[]> = {
    file: () => [fileAt(random, path, content)],
    absent: () => [],
    noParent: () => [],
    folder: () => treeAt(random, path),
    link: () => [fileAt(random, real, content), link],
    folderLink: () => [...treeAt(random, real), link],
    brokenLink: () => [link],
    hard: () => [fileAt(random, real, content), { path, kind: 'hard', target: real }],
  };
  const scene = random.weighted(Object.entries(odds).map(([key, weight]) => [weight, key as keyof Odds] as const));
  files.push(folderAt(random, parent), ...scenes[scene]());
  return spelling(draft, scene === 'noParent' ? `${parent}/new/deeper/${name}` : path);
}

export function symbolicMode(random: Random): string {
  const bits = ['r', 'rw', 'rx', 'rwx', 'rwX', 'X', 'x', 'w', '', 's', 't', 'u'];
  if (random.chance(0.5))
    return `u=${random.pick(['rw', 'rwx', 'rwX'])},g=${random.pick(bits)},o=${random.pick(['', 'r', 'rX'])}`;
  return random
    .several(1, 2, () => random.pick(['u', 'g', 'o', 'a', 'go', '']) + random.pick('+-=') + random.pick(bits))
    .join(',');
}

export function modeFor({ random }: Draft): string | number {
  return random.chance(0.45)
    ? symbolicMode(random)
    : random.pick(['0644', '0600', '755', '0750', '2775', '04755', '0400', 0o640]);
}

/** For the parameters that all modules which make files share. */
export const ATTRIBUTES = {
  values: {
    mode: modeFor,
    owner: ({ random, user }) =>
      random.pick(user === 'root' ? ['ops', 'daemon', 'root', '4321', 1] : ['ops', 'ops', '4200', 'root']),
    group: ({ random, user }) =>
      random.pick(user === 'root' ? ['ops', 'adm', 'root', '4321', 4] : ['ops', 'ops', '4200', 'adm']),
    attributes: ['+A', '-A', '+d', '-i'],
    seuser: ['system_u'],
    serole: ['object_r'],
    setype: ['etc_t'],
    selevel: ['s0'],
    validate: ['test -f %s', 'test -s %s', 'grep -q port %s', 'sh -c "cat %s"', 'test -r %s', 'cat %s', 'true'],
    encoding: ['utf-8', 'latin-1', 'ascii', 'cp1252'],
  },
  chances: {
    mode: 0.4,
    owner: 0.2,
    group: 0.2,
    attributes: 0.04,
    seuser: 0.02,
    serole: 0.02,
    setype: 0.02,
    selevel: 0.02,
    encoding: 0.08,
  },
} satisfies Hints;

/** The hints of a module that takes those parameters. */
export function withAttributes(hints: Hints): Hints {
  return {
    ...hints,
    values: { ...ATTRIBUTES.values, ...hints.values },
    chances: { ...ATTRIBUTES.chances, ...hints.chances },
    tidy(result) {
      // The size of a folder is the file system's affair.
      if (result.state === 'directory' && 'size' in result) result.size = 0;
      // Ansible's controller does not know this folder, and hands it back as it was written.
      Object.assign(result, JSON.parse(JSON.stringify(result).replaceAll('$HOME/cases/@ID@', '@DIR@')));
      hints.tidy?.(result);
    },
  };
}
