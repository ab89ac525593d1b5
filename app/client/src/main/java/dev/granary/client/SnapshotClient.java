package dev.granary.client;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDescription;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import okhttp3.HttpUrl;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** One state of a warehouse, which its coordinator holds for this user until it is closed or expires. */
public final class SnapshotClient implements AutoCloseable {
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** Each of its tickets gives the same rows, though not in the same order. */
    public record Split(List<TicketClient.Ticket> tickets) {}

    record Taken(String id) {}

    record Listing(List<ObjectName> tables) {}

    record Splits(@Nullable List<Split> splits) {}

    private final GranaryClient client;
    private final String id;

    public SnapshotClient(GranaryClient client) {
        this.client = client;
        id = call(
                        client,
                        client.request(client.path("v1/snapshots")).post(RequestBody.create(new byte[0])),
                        Taken.class)
                .id;
    }

    /** The tables and views that the user may read. */
    public List<ObjectName> tables() {
        return call(client, client.request(path().addPathSegment("tables")), Listing.class).tables;
    }

    /** Finds a name in any case. */
    public TableDescription describe(String schema, String table) {
        HttpUrl.Builder url = path().addPathSegment("columns")
                .addQueryParameter("schema", schema)
                .addQueryParameter("table", table);
        return call(client, client.request(url), TableDescription.class);
    }

    /** Empty for a query that needs the coordinator. The limit holds for each split. */
    public Optional<List<Split>> split(String query, OptionalLong limit) {
        HttpUrl.Builder url = path().addPathSegment("splits");
        limit.ifPresent(rows -> url.addQueryParameter("limit", Long.toString(rows)));
        return Optional.ofNullable(call(client, post(url, query), Splits.class).splits);
    }

    /** Runs a query on the coordinator. */
    public RowStream read(String query, Cancellation cancellation) {
        return RowStream.open(client.newCall(post(path().addPathSegment("rows"), query)), cancellation);
    }

    @Override
    public void close() {
        try {
            client.withTimeout(Duration.ofSeconds(10))
                    .call(client.request(path()).delete(), body -> true);
        } catch (GranaryException unreachable) {
            // It is gone, or will expire.
        }
    }

    private HttpUrl.Builder path() {
        return client.path("v1/snapshots").addPathSegment(id);
    }

    private Request.Builder post(HttpUrl.Builder url, String query) {
        return client.request(url).post(RequestBody.create(query, GranaryClient.SQL));
    }

    private static <T> T call(GranaryClient client, Request.Builder request, Class<T> answer) {
        return client.call(request, body -> JSON.readValue(body.readAllBytes(), answer));
    }
}
