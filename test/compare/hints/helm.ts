// Releases of a small chart. kubernetes.core refuses Helm 4, so both runners get Helm 3.
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Host } from '../../lab/host.ts';
import type { Lab } from '../../lab/lab.ts';
import { toolsFolder } from '../../lab/tools.ts';
import { installFromConda } from '../../setup/conda.ts';
import type { Json } from '../case.ts';
import type { Draft, Hints } from '../draft.ts';
import { COLLECTIONS, NAMESPACE, never, shared } from './kubernetes.ts';
import { SERVER, startWebServer } from './network.ts';

const ENVIRONMENT = 'kubernetes-helm-3';
const TEMPLATE =
  '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "{{ .Release.Name }}"}, "data": {"values": {{ toJson .Values | quote }} }}';

async function installHelm(host: Host, lab: Lab): Promise<void> {
  const program = join(toolsFolder, ENVIRONMENT, 'bin', 'helm');
  if (!existsSync(program)) await installFromConda(ENVIRONMENT, ['kubernetes-helm=3'], []);
  copyFileSync(program, join(lab.shareFolder, 'helm3'));
  await host.run('ln -sf /share/helm3 /usr/local/bin/helm');
}

function startRelease({ random, args, files, setup, probes }: Draft): void {
  const file = (path: string, content: string) => files.push({ path, kind: 'file', content });
  file('chart/Chart.yaml', 'apiVersion: v2\nname: app\nversion: 1.0.0\n');
  file('chart/values.yaml', 'size: 1\n');
  file('chart/templates/map.yaml', TEMPLATE);
  file('site.yml', random.pick(['size: 2\n', 'db: {user: a}\n', '']));
  Object.assign(args, { release_name: '@ID@', release_namespace: NAMESPACE, chart_ref: '@DIR@/chart' });
  const helm = `HOME=/root /usr/local/bin/helm -n ${NAMESPACE}`;
  if (random.chance(0.65)) {
    setup.push(`${helm} install @ID@ ./chart ${random.pick(['', '--set size=2', '--set db.user=a'])}`);
    if (random.chance(0.12)) setup.push(`${helm} uninstall --keep-history @ID@`);
    if (random.chance(0.2)) setup.push('sed -i s/1.0.0/1.1.0/ chart/Chart.yaml');
    if (random.chance(0.1)) setup.push('echo appVersion: 1.10 >>chart/Chart.yaml');
  }
  probes.object = `kube ${COLLECTIONS.ConfigMap}/@ID@ | grep '^    "values"'`;
  probes.latest = `kube '${COLLECTIONS.Secret}?labelSelector=name=@ID@' | grep '^          "status"' | tail -1`;
}

const REPOSITORIES = [`${SERVER}/charts`, `${SERVER}/charts`, `${SERVER}/charts/`, `${SERVER}/more`];

function startRepositories({ random, keywords, files }: Draft): void {
  keywords.environment = { HELM_REPOSITORY_CONFIG: '@DIR@/repositories.yaml', HELM_REPOSITORY_CACHE: '/tmp/@ID@' };
  const known = ['site', 'other'].filter(() => random.chance(0.55));
  const repositories = known.map((name) => ({ name, url: random.pick(REPOSITORIES) }));
  if (random.chance(0.8))
    files.push({ path: 'repositories.yaml', kind: 'file', content: JSON.stringify({ repositories }) });
}

export const helmHints: Record<string, Hints> = {
  helm_repository: {
    async prepare(host, lab) {
      await startWebServer(host);
      await installHelm(host, lab);
    },
    start: startRepositories,
    values: {
      repo_name: ['site', 'site', 'site', 'new-one', 'a/b'],
      repo_url: [...REPOSITORIES, ...REPOSITORIES, `${SERVER}/private`, `${SERVER}/private`, 'http://127.0.0.1:9'],
      repo_username: ['ada'],
      repo_password: ['sesame', 'sesame', 'wrong-one'],
      binary_path: ['/share/helm3'],
    },
    chances: { ...shared.chances, repo_url: 0.9, repo_state: 0.4, force_update: 0.25, repo_username: 0.25 },
    volatileFields: /^result\.(command|std(out|err))/,
  },
  helm: {
    ...shared,
    async prepare(host, lab) {
      await shared.prepare?.(host, lab);
      await installHelm(host, lab);
    },
    start: startRelease,
    values: {
      release_state: ['present', 'absent'],
      release_values: [{ size: 2 }, { size: 2 }, { db: { user: 'a' } }, { db: { port: 1 }, size: '2' }, {}],
      values_files: [['@DIR@/site.yml']],
      set_values: [[{ value: 'size=2' }], [{ value: 'size=2', value_type: 'string' }], [{ value: 'db.user=b' }]],
      chart_version: ['1.0.0'],
      history_max: [1, 5],
      timeout: ['1m'],
      binary_path: ['/share/helm3'],
    },
    chances: {
      ...shared.chances,
      ...never(['chart_repo_url', 'post_renderer', 'update_repo_cache']),
      ...{ release_state: 0.35, release_values: 0.5, values_files: 0.2, set_values: 0.2, purge: 0.2 },
      ...{ reset_values: 0.2, reuse_values: 0.2 },
    },
    // helm's own words, and the way that it is called.
    volatileFields: /^result\.(command|std(out|err)|status\.updated)/,
    tidy(result: Record<string, Json>) {
      // Ansible warns at every run that it lacks helm-diff.
      for (const name of ['stdout_lines', 'stderr_lines', 'warnings']) delete result[name];
    },
  },
};
