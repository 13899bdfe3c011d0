// Putting what a server sent at `dest`, for `uri` and `get_url`.
import type { PathState } from '../../../host/contract.ts';
import { type AttributesChange, planAttributes } from '../../../host/files/attributes.ts';
import type { Content } from '../../../host/files/content.ts';
import { planWriteOverLink, type WriteChange } from '../../../host/files/write.ts';
import type { PlainObject } from '../../../values/plain.ts';
import type { ModuleContext, Outcomes } from '../../contract.ts';
import { warnOfLinkedAttributes } from '../../files/editing.ts';
import { attributesOf, describePath, type WriteArguments, writeOptionsOf } from '../../files/file-parameters.ts';

/** A path, and what it leads to if it is a link. */
export interface Destination {
  readonly named: PathState;
  readonly target: PathState;
}

export interface Saving extends Destination {
  readonly changes: readonly (WriteChange | AttributesChange)[];
  describe(outcomes: Outcomes): PlainObject;
}

/** As in Ansible, a link is described as itself, and not at all if it leads nowhere. */
export function describeDestination({ named, target }: Destination): PlainObject {
  return describePath(target.facts && named.facts);
}

function savingOf(
  context: ModuleContext,
  args: WriteArguments,
  place: Destination,
  change: Saving['changes'][number] | undefined,
): Saving {
  const { named, target } = place;
  const changes = change ? [change] : [];
  if (change?.type === 'attributes') warnOfLinkedAttributes({ named, state: target, changes }, args, context);
  const staysLink = named.facts?.kind === 'link' && change?.type !== 'write';
  return {
    ...place,
    changes,
    describe: (outcomes) =>
      change && !staysLink ? describePath(outcomes.of(change) ?? target.facts) : describeDestination(place),
  };
}

/** The file keeps its content, and gets the task's attributes. */
export async function planKeptFile(context: ModuleContext, args: WriteArguments, place: Destination): Promise<Saving> {
  return savingOf(context, args, place, await planAttributes(context.host, place.target, attributesOf(args)));
}

export async function planSavedFile(
  context: ModuleContext,
  args: WriteArguments,
  path: string,
  content: Content,
  literal: boolean,
): Promise<Saving> {
  const { named, target, change } = await planWriteOverLink(context.host, path, content, writeOptionsOf(args), {
    literal,
  });
  return savingOf(context, args, { named, target }, change);
}
