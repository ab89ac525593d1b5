package dev.granary.client;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.granary.model.placement.Member;
import dev.granary.model.placement.Redundancy;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import okhttp3.HttpUrl;
import okhttp3.RequestBody;

/** A warehouse's cells, and the copies of its segments. */
public final class StorageClient {
    private static final JsonFactory JSON = new JsonFactory();

    /** The numbers count segments: with no readable copy, with too few, and yet to be copied or moved. */
    public record Report(
            Redundancy redundancy, long unavailable, long atRisk, long pending, boolean scrubbing, List<Cell> cells) {}

    public record Cell(String id, Member.State state, boolean up) {}

    private final GranaryClient client;

    public StorageClient(GranaryClient client) {
        this.client = client;
    }

    public Report describe() {
        return client.call(client.request(client.path("v1/storage")), StorageClient::report);
    }

    public void setRedundancy(Redundancy level) {
        post(client.path("v1/storage/redundancy").addPathSegment(level.name()));
    }

    public void drain(String cellId) {
        post(client.path("v1/storage/cells").addPathSegment(cellId).addPathSegment("drain"));
    }

    public void undrain(String cellId) {
        post(client.path("v1/storage/cells").addPathSegment(cellId).addPathSegment("undrain"));
    }

    /** Starts checking every copy against its checksum. */
    public void scrub() {
        post(client.path("v1/storage/scrub"));
    }

    private void post(HttpUrl.Builder action) {
        client.call(client.request(action).post(RequestBody.create(new byte[0])), StorageClient::report);
    }

    private static Report report(InputStream body) throws IOException {
        Map<String, String> report = new HashMap<>();
        Map<String, String> cell = new HashMap<>();
        List<Cell> cells = new ArrayList<>();
        try (JsonParser json = JSON.createParser(body)) {
            try {
                for (JsonToken token; (token = json.nextToken()) != null; ) {
                    if (token.isScalarValue()) {
                        (json.getParsingContext().getNestingDepth() == 1 ? report : cell)
                                .put(json.currentName(), json.getText());
                    } else if (token == JsonToken.END_OBJECT && !cell.isEmpty()) {
                        cells.add(new Cell(
                                cell.getOrDefault("id", ""),
                                Member.State.valueOf(cell.getOrDefault("state", "")),
                                Boolean.parseBoolean(cell.get("up"))));
                        cell.clear();
                    }
                }
                return new Report(
                        Redundancy.valueOf(report.getOrDefault("redundancy", "")),
                        number(report, "unavailable"),
                        number(report, "atRisk"),
                        number(report, "pending"),
                        Boolean.parseBoolean(report.get("scrubbing")),
                        cells);
            } catch (IllegalArgumentException missing) {
                throw new JsonParseException(json, "Not a storage report", missing);
            }
        }
    }

    private static long number(Map<String, String> fields, String name) {
        return Long.parseLong(fields.getOrDefault(name, ""));
    }
}
