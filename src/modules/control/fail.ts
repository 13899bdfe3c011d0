import { Exact } from '../../values/plain.ts';
import { defineModule } from '../contract.ts';

export default defineModule({
  name: 'ansible.builtin.fail',
  summary: 'Fail with a message',
  parameters: { msg: { type: 'raw', default: 'Failed as requested from task', description: 'The message.' } },
  controllerOnly: true,
  plan: ({ msg }) => ({ result: { failed: true, msg: new Exact(msg) } }),
});
