import { basename } from 'node:path';
import type { Run } from '../engine/run.ts';
import { OptionError, UserError } from '../errors.ts';
import { Gate } from '../plan/gate.ts';
import { extraVariablesIdentity } from '../plan/identities.ts';
import { readPlan, type Selection } from '../plan/saved-plan.ts';
import type { PlayFlags } from './run-options.ts';

const FIXED_FLAGS = { tags: '--tags', skipTags: '--skip-tags', startAtTask: '--start-at-task' } as const;

/** What `run --plan` takes from its file. */
export interface ApprovedRun {
  readonly playbooks: readonly string[];
  /** They count where none are given. */
  readonly flags: Selection;
  readonly gate: Gate;
  /** Throws unless the run has the plan's hosts and extra variables. */
  check(run: Run): Promise<void>;
}

function listed(value: string | readonly string[] | undefined): string {
  const names = [value ?? []].flat().flatMap((list) => list.split(','));
  return [...new Set(names.map((name) => name.trim()))].sort().join(',');
}

export function selectionOf(flags: PlayFlags): Selection {
  const { limit, tags, skipTags, startAtTask, become, becomeUser } = flags;
  const sources = [...(flags.inventory ?? []), ...(flags.inventoryFile ?? [])];
  return {
    inventory: sources.length > 0 ? sources : undefined,
    limit,
    tags,
    skipTags,
    startAtTask,
    become,
    becomeUser,
  };
}

export async function openPlan(file: string, given: readonly string[], flags: PlayFlags): Promise<ApprovedRun> {
  const plan = await readPlan(file);
  const shortly = (names: readonly string[]): string => names.map((name) => basename(name)).join(' ');
  if (given.length > 0 && shortly(given) !== shortly(plan.playbooks))
    throw new UserError(`The plan ${file} is for ${plan.playbooks.join(' ')}, not for ${given.join(' ')}.`);
  for (const [name, flag] of Object.entries(FIXED_FLAGS) as [keyof typeof FIXED_FLAGS, string][]) {
    const planned = listed(plan.selection[name]);
    if (flags[name] !== undefined && listed(flags[name]) !== planned)
      throw new OptionError(`The plan ${file} was made ${planned ? `with ${flag} ${planned}` : `without ${flag}`}.`, {
        hint: `Leave ${flag} out, or make a plan with it.`,
      });
  }
  const playbooks = given.length > 0 ? given : plan.playbooks;
  const gate = new Gate(plan, playbooks);
  const { inventory, ...others } = plan.selection;
  return {
    playbooks,
    flags: inventory && !selectionOf(flags).inventory ? plan.selection : others,
    gate,
    async check({ setup }) {
      const absent = plan.hosts.filter(({ name, isListed }) => isListed && !setup.inventory.hasHost(name));
      if (absent.length > 0)
        throw new UserError(
          `The inventory lacks hosts of the plan ${file}: ${absent.map(({ name }) => name).join(', ')}.`,
          {
            hint: "Give the plan's inventory with -i, or make the plan again.",
          },
        );
      await gate.compareInventory(setup);
      if (await gate.digests.matches(plan.extraVariables, extraVariablesIdentity(setup))) return;
      throw new UserError(`The plan ${file} was made with other extra variables.`, {
        hint: 'Give the same -e as to the plan, which does not store them.',
      });
    },
  };
}
