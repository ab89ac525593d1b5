// A result as a chart, drawn by ECharts. Shapes are placed by doubles; tooltips give the exact digits.
import { el, field, fill, note, options, problem } from '../dom.js';
import { count, isNumeric } from '../format.js';

const MAX_POINTS = 10_000;
const COLOURS = ['#2f6f8f', '#d9a126', '#4f9a62', '#b5533c', '#7a64a8', '#6b7780'];

export function chart({ columns, rows }) {
  const numeric = columns.flatMap((column, i) => (isNumeric(column) ? [i] : []));
  if (!numeric.length || !rows.length) return note('A chart needs rows, and a column of numbers.');
  const named = positions => positions.map(i => [i, columns[i].name]);
  const kind = el('select', {}, options([['bar', 'Bars'], ['line', 'Lines'], ['scatter', 'Points']]));
  const across = el('select', {}, options(named([...columns.keys()])));
  const values = el('select', {}, options([['', 'All numbers'], ...named(numeric)]));
  const canvas = el('div.canvas');
  const points = rows.slice(0, MAX_POINTS);
  const controls = el('div.toolbar', {}, field('Kind', kind), field('Across', across), field('Values', values),
    points.length < rows.length && note(`The first ${count(MAX_POINTS)} rows`));

  function settings() {
    const x = Number(across.value);
    const ys = values.value ? [Number(values.value)] : numeric.filter(i => i !== x || numeric.length === 1);
    const scaled = kind.value !== 'bar' && isNumeric(columns[x]);
    const label = row => String(row[x] ?? '(null)').replace(/T00:00:00$/, '');
    const place = value => (Number.isFinite(Number(value ?? NaN)) ? Number(value) : null);
    return {
      color: COLOURS,
      animation: false,
      aria: { enabled: true },
      grid: { left: 24, right: 32, top: 40, bottom: 16, containLabel: true },
      legend: { top: 8 },
      // Given an element, ECharts parses no HTML.
      tooltip: {
        trigger: 'axis',
        formatter: ([{ dataIndex }]) => el('div', {}, el('b', {}, label(points[dataIndex])),
          ys.map(y => el('div', {}, `${columns[y].name}: ${points[dataIndex][y] ?? '(null)'}`))),
      },
      dataZoom: [{ type: 'inside' }],
      xAxis: scaled ? { type: 'value', scale: true } : { type: 'category', data: points.map(label) },
      yAxis: { type: 'value', scale: kind.value !== 'bar' },
      series: ys.map(y => ({
        type: kind.value,
        name: columns[y].name,
        data: points.map(row => (scaled ? [place(row[x]), place(row[y])] : place(row[y]))),
      })),
    };
  }

  import('../lib/echarts/echarts.esm.min.js').then(echarts => {
    if (!canvas.isConnected) return;
    const drawing = echarts.init(canvas);
    controls.onchange = () => drawing.setOption(settings(), { notMerge: true });
    controls.onchange();
    new ResizeObserver(() => (canvas.isConnected ? drawing.resize() : drawing.dispose())).observe(canvas);
  }).catch(error => fill(canvas, problem(error)));
  return el('div.result', {}, controls, canvas);
}
