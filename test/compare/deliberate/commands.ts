// Commands and HTTP.
import { isOfPermissions, said } from './findings.ts';
import type { Deliberate } from './index.ts';

export const commandDifferences: Deliberate[] = [
  {
    modules: ['command', 'shell', 'get_url'],
    documented: 'that an earlier step may provide is no failure',
    covers: ({ phase, theirs, mine }) =>
      phase === 'check' &&
      !mine.result.failed &&
      said(theirs, /^(Unable to change directory|Destination .* (does not exist|is not writable))/),
  },
  {
    modules: ['script', 'get_url', 'uri'],
    documented: '`script` takes `decrypt`, and `uri` and `get_url` both take `user` and `username`',
    parts: true,
    warning: 'refuses',
    covers: (finding) => said(finding.theirs, /Unsupported parameters .* module: (decrypt|user|username)\./),
  },
  {
    modules: ['uri'],
    documented: 'Returns `cookies` whatever the status',
    covers: ({ field, ansible }) => /^result\.cookies(_string)?$/.test(field) && ansible === undefined,
  },
  {
    modules: ['get_url', 'uri'],
    documented: 'A HEAD request stays one after a redirect',
    covers: ({ given: { module, args }, phase, field }) =>
      /status=30[123]&to=\/(echo|basic)/.test(String(args.url)) &&
      (module === 'get_url'
        ? phase === 'check' && field === 'result.msg'
        : args.method === 'HEAD' && args.follow_redirects === 'urllib2' && /^result\.(msg|content|json)/.test(field)),
  },
  {
    modules: ['get_url'],
    documented: 'A `mode` that keeps the user from reading the file is no failure',
    covers: ({ given, field, theirs, mine }) =>
      given.args.mode && said(theirs, /^Task failed: .*Errno 13/) && !mine.result.failed && field.startsWith('result.'),
  },
  {
    modules: ['command', 'shell'],
    documented: 'A command may leave its `stdin` unread',
    parts: true,
    // Ansible fails with EPIPE if the command is the quicker of the two.
    covers: ({ given, theirs }) => given.args.stdin && theirs.result.rc === 32,
  },
  {
    modules: ['script'],
    documented: '`chdir` may have spaces and quotes',
    parts: true,
    warning: 'which needs quotes',
    covers: (finding) => finding.theirs.result.failed,
  },
  {
    modules: ['script'],
    documented: '`~`, variables and wildcards in `creates` are expanded',
    parts: true,
    warning: 'is expanded, and exists',
    covers: ({ mine }) => mine.result.skipped,
  },
  {
    modules: ['uri'],
    documented: 'sends `src` again after a 307 or 308',
    parts: true,
    warning: 'was sent again',
    covers: ({ theirs, given: { args } }) =>
      args.src && /status=30[78]/.test(String(args.url)) && said(theirs, /timed out/),
  },
  {
    modules: ['uri'],
    documented: 'returns content that is not UTF-8, and refuses a list or mapping as a raw body',
    covers: ({ theirs, mine, field }) =>
      field.startsWith('result.') &&
      (said(theirs, /invalid UTF8/) || (said(mine, /as a raw body/) && !theirs.result.failed)),
  },
  {
    modules: ['raw'],
    documented: 'A command that a signal ends fails its task',
    covers: ({ theirs, mine, field }) =>
      field.startsWith('result.') && theirs.result.unreachable && Number(mine.result.rc) > 128,
  },
  {
    modules: ['raw', 'script'],
    documented: 'Use no terminal',
    covers({ theirs, mine, field }) {
      const lines = (text: string): string => text.split(/\r*\n/).sort().join();
      const [merged, apart] = [String(theirs.result.stdout), `${mine.result.stdout}${mine.result.stderr}`];
      return (
        /^result\.std(out|err)/.test(field) &&
        /connection to .* closed/i.test(String(theirs.result.stderr)) &&
        lines(merged) === lines(apart)
      );
    },
  },
  {
    modules: ['get_url'],
    documented: 'Sets the owners and mode after a 304 too',
    parts: true,
    warning: 'after a 304',
    covers: (finding) => isOfPermissions(finding) || /^result\.(changed|failed)$/.test(finding.field),
  },
  {
    modules: ['get_url'],
    documented: 'In check mode `src` and `checksum_src` do not describe an empty download',
    covers: ({ phase, field }) => phase === 'check' && /^result\.(checksum_)?src$/.test(field),
  },
];
