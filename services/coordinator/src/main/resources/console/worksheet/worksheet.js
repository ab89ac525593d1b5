// The page that runs SQL and shows what came of it.
import { failure } from '../api.js';
import { badge, button, el, fill, note, options, problem } from '../dom.js';
import { bytes, count, counted, duration } from '../format.js';
import { chart } from './chart.js';
import { editor } from './editor.js';
import { grid } from './grid.js';
import { plan } from './plan.js';
import { Session } from './session.js';

export function worksheet() {
  const session = new Session();
  const text = el('div.editor');
  const sheet = editor(text, run);
  const messages = el('div.messages', { role: 'status' });
  const viewer = el('div.toolbar');
  const output = el('div.output');
  const transaction = el('span.toolbar', { hidden: true }, badge('Uncommitted changes', 'warn'),
    button('Commit', () => end('COMMIT')), button('Roll back', () => end('ROLLBACK')));
  const cancel = Object.assign(button('Cancel', () => running.abort()), { disabled: true });
  const starters = el('fieldset.toolbar', {}, button('Run', run, 'primary'),
    button('Explain', () => explain('EXPLAIN PLAN FOR')), button('Analyze', () => explain('EXPLAIN ANALYZE')));
  let running = null;

  /** Does one thing at a time, which Cancel ends. */
  async function perform(work) {
    if (running) return;
    setRunning(new AbortController());
    fill(messages, note('Running…'));
    try {
      fill(messages, await work(running.signal));
    } catch (error) {
      fill(messages, running.signal.aborted ? note('Cancelled.') : problem(error));
    }
    transaction.hidden = !session.uncommitted;
    setRunning(null);
  }

  function setRunning(controller) {
    running = controller;
    starters.disabled = Boolean(running);
    cancel.disabled = !running;
  }

  /** Works on the chosen SQL, in the place of the last output. */
  function start(work) {
    const { sql, mark } = sheet.chosen();
    if (!sql.trim()) return;
    perform(signal => {
      fill(viewer);
      fill(output);
      return work(sql, mark, signal);
    });
  }

  function run() {
    start(async (sql, mark, signal) => {
      const { results, error, cut } = await session.run(sql, signal);
      if (results.some(result => !result.columns.length)) sheet.forgetNames();
      if (error?.line) mark(error);
      if (results.length) showResults(results, results.length === 1 && !error ? sql : null);
      return [
        error && problem(error),
        cut && note(`Stopped after ${counted(results.at(-1).rows.length, 'row')}, and the request was cancelled. Download CSV gives every row.`),
      ];
    });
  }

  function explain(command) {
    start(async (sql, mark, signal) => {
      try {
        fill(output, plan(await session.explain(`${command}\n${sql}`, signal)));
      } catch (error) {
        if (error.line > 1) mark({ ...error, message: error.message, line: error.line - 1 });
        throw error.code === 'INVALID_REQUEST' ? new Error('Select one statement to explain') : error;
      }
    });
  }

  function end(sql) {
    perform(async signal => {
      const { error } = await session.run(sql, signal);
      if (error) throw failure(error);
      return note(sql === 'COMMIT' ? 'Committed.' : 'Rolled back.');
    });
  }

  /** `sql` is given if it is one statement, which alone is safe to run again. */
  function showResults(results, sql) {
    const choice = el('select', { ariaLabel: 'Statement', hidden: results.length === 1, onchange: () => show(grid) },
      options(results.map((result, i) => [i, `Statement ${i + 1}`])));
    const save = Object.assign(button('Download CSV', () => download(sql)),
      { disabled: !sql, title: sql ? 'Runs the query again' : 'Select one query and run it first' });
    choice.value = results.length - 1;

    function show(view) {
      const result = results[choice.value];
      const tab = (name, target) => Object.assign(button(name, () => show(target), 'tab'), { ariaPressed: view === target });
      const hasRows = result.columns.length > 0;
      fill(viewer, choice, hasRows && [tab('Rows', grid), tab('Chart', chart), save], el('span.summary', {}, summary(result)));
      fill(output, hasRows && view(result));
    }

    show(grid);
  }

  function download(sql) {
    perform(async signal => {
      // Without a byte order mark, Excel does not read UTF-8.
      const file = new Blob(['\ufeff', await session.download(sql, signal)], { type: 'text/csv' });
      const href = URL.createObjectURL(file);
      el('a', { href, download: 'result.csv' }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      return note(`Downloaded ${bytes(file.size)}.`);
    });
  }

  addEventListener('beforeunload', event => session.uncommitted && event.preventDefault());
  addEventListener('pagehide', () => session.close());
  return {
    element: el('section.worksheet', {},
      el('div.toolbar', {}, starters, cancel, transaction, el('span.hint', {}, 'Ctrl+Enter runs the selection, or everything. Ctrl+Space completes.')),
      text, messages, viewer, output),
    show: sheet.focus,
    leave: () => (session.uncommitted && !confirm('Roll back your uncommitted changes?') ? false : session.close()),
  };
}

function summary({ columns, rows, rowsAffected, stats, notes }) {
  if (!stats) return `The first ${counted(rows.length, 'row')}`;
  return [
    columns.length ? counted(rows.length, 'row') : `Done, ${counted(rowsAffected, 'row')} changed`,
    duration(stats.elapsedMs),
    stats.bytesEligible > 0 && [
      `${count(stats.partitionsScanned)} of ${counted(stats.partitionsTotal, 'partition')}`,
      `${bytes(stats.bytesEligible)} eligible, ${bytes(stats.bytesSkipped)} skipped, ${bytes(stats.bytesReturned)} returned`,
    ],
    stats.rewrittenWith.length > 0 && `read from ${stats.rewrittenWith.join(', ')}`,
    notes,
  ].flat().filter(Boolean).join(' · ');
}
