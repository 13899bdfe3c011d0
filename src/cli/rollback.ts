import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, resolve } from 'node:path';
import pLimit from 'p-limit';
import { operatorAddress, operatorName } from '../controller/operator.ts';
import { EXIT } from '../engine/exit-codes.ts';
import type { Run } from '../engine/run.ts';
import { maskWords } from '../engine/secrecy/words.ts';
import type { Secrets } from '../engine/secrets.ts';
import { UserError } from '../errors.ts';
import type { Header, JournalRecord } from '../journal/format.ts';
import {
  affectedServices,
  chainOf,
  endOfChain,
  hasChanges,
  type MachinePlan,
  planMachines,
  type StepResult,
  undoMachine,
} from '../journal/rollback.ts';
import { appendRecord, findJournal, type Journal, journals } from '../journal/store.ts';
import { jsonDocument } from '../report/json.ts';
import { formatWarning } from '../report/problems.ts';
import { formatRollback, type MachineReport } from '../report/rollback.ts';
import { standardScreen } from '../report/screen.ts';
import type { Screen } from '../report/text.ts';
import { watchInterrupts } from './interrupts.ts';
import { openRun } from './open-run.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import { recallFlags } from './remembered-flags.ts';
import type { HostFlags } from './run-options.ts';
import { confirm } from './terminal.ts';

export interface RollbackFlags extends HostFlags, OutputFlags {
  readonly yes?: boolean;
  readonly force?: boolean;
}

function checkUndoable({ header, state }: Journal): void {
  const { id } = header;
  if (state === 'running')
    throw new UserError(`Run ${id} is still running.`, { hint: `Wait for it, or stop process ${header.pid}.` });
  if (header.checkMode) throw new UserError(`Run ${id} was a check, and changed nothing.`);
  if (!header.keepsUndo) throw new UserError(`Run ${id} was made with --no-undo, so there is nothing to undo it with.`);
}

/** The run's own flags name files from its own folder, so the rollback moves there and takes its own paths along. */
function flagsFor(header: Header, flags: RollbackFlags): RollbackFlags {
  const absolute = (text: string): string => {
    const [, prefix = '', path = text] = /^([^@]*@)?(.*)$/s.exec(text) ?? [];
    return existsSync(path) ? prefix + resolve(path) : text;
  };
  const own = Object.entries(flags).map(([name, value]) => {
    const namesFiles = /^inventory|File$|^(privateKey|vaultId|extraVars)$/.test(name);
    return [name, namesFiles ? (Array.isArray(value) ? value.map(absolute) : absolute(value)) : value];
  });
  if (existsSync(header.folder)) process.chdir(header.folder);
  const needed = header.withheld.filter((name) => name !== 'extraVars');
  return { ...recallFlags(header, Object.fromEntries(own), needed), limit: flags.limit, force: flags.force };
}

/** A path that the run made from a secret is one still. */
function withoutSecrets({ steps }: MachinePlan, results: readonly StepResult[]): readonly StepResult[] {
  const words = new Set(steps.flatMap(({ secretWords }) => secretWords));
  if (words.size === 0) return results;
  const masked = ([field, value]: [string, unknown]): [string, unknown] => [
    field,
    field !== 'outcome' && typeof value === 'string' ? maskWords(value, (word) => words.has(word)) : value,
  ];
  return results.map((result) => Object.fromEntries(Object.entries(result).map(masked)) as StepResult);
}

async function reportOf(machine: MachinePlan, results: readonly StepResult[]): Promise<MachineReport> {
  const steps = withoutSecrets(machine, results);
  const { name, irreversible, handlers, error } = machine;
  const stop = machine.noReturn ?? steps.find((step) => step.outcome === 'held') ?? machine.shortfall;
  return {
    name,
    steps,
    irreversible,
    handlers,
    services: await affectedServices(machine, steps),
    kept: [...machine.kept],
    stop: stop && { reason: stop.reason, advice: stop.advice },
    error,
  };
}

