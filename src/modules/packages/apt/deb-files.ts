import type { Observer } from '../../../host/contract.ts';
import { PLAIN_FETCH } from '../../../http/contract.ts';
import { succeeded } from '../../changes/command.ts';
import type { Change } from '../../changes/executors.ts';
import { type ModuleContext, ModuleFailure, type Plan } from '../../contract.ts';
import { fetchIntoScratch } from '../../network/http/download.ts';
import { ask } from '../../system/programs.ts';
import { simulate, transactionChange } from './apt-get.ts';
import { findPackage, listPackages } from './dpkg.ts';
import type { AptArguments } from './parameters.ts';

/** The files whose version is not the one installed. */
async function notInstalled(host: Observer, files: readonly string[]): Promise<string[]> {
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
async function planInstallation(
  { host, checkMode }: ModuleContext,
  args: AptArguments,
  files: readonly string[],
): Promise<Plan> {
  const transaction = { action: ['install'], packages: await notInstalled(host, files) };
  if (transaction.packages.length === 0) return { result: { changed: false } };
  const simulated = checkMode ? await simulate(host, args, transaction) : undefined;
  const change = { ...transactionChange(args, transaction, simulated), summary: 'install package files' };
  return {
    changes: [change],
    result: (outcomes) => ({ stdout: outcomes.of(change)?.stdout ?? simulated, stderr: outcomes.of(change)?.stderr }),
  };
}

/** Only the file tells which package it is, so it is fetched to a scratch folder, in check mode too. */
async function download({ host }: ModuleContext, url: string): Promise<string> {
  // apt-get knows a package file by its name.
  return (await fetchIntoScratch(host, { url, options: PLAIN_FETCH, name: 'package.deb' })).file;
}

export function planDebFiles(context: ModuleContext, args: AptArguments, deb: string, first: readonly Change[]): Plan {
  if (args.state !== 'present') throw new ModuleFailure('deb only supports state=present');
  const locate = async (path: string): Promise<string> => (await context.host.observe(path.trim())).absolutePath;
  return {
    changes: first,
    async next() {
      const files = deb.includes('://')
        ? [await download(context, deb)]
        : await Promise.all(deb.split(',').map(locate));
      return planInstallation(context, args, files);
    },
  };
}
