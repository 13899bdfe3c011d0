// Commands and HTTP.
import { said, weWarned } from './findings.ts';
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
    covers: ({ theirs }) => said(theirs, /Unsupported parameters .* module: (decrypt|user|username)\./),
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
    documented: "`creates` and `removes` are expanded, and the arguments see the task's `environment`",
    parts: true,
    covers: (finding) =>
      /"(creates|removes)":"(~|[^"]*[*?[$])/.test(JSON.stringify(finding.given.args)) ||
      weWarned(finding, 'arguments see the task'),
  },
  {
    modules: ['script'],
    documented: '`chdir` may have spaces and quotes',
    parts: true,
    covers: ({ given, theirs }) => theirs.result.failed && /[ ']/.test(String(given.args.chdir)),
  },
  {
    modules: ['uri'],
    documented: 'Returns `cookies` whatever the status',
    covers: ({ field, ansible }) => field.startsWith('result.cookies') && ansible === undefined,
  },
  {
    modules: ['uri'],
    documented:
      'sends `src` again after a 307 or 308, returns content that is not UTF-8, and refuses a list or mapping as a raw body',
    parts: true,
    covers: ({ theirs, mine, given }) =>
      (given.args.src && said(theirs, /timed out/)) || said(theirs, /invalid UTF8/) || said(mine, /as a raw body/),
  },
  {
    modules: ['get_url', 'uri'],
    documented: 'Where `dest` is a link that stays',
    parts: true,
    covers: ({ given, theirs, mine }) =>
      given.files?.some(
        ({ path, kind }) =>
          kind === 'link' &&
          String(given.args.dest).endsWith(path) &&
          [theirs, mine].every(({ state }) => state[path]?.kind === 'l'),
      ),
  },
  {
    modules: ['get_url'],
    documented: 'Sets the owners and mode after a 304 too',
    parts: true,
    covers: (finding) => weWarned(finding, 'after a 304'),
  },
  {
    modules: ['get_url'],
    documented: 'In check mode `src` and `checksum_src` do not describe an empty download',
    covers: ({ phase, field }) => phase === 'check' && /^result\.(checksum_)?src$/.test(field),
  },
];
