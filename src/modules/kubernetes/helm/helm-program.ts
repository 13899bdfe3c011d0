import { UserError } from '../../../errors.ts';
import { dumpJson, parseJson } from '../../../formats/json.ts';
import type { CommandOutput, Diff, Observer } from '../../../host/contract.ts';
import { hostLibrary } from '../../../host/shell.ts';
import { completeOptions } from '../../../kube/options.ts';
import { type Script, ShellLibrary, sh } from '../../../transport/script.ts';
import type { PlainObject } from '../../../values/plain.ts';
import { type Dict, isDict, type Value } from '../../../values/value.ts';
import { type CommandOptions, runCommand } from '../../changes/command.ts';
import { type Arguments, type ModuleContext, ModuleFailure, type Plan } from '../../contract.ts';
import { locateKubeconfig, SERVER_PARAMETERS } from '../access.ts';

export const BINARY_PATH = {
  type: 'path',
  description: 'The helm program on the host. Default: `helm` on the PATH.',
} as const;

export const HELM_PARAMETERS = {
  binary_path: BINARY_PATH,
  ...SERVER_PARAMETERS,
  kubeconfig: { ...SERVER_PARAMETERS.kubeconfig, aliases: ['kubeconfig_path'] },
  context: { ...SERVER_PARAMETERS.context, aliases: ['kube_context'] },
} as const;

export const HELM_RETURNS = {
  command: 'The command that ran. Values and passwords are not in it: they go to its standard input.',
  stdout: "helm's output.",
  stderr: 'Its error output.',
};

export type HelmOutput = Readonly<Record<keyof typeof HELM_RETURNS, string>>;

type Flags = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export interface HelmCall {
  /** `upgrade`, `repo add` */
  readonly action: string;
  /** Those that are false, empty or undefined are left out. */
  readonly flags?: Flags;
  readonly operands?: readonly string[];
  readonly stdin?: string;
  /** For a read: it may fetch a chart from a repository. */
  readonly loadsChart?: boolean;
}

const NOT_FOUND = 127;
const NO_OUTPUT = { status: 0, stdout: '', stderr: '' };

const helmLibrary = new ShellLibrary('modules/kubernetes/helm/helm.sh', [hostLibrary]);

/** With `~` and variables expanded, as Ansible does for a parameter that is a path. */
export async function expandPath(host: Observer, path: string): Promise<string> {
  return /^~|\$/.test(path) && !path.includes('://') ? (await host.observe(path)).path : path;
}

/** The real helm, on the task's host. */
export class Helm {
  private caches: Promise<string> | undefined;

  private constructor(
    private readonly host: Observer,
    private readonly program: string,
    private readonly environment: Readonly<Record<string, string>>,
    private readonly inlineKubeconfig: Dict | undefined,
  ) {}

  static async open(args: Partial<Arguments<typeof HELM_PARAMETERS>>, context: ModuleContext): Promise<Helm> {
    const { host } = context;
    const { api_key, ca_cert, validate_certs } = args;
    const given = { context: args.context, host: args.host, api_key, ca_cert, validate_certs };
    const options = await completeOptions(host, {
      ...given,
      kubeconfig: await locateKubeconfig(args.kubeconfig, context),
    });
    const { kubeconfig } = options;
    const variables = {
      KUBECONFIG: typeof kubeconfig === 'string' && (await expandPath(host, kubeconfig)),
      HELM_KUBECONTEXT: options.context,
      HELM_KUBEAPISERVER: options.host,
      HELM_KUBETOKEN: options.api_key,
      HELM_KUBECAFILE: options.ca_cert && (await expandPath(host, options.ca_cert)),
      HELM_KUBEINSECURE_SKIP_TLS_VERIFY: options.validate_certs === false && 'true',
    };
    const environment = Object.fromEntries(
      Object.entries(variables).flatMap(([name, text]) => (text ? [[name, text]] : [])),
    );
    const program = await expandPath(host, args.binary_path ?? 'helm');
    return new Helm(host, program, environment, isDict(kubeconfig) ? kubeconfig : undefined);
  }

  /** Makes a call that changes nothing, and fails the task unless helm succeeds. */
  async read(call: HelmCall): Promise<HelmOutput> {
    return this.checked(call, await this.tryToRead(call));
  }

  async tryToRead(call: HelmCall): Promise<CommandOutput> {
    this.caches ??= this.host.scratchFolder();
    const starter = call.loadsChart ? 'dc_helm_read_chart' : 'dc_helm_read';
    const script = this.withKubeconfig(helmLibrary.call(starter, await this.caches, this.wordsOf(call)));
    return this.host.probe(script, this.inputOf(call));
  }

  async json(call: HelmCall): Promise<Value> {
    const { stdout } = await this.read({ ...call, flags: { ...call.flags, output: 'json' } });
    return stdout.trim() === '' ? null : parseJson(stdout);
  }

  /** Plans a call that changes something. `next` gets its return values, which in check mode hold no output. */
  plan(
    { summary, diff, ...call }: HelmCall & { readonly summary: string; readonly diff?: Diff },
    next: (result: PlainObject, applied: boolean) => Plan | Promise<Plan> = (result) => ({ result }),
  ): Plan {
    const script = this.withKubeconfig(sh`exec ${this.wordsOf(call)}`);
    const change = runCommand(summary, script, { ...this.inputOf(call), kind: 'system', diff, failure: false });
    return {
      changes: [change],
      next: (outcomes) => next(this.checked(call, outcomes.of(change) ?? NO_OUTPUT), outcomes.applied),
    };
  }

  /** Fails the task unless helm succeeded. */
  checked(call: HelmCall, { status, stdout, stderr }: CommandOutput): HelmOutput {
    const output = { command: sh`${this.wordsOf(call)}`.code, stdout, stderr };
    if (status === 0) return output;
    if (status === NOT_FOUND) {
      throw new UserError(`Failed to find required executable "${this.program}" on the host.`, {
        hint: 'Install helm there, set `binary_path`, or delegate the task to a host that has it.',
      });
    }
    throw new ModuleFailure(`Failure when executing Helm command. Exited ${status}.\n${stderr.trim()}`, output);
  }

  private wordsOf({ action, flags = {}, operands = [] }: HelmCall): string[] {
    const words = Object.entries(flags).flatMap(([name, value]) => {
      if (value === true) return [`--${name}`];
      return [value]
        .flat()
        .flatMap((one) => (one === undefined || one === false || one === '' ? [] : [`--${name}=${one}`]));
    });
    const separator = operands.some((operand) => operand.startsWith('-')) ? ['--'] : [];
    return [this.program, ...action.split(' '), ...words, ...separator, ...operands];
  }

  private inputOf({ stdin }: HelmCall): Pick<CommandOptions, 'environment'> & { stdin?: Buffer } {
    return { environment: this.environment, stdin: stdin === undefined ? undefined : Buffer.from(stdin) };
  }

  private withKubeconfig(call: Script): Script {
    return this.inlineKubeconfig
      ? helmLibrary.call('dc_helm_with_kubeconfig', dumpJson(this.inlineKubeconfig), call)
      : call;
  }
}
