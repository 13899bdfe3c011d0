// A play while it is being generated: its names, files, variables and starting state.
import { stringify } from 'yaml';
import type { Files } from '../../write-files.ts';
import { ROOT, type StartEntry, splitKey } from './hosts.ts';
import type { Random } from './random.ts';

export type Task = Record<string, unknown>;
export type Statement = (draft: Draft) => Task[];

export const OPS_ID = 4200;
/** Holds what the links of a starting state lead to. */
export const LINKED = 'linked';
/** Is removed, moved and made again under the files that it holds. */
export const UNSTEADY_FOLDER = 'unsteady';
/** Is in the vault, and in every text. */
export const COMMON_WORD = 'line';

export const at = (path: string): string => `${ROOT}/${path}`;

export const toYaml = (value: unknown): string =>
  stringify(value, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });

/** The paths at and below which a task can change something. */
export interface Footprint {
  readonly paths: readonly string[];
  readonly isCommand: boolean;
}

export function reaches({ paths }: Footprint, key: string): boolean {
  const [, path] = splitKey(key);
  return paths.some((own) => `${path}/`.startsWith(`${own}/`) || own.startsWith(`${path}/`));
}

export class Draft {
  readonly files: Files = {};
  readonly vaulted: Record<string, string> = { common_word: COMMON_WORD };
  readonly handlers: Task[] = [];
  /** Use what earlier tasks registered. They come later, so that a break can fall in between. */
  readonly postponed: Task[] = [];
  /** For each host. */
  readonly starts: Map<string, StartEntry>[];
  /** By a task's name. */
  readonly footprints = new Map<string, Footprint>();
  /** Pieces of secrets, and of what the play computes from them. */
  readonly secretPieces = new Set<string>();
  readonly token: string;
  /** Without one, a journal has no key for secret results. */
  readonly hasVault: boolean;
  /** Whether the strategy is `free`. */
  readonly isFree: boolean;
  private readonly sharedFiles: string[] = [];
  private names = 0;

  /** In a play that `converges`, each path belongs to one statement and each command has a guard. */
  constructor(
    readonly random: Random,
    readonly converges: boolean,
    hostCount: number,
  ) {
    this.starts = Array.from({ length: hostCount }, () => new Map());
    this.token = `${random.word(12)}:${random.word(12)}`;
    this.hasVault = random.chance(0.75);
    this.isFree = hostCount > 1 && random.chance(0.25);
    if (converges) return;
    this.sharedFiles.push(this.linkableFile(), this.linkableFile(), this.file('maybe', `${UNSTEADY_FOLDER}/`));
    this.start(UNSTEADY_FOLDER, () => ({ folder: true }));
  }

  name(prefix: string): string {
    return `${prefix}${++this.names}_`;
  }

  /** Differs from all others, and is the start of none. */
  line(): string {
    return `${COMMON_WORD}-${this.name('')}`;
  }

  start(path: string, entry: () => StartEntry | undefined): void {
    for (const start of this.starts) {
      const made = entry();
      if (made) start.set(path, made);
    }
  }

  /** A path that nothing has used yet. */
  file(atStart: 'absent' | 'present' | 'maybe', folder = ''): string {
    const path = folder + this.name('f');
    const exists = () => atStart === 'present' || (atStart === 'maybe' && this.random.chance(0.6));
    this.start(path, () => (exists() ? this.oldFile() : undefined));
    return path;
  }

  /** A path that other statements may change too, unless the play converges. */
  anyFile(): string {
    return this.converges || this.random.chance(0.15) ? this.file('maybe') : this.random.pick(this.sharedFiles);
  }

  share(path: string): void {
    if (!this.converges) this.sharedFiles.push(path);
  }

  task(body: Task, ...paths: string[]): Task {
    const name = this.name('task');
    const isShared = paths.some((path) => this.sharedFiles.includes(path));
    // A write through a link shows under the file's other names too.
    const reached = isShared ? [...paths, LINKED] : paths;
    this.footprints.set(name, { paths: reached, isCommand: 'shell' in body || 'command' in body });
    const mayFail = paths.some((path) => path.startsWith(UNSTEADY_FOLDER));
    return { name, ...body, ...(mayFail && { ignore_errors: true }) };
  }

  private oldFile(): StartEntry {
    return {
      content: `${this.line()}\nsetting=${this.line()}\n`,
      mode: this.random.pick([0o644, 0o644, 0o600, 0o755, 0o4755]),
      owner: this.random.pick([0, 0, OPS_ID]),
    };
  }

  private linkableFile(): string {
    if (this.random.chance(0.7)) return this.file('maybe');
    const [target, path] = [this.file('present', `${LINKED}/`), this.file('absent')];
    this.start(path, () => (this.random.chance(0.5) ? { symlinkTo: target } : { hardLinkTo: target }));
    return path;
  }
}
