import { userInfo } from 'node:os';
import { type Position, UserError } from '../errors.ts';
import { convert } from '../modules/convert.ts';
import { expandPath } from '../playbook/settings-file.ts';
import type { Become, SshTarget, Target } from '../transport/contract.ts';
import { OMIT } from '../values/value.ts';
import { splitWords } from '../values/words.ts';
import type { Keywords } from './keyword-values.ts';
import type { Run } from './run.ts';
import type { Variables } from './variables.ts';

const CONNECTIONS: Readonly<Record<string, Target['kind']>> = {
  local: 'local',
  ssh: 'ssh',
  smart: 'ssh',
  paramiko: 'ssh',
  paramiko_ssh: 'ssh',
  openssh: 'openssh',
};
const BECOME_METHODS: Readonly<Record<string, Become['method']>> = { sudo: 'sudo', su: 'su', doas: 'doas' };

function supported<T>(table: Readonly<Record<string, T>>, name: string, subject: string, position?: Position): T {
  const short = name.replace(/^(ansible\.(builtin|legacy)|community\.general)\./, '');
  if (Object.hasOwn(table, short)) return table[short] as T;
  throw new UserError(`The ${subject} '${name}' is not supported.`, {
    position,
    hint: `Use one of: ${Object.keys(table).join(', ')}.`,
  });
}

export function connectionKind(name: string, position?: Position): Target['kind'] {
  return supported(CONNECTIONS, name, 'connection', position);
}

export function becomeMethod(name: string, position?: Position): Become['method'] {
  return supported(BECOME_METHODS, name, 'become method', position);
}

/** Works out how to reach a host: its variables beat the task's keywords, which beat flags and settings. */
export class ConnectionSettings {
  constructor(
    private readonly run: Run,
    private readonly host: string,
    /** Those of the host that is reached, which is the delegate if there is one. */
    private readonly variables: Variables,
    private readonly keywords: Keywords,
  ) {}

  async target(playbookFolder: string): Promise<Target> {
    const { settings } = this.run;
    const kind = connectionKind(
      (await this.text('connection')) ?? (await this.keywords.text('connection')) ?? settings.transport,
    );
    return kind === 'local' ? { kind, folder: playbookFolder } : this.sshTarget(kind);
  }

  async sshTarget(kind: SshTarget['kind']): Promise<SshTarget> {
    const { settings, setup } = this.run;
    const privateKeyFile = await this.text('ssh_private_key_file', 'private_key_file');
    const sshArguments = [
      (await this.text('ssh_args')) ?? settings.sshArgs,
      (await this.text('ssh_common_args')) ?? settings.sshCommonArgs,
      (await this.text('ssh_extra_args')) ?? settings.sshExtraArgs,
    ];
    return {
      kind,
      address: (await this.text('ssh_host', 'host')) ?? this.host,
      port: (await this.number('ssh_port', 'port')) ?? (await this.keywords.number('port')) ?? settings.remotePort,
      user: (await this.text('ssh_user', 'user')) ?? (await this.keywords.text('remote_user')) ?? settings.remoteUser,
      password: this.secret((await this.text('ssh_password', 'ssh_pass', 'password')) ?? setup.connectionPassword),
      privateKeyFile: privateKeyFile ? expandPath(privateKeyFile) : settings.privateKeyFile,
      sshArguments: sshArguments.flatMap((text) => (text ? splitWords(text) : [])),
      sshExecutable: (await this.text('ssh_executable')) ?? settings.sshExecutable,
      hostKeyChecking: (await this.flag('ssh_host_key_checking', 'host_key_checking')) ?? settings.hostKeyChecking,
      timeoutSeconds: (await this.number('ssh_timeout', 'timeout')) ?? settings.timeout,
      retries: (await this.number('ssh_retries')) ?? settings.sshRetries,
    };
  }

  async become(target: Target): Promise<Become | undefined> {
    const { settings } = this.run;
    const { keywords } = this;
    if (!((await this.flag('become')) ?? (await keywords.flag('become')) ?? settings.become)) return undefined;
    const method = becomeMethod(
      (await this.text('become_method')) ?? (await keywords.text('become_method')) ?? settings.becomeMethod,
    );
    const option = async (name: string): Promise<string | undefined> =>
      (await this.text(`${method}_${name}`, `become_${name}`)) ?? (await keywords.text(`become_${name}`));
    const user = (await option('user')) ?? settings.becomeUser;
    // Like Ansible, so that root on a host without sudo can play `become: true`.
    if (user === (target.kind === 'local' ? localUser() : target.user)) return undefined;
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
      (await this.text(`${method}_pass`, 'become_pass', 'become_password')) ?? this.run.settings.becomePassword,
    );
  }

  private secret(text: string | undefined): string | undefined {
    if (text) this.run.setup.secrets.add(text);
    return text || undefined;
  }

  /** The first of the variables `ansible_<name>` that is defined. */
  private async variable(type: 'str' | 'int' | 'bool', names: readonly string[]): Promise<unknown> {
    for (const suffix of names) {
      const name = `ansible_${suffix}`;
      const data = this.variables.scope.defined(name) ?? null;
      const value = data !== null && typeof data === 'object' ? await this.variables.templar.render(data) : data;
      if (value !== null && value !== OMIT) return convert(value, type, `The variable ${name}`);
    }
    return undefined;
  }

  private async text(...names: string[]): Promise<string | undefined> {
    return (await this.variable('str', names)) as string | undefined;
  }

  private async flag(...names: string[]): Promise<boolean | undefined> {
    return (await this.variable('bool', names)) as boolean | undefined;
  }

  private async number(...names: string[]): Promise<number | undefined> {
    const value = await this.variable('int', names);
    return value === undefined ? undefined : Number(value);
  }
}

let knownLocalUser: string | undefined;

function localUser(): string {
  knownLocalUser ??= userInfo().username;
  return knownLocalUser;
}
