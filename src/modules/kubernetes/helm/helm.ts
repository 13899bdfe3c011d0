import { dumpJson, parseJson } from '../../../formats/json.ts';
import { dumpYaml } from '../../../formats/yaml-dump.ts';
import { parseYamlDocuments } from '../../../formats/yaml-load.ts';
import type { Diff, Observer } from '../../../host/contract.ts';
import { maskValues } from '../../../kube/compare.ts';
import { at, dictAt, textAt } from '../../../kube/fields.ts';
import { equal } from '../../../values/compare.ts';
import { dictFromPlain } from '../../../values/plain.ts';
import type { Dict } from '../../../values/value.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Plan } from '../../contract.ts';
import { afterRepositoryUpdate, type ChartValues, gatherValues, mergeValues } from './chart.ts';
import { parameters } from './helm-parameters.ts';
import { expandPath, HELM_RETURNS, Helm, type HelmCall } from './helm-program.ts';
import { findRelease, RELEASE_STATES } from './release.ts';

type HelmArguments = Arguments<typeof parameters>;

const UNCHANGED = { changed: false, command: '', stdout: '', stderr: '' };

function currentRelease(helm: Helm, args: HelmArguments): Promise<Dict | undefined> {
  const states = RELEASE_STATES.filter((state) => state !== 'superseded');
  return findRelease(helm, { name: args.release_name, namespace: args.release_namespace, states });
}

function sharedFlags(args: HelmArguments): HelmCall['flags'] {
  return {
    namespace: args.release_namespace,
    'no-hooks': args.disable_hook,
    wait: args.wait,
    timeout: args.timeout ?? (args.wait ? args.wait_timeout : undefined),
  };
}

function sourceFlags(args: HelmArguments): HelmCall['flags'] {
  return {
    repo: args.chart_repo_url,
    version: args.chart_version,
    'plain-http': args.plain_http,
    'insecure-skip-tls-verify': args.insecure_skip_tls_verify,
  };
}

/** Helm 4 applies on the server, which it cannot combine with replacing. */
async function forceFlags(helm: Helm): Promise<HelmCall['flags']> {
  const { stdout } = await helm.read({ action: 'version', flags: { short: true } });
  return stdout.startsWith('v3') ? { force: true } : { 'force-replace': true, 'server-side': 'false' };
}

function installCall(args: HelmArguments, chart: string, values: ChartValues, installed: boolean): HelmCall {
  const replacing = args.replace && !installed;
  const upgradeFlags = {
    install: true,
    'reset-values': args.reset_values,
    'reuse-values': args.reuse_values,
    'reset-then-reuse-values': args.reset_then_reuse_values,
    'history-max': args.history_max,
  };
  const flags = {
    ...(replacing ? { replace: true } : upgradeFlags),
    ...sharedFlags(args),
    ...sourceFlags(args),
    'create-namespace': args.create_namespace,
    atomic: args.atomic,
    'skip-crds': args.skip_crds,
    'skip-schema-validation': args.skip_schema_validation,
    'take-ownership': args.take_ownership,
    'post-renderer': args.post_renderer,
    values: values.files,
  };
  return {
    action: replacing ? 'install' : 'upgrade',
    flags,
    operands: [args.release_name, chart],
    stdin: values.stdin,
  };
}

/** The values that the release would have afterwards, in the form in which helm reports them. */
function expectedValues(args: HelmArguments, given: Dict, release: Dict | undefined): Dict {
  const reuses = !args.reset_values && (args.reuse_values || args.reset_then_reuse_values || given.size === 0);
  return mergeValues([reuses ? dictAt(release, 'values') : null, parseJson(dumpJson(given))]);
}

/** Values often hold passwords, so a diff shows only which of them change. */
function releaseDiff(name: string, before: Dict | undefined, after: Dict | undefined): Diff {
  const show = (release: Dict | undefined, other: Dict | undefined, side: string): string => {
    if (!release) return '';
    const values = maskValues(dictAt(release, 'values'), at(other, 'values'), side);
    return dumpYaml(dictFromPlain({ chart: at(release, 'chart'), status: at(release, 'status'), values }));
  };
  return {
    subject: `Helm release ${name}`,
    before: show(before, after, 'before'),
    after: show(after, before, 'after'),
  };
}

async function isFolder(host: Observer, chart: string): Promise<boolean> {
  return !chart.includes('://') && (await host.observe(chart, { follow: true })).facts?.kind === 'directory';
}

