import { join } from 'node:path';
import { addRoleModules } from '../engine/actions.ts';
import { loadingFor } from '../engine/load.ts';
import { type Preview, previewHost } from '../engine/preview/places.ts';
import { type Setter, settersOf } from '../engine/preview/run-time.ts';
import type { Run } from '../engine/run.ts';
import type { Secrets } from '../engine/secrets.ts';
import { Findings, type UserError } from '../errors.ts';
import type { Playbook } from '../playbook/model.ts';
import { loadPlaybook } from '../playbook/play-loader.ts';
import { terminalConsole } from './open-project.ts';
import { openRun } from './open-run.ts';
import type { OutputFlags } from './output-options.ts';
import { playbookFolder } from './playbook-folder.ts';
import type { HostFlags } from './run-options.ts';

export interface PreviewFlags extends HostFlags, OutputFlags {
  readonly playbook?: string;
  readonly playbookDir?: string;
}

export interface OpenPreview extends Preview {
  readonly run: Run;
  readonly setters: readonly Setter[];
}

/** No module runs, so one that is missing is no obstacle. */
async function readPlaybook(run: Run, name: string): Promise<Playbook> {
  const findings: UserError[] = [];
  const playbook = await loadPlaybook(name, loadingFor(run), findings);
  if (findings.length > 0) throw new Findings(findings);
  for (const play of playbook.plays) {
    run.addHome(play.folder);
    addRoleModules(run, play.sections.flat());
  }
  return playbook;
}

/** A host's variables as a run would start with them. Nothing connects. */
export async function openPreview(host: string, flags: PreviewFlags, secrets: Secrets): Promise<OpenPreview> {
  const folder = playbookFolder(flags.playbookDir);
  const { warn } = terminalConsole(secrets);
  const run = await openRun(flags, {
    secrets,
    playbook: flags.playbook ?? join(folder, 'playbook'),
    listener: () => (event) => event.type === 'warning' && warn(event.message, event.position),
  });
  if (flags.playbook === undefined) run.addHome(folder);
  const { places, gaps } = await previewHost(
    run,
    host,
    flags.playbook === undefined ? [] : [await readPlaybook(run, flags.playbook)],
    folder,
  );
  const later = await settersOf(run, places);
  return { run, places, setters: later.setters, gaps: [...gaps, ...later.gaps] };
}
