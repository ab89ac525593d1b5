package dev.granary.coordinator.rest;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.load.FileLoader;
import dev.granary.coordinator.load.LoadOptions;
import dev.granary.coordinator.statement.Loads;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.ScanStats;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** {@code POST /v1/tables/{table}/load}. */
public final class LoadEndpoint {
    private final FileLoader loader;
    private final Loads loads;
    private final RequestRunner runner;
    private final StatementMetrics metrics;

    public LoadEndpoint(FileLoader loader, Loads loads, RequestRunner runner, StatementMetrics metrics) {
        this.loader = loader;
        this.loads = loads;
        this.runner = runner;
        this.metrics = metrics;
    }

    void serve(Exchange exchange, Caller caller) throws IOException {
        requirePlainFile(exchange);
        String tableName = Objects.requireNonNull(exchange.context().pathParam("table"));
        Map<String, String> query = new TreeMap<>(exchange.queryParameters());
        String fileName = Objects.requireNonNullElse(query.remove("file"), "request body");
        LoadOptions options = LoadOptions.parse(query);

        // Only a load with a key is read through the hash.
        HashingInputStream hashed = new HashingInputStream(Hashing.sha256(), exchange.body());
        InputStream content = exchange.header(RequestRunner.KEY_HEADER) == null ? exchange.body() : hashed;
        String target = JsonArray.of(tableName, query).encode();

        RequestRunner.Step load = session -> {
            List<String> notes = new ArrayList<>();
            long rows = loads.load(
                    session,
                    tableName,
                    exchange.cancellation(),
                    (table, defaults) -> loader.load(
                            table,
                            session.transaction().state().placement(),
                            List.of(new FileLoader.Source(fileName, content, notes::add)),
                            options,
                            defaults,
                            exchange.cancellation()));
            metrics.loaded(rows);
            return new Results.Done(rows, ScanStats.NONE, notes);
        };
        runner.run(
                exchange,
                caller,
                List.of(load),
                Suppliers.memoize(() -> fingerprint(target, hashed)),
                exchange.results(Format.JSON, false));
    }

    static void requirePlainFile(Exchange exchange) {
        String contentType = Objects.requireNonNullElse(exchange.header("Content-Type"), "");
        if (contentType.toLowerCase(Locale.ROOT).startsWith("multipart/")) {
            throw new GranaryException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE, "The body must be the file itself, not a form that holds it");
        }
    }

    private static String fingerprint(String target, HashingInputStream content) {
        try {
            content.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return "load:" + Hashing.sha256().hashUnencodedChars(target + content.hash());
    }
}
