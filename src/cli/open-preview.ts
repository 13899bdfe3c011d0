import { join } from 'node:path';
import type { Run } from '../engine/run.ts';
import type { Secrets } from '../engine/secrets.ts';
import { Findings, type UserError } from '../errors.ts';
import type { Playbook } from '../playbook/model.ts';
import { loadPlaybook } from '../playbook/play-loader.ts';
import { type Preview, previewHost } from '../preview/places.ts';
import { type Setter, settersOf } from '../preview/run-time.ts';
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
  const playbook = await loadPlaybook(name, run.loading, findings);
  if (findings.length > 0) throw new Findings(findings);
  for (const play of playbook.plays) {
    run.plugins.addHome(play.folder);
    run.plugins.addRoles(play.sections.flat());
  }
  return playbook;
}

/** A host's variables as a run would start with them. Nothing connects. */
export async function openPreview(host: string, flags: PreviewFlags, secrets: Secrets): Promise<OpenPreview> {
  const folder = playbookFolder(flags.playbookDir);
  const { warn } = terminalConsole(secrets);
  const run = await openRun(flags, {
    secrets,
    isOffline: true,
    playbook: flags.playbook ?? join(folder, 'playbook'),
    listener: () => (event) => event.type === 'warning' && warn(event.message, event.position),
  });
  if (flags.playbook === undefined) run.plugins.addHome(folder);
  const { places, gaps } = await previewHost(
    run,
    host,
    flags.playbook === undefined ? [] : [await readPlaybook(run, flags.playbook)],
    folder,
  );
  const later = await settersOf(run, places);
  return { run, places, setters: later.setters, gaps: [...gaps, ...later.gaps] };
}
