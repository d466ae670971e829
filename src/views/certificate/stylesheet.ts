export const STYLESHEET = `
:root {
  --ink: #1b2027; --soft: #59626e; --rule: #dfe2e6; --paper: #fff; --desk: #f1f0ec; --well: #f6f7f8;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
  --serif: Charter, "Iowan Old Style", Georgia, "DejaVu Serif", serif;
}
.good, .added { --tone: #12663a; --wash: #e7f5ec; }
.bad, .removed, .alarm { --tone: #a51d24; --wash: #fcebeb; }
.doubt { --tone: #7d5000; --wash: #fdf3dc; }
.quiet { --tone: #59626e; --wash: #eef0f2; }
* { box-sizing: border-box; }
body { margin: 0; background: var(--desk); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main {
  max-width: 58rem; margin: 2rem auto; padding: 2.5rem 3.5rem; background: var(--paper);
  border: 1px solid var(--rule); overflow-wrap: break-word;
}
a { color: inherit; text-decoration: underline dotted #8a939e; text-decoration-thickness: 1px; text-underline-offset: .22em; }
a:hover { text-decoration-style: solid; }
code, pre { font: .85em/1.5 var(--mono); overflow-wrap: anywhere; }
pre { margin: .6rem 0 0; padding: .75rem 1rem; background: var(--well); border-radius: 4px; white-space: pre-wrap; }
ul { margin: 0; padding-left: 1.1rem; }
.soft { color: var(--soft); }
.line { display: block; }
.prose { margin: 0; white-space: pre-wrap; }
.masthead, h2, th, .figures dt { color: var(--soft); font-size: .72rem; font-weight: 600; letter-spacing: .08em; text-transform: uppercase; }
.masthead { display: flex; justify-content: space-between; gap: 1rem; margin: 0 0 2rem; padding-bottom: .7rem; border-bottom: 3px double var(--ink); }
header { padding-left: 1.4rem; border-left: 5px solid var(--tone); }
h1 { margin: .7rem 0 .3rem; font: 600 2rem/1.2 var(--serif); }
h2 { margin: 2.2rem 0 .7rem; padding-bottom: .35rem; border-bottom: 1px solid var(--ink); color: var(--ink); font-size: .78rem; }
.lead { margin: 0; color: var(--soft); font-size: 1.05rem; }
.badge { display: inline-block; padding: .05em .6em; border-radius: 3px; background: var(--wash); color: var(--tone); font-size: .82rem; font-weight: 600; white-space: nowrap; }
.verdict { margin: 0; }
.verdict .badge { padding: .25em .8em; border: 2px solid; font-size: 1.05rem; letter-spacing: .12em; }
.alarm { margin: 0 0 2rem; padding: .9rem 1.1rem; border: 2px solid; background: var(--wash); color: var(--tone); }
dd { margin: 0; }
.figures { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 1rem; margin: 2rem 0 0; padding: 1.1rem 1.4rem; background: var(--well); border-radius: 4px; }
.figures dd { font: 600 1.6rem/1.4 var(--serif); }
.facts { margin: 0; }
.facts div { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr); padding: .15rem 0; }
.facts dt { color: var(--soft); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .92rem; font-variant-numeric: tabular-nums; }
th, td { padding: .45rem 1rem .45rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
th:last-child, td:last-child { padding-right: 0; text-align: right; }
#course td:not(:nth-child(3)), #runs td:not(:first-child) { white-space: nowrap; }
#course td:nth-child(3) a:not(:hover), .finding p + p a:not(:hover), li a:not(:hover) { text-decoration: none; }
#course td:nth-child(3), #runs td:first-child, #witnesses td { overflow-wrap: anywhere; }
.finding { margin: .9rem 0; padding-left: 1rem; border-left: 3px solid var(--tone); }
.finding p { margin: .2rem 0; }
.diff { padding: .6rem 0; }
.diff span { display: block; padding: 0 1rem; }
.added, .removed { background: var(--wash); color: var(--tone); }
.entries { margin: 0; padding: 0; list-style: none; font-size: .85rem; }
.entries li { border-bottom: 1px solid var(--rule); scroll-margin-top: 2rem; }
.entries a { display: grid; grid-template-columns: 3.5rem 1fr auto auto; align-items: baseline; gap: 1.2rem; padding: .2rem 0; text-decoration: none; }
.entries time, .entries code { color: var(--soft); }
.entries pre { display: none; margin: 0 0 .6rem; }
.entries :target pre { display: block; }
.entries :target a { background: #fdf3dc; }
footer { margin-top: 2.2rem; color: var(--soft); font-size: .82rem; }
@media screen and (max-width: 44rem) {
  main { margin: 0; padding: 1.2rem; border: 0; }
  h1 { font-size: 1.5rem; }
  table { min-width: 30rem; }
  .entries time { display: none; }
}
@page { margin: 16mm; }
@media print {
  body { background: none; font-size: 10pt; print-color-adjust: exact; }
  main { max-width: none; margin: 0; padding: 0; border: 0; }
  a { text-decoration: none; }
  .cite::after { content: "[" attr(data-entry) "]"; margin-left: .2em; color: var(--soft); font: 6.5pt system-ui, sans-serif; vertical-align: super; }
  #course td + td .cite::after { content: none; }
  .scroll { overflow: visible; }
  h2 { break-after: avoid; }
  tr, .finding, .entries li { break-inside: avoid; }
}
`;
