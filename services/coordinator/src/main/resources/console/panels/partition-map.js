// A table's leaves as tiles: for a composite table, a row for each partition and a column for each bound of a subpartition.
import { el, fill, table } from '../dom.js';
import { bytes, count, counted } from '../format.js';

const SHADES = ['#e3eef3', '#bcd8e5', '#8fbdd3', '#62a0bf', '#2f6f8f'];
const EMPTY = '#ffffff';
const OTHER = '#d5d9dc';
const COMPRESSIONS = {
  NONE: '#f3d9d2', BASIC: '#f6e7bd', 'QUERY LOW': '#cfe8d5', 'QUERY HIGH': '#92c9a0', 'ARCHIVE LOW': '#d6cdea', 'ARCHIVE HIGH': '#ab9bd1',
};
const STATES = { ONLINE: '#b4dbbe', 'READ ONLY': '#bcd8e5', OFFLINE: '#eba898', EMPTY };

const stateOf = leaf => (leaf.status === 'ONLINE' && leaf.num_rows === '0' ? 'EMPTY' : leaf.status);
const byName = (colours, nameOf) => () => ({ legend: Object.entries(colours), colourOf: leaf => colours[nameOf(leaf)] ?? OTHER });

export const COLOURINGS = {
  Size(leaves) {
    const step = leaves.reduce((most, leaf) => Math.max(most, leaf.bytes), 1) / SHADES.length;
    return {
      legend: [leaves[0]?.num_rows === null ? ['hidden from you', OTHER] : ['empty', EMPTY], ...SHADES.map((shade, i) => [`up to ${bytes(step * (i + 1))}`, shade])],
      colourOf(leaf) {
        if (leaf.bytes > 0) return SHADES[Math.min(Math.ceil(leaf.bytes / step), SHADES.length) - 1];
        return leaf.num_rows === null ? OTHER : EMPTY;
      },
    };
  },
  Compression: byName(COMPRESSIONS, leaf => leaf.compression),
  State: byName(STATES, stateOf),
};

export function partitionMap({ composite, by, leaves }) {
  const { legend, colourOf } = COLOURINGS[by](leaves);
  const details = el('div.details', {}, el('p.note', {}, 'Choose a tile for its details.'));

  function tile(leaf) {
    const background = colourOf(leaf);
    const title = [leaf.name, leaf.num_rows && counted(leaf.num_rows, 'row'), leaf.compression, stateOf(leaf)].filter(Boolean).join(', ');
    return el(background === SHADES.at(-1) ? 'button.tile.dark' : 'button.tile', { title, style: { background }, onclick: () => fill(details, describe(leaf)) },
      !composite && el('b', {}, leaf.name), !composite && el('small', {}, leaf.parent_bound), bytes(leaf.bytes) || '–');
  }

  return [
    el('div.legend', {}, legend.map(([text, background]) => el('span', {}, el('i', { style: { background } }), text))),
    el('div.map', {}, composite ? matrix(leaves, tile) : el('div.tiles', {}, leaves.map(tile))),
    details,
  ];
}

function matrix(leaves, tile) {
  const columnOf = leaf => leaf.bound ?? `#${leaf.place}`;
  const columns = [...new Set(leaves.map(columnOf))];
  const row = ([parent, own]) => {
    const byColumn = new Map(own.map(leaf => [columnOf(leaf), leaf]));
    return el('tr', {}, el('th', { scope: 'row' }, parent, ' ', el('small', {}, own[0].parent_bound)),
      columns.map(column => el('td', {}, byColumn.has(column) && tile(byColumn.get(column)))));
  };
  return el('table', {}, el('tr', {}, el('td'), columns.map(column => el('th', { scope: 'col', title: column }, column))),
    [...Map.groupBy(leaves, leaf => leaf.parent)].map(row));
}

const describe = leaf => table([leaf], [
  ['Name', () => leaf.name],
  ['Bounds', () => [leaf.parent_bound, leaf.bound].filter(Boolean).join(' / ')],
  ['>Rows', () => count(leaf.num_rows)],
  ['>Size', () => bytes(leaf.bytes)],
  ['Compression', () => leaf.compression],
  ['Tablespace', () => leaf.tablespace_name],
  ['State', () => stateOf(leaf)],
  ['Flash cache', () => leaf.cell_flash_cache],
]);
