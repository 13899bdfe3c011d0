#!/usr/bin/env node
import { Command } from 'commander';

const program = new Command('deployctl').description('Play Ansible content over SSH, with no Python on the hosts.');
await program.parseAsync();
