import { query } from '../api.js';
import { badge, note, table } from '../dom.js';
import { bytes, count, duration } from '../format.js';
import { panel } from './panel.js';

export const cells = () => panel({
  title: 'Cells and cache',
  needs: 'SELECT ANY DICTIONARY',
  seconds: 5,
  fetch: () => query('SELECT * FROM sys.v$cell ORDER BY cell_name'),
  draw: rows => [
    table(rows, [
      ['Cell', cell => cell.cell_name],
      ['Failure group', cell => cell.failgroup],
      ['Status', cell => [badge(cell.status, cell.status === 'ONLINE' ? 'good' : 'bad'), cell.state !== 'ACTIVE' && badge(cell.state, 'warn')]],
      ['>Copies', cell => [cell.damaged_copies > 0 && badge(`${count(cell.damaged_copies)} damaged`, 'bad'), count(cell.copies)]],
      ['>Stored', cell => bytes(cell.bytes)],
      ['>Flash cache', cell => bytes(cell.flash_cache_bytes)],
      ['>Fragments', cell => count(cell.fragments)],
      ['>Rows returned', cell => count(cell.rows_returned)],
      ['>Bytes returned', cell => bytes(cell.bytes_returned)],
      ['>Busy', cell => cell.elapsed_seconds && duration(Math.round(cell.elapsed_seconds * 1000))],
    ]),
    note('Work counts from each cell’s start. Cells that share a process show the same flash cache.'),
  ],
});
