// Plays many cases in one run, on a fresh host. Each has a folder of its own, and one process reads them all.
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Lab } from '../lab/lab.ts';
import { Project } from '../project.ts';
import { callsOf } from './calls.ts';
import { type Answer, type Case, filledIn, folderOf, idOf, type Json, numberOf, PHASES, withMarks } from './case.ts';
import { hintsFor } from './hints/index.ts';
import type { Runner } from './runners.ts';

export const STATE_PROGRAM: string = fileURLToPath(new URL('state.py', import.meta.url));
const BATCH_SIZE = 100;
const SHOWN_CHARACTERS = 1500;
const SAME_HOST = 'hostname node; echo node >/etc/hostname; echo 127.0.1.1 node >>/etc/hosts; chmod 755 /root';
const ON_CONTROLLER = { delegate_to: 'localhost', vars: { ansible_connection: 'local' } };

/** Cases that are set up, played and read together. Its files are in the lab's share, under `name`. */
class Group {
  private readonly folder: string;
  private readonly usesController: boolean;

  constructor(
    private readonly cases: Case[],
    private readonly name: string,
    private readonly playbookFolder: string,
    lab: Lab,
  ) {
    this.folder = join(lab.shareFolder, name);
    this.usesController = cases.some(({ controllerFiles }) => controllerFiles);
    const places = cases.map((given) => {
      const { user, files = [], controllerFiles = [], setup = [], probes = {} } = filledIn(given, playbookFolder);
      const folder = join(playbookFolder, idOf(given));
      return {
        host: { folder: folderOf(given), owner: `${user}:${user}`, files, setup, probes },
        controller: { folder, owner: '0:0', files: controllerFiles, setup: [], probes: {} },
      };
    });
    mkdirSync(this.folder);
    for (const side of ['host', 'controller'] as const) {
      writeFileSync(join(this.folder, side), JSON.stringify(places.map((place) => place[side])));
    }
  }

  /** The tasks, and an expression that gives each phase's results once they have run. */
  async play(runner: Runner): Promise<{ tasks: object[]; results: string }> {
    const tasks = this.stateTasks('make', 'made', runner);
    const results: string[] = [];
    for (const phase of PHASES) {
      const made = await callsOf(this.cases, this.playbookFolder, runner, `${this.name.replace('-', '_')}_${phase}`);
      tasks.push(
        ...made.calls.map((call) => ({ ...call, ...(phase === 'check' && { check_mode: true, diff: true }) })),
      );
      tasks.push(...this.stateTasks('read', phase, runner));
      results.push(made.results);
    }
    return { tasks, results: `[${results}]` };
  }

  answers(resultsByPhase: Json[][]): Answer[] {
    const read = (file: string) => JSON.parse(readFileSync(join(this.folder, file), 'utf8'));
    const setupErrors: string[][] = read('host-made');
    const phases = PHASES.map((phase, index) => ({
      phase,
      results: resultsByPhase[index] ?? [],
      host: read(`host-${phase}`),
      controller: this.usesController ? read(`controller-${phase}`) : [],
    }));
    return this.cases.map((given, index) => {
      const entries = phases.map(({ phase, results, host, controller }) => {
        const near = Object.entries(given.controllerFiles ? controller[index] : {});
        const state = { ...host[index], ...Object.fromEntries(near.map(([path, is]) => [`controller:${path}`, is])) };
        return [phase, { result: results[index], state }];
      });
      const errors = setupErrors[index]?.length ? { setupErrors: setupErrors[index] } : {};
      return withMarks({ ...Object.fromEntries(entries), ...errors }, given, this.playbookFolder);
    });
  }

  private stateTasks(verb: 'make' | 'read', answer: string, runner: Runner): object[] {
    const command = (folder: string, side: string): string =>
      `/usr/bin/python3 -I ${dirname(folder)}/state.py ${verb} ${folder}/${side} ${folder}/${side}-${answer}`;
    const asRoot = { ansible_user: 'root', ansible_connection: runner.connection };
    return [
      { raw: command(`/share/${this.name}`, 'host'), vars: asRoot },
      ...(this.usesController ? [{ raw: command(this.folder, 'controller'), ...ON_CONTROLLER }] : []),
    ];
  }
}

async function playOnce(cases: Case[], runner: Runner, lab: Lab): Promise<Answer[] | string> {
  const hints = hintsFor((cases[0] as Case).module);
  const host = await lab.addHost({ ...hints.host, python: true });
  const project = new Project();
  try {
    copyFileSync(STATE_PROGRAM, join(lab.shareFolder, 'state.py'));
    await host.run(SAME_HOST);
    await hints.prepare?.(host, lab);
    const groups = (hints.oneByOne ? cases.map((given) => [given]) : [cases]).map(
      (members, index) => new Group(members, `${host.name}-${index}`, project.folder, lab),
    );
    const plays = await Promise.all(groups.map((group) => group.play(runner)));
    // A copy on the controller costs Ansible more than a case does, so there is only one.
    const dest = join(lab.shareFolder, `${host.name}-results`);
    const content = `{{ [${plays.map(({ results }) => results)}] | to_json }}`;
    const tasks = [...plays.flatMap((play) => play.tasks), { copy: { content, dest }, ...ON_CONTROLLER }];
    project.write({
      'play.yml': JSON.stringify([{ hosts: 'node', gather_facts: false, tasks }]),
      'inventory.yml': lab.inventory({ hosts: [host] }).replace(`${host.name}:`, 'node:'),
    });
    const { output } = await runner.play(project, ['play.yml', '-i', 'inventory.yml'], host, lab);
    if (process.env.COMPARE_OUTPUT) console.log(output);
    if (!existsSync(dest)) return output.slice(-SHOWN_CHARACTERS);
    const results = JSON.parse(readFileSync(dest, 'utf8'));
    const answers = groups.map((group, index) => group.answers(results[index]));
    return JSON.parse(JSON.stringify(answers.flat()).replaceAll(new RegExp(`${host.address}\\b`, 'g'), '@ADDRESS@'));
  } finally {
    await host.stop();
    rmSync(dirname(project.folder), { recursive: true, force: true });
  }
}

/** A run that breaks is halved until the case that breaks it is alone. */
export async function playBatch(cases: Case[], runner: Runner, lab: Lab): Promise<Answer[]> {
  const answers = await playOnce(cases, runner, lab);
  if (typeof answers !== 'string') return answers;
  console.error(`A run of ${cases.length} cases broke off:\n${answers}`);
  const nothing = { result: {}, state: {} };
  if (cases.length === 1) return [{ check: nothing, first: nothing, second: nothing, broken: answers }];
  const half = Math.ceil(cases.length / 2);
  const first = await playBatch(cases.slice(0, half), runner, lab);
  return [...first, ...(await playBatch(cases.slice(half), runner, lab))];
}

/** Puts together the cases that want the same kind of host, and whose `@NUMBER@` differs. */
export function batchesOf(cases: Case[]): Case[][] {
  const batches: { kind: string; cases: Map<number, Case> }[] = [];
  for (const given of cases) {
    const { host, prepare, oneByOne } = hintsFor(given.module);
    const [kind, number] = [JSON.stringify([host, oneByOne, prepare && given.module]), numberOf(given)];
    const open = batches.find((each) => each.kind === kind && each.cases.size < BATCH_SIZE && !each.cases.has(number));
    if (open) open.cases.set(number, given);
    else batches.push({ kind, cases: new Map([[number, given]]) });
  }
  return batches.map((batch) => [...batch.cases.values()]);
}
