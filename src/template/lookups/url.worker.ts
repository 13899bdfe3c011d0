// Reads one `Download` as JSON from stdin, and answers with the body on stdout or the reason on stderr.
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../errors.ts';
import { type Download, openDownload } from './download.ts';

try {
  await pipeline(await openDownload((await json(process.stdin)) as Download), process.stdout);
} catch (error) {
  process.stderr.write(messageOf(error), () => process.exit(1));
}
