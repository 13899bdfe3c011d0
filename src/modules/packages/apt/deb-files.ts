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

interface PackageFile {
  readonly file: string;
  readonly name: string;
  readonly isHeld: boolean;
  readonly recommendsOthers: boolean;
}

/** The files whose version is not the one installed. */
async function notInstalled(host: Observer, files: readonly string[]): Promise<PackageFile[]> {
  const format = '${Package}:${Architecture} ${Version} ${Recommends}';
  const describe = async (file: string): Promise<string> =>
    succeeded(await ask(host, ['dpkg-deb', '-W', `--showformat=${format}`, file]), `Unable to read ${file}`).stdout;
  const [packages, ...described] = await Promise.all([listPackages(host), ...files.map(describe)]);
  return files.flatMap((file, index) => {
    const [name = '', version, recommended] = described[index]?.split(' ') ?? [];
    const found = findPackage(packages, name);
    if (found?.status === 'installed' && found.version === version) return [];
    const isHeld = found?.selection === 'hold';
    return { file, name: name.replace(/:.*/, ''), isHeld, recommendsOthers: Boolean(recommended) };
  });
}

/**
 * Installs package files, with their dependencies from the repositories. As under dpkg, a hold does not keep a file
 * out. What a file recommends comes only with `install_recommends`, but what its dependencies do comes by default.
 */
async function planInstallation(
  { host, checkMode }: ModuleContext,
  given: AptArguments,
  files: readonly string[],
): Promise<Plan> {
  const due = await notInstalled(host, files);
  if (due.length === 0) return { result: { changed: false } };
  const isInTwoSteps = given.install_recommends === undefined && due.some(({ recommendsOthers }) => recommendsOthers);
  const args = {
    ...given,
    allow_change_held_packages: given.allow_change_held_packages || due.some(({ isHeld }) => isHeld),
    install_recommends: isInTwoSteps ? false : given.install_recommends,
  };
  const transaction = { action: ['install'], packages: due.map(({ file }) => file) };
  const simulated = checkMode || isInTwoSteps ? await simulate(host, args, transaction) : undefined;
  const needed = (simulated?.match(/(?<=^Inst )\S+/gm) ?? []).filter((one) => !due.some(({ name }) => name === one));
  const first = { action: ['install', '-o', 'APT::Get::Mark-Auto=true'], packages: needed };
  const change = { ...transactionChange(args, transaction, simulated), summary: 'install package files' };
  return {
    changes: [...(isInTwoSteps && needed.length > 0 ? [transactionChange(given, first)] : []), change],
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
