import { UserError } from '../../errors.ts';
import type { Observer } from '../../host/contract.ts';
import type { WantedTime } from '../../host/files/times.ts';
import { sh } from '../../transport/script.ts';
import { strptime } from '../../values/strptime.ts';
import type { Arguments, Parameters } from '../contract.ts';

const USUAL_FORMAT = '%Y%m%d%H%M.%S';

export const timeParameters = {
  access_time: { type: 'str', description: '`now`, `preserve` or a time. `now` by default for `touch`.' },
  access_time_format: { type: 'str', default: USUAL_FORMAT, description: 'How `access_time` is written.' },
  modification_time: { type: 'str', description: '`now`, `preserve` or a time. `now` by default for `touch`.' },
  modification_time_format: { type: 'str', default: USUAL_FORMAT, description: 'How `modification_time` is written.' },
} as const satisfies Parameters;

async function wantedTime(
  host: Observer,
  field: WantedTime['field'],
  text: string,
  format: string,
): Promise<WantedTime[]> {
  if (text === 'preserve') return [];
  if (text === 'now') return [{ field }];
  const time = strptime(text, format);
  const { stdout, status } = await host.query(sh`date -d ${time.strftime('%F %T')} +%s`);
  if (status !== 0) throw new UserError(`The host's clock has no such time as ${text}.`);
  return [{ field, at: { stamp: time.strftime(USUAL_FORMAT), seconds: Number(stdout.toString()) } }];
}

export async function wantedTimes(
  host: Observer,
  args: Arguments<typeof timeParameters>,
  fallback: 'now' | 'preserve',
): Promise<WantedTime[]> {
  const times = await Promise.all([
    wantedTime(host, 'atime', args.access_time ?? fallback, args.access_time_format),
    wantedTime(host, 'mtime', args.modification_time ?? fallback, args.modification_time_format),
  ]);
  return times.flat();
}
