import { basename } from 'node:path';
import { UserError } from '../errors.ts';
import type { Observer } from '../host/contract.ts';
import type { Execute } from '../python/host-folder.ts';
import { diffsOf, readModuleResult } from '../python/module-result.ts';
import type { ModuleRequest, ModuleRunner } from '../python/module-runner.ts';
import type { FoundModule } from '../python/module-search.ts';
import { actionRefusal, type ThinAction } from '../python/thin-actions.ts';
import { parseBoolean } from '../values/boolean.ts';
import { dictFromPlain } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { defineProcedure } from './changes/opaque.ts';
import { runModuleAsJob } from './commands/jobs.ts';
import type { Module, ModuleContext, Outcomes, Plan } from './contract.ts';
import { readLocalFile } from './files/local-source.ts';

/** How large a file of the controller may be that is given to a Python module as its `src`. */
const MAX_UPLOAD_BYTES = 64 << 20;

/** A module that is a program. It observes and acts in one step, so its plan is to run it. */
export async function foreignModule(found: FoundModule, action: ThinAction, runner: ModuleRunner): Promise<Module> {
  const { name, path = '', actionPlugin = name } = found;
  const code = await runner.read(name, path);
  const checkUse = (given: Dict): void => {
    const use = action.needsPlugin?.(given);
    if (use) throw actionRefusal(name, actionPlugin, use);
  };
  const run: NonNullable<Module['program']>['run'] = async (host, context) => {
    // What a module prints is its result, not progress.
    const quiet = host.with({ onOutput: undefined });
    const request = await requestOf(host, quiet.run, action, context);
    if (!context.async) return withWarnings(readModuleResult(await runner.run(code, request)), context);
    const start: Parameters<typeof runModuleAsJob>[0] = (detach) => runner.run(code, { ...request, detach });
    return withWarnings(dictFromPlain(await runModuleAsJob(start, context.async, host, context)), context);
  };
  return {
    name,
    summary: `The module in ${path}.`,
    program: { path, needsPython: code.style === 'python' || /^#!.*python/.test(code.source), checkUse, run },
    parameters: {},
    openParameters: true,
    supportsAsync: true,
    // A Python module skips itself if it has no check mode. Another program is trusted only if it reads the flag.
    withoutDryRun:
      code.style === 'python' || code.source.includes('_ansible_check_mode')
        ? undefined
        : { msg: `remote module (${name}) does not support check mode` },
    async plan(_args, context) {
      checkUse(context.givenArguments);
      if (!context.checkMode) return planOf(name, context);
      const request = await requestOf(context.host, context.host.with({ onOutput: undefined }).probe, action, context);
      return planOf(name, context, withWarnings(readModuleResult(await runner.run(code, request)), context));
    },
  };
}

const running = defineProcedure('module', async (_: { name: string; arguments: Dict }, host, context) =>
  context.module.program?.run(host, context),
);

/** `foreseen` is the result of the module's own dry run. */
function planOf(name: string, { givenArguments }: ModuleContext, foreseen?: Dict): Plan {
  const kind = foreseen ? 'system' : 'command';
  const change = running({ kind, summary: `run the module ${name}` }, { name, arguments: givenArguments });
  const result = (outcomes: Outcomes): Dict => outcomes.of(change) ?? foreseen ?? new Map();
  return {
    changes: !foreseen || foreseen.get('changed') ? [change] : [],
    result,
    reportedDiffs: (outcomes) => diffsOf(result(outcomes), name),
  };
}

function withWarnings(result: Dict, context: ModuleContext): Dict {
  for (const notice of [result.get('warnings') ?? []].flat()) context.warn(str(notice));
  return result;
}

async function requestOf(
  host: Observer,
  execute: Execute,
  { uploads }: ThinAction,
  context: ModuleContext,
): Promise<ModuleRequest> {
  const { givenArguments, checkMode, diffMode, noLog, verbosity } = context;
  const interpreterFor = async (language: string) => {
    const value = (await context.reachedVariable(`ansible_${language}_interpreter`)) ?? null;
    return value === null ? undefined : str(value);
  };
  const request = { host, execute, arguments: givenArguments, checkMode, diffMode, noLog, verbosity, interpreterFor };
  const source = uploads && !parseBoolean(givenArguments.get('remote_src')) && givenArguments.get(uploads);
  if (!uploads || !source) return request;
  const path = await context.templar.requireFile('files', str(source));
  const content = await readLocalFile(path, context);
  if (content.length > MAX_UPLOAD_BYTES) {
    throw new UserError(`${path} is larger than the ${MAX_UPLOAD_BYTES} bytes that a Python module can be sent.`, {
      hint: 'Copy it to the host first, and set remote_src.',
    });
  }
  return { ...request, upload: { parameter: uploads, name: basename(path), content } };
}
