package dev.granary.cli.sql;

import dev.granary.cli.terminal.Output;
import dev.granary.cli.terminal.Text;
import dev.granary.client.RawRowTaker;
import dev.granary.client.Result.Column;
import dev.granary.client.Stats;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import java.math.BigDecimal;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The document of the REST API, one for a whole script, with a row on each line. */
final class JsonPrinter implements Printer {
    private static final String OPENING = "{\"results\":[";

    private final Output out;
    private boolean opened;
    private boolean inResult;
    private boolean hasRows;

    JsonPrinter(Output out) {
        this.out = out;
    }

    @Override
    public void start(List<Column> columns) {
        StringJoiner list = new StringJoiner(",");
        columns.forEach(
                column -> list.add("{\"name\":" + quote(column.name()) + ",\"type\":" + quote(column.type()) + "}"));
        out.print((opened ? ",\n" : OPENING) + "{\"columns\":[" + list + "],\"rows\":[");
        opened = true;
        inResult = true;
        hasRows = false;
    }

    @Override
    public void row(List<@Nullable Object> values) {
        StringJoiner row = new StringJoiner(",", hasRows ? ",\n[" : "\n[", "]");
        for (Object value : values) {
            row.add(json(value));
        }
        out.print(row.toString());
        hasRows = true;
    }

    @Override
    public RawRowTaker rawRows() {
        return (json, from, to) -> {
            if (!Text.isPlainJson(json, from, to)) {
                return false;
            }
            out.print(hasRows ? ",\n" : "\n");
            out.print(json, from, to);
            hasRows = true;
            return true;
        };
    }

    @Override
    public void end(long rowsAffected, Stats stats) {
        out.print("],\n\"rowsAffected\":" + rowsAffected
                + ",\"stats\":{\"elapsedMs\":" + stats.elapsedMs()
                + ",\"partitionsScanned\":" + stats.partitionsScanned()
                + ",\"partitionsTotal\":" + stats.partitionsTotal()
                + ",\"bytesEligible\":" + stats.bytesEligible()
                + ",\"bytesSkipped\":" + stats.bytesSkipped()
                + ",\"bytesReturned\":" + stats.bytesReturned()
                + stats.rewrittenWith().stream()
                        .map(JsonPrinter::quote)
                        .collect(Collectors.joining(",", ",\"rewrittenWith\":[", "]}}")));
        inResult = false;
        out.flush();
    }

    @Override
    public void finish(boolean committed, @Nullable GranaryException error) {
        out.print(opened ? "" : OPENING);
        out.print(inResult ? "],\"incomplete\":true}" : "");
        out.print("],\"committed\":" + committed);
        out.line(error == null ? "}" : ",\"error\":" + describe(error) + "}");
        opened = false;
        inResult = false;
        out.flush();
    }

    private static String describe(GranaryException error) {
        int oracleCode = error.code().oracleCode();
        Position position = error.position();
        return "{\"code\":" + quote(error.code().name())
                + (oracleCode == 0 ? "" : ",\"oracleCode\":" + oracleCode)
                + ",\"message\":" + quote(error.getMessage())
                + (position == null ? "" : ",\"line\":" + position.line() + ",\"column\":" + position.column())
                + "}";
    }

    private static String json(@Nullable Object value) {
        if (value == null) {
            return "null";
        }
        boolean bare = value instanceof BigDecimal
                || value instanceof Boolean
                || (value instanceof Number binary && Double.isFinite(binary.doubleValue()));
        return bare ? Printer.spell(value) : quote(value.toString());
    }

    private static String quote(String text) {
        return '"' + Text.printable(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
    }
}
