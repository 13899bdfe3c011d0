import { traceVariable, type VariableSource } from '../template/contract.ts';
import type { Data } from '../values/data.ts';
import { SECRET, type Traced, traced, untraced } from '../values/origin.ts';
import type { VariableContext } from './magic-variables.ts';
import type { RunSetup } from './setup.ts';

interface ConnectionVariable {
  /** A task sees the value under each of them, whichever the user defined. */
  readonly names: readonly string[];
  readonly keyword?: string;
  otherwise(setup: RunSetup, host: string): Traced<Data> | undefined;
}

function integer(value: number | undefined): bigint | undefined {
  return value === undefined ? undefined : BigInt(value);
}

const CONNECTION_VARIABLES: readonly ConnectionVariable[] = [
  { names: ['ansible_ssh_host', 'ansible_host'], otherwise: (_setup, host) => host },
  { names: ['ansible_connection'], keyword: 'connection', otherwise: ({ settings }) => settings.transport },
  {
    names: ['ansible_ssh_user', 'ansible_user'],
    keyword: 'remote_user',
    otherwise: ({ settings }) => settings.remoteUser,
  },
  {
    names: ['ansible_ssh_port', 'ansible_port'],
    keyword: 'port',
    otherwise: ({ settings }) => integer(settings.remotePort),
  },
  {
    names: ['ansible_ssh_private_key_file', 'ansible_private_key_file'],
    otherwise: ({ settings }) => settings.privateKeyFile,
  },
  {
    names: ['ansible_ssh_pass', 'ansible_password'],
    otherwise: ({ connectionPassword }) => (connectionPassword ? traced(connectionPassword, SECRET) : undefined),
  },
  { names: ['ansible_ssh_timeout', 'ansible_timeout'], otherwise: ({ settings }) => integer(settings.timeout) },
  { names: ['ansible_ssh_pipelining', 'ansible_pipelining'], otherwise: ({ settings }) => settings.pipelining },
  { names: ['ansible_shell_executable'], otherwise: ({ settings }) => settings.executable },
  { names: ['ansible_module_compression'], otherwise: () => 'ZIP_DEFLATED' },
];

const BY_NAME = new Map(CONNECTION_VARIABLES.flatMap((variable) => variable.names.map((name) => [name, variable])));

interface Asking {
  readonly at: VariableContext;
  /** The user's own definition. */
  defined(name: string): Traced<Data> | undefined;
}

function fallbackValue(name: string, { at, defined }: Asking): Traced<Data> | undefined {
  const { setup, host, inherited } = at;
  if (name === 'environment') return inherited?.environment.map(({ data }) => data);
  const variable = BY_NAME.get(name);
  if (!variable || !inherited || host === undefined) return undefined;
  const given = variable.names.map(defined).find((data) => data !== undefined);
  const keyword = variable.keyword === undefined ? undefined : inherited.keywords.get(variable.keyword);
  return given ?? keyword?.data ?? variable.otherwise(setup, host);
}

function sourceOf(names: () => Iterable<string>, trace: (name: string) => Traced<Data> | undefined): VariableSource {
  return {
    trace,
    lookup(name) {
      const found = trace(name);
      return found === undefined ? undefined : untraced(found);
    },
    names: () => [...names()].filter((name) => trace(name) !== undefined),
  };
}

/** What a task sees under the names that the user has not defined. */
export function fallbackVariables(asking: Asking): VariableSource {
  return sourceOf(
    () => [...BY_NAME.keys(), 'environment'],
    (name) => fallbackValue(name, asking),
  );
}

/** The fallbacks with other values for the connection's variables. */
export function withConnectionVariables(
  own: VariableSource | undefined,
  connection: (name: string) => Traced<Data> | undefined,
): VariableSource {
  return sourceOf(
    () => own?.names() ?? [],
    (name) => (BY_NAME.has(name) ? connection(name) : own && traceVariable(own, name)),
  );
}

export function isConnectionVariable(name: string): boolean {
  return BY_NAME.has(name);
}
