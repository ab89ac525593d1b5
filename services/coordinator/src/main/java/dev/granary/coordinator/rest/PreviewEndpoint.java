package dev.granary.coordinator.rest;

import dev.granary.coordinator.load.ParquetPreview;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;

/** {@code POST /v1/preview}. */
public final class PreviewEndpoint {
    private final ParquetPreview previews;

    public PreviewEndpoint(ParquetPreview previews) {
        this.previews = previews;
    }

    void serve(Exchange exchange) throws IOException {
        LoadEndpoint.requirePlainFile(exchange);
        ParquetPreview.Sample sample = previews.of(exchange.body(), exchange.cancellation());
        List<JsonObject> columns = sample.columns().stream()
                .map(column -> JsonObject.of("name", column.name(), "type", column.type()))
                .toList();
        exchange.reply(200, JsonObject.of("columns", new JsonArray(columns), "rows", new JsonArray(sample.rows())));
    }
}
