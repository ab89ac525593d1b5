// Builds elements. Strings become text nodes and nothing is ever parsed as HTML, so users' text stays text.

/** `tag` may carry classes, as in 'td.number'. */
export function el(tag, { style, ...properties } = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  Object.assign(element.style, style);
  return fill(element, children);
}

/** Replaces an element's content, leaving out null and false. */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  children.flat(Infinity).filter(child => child != null && child !== false).forEach(child => content.append(child));
  element.replaceChildren(content);
  return element;
}

export const button = (text, onclick, kind = 'plain') => el(`button.${kind}`, { type: 'button', onclick }, text);

export const field = (label, input) => el('label', {}, label, input);

/** Each choice is a text, or a pair of a value and its text. */
export function options(choices) {
  return choices.map(choice => (Array.isArray(choice) ? choice : [choice, choice]))
    .map(([value, text]) => el('option', { value }, text));
}

export const note = text => el('p.note', {}, text);

/** `tone` is good, warn or bad. */
export const badge = (text, tone) => el(`span.badge.${tone}`, {}, text);

export function problem(error) {
  const code = error.oracleCode ? `ORA-${error.oracleCode.padStart(5, '0')}: ` : '';
  return el('p.problem', { role: 'alert' }, code, error.message);
}

/** `columns` are pairs of a heading and what a row shows under it. A heading that starts with '>' is set to the right. */
export function table(rows, columns) {
  const cell = (tag, heading, content) => el(heading.startsWith('>') ? `${tag}.number` : tag, {}, content);
  return el('table.list', {},
    el('thead', {}, el('tr', {}, columns.map(([heading]) => cell('th', heading, heading.replace(/^>/, ''))))),
    el('tbody', {}, rows.map(row => el('tr', {}, columns.map(([heading, show]) => cell('td', heading, show(row)))))));
}
