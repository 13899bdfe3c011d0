import { quote, sh } from '../../transport/quote.ts';
import { inOrder, performChange } from '../changes/apply.ts';
import { attributeSteps } from '../changes/attributes.ts';
import { makeLink, temporaryBeside } from '../changes/link.ts';
import { planWrite } from '../changes/write.ts';
import type { Host, PathState } from '../contract.ts';
import type { Verdict } from './contract.ts';
import type { PathRecord } from './record.ts';

/** The step that puts a path back as it was. The copy stays, so a rollback that is cut short can be run again. */
export function restore(host: Host, record: PathRecord, copy: PathState | undefined): Verdict {
  const { path, before, after } = record;
  const { owner, group, mode, target } = before;
  const step = (action: string, apply: () => Promise<unknown>): Verdict => ({
    outcome: 'undo',
    action,
    apply: async () => void (await apply()),
  });
  const shellStep = (action: string, steps: string[]): Verdict =>
    step(action, () => performChange(host, action, inOrder(steps)));

  if (record.inPlace) {
    const settings = {
      owner: owner === after.owner ? undefined : owner,
      group: group === after.group ? undefined : group,
      mode: before.kind === 'link' ? undefined : mode,
    };
    return shellStep(`restore the mode and owners of ${path}`, attributeSteps(settings, quote(path)));
  }
  if (before.kind === 'absent') {
    return shellStep(`remove ${path}`, [after.kind === 'directory' ? sh`rmdir ${path}` : sh`rm -f ${path}`]);
  }
  if (target !== undefined) {
    return step(`restore the link ${path}`, async () => {
      const link = makeLink(await host.observe(path, { literal: true }), { target, attributes: { owner, group } });
      await link.apply(host);
    });
  }
  if (copy?.facts?.sha1) {
    const content = { hostPath: copy.absolutePath, size: copy.facts.size, sha1: copy.facts.sha1 };
    const options = { attributes: { owner, group, mode }, restoring: true, unsafeWrites: record.unsafeWrites };
    return step(`restore ${path}`, async () => {
      const state = await host.observe(path, { literal: true, sha1: true });
      await (await planWrite(host, state, content, options))?.apply(host);
    });
  }
  return shellStep(`restore the directory ${path}`, [
    sh`_new=${temporaryBeside(path)}; trap 'rm -rf "$_new"' EXIT; trap 'exit 1' HUP INT TERM PIPE`,
    sh`cp -a ${copy?.absolutePath ?? ''} "$_new"`,
    sh`rm -f ${path} && mv -T "$_new" ${path}`,
  ]);
}
