#!/usr/bin/env node
import './ensure-built.mjs';

await import('../../dist/cli.js');
