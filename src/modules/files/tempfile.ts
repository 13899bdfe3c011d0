import { randomBytes } from 'node:crypto';
import { makeDirectory } from '../../host/files/directory.ts';
import { planWrite } from '../../host/files/write.ts';
import { SETGID } from '../../host/mode.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { describePath } from './file-parameters.ts';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz012345';
const NAME_LENGTH = 8;

export default defineModule({
  name: 'ansible.builtin.tempfile',
  summary: 'Makes a temporary file or directory that only its owner can read.',
  parameters: {
    state: { type: 'str', default: 'file', choices: ['file', 'directory'], description: 'What to make.' },
    path: { type: 'path', description: 'The directory to make it in; by default `$TMPDIR`, else /tmp.' },
    prefix: { type: 'str', default: 'ansible.', description: 'The start of its name.' },
    suffix: { type: 'str', default: '', description: 'The end of its name.' },
  },
  returns: { path: 'What was made.' },
  withoutDryRun: { msg: 'remote module (tempfile) does not support check mode' },
  returnsNoDiff: true,
  async plan(args, { host }) {
    const letters = Array.from(randomBytes(NAME_LENGTH), (byte) => LETTERS[byte % LETTERS.length]);
    const below = args.prefix + letters.join('') + args.suffix;
    const candidates = await Promise.all(
      (args.path ? [args.path] : ['$TMPDIR/', '/tmp']).map((folder) =>
        Promise.all([host.observe(folder, { below: '.' }), host.observe(folder, { below })]),
      ),
    );
    const [parent, state] = candidates.find(([folder]) => folder.facts && (args.path || folder.path !== '/.')) ?? [];
    if (!state) throw new ModuleFailure(`The directory ${args.path ?? '/tmp'} does not exist.`);
    if (state.facts) throw new ModuleFailure(`${state.path} exists already.`);
    const change =
      args.state === 'directory'
        ? makeDirectory(state, { mode: 0o700 | ((parent?.facts?.mode ?? 0) & SETGID) })
        : await planWrite(host, state, Buffer.alloc(0), { attributes: { mode: 0o600 }, asCreated: true });
    return {
      changes: change ? [change] : [],
      result: (outcomes) => ({ path: state.absolutePath, ...describePath(outcomes.of(change)) }),
    };
  },
});
