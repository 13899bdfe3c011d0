// Installs the package outside the checkout, as a user would, and runs the main job and the documented example with it.
import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { $ } from 'zx';
import { packageRoot } from '../../src/package-root.ts';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: 3, api: true });
for (const host of lab.hosts) await lab.api.installKubeconfig(host);

/** A repository of the working tree's files, so that packing it cannot rebuild the dist/ that other tests run. */
const repository = new Project().folder;
const tracked = await $({ cwd: packageRoot })`git ls-files --cached --others --exclude-standard`.lines();
for (const file of tracked.filter((name) => existsSync(join(packageRoot, name)))) {
  cpSync(join(packageRoot, file), join(repository, file));
}
const inRepository = $({ cwd: repository, quiet: true });
await inRepository`git init -q && git add . && git -c user.name=test -c user.email=test@example.test commit -qm copy`;
await inRepository`ln -s ${join(packageRoot, 'node_modules')} node_modules && npm pack && mv deployctl-*.tgz packed.tgz`;

const manual = readFileSync(join(packageRoot, 'docs/extending.md'), 'utf8');
const { output: exampleOutput, ...exampleFiles } = Object.fromEntries(
  [...manual.matchAll(/^```\w+ (\S+)\n(.*?)^```$/gms)].map(([, name, text]) => [name, text]),
);

describe.each([
  ['npm pack, scripts off', join(repository, 'packed.tgz'), true],
  ['git, scripts off', `git+file://${repository}`, true],
  ['git, scripts on', `git+file://${repository}`, false],
])('installed from %s', (_, source, ignoresScripts) => {
  const project = new Project({ 'package.json': '{"private": true}', ...exampleFiles });
  const deployctl = (...args: string[]) =>
    project.start(project.path('node_modules/.bin/deployctl'), args, { env: lab.environment }).result;

  beforeAll(async () => {
    const flags = ['--prefer-offline', '--no-audit', '--no-fund', `--ignore-scripts=${ignoresScripts}`];
    await $({ cwd: project.folder, quiet: true })`npm install ${flags} ${source}`;
  });

  test('it plays the bundled site, and a bundled role by its name', async () => {
    cpSync(join(packageRoot, 'inventories/lab'), project.path('hosts'), { recursive: true });
    const site = await deployctl('run', 'deployctl.cluster.site', '-i', 'hosts');
    expect(site.exitCode, site.output).toBe(0);
    expect(await lab.hosts[0].read('/etc/kubernetes/manifests/kube-vip.yml')).toContain('kube-vip');
    project.write({
      'vip.yml':
        '- {hosts: kube_control_plane, become: true, gather_facts: false, roles: [deployctl.cluster.kube_vip]}',
    });
    const role = await deployctl('run', 'vip.yml', '-i', 'hosts');
    expect([role.exitCode, role.recap.h1], role.output).toMatchObject([0, { changed: 0 }]);
  });

  test('init writes an inventory, and never over one', async () => {
    mkdirSync(project.path('inventory'));
    expect((await deployctl('init')).exitCode).toBe(0);
    expect((await deployctl('run', 'deployctl.cluster.site', '-i', 'inventory', '--list-hosts')).stdout).toContain(
      'node4',
    );
    expect((await deployctl('init')).stderr).toContain('already exists');
  });

  test("the manual's module, filter and program work", async () => {
    const { exitCode, output } = await project.start(process.execPath, ['play.mjs']).result;
    expect([exitCode, output]).toEqual([0, exampleOutput]);
    expect(project.read('docker.io.toml')).toBe('[host."https://mirror.example"]\n');
    expect((await deployctl('rollback', '--yes')).exitCode).toBe(0);
    expect(existsSync(project.path('docker.io.toml'))).toBe(false);
  });
});
