// The page that drills down through a cube. It shows one dimension's members, within the members chosen in every dimension.
import { call, query, statement } from '../api.js';
import { button, el, field, fill, note, options, table } from '../dom.js';
import { count, isNumeric, quoted, time } from '../format.js';
import { panel } from './panel.js';

const MAX_MEMBERS = 1000;
const LEVELS = 'SELECT * FROM sys.all_cube_levels ORDER BY owner, cube_name, position';
const MEASURES = 'SELECT * FROM sys.all_cube_measures WHERE owner = ? AND cube_name = ? ORDER BY position';
const DATE_LENGTHS = { YEAR: 4, MONTH: 7, DAY: 10 };

const isDate = column => /^(DATE|TIMESTAMP)/.test(column.type);

function label({ level, column, value }) {
  if (value === null) return '(none)';
  if (level.time_unit === 'QUARTER') return `${value.slice(0, 4)} Q${Math.ceil(value.slice(5, 7) / 3)}`;
  return isDate(column) ? time(value).slice(0, DATE_LENGTHS[level.time_unit]) : String(value);
}

/** A member's value is a parameter, so it is never read as SQL. */
function condition({ level, column, value }) {
  if (value === null) return `${quoted(level.level_name)} IS NULL`;
  const parameter = isDate(column) ? `TO_TIMESTAMP(?, 'YYYY-MM-DD"T"HH24:MI:SS.FF')` : isNumeric(column) ? `CAST(? AS ${column.type})` : '?';
  return `${quoted(level.level_name)} = ${parameter}`;
}

/** With its thousands apart, and every digit that it came with. */
const figure = value => (value === null ? '' : value.replace(/^-?\d+/, whole => whole.replace(/\B(?=(\d{3})+$)/g, ',')));

/** Fills a list, and keeps its choice if that is still there. */
function offer(select, names) {
  const chosen = names.includes(select.value) ? select.value : names[0];
  fill(select, options(names));
  return (select.value = chosen);
}

/** The members of a level, each with the measure and those calculations that suit it. */
async function members(level, measure, chosen) {
  const name = quoted(measure.measure_name);
  const rollsUp = measure.rolls_up === 'Y';
  const calculations = [
    [measure.measure_name, name],
    level.time_unit && ['Prior period', `PRIOR_PERIOD(${name}, ${quoted(level.dimension_name)})`],
    level.time_unit && rollsUp && ['Year to date', `YEAR_TO_DATE(${name}, ${quoted(level.dimension_name)})`],
    rollsUp && ['% of parent', `SHARE_OF_PARENT(${name}, ${quoted(level.dimension_name)})`, ' * 100'],
  ].filter(Boolean);
  const sql = `SELECT ${quoted(level.level_name)}, ${calculations.map(([, , scale = ''], i) => `ROUND("#${i}"${scale}, ${scale ? 1 : 4})`)}
    FROM CUBE_TABLE(${quoted(level.owner, level.cube_name)} BY ${[level, ...chosen.map(one => one.level)].map(one => quoted(one.level_name))}
      MEASURES ${calculations.map(([, text], i) => `${text} "#${i}"`)})
    WHERE ${['1 = 1', ...chosen.map(condition)].join(' AND ')} ORDER BY 1 FETCH FIRST ${MAX_MEMBERS + 1} ROWS ONLY`;
  const values = chosen.map(one => one.value).filter(value => value !== null);
  const [{ columns, rows, stats }] = (await call('sql', statement(sql, values))).results;
  return { headings: calculations.map(([heading]) => heading), column: columns[0], rows, views: stats.rewrittenWith };
}

export function cubes() {
  const [cube, dimension, measure] = ['cube', 'dimension', 'measure'].map(name => el('select', { name, onchange: () => page.show() }));
  /** The chosen members, each after its ancestors, and the cube that they are of. */
  let path = { cube: null, members: [] };

  function choose(members) {
    path = { ...path, members };
    page.show();
  }

  function trail(name, chosen) {
    const upTo = depth => choose(chosen.filter(one => one.level.dimension_name !== name || Number(one.level.depth) <= depth));
    return el('div.trail', {}, button(`All of ${name}`, () => upTo(0), 'link'),
      chosen.filter(one => one.level.dimension_name === name).map((one, i) => [' › ', button(label(one), () => upTo(i + 1), 'link')]));
  }

  function draw({ names, chosen, around, level, headings, column, rows, views }) {
    const largest = Math.max(...rows.map(row => Math.abs(row[1])));
    const member = ([value]) => ({ level, column, value });
    return [
      el('div.trails', {}, names.map(name => trail(name, chosen))),
      !rows.length ? note('There are no facts here.') : table(rows.slice(0, MAX_MEMBERS), [
        [level.level_name, row => button(label(member(row)), () => choose([...around, member(row)]), 'link')],
        ...headings.map((heading, i) => [`>${heading}`, row => figure(row[i + 1])]),
        ['', row => el('div.bar.size', {}, el('div', { style: { width: `${100 * Math.abs(row[1]) / largest || 0}%` } }))],
      ]),
      rows.length > MAX_MEMBERS && note(`Only the first ${count(MAX_MEMBERS)} members are shown.`),
      note(views.length ? `Read from ${views.join(', ')}.` : 'Read from the facts.'),
    ];
  }

  const page = panel({
    title: 'Cubes',
    controls: [field('Cube', cube), field('Show by', dimension), field('Measure', measure)],
    async fetch() {
      const cubeOf = level => `${level.owner}.${level.cube_name}`;
      const all = await query(LEVELS);
      const name = offer(cube, [...new Set(all.map(cubeOf))]);
      const levels = all.filter(level => cubeOf(level) === name);
      if (!levels.length) return null;
      if (path.cube !== JSON.stringify(levels)) path = { cube: JSON.stringify(levels), members: [] };
      const chosen = path.members;
      const measures = await query(MEASURES, levels[0].owner, levels[0].cube_name);
      const measureName = offer(measure, measures.map(one => one.measure_name));
      const names = [...new Set(levels.map(level => level.dimension_name))];
      const shown = offer(dimension, names);
      const own = levels.filter(level => level.dimension_name === shown);
      // A member of the lowest level has no children, so it is shown among its siblings.
      const around = chosen.filter(one => one.level.level_name !== own.at(-1).level_name);
      const level = own[around.filter(one => one.level.dimension_name === shown).length];
      return { names, chosen, around, level, ...await members(level, measures.find(one => one.measure_name === measureName), around) };
    },
    draw: data => (data ? draw(data) : note('There are no cubes that you may see.')),
  });
  return page;
}
