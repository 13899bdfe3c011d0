// Runs ansible-runner on a copy of runner/, and reads its artifacts.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { packageRoot } from '../../src/package-root.ts';
import type { Shimmed } from '../shimmed.ts';
import type { Files } from '../write-files.ts';
import { withTools } from './tools.ts';

export const INVENTORY = `[web]
a ansible_connection=local
b ansible_connection=local
[lost]
gone ansible_host=127.0.0.1 ansible_port=1
[all:vars]
ansible_python_interpreter=/usr/bin/python3
`;

export async function privateFolder(files: Files = {}): Promise<Shimmed> {
  const project = await withTools({ 'inventory/hosts': INVENTORY, ...files });
  cpSync(join(packageRoot, 'test/tools/runner'), project.folder, { recursive: true });
  return project;
}

export function artifacts(project: Shimmed, folder = 'artifacts/job') {
  const read = (file: string) => project.read(join(folder, file)).replaceAll(project.folder, '');
  const events = readdirSync(project.path(join(folder, 'job_events')))
    .filter((file) => !file.includes('partial'))
    .map((file) => JSON.parse(read(join('job_events', file))))
    .sort((a, b) => a.counter - b.counter);
  return { events, status: read('status'), rc: Number(read('rc')), stdout: read('stdout') };
}

/** Times, ids, temporary files, and what docs/shims.md says that deployctl's results lack. */
const VARYING = /^(start|end|delta|duration|src|invocation|exception|_ansible_(?!no_log).*|.*uuid)$/;

function steady(value: unknown, isItem = false): unknown {
  if (Array.isArray(value)) return value.map((item) => steady(item, true));
  if (value === null || typeof value !== 'object') return value;
  const isKept = (key: string) =>
    !VARYING.test(key) &&
    !(key === '_ansible_no_log' && (isItem || !value[key])) &&
    !(key === 'changed' && 'include' in value);
  return Object.fromEntries(Object.entries(value).flatMap(([key, item]) => (isKept(key) ? [[key, steady(item)]] : [])));
}

/** The events as one host sees them, since hosts overtake each other. A uuid is given as the place of its first event. */
export function story(all: ReturnType<typeof artifacts>['events'], host: string) {
  const events = all.filter(({ event, event_data }) => event !== 'verbose' && (event_data.host ?? host) === host);
  const place = (uuid: string) => events.findIndex((event) => event.uuid === uuid);
  return events.map(({ event, event_data: data, parent_uuid, stdout }) => {
    const isUnreachable = event === 'runner_on_unreachable';
    const text = stripVTControlCharacters(stdout).replace(/^\[ERROR\].*?\n(?=fatal|failed|\S+ \| )/s, '');
    return {
      event,
      parent: place(parent_uuid),
      owners: [data.playbook_uuid, data.play_uuid, data.task_uuid].map(place),
      data: steady({
        ...data,
        // Ansible's actions alter the arguments while they run.
        task_args:
          'res' in data
            ? data.task_args.split(', _ansible_')[0].replace(', cacheable=True', '').split(', ').sort()
            : data.task_args,
        ...(isUnreachable && { res: { ...data.res, msg: /refused/.test(data.res.msg) } }),
      }),
      stdout: isUnreachable ? /UNREACHABLE!/.test(text) : text,
    };
  });
}
