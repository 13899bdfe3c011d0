// Whether something that a task names is installed. rpm is asked where it can tell, since it is much quicker than dnf.
import { sh } from '../../../transport/script.ts';
import type { ModuleContext } from '../../contract.ts';
import { runDnf } from './dnf-command.ts';
import type { DnfArguments } from './parameters.ts';

/** What is `excluded` is installed, but hidden from dnf. What is `unknown` is left for dnf to judge. */
export type Presence = 'installed' | 'absent' | 'excluded' | 'unknown';

const GROUP_ADDRESS_OR_ALL = /^@|:\/\/|^\*$/;
const PATTERN = /[*?[]/;
const COMPARISON = /[<>=]/;

export const isFile = (spec: string): boolean => spec.endsWith('.rpm');

async function isKnownToRpm({ host }: ModuleContext, { installroot }: DnfArguments, spec: string): Promise<boolean> {
  const rpm = ['rpm', '--root', installroot, '-q'];
  const script = isFile(spec)
    ? sh`name=$(rpm -qp ${spec}) && ${rpm} "$name"`
    : sh`${rpm} ${spec} || ${rpm} --whatprovides ${spec}`;
  return (await host.query(script)).status === 0;
}

async function askDnf(context: ModuleContext, args: DnfArguments, spec: string): Promise<Presence> {
  for (const way of COMPARISON.test(spec) ? [['--whatprovides']] : [[], ['--whatprovides']]) {
    const query = ['-q', 'repoquery', '--installed', ...way, spec];
    const { status, stdout } = await runDnf(context, args, query, context.host.probe);
    if (status !== 0) return 'unknown';
    if (stdout.trim() !== '') return 'installed';
  }
  if (args.exclude.length === 0) return 'absent';
  return (await askDnf(context, { ...args, exclude: [] }, spec)) === 'installed' ? 'excluded' : 'absent';
}

/** To install a pattern is to install all that fits it, so one that is there counts only if `anyMatchCounts`. */
export async function presenceOf(
  context: ModuleContext,
  args: DnfArguments,
  spec: string,
  anyMatchCounts: boolean,
): Promise<Presence> {
  if (GROUP_ADDRESS_OR_ALL.test(spec) || (PATTERN.test(spec) && !anyMatchCounts)) return 'unknown';
  if (PATTERN.test(spec) || COMPARISON.test(spec)) return askDnf(context, args, spec);
  if (!(await isKnownToRpm(context, args, spec))) return 'absent';
  if (isFile(spec) || args.exclude.length === 0) return 'installed';
  return (await askDnf(context, args, spec)) === 'excluded' ? 'excluded' : 'installed';
}
