import { type Step, sh } from '../../transport/script.ts';
import type { Host, PathState } from '../contract.ts';
import { attributeSteps } from '../files/attributes.ts';
import { applyFileChange } from '../files/changes.ts';
import { makeLink } from '../files/link.ts';
import { filesLibrary, perform, temporaryBeside } from '../files/perform.ts';
import { planWrite } from '../files/write.ts';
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
  const shellStep = (action: string, steps: Step[]): Verdict => step(action, () => perform(host, action, steps));

  if (record.inPlace) {
    const settings = {
      owner: owner === after.owner ? undefined : owner,
      group: group === after.group ? undefined : group,
      mode: before.kind === 'link' ? undefined : mode,
    };
    return shellStep(`restore the mode and owners of ${path}`, attributeSteps(settings, path));
  }
  if (before.kind === 'absent') {
    return shellStep(`remove ${path}`, [after.kind === 'directory' ? sh`rmdir ${path}` : sh`rm -f ${path}`]);
  }
  if (target !== undefined) {
    return step(`restore the link ${path}`, async () => {
      const link = makeLink(await host.observe(path, { literal: true }), { target, attributes: { owner, group } });
      await applyFileChange(link, host);
    });
  }
  if (copy?.facts?.sha1) {
    const content = { hostPath: copy.absolutePath, size: copy.facts.size, sha1: copy.facts.sha1 };
    const options = { attributes: { owner, group, mode }, restoring: true, unsafeWrites: record.unsafeWrites };
    return step(`restore ${path}`, async () => {
      const state = await host.observe(path, { literal: true, sha1: true });
      const write = await planWrite(host, state, content, options);
      if (write) await applyFileChange(write, host);
    });
  }
  return shellStep(`restore the directory ${path}`, [
    filesLibrary.call('dc_put_directory', copy?.absolutePath ?? '', temporaryBeside(path), path),
  ]);
}
