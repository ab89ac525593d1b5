package dev.granary.cli.sql;

import dev.granary.cli.terminal.Output;
import dev.granary.cli.terminal.Text;
import dev.granary.client.RawRowTaker;
import dev.granary.client.Result.Column;
import dev.granary.client.Stats;
import dev.granary.model.error.GranaryException;
import dev.granary.model.format.ResultText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A header and rows for each query, quoted as in RFC 4180, with a blank line between queries. */
final class CsvPrinter implements Printer {
    private final Output out;
    private final boolean onTerminal;
    private final boolean forSpreadsheet;
    private final StringBuilder line = new StringBuilder();
    private boolean printed;

    /** Text is written exactly as it is stored, unless a terminal or a spreadsheet could act on it. */
    CsvPrinter(Output out, boolean onTerminal, boolean forSpreadsheet) {
        this.out = out;
        this.onTerminal = onTerminal;
        this.forSpreadsheet = forSpreadsheet;
    }

    @Override
    public void start(List<Column> columns) {
        if (columns.isEmpty()) {
            return;
        }
        out.print(printed ? "\n" : "");
        printed = true;
        out.line(String.join(
                ",", columns.stream().map(column -> text(column.name())).toList()));
    }

    @Override
    public void row(List<@Nullable Object> values) {
        line.setLength(0);
        for (int i = 0; i < values.size(); i++) {
            Object value = values.get(i);
            if (i > 0) {
                line.append(',');
            }
            if (value != null) {
                line.append(value instanceof String text ? text(text) : Printer.spell(value));
            }
        }
        // Readers skip blank lines, which would lose a row that is a single NULL.
        out.print(line.append(values.size() == 1 && values.get(0) == null ? "\"\"\n" : "\n")
                .toString());
    }

    /** A spreadsheet must get a number without the quotes of text. */
    @Override
    public boolean takesText() {
        return !forSpreadsheet;
    }

    @Override
    public @Nullable RawRowTaker rawRows() {
        return onTerminal || forSpreadsheet ? null : new RawCsvRows(out);
    }

    @Override
    public void end(long rowsAffected, Stats stats) {
        out.flush();
    }

    @Override
    public void finish(boolean committed, @Nullable GranaryException error) {
        out.flush();
    }

    /** A spreadsheet may split at other characters than commas, so it gets all text in quotes. */
    private String text(String value) {
        String field = forSpreadsheet && ResultText.startsFormula(value) ? "'" + value : value;
        field = onTerminal ? Text.printable(field) : field;
        boolean quoted = forSpreadsheet;
        for (int i = 0; !quoted && i < field.length(); i++) {
            char character = field.charAt(i);
            quoted = character == ',' || character == '"' || character == '\r' || character == '\n';
        }
        return quoted ? '"' + field.replace("\"", "\"\"") + '"' : field;
    }
}
