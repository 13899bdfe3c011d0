import { type Position, UserError } from '../errors.ts';
import { splitWords } from '../formats/words.ts';
import { convert } from '../modules/convert.ts';
import type { Settings } from '../playbook/settings.ts';
import type { Become, HostSettings, Target } from '../transport/contract.ts';
import { CONNECTION_NAMES, type ConnectionKind, kindOf } from '../transport/kinds.ts';
import { type Dict, OMIT, type Value } from '../values/value.ts';
import type { Keywords } from './keyword-values.ts';
import type { RunSetup } from './setup.ts';
import type { Variables } from './variables.ts';

const BECOME_METHODS: Readonly<Record<string, Become['method']>> = { sudo: 'sudo', su: 'su', doas: 'doas' };

function supported<T>(table: Readonly<Record<string, T>>, name: string, subject: string, position?: Position): T {
  const short = name.replace(/^(ansible\.(builtin|legacy)|community\.general)\./, '');
  if (Object.hasOwn(table, short)) return table[short] as T;
  throw new UserError(`The ${subject} '${name}' is not supported.`, {
    position,
    hint: `Use one of: ${Object.keys(table).join(', ')}.`,
  });
}

export function connectionKind(name: string, position?: Position): ConnectionKind {
  return supported(CONNECTION_NAMES, name, 'connection', position);
}

export function becomeMethod(name: string, position?: Position): Become['method'] {
  return supported(BECOME_METHODS, name, 'become method', position);
}

/** Works out how to reach a host: its variables beat the task's keywords, which beat flags and settings. */
export class ConnectionSettings implements HostSettings {
  readonly settings: Settings;

  constructor(
    private readonly setup: Pick<RunSetup, 'settings' | 'secrets' | 'connectionPassword'>,
    readonly host: string,
    readonly playbookFolder: string,
    /** Those of the host that is reached, which is the delegate if there is one. */
    private readonly variables: Variables,
    readonly keywords: Keywords,
  ) {
    this.settings = setup.settings;
  }

  async target(): Promise<Target> {
    const name = (await this.text('connection')) ?? (await this.keywords.text('connection')) ?? this.settings.transport;
    return connectionKind(name).target(this);
  }

  async become(target: Target): Promise<Become | undefined> {
    const { settings, keywords } = this;
    if (!((await this.flag('become')) ?? (await keywords.flag('become')) ?? settings.become)) return undefined;
    const method = becomeMethod(
      (await this.text('become_method')) ?? (await keywords.text('become_method')) ?? settings.becomeMethod,
    );
    const option = async (name: string): Promise<string | undefined> =>
      (await this.text(`${method}_${name}`, `become_${name}`)) ?? (await keywords.text(`become_${name}`));
    const user = (await option('user')) ?? settings.becomeUser;
    // Like Ansible, so that root on a host without sudo can play `become: true`.
    if (user === kindOf(target).user(target)) return undefined;
    const flags = (await option('flags')) ?? settings.becomeFlags;
    return {
      method,
      user,
      password: await this.becomePassword(method),
      executable: (await option('exe')) ?? settings.becomeExe,
      flags: flags === undefined ? undefined : splitWords(flags),
    };
  }

  async becomePassword(method: Become['method']): Promise<string | undefined> {
    return this.secret(
      (await this.text(`${method}_pass`, 'become_pass', 'become_password')) ?? this.settings.becomePassword,
    );
  }

  secret(text: string | undefined): string | undefined {
    if (text) this.setup.secrets.add(text);
    return text || undefined;
  }

  /** The first of the variables `ansible_<name>` that is defined. */
  private async variable(type: 'str' | 'int' | 'bool' | 'dict' | 'raw', names: readonly string[]): Promise<unknown> {
    for (const suffix of names) {
      const name = `ansible_${suffix}`;
      const data = this.variables.scope.defined(name) ?? null;
      const value = data !== null && typeof data === 'object' ? await this.variables.templar.render(data) : data;
      if (value !== null && value !== OMIT) return convert(value, type, `The variable ${name}`);
    }
    return undefined;
  }

  text(...names: string[]): Promise<string | undefined> {
    return this.variable('str', names) as Promise<string | undefined>;
  }

  flag(...names: string[]): Promise<boolean | undefined> {
    return this.variable('bool', names) as Promise<boolean | undefined>;
  }

  mapping(...names: string[]): Promise<Dict | undefined> {
    return this.variable('dict', names) as Promise<Dict | undefined>;
  }

  value(...names: string[]): Promise<Value | undefined> {
    return this.variable('raw', names) as Promise<Value | undefined>;
  }

  async number(...names: string[]): Promise<number | undefined> {
    const value = await this.variable('int', names);
    return value === undefined ? undefined : Number(value);
  }

  async password(...names: string[]): Promise<string | undefined> {
    return this.secret((await this.text(...names)) ?? this.setup.connectionPassword);
  }
}
