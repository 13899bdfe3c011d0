import type { RunEvent, TaskInfo } from '../engine/events.ts';
import { isFailure } from '../engine/outcome.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { type HostGroup, HostGroups, nameSome } from './host-groups.ts';
import type { Paint } from './paint.ts';
import { placeOf } from './problems.ts';

const MAX_MESSAGE_LINES = 8;
const MAX_NAMED_HOSTS = 12;

export interface Failure extends Pick<TaskInfo, 'name' | 'position'> {
  readonly status: string;
  readonly message: string;
}

function reasonOf(result: Dict): string {
  const text = (key: string): string => str(result.get(key) ?? '').trim();
  const output = (text('stderr') || text('stdout')).split('\n').slice(-MAX_MESSAGE_LINES).join('\n');
  const message = text('censored') || text('msg') || (result.get('failed_when_result') ? 'failed_when holds' : '');
  return [result.get('rc') ? `${message} (rc=${text('rc')})` : message, output].filter(Boolean).join('\n');
}

/** The failures that stopped a host, with those of the same task and message together. */
export class Failures {
  private readonly groups = new HostGroups<Failure>();
  private readonly failedItems = new Map<string, string[]>();

  hear(event: RunEvent): void {
    if (event.type !== 'item-result' && event.type !== 'task-result') return;
    const { host, task, status, result } = event;
    const items = this.failedItems.get(host) ?? [];
    if (event.type === 'item-result') {
      if (isFailure(status)) this.failedItems.set(host, [...items, `item=${event.label}: ${reasonOf(result)}`]);
      return;
    }
    this.failedItems.delete(host);
    if (!isFailure(status) || event.forgiven) return;
    this.groups.add(host, {
      name: task.name,
      position: task.position,
      status,
      message: items.join('\n') || reasonOf(result),
    });
  }

  list(): HostGroup<Failure>[] {
    return this.groups.list();
  }

  format(paint: Paint): string[] {
    return this.list().flatMap(({ hosts, shared: { name, position, status, message } }) => [
      `${paint(`${status}: ${nameSome(hosts, MAX_NAMED_HOSTS)}`, 'red')}  ${paint(name)}`,
      ...(position ? [paint(`  at ${placeOf(position)}`, 'grey')] : []),
      paint(message.replace(/^/gm, '  ')),
      '',
    ]);
  }
}
