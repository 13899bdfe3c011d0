#!/usr/bin/env node
import { runCommand } from './bundle.cjs';

await runCommand();
