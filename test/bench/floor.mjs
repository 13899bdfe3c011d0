// The floor: what any runner built on ssh2 must spend. Plain JavaScript, so that no loader is timed with it.
// node floor.mjs USER KEY_FILE REQUESTS ADDRESS...
import { readFileSync } from 'node:fs';
import ssh2 from 'ssh2';

const [username, keyFile, requests, ...addresses] = process.argv.slice(2);
const REQUEST = 'stat /etc/passwd; sha1sum /etc/passwd; echo END\n';
const privateKey = readFileSync(keyFile);

function converse(client, shell) {
  let due = Number(requests);
  let reply = '';
  shell.on('data', (chunk) => {
    reply += chunk;
    if (!reply.endsWith('END\n')) return;
    reply = '';
    if (--due > 0) shell.write(REQUEST);
    else client.end();
  });
  shell.on('close', () => {
    if (due > 0) throw new Error('A shell ended early');
  });
  shell.write(REQUEST);
}

for (const host of addresses) {
  const client = new ssh2.Client();
  client.on('ready', () =>
    client.exec('sudo -n sh', (error, shell) => {
      if (error) throw error;
      converse(client, shell);
    }),
  );
  client.connect({ host, username, privateKey }).setNoDelay(true);
}
