import type { Settings } from '../playbook/settings.ts';
import type { VariableSource } from '../template/contract.ts';
import type { Data } from '../values/data.ts';
import { computedSource } from '../vars/scope.ts';
import type { VariableContext } from './magic-variables.ts';

interface ConnectionVariable {
  /** A task sees the value under each of them, whichever the user defined. */
  readonly names: readonly string[];
  readonly keyword?: string;
  otherwise(settings: Settings, host: string): string | number | undefined;
}

const CONNECTION_VARIABLES: readonly ConnectionVariable[] = [
  { names: ['ansible_ssh_host', 'ansible_host'], otherwise: (_settings, host) => host },
  { names: ['ansible_connection'], keyword: 'connection', otherwise: ({ transport }) => transport },
  { names: ['ansible_ssh_user', 'ansible_user'], keyword: 'remote_user', otherwise: ({ remoteUser }) => remoteUser },
  { names: ['ansible_ssh_port', 'ansible_port'], keyword: 'port', otherwise: ({ remotePort }) => remotePort },
  {
    names: ['ansible_ssh_private_key_file', 'ansible_private_key_file'],
    otherwise: ({ privateKeyFile }) => privateKeyFile,
  },
];

interface Asking {
  readonly at: VariableContext;
  /** The user's own definition. */
  defined(name: string): Data | undefined;
}

function connectionValue(variable: ConnectionVariable, { at, defined }: Asking): Data | undefined {
  const { setup, host, inherited } = at;
  if (!inherited || host === undefined) return undefined;
  const given = variable.names.map(defined).find((data) => data !== undefined);
  const keyword = variable.keyword === undefined ? undefined : inherited.keywords.get(variable.keyword);
  const setting = variable.otherwise(setup.settings, host);
  return given ?? keyword?.data ?? (typeof setting === 'number' ? BigInt(setting) : setting);
}

const FALLBACKS = new Map<string, (asking: Asking) => Data | undefined>([
  ...CONNECTION_VARIABLES.flatMap((variable) =>
    variable.names.map((name) => [name, (asking: Asking) => connectionValue(variable, asking)] as const),
  ),
  ['environment', ({ at }) => at.inherited?.environment.map(({ data }) => data)],
]);

/** What a task sees under the names that the user has not defined. */
export function fallbackVariables(asking: Asking): VariableSource {
  return computedSource(FALLBACKS, asking);
}

export function isConnectionVariable(name: string): boolean {
  return CONNECTION_VARIABLES.some(({ names }) => names.includes(name));
}
