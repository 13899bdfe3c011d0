import { hostPatterns, playHosts, playName } from '../engine/play-options.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import type { Run } from '../engine/run.ts';
import { TaskSelector } from '../engine/selection.ts';
import { taskName } from '../engine/task.ts';
import type { Play, Playbook, Step, Task } from '../playbook/model.ts';
import type { PlainObject } from '../values/plain.ts';
import { repr } from '../values/python.ts';

export interface Listing {
  readonly listHosts?: boolean;
  readonly listTasks?: boolean;
  readonly listTags?: boolean;
}

/** As in Ansible, what runs only after a failure is not listed, and neither is `always`. */
function listed(steps: readonly Step[]): Task[] {
  return steps.flatMap((step) => {
    if (step.kind === 'task') return [step];
    return listed(step.kind === 'role' ? [...step.dependencies, ...step.tasks] : step.tasks);
  });
}

function tagList(tags: Iterable<string>): string {
  return `[${[...new Set(tags)].sort().join(', ')}]`;
}

function selectedTasks(run: Run, play: Play): Task[] {
  const selector = new TaskSelector(run.setup);
  return listed(play.sections.flat()).filter((task) => selector.hasTags(task));
}

async function playLines(run: Run, play: Play, number: number, listing: Listing): Promise<string[]> {
  const patterns = await hostPatterns(run, play);
  const { tags } = play.inherited;
  const lines = [
    '',
    `  play #${number} (${patterns.join(',')}): ${await playName(run, play)}\tTAGS: [${[...new Set(tags)].join(',')}]`,
  ];
  if (listing.listHosts) {
    const hosts = await playHosts(run, play);
    lines.push(
      `    pattern: ${repr(patterns)}`,
      `    hosts (${hosts.length}):`,
      ...hosts.map((host) => `      ${host}`),
    );
  }
  const tasks = selectedTasks(run, play);
  const nameOf = (task: Task): string => (task.written.get('name') ? taskName(task) : task.action);
  if (listing.listTasks)
    lines.push('    tasks:', ...tasks.map((task) => `      ${nameOf(task)}\tTAGS: ${tagList(task.inherited.tags)}`));
  if (listing.listTags) lines.push(`      TASK TAGS: ${tagList(tasks.flatMap((task) => task.inherited.tags))}`);
  return lines;
}

/** What `--list-hosts`, `--list-tasks`, `--list-tags` and, with none of them, `--syntax-check` print. */
export async function formatListing(run: Run, playbooks: readonly Playbook[], listing: Listing): Promise<string> {
  const listsPlays = listing.listHosts || listing.listTasks || listing.listTags;
  const lines: string[] = [];
  for (const { name, plays } of playbooks) {
    lines.push('', `playbook: ${name}`);
    for (const [index, play] of listsPlays ? plays.entries() : [])
      lines.push(...(await playLines(run, play, index + 1, listing)));
  }
  return lines.join('\n');
}

/** The same, for programs. */
export async function listingFields(run: Run, playbooks: readonly Playbook[], listing: Listing): Promise<PlainObject> {
  const describe = async (play: Play): Promise<PlainObject[]> => {
    const tasks = selectedTasks(run, play).map((task) => ({ name: taskName(task), tags: task.inherited.tags }));
    return [
      {
        name: await playName(run, play),
        hosts: listing.listHosts ? await playHosts(run, play) : undefined,
        tasks: listing.listTasks ? tasks : undefined,
        tags: listing.listTags ? [...new Set(tasks.flatMap(({ tags }) => tags))].sort() : undefined,
      },
    ];
  };
  const listsPlays = listing.listHosts || listing.listTasks || listing.listTags;
  return {
    type: 'listing',
    playbooks: await flatMapInOrder(playbooks, async ({ name, plays }) => [
      { name, plays: listsPlays ? await flatMapInOrder(plays, describe) : undefined },
    ]),
  };
}
