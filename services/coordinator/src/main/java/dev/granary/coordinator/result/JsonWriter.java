package dev.granary.coordinator.result;

import dev.granary.coordinator.statement.ScanStats;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON document with a result for each statement. It stays well formed whenever an error comes. */
public final class JsonWriter extends ResultWriter {
    private static final String NO_ROWS = "\"columns\":[],\"rows\":[]";
    private static final String ROWS_NOT_KEPT = "\"columns\":[],\"rows\":null";

    private boolean anyResult;
    private boolean anyRow;
    private boolean inResult;
    private boolean inRows;
    private int resultStart;

    public JsonWriter(Sink sink) {
        super(sink);
        out.add("{\"results\":[");
    }

    @Override
    public @Nullable String writeRows(StatementResult result) throws IOException {
        beginResult();
        int from = out.size();
        out.add("\"columns\":[");
        for (int i = 0; i < result.columns().size(); i++) {
            StatementResult.ResultColumn column = result.columns().get(i);
            out.add(i == 0 ? "{\"name\":" : ",{\"name\":");
            TextStyle.JSON.addText(out, column.name());
            out.add(",\"type\":\"" + column.type() + "\"}");
        }
        out.add("],\"rows\":[");
        inRows = true;
        anyRow = false;
        writeTextRows(result, TextStyle.JSON, this::writeRow);
        inRows = false;
        out.add(']');
        for (int i = 0; i < result.notes().size(); i++) {
            out.add(i == 0 ? ",\"notes\":[" : ",");
            TextStyle.JSON.addText(out, result.notes().get(i));
            out.add(i + 1 == result.notes().size() ? "]" : "");
        }
        return result.rows().isEmpty() || hasStarted() ? null : out.text(from);
    }

    @Override
    public void repeatRows(boolean query, @Nullable String rows) {
        beginResult();
        out.add(rows != null ? rows : query ? ROWS_NOT_KEPT : NO_ROWS);
    }

    @Override
    public void endResult(long rowsAffected, ScanStats stats, long elapsedMillis) {
        out.add(",\"rowsAffected\":" + rowsAffected + ",\"stats\":" + stats(stats, elapsedMillis) + "}");
        inResult = false;
        sendIfFull();
    }

    @Override
    public void finish(boolean committed) {
        out.add("],\"committed\":" + committed + "}\n");
        super.finish(committed);
    }

    @Override
    public void fail(GranaryException error) {
        if (inResult && !hasStarted()) {
            out.truncate(resultStart);
        } else if (inResult) {
            out.add(inRows ? "],\"incomplete\":true}" : ",\"incomplete\":true}");
        }
        out.add("],\"committed\":false,\"error\":{\"code\":\"" + error.code() + "\"");
        if (error.code().oracleCode() != 0) {
            out.add(",\"oracleCode\":" + error.code().oracleCode());
        }
        out.add(",\"message\":");
        TextStyle.JSON.addText(out, error.getMessage());
        Duration wait = error.retryAfter();
        if (wait != null) {
            out.add(",\"retryAfterSeconds\":" + wait.toSeconds());
        }
        Position position = error.position();
        if (position != null) {
            out.add(",\"line\":" + position.line() + ",\"column\":" + position.column());
        }
        out.add("}}\n");
        if (hasStarted()) {
            sink.end(out.array(), out.size());
        } else {
            sink.refuse(error, out.array(), out.size());
        }
    }

    static String stats(ScanStats stats, long elapsedMillis) {
        return "{\"elapsedMs\":" + elapsedMillis
                + ",\"partitionsScanned\":" + stats.partitionsScanned()
                + ",\"partitionsTotal\":" + stats.partitionsTotal()
                + ",\"bytesEligible\":" + stats.bytesEligible()
                + ",\"bytesSkipped\":" + stats.bytesSkipped()
                + ",\"bytesReturned\":" + stats.bytesReturned()
                + ",\"rewrittenWith\":" + namesOf(stats.rewrittenWith()) + "}";
    }

    /** Most statements have none, and the first of them is spared the start of Jackson. */
    private static String namesOf(List<String> views) {
        return views.isEmpty() ? "[]" : new JsonArray(views).encode();
    }

    private void beginResult() {
        resultStart = out.size();
        out.add(anyResult ? ",{" : "{");
        anyResult = true;
        inResult = true;
    }

    private void writeRow(ValueWriter[] columns, int row) {
        if (anyRow) {
            out.add(',');
        }
        anyRow = true;
        out.add('[');
        writeValues(columns, row);
        out.add(']');
    }
}
