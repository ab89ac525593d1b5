import { button, el, fill, note, problem } from '../dom.js';

/**
 * A page that fetches its data and draws it, again every `seconds` while it is in view.
 * `needs` names the privilege without which the server refuses `fetch`, if there is one.
 */
export function panel({ title, controls, needs, seconds, fetch, draw }) {
  const content = el('div.content');
  const messages = el('div.messages', { role: 'status' });
  let timer;
  let turn = 0;
  let drawn;

  async function refresh() {
    const mine = hide();
    const outcome = await fetch().then(data => ({ data }), error => ({ error }));
    if (mine !== turn) return;
    // The dictionary hides a view that the user may not read, as if it did not exist.
    const refused = needs && ['INSUFFICIENT_PRIVILEGES', 'TABLE_NOT_FOUND'].includes(outcome.error?.code);
    const state = outcome.error ? null : JSON.stringify(outcome);
    if (refused) fill(content, el('p.refusal', {}, `You may not see this. It needs the privilege ${needs}.`));
    else if (outcome.error) fill(content, problem(outcome.error));
    // Drawing the same again would only lose the user's selection and focus.
    else if (state !== drawn) fill(content, draw(outcome.data));
    drawn = state;
    if (seconds && !refused) timer = setTimeout(refreshIfSeen, seconds * 1000);
  }

  function refreshIfSeen() {
    if (document.hidden) timer = setTimeout(refreshIfSeen, seconds * 1000);
    else refresh();
  }

  function hide() {
    clearTimeout(timer);
    return ++turn;
  }

  /** Does something that the user asked for, and says how it went. */
  async function act(work, done) {
    fill(messages, note('Working…'));
    fill(messages, await work().then(() => note(done), problem));
    if (!element.hidden) refresh();
  }

  const element = el('section.panel', {}, el('div.toolbar', {}, el('h2', {}, title), controls, button('Reload', refresh)), messages, content);
  return { element, show: refresh, hide, act };
}
