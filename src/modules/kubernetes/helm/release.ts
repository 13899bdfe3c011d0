import { dictAt, listAt, textAt } from '../../../kube/fields.ts';
import type { Dict } from '../../../values/value.ts';
import type { Helm } from './helm-program.ts';

export const RELEASE_PARAMETERS = {
  release_name: { type: 'str', required: true, aliases: ['name'], description: 'The release.' },
  release_namespace: { type: 'str', required: true, aliases: ['namespace'], description: 'Its namespace.' },
} as const;

export const RELEASE_STATES = ['deployed', 'failed', 'pending', 'superseded', 'uninstalled', 'uninstalling'] as const;

export interface ReleaseQuery {
  readonly name: string;
  readonly namespace: string;
  readonly states: readonly string[];
  /** With the chart's defaults. */
  readonly allValues?: boolean;
}

/** The release's row of `helm list`, with its values. */
export async function findRelease(helm: Helm, query: ReleaseQuery): Promise<Dict | undefined> {
  const { name, namespace, states, allValues } = query;
  const filter = `^${name.replace(/[^\w-]/g, '\\$&')}$`;
  const flags = { namespace, filter, ...Object.fromEntries(states.map((state) => [state, true])) };
  const row = listAt(await helm.json({ action: 'list', flags })).find((one) => textAt(one, 'name') === name);
  if (!row) return undefined;
  const values = dictAt(
    await helm.json({ action: 'get values', flags: { namespace, all: allValues }, operands: [name] }),
  );
  return dictAt(row).set('values', values).set('release_values', values);
}
