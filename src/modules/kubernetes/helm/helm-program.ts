import { UserError } from '../../../errors.ts';
import type { Change, CommandOutput, Host } from '../../../host/contract.ts';
import { settleOptions } from '../../../kube/options.ts';
import { commandLine, sh } from '../../../transport/quote.ts';
import { dumpJson, parseJson } from '../../../values/json.ts';
import type { PlainObject } from '../../../values/plain.ts';
import { type Dict, isDict, type Value } from '../../../values/value.ts';
import { type Arguments, type ModuleContext, ModuleFailure } from '../../contract.ts';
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

export interface HelmOutput extends CommandOutput {
  readonly command: string;
}

type Flags = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export interface HelmCall {
  /** `upgrade`, `repo add` */
  readonly action: string;
  /** Those that are false, empty or undefined are left out. */
  readonly flags?: Flags;
  readonly operands?: readonly string[];
  readonly stdin?: string;
}

const NOT_FOUND = 127;

/** With `~` and variables expanded, as Ansible does for a parameter that is a path. */
export async function expandPath(host: Host, path: string): Promise<string> {
  return /^~|\$/.test(path) && !path.includes('://') ? (await host.observe(path)).path : path;
}

/** The real helm, on the task's host. */
export class Helm {
  private constructor(
    private readonly host: Host,
    private readonly program: string,
    private readonly environment: Readonly<Record<string, string>>,
    private readonly inlineKubeconfig: Dict | undefined,
  ) {}

  static async open(args: Partial<Arguments<typeof HELM_PARAMETERS>>, context: ModuleContext): Promise<Helm> {
    const { host } = context;
    const { api_key, ca_cert, validate_certs } = args;
    const given = { context: args.context, host: args.host, api_key, ca_cert, validate_certs };
    const options = await settleOptions(host, {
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

  /** Fails the task unless helm succeeds, or its error output matches `tolerated`. */
  async run(call: HelmCall, tolerated?: RegExp): Promise<HelmOutput> {
    const command = this.commandFor(call);
    const stdin = call.stdin === undefined ? undefined : Buffer.from(call.stdin);
    const output = await this.host.runScript(this.scriptFor(command), { environment: this.environment, stdin });
    const { status, stdout, stderr } = output;
    if (status === 0 || tolerated?.test(stderr)) return { ...output, command };
    if (status === NOT_FOUND) {
      throw new UserError(`Failed to find required executable "${this.program}" on the host.`, {
        hint: 'Install helm there, set `binary_path`, or delegate the task to a host that has it.',
      });
    }
    const message = `Failure when executing Helm command. Exited ${status}.\n${stderr.trim()}`;
    throw new ModuleFailure(message, { command, stdout, stderr });
  }

  async json(call: HelmCall, tolerated?: RegExp): Promise<Value> {
    const { stdout } = await this.run({ ...call, flags: { ...call.flags, output: 'json' } }, tolerated);
    return stdout.trim() === '' ? null : parseJson(stdout);
  }

  commandFor({ action, flags = {}, operands = [] }: HelmCall): string {
    const words = Object.entries(flags).flatMap(([name, value]) => {
      if (value === true) return [`--${name}`];
      return [value]
        .flat()
        .flatMap((one) => (one === undefined || one === false || one === '' ? [] : [`--${name}=${one}`]));
    });
    const separator = operands.some((operand) => operand.startsWith('-')) ? ['--'] : [];
    return commandLine([this.program, ...action.split(' '), ...words, ...separator, ...operands]);
  }

  private scriptFor(command: string): string {
    if (!this.inlineKubeconfig) return `exec ${command}`;
    return `KUBECONFIG=$(mktemp) || exit; export KUBECONFIG
trap 'rm -f "$KUBECONFIG"' EXIT; trap 'exit 1' HUP TERM PIPE
${sh`printf %s ${dumpJson(this.inlineKubeconfig)}`} > "$KUBECONFIG" && ${command}`;
  }
}

export interface HelmChange extends Change {
  /** `command`, and helm's output once it has run. */
  result(): PlainObject;
}

export function helmChange(helm: Helm, summary: string, call: HelmCall, diff?: Change['diff']): HelmChange {
  let output: HelmOutput | undefined;
  return {
    kind: 'system',
    summary,
    diff,
    async apply() {
      output = await helm.run(call);
    },
    result: () => ({ command: helm.commandFor(call), stdout: output?.stdout ?? '', stderr: output?.stderr ?? '' }),
  };
}
