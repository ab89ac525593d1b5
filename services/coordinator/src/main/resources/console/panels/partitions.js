// The page that chooses a partitioned table and fetches its leaves for the map.
import { query } from '../api.js';
import { el, field, fill, note, options } from '../dom.js';
import { panel } from './panel.js';
import { COLOURINGS, partitionMap } from './partition-map.js';

const TABLES = 'SELECT owner, table_name, partitioning_type, subpartitioning_type FROM sys.all_part_tables ORDER BY owner, table_name';

const leaves = (view, name, columns) => `
  SELECT l.${name} name, p.partition_name parent, p.high_value parent_bound, l.tablespace_name, l.num_rows,
         NVL(l.compress_for, 'NONE') compression, l.cell_flash_cache, s.bytes, t.status, ${columns}
  FROM sys.all_tab_partitions p
  JOIN sys.${view} l ON l.table_owner = p.table_owner AND l.table_name = p.table_name AND l.partition_name = p.partition_name
  LEFT JOIN sys.all_segments s ON s.owner = l.table_owner AND s.segment_name = l.table_name AND s.partition_name = l.${name}
  LEFT JOIN sys.all_tablespaces t ON t.tablespace_name = l.tablespace_name
  WHERE p.table_owner = ? AND p.table_name = ? ORDER BY p.partition_position, place`;

/** A HIGH_VALUE, without the SQL around its dates. */
const brief = (method, bound) =>
  bound && (method === 'RANGE' ? '< ' : '') + bound.replace(/TO_DATE\(' ?([^' ]+)(?: 00:00:00)?([^']*)'[^)]*\)/g, '$1$2');

export function partitions() {
  const choice = el('select', { name: 'table', onchange: () => page.show() });
  const colouring = el('select', { name: 'colouring', onchange: () => page.show() }, options(Object.keys(COLOURINGS)));
  const page = panel({
    title: 'Partition map',
    controls: [field('Table', choice), field('Colour by', colouring)],
    async fetch() {
      const tables = await query(TABLES);
      const label = table => `${table.owner}.${table.table_name}`;
      const table = tables.find(one => label(one) === choice.value) ?? tables[0];
      fill(choice, options(tables.map(label)));
      if (!table) return null;
      choice.value = label(table);
      const composite = table.subpartitioning_type !== 'NONE';
      const sql = composite ? leaves('all_tab_subpartitions', 'subpartition_name', 'l.high_value bound, l.subpartition_position place')
        : leaves('all_tab_partitions', 'partition_name', 'NULL bound, 1 place');
      const found = (await query(sql, table.owner, table.table_name)).map(leaf => ({
        ...leaf,
        parent_bound: brief(table.partitioning_type, leaf.parent_bound),
        bound: brief(table.subpartitioning_type, leaf.bound),
      }));
      return { composite, by: colouring.value, leaves: found };
    },
    draw: map => (map ? partitionMap(map) : note('There are no partitioned tables that you may see.')),
  });
  return page;
}
