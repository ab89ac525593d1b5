// The SQL editor, which is Ace.
import { completer } from './completion.js';

const MAX_KEPT_CHARACTERS = 1_000_000;

const { ace } = window;
ace.config.set('useStrictCSP', true);

export function editor(element, run) {
  const names = completer();
  const view = ace.edit(element, {
    mode: 'ace/mode/sql',
    value: sessionStorage.worksheet ?? '',
    placeholder: 'SELECT * FROM dictionary',
    fontSize: 14,
    showPrintMargin: false,
    useWorker: false,
    tabSize: 2,
  });
  view.setOptions({ enableBasicAutocompletion: [names, ace.require('ace/ext/language_tools').keyWordCompleter] });
  view.textInput.getElement().ariaLabel = 'SQL';
  view.commands.addCommand({ name: 'run', bindKey: { win: 'Ctrl-Enter', mac: 'Command-Enter|Ctrl-Enter' }, exec: run });
  view.commands.on('afterExec', ({ command, args }) => {
    const { row, column } = view.getCursorPosition();
    if (command.name === 'insertstring' && args === '.' && /[a-z_"]\w*\.$/i.test(view.session.getLine(row).slice(0, column))) {
      view.execCommand('startAutocomplete');
    }
  });
  view.on('change', () => {
    view.session.clearAnnotations();
    sessionStorage.worksheet = view.getValue().length < MAX_KEPT_CHARACTERS ? view.getValue() : '';
  });
  new ResizeObserver(() => view.resize()).observe(element);

  return {
    focus: () => view.focus(),
    forgetNames: names.forget,

    /** The selection, or else everything, and a way to point at a line and column of it. */
    chosen() {
      const selected = view.getSelectedText();
      const start = selected ? view.getSelectionRange().start : { row: 0, column: 0 };
      return {
        sql: selected || view.getValue(),
        mark({ line, column, message }) {
          const row = start.row + Number(line) - 1;
          view.session.setAnnotations([{ row, type: 'error', text: message }]);
          view.selection.moveTo(row, Number(column) - 1 + (row === start.row ? start.column : 0));
          view.renderer.scrollCursorIntoView();
        },
      };
    },
  };
}
