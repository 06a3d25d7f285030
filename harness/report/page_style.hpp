// The style sheet and the script of a campaign's page.
#pragma once

namespace warpsmith {

inline constexpr const char* kPageStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --inset: #f6f7f9; --line: #dfe3e8; --text: #1a2029; --faint: #5b6573;
  --accent: #1f5fd1; --bad: #bb2532; --good: #17753c; --warn: #875400; --keyword: #7a3dbd;
  --mono: ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #181c23; --inset: #12151b; --line: #2c333e; --text: #e3e7ed; --faint: #9aa4b2;
    --accent: #79aaff; --bad: #ff8c91; --good: #68cf8f; --warn: #e8b75a; --keyword: #c9a4f7;
  }
}
* { box-sizing: border-box; }
html { scroll-padding-top: 64px; -webkit-text-size-adjust: 100%; }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 14px/1.5 Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; font-variant-ligatures: none;
}
main, .top > div { max-width: 1160px; margin: 0 auto; padding: 0 24px; }
main { padding-bottom: 64px; }
h1 { margin: 32px 0 4px; font-size: 28px; line-height: 1.25; letter-spacing: -.02em; }
h2 { margin: 36px 0 12px; font-size: 18px; letter-spacing: -.01em; }
h2 + p { margin: -8px 0 12px; }
h3 { margin: 0; font-size: 16px; font-weight: 600; }
h4 { margin: 20px 0 6px; font-size: 13px; font-weight: 600; }
h4 small { margin-left: 6px; color: var(--faint); font: inherit; font-weight: 400; }
p, dl, dd, ul, figure { margin: 0; }
p + p { margin-top: 6px; }
ul { padding-left: 18px; }
dt, thead th { color: var(--faint); font-size: 12px; font-weight: 500; }
a { color: inherit; text-decoration: none; }
a:hover { color: var(--accent); text-decoration: underline; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; border-radius: 4px; }
code, pre, .words td { font: 12.5px/1.55 var(--mono); }
:not(pre) > code { padding: 1px 4px; border-radius: 4px; background: var(--inset); box-shadow: 0 0 0 1px var(--line); }
pre {
  max-height: 30em; margin: 0; padding: 12px 14px; overflow: auto; white-space: pre-wrap;
  text-indent: 6ch hanging each-line;
  border: 1px solid var(--line); border-radius: 6px; background: var(--inset);
}
pre b { color: var(--keyword); font-weight: 400; }
pre i { color: var(--accent); font-style: normal; }
pre.log { margin-top: 10px; text-indent: 0; }
mark { background: color-mix(in srgb, var(--bad) 14%, transparent); color: var(--bad); }

