// Reads one `Download` as JSON from stdin, and answers with the body on stdout or the reason on stderr.
import { json } from 'node:stream/consumers';
import { messageOf } from '../../errors.ts';
import { type Download, downloadText } from './download.ts';

try {
  process.stdout.write(await downloadText((await json(process.stdin)) as Download));
} catch (error) {
  process.stderr.write(messageOf(error), () => process.exit(1));
}
