// A result as a table that holds only the rows in view.
import { el, fill } from '../dom.js';
import { count, isNumeric } from '../format.js';

const ROW_HEIGHT = 26;
const SPARE_ROWS = 10;
const SAMPLED_ROWS = 500;
const MAX_WIDTH = 60;
const MAX_SHOWN_CHARACTERS = 500;

export function grid({ columns, rows }) {
  const sample = [...rows.slice(0, SAMPLED_ROWS), ...rows.slice(-SAMPLED_ROWS)];
  const widths = columns.map((column, i) => {
    // Part of a number would read as another number, so those columns fit every row.
    const longest = (isNumeric(column) ? rows : sample).reduce((most, row) => Math.max(most, String(row[i]).length), 0);
    return Math.max(column.name.length, isNumeric(column) ? longest : Math.min(longest, MAX_WIDTH));
  });
  const layout = [count(rows.length).length, ...widths].map(width => `calc(${width}ch + 22px)`).join(' ');
  const kinds = columns.map(column => (isNumeric(column) ? 'div.number' : 'div'));
  const line = (tag, cells) => el(tag, { role: 'row', style: { gridTemplateColumns: layout } }, cells);
  const body = el('div.rows', { style: { height: `${rows.length * ROW_HEIGHT}px` } });
  const whole = el('pre.whole-value', { hidden: true });
  const scroller = el('div.grid', { role: 'table', tabIndex: 0, ariaRowCount: rows.length + 1, onscroll: draw },
    line('div.heading', [el('div'), columns.map((column, i) => el(kinds[i], { role: 'columnheader', title: column.type }, column.name))]),
    body);

  function cell(value, i) {
    if (value === null) return el(`${kinds[i]}.null`, { role: 'cell' });
    const onclick = () => Object.assign(whole, { textContent: value, hidden: false });
    return el(kinds[i], { role: 'cell', onclick }, String(value).slice(0, MAX_SHOWN_CHARACTERS).replace(/\r\n?|\n/g, '↵'));
  }

  function draw() {
    const first = Math.max(Math.floor(scroller.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const shown = rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    fill(body, shown.map((row, i) => line('div', [el('div.number.position', {}, count(first + i + 1)), row.map(cell)])));
  }

  draw();
  return el('div.result', {}, scroller, whole);
}
