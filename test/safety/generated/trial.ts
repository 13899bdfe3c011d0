// One generated play on its hosts: the commands that were given, what they printed, and what was found wrong.
import { mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Host } from '../../lab/host.ts';
import type { Lab } from '../../lab/lab.ts';
import { cliFile, Project, type RunResult } from '../../project.ts';
import { describeEntry, editByHand, resetHost, type Snapshot, snapshot, splitKey, untilIdle } from './hosts.ts';
import type { Play } from './play.ts';
import { Random } from './random.ts';
import type { Happening } from './tally.ts';

const KILL = fileURLToPath(new URL('kill.cjs', import.meta.url));
/** Ended by a signal, with a host unreachable, and interrupted. */
const BROKEN_OFF = [null, 4, 99];
const CLI = resolve(process.env.SAFETY_CLI || cliFile);

/** A letter, or `run` for a play that fails without having been broken. */
type Property = 'a' | 'b' | 'c' | 'd' | 'run';

export interface Kill {
  readonly afterWrites: number;
  readonly signal: 'SIGKILL' | 'SIGTERM' | 'SIGINT' | 'lost link';
}

export interface Step extends RunResult {
  readonly command: string;
  /** The hosts' files when it began. */
  readonly before: Snapshot;
  /** The hosts' files when it had ended. */
  readonly state: Snapshot;
  readonly wasKilled: boolean;
  /** How many writes it made, unless it was killed. */
  readonly writes: number;
}

export class Trial {
  readonly hosts: readonly Host[];
  readonly project: Project;
  readonly steps: Step[] = [];
  readonly violations: { property: Property; what: string }[] = [];
  readonly happened = new Set<Happening>();
  searchedPieces = 0;
  private readonly story: string[] = [];

  constructor(
    readonly play: Play,
    lab: Lab,
    freeHosts: readonly Host[],
  ) {
    const hosts = freeHosts.slice(0, this.play.starts.length);
    this.hosts = hosts;
    this.project = new Project({
      ...this.play.files,
      'inventory.yml': lab.inventory({ hosts, user: this.play.login }),
    });
    mkdirSync(join(this.project.home, 'tmp'));
  }

  /** Each part of a trial has its own, so that its choices do not depend on what the others met. */
  random(purpose: string): Random {
    return new Random(`${purpose} ${this.play.seed}`);
  }

  resetHosts(): Snapshot {
    for (const [index, host] of this.hosts.entries()) resetHost(host, this.play.starts[index], this.play.token);
    const state = snapshot(this.hosts);
    this.note(
      `The hosts start with:${[...state].map(([key, entry]) => `\n  ${key}  ${describeEntry(entry)}`).join('')}`,
    );
    return state;
  }

  /** Edits one of the files, or adds to one of the folders. Gives the key of the file. */
  editByHand(random: Random, among: readonly string[]): string | undefined {
    const state = snapshot(this.hosts);
    const keys = among.filter((key) => state.has(key) && state.get(key)?.kind !== 'link');
    if (keys.length === 0) return undefined;
    const [name, path] = splitKey(random.pick(keys));
    const key = editByHand(
      this.hosts.find((host) => host.name === name) as Host,
      path,
      `by-hand-${this.steps.length}_`,
    );
    this.note(`By hand, a line is added to ${key}`);
    return key;
  }

  async deployctl(args: string[], kill?: Kill): Promise<Step> {
    const countFile = join(dirname(this.project.folder), 'writes');
    const env = {
      KILL_AFTER_WRITES: String(kill?.afterWrites),
      KILL_SIGNAL: kill?.signal,
      WRITE_COUNT_FILE: countFile,
      TMPDIR: join(this.project.home, 'tmp'),
    };
    const before = snapshot(this.hosts);
    const result = await this.project.start(process.execPath, ['--require', KILL, CLI, ...args], { env }).result;
    await Promise.all(this.hosts.map(untilIdle));
    const wasKilled = kill !== undefined && BROKEN_OFF.includes(result.exitCode);
    const command = `deployctl ${args.join(' ')}`;
    const writes = result.exitCode === null ? 0 : Number(readFileSync(countFile, 'utf8'));
    const step = { ...result, command, wasKilled, writes, before, state: snapshot(this.hosts) };
    this.steps.push(step);
    const signalled = kill ? `, with ${kill.signal} due after write ${kill.afterWrites}` : '';
    this.note(`$ ${command}\n${result.output}[exit code ${result.exitCode} after ${writes} writes${signalled}]`);
    return step;
  }

  /** Keeps the journals so far for the search, but where no resume or rollback finds them. */
  forgetRuns(): void {
    renameSync(join(this.project.home, '.local'), join(this.project.home, 'earlier'));
  }

  note(text: string): void {
    this.story.push(text);
  }

  saw(what: Happening): void {
    this.happened.add(what);
  }

  violate(property: Property, what: string): void {
    this.violations.push({ property, what });
  }

  /** All that is needed to understand a failure. */
  get account(): string {
    const readable = Object.entries(this.play.files).filter(([, text]) => !String(text).includes('$ANSIBLE_VAULT'));
    return [
      `Seed ${this.play.seed} failed. Replay and reduce it: SAFETY_SEED=${this.play.seed} npm run test:safety -- generated`,
      ...this.violations.map(({ property, what }) => `(${property}) ${what}`),
      ...readable.map(([name, text]) => `--- ${name}\n${text}`),
      ...this.story,
    ].join('\n');
  }

  removeFiles(): void {
    rmSync(dirname(this.project.folder), { recursive: true });
  }
}
