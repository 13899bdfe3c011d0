import { UserError } from '../errors.ts';
import { entriesAt } from '../playbook/keywords.ts';
import { qualifiedName, type Task } from '../playbook/model.ts';
import { didYouMean } from '../suggest.ts';
import { writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import { addTo, type Batch } from './batch.ts';
import { earlyRenderer } from './variables.ts';

const renderedNames = new WeakMap<Task, Promise<string | undefined>>();

/** A handler's name is rendered without a host. One that cannot be is reached by `listen` alone. */
async function renderName(batch: Batch, handler: Task): Promise<string | undefined> {
  const data = handler.written.get('name') ?? null;
  if (data === null) return undefined;
  try {
    return str(await earlyRenderer(batch.run, batch.play, batch.contributions.publicRoles)(data, handler.inherited));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (!handler.written.has('listen'))
      batch.run.warn(`This handler cannot be notified: ${error.message}`, handler.position);
    return undefined;
  }
}

function nameOf(batch: Batch, handler: Task): Promise<string | undefined> {
  const name = renderedNames.get(handler) ?? renderName(batch, handler);
  renderedNames.set(handler, name);
  return name;
}

async function answersTo(batch: Batch, handler: Task, notification: string): Promise<boolean> {
  const name = await nameOf(batch, handler);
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
async function handlersFor(batch: Batch, notification: string): Promise<readonly Task[]> {
  const { handlers } = batch.contributions;
  const known = matches.get(batch) ?? new Map<string, readonly Task[]>();
  matches.set(batch, known);
  const key = `${handlers.length} ${notification}`;
  let found = known.get(key);
  if (!found) {
    const ordered = strongestFirst(handlers);
    const seen = new Set<unknown>();
    const listeners: Task[] = [];
    let named: Task | undefined;
    for (const handler of ordered) {
      if (!named && (await answersTo(batch, handler, notification))) named = handler;
      if (!entriesAt(handler.written, 'listen').some(({ data }) => writtenText(data) === notification)) continue;
      const identity = (await nameOf(batch, handler)) ?? handler.written;
      if (!seen.has(identity) && seen.add(identity)) listeners.push(handler);
    }
    found = named ? [named, ...listeners] : listeners;
    known.set(key, found);
  }
  return found;
}

export async function notify(batch: Batch, host: string, notification: string, from: Task): Promise<void> {
  if ((await handlersFor(batch, notification)).length > 0) {
    addTo(batch.notified, host, notification);
    return;
  }
  const message = `The requested handler '${notification}' was not found.`;
  const position = from.inherited.keywords.get('notify')?.position;
  const names = (await Promise.all(batch.contributions.handlers.map((handler) => nameOf(batch, handler)))).flatMap(
    (name) => name ?? [],
  );
  if (batch.run.settings.errorOnMissingHandler)
    throw new UserError(message, { position, hint: didYouMean(notification, names) });
  batch.run.warn(message, position);
}

/** Whether the handler is due on the host. If so, it no longer is. */
export async function takeIfDue(batch: Batch, host: string, handler: Task): Promise<boolean> {
  const pending = batch.notified.get(host);
  for (const entry of pending ?? []) {
    if (typeof entry !== 'string') continue;
    pending?.delete(entry);
    for (const found of await handlersFor(batch, entry)) pending?.add(found);
  }
  return pending?.delete(handler) ?? false;
}
