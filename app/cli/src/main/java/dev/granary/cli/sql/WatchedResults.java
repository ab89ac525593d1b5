package dev.granary.cli.sql;

import dev.granary.cli.terminal.Text;
import dev.granary.client.RawRowTaker;
import dev.granary.client.Result;
import dev.granary.client.ResultListener;
import dev.granary.client.Stats;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes on one statement's result, and gives the variables of COLUMN ... NEW_VALUE the values of its rows. */
final class WatchedResults implements ResultListener {
    private final ResultListener next;
    private final Consumer<String> notes;
    private final Variables variables;
    private final Map<String, String> variablesByColumn;
    private final Map<Integer, String> watched = new HashMap<>();
    private boolean started;

    WatchedResults(
            ResultListener next, Consumer<String> notes, Variables variables, Map<String, String> variablesByColumn) {
        this.next = next;
        this.notes = notes;
        this.variables = variables;
        this.variablesByColumn = variablesByColumn;
    }

    boolean hasStarted() {
        return started;
    }

    @Override
    public void start(List<Result.Column> columns) {
        started = true;
        for (int i = 0; i < columns.size(); i++) {
            String variable = variablesByColumn.get(columns.get(i).name().toUpperCase(Locale.ROOT));
            if (variable != null) {
                watched.put(i, variable);
            }
        }
        next.start(columns);
    }

    @Override
    public void row(List<@Nullable Object> values) {
        watched.forEach((column, variable) -> {
            Object value = values.get(column);
            variables.define(variable, value == null ? "" : Printer.spell(value));
        });
        next.row(values);
    }

    @Override
    public boolean takesText() {
        return next.takesText();
    }

    @Override
    public @Nullable RawRowTaker rawRows() {
        return watched.isEmpty() ? next.rawRows() : null;
    }

    @Override
    public void note(String note) {
        notes.accept(Text.printable(note));
    }

    @Override
    public void end(long rowsAffected, Stats stats) {
        next.end(rowsAffected, stats);
    }
}
