import { sh } from '../../transport/script.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { pause, secondsSince } from './polling.ts';
import { awaitHost } from './reconnect.ts';

export default defineModule({
  name: 'ansible.builtin.wait_for_connection',
  refusesAsync: true,
  summary: 'Waits until the host can be reached and runs a command.',
  parameters: {
    timeout: { type: 'int', default: 600, description: 'The most seconds to wait.' },
    delay: { type: 'int', default: 0, description: 'Seconds before the first try.' },
    sleep: { type: 'int', default: 1, description: 'Seconds between tries.' },
    connect_timeout: { type: 'int', default: 5, description: 'Seconds to wait for one try.' },
  },
  returns: { elapsed: 'The seconds waited.' },
  withoutDryRun: {},
  async plan(args, context) {
    const start = Date.now();
    await pause(context, args.delay);
    const obstacle = await awaitHost(context, {
      subject: 'a connection',
      script: sh`:`,
      accepts: ({ status }) => status === 0,
      timeoutSeconds: args.timeout,
      intervalSeconds: args.sleep,
      attemptSeconds: args.connect_timeout,
    });
    const elapsed = secondsSince(start);
    if (obstacle) throw new ModuleFailure(`timed out waiting for ping module test: ${obstacle}`, { elapsed });
    return { result: { elapsed } };
  },
});
