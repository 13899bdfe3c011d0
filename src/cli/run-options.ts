import { type Command, InvalidArgumentError, Option } from 'commander';
import { addProjectOptions, type ProjectFlags, repeated } from './project-options.ts';

/** The flags of every command that reaches hosts. */
export interface HostFlags extends ProjectFlags {
  readonly extraVars?: readonly string[];
  readonly forks?: number;
  readonly modulePath?: readonly string[];
  readonly ansibleVersion?: string;
  readonly verbose?: number;
  readonly connection?: string;
  readonly user?: string;
  readonly privateKey?: string;
  readonly keyFile?: string;
  readonly timeout?: number;
  readonly askPass?: boolean;
  readonly connectionPasswordFile?: string;
  readonly connPassFile?: string;
  readonly sshCommonArgs?: string;
  readonly sshExtraArgs?: string;
  readonly become?: boolean;
  readonly becomeMethod?: string;
  readonly becomeUser?: string;
  readonly askBecomePass?: boolean;
  readonly becomePasswordFile?: string;
  readonly becomePassFile?: string;
}

export interface PlayFlags extends HostFlags {
  readonly check?: boolean;
  readonly diff?: boolean;
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  readonly startAtTask?: string;
  readonly step?: boolean;
  readonly forceHandlers?: boolean;
  readonly flushCache?: boolean;
}

export function positiveInteger(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above zero.');
}

function hidden(flags: string): Option {
  return new Option(flags).hideHelp();
}

export function addHostOptions(command: Command): Command {
  return addProjectOptions(command)
    .option('-e, --extra-vars <vars>', 'variables as key=value, JSON, YAML or @FILE; repeatable', repeated)
    .option('-f, --forks <count>', 'how many hosts work at once (default: up to 500)', positiveInteger)
    .option('-M, --module-path <folders>', 'more folders with modules; repeatable', repeated)
    .option('--ansible-version <version>', 'follow this ansible-core; 2.18 and before have the classic templating')
    .option('-v, --verbose', 'show more; repeatable', (_, count: number = 0) => count + 1)
    .optionsGroup('Connection:')
    .option('-c, --connection <kind>', 'ssh, openssh or local')
    .option('-u, --user <name>', 'log in as this user')
    .option('--private-key <file>', 'log in with this key')
    .option('-T, --timeout <seconds>', 'how long to wait for a connection', positiveInteger)
    .option('-k, --ask-pass', 'ask for the login password')
    .option('--connection-password-file <file>', 'read the login password from a file or script')
    .option('--ssh-common-args <words>', 'options for ssh, such as -J bastion')
    .option('--ssh-extra-args <words>', 'more options for ssh')
    .option('-b, --become', 'run tasks as another user')
    .option('--become-method <method>', 'sudo, su or doas')
    .option('--become-user <name>', 'the user to become (default: root)')
    .option('-K, --ask-become-pass', 'ask for the password to become that user')
    .option('--become-password-file <file>', 'read that password from a file or script')
    .addOption(hidden('--key-file <file>'))
    .addOption(hidden('--conn-pass-file <file>'))
    .addOption(hidden('--become-pass-file <file>'))
    .optionsGroup('Options:');
}

/** For a command whose output no host has a say in, so that one set of flags can be given to every command. */
export function tolerateHostOptions(command: Command): Command {
  const own = command.options.length;
  for (const option of addHostOptions(command).options.slice(own)) option.hideHelp();
  return command;
}

export function addPlayOptions(command: Command): Command {
  return addHostOptions(command)
    .option('-t, --tags <tags>', 'only the tasks with these tags; repeatable', repeated)
    .option('--skip-tags <tags>', 'not the tasks with these tags; repeatable', repeated)
    .option('--start-at-task <name>', 'skip the tasks before this one')
    .option('--force-handlers', 'run notified handlers on a host that has failed')
    .option('--flush-cache', "forget the hosts' cached facts first");
}
