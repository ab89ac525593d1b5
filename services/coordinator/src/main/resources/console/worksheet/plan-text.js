// Reads the lines of EXPLAIN PLAN or EXPLAIN ANALYZE into a tree of steps.

/** Names may hold '|', so cells are cut where the heading has its bars. */
function tableAt(lines, heading) {
  if (heading < 0) return [];
  const bars = [...lines[heading].matchAll(/\|/g)].map(bar => bar.index);
  return lines.slice(heading + 2, lines.indexOf(lines[heading + 1], heading + 2))
    .map(line => bars.slice(1).map((bar, i) => line.slice(bars[i] + 2, bar).trimEnd()));
}

export function readPlan(lines) {
  const steps = [];
  const path = [];
  for (const [id, indented, name, site, rows] of tableAt(lines, 1)) {
    const operation = indented.trimStart();
    const depth = indented.length - operation.length;
    const step = { id, operation, name, site, rows: rows || null, notes: [], runs: [], work: [], inputs: [] };
    path[depth - 1]?.inputs.push(step);
    path[depth] = step;
    steps.push(step);
  }
  for (const [id, site, millis, rows, sent] of tableAt(lines, lines.findIndex(line => /^\| Id +\| Ran on /.test(line)))) {
    steps[id].runs.push({ site, millis: Number(millis), rows: Number(rows), sent: sent ? Number(sent) : null });
  }
  const notes = [];
  for (const line of lines.filter(text => !/^[|-]/.test(text))) {
    const [, id, text] = line.match(/^ *(\d+) - (.*)$/s) ?? [];
    const [, read, stored] = text?.match(/^bytes: reads (\d+) of (\d+)$/) ?? [];
    const [, what, rows, millis] = text?.match(/^(ran|engine's .*): (\d+) rows? in ([\d.]+) ms$/s) ?? [];
    if (read) Object.assign(steps[id], { read: Number(read), stored: Number(stored) });
    else if (what) steps[id].work.push({ name: what === 'ran' ? null : what, rows, millis: Number(millis) });
    else if (id) steps[id].notes.push(text);
    else notes.push(line);
  }
  return { root: steps[0], notes };
}
