export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --text: #1c2330; --soft: #5d6879; --line: #e1e5eb;
  --ok: #4caf82; --changed: #f0b232; --failed: #d93644; --skipped: #c5ccd6; --forgiven: #a06cd5; --task: #dbe5f5; --accent: #3d6fc2;
  --added: #e3f6e9; --removed: #fde8ea; }
@media (prefers-color-scheme: dark) { :root { --page: #12161c; --card: #1b212a; --text: #e2e7ee; --soft: #98a3b3; --line: #2e3744;
  --ok: #3a9a70; --failed: #f2606c; --skipped: #4a5565; --task: #2b3d5a; --accent: #7fa8ee; --added: #173425; --removed: #43222a; } }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 20px 24px 48px; max-width: 1280px; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 22px; }
h2 { margin: 22px 0 8px; font-size: 16px; }
h3 { margin: 0 0 6px; font-size: 14px; }
p { margin: 4px 0; }
a { color: inherit; text-decoration: none; }
small, .soft { color: var(--soft); font-weight: 400; font-size: 12px; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: 10px 14px; margin-bottom: 8px; }
.card.failure { border-left: 4px solid var(--failed); }
.figures { display: flex; flex-wrap: wrap; gap: 8px; margin-top: 12px; }
.figures > * { flex: 1 1 110px; margin: 0; color: var(--soft); }
.figures b { display: block; font-size: 20px; color: var(--text); }
.state { padding: 2px 10px; border-radius: 12px; font-size: 13px; font-weight: 600; vertical-align: middle; color: #fff; background: #c22b39; }
.state.ok { background: #22794f; }
.state.running, .state.rolled-back { background: #5d6879; }
.lanes { max-height: 70vh; overflow-y: auto; }
.lane { display: grid; grid-template-columns: minmax(60px, 14%) 1fr 165px; gap: 0 10px; align-items: center; font-size: 12px; height: 20px; }
.lane > span { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.lane > svg { width: 100%; height: 16px; }
.lane:hover { background: var(--page); }
.scale { position: sticky; top: 0; background: var(--card); }
.stopped { color: var(--failed); font-weight: 600; }
rect { height: 100%; stroke: var(--card); stroke-width: .5; }
rect:hover { stroke: var(--text); stroke-width: 2; }
text { font-size: 11px; fill: var(--soft); pointer-events: none; }
.task + text { fill: var(--text); }
rect.ok { fill: var(--ok); } rect.changed { fill: var(--changed); } rect.skipped { fill: var(--skipped); }
rect.failed { fill: var(--failed); stroke: var(--failed); stroke-width: 2; }
rect.forgiven { fill: var(--forgiven); } rect.task { fill: var(--task); } rect.time { fill: var(--accent); }
.key { margin-left: 14px; white-space: nowrap; }
.key svg { width: 10px; height: 10px; }
table { width: 100%; border-collapse: collapse; }
th { text-align: left; color: var(--soft); font-size: 12px; font-weight: 500; white-space: nowrap; }
th, td { padding: 3px 12px 3px 0; }
td { border-top: 1px solid var(--line); }
td.number { white-space: nowrap; font-variant-numeric: tabular-nums; }
td.bar { width: 28%; }
td.bar svg { width: 100%; height: 10px; }
summary { cursor: pointer; }
details + details, details + p, p + details { margin-top: 6px; }
pre { margin: 6px 0 0; padding: 6px 0; max-height: 60vh; overflow: auto; border: 1px solid var(--line); border-radius: 6px; font: 12px/1.5 ui-monospace, monospace; white-space: pre-wrap; }
pre > * { display: block; padding: 0 10px; text-decoration: none; }
ins { background: var(--added); } del { background: var(--removed); } .hunk { color: var(--accent); }
@media (max-width: 700px) { .lane { grid-template-columns: 70px 1fr 0; } td.bar { width: 15%; } }
`;
