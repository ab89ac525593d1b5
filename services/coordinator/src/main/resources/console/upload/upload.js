// The page that previews a file and loads it into a table, which it can make first.
import { call, query } from '../api.js';
import { button, el, field, fill, note, options, problem } from '../dom.js';
import { bytes, counted, quoted } from '../format.js';
import { grid } from '../worksheet/grid.js';
import { nameFor, proposeColumns } from './new-table.js';
import { sample } from './preview.js';

/** The options of a load, under the names that its errors use. Each has its default, and then any choices. */
const OPTIONS = {
  header: ['true', 'false'],
  skip: ['detect'],
  delimiter: ['detect', ',', ';', 'tab', '|'],
  encoding: ['UTF-8'],
  dateFormat: ['detect'],
  decimal: ['detect', '.', ','],
  thousands: ['detect', '.', ','],
  null: [''],
  round: ['false', 'true'],
  trim: ['false', 'true'],
  ignore: [''],
  emptyRows: ['skip', 'keep'],
  totals: ['refuse', 'skip', 'keep'],
};

const setting = ([name, [usual, ...others]]) => field(name,
  others.length ? el('select', { name }, options([['', usual], ...others])) : el('input', { name, placeholder: usual, size: 8 }));

function describe({ rows, sent }, size) {
  if (!rows.length) return sent ? 'The file has no rows, or its first row group is too large for a preview.' : 'The file has no records.';
  return `The first ${counted(rows.length, 'record')} of ${bytes(size)}. Nothing is ${sent ? 'stored' : 'sent'} until you load it.`;
}

export function upload() {
  const file = el('input', { type: 'file', name: 'file', onchange: preview });
  const target = el('select', { name: 'table', onchange: () => (newTable.hidden = Boolean(target.value)) });
  const name = el('input', { name: 'name' });
  const columns = el('textarea', { name: 'columns', rows: 5, spellcheck: false, oninput: () => (corrected = true) });
  const newTable = el('div.toolbar.new-table', {}, field('Name', name), field('Columns', columns));
  const settings = el('form.toolbar', { onchange: preview, onsubmit: event => event.preventDefault() }, Object.entries(OPTIONS).map(setting));
  const start = Object.assign(button('Load', load, 'primary'), { disabled: true });
  const cancel = Object.assign(button('Cancel', () => running.abort()), { disabled: true });
  const messages = el('div.messages', { role: 'status' });
  const output = el('div.output');
  let running;
  let corrected = false;
  // A preview that comes late must not replace a newer one, or the outcome of a load.
  let turn = 0;

  const chosenOptions = () => Object.fromEntries([...new FormData(settings)].filter(([, value]) => value));

  async function preview(event) {
    const [chosen] = file.files;
    const mine = ++turn;
    start.disabled = !chosen || !cancel.disabled;
    fill(output);
    if (!chosen) return;
    try {
      if (event.target === file) {
        name.value = nameFor(chosen.name.replace(/\..*/, '')).toLowerCase();
        corrected = false;
      }
      fill(messages, note('Reading…'));
      if (!corrected) columns.value = '';
      const found = await sample(chosen, chosenOptions());
      if (mine !== turn) return;
      if (!corrected) columns.value = proposeColumns(found.columns);
      fill(messages, note(describe(found, chosen.size)));
      fill(output, found.columns.length > 0 && grid(found));
    } catch (error) {
      if (mine === turn) fill(messages, problem(error));
    }
  }

  async function load() {
    const [body] = file.files;
    const table = target.value || name.value;
    const done = [];
    turn++;
    running = new AbortController();
    [start.disabled, cancel.disabled] = [true, false];
    fill(messages, note('Loading…'));
    try {
      if (!target.value) {
        await query(`CREATE TABLE ${table} (${columns.value}\n)`);
        done.push(note(`Created ${table}.`));
        // A second try, with other options, must not make it again.
        target.append(...options([table]));
        target.value = table;
        target.onchange();
      }
      const path = `tables/${encodeURIComponent(table)}/load?${new URLSearchParams({ ...chosenOptions(), file: body.name })}`;
      const [result] = (await call(path, { method: 'POST', body, signal: running.signal })).results;
      done.push(note(`Loaded ${counted(result.rowsAffected, 'row')}.`), result.notes?.map(note));
    } catch (error) {
      done.push(running.signal.aborted ? note('Cancelled. Unless it had just committed, nothing was loaded.') : problem(error));
    }
    fill(messages, done);
    [start.disabled, cancel.disabled] = [false, true];
  }

  async function listTables() {
    const tables = await query(`
      SELECT owner, table_name FROM sys.all_tables WHERE external = 'NO'
      MINUS SELECT owner, container_name FROM sys.all_mviews ORDER BY 1, 2`);
    const before = target.value;
    fill(target, options([['', 'A new table'], ...tables.map(row => [quoted(row.owner, row.table_name), `${row.owner}.${row.table_name}`])]));
    target.selectedIndex = Math.max([...target.options].findIndex(option => option.value === before), 0);
    target.onchange();
  }

  return {
    element: el('section', {}, el('h2', {}, 'Load a CSV or Parquet file'),
      el('div.toolbar', {}, field('File', file), field('Into', target), start, cancel), settings, newTable, messages, output),
    show: () => listTables().catch(error => fill(messages, problem(error))),
  };
}
