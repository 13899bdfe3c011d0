import { UserError } from '../errors.ts';
import type { RenderEarly } from '../playbook/inheritance.ts';
import { entriesAt } from '../playbook/keywords.ts';
import { qualifiedName, type Task } from '../playbook/model.ts';
import type { Settings } from '../playbook/settings.ts';
import { didYouMean } from '../suggest.ts';
import { writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import type { EventStream } from './event-stream.ts';
import { flatMapInOrder } from './promises.ts';

/** Of handlers with one name, the list that was loaded last wins, and within a list the first. */
function strongestFirst(handlers: readonly Task[]): Task[] {
  const lists: Task[][] = [];
  for (const handler of handlers) {
    const list = lists.at(-1);
    if (list?.[0]?.surroundings === handler.surroundings) list.push(handler);
    else lists.push([handler]);
  }
  return lists.reverse().flat();
}

/** A role's handler also answers to its name or topic with the role's name before it. */
function isNamedBy(notification: string, { inherited: { role } }: Task, name: string | undefined): boolean {
  const prefixes = role ? ['', `${role.name} : `, `${qualifiedName(role)} : `] : [''];
  return name !== undefined && prefixes.some((prefix) => prefix + name === notification);
}

/** A play's handlers, and which of them each host has notified. */
export class Handlers {
  /** Notifications are matched to handlers only when they are due, since a later include may add some. */
  private readonly notified = new Map<string, Set<string | Task>>();
  private readonly names = new Map<Task, Promise<string | undefined>>();
  private readonly matches = new Map<string, Promise<readonly Task[]>>();

  constructor(
    /** Grows as roles are included. */
    readonly all: readonly Task[],
    private readonly render: RenderEarly,
    private readonly settings: Pick<Settings, 'errorOnMissingHandler'>,
    private readonly events: Pick<EventStream, 'warn'>,
  ) {}

  async notify(host: string, notification: string, from: Task): Promise<void> {
    if ((await this.matching(notification)).length > 0) {
      this.notified.set(host, (this.notified.get(host) ?? new Set<string | Task>()).add(notification));
      return;
    }
    const message = `The requested handler '${notification}' was not found.`;
    const position = from.inherited.keywords.get('notify')?.position;
    if (!this.settings.errorOnMissingHandler) return this.events.warn(message, position);
    const names = await flatMapInOrder(this.all, async (handler) => [(await this.nameOf(handler)) ?? []].flat());
    throw new UserError(message, { position, hint: didYouMean(notification, names) });
  }

  isNotified(host: string): boolean {
    return Boolean(this.notified.get(host)?.size);
  }

  /** The handlers that the host has notified, in that order. */
  async due(host: string): Promise<Task[]> {
    const pending = [...(this.notified.get(host) ?? [])];
    const found = await flatMapInOrder(pending, async (entry) =>
      typeof entry === 'string' ? [...(await this.matching(entry))] : [entry],
    );
    return [...new Set(found)];
  }

  /** Those of the hosts on which the handler is due. It then no longer is. */
  takeDue(handler: Task, hosts: readonly string[]): Promise<string[]> {
    return flatMapInOrder(hosts, async (host) => {
      const pending = this.notified.get(host) ?? new Set();
      for (const entry of pending) {
        if (typeof entry !== 'string') continue;
        pending.delete(entry);
        for (const found of await this.matching(entry)) pending.add(found);
      }
      return pending.delete(handler) ? [host] : [];
    });
  }

  matching(notification: string): Promise<readonly Task[]> {
    const key = `${this.all.length} ${notification}`;
    const found = this.matches.get(key) ?? this.match(notification);
    this.matches.set(key, found);
    return found;
  }

  /** The handler of that name, and those that listen to it. */
  private async match(notification: string): Promise<Task[]> {
    const listeners = new Map<unknown, Task>();
    let named: Task | undefined;
    for (const handler of strongestFirst(this.all)) {
      if (!named && isNamedBy(notification, handler, await this.nameOf(handler))) named = handler;
      const topics = entriesAt(handler.written, 'listen').map(({ data }) => writtenText(data));
      if (!topics.some((topic) => isNamedBy(notification, handler, topic))) continue;
      const identity = (await this.nameOf(handler)) ?? handler.written;
      if (!listeners.has(identity)) listeners.set(identity, handler);
    }
    return [...(named ? [named] : []), ...listeners.values()];
  }

  private nameOf(handler: Task): Promise<string | undefined> {
    const name = this.names.get(handler) ?? this.renderName(handler);
    this.names.set(handler, name);
    return name;
  }

  /** A handler's name is rendered without a host. One that cannot be is reached by `listen` alone. */
  private async renderName({ written, inherited, position }: Task): Promise<string | undefined> {
    const data = written.get('name') ?? null;
    try {
      return data === null ? undefined : str(await this.render(data, inherited));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (!written.has('listen')) this.events.warn(`This handler cannot be notified: ${error.message}`, position);
      return undefined;
    }
  }
}
