import { validateHeaderName, validateHeaderValue } from 'node:http';
import { messageOf } from '../../../errors.ts';
import { writtenPath } from '../../../http/client.ts';
import type { Headers, HttpRequest } from '../../../http/contract.ts';
import { str } from '../../../values/python.ts';
import type { Dict } from '../../../values/value.ts';
import { ModuleFailure } from '../../contract.ts';

export function parseUrl(text: string): Pick<HttpRequest, 'url' | 'path'> {
  if (!/^(https?|ftp|file):\/\//i.test(text) || !URL.canParse(text)) {
    throw new ModuleFailure(
      `unknown url type: '${text}'`,
      { status: -1, url: text },
      'An address starts with http:// or https://.',
    );
  }
  return { url: new URL(text), path: writtenPath(text) };
}

/** A task's `headers`, checked so that no text of a user's can start a header of its own. */
export function headersOf(given: Dict | undefined, agent: string): Headers {
  const entries = [['user-agent', agent], ...(given ?? [])].map(
    ([name = '', value = '']) => [str(name).toLowerCase(), str(value)] as const,
  );
  try {
    for (const [name, value] of entries) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
  } catch (error) {
    throw new ModuleFailure(messageOf(error), { status: -1 });
  }
  return Object.fromEntries(entries);
}
