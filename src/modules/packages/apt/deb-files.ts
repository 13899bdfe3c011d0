import type { Change, Host } from '../../../host/contract.ts';
import { sh } from '../../../transport/quote.ts';
import type { PlainObject } from '../../../values/plain.ts';
import { type ModuleContext, ModuleFailure, type Plan } from '../../contract.ts';
import { PLAIN_FETCH } from '../../network/http/contract.ts';
import { plainRequest, requestIntoFile, required, withTemporaryFile } from '../../network/http/download.ts';
import { openSession } from '../../network/http/session.ts';
import { ask, succeeded } from '../../system/programs.ts';
import { simulate, transactionChange } from './apt-get.ts';
import { findPackage, listPackages } from './dpkg.ts';
import type { AptArguments } from './parameters.ts';

/** The files whose version is not the one installed. */
async function notInstalled(host: Host, files: readonly string[]): Promise<string[]> {
  const format = '${Package}:${Architecture} ${Version}';
  const describe = async (file: string): Promise<string> =>
    succeeded(await ask(host, ['dpkg-deb', '-W', `--showformat=${format}`, file]), `Unable to read ${file}`).stdout;
  const [packages, ...described] = await Promise.all([listPackages(host), ...files.map(describe)]);
  return files.filter((_, index) => {
    const [name = '', version] = described[index]?.split(' ') ?? [];
    const found = findPackage(packages, name);
    return found?.status !== 'installed' || found.version !== version;
  });
}

/** Installs package files, with their dependencies from the repositories. */
async function install(
  { host, checkMode }: ModuleContext,
  args: AptArguments,
  files: readonly string[],
): Promise<PlainObject> {
  const transaction = { action: ['install'], packages: await notInstalled(host, files) };
  if (transaction.packages.length === 0) return { changed: false };
  if (checkMode) return { changed: true, stdout: await simulate(host, args, transaction) };
  const change = transactionChange(args, transaction);
  await change.apply(host);
  return { changed: true, stdout: change.output?.stdout, stderr: change.output?.stderr };
}

async function installFromAddress(context: ModuleContext, args: AptArguments, url: string): Promise<PlainObject> {
  const { host } = context;
  const session = await openSession(host, PLAIN_FETCH);
  return withTemporaryFile(host, '/var/tmp', async (file) => {
    await required(url, requestIntoFile(session, plainRequest(url), file));
    // apt-get knows a package file by its name.
    succeeded(await host.runScript(sh`ln ${file} ${file}.deb`), 'The download could not be named');
    return install(context, args, [`${file}.deb`]).finally(() => host.runScript(sh`rm -f ${file}.deb`));
  });
}

export async function planDebFiles(
  context: ModuleContext,
  args: AptArguments,
  deb: string,
  first: readonly Change[],
): Promise<Plan> {
  if (args.state !== 'present') throw new ModuleFailure('deb only supports state=present');
  let perform = (): Promise<PlainObject> => installFromAddress(context, args, deb);
  if (!deb.includes('://')) {
    const states = await Promise.all(deb.split(',').map((path) => context.host.observe(path.trim())));
    const files = await notInstalled(
      context.host,
      states.map(({ absolutePath }) => absolutePath),
    );
    if (files.length === 0) return { changes: first, result: { changed: false } };
    perform = () => install(context, args, files);
  }
  let result = context.checkMode ? await perform() : undefined;
  const apply = async (): Promise<void> => {
    result = await perform();
  };
  const installing: Change[] =
    result?.changed === false ? [] : [{ kind: 'system', summary: 'install package files', apply }];
  return { changes: [...first, ...installing], result: () => result ?? {} };
}