/** A chart in a folder is often edited without a new version. */
async function warnOfEditedChart(
  helm: Helm,
  call: HelmCall,
  args: HelmArguments,
  context: ModuleContext,
): Promise<void> {
  const chart = call.operands?.[1] ?? '';
  if (!(await isFolder(context.host, chart))) return;
  const rendered = await helm.tryToRead({ ...call, flags: { ...call.flags, 'dry-run': 'server', output: 'json' } });
  if (rendered.status !== 0) return;
  const status = await helm.json({
    action: 'status',
    flags: { namespace: args.release_namespace },
    operands: [args.release_name],
  });
  if (textAt(parseJson(rendered.stdout), 'manifest') === textAt(status, 'manifest')) return;
  context.warn(
    `${chart} renders differently from the release, which is left as it is: its version and values are the same.`,
  );
}

async function planInstallation(helm: Helm, args: HelmArguments, context: ModuleContext): Promise<Plan> {
  const name = `${args.release_namespace}/${args.release_name}`;
  const chart = await expandPath(context.host, args.chart_ref ?? '');
  const values = await gatherValues(context.host, args);
  const found = await currentRelease(helm, args);
  const release = textAt(found, 'status') === 'uninstalled' ? undefined : found;
  const shown = await helm.read({
    action: 'show chart',
    flags: sourceFlags(args),
    operands: [chart],
    loadsChart: true,
  });
  const about = parseYamlDocuments(shown.stdout).find((document) => at(document, 'version'));
  const wantedValues = expectedValues(args, values.merged, release);
  const wanted = dictFromPlain({
    chart: `${textAt(about, 'name')}-${textAt(about, 'version')}`,
    app_version: textAt(about, 'appVersion') ?? '',
    status: 'deployed',
    values: wantedValues,
    release_values: wantedValues,
  });
  const call = installCall(args, chart, values, release !== undefined);
  const differing = [...wanted].flatMap(([key, value]) => (equal(release?.get(key) ?? null, value) ? [] : String(key)));
  if (release && !args.force && differing.length === 0) {
    await warnOfEditedChart(helm, call, args, context);
    return { result: { status: release, ...UNCHANGED } };
  }
  if (
    release &&
    !args.force &&
    differing.every((key) => key.endsWith('values')) &&
    equal(dictAt(release, 'values'), values.comparedByAnsible)
  ) {
    context.warn(`${name} is upgraded for values that Ansible compares only with helm-diff.`);
  }
  if (args.replace && (release || args.reuse_values || args.reset_then_reuse_values))
    context.warn(`With 'replace', Ansible would fail for ${name}: it can neither upgrade nor reuse values.`);
  const flags = { ...call.flags, ...(release && args.force && (await forceFlags(helm))) };
  const summary = `${release ? 'upgrade' : 'install'} the Helm release ${name}`;
  const install = (): Plan =>
    helm.plan({ ...call, flags, summary, diff: releaseDiff(name, release, wanted) }, async (output, applied) => ({
      result: { ...output, status: applied ? await currentRelease(helm, args) : wanted },
    }));
  // A chart from a repository comes with its dependencies.
  if (!args.dependency_update || !(await isFolder(context.host, chart))) return install();
  return helm.plan(
    { summary: `fetch the dependencies of ${chart}`, action: 'dependency update', operands: [chart] },
    install,
  );
}

async function planUninstallation(helm: Helm, args: HelmArguments): Promise<Plan> {
  const name = `${args.release_namespace}/${args.release_name}`;
  const release = await currentRelease(helm, args);
  // A history that an earlier uninstallation kept is what `helm rollback` needs.
  if (!release || textAt(release, 'status') === 'uninstalled') {
    return { result: { status: release ?? null, ...UNCHANGED } };
  }
  if (args.replace) throw new ModuleFailure('replace is not applicable when state is absent');
  const flags = { ...sharedFlags(args), 'keep-history': !args.purge };
  const call = { action: 'uninstall', flags, operands: [args.release_name] };
  const description = { summary: `uninstall the Helm release ${name}`, diff: releaseDiff(name, release, undefined) };
  return helm.plan({ ...call, ...description }, async (output, applied) => ({
    result: { ...output, status: (applied && !args.purge && (await currentRelease(helm, args))) || null },
  }));
}

export default defineModule({
  name: 'kubernetes.core.helm',
  summary: 'Install, upgrade or uninstall a Helm release, with the helm on the host.',
  notes: [
    "A release is upgraded if the chart's version, its `appVersion` or the values differ, or if it is not in the state `deployed`.",
    'A rollback does not undo it: use `helm rollback`.',
  ],
  parameters,
  requiredIf: [['release_state', 'present', ['chart_ref']]],
  mutuallyExclusive: [
    ['history_max', 'replace'],
    ['timeout', 'wait_timeout'],
  ],
  returns: { status: "The release's `chart`, `revision`, `status` and `values`.", ...HELM_RETURNS },
  returnsNoDiff: true,
  async plan(args, context) {
    const helm = await Helm.open(args, context);
    return afterRepositoryUpdate(helm, args.update_repo_cache, () =>
      args.release_state === 'present' ? planInstallation(helm, args, context) : planUninstallation(helm, args),
    );
  },
});
