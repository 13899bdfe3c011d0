import { Run } from '../run.ts';
import { distinctReasons, type Subject } from './reasons.ts';
import { surveyPlaybooks } from './survey.ts';

const PYTHON_SUBJECTS: readonly Subject[] = ['module', 'filter', 'test', 'lookup'];

/**
 * Names the modules and plugins that included files, variables and template files lack. These are warnings, since a
 * run may never come to them.
 */
export async function warnOfMissingContent(run: Run, names: readonly string[]): Promise<void> {
  // A run of its own, so that the plugins of roles that are never included reach no task.
  const { tasks } = await surveyPlaybooks(new Run({ ...run.setup, step: false, listener() {} }), names);
  for (const { consequence, subject, message, position } of distinctReasons(tasks.flatMap(({ reasons }) => reasons))) {
    if (consequence !== 'blocked' || !PYTHON_SUBJECTS.includes(subject)) continue;
    run.warn(`A task will fail if the run comes to this: ${message}`, position);
  }
}
