// A plan as a tree of boxes. Rows flow from the tables on the right to the statement on the left.
import { el, note } from '../dom.js';
import { bytes, counted, duration } from '../format.js';
import { readPlan } from './plan-text.js';

const sum = (items, amount) => items.reduce((total, item) => total + (amount(item) ?? 0), 0);
const slowest = step => Math.max(0, ...step.runs.map(run => run.millis));
const longest = step => Math.max(slowest(step), ...step.inputs.map(longest));
const costliest = step => Math.max(0, ...step.work.map(work => work.millis), ...step.inputs.map(costliest));
const sent = step => sum(step.runs, run => run.sent);

/** What the fragment under a step took in: its scans' bytes, and what other cells sent it. */
const intake = step => sum(step.inputs, input => input.read ?? (sent(input) || intake(input)));

export function plan(lines) {
  const { root, notes } = readPlan(lines);
  const total = longest(root);
  const most = costliest(root);

  function branch(step) {
    const box = el(/cell/.test(step.site) ? 'div.step.on-cells' : 'div.step', {},
      el('div.site', {}, el('span', {}, step.id), step.site),
      el('b', {}, step.operation.replace('TABLE ACCESS STORAGE', 'SCAN'), step.name && ` ${step.name}`),
      step.rows && el('div', {}, counted(step.rows, 'row')),
      step.stored > 0 && saving(`reads ${bytes(step.read)}`, step.read, step.stored),
      step.work.map(work => worked(work, most)),
      step.runs.length > 0 && runs(step, total),
      step.notes.map(text => el('div.detail', { title: text }, text)));
    return el('li', {}, box, step.inputs.length > 0 && el('ul', {}, step.inputs.map(branch)));
  }

  return el('div.plan', {}, el('ul', {}, branch(root)), notes.map(note));
}

function worked({ name, rows, millis }, most) {
  return [
    name && el('div.detail', { title: name }, name),
    el('div', { title: 'The time of all threads and cells together' }, `gives ${counted(rows, 'row')} in ${duration(millis)}`),
    bar('work', millis / (most || 1)),
  ];
}

function runs(step, total) {
  const each = step.runs.map(run => `${run.site}: ${counted(run.rows, 'row')} in ${duration(run.millis)}`);
  return [
    el('div', { title: each.join('\n') }, `${counted(sum(step.runs, run => run.rows), 'row')} in ${duration(slowest(step))}`),
    bar('time', slowest(step) / total),
    sent(step) > 0 && saving(`gets ${bytes(sent(step))}`, sent(step), intake(step)),
  ];
}

function saving(text, used, of) {
  return used >= of ? el('div', {}, text) : [el('div', {}, `${text}, saves ${bytes(of - used)}`), bar('saved', 1 - used / of)];
}

function bar(kind, share) {
  return el(`div.bar.${kind}`, {}, el('div', { style: { width: `${Math.min(share, 1) * 100}%` } }));
}
