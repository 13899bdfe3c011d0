import type { Run } from '../engine/run.ts';
import type { StartingTask } from '../engine/task-journal.ts';
import type { RenderWatcher } from '../engine/variables.ts';
import type { VariableScope } from '../vars/scope.ts';
import type { Digests } from './digests.ts';
import type { Inputs } from './format.ts';

/** What says which machine a host is. Other connection variables may change freely. */
const ADDRESS_VARIABLES = ['ansible_host', 'ansible_ssh_host', 'ansible_port', 'ansible_ssh_port'];

export const PLAY_HOST_LISTS = [
  'ansible_play_hosts',
  'ansible_play_batch',
  'play_hosts',
  'ansible_current_hosts',
  'ansible_failed_hosts',
];

const NOTHING_PENDING = Promise.resolve();

/** What one task reads for one host. */
export class Reads implements RenderWatcher {
  readonly variables = new Set<string>();
  /** Paths with their digests, in the order of reading. */
  readonly files: [string, string][] = [];
  private paths: Set<string> | undefined;
  private digested: Promise<unknown> = NOTHING_PENDING;
  environment: Set<string> | undefined;
  /** Through `hostvars` or as a delegate, by host. */
  others: Map<string, Set<string>> | undefined;

  constructor(private readonly digests: Digests) {}

  readVariable(name: string): void {
    this.variables.add(name);
  }

  readFile(path: string): void {
    this.paths ??= new Set();
    if (this.paths.has(path)) return;
    this.paths.add(path);
    const digest = this.digests.file(path);
    this.digested = this.digested.then(async () => this.files.push([path, await digest]));
  }

  get hasFiles(): boolean {
    return this.paths !== undefined;
  }

  readEnvironment(name: string): void {
    this.environment ??= new Set();
    this.environment.add(name);
  }

  readOther(host: string, name: string): void {
    this.others ??= new Map();
    this.others.set(host, (this.others.get(host) ?? new Set<string>()).add(name));
  }

  /** Resolves once the files are digested, after which the task may change them. */
  filesDigested(): Promise<unknown> {
    return this.digested;
  }
}

/** How a step's inputs differ from today's. */
export interface Difference {
  readonly text: string;
  readonly isAddress?: boolean;
}

/** Makes digests of what tasks read, and compares them on resuming. */
export class InputLedger {
  /** `hostvars` is shared by the hosts of a task, so what is read there waits for the next step that used it. */
  private shared: Reads;
  private readonly noted = new Set<string>();
  private readonly reached = new Set<string>();
  private readonly absent = new Set<string>();
  private readonly ofAbsent = new Set<string>();

  constructor(
    private readonly run: Pick<Run, 'variables' | 'setup'>,
    private readonly digests: Digests,
  ) {
    this.shared = new Reads(digests);
    run.variables.hostvarsWatchers = (host) => [
      {
        readVariable: (name) => {
          if (this.absent.has(host)) this.ofAbsent.add(name);
          if (this.isNews(`${name} ${host}`)) this.shared.readOther(host, name);
        },
        readFile: (path) => this.isNews(path) && this.shared.readFile(path),
        readEnvironment: (name) => this.isNews(`$${name}`) && this.shared.readEnvironment(name),
      },
    ];
  }

  failed(host: string): void {
    this.absent.add(host);
  }

  /** A host's address counts among the inputs of the tasks that reach it, until one of those has finished. */
  reaching(host: string, { host: own }: StartingTask, reads: Reads): void {
    if (this.reached.has(host)) return;
    for (const name of ADDRESS_VARIABLES) host === own ? reads.readVariable(name) : reads.readOther(host, name);
  }

