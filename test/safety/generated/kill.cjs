// Loaded before the command. Counts what leaves the process: writes to files, pipes and SSH connections. After write
// number KILL_AFTER_WRITES the process gets KILL_SIGNAL or loses its connections, so a request may be on its way, or a
// record half of a pair.
const fs = require('node:fs');
const { Socket } = require('node:net');
const { isMainThread } = require('node:worker_threads');

const limit = Number(process.env.KILL_AFTER_WRITES);
const connections = new Set();
let writes = 0;
let depth = 0;

function strike() {
  if (process.env.KILL_SIGNAL !== 'lost link') process.kill(process.pid, process.env.KILL_SIGNAL);
  else for (const socket of connections) setImmediate(() => socket.destroy());
}

function count(owner, name) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (this?.remotePort) connections.add(this);
    depth++;
    try {
      return original.apply(this, args);
    } finally {
      if (--depth === 0 && ++writes === limit) strike();
    }
  };
}

if (isMainThread) {
  for (const name of ['writeSync', 'writeFileSync', 'appendFileSync', 'renameSync']) count(fs, name);
  for (const name of ['_write', '_writev']) count(Socket.prototype, name);
  process.on('exit', () => fs.writeFileSync(process.env.WRITE_COUNT_FILE, String(writes)));
}
