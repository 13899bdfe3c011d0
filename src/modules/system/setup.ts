import { globToRegExp } from '../../controller/glob.ts';
import { unlessUsersFault } from '../../errors.ts';
import { isDiscovered } from '../../python/interpreter.ts';
import type { Plain } from '../../values/plain.ts';
import { str } from '../../values/python.ts';
import { defineModule } from '../contract.ts';
import { notePackageManager } from './facts/package-manager.ts';
import { pythonNeeds, pythonPath } from './facts/python.ts';
import { selectCollectors } from './facts/subsets.ts';
import { surveyHost } from './facts/survey.ts';

/** A pattern may leave out the `ansible_` that the names start with. */
function matcher(patterns: readonly string[]): (name: string) => boolean {
  const given = patterns.filter(Boolean);
  const expressions = given
    .flatMap((pattern) => [pattern, `ansible_${pattern}`])
    .map((pattern) => globToRegExp(pattern));
  return (name) => given.length === 0 || expressions.some((expression) => expression.test(name));
}

export default defineModule({
  name: 'ansible.builtin.setup',
  summary: 'Gathers facts about a host, in one request.',
  notes: [
    'Also named `gather_facts`.',
    'Interfaces have no `features` or timestamping facts.',
    'facter and ohai run on a host that has them, each within `gather_timeout`. If one fails, the task warns.',
  ],
  parameters: {
    gather_subset: {
      type: 'list',
      elements: 'str',
      default: ['all'],
      description:
        'Which facts to gather besides the minimal ones: `all`, `network`, `hardware`, `virtual`, `!all`, `!min`…',
    },
    filter: {
      type: 'list',
      elements: 'str',
      default: [],
      description: 'Return only facts whose names match a shell pattern.',
    },
    fact_path: {
      type: 'path',
      default: '/etc/ansible/facts.d',
      description: 'The folder of `*.fact` files for `ansible_local`.',
    },
    gather_timeout: {
      type: 'int',
      default: 10,
      description: 'Seconds to wait for a mount or a program that may hang.',
    },
    parallel: { type: 'bool', description: 'For running several fact modules at once; there is only this one.' },
  },
  returns: { ansible_facts: 'The facts.' },
  async plan(args, { host, warn, reachedVariable, defaultPython = 'auto' }) {
    // The variable may be made of the very facts that are being gathered.
    const named = await reachedVariable('ansible_python_interpreter').catch(unlessUsersFault);
    const interpreter = str(named ?? defaultPython);
    const subsets = args.gather_subset.map((subset) => subset.trim());
    const collectors = selectCollectors(subsets, args.fact_path);
    const survey = await surveyHost(
      host,
      [pythonNeeds(interpreter), ...collectors.map(({ needs }) => needs)],
      args.gather_timeout,
    );
    const facts: Record<string, Plain | undefined> = {};
    for (const collector of collectors) {
      const { prefix = 'ansible_' } = collector;
      for (const [name, value] of Object.entries(collector.collect(survey, warn))) facts[prefix + name] = value;
    }
    if (typeof facts.ansible_pkg_mgr === 'string') notePackageManager(host, facts.ansible_pkg_mgr);
    const wanted = matcher(args.filter);
    const all = Object.entries({ ...facts, gather_subset: subsets, module_setup: true });
    const discovered = isDiscovered(interpreter) ? pythonPath(survey) : undefined;
    const chosen = Object.fromEntries(all.filter(([name]) => wanted(name)));
    return { result: { ansible_facts: { ...chosen, discovered_interpreter_python: discovered } } };
  },
});
