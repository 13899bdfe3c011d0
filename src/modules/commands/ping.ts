import { sh } from '../../transport/script.ts';
import { defineModule, ModuleFailure } from '../contract.ts';

export default defineModule({
  name: 'ansible.builtin.ping',
  summary: 'Checks that the host can be reached and runs a shell.',
  parameters: { data: { type: 'str', default: 'pong', description: 'What to answer. `crash` makes the task fail.' } },
  returns: { ping: 'The value of `data`.' },
  async plan({ data }, { host }) {
    await host.query(sh`:`);
    if (data === 'crash') throw new ModuleFailure('boom');
    return { result: { ping: data } };
  },
});