function forecastOf(machine: MachinePlan): Promise<MachineReport> {
  return reportOf(
    machine,
    machine.steps.map(({ summary, forecast }) => ({ summary, ...forecast })),
  );
}

/** The latest that was started in this folder, or whose playbook is here. Another project's run is never taken unasked. */
function latestHere(): Journal {
  let elsewhere: Header | undefined;
  for (const journal of journals()) {
    if (journal.header.checkMode || !chainOf(journal).some(hasChanges)) continue;
    const { folder, playbooks } = journal.header;
    if ([folder, ...playbooks.map((name) => dirname(resolve(folder, name)))].includes(process.cwd())) return journal;
    elsewhere ??= journal.header;
  }
  const other = elsewhere ? ` To undo the latest, made in ${elsewhere.folder}: deployctl rollback ${elsewhere.id}` : '';
  throw new UserError('There is no run on record that changed something from this folder.', {
    hint: `See the runs with 'deployctl runs'.${other}`,
  });
}

async function rollBack(run: Run, chain: readonly Journal[], flags: RollbackFlags, screen: Screen): Promise<number> {
  const runs = chain.map(({ header }) => header.id);
  const show = (hosts: readonly MachineReport[], done: boolean): void => {
    const text = wantsJson(flags)
      ? jsonDocument({ type: 'rollback', runs, done, hosts: hosts.map((host) => ({ ...host })) }, jsonIndent(flags))
      : formatRollback(hosts, done, screen.paint);
    screen.print(run.setup.secrets.maskText(text));
  };
  if (!wantsJson(flags))
    screen.print(
      screen.paint(
        `Rolling back ${runs.join(', ')} (${chain[0]?.header.subject ?? chain[0]?.header.playbooks.join(' ')})`,
      ),
    );
  const machines = await planMachines(run, chain, flags.force);
  const hasWork = machines.some(({ steps }) => steps.some(({ forecast }) => forecast.outcome === 'undo'));
  if (hasWork && !flags.yes) {
    show(await pLimit(run.forks).map(machines, forecastOf), false);
    await confirm('Undo these changes?');
  }
  const note = (record: JournalRecord): void => {
    for (const id of runs) appendRecord(id, record);
  };
  const started = Date.now();
  const operator = { machine: hostname(), user: operatorName(), client: operatorAddress() };
  note({ type: 'rollback', started, ...operator, force: !!flags.force, hosts: machines.flatMap(({ hosts }) => hosts) });
  if (hasWork) note({ type: 'rolled-back' });
  const reports = await pLimit(run.forks).map(machines, async (machine) =>
    reportOf(machine, await undoMachine(machine, () => run.isStopping)),
  );
  const exitCode = reports.some(hasFailed) ? EXIT.failed : EXIT.ok;
  const isUnfinished = reports.map(
    (each) => hasFailed(each) || each.steps.some(({ outcome }) => outcome === 'skipped'),
  );
  const unfinishedHosts = machines.flatMap(({ hosts }, index) => (isUnfinished[index] ? hosts : []));
  note({ type: 'rollback-end', started, exitCode, unfinishedHosts });
  show(reports, true);
  return exitCode;
}

function hasFailed({ error, stop, steps }: MachineReport): boolean {
  return error !== undefined || stop !== undefined || steps.some(({ outcome }) => outcome === 'failed');
}

export async function rollbackCommand(id: string | undefined, typed: RollbackFlags, secrets: Secrets): Promise<number> {
  const journal = id === undefined ? latestHere() : endOfChain(findJournal(id));
  checkUndoable(journal);
  const flags = flagsFor(journal.header, typed);
  const screen = standardScreen(secrets);
  const run = await openRun(flags, {
    secrets,
    playbook: journal.header.playbooks[0],
    ...watchInterrupts((message) => screen.printError(`\n${message}`, 'yellow')),
    listener: () => (event) => {
      if (event.type === 'warning') screen.printError(formatWarning(event), 'purple');
    },
  });
  return rollBack(run, chainOf(journal), flags, screen).finally(() => run.connections.closeAll());
}
