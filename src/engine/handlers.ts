import { UserError } from '../errors.ts';
import { entriesAt } from '../playbook/keywords.ts';
import { qualifiedName, type Task } from '../playbook/model.ts';
import { didYouMean } from '../suggest.ts';
import { writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import { addTo, type Batch } from './batch.ts';
import { earlyRenderer } from './variables.ts';

const renderedNames = new WeakMap<Task, string | undefined>();

/** A handler's name is rendered without a host. One that cannot be is reached by `listen` alone. */
function nameOf(batch: Batch, handler: Task): string | undefined {
  const data = handler.written.get('name') ?? null;
  if (data === null || renderedNames.has(handler)) return renderedNames.get(handler);
  try {
    const render = earlyRenderer(batch.run, batch.play, batch.contributions.publicRoles);
    renderedNames.set(handler, str(render(data, handler.inherited)));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    renderedNames.set(handler, undefined);
    if (!handler.written.has('listen'))
      batch.run.warn(`This handler cannot be notified: ${error.message}`, handler.position);
  }
  return renderedNames.get(handler);
}

function answersTo(batch: Batch, handler: Task, notification: string): boolean {
  const name = nameOf(batch, handler);
  const { role } = handler.inherited;
  const prefixes = role ? ['', `${role.name} : `, `${qualifiedName(role)} : `] : [''];
  return name !== undefined && prefixes.some((prefix) => prefix + name === notification);
}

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

const matches = new WeakMap<Batch, Map<string, readonly Task[]>>();

/** The handler of that name, and those that listen to it. */
function handlersFor(batch: Batch, notification: string): readonly Task[] {
  const { handlers } = batch.contributions;
  const known = matches.get(batch) ?? new Map<string, readonly Task[]>();
  matches.set(batch, known);
  const key = `${handlers.length} ${notification}`;
  let found = known.get(key);
  if (!found) {
    const ordered = strongestFirst(handlers);
    const seen = new Set<unknown>();
    const listeners = ordered.filter((handler) => {
      if (!entriesAt(handler.written, 'listen').some(({ data }) => writtenText(data) === notification)) return false;
      const identity = nameOf(batch, handler) ?? handler.written;
      return !seen.has(identity) && seen.add(identity);
    });
    const named = ordered.find((handler) => answersTo(batch, handler, notification));
    found = named ? [named, ...listeners] : listeners;
    known.set(key, found);
  }
  return found;
}

export function notify(batch: Batch, host: string, notification: string, from: Task): void {
  if (handlersFor(batch, notification).length > 0) {
    addTo(batch.notified, host, notification);
    return;
  }
  const message = `The requested handler '${notification}' was not found.`;
  const position = from.inherited.keywords.get('notify')?.position;
  const names = batch.contributions.handlers.flatMap((handler) => nameOf(batch, handler) ?? []);
  if (batch.run.settings.errorOnMissingHandler)
    throw new UserError(message, { position, hint: didYouMean(notification, names) });
  batch.run.warn(message, position);
}

/** Whether the handler is due on the host. If so, it no longer is. */
export function takeIfDue(batch: Batch, host: string, handler: Task): boolean {
  const pending = batch.notified.get(host);
  for (const entry of pending ?? []) {
    if (typeof entry !== 'string') continue;
    pending?.delete(entry);
    for (const found of handlersFor(batch, entry)) pending?.add(found);
  }
  return pending?.delete(handler) ?? false;
}
