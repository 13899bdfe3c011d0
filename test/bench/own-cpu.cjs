// Writes the controller's CPU time. GNU time would add that of the local host's shell whenever that ends first.
process.on('exit', () => {
  const { user, system } = process.cpuUsage();
  require('node:fs').writeFileSync('own-cpu', String((user + system) / 1e6));
});
