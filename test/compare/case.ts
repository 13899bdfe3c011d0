// One module call with the state that it starts from, as plain data.
import { createHash } from 'node:crypto';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** Something in a case's folder. Missing parents are made. */
export interface Entry {
  path: string;
  kind: 'file' | 'directory' | 'link' | 'hard' | 'fifo' | 'archive';
  /** One character for each byte. */
  content?: string;
  /** What a link holds, or the entry that a hard link shares. */
  target?: string;
  mode?: string;
  /** `user:group`. By default the case's user. */
  owner?: string;
  /** As `setfacl -m` takes it. */
  acl?: string;
  /** Seconds since the epoch. */
  mtime?: number;
  format?: 'tar' | 'gz' | 'bz2' | 'xz' | 'zip';
  members?: Entry[];
}

/**
 * Any text in a case may hold `@DIR@` (its folder on the host), `@CONTROLLER@` (its folder on the controller), `@ID@`
 * (a name that no other case has) and `@NUMBER@` (likewise, from 20000 to 59999).
 */
export interface Case {
  /** The short name. */
  module: string;
  args: Record<string, Json>;
  user: 'root' | 'ops';
  /** Further keywords of the task, such as `become` or `environment`. */
  keywords?: Record<string, Json>;
  /** The arguments are written as `name=value` words, and `cmd` as free form. */
  inOneLine?: boolean;
  files?: Entry[];
  controllerFiles?: Entry[];
  /** Scripts that root runs in the case's folder, once its files are there. */
  setup?: string[];
  /** Scripts whose output is state too, by name: accounts, units, mounts, packages, objects. */
  probes?: Record<string, string>;
}

/** In the order in which they are played. `check` is with `--check --diff`. */
export const PHASES = ['check', 'first', 'second'] as const;
export type Phase = (typeof PHASES)[number];

export interface PhaseAnswer {
  result: Record<string, Json>;
  /** By path below the case's folder, `controller:PATH` or `probe:NAME`. */
  state: Record<string, Record<string, Json>>;
}

/** What a runner made of a case. `broken` holds the output of a run that did not get to its end. */
export type Answer = Record<Phase, PhaseAnswer> & { setupErrors?: string[]; broken?: string };

export function digestOf(data: unknown): string {
  return createHash('sha256').update(JSON.stringify(data)).digest('hex');
}

export function idOf(given: Case): string {
  return `c${digestOf(given).slice(0, 9)}`;
}

export function numberOf(given: Case): number {
  return 20_000 + (Number.parseInt(digestOf(given).slice(0, 8), 16) % 40_000);
}

export function folderOf(given: Case): string {
  return `${given.user === 'root' ? '/root' : '/home/ops'}/cases/${idOf(given)}`;
}

function placesOf(given: Case, playbookFolder: string): [string, string][] {
  return [
    ['@CONTROLLER@', `${playbookFolder}/${idOf(given)}`],
    ['@DIR@', folderOf(given)],
    ['@ID@', idOf(given)],
  ];
}

/** The case as it is played. */
export function filledIn(given: Case, playbookFolder: string): Case {
  const number = String(numberOf(given));
  const text = JSON.stringify(given).replaceAll('"@NUMBER@"', number).replaceAll('@NUMBER@', number);
  return JSON.parse(placesOf(given, playbookFolder).reduce((all, [mark, value]) => all.replaceAll(mark, value), text));
}

/** Puts the marks back, so that an answer holds wherever it is played. */
export function withMarks(answer: Answer, given: Case, playbookFolder: string): Answer {
  const places = placesOf(given, playbookFolder);
  return JSON.parse(places.reduce((all, [mark, value]) => all.replaceAll(value, mark), JSON.stringify(answer)));
}
