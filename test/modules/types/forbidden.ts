// Each marked line must fail to compile, and nothing else.
import { applyFileChange } from '../../../src/host/files/changes.ts';
import { planWrite } from '../../../src/host/files/write.ts';
import { recordUndo } from '../../../src/host/undo/store.ts';
import { runCommand } from '../../../src/modules/changes/command.ts';
import { applyChange } from '../../../src/modules/changes/executors.ts';
import { defineProcedure } from '../../../src/modules/changes/opaque.ts';
import { defineModule, type ExecutorContext, type Plan } from '../../../src/modules/contract.ts';
import { lines, sh } from '../../../src/transport/script.ts';

const procedure = defineProcedure('example', async (_: { path: string; later?: () => void }) => {});

export default defineModule({
  name: 'example',
  summary: '',
  parameters: { path: { type: 'path', required: true, description: '' } },
  async plan({ path }, context) {
    const { host } = context;
    const write = await planWrite(host, await host.observe(path, { sha1: true }), Buffer.from('new'));
    if (!write) return {};

    // @ts-expect-error
    await host.run(['rm', path]);
    // @ts-expect-error
    await host.with({ environment: {} }).run(['rm', path]);
    // @ts-expect-error
    await host.access.connection.request({ script: sh`rm ${path}` });
    // @ts-expect-error
    await applyFileChange(write, host);
    // @ts-expect-error
    await applyChange(write, host, context as ExecutorContext);
    // @ts-expect-error
    await recordUndo(host, { type: 'path', summary: '', data: null });

    // @ts-expect-error
    await host.query(`cat ${path}`);
    // @ts-expect-error
    await host.probe(`cat ${path}`);
    // @ts-expect-error
    await host.query({ code: `cat ${path}`, libraries: [] });
    // @ts-expect-error
    runCommand('remove', `rm ${path}`);
    // @ts-expect-error
    lines([sh`cd /`, `rm ${path}`]);

    // @ts-expect-error
    const closure: Plan = { changes: [{ kind: 'file', summary: '', apply: async () => {} }] };
    // @ts-expect-error
    const unknown: Plan = { changes: [{ type: 'format-disk', kind: 'system', summary: '' }] };
    // @ts-expect-error
    procedure({ summary: '' }, { path, later() {} });

    return path ? { changes: [write, procedure({ summary: '' }, { path })] } : path === '' ? closure : unknown;
  },
});