  /** `isFinal` says that the step will count as finished. The first `knownFiles` are left out. */
  async of(starting: StartingTask, reads: Reads, isFinal: boolean, knownFiles = 0): Promise<Inputs> {
    const { variables, host, folder } = starting;
    const { secrets } = this.run.setup;
    const usedHostvars = reads.variables.has('hostvars');
    if (isFinal && usedHostvars) await this.moveShared(reads);
    if (isFinal && hasAddress(reads.variables)) this.reached.add(host);
    let others: Record<string, Record<string, string>> | undefined;
    for (const [other, names] of reads.others ?? []) {
      if (isFinal && hasAddress(names)) this.reached.add(other);
      others ??= {};
      others[other] = this.digestsOf(names, (await this.run.variables.forHost(other, folder)).scope);
    }
    if (reads.hasFiles) await reads.filesDigested();
    const settings = reads.environment && [...reads.environment];
    return {
      variables: this.digestsOf(reads.variables, variables.scope),
      files: Object.fromEntries(
        reads.files.slice(knownFiles).filter(([path]) => secrets.maskText(path, false) === path),
      ),
      environment: settings && Object.fromEntries(settings.map((name) => [name, this.digests.data(process.env[name])])),
      others,
      ofAbsent:
        usedHostvars && this.ofAbsent.size > 0 ? [...this.withoutSecrets(this.ofAbsent, variables.scope)] : undefined,
    };
  }

  private digestsOf(names: ReadonlySet<string>, scope: VariableScope): Record<string, string> {
    const safe = this.withoutSecrets(names, scope);
    return Object.fromEntries(Array.from(safe, (name) => [name, this.digests.data(scope.written(name))]));
  }

  async difference(
    { variables: { scope }, host, folder }: StartingTask,
    inputs: Inputs,
    ranOn = host,
  ): Promise<Difference | undefined> {
    const { variables, files, environment = {}, others = {} } = inputs;
    // Another host may stand for all this time, and its variables are its own.
    const name = ranOn === host ? this.firstChanged(variables, scope) : undefined;
    if (name && scope.definitions(name)[0]?.label === 'vars_prompt')
      return { text: `the prompt for '${name}' has been given another answer, or another salt` };
    if (name) return describeChange(name, host, `the variable '${name}' has changed`);
    for (const [other, read] of Object.entries(others)) {
      const changed = this.firstChanged(read, (await this.run.variables.forHost(other, folder)).scope);
      if (changed) return describeChange(changed, other, `the variable '${changed}' of ${other} has changed`);
    }
    for (const [path, digest] of Object.entries(files))
      if (digest !== (await this.digests.file(path))) return { text: `${path} has changed` };
    const setting = Object.keys(environment).find((key) => environment[key] !== this.digests.data(process.env[key]));
    return setting ? { text: `the environment variable ${setting} has changed` } : undefined;
  }

  /** A secret is taken for a variable's name by mistake, as in `debug: var={{ password }}`. */
  private withoutSecrets(names: ReadonlySet<string>, scope: VariableScope): Iterable<string> {
    const { secrets } = this.run.setup;
    if (secrets.isEmpty) return names;
    return [...names].filter((name) => secrets.maskName(name) === name || scope.written(name) !== undefined);
  }

  private firstChanged(read: Inputs['variables'], scope: VariableScope): string | undefined {
    return Object.keys(read).find((name) => read[name] !== this.digests.data(scope.written(name)));
  }

  private isNews(key: string): boolean {
    return !this.noted.has(key) && Boolean(this.noted.add(key));
  }

  private async moveShared(reads: Reads): Promise<void> {
    const { shared } = this;
    this.shared = new Reads(this.digests);
    for (const [host, names] of shared.others ?? []) for (const name of names) reads.readOther(host, name);
    for (const name of shared.environment ?? []) reads.readEnvironment(name);
    await shared.filesDigested();
    reads.files.push(...shared.files);
  }
}

function hasAddress(names: ReadonlySet<string>): boolean {
  return ADDRESS_VARIABLES.every((name) => names.has(name));
}

function describeChange(name: string, host: string, text: string): Difference {
  return ADDRESS_VARIABLES.includes(name)
    ? { text: `${host} has been given another address ('${name}'), which may be another machine`, isAddress: true }
    : { text };
}
