import { isClassic } from '../../engine/ansible-version.ts';
import { formatProblem, type Located, placeOf } from '../../report/problems.ts';
import { followedVersion } from './version.ts';

/** ansible-lint reads a syntax check's error and its place in the form of the installed Ansible, and sorts it by its words. */
export async function formatAsAnsible(problem: Located): Promise<string> {
  const { position } = problem;
  const message = problem.message.replace(/^The module ('.*') was not found\./, "couldn't resolve module/action $1.");
  const rest = formatProblem({ ...problem, message: '' })
    .split('\n')
    .slice(position ? 2 : 1);
  const version = await followedVersion();
  if (!(version && isClassic(version)))
    return [`[ERROR]: ${message}`, ...(position ? [`Origin: ${placeOf(position)}`] : []), ...rest].join('\n');
  const place =
    position && `The error appears to be in '${position.file}': line ${position.line}, column ${position.column}`;
  return [`ERROR! ${message}`, ...(place ? ['', place] : []), ...rest].join('\n');
}
