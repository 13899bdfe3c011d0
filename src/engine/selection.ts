import { globToRegExp } from '../controller/glob.ts';
import type { Step, Task } from '../playbook/model.ts';
import { isSelected } from '../playbook/tags.ts';
import { writtenText } from '../values/data.ts';
import type { RunSetup } from './setup.ts';
import { taskName } from './task.ts';

/** Decides which tasks run, by `--tags`, `--skip-tags`, `--start-at-task` and `--step`. */
export class TaskSelector {
  private startAt: string | undefined;
  private isStepping: boolean;

  constructor(private readonly setup: Pick<RunSetup, 'settings' | 'startAtTask' | 'step' | 'terminal'>) {
    this.startAt = setup.startAtTask;
    this.isStepping = setup.step ?? false;
  }

  /** Whether `--start-at-task` has yet to meet its task. */
  get isWaiting(): boolean {
    return this.startAt !== undefined;
  }

  hasTags(task: Task): boolean {
    const { tagsRun, tagsSkip } = this.setup.settings;
    return isSelected(task.inherited.tags, { only: tagsRun, skip: tagsSkip });
  }

  /** Whether the tags leave anything of these steps. As in Ansible, a role always counts. */
  leavesAny(steps: readonly Step[]): boolean {
    return steps.some((step) => {
      if (step.kind === 'block') return this.leavesAny([...step.tasks, ...step.rescue, ...step.always]);
      return step.kind === 'role' || this.hasTags(step);
    });
  }

  async selects(task: Task): Promise<boolean> {
    if (!this.hasTags(task)) return false;
    if (this.startAt !== undefined) {
      const names = [taskName(task), writtenText(task.written.get('name')) ?? ''];
      const pattern = globToRegExp(this.startAt);
      if (!names.some((name) => name === this.startAt || pattern.test(name))) return false;
      this.startAt = undefined;
    }
    if (!this.isStepping || task.control === 'meta') return true;
    const question = `Perform task: ${taskName(task)} (N)o/(y)es/(c)ontinue: `;
    const answer = (await this.setup.terminal?.ask(question, { echo: true })) ?? '';
    if (/^c(ontinue)?$/i.test(answer)) this.isStepping = false;
    return /^(y|yes|c|continue)$/i.test(answer);
  }
}
