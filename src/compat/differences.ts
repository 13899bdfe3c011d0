// The deliberate differences from Ansible that a run cannot notice, and so cannot warn of: see docs/compatibility.md.
import type { Run } from '../engine/run.ts';
import type { Position } from '../errors.ts';
import type { Play } from '../playbook/model.ts';
import { ANSIBLE_FORKS } from '../playbook/settings-table.ts';
import type { Mention } from '../template/inspect.ts';
import { positionOf } from '../values/data.ts';
import type { Reason, Subject } from './reasons.ts';

const MEASURED_BYTES = /\.encode\([^()]*\)\s*(?:\[|\|\s*(?:length|count|list)\b)/;

function differs(subject: Subject, message: string, position: Position | undefined, hint?: string): Reason {
  return { consequence: 'differs', subject, message, position, hint };
}

const shortNameOf = ({ name }: Mention): string => name.slice(name.lastIndexOf('.') + 1);

export function templateDifferences(mentions: readonly Mention[], text: string): Reason[] {
  const globs = mentions.flatMap((mention) =>
    (mention.kind === 'lookup' || mention.kind === 'filter') && shortNameOf(mention) === 'fileglob'
      ? [differs(mention.kind, "fileglob sorts its matches. Ansible gives the file system's order.", mention.position)]
      : [],
  );
  if (!MEASURED_BYTES.test(text)) return globs;
  const message = 'encode() gives text, whose length and parts are characters. In Ansible they are bytes.';
  return [...globs, differs('template', message, mentions[0]?.position)];
}

/** The filter or lookup that may give another result each time that the template is rendered. */
export function changeableMention(mentions: readonly Mention[], text: string): Mention | undefined {
  return mentions.find((mention) => {
    const name = shortNameOf(mention);
    if (mention.kind === 'filter') return /^(random|shuffle|random_mac)$/.test(name) && !/\bseed\b/.test(text);
    if (mention.kind !== 'lookup') return false;
    return name === 'password' ? text.includes('/dev/null') : /^(pipe|lines|url|random_\w+)$/.test(name);
  });
}

export function renderedOnce(variable: string, { kind, name, position }: Mention): Reason {
  return differs(
    kind === 'lookup' ? 'lookup' : 'filter',
    `'${variable}' has one value throughout a task or a loop's item. Ansible runs its '${name}' anew for each argument and condition.`,
    position,
    'For a new value at each use, write the expression there.',
  );
}

export function forksDifferences({ settings }: Run, { written }: Play, hosts: readonly string[]): Reason[] {
  if (settings.forks !== undefined || hosts.length <= ANSIBLE_FORKS) return [];
  const message = `All hosts run each task at once. Ansible takes ${ANSIBLE_FORKS} at a time.`;
  return [differs('playbook', message, positionOf(written), "Set 'forks', or use 'serial' or 'throttle'.")];
}
