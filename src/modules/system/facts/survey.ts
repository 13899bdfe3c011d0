import { basename, dirname } from 'node:path/posix';
import type { CommandOutput, Observer } from '../../../host/contract.ts';
import { newBoundary } from '../../../host/sections.ts';
import { HostError, hostLibrary, textOutput } from '../../../host/shell.ts';
import { lines, type Script, ShellLibrary, sh } from '../../../transport/script.ts';
import type { PlainObject } from '../../../values/plain.ts';
import { ModuleFailure } from '../../contract.ts';

export const factsLibrary = new ShellLibrary('modules/system/facts/facts.sh', [hostLibrary]);

/** What a collector wants to know about a host. Paths are shell patterns of our own, never a user's text. */
export interface Needs {
  readonly files?: readonly string[];
  /** Paths whose existence matters. */
  readonly paths?: readonly string[];
  readonly links?: readonly string[];
  /** Programs whose presence matters. */
  readonly programs?: readonly string[];
  /** By the name that their output gets. */
  readonly commands?: Readonly<Record<string, Script>>;
}

/** One of Ansible's fact subsets. */
export interface Collector {
  readonly name: string;
  /** Other words that select it in `gather_subset`. */
  readonly aliases?: readonly string[];
  /** Subsets that Ansible gathers along with this one. */
  readonly requires?: readonly string[];
  /** What its facts' names start with, if not `ansible_`. */
  readonly prefix?: string;
  readonly needs: Needs;
  /** The facts, without their prefix. */
  collect(survey: Survey, warn: (message: string) => void): PlainObject;
}

/** A host's answers to the needs of several collectors. */
export class Survey {
  private readonly files = new Map<string, string[]>();
  private readonly links = new Map<string, string>();
  private readonly folders = new Map<string, Set<string>>();
  private readonly paths: ReadonlySet<string>;

  constructor(private readonly outputs: Readonly<Record<string, string>>) {
    this.paths = new Set(this.outputLines('paths'));
    for (const line of this.outputLines('files')) {
      const path = line.slice(0, line.indexOf(':'));
      const lines = this.files.get(path) ?? [];
      lines.push(line.slice(path.length + 1));
      this.files.set(path, lines);
    }
    for (const [, path = '', target = ''] of this.output('links').matchAll(/^l[^/\n]*(\/.*) -> (.*)$/gm)) {
      this.links.set(path, target);
    }
    for (const path of [...this.files.keys(), ...this.paths, ...this.links.keys()]) this.addToFolders(path);
  }

  output(command: string): string {
    return this.outputs[command] ?? '';
  }

  outputLines(command: string): string[] {
    return this.output(command).split('\n').filter(Boolean);
  }

  lines(file: string): string[] {
    return this.files.get(file) ?? [];
  }

  /** Trimmed; `undefined` if the file is missing, unreadable or blank. */
  text(file: string): string | undefined {
    return this.lines(file).join('\n').trim() || undefined;
  }

  exists(path: string): boolean {
    return this.paths.has(path) || this.files.has(path) || this.links.has(path);
  }

  hasProgram(name: string): boolean {
    return this.outputLines('programs').includes(name);
  }

  link(path: string): string | undefined {
    return this.links.get(path);
  }

  /** The names directly inside a folder that anything is known about. */
  entries(folder: string): string[] {
    return [...(this.folders.get(folder) ?? [])];
  }

  private addToFolders(path: string): void {
    for (let child = path; child.lastIndexOf('/') > 0; child = dirname(child)) {
      const names = this.folders.get(dirname(child));
      this.folders.set(dirname(child), (names ?? new Set<string>()).add(basename(child)));
      if (names) return;
    }
  }
}

const KINDS = ['files', 'links', 'paths', 'programs'] as const;

/** Runs all the commands in one script, in turn. */
async function conduct(needs: readonly Needs[], run: (script: Script) => Promise<CommandOutput>): Promise<Survey> {
  const commands = new Map(needs.flatMap((need) => Object.entries(need.commands ?? {})));
  for (const kind of KINDS) {
    commands.set(kind, factsLibrary.call(`dc_facts_${kind}`, [...new Set(needs.flatMap((need) => need[kind] ?? []))]));
  }
  const end = newBoundary();
  const output = await run(lines([...commands.values()].flatMap((command) => [command, sh`printf %s ${end}`])));
  if (output.status !== 0) throw new HostError('examine the host', { ...output, stdout: '' });
  const outputs = output.stdout.split(end);
  return new Survey(Object.fromEntries([...commands.keys()].map((name, index) => [name, outputs[index] ?? ''])));
}

export async function surveyHost(host: Observer, needs: readonly Needs[], timeoutSeconds: number): Promise<Survey> {
  // Not a query, which would add to the environment that is reported, and wait for a program that cannot be ended.
  const run = (script: Script): Promise<CommandOutput> =>
    host
      .with({ onOutput: undefined })
      .probe(lines([factsLibrary.call('dc_facts_begin', timeoutSeconds), script]), { keepPath: true });
  const survey = await conduct([{ programs: ['grep'] }, ...needs], run);
  if (!survey.hasProgram('grep'))
    throw new ModuleFailure('Facts cannot be gathered: the host has no grep on its PATH.');
  return survey;
}

/** For a few needs that cannot hang, sharing a request with the module's other queries. */
export function querySurvey(host: Observer, needs: Needs): Promise<Survey> {
  return conduct([needs], async (script) => textOutput(await host.query(script)));
}

/** Lines such as `NAME="value"` or `Name: value`, without the quotes. The first of a name counts. */
export function parsePairs(lines: readonly string[], separator: string): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const line of lines) {
    const at = line.indexOf(separator);
    const name = line.slice(0, at).trim();
    const value = line.slice(at + separator.length).trim();
    if (at > 0 && !pairs.has(name)) pairs.set(name, value.replace(/^(["'])(.*)\1$/, '$2'));
  }
  return pairs;
}
