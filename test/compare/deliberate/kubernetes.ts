import { outcomeOf, said } from './findings.ts';
import type { Deliberate } from './index.ts';

export const kubernetesDifferences: Deliberate[] = [
  {
    modules: ['k8s', 'k8s_scale', 'k8s_drain', 'k8s_json_patch', 'helm', 'helm_repository'],
    documented: 'Take `async`, which Ansible refuses for most',
    parts: true,
    covers: ({ theirs }) => said(theirs, /does not support async/),
  },
  {
    modules: ['k8s_drain'],
    documented: 'Works in check mode, where Ansible skips it',
    covers: ({ phase, field, theirs, mine, answers }) =>
      phase === 'check' &&
      field.startsWith('result.') &&
      theirs.result.skipped &&
      (outcomeOf(mine) === outcomeOf(answers.ours.first) || said(answers.ours.first, /^(Failed to evict|Timed out)/)),
  },
  {
    modules: ['k8s_drain'],
    documented: 'A pod with an `emptyDir` is judged by its controller too',
    parts: true,
    covers: ({ given }) =>
      given.setup?.some(
        (step, index, all) =>
          step.includes('emptyDir') &&
          !/mirror|"kind":"(ReplicaSet|StatefulSet|Job)"/.test(step) &&
          !/Succeeded|Failed/.test(all[index + 1] ?? '') &&
          (step.includes('DaemonSet') || !JSON.stringify(given.args).includes('force')),
      ),
  },
  {
    modules: ['k8s_drain'],
    documented: 'fails if pods are left at `wait_timeout`',
    covers: ({ field, theirs, mine }) =>
      field.startsWith('result.') &&
      String(theirs.state['probe:pods']?.output).includes('deletionGracePeriodSeconds') &&
      said(mine, /^Timed out while pods/),
  },
  {
    modules: ['k8s'],
    documented: '`label_selectors` spares an object without labels',
    parts: true,
    warning: 'Ansible would delete it',
    covers: ({ given, theirs, mine }) =>
      given.args.state === 'absent' && theirs.result.changed && said(mine, /filtered by label_selectors/),
  },
  {
    modules: ['k8s_taint'],
    documented: "Returns the node as the API spells it, and not as Python's client does",
    // The client has a field for all that a node could have, and its names are in snake case.
    covers: ({ phase, field, ansible, ours }) =>
      field.startsWith('result.result.') &&
      ((ours === undefined && (ansible === null || /_[a-z_]+$/.test(field))) ||
        (ansible === undefined && (phase === 'check' || /[A-Z]\w+$/.test(field)))),
  },
  {
    modules: ['k8s'],
    documented: '`state: patched` creates nothing, even with `apply`',
    parts: true,
    warning: 'will not be created',
    covers: (finding) => finding.given.args.apply,
  },
  {
    modules: ['k8s'],
    documented: 'A change to `hidden_fields` alone is reported',
    covers: ({ given, field, answers }) =>
      given.args.hidden_fields &&
      /^result\.(changed|diff\.(before|after))$/.test(field) &&
      outcomeOf(answers.ansible.first) === 'ok' &&
      answers.ansible.first.state['probe:object']?.output !== answers.ansible.check.state['probe:object']?.output,
  },
  {
    modules: ['helm'],
    documented: 'and the same values make no new revision',
    covers: ({ field, theirs, mine }) =>
      field === 'result.failed' && said(theirs, /cannot re-use a name/) && outcomeOf(mine) === 'ok',
  },
  {
    modules: ['k8s'],
    documented: 'Takes `merge_type` beside `apply: false`',
    parts: true,
    warning: "Ansible refuses 'merge_type'",
    covers: ({ theirs }) => said(theirs, /mutually exclusive: merge_type\|apply/),
  },
  {
    modules: ['k8s'],
    documented: "Diffs mask a Secret's values",
    covers: ({ field, ours }) => field.startsWith('result.diff.') && JSON.stringify(ours)?.includes('********'),
  },
  {
    modules: ['k8s'],
    documented: 'reads `in` and `notin` for any key',
    parts: true,
    warning: 'may find nothing by it',
    covers: (finding) => said(finding.theirs, /filtered by label_selectors/),
  },
  {
    modules: ['helm_repository'],
    documented: 'A URL is the same with or without its final slash',
    covers: ({ field, given, theirs, mine }) =>
      field === 'result.failed' &&
      said(theirs, /already have a repository named/) &&
      outcomeOf(mine) === 'ok' &&
      JSON.stringify(given.files).includes(String(given.args.repo_url ?? given.args.url).replace(/\/$/, '')),
  },
  {
    modules: ['helm'],
    documented: '`replace` does not keep it from upgrading',
    parts: true,
    warning: "With 'replace', Ansible would fail",
    covers: ({ theirs }) => said(theirs, /cannot re-use a name|unknown flag: --re(set-then-re)?use-values/),
  },
  {
    modules: ['helm'],
    documented: 'In check mode `status` is the release as it would be',
    covers: ({ phase, field }) => phase === 'check' && field.startsWith('result.status'),
  },
  {
    modules: ['helm'],
    documented: 'with a warning where Ansible without helm-diff overlooks them',
    parts: true,
    warning: 'only with helm-diff',
    covers: (finding) => outcomeOf(finding.answers.ansible.first) === 'ok',
  },
  {
    modules: ['helm'],
    documented: 'the same values make no new revision',
    covers: ({ phase, field, answers }) =>
      phase === 'check' &&
      field === 'result.changed' &&
      outcomeOf(answers.ours.first) === 'ok' &&
      answers.ansible.first.state['probe:object']?.output === answers.ansible.check.state['probe:object']?.output,
  },
];
