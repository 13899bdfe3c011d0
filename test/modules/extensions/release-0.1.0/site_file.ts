// Written against the first release, and never to be edited: it uses all that a module could use then.
import { type Change, defineModule, type Host } from 'deployctl';

async function describe(host: Host): Promise<string> {
  const { status, stdout, stderr } = await host.query(['sh', '-c', 'echo out; echo err >&2; exit 3']);
  const variables = [host.variable('plain'), host.variable('computed'), host.variable('missing') ?? 'none'];
  return `${host.name} ${status} ${stdout.trim()} ${stderr.trim()} ${JSON.stringify(variables)}\n`;
}

export default defineModule({
  parameters: {
    path: { type: 'path', required: true, aliases: ['dest'], description: 'The file.' },
    obsolete: { type: 'str', default: 'old' },
    mode: { type: 'str', default: '0640', choices: ['0600', '0640'] },
    token: { type: 'str', secret: true },
    labels: { type: 'dict' },
  },
  async plan({ path, obsolete, mode, token, labels }, host) {
    const before = await host.readFile(path);
    const write: Change | undefined = await host.planFile(path, await describe(host), { mode });
    const removal = await host.planRemoval(obsolete);
    const command = write && host.planCommand(['sh', '-c', 'cat >> log'], { stdin: token });
    return { changes: [write, removal, command], result: { before, labels, summary: write?.summary ?? null } };
  },
});
