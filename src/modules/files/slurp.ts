import { defineModule, ModuleFailure } from '../contract.ts';

export default defineModule({
  name: 'ansible.builtin.slurp',
  summary: 'Reads a file from the host.',
  parameters: { src: { type: 'path', required: true, aliases: ['path'], description: 'The file.' } },
  returns: { content: 'Its content, in base64.', encoding: 'Always `base64`.', source: 'Its path.' },
  plansTogether: true,
  async plan({ src }, { host }) {
    const [named, { facts }] = await Promise.all([
      host.observe(src),
      host.observe(src, { follow: true, content: true }),
    ]);
    if (!facts) throw new ModuleFailure(`File not found: ${named.path}`);
    if (!facts.content) throw new ModuleFailure(`Source is a ${facts.kind} and must be a file: ${named.path}`);
    return { result: { content: facts.content.toString('base64'), source: named.path, encoding: 'base64' } };
  },
});
