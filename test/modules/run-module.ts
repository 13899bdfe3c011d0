import { UserError } from '../../src/errors.ts';
import { addOutputLines, applyPlan, planModule } from '../../src/modules/carry-out.ts';
import { ModuleFailure } from '../../src/modules/contract.ts';
import { loadNative } from '../../src/modules/registry.ts';
import { dictFromPlain, toPlain } from '../../src/values/plain.ts';

/**
 * Runs one native module on a Host, without the engine. Returns its result as plain data, with `changes` and
 * `warnings` added. `overrides` are laid over the module's context: `checkMode`, `diffMode`, `templar` and so on.
 */
export async function runModule(host, name, args = {}, overrides = {}) {
  const module = await loadNative(name);
  if (!module) throw new Error(`${name} is not a native module`);
  const given = dictFromPlain(args);
  const changes = [];
  const warnings = [];
  const reached = overrides.host ?? host;
  const context = {
    hostName: 'test',
    writtenArguments: given,
    givenArguments: given,
    checkMode: false,
    diffMode: false,
    noLog: false,
    handlesSecret() {
      return this.noLog;
    },
    verbosity: 0,
    playbookFolder: process.cwd(),
    warn: (message) => warnings.push(message),
    progress() {},
    files: {},
    defaultsFor: () => new Map(),
    prompt: async () => undefined,
    ...overrides,
    host: reached.observer,
  };
  try {
    const plan = await planModule(module, context);
    const { result } = await applyPlan(plan, {
      module,
      context,
      host: () => reached,
      records: changes,
      isRegistered: context.isRegistered,
      beforeChange: context.beforeChange,
    });
    return { failed: false, ...toPlain(result), changes, warnings };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const result = dictFromPlain(error instanceof ModuleFailure ? error.result : {});
    addOutputLines(result);
    return { changed: false, ...toPlain(result), failed: true, msg: error.message, changes, warnings };
  } finally {
    await reached.release();
  }
}
