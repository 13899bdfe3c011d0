import { UserError } from '../../errors.ts';
import { Run } from '../run.ts';
import { distinctReasons, type Reason, type Subject } from './reasons.ts';
import { surveyPlaybooks } from './survey.ts';

const PYTHON_SUBJECTS: readonly Subject[] = ['module', 'filter', 'test', 'lookup'];

async function taskReasons(run: Run, names: readonly string[]): Promise<Reason[]> {
  try {
    // A run of its own, so that the plugins of roles that are never included reach no task.
    const { tasks } = await surveyPlaybooks(new Run({ ...run.setup, step: false, listener() {} }), names);
    return tasks.flatMap(({ reasons }) => reasons);
  } catch (error) {
    // The run tells of this mistake itself, if it comes to it.
    if (error instanceof UserError) return [];
    throw error;
  }
}

/**
 * Names the modules and plugins that included files, variables and template files lack. These are warnings, since a
 * run may never come to them.
 */
export async function warnOfMissingContent(run: Run, names: readonly string[]): Promise<void> {
  for (const { consequence, subject, message, position } of distinctReasons(await taskReasons(run, names))) {
    if (consequence !== 'blocked' || !PYTHON_SUBJECTS.includes(subject)) continue;
    run.warn(`A task will fail if the run comes to this: ${message}`, position);
  }
}