.bad { color: var(--bad); }
.good { color: var(--good); }
.warn { color: var(--warn); }
.faint, .plain { color: var(--faint); }
.card { border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
.tag {
  padding: 1px 7px; border-radius: 9px; background: color-mix(in srgb, currentColor 11%, transparent);
  font-size: 11px; font-weight: 600; vertical-align: 1px; white-space: nowrap;
}
.notice {
  margin-top: 12px; padding: 7px 12px; border-left: 3px solid var(--warn); border-radius: 4px;
  background: color-mix(in srgb, var(--warn) 11%, transparent);
}

.top { position: sticky; top: 0; z-index: 1; border-bottom: 1px solid var(--line); background: var(--card); }
.top > div, nav { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 4px 20px; }
.top > div { padding-block: 12px; color: var(--faint); }
.top b { margin-right: 6px; color: var(--text); }
nav { justify-content: start; }
.setting { color: var(--faint); font-size: 15px; }
.setting span { display: inline-block; }
.setting span:has(+ span:not(.tag))::after { content: "\b7"; margin: 0 4px 0 8px; }
.setting .tag { margin-left: 6px; }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: 12px; margin-top: 20px; }
.tiles > div { padding: 12px 16px; }
.tiles dd { color: var(--faint); font-size: 12px; }
.tiles b { display: block; color: var(--text); font-size: 22px; font-weight: 600; letter-spacing: -.01em; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 5px 12px 5px 0; text-align: left; vertical-align: baseline; }
tbody tr { border-top: 1px solid var(--line); }
tbody th { width: 9.5em; font-weight: 400; }
.card > table :is(th, td) { padding: 7px 14px; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.index a { margin-right: 4px; color: var(--accent); }
.index tbody tr:hover { background: var(--inset); }
.versions { white-space: nowrap; }
[hidden] { display: none !important; }
.filter { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 12px; margin-bottom: 12px; }
.filter input { flex: 1; min-width: 12em; max-width: 28em; }
.filter :is(input, select) {
  padding: 5px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: inherit; font: inherit;
}
.mark { margin-top: 10px; }
.mark a { color: var(--accent); }
:is(h3, .index a) code { padding: 0; background: none; box-shadow: none; font-size: .92em; }
.words { margin-bottom: 6px; }
.grow { width: 100%; }
.wide { max-width: 20em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.bar { width: 50%; vertical-align: middle; }
.bar div { min-width: 1px; height: 8px; border-radius: 2px; background: var(--accent); }
.notes { padding: 12px 16px 12px 32px; }

.bug { margin-bottom: 16px; }
.bug:target { border-color: var(--accent); }
.bug > header { padding: 16px 20px 14px; border-bottom: 1px solid var(--line); }
.bug h3 a { margin-right: 6px; }
.bug h3 .tag { margin-left: 3px; vertical-align: 2px; }
.facts { display: flex; flex-wrap: wrap; gap: 6px 32px; margin-top: 10px; }
.columns { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 3fr); gap: 0 32px; padding: 0 20px 20px; }
.bug > footer { position: relative; padding: 12px 20px; border-top: 1px solid var(--line); }
summary { width: fit-content; color: var(--faint); cursor: pointer; }
button {
  position: absolute; top: 7px; right: 20px; min-width: 8.5em; padding: 4px 12px; cursor: pointer;
  border: 1px solid var(--line); border-radius: 6px; background: var(--inset); color: inherit; font: inherit;
}
button:hover { border-color: var(--accent); color: var(--accent); }

.plots { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 12px; }
.plot figcaption { display: flex; justify-content: space-between; gap: 12px; padding: 12px 16px 0; }
.plot figcaption span { color: var(--faint); }
.plot figcaption b { font-weight: 600; }
.plot > div { padding: 20px 20px 32px 48px; }
.plot svg { overflow: visible; }
.plot div > svg { display: block; width: 100%; height: 150px; }
.plot line { stroke: var(--line); shape-rendering: crispEdges; }
.plot text { fill: var(--faint); font-size: 11px; }
.plot polygon { fill: var(--accent); opacity: .1; }
.plot polyline {
  fill: none; stroke: var(--accent); stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke;
}

.plot .dashed { stroke: var(--faint); stroke-dasharray: 4 3; }

@media (max-width: 860px) {
  .versions { min-width: 7.5em; white-space: normal; }
  html { scroll-padding-top: 12px; }
  .top { position: static; }
  .wide { display: none; }
  .tiles { grid-template-columns: 1fr 1fr; }
  .columns, .plots { grid-template-columns: minmax(0, 1fr); }
}
@media (max-width: 520px) {
  main, .top > div, .bug > header, .bug > footer, .columns, .tiles > div { padding-inline: 12px; }
  h1 { margin-top: 20px; font-size: 22px; }
  nav, .facts { column-gap: 16px; }
  button { right: 12px; }
  pre:not(.log) { white-space: pre; text-indent: 0; }
  .card > table { font-size: 12.5px; }
  .card > table :is(th, td) { padding-inline: 8px 0; }
  .card > table :is(th, td):last-child { padding-right: 8px; }
  .bar { width: 22%; }
}
@media print {
  .top { position: static; }
  nav, .bug > footer { display: none; }
  pre { max-height: none; }
  .bug, .plot { break-inside: avoid; }
}
)css";

/// The clipboard API exists only in secure contexts, and a page on a plain file server is none.
inline constexpr const char* kPageScript = R"js(
const filter = document.querySelector(".filter");
if (filter) {
  const [words, standing, count] = filter.elements, rows = document.querySelectorAll(".index tbody tr");
  const apply = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    let shown = 0;
    for (const row of rows) {
      const text = [row.dataset.bug, ...[...row.cells].map(cell => cell.textContent)].join(" ").toLowerCase();
      const fits = wanted.every(word => text.includes(word)) && row.dataset.is.includes(standing.value);
      row.hidden = document.getElementById(row.dataset.bug).hidden = !fits;
      shown += fits;
    }
    for (const section of document.querySelectorAll("section:has(.bug)"))
      section.hidden = !section.querySelector(".bug:not([hidden])");
    count.value = shown < rows.length ? `${shown} of ${rows.length}` : "";
  };
  filter.hidden = false;
  filter.oninput = apply;
  filter.onsubmit = () => false;
  // A link to a bug must lead there, whatever the filter hides.
  onhashchange = () => {
    const target = document.getElementById(location.hash.slice(1));
    if (!target?.hidden) return;
    filter.reset();
    apply();
    target.scrollIntoView();
  };
}
for (const button of document.querySelectorAll("button")) {
  const details = button.nextElementSibling, text = details.querySelector("pre"), label = button.textContent;
  button.hidden = false;
  button.onclick = async () => {
    let copied = true;
    try {
      await navigator.clipboard.writeText(text.textContent);
    } catch {
      details.open = true;
      getSelection().selectAllChildren(text);
      copied = document.execCommand("copy");
    }
    button.textContent = copied ? "Copied" : "Press Ctrl+C";
    setTimeout(() => button.textContent = label, 2500);
  };
}
)js";

}  // namespace warpsmith
